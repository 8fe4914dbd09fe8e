//! The two sides of a comparison: their lines, and labels that stay true when those lines are edited.

use super::pairs::{self, ALONE, Pair};
use crate::lab::privacy::passwords;

const LABEL_WORDS: usize = 4;

#[derive(Clone)]
pub struct Variants {
    /// The first one's label and lines, then the second one's.
    pub texts: Vec<String>,
    /// The latest that were not ready-made, if any.
    pub own: Vec<String>,
    /// The ready-made pair that these are, or began as.
    pub pair: usize,
    /// The texts as they were when each was last labelled by a person.
    pub(super) labelled: Vec<String>,
}

impl Variants {
    /// Without any, the first ready-made pair.
    pub fn new(given: &[String]) -> Self {
        let pair = (0..pairs::ALL.len()).find(|&pair| given.is_empty() || pairs::texts(pair) == given);
        let (texts, own) =
            pair.map_or_else(|| (given.to_vec(), given.to_vec()), |pair| (pairs::texts(pair), Vec::new()));
        Self { labelled: texts.clone(), texts, own, pair: pair.unwrap_or(0) }
    }

    pub fn is_ready_made(&self) -> bool {
        self.texts == pairs::texts(self.pair)
    }

    /// Whether the sides start on an empty server, and not on a copy of the run.
    pub fn runs_alone(&self) -> bool {
        [1, 3].into_iter().any(|index| self.texts[index].lines().any(|line| line.trim() == ALONE))
    }

    /// The ready-made pair that these still seem to be a version of.
    pub fn pair_at_heart(&self) -> Option<&'static Pair> {
        self.runs_alone().then(|| &pairs::ALL[self.pair])
    }

    /// A ready-made pair, or past the last, the learner's own.
    pub(super) fn choose(&mut self, pair: usize) {
        if pair < pairs::ALL.len() {
            (self.pair, self.texts) = (pair, pairs::texts(pair));
        } else {
            self.texts = self.own.clone();
        }
        self.labelled = self.texts.clone();
    }

    pub(super) fn set_alone(&mut self, is_alone: bool) {
        for index in [1, 3] {
            let others = self.texts[index].lines().filter(|line| line.trim() != ALONE);
            self.texts[index] = is_alone.then_some(ALONE).into_iter().chain(others).collect::<Vec<_>>().join("\n");
        }
        self.own = self.texts.clone();
    }

    /// A side whose lines no longer differ from the other's as they did when it was labelled is named after how they do.
    pub(super) fn edit(&mut self, index: usize, text: String) {
        self.texts[index] = text;
        if index.is_multiple_of(2) {
            self.labelled = self.texts.clone();
        }
        for side in 0..2 {
            let (now, then) = (differing_words(&self.texts, side), differing_words(&self.labelled, side));
            let (label, lines) = (2 * side, 2 * side + 1);
            self.texts[label] = match self.difference(side) {
                _ if self.texts[lines] == self.labelled[lines] || now == then => self.labelled[label].clone(),
                words if words.is_empty() => ["A", "B"][side].to_owned(),
                words => words,
            };
        }
        self.own = self.texts.clone();
    }

    /// The first Redis command that only this side has. A LAB line would pass for one, so it is left to the editor.
    pub fn own_command(&self, side: usize) -> Option<String> {
        let is_lab = |line: &&str| line.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("LAB"));
        own_lines(&self.texts, side).find(|line| !is_lab(line)).map(passwords::hide_in_script)
    }

    /// In a few words, such as `JITTER 100%`. A label goes into links as it is, so it has no names or values of keys.
    fn difference(&self, side: usize) -> String {
        let words = differing_words(&self.texts, side).into_iter().filter(|(_, is_public)| *is_public);
        words.map(|(word, _)| word).take(LABEL_WORDS).collect::<Vec<_>>().join(" ")
    }
}

fn own_lines(texts: &[String], side: usize) -> impl Iterator<Item = &str> {
    let is_shared = move |line: &str| texts[3 - 2 * side].lines().any(|other| other.trim() == line);
    let lines = texts[2 * side + 1].lines().map(str::trim);
    lines.filter(move |line| !line.is_empty() && !line.starts_with('#') && !is_shared(line))
}

/// The words of a side's own lines that the other side's nearest line lacks, and whether each is part of a command's wording.
fn differing_words(texts: &[String], side: usize) -> Vec<(String, bool)> {
    let mut found = Vec::new();
    for line in own_lines(texts, side).map(passwords::hide_in_script) {
        let words: Vec<&str> = line.split_whitespace().collect();
        let shared = |other: &&str| words.iter().zip(other.split_whitespace()).take_while(|(a, b)| *a == b).count();
        let nearest = own_lines(texts, 1 - side).max_by_key(shared).unwrap_or_default();
        let tail = words.iter().rev().zip(nearest.split_whitespace().rev()).take_while(|(a, b)| *a == b).count();
        let is_option = |at: usize| words[at].bytes().all(|byte| byte.is_ascii_uppercase());
        let (start, end) = (shared(&nearest), words.len() - tail);
        // A value is named by the word before it.
        let start = if start < end && !is_option(start) { start.saturating_sub(1) } else { start };
        let is_setting = ["LAB", "CONFIG"].iter().any(|name| words[0].eq_ignore_ascii_case(name));
        let is_data =
            |word: &&str| ["PREFIX", "INTO", "EACH", "WHY"].iter().any(|name| word.eq_ignore_ascii_case(name));
        let is_public =
            |at: usize| at == 0 || (is_setting && (is_option(at) || !words[..at].iter().rev().take(1).any(is_data)));
        let is_walk = |at: usize| words[..at].iter().any(|word| word.eq_ignore_ascii_case("DO"));
        found.extend((start..end).map(|at| (words[at].to_owned(), is_public(at) && !is_walk(at))));
    }
    found
}
