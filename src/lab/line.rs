//! What a console line asks for.

use super::command::{self, LabCommand};
use super::privacy::passwords;
use super::{cli, help};
use crate::engine::basics::limits::Limit;
use crate::engine::{Bytes, Error, Reply};

pub struct Line {
    pub repeat: Option<u64>,
    /// Without the repeat count.
    pub words: Vec<Bytes>,
    /// None for a Redis command.
    pub lab_command: Option<LabCommand>,
}

impl Line {
    /// A line that need not reach a server gives its answer instead, if it has one.
    /// The words that redis-cli keeps for itself, such as HELP, are special only `on_console`.
    pub fn parse(text: &str, on_console: bool) -> Result<Self, Option<Reply>> {
        let said = |text: &str| Some(Reply::Text(text.to_owned()));
        let refusal = |error: Error| Some(error.into());
        // Any request must fit a script's line, where a byte can take four to write.
        let (limit, size) =
            if on_console { (Limit::LineBytes, text.len()) } else { (Limit::RequestBytes, text.len() / 4) };
        limit.check(size as u64).map_err(|limit| refusal(limit.into()))?;
        let mut words = cli::split(text.as_bytes()).ok_or_else(|| said("Invalid argument(s)"))?;
        let repeat = cli::repeat_count(&words);
        match repeat {
            Some(..=0) => return Err(said("Invalid redis-cli repeat command option value.")),
            Some(count) => Limit::Repeat.check(count as u64).map_err(|limit| refusal(limit.into()))?,
            None => {}
        }
        words.drain(..usize::from(repeat.is_some()));
        let lab_command = match &words[..] {
            [] => return Err(None),
            [name, topic] if name.is("lab") && topic.is("help") => return Err(said(&help::on(&words[..1]))),
            [name, rest @ ..] if name.is("lab") => Some(command::parse(rest).map_err(refusal)?),
            _ if !on_console => None,
            [name] if name.is("clear") => return Err(None),
            [name, topic @ ..] if name.is("help") || name.is("?") => return Err(said(&help::on(topic))),
            [name, ..] if name.is("quit") || name.is("exit") => return Err(said("This console stays open.")),
            _ => None,
        };
        Ok(Self { repeat: repeat.map(|count| count as u64), words, lab_command })
    }

    /// The line as a script stores it, had it asked for `times` runs. Every Redis command gets there this way.
    pub fn recorded(&self, times: u64) -> String {
        let mut words = self.words.clone();
        passwords::hide_in_command(&mut words);
        let words = cli::join(&words);
        if self.repeat.is_some() { format!("{times} {words}") } else { words }
    }
}

/// Whether a line leaves the run as it is, and so is not recorded.
pub fn is_question(text: &str) -> bool {
    let asks = |line: Line| matches!(line.lab_command, Some(LabCommand::Why { .. } | LabCommand::Version(None)));
    !text.contains('\n') && Line::parse(text, true).map_or(true, asks)
}
