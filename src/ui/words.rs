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
