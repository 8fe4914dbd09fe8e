//! An incident's last step: the application's lines to edit, and how their replay did against the pass marks.

use super::lesson::Guide;
use super::parts::{action, mark, progress_bar, when};
use crate::course::check::Value;
use crate::course::{Item, Word};
use crate::scene::units::count;
use crate::ui::controls::{div, element, group, span};
use web_sys::HtmlInputElement;
use yew::prelude::*;

/// A whole INFO reply is no measurement to put in a table.
const LONGEST_MEASUREMENT: usize = 24;
const FEWEST_EDITOR_ROWS: usize = 5;

fn measurement(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_infinite() => "∞".to_owned(),
        Value::Number(number) if *number >= 1000.0 => count(number.round() as u64),
        Value::Number(number) => {
            let scale = if number.abs() < 10.0 { 100.0 } else { 10.0 };
            ((number * scale).round() / scale).to_string()
        }
        Value::Word(word) if word.len() <= LONGEST_MEASUREMENT => word.clone(),
        Value::Word(_) => String::new(),
    }
}

impl Guide<'_> {
    pub fn repair(&self, app: &Item) -> Html {
        let (words, lesson) = (self.words, &self.play.lesson);
        let try_lines = |block: &Item| {
            let lines = block.lines().join("\n");
            self.attempt.changer(move |play, _| play.replay(lines.clone()))
        };
        let replay = self.attempt.changer(|play, _| play.replay(play.draft.clone()));
        // In the plan's order, the one that passes would always come first.
        let mut fixes: Vec<_> = lesson.all(Word::Fix).collect();
        fixes.sort_by_key(|fix| fix.name());
        let proposal = |fix: &&Item| {
            action(fix.key(), "answer", try_lines(fix), span("", self.voice.label(lesson.words(&fix.key()))))
        };
        let controls = [
            action("app/replay", "primary", replay, text!(words, "repair.replay")),
            self.hint_button(app),
            action("app/show", "", try_lines(lesson.shown_fix().unwrap_or(app)), text!(words, "step.show")),
            action("app/original", "quiet", try_lines(app), text!(words, "repair.original")),
        ];
        let proposals =
            when(self.folds.is_open("fixes"), || group("div", "choices", fixes.iter().map(proposal).collect()));
        let parts = [
            self.section(
                app,
                "step",
                vec![element("h3", "lead-in", text!(words, "step.app").into()), self.prose(app, "", "")],
            ),
            self.editor(fixes.iter().chain([&app]).map(|block| block.items.len()).max().unwrap_or(0)),
            div("controls", controls),
            self.hint(app),
            self.marks(),
            div("proposals", [self.folds.button("fixes", "quiet", text!(words, "repair.proposals")), proposals]),
        ];
        parts.into_iter().collect()
    }

    fn editor(&self, rows: usize) -> Html {
        let attempt = self.attempt.clone();
        let oninput = move |event: InputEvent| {
            attempt.change(|play, _| play.draft = event.target_unchecked_into::<HtmlInputElement>().value());
        };
        let replay = self.attempt.changer(|play, _| play.replay(play.draft.clone()));
        let onkeydown = replay.filter_reform(|event: KeyboardEvent| {
            (event.key() == "Enter" && (event.ctrl_key() || event.meta_key())).then_some(())
        });
        html! {
            <textarea class="editor" rows={rows.max(FEWEST_EDITOR_ROWS).to_string()} value={self.play.draft.clone()} spellcheck="false" autocorrect="off" autocapitalize="off"
                aria-label={text!(self.words, "repair.lines")} {oninput} onkeydown={move |event| { onkeydown.emit(event); }} />
        }
    }

    fn marks(&self) -> Html {
        let (words, play, lesson) = (self.words, self.play, &self.play.lesson);
        let row = |(place, goal): (usize, &Item)| {
            let verdict = play.marks.as_ref().and_then(|marks| marks.get(place));
            let (sign, class) = match verdict {
                Some(verdict) if verdict.holds => (mark(true, text!(words, "repair.met")), "good"),
                Some(_) => (mark(false, text!(words, "repair.missed")), "bad"),
                None => (span("sign open", ""), ""),
            };
            let measured = verdict.and_then(|verdict| verdict.measured.as_ref()).map(measurement).unwrap_or_default();
            html!(<tr><td>{sign}<span>{self.voice.label(lesson.words(&goal.key()))}</span></td><td {class}>{measured}</td></tr>)
        };
        let (class, summary) =
            match play.marks.as_ref().map(|marks| (marks.iter().filter(|mark| !mark.holds).count(), marks.len())) {
                None if self.session.page.is_cut_short => ("unasked", text!(words, "repair.stopped")),
                None => ("unasked", text!(words, "repair.running")),
                Some((0, _)) => ("right", text!(words, "repair.passes")),
                Some((n, of)) => ("wrong", text!(words, "repair.fails", n = n, of = of)),
            };
        let problem = |(number, why): &(usize, String)| {
            element("p", "rebuttal", text!(words, "repair.problem", number = number, why = why).into())
        };
        let fix = lesson.all(Word::Fix).find(|fix| play.marks.is_some() && fix.lines().join("\n") == play.app.trim());
        html! {
            <section class={classes!("outcome", "marks", class)}>
                <p>
                    <strong>{summary}</strong>
                    {play.opening_progress(self.session).map(|share| progress_bar(share, text!(words, "repair.running")))}
                </p>
                {play.problems.iter().map(problem).collect::<Html>()}
                <table>
                    <tr><th>{text!(words, "repair.goal")}</th><th>{text!(words, "repair.measured")}</th></tr>
                    {lesson.all(Word::Goal).enumerate().map(row).collect::<Html>()}
                </table>
                {fix.map(|fix| self.prose(fix, "/after", ""))}
            </section>
        }
    }
}
