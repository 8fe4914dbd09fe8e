//! A question's options, as lessons and the self-check both draw them.

use super::parts::{Voice, mark, when};
use crate::course::{Item, Lesson, Node};
use yew::prelude::*;

/// Which options show whether they are right.
#[derive(Clone, Copy, PartialEq)]
pub enum Marked {
    None,
    Chosen,
    /// The question is closed.
    All,
}

pub struct Question<'a> {
    pub lesson: &'a Lesson,
    pub block: &'a Item,
    pub seed: i64,
    pub chosen: Option<&'a str>,
    pub marked: Marked,
}

impl Question<'_> {
    pub fn right(&self) -> &str {
        self.lesson.right_option(self.block, self.seed)
    }

    pub fn words_of(&self, option: &str) -> &[Node] {
        self.lesson.words(&format!("{}/option {option}", self.block.key()))
    }

    pub fn options(&self, voice: &Voice, choose: Callback<String>) -> Html {
        let (words, is_closed) = (&voice.words, self.marked == Marked::All);
        let button = |(option, is_right): (&str, bool)| {
            let is_chosen = Some(option) == self.chosen;
            let is_marked = if is_chosen { self.marked != Marked::None } else { is_closed && is_right };
            let (verdict, meaning) = if is_right { ("good", "question.right") } else { ("bad", "question.wrong") };
            let (name, chosen) = (format!("{}/{option}", self.block.key()), option.to_owned());
            let onclick = (!is_closed).then(|| choose.reform(move |_| chosen.clone()));
            html! {
                <button type="button" {name} class={classes!("answer", is_marked.then_some(verdict))} aria-pressed={is_chosen.to_string()} aria-disabled={is_closed.then_some("true")} {onclick}>
                    {when(is_marked, || mark(is_right, text!(words, meaning)))}
                    <span>{voice.label(self.words_of(option))}</span>
                </button>
            }
        };
        let buttons: Html = self.lesson.options(self.block, self.seed).into_iter().map(button).collect();
        html!(<div class="choices" role="group" aria-label={text!(words, "question.options")}>{buttons}</div>)
    }

    /// What the lesson says against the chosen option, if it is wrong.
    pub fn objection(&self) -> &[Node] {
        self.chosen
            .filter(|chosen| *chosen != self.right())
            .and_then(|chosen| self.words_of(chosen).get(1..))
            .unwrap_or_default()
    }
}
