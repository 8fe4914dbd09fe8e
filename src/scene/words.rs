//! Interface text, from a file of `key = template` lines. `docs/contributing.md` explains the templates.

use super::said::PhraseBook;
use crate::lab::template::{Values, fill};
use std::collections::HashMap;

/// A template filled in as plain text: `text!(words, "key", name = value)`.
macro_rules! text {
    ($($arguments:tt)*) => {
        sentence!($($arguments)*).text()
    };
}

/// The same as a [`Sentence`], whose marked phrases keep their colours.
macro_rules! sentence {
    ($words:expr, $key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $words.sentence($key, &[$((stringify!($name), &$value)),*])
    };
}

#[derive(Default)]
pub struct Words {
    templates: HashMap<String, String>,
    phrases: PhraseBook,
}

/// A page has each language once.
impl PartialEq for Words {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sentence {
    /// Each with the class that colours it, if any.
    pub phrases: Vec<(Option<String>, String)>,
    /// The keys of the templates that it was made from. Two sentences of one kind differ only in their values.
    pub kind: String,
}

impl Words {
    pub fn parse(file: &str) -> Self {
        let entries = file.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('='));
        let entries = entries.map(|(key, text)| (key.trim(), text.trim_ascii()));
        let phrases = PhraseBook::of(entries.clone());
        Self { templates: entries.map(|(key, text)| (key.to_owned(), text.to_owned())).collect(), phrases }
    }

    /// One of the lab's own errors or reports, in this language.
    pub fn retell(&self, english: &str) -> String {
        self.phrases.retell(english)
    }

    pub fn find(&self, key: &str) -> Option<&str> {
        self.templates.get(key).map(String::as_str)
    }

    /// Values are filled in after the template is cut into phrases, so nothing in a value can act as markup.
    pub fn sentence(&self, key: &str, values: Values) -> Sentence {
        let phrase = |part: &str| match part.split_once('|') {
            Some((class, phrase)) => (Some(class.to_owned()), fill(phrase, values)),
            None => (None, fill(part, values)),
        };
        let parts = self.find(key).unwrap_or(key).split(['[', ']']).filter(|part| !part.is_empty());
        Sentence { phrases: parts.map(phrase).collect(), kind: key.to_owned() }
    }
}

impl Sentence {
    /// This and then another, if there is one.
    pub fn and(mut self, next: impl Into<Option<Self>>) -> Self {
        if let Some(next) = next.into() {
            self.phrases.push((None, " ".to_owned()));
            self.phrases.extend(next.phrases);
            self.kind += " ";
            self.kind += &next.kind;
        }
        self
    }

    pub fn text(&self) -> String {
        self.phrases.iter().map(|(_, phrase)| phrase.as_str()).collect()
    }
}
