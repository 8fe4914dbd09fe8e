//! What became of a text's lines. It stays short however long the text is.

use super::format::NOT_UTF8;
use super::redact::without_secrets;
use super::text::Line;
use super::waits::Waits;
use super::{BAD_QUOTING, CURLY_QUOTES};
use crate::engine::{Error, Version};
use crate::lab::newer::version_line;
use std::fmt::{self, Write};

const PROBLEMS_KEPT: usize = 10;
const GROUPS_NAMED: usize = 150;
const RANGES_KEPT: usize = 30;
const RANGES_KEPT_PER_NAME: usize = 3;
const USED: &str = "Used";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// How many lines of the text were run or applied.
    pub used: u64,
    /// It was a script, all of it ran, and there is nothing to say.
    pub is_plain: bool,
    /// The first few lines that are evidently mistakes: number, text and why.
    pub problems: Vec<(usize, String, String)>,
    /// The first few comments that speak of waiting: line number, and the LAB ADVANCE that is on offer.
    pub waits: Vec<(usize, String)>,
    /// The servers that have all that it uses, if the present one does not.
    pub needs: Option<Vec<Version>>,
    /// Why nothing was loaded.
    pub refusal: Option<String>,
    pub(super) kind: String,
    /// Whole sentences, each after a newline.
    pub(super) remarks: String,
    groups: Vec<Group>,
    /// One line can hold several commands.
    last_used: usize,
}

/// Lines that met the same fate.
#[derive(Clone, Debug, PartialEq)]
struct Group {
    fate: &'static str,
    name: String,
    ranges: Vec<(usize, usize)>,
    /// Lines beyond those ranges.
    more: usize,
}

impl Report {
    /// For a file whose bytes could not be made into a text.
    pub fn not_utf8() -> Self {
        Self { refusal: Some(NOT_UTF8.to_owned()), ..Self::default() }
    }

    pub(super) fn refuse(&mut self, error: &Error) {
        self.refusal = Some(match error {
            Error::Said(why) => why.clone(),
            _ => error.to_string().split_off("ERR ".len()),
        });
    }

    /// A line is for these servers. With none, it is for all or for none.
    pub(super) fn need(&mut self, servers: &[Version], own: Version) {
        if !servers.is_empty() && !servers.contains(&own) {
            self.needs.get_or_insert_with(|| servers.to_vec()).retain(|version| servers.contains(version));
        }
    }

    pub(super) fn ran(&mut self, line: &Line, name: &str) {
        self.used += u64::from(std::mem::replace(&mut self.last_used, line.number) != line.number);
        self.count(USED, name, line);
    }

    pub(super) fn problem(&mut self, line: &Line, why: &str) {
        if self.problems.len() == PROBLEMS_KEPT {
            return self.count("More problems", "", line);
        }
        let is_curly = line.has_curly_quotes() || why == BAD_QUOTING && line.code.contains('”');
        let (code, why) = without_secrets(&line.code, if is_curly { CURLY_QUOTES } else { why });
        self.problems.push((line.number, cut(&code, 60), cut(&why, 240)));
    }

    pub(super) fn count(&mut self, fate: &'static str, name: &str, line: &Line) {
        let find = |name: &str| self.groups.iter().position(|group| group.fate == fate && group.name == name);
        let name = if self.groups.len() < GROUPS_NAMED || find(name).is_some() { name } else { "others" };
        let index = find(name).unwrap_or_else(|| {
            let end = if fate == USED { 0 } else { self.groups.len() };
            self.groups.iter().rposition(|group| group.fate == fate).map_or(end, |last| last + 1)
        });
        if find(name).is_none() {
            self.groups.insert(index, Group { fate, name: name.to_owned(), ranges: Vec::new(), more: 0 });
        }
        let group = &mut self.groups[index];
        let has_room = group.ranges.len() < if name.is_empty() { RANGES_KEPT } else { RANGES_KEPT_PER_NAME };
        match group.ranges.last_mut() {
            Some((_, last)) if *last == line.number => {}
            Some((_, last)) if *last + 1 == line.number => *last += 1,
            _ if has_room => group.ranges.push((line.number, line.number)),
            _ => group.more += 1,
        }
    }

    pub(super) fn close(mut self, waits: &Waits, is_script: bool) -> Self {
        for wait in waits.found.iter().take(PROBLEMS_KEPT) {
            self.waits.push((wait.number, wait.line()));
        }
        self.is_plain = is_script
            && self.refusal.is_none()
            && self.problems.is_empty()
            && self.needs.is_none()
            && self.waits.is_empty()
            && self.remarks.is_empty();
        self
    }
}

fn cut(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((at, _)) => text[..at].to_owned() + "…",
        None => text.to_owned(),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(why) = &self.refusal {
            return write!(f, "Nothing was loaded: {why}.");
        }
        let plural = if self.used == 1 { "" } else { "s" };
        write!(f, "Loaded a {}: {} line{plural} used.{}", self.kind, self.used, self.remarks)?;
        let mut fate = "";
        for group in &self.groups {
            if group.fate == fate {
                f.write_char(';')?
            } else {
                write!(f, "\n{}:", group.fate)?
            }
            fate = group.fate;
            if !group.name.is_empty() {
                write!(f, " {} on", group.name)?;
            }
            let mut before =
                if matches!(group.ranges[..], [(first, last)] if first == last) { " line" } else { " lines" };
            for (first, last) in &group.ranges {
                write!(f, "{before} {first}")?;
                if last > first {
                    write!(f, "-{last}")?;
                }
                before = ",";
            }
            if group.more > 0 {
                write!(f, " and {} more", group.more)?;
            }
        }
        for (number, text, why) in &self.problems {
            write!(f, "\nProblem on line {number} ({text}): {why}")?;
        }
        for &version in self.needs.iter().flatten() {
            write!(
                f,
                "\n{} has what this server lacks. To load it there, first run: {}",
                version.title(),
                version_line(version)
            )?;
        }
        for (number, line) in &self.waits {
            write!(f, "\nLine {number} speaks of waiting, but no time passed. To wait there, add: {line}")?;
        }
        Ok(())
    }
}
