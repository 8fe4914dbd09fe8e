//! The lab's own errors and reports, retold in the page's language.
//!
//! They are made in English, because programs and saved replays read them. A language's `said.txt` has a line
//! `said.GROUP: English = translation` for each. Text that matches no line, such as Redis's own errors, stays as it is.

use crate::lab::template::fill;
use std::fmt::Display;

/// The group of whole lines.
const MESSAGE: &str = "message";

struct Phrase {
    group: String,
    english: String,
    translation: String,
}

/// In the order of the file, since the first that matches is used.
#[derive(Default)]
pub struct PhraseBook(Vec<Phrase>);

impl PhraseBook {
    pub fn of<'a>(entries: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let phrase = |(key, translation): (&str, &str)| {
            let (group, english) = key.strip_prefix("said.")?.split_once(": ")?;
            Some(Phrase { group: group.into(), english: english.into(), translation: translation.into() })
        };
        Self(entries.filter_map(phrase).collect())
    }

    pub fn retell(&self, english: &str) -> String {
        english.split('\n').map(|line| self.part(MESSAGE, line)).collect::<Vec<_>>().join("\n")
    }

    /// A gap that is named after a group is retold in turn. Any other holds the user's text or a number, and is copied.
    fn part(&self, group: &str, english: &str) -> String {
        let mut phrases = self.0.iter().filter(|phrase| phrase.group == group);
        let Some((phrase, gaps)) = phrases.find_map(|phrase| Some((phrase, gaps(&phrase.english, english)?))) else {
            return english.to_owned();
        };
        let told: Vec<_> = gaps.iter().map(|&(name, text)| (name, self.part(name, text))).collect();
        let values: Vec<_> = told.iter().map(|(name, text)| (*name, text as &dyn Display)).collect();
        fill(&phrase.translation, &values)
    }
}

/// What stands in each `{gap}` of the pattern, if the text fits it.
fn gaps<'a>(pattern: &'a str, text: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
    let mut pieces = pattern.split(['{', '}']).peekable();
    let (mut rest, mut found) = (text.strip_prefix(pieces.next()?)?, Vec::new());
    while let (Some(name), Some(literal)) = (pieces.next(), pieces.next()) {
        let (gap, after) =
            if pieces.peek().is_some() { rest.split_once(literal)? } else { (rest.strip_suffix(literal)?, "") };
        found.push((name, gap));
        rest = after;
    }
    rest.is_empty().then_some(found)
}
