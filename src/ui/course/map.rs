//! The course map: every lesson in order, what is done or begun, and where to go next.

use super::number_of;
use super::parts::{Voice, mark, when};
use crate::course::{Progress, Standing, Summary};
use crate::ui::controls::{div, element, group, span};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct MapProps {
    pub voice: Voice,
    pub index: Vec<Summary>,
    pub progress: Progress,
}

#[component]
pub fn Map(MapProps { voice, index, progress }: &MapProps) -> Html {
    let (words, next) = (&voice.words, index.iter().find(|lesson| Some(&lesson.id) == progress.next.as_ref()));
    let lessons = index.iter().filter(|lesson| !lesson.is_page());
    let done = lessons.clone().filter(|lesson| progress.standing(&lesson.id) == Standing::Done).count();
    let row = |lesson: &Summary| {
        let standing = progress.standing(&lesson.id);
        let sign = match standing {
            Standing::Done => mark(true, text!(words, "step.done")),
            _ if lesson.is_page() => span("sign numbered", "→"),
            _ => span("sign numbered", number_of(index, lesson)),
        };
        let remark = match (standing, lesson.minutes) {
            (Standing::Begun, _) => span("muted begun", text!(words, "map.begun")),
            (_, Some(n)) => span("muted", text!(words, "map.minutes", n = n)),
            (_, None) => Html::default(),
        };
        let label: Html = [sign, span("", &lesson.title), remark].into_iter().collect();
        element("li", "", voice.lesson_link(&lesson.id, if Some(lesson) == next { "next" } else { "" }, label))
    };
    let section = |lessons: &[Summary]| {
        let name = &lessons[0].section;
        let title = element("h3", "", text!(words, &format!("section.{name}")).into());
        let about = element("p", "muted", text!(words, &format!("section.{name}.about")).into());
        group("section", "", vec![title, about, group("ol", "", lessons.iter().map(row).collect())])
    };
    let start = next.map(|next| {
        let key = match progress.standing(&next.id) {
            Standing::Begun => "map.carry_on",
            _ if done > 0 => "map.continue",
            _ => "map.start",
        };
        voice.lesson_link(&next.id, "button primary", text!(words, key, title = next.title))
    });
    let tally = when(done > 0, || span("muted", text!(words, "map.done", done = done, n = lessons.count())));
    html! {
        <div class="lab course leaf syllabus">
            <h2 tabindex="-1">{text!(words, "map.title")}</h2>
            <p class="standfirst">{text!(words, "map.about")}</p>
            {div("controls", [start.unwrap_or_default(), tally])}
            {group("div", "sections", index.chunk_by(|one, next| one.section == next.section).map(section).collect())}
        </div>
    }
}
