//! Interface text as HTML.

use crate::scene::words::Sentence;
pub use crate::scene::words::Words;
use yew::{Html, html};

/// A template with its marked phrases coloured: `say!(words, "key", name = value)`.
macro_rules! say {
    ($($arguments:tt)*) => {
        yew::Html::from(sentence!($($arguments)*))
    };
}

impl From<Sentence> for Html {
    fn from(sentence: Sentence) -> Self {
        let draw = |(class, phrase): (Option<String>, String)| match class {
            Some(class) => html!(<b {class}>{phrase}</b>),
            None => phrase.into(),
        };
        sentence.phrases.into_iter().map(draw).collect()
    }
}

/// The same for a caption, in which no line may end between a number and its unit.
pub(super) fn caption(sentence: Sentence) -> Html {
    let part = |(text, is_quantity): (&str, bool)| match is_quantity {
        true => html!(<span class="quantity">{text}</span>),
        false => text.into(),
    };
    let draw = |(class, phrase): (Option<String>, String)| {
        let parts: Html = crate::scene::units::quantities(&phrase).into_iter().map(part).collect();
        if class.is_some() { html!(<b {class}>{parts}</b>) } else { parts }
    };
    sentence.phrases.into_iter().map(draw).collect()
}
