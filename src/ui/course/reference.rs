//! A page without a run of its own: the self-check, the myths or the cheat sheet.

use super::demo;
use super::parts::{Folds, Opened, Voice, action, when};
use super::question::{Marked, Question};
use crate::course::{Item, Lesson, Word};
use crate::ui::controls::{div, element, group};
use std::collections::BTreeMap;
use std::rc::Rc;
use web_sys::HtmlElement;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct ReferenceProps {
    pub voice: Voice,
    pub page: Rc<Lesson>,
    /// Outlives this drawing, as the answers do.
    pub opened: Rc<Opened>,
    /// The first answer to each question, by `page/question`.
    pub answers: BTreeMap<String, String>,
    /// Hears each answer under that key, or None when it is cleared.
    pub on_answer: Callback<(String, Option<String>)>,
}

#[component]
pub fn Reference(props: &ReferenceProps) -> Html {
    let ReferenceProps { voice, page, .. } = props;
    let (words, redraw, title) = (&voice.words, use_force_update(), use_node_ref());
    let answers = use_mut_ref(|| props.answers.clone());
    let folds =
        Rc::new(Folds { opened: props.opened.clone(), redraw: Callback::from(move |()| redraw.force_update()) });
    let answer = {
        let (answers, folds, on_answer) = (answers.clone(), folds.clone(), props.on_answer.clone());
        Callback::from(move |(key, option): (String, Option<String>)| {
            answers.borrow_mut().remove(&key);
            answers.borrow_mut().extend(option.clone().map(|option| (key.clone(), option)));
            on_answer.emit((key, option));
            folds.redraw.emit(());
        })
    };
    let key_of = |block: &Item| format!("{}/{}", page.id, block.name());
    let question_of = |block| {
        // A stored answer may name an option that the page no longer has.
        let mut options = page.options(block, page.seed()).into_iter().map(|(name, _)| name);
        let chosen = options.find(|name| answers.borrow().get(&key_of(block)).is_some_and(|chosen| chosen == name));
        Question {
            lesson: page,
            block,
            seed: page.seed(),
            chosen,
            marked: if chosen.is_some() { Marked::All } else { Marked::None },
        }
    };
    let questions: Vec<_> = page.all(Word::Ask).map(question_of).collect();
    let mut numbered = (1..).zip(&questions);
    let parts = page.blocks.iter().filter_map(|block| match block.word {
        Word::Text => Some(voice.prose(page.words(&block.key()), "")),
        Word::Myth => Some(demo::myth(voice, page, block, &folds)),
        Word::Ask => numbered.next().map(|(n, question)| {
            let key = key_of(block);
            tile(voice, question, n, &folds, answer.reform(move |option| (key.clone(), Some(option))))
        }),
        _ => None,
    });
    let parts: Html = parts.collect();

    let answered = questions.iter().filter(|question| question.chosen.is_some()).count();
    let right = questions.iter().filter(|question| question.chosen == Some(question.right())).count();
    let (keys, heading): (Vec<_>, _) = (page.all(Word::Ask).map(key_of).collect(), title.clone());
    let clear = Callback::from(move |_| {
        folds.close_all();
        keys.iter().for_each(|key| answer.emit((key.clone(), None)));
        heading.cast::<HtmlElement>().map(|heading| heading.focus());
    });
    let score = element(
        "strong",
        "",
        text!(words, "check.score", right = right, answered = answered, n = questions.len()).into(),
    );
    let print = Callback::from(|_| drop(web_sys::window().map(|window| window.print())));
    let is_sheet = page.has(Word::Sheet);
    html! {
        <article class={classes!("lab", "course", "leaf", if is_sheet { "sheet" } else { "reading" })} lang={voice.lang.clone()}>
            <div class="kicker">
                {voice.link("#/learn", "", text!(words, "lesson.map"))}
                {when(is_sheet, || action("print", "", print, text!(words, "sheet.print")))}
            </div>
            <h2 ref={title} tabindex="-1">{&page.title}</h2>
            {voice.prose(page.words("intro"), "standfirst")}
            {if is_sheet { div("columns", [parts]) } else { parts }}
            {voice.prose(page.words("explain"), "")}
            {when(answered > 0, || div("tally", [score, action("clear", "quiet", clear, text!(words, "check.again"))]))}
        </article>
    }
}

fn tile(voice: &Voice, question: &Question, n: usize, folds: &Folds, choose: Callback<String>) -> Html {
    let (words, page, block, key) = (&voice.words, question.lesson, question.block, question.block.key());
    let outcome = || {
        let parts = [
            voice.prose(question.objection(), "rebuttal"),
            voice.prose(page.words(&format!("{key}/after")), ""),
            div("controls", [folds.button(&key, "", text!(words, "check.see")), demo::links(voice, page, block)]),
            when(folds.is_open(&key), || demo::transcript(voice, page, block)),
        ];
        parts.into_iter().collect()
    };
    let parts = vec![
        element("p", "kicker", text!(words, "check.number", n = n).into()),
        voice.prose(page.words(&key), "claim"),
        question.options(voice, choose),
        when(question.chosen.is_some(), outcome),
    ];
    group("section", "tile", parts)
}
