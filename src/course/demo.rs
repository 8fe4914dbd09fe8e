//! Lines that are run to show something: a myth's test, or an answer's "See it happen".

use super::check::{Said, Witness};
use crate::lab::{Lab, Options};

const LONGEST_WHOLE_REPLY: usize = 6;

#[derive(Clone)]
pub struct Demo {
    lab: Lab,
    pub said: Vec<Said>,
}

pub(super) fn empty_lab(seed: i64) -> Lab {
    Lab::new(Options { seed: seed.cast_unsigned(), ..Options::default() }).expect("the usual start time is allowed")
}

impl Demo {
    /// On an empty server.
    pub fn new(seed: i64, lines: &[String]) -> Self {
        Self { lab: empty_lab(seed), said: Vec::new() }.then(lines)
    }

    /// Goes on with more lines, and forgets the replies so far.
    pub fn then(mut self, lines: &[String]) -> Self {
        self.said =
            lines.iter().map(|line| Said { line: line.clone(), answer: self.lab.run_line(line).into() }).collect();
        self
    }

    pub fn witness(&self) -> Witness<'_> {
        Witness::of_lines(&self.lab, &self.said)
    }
}

/// Of a long report such as INFO's, the `name:value` lines whose names are in `topics`, with … for the rest.
/// Any other reply stays whole.
pub fn excerpt(reply: &str, topics: &str) -> String {
    let is_break = |ch: char| !ch.is_alphanumeric() && ch != '_';
    let is_topic = |piece: &str| {
        piece.strip_suffix([':', '=']).is_some_and(|name| topics.split(is_break).any(|topic| topic == name))
    };
    let is_wanted = |line: &str| {
        let mut pieces = line.split_inclusive(is_break);
        pieces.clone().next().is_some_and(|first| first.ends_with(':')) && pieces.any(is_topic)
    };
    let mut lines: Vec<_> = reply.trim_end().lines().collect();
    if lines.len() > LONGEST_WHOLE_REPLY && lines.iter().any(|line| is_wanted(line)) {
        lines.iter_mut().filter(|line| !is_wanted(line)).for_each(|line| *line = "…");
        lines.dedup_by(|line, before| *line == "…" && line == before);
    }
    lines.join("\n")
}
