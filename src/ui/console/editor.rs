//! The line being typed, with its history and Tab completion.

use crate::lab::assist::{self, Completions};
use crate::lab::cli;
use crate::lab::import::is_open_script;
use crate::lab::privacy::passwords;
use crate::sim::World;

const HISTORY_LINES: usize = 200;

#[derive(Default)]
pub struct Editor {
    line: String,
    /// The lines so far of a script whose quote is still open, each with its end.
    pub unfinished: String,
    /// Oldest first, without repeats.
    history: Vec<String>,
    /// While browsing the history: how far back, and the line that was being typed.
    browsing: Option<(usize, String)>,
    /// While Tab goes through several completions: which they are, and the one now in the line.
    cycling: Option<(Completions, usize)>,
    pub has_focus: bool,
}

impl Editor {
    pub fn line(&self) -> &str {
        &self.line
    }

    pub fn history(&self) -> &[String] {
        &self.history
    }

    pub fn typed(&mut self, line: String) {
        if line != self.line {
            (self.line, self.cycling) = (line, None);
        }
    }

    pub fn clear(&mut self) -> bool {
        (self.browsing, self.cycling) = (None, None);
        !(std::mem::take(&mut self.unfinished) + &std::mem::take(&mut self.line)).is_empty()
    }

    /// The line to run, unless it is blank or the middle of a script.
    pub fn submit(&mut self) -> Option<String> {
        let typed = std::mem::take(&mut self.unfinished) + &self.line;
        self.clear();
        if is_open_script(&typed) {
            self.unfinished = typed + "\n";
            return None;
        }
        let line = Some(typed.trim_ascii().to_owned()).filter(|line| !line.is_empty())?;
        // The field cannot hold a line end, so a script is recalled with its escapes.
        let words = cli::split(line.as_bytes()).filter(|_| line.contains('\n'));
        let remembered = passwords::hide_in_text(&words.map_or_else(|| line.clone(), |words| cli::join(&words)));
        self.history.retain(|earlier| *earlier != remembered);
        self.history.push(remembered);
        self.history.drain(..self.history.len().saturating_sub(HISTORY_LINES));
        Some(line)
    }

    pub fn older(&mut self) -> bool {
        let (back, draft) = self.browsing.take().unwrap_or_else(|| (0, self.line.clone()));
        self.browse((back + 1).min(self.history.len()), draft)
    }

    pub fn newer(&mut self) -> bool {
        self.browsing.take().is_some_and(|(back, draft)| self.browse(back - 1, draft))
    }

    fn browse(&mut self, back: usize, draft: String) -> bool {
        self.typed(self.history.get(self.history.len() - back).unwrap_or(&draft).clone());
        self.browsing = (back > 0).then_some((back, draft));
        true
    }

    pub fn completions(&self, world: &World) -> Completions {
        self.cycling
            .as_ref()
            .map_or_else(|| assist::complete(&self.line, world), |(completions, _)| completions.clone())
    }

    /// Takes the only completion, or the next of several. Returns false when there is none, or after the last.
    pub fn complete(&mut self, world: &World) -> bool {
        let completions = self.completions(world);
        let index = self.cycling.as_ref().map_or(0, |(_, index)| index + 1);
        let Some(word) = completions.words.get(index).filter(|_| !self.line.is_empty()) else { return false };
        self.accept(completions.start, word);
        if completions.words.len() > 1 {
            self.line.pop();
            self.cycling = Some((completions, index));
        }
        true
    }

    pub fn accept(&mut self, start: usize, word: &str) {
        self.typed(format!("{}{word} ", self.line.get(..start).unwrap_or_default()));
    }
}
