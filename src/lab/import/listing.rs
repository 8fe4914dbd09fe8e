//! A console listing: commands after prompts, and their replies between them.

use super::text::{Cursor, Line, first_word, is_among, strip};
use super::{Plan, Report};
use crate::engine::commands;
use crate::lab::cli;
use crate::sim::World;

/// The prompt, and what was typed at it. `redis-cli GET k` in a shell counts too.
fn split_prompt(code: &str) -> Option<(&str, &str)> {
    let (program, typed) = first_word(code.strip_prefix('$').unwrap_or(code).trim_ascii());
    if is_among(program, "redis-cli") {
        return (!typed.starts_with('-')).then_some(("", typed));
    }
    let code = strip(code, "redis ").unwrap_or(code).trim_ascii();
    let (prompt, typed) = code.split_once('>')?;
    let is_name = !prompt.bytes().any(|byte| b" \t\"'<=".contains(&byte)) && !prompt.ends_with('-');
    is_name.then(|| (prompt, typed.trim_ascii()))
}

/// What was typed, if the line has a prompt.
pub fn command(code: &str) -> Option<&str> {
    split_prompt(code).map(|(_, typed)| typed)
}

/// No reply looks like a LAB command, so one needs no prompt.
pub fn is_lab_line(code: &str) -> bool {
    let (first, rest) = first_word(code);
    is_among(first, "lab") && crate::lab::command::find(&first_word(rest).0.into()).is_some()
}

pub fn read(line: &Line, world: &World, plan: &mut Plan, report: &mut Report) {
    let code = &line.code[..];
    match split_prompt(code) {
        Some((_, typed)) if is_among(first_word(typed).0, " exit quit clear") => {
            report.count("Skipped, for the shell or redis-cli", "", line);
        }
        Some((prompt, typed)) => {
            // An excerpt can begin after its SELECT.
            if let Some((db, "")) = prompt.rsplit_once('[').and_then(|(_, rest)| rest.split_once(']'))
                && db.parse::<i64>().is_ok_and(|db| db != world.db_index() as i64)
            {
                plan.helpers.push_back("SELECT ".to_owned() + db);
            }
            plan.command = Some(typed.to_owned());
        }
        None if is_lab_line(code) => plan.command = Some(code.to_owned()),
        None if code.starts_with('$') || strip(code, "redis-cli").is_some() => {
            report.count("Skipped, for the shell or redis-cli", "", line);
        }
        None if looks_typed(code) => report.problem(line, "not run, because it has no prompt and other commands do"),
        None => report.count("Skipped, replies and other text", "", line),
    }
}

/// A sentence such as "Set a key" has a capital and then small letters.
fn looks_typed(code: &str) -> bool {
    !matches!(code.as_bytes(), [b'"', ..] | [b'A'..=b'Z', b'a'..=b'z', ..])
        && cli::split(code.as_bytes()).is_some_and(|words| commands::resolve(&words).is_ok())
}

/// Whether the reply that follows `cursor` is an error.
pub fn shows_error(text: &str, mut cursor: Cursor) -> bool {
    while let Some(line) = cursor.next(text) {
        if !line.code.is_empty() && !is_lab_line(&line.code) {
            return is_among(first_word(&line.code).0, "(error) err -err");
        }
    }
    false
}
