//! Help with typing: completions, the syntax still to come, and what a typo may have meant.

use super::cli::repeat_count;
use super::{cli, command};
use crate::engine::commands::{self, Command, INFO_SECTIONS};
use crate::engine::config::{SETTINGS, Setting};
use crate::engine::{Bytes, Error, Version};
use crate::sim::World;

const COMPLETIONS_MAX: usize = 40;
/// Completion runs on every keystroke, so it gives up on a big table after this many buckets.
const BUCKETS_SEARCHED: usize = 32_768;
/// Longer lines get no help, which keeps a huge paste quick.
const ASSISTED_BYTES: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Completions {
    /// Where the word being completed starts in the line.
    pub start: usize,
    pub words: Vec<String>,
}

/// A command that the finished words name, and the arguments typed so far.
struct Context<'a> {
    hint: &'static str,
    command: Option<&'static Command>,
    args: &'a [Bytes],
}

impl<'a> Context<'a> {
    fn of(words: &'a [Bytes]) -> Option<Self> {
        if let [lab, name, args @ ..] = words
            && lab.is("lab")
        {
            return Some(Self { hint: command::find(name)?.hint, command: None, args });
        }
        let command = commands::identify(words).ok()?;
        Some(Self {
            hint: command.hint,
            command: Some(command),
            args: &words[1 + usize::from(command.container().is_some())..],
        })
    }

    /// The hint's items that the typed arguments have not used up.
    fn remaining(&self) -> Vec<&'static str> {
        let items = hint_items(self.hint);
        let required = items.iter().take_while(|item| !item.starts_with('[')).count().min(self.args.len());
        let is_used =
            |item: &str| keywords(item).any(|keyword| self.args[required..].iter().any(|arg| arg.is(keyword)));
        items.into_iter().skip(required).filter(|item| !is_used(item)).collect()
    }

    /// The placeholder that follows the option just typed, such as `seconds` after `EX`.
    fn awaited_value(&self) -> Option<&'static str> {
        let last = self.args.last()?;
        let mut alternatives = self.hint.split(['[', ']', '|']).filter_map(|part| part.split_once(' '));
        alternatives
            .find(|(keyword, value)| is_keyword(keyword) && last.is(keyword) && !value.is_empty())
            .map(|(_, value)| value)
    }
}

/// Splits at the spaces outside brackets.
fn hint_items(hint: &'static str) -> Vec<&'static str> {
    let mut depth = 0;
    let is_break = |ch| {
        depth += i32::from(ch == '[') - i32::from(ch == ']');
        ch == ' ' && depth == 0
    };
    hint.split(is_break).filter(|item| !item.is_empty()).collect()
}

fn is_keyword(word: &str) -> bool {
    word.starts_with(|ch: char| ch.is_ascii_uppercase())
}

fn keywords(hint: &str) -> impl Iterator<Item = &str> {
    hint.split([' ', '[', ']', '|']).filter(|word| is_keyword(word))
}

/// The words of a line, without its repeat count. A lone number counts as one here, since more is about to follow.
fn words_of(line: &str) -> Option<Vec<Bytes>> {
    let mut words = cli::split(line.as_bytes()).filter(|_| line.len() <= ASSISTED_BYTES)?;
    let first_two = [words.first().cloned().unwrap_or_else(|| "-".into()), Bytes::default()];
    words.drain(..usize::from(repeat_count(&first_two).is_some()));
    Some(words)
}

pub fn is_lab_line(line: &str) -> bool {
    line.split_ascii_whitespace()
        .find(|word| word.parse::<u64>().is_err())
        .is_some_and(|word| word.eq_ignore_ascii_case("lab"))
}

/// The syntax that may still follow, to be shown in grey after the line.
pub fn hint(line: &str) -> String {
    let Some(words) = words_of(line) else { return String::new() };
    let items = match Context::of(&words) {
        Some(context) => context.awaited_value().into_iter().chain(context.remaining()).collect::<Vec<_>>().join(" "),
        None if words.len() == 1 => subcommands(&words[0]).join("|"),
        None => String::new(),
    };
    if items.is_empty() || line.ends_with(' ') { items } else { format!(" {items}") }
}

fn command_names(version: Version) -> Vec<String> {
    let redis = commands::all_on(version).map(|command| command.container().unwrap_or(command.name));
    let mut names: Vec<_> = redis.chain(["lab", "help", "clear"]).map(str::to_ascii_uppercase).collect();
    names.dedup();
    names
}

fn subcommands(container: &Bytes) -> Vec<String> {
    if container.is("lab") {
        return command::COMMANDS.iter().map(|entry| entry.name.to_owned()).collect();
    }
    let names = commands::all().filter_map(|command| command.name.split_once('|'));
    names.filter(|(name, _)| container.is(name)).map(|(_, sub)| sub.to_ascii_uppercase()).collect()
}

fn setting_names() -> Vec<String> {
    SETTINGS.iter().map(|setting| setting.name.to_owned()).collect()
}

/// What the last word of `line` could become.
pub fn complete(line: &str, world: &World) -> Completions {
    let start = line.rfind(' ').map_or(0, |space| space + 1);
    let (before, partial) = (words_of(&line[..start]), &line[start..]);
    let Some(before) = before else { return Completions::default() };
    let owned = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
    let mut words: Vec<String> = match (Context::of(&before), &before[..]) {
        (_, []) => command_names(world.version()),
        (_, [help]) if help.is("help") => command_names(world.version()),
        (None, [container]) => subcommands(container),
        (None, _) => Vec::new(),
        (Some(context), _) => match (context.command.map(|command| command.name), context.args) {
            (Some("config|set"), [.., name]) if context.args.len() % 2 == 1 => {
                owned(Setting::find(name).map_or(&[], |setting| setting.kind(world.version()).choices()))
            }
            (Some("config|get" | "config|set"), _) => setting_names(),
            (Some("info"), _) => INFO_SECTIONS.iter().map(|(name, _)| name.to_ascii_lowercase()).collect(),
            _ if context.command.is_some_and(|command| wants_key(command, &before)) => {
                return Completions { start, words: key_names(partial, world) };
            }
            _ if context.awaited_value().is_some() => Vec::new(),
            _ => {
                let items =
                    context.remaining().into_iter().take_while(|item| item.starts_with('[') || is_keyword(item));
                items.flat_map(keywords).map(str::to_owned).collect()
            }
        },
    };
    words.retain(|word| word.get(..partial.len()).is_some_and(|head| head.eq_ignore_ascii_case(partial)));
    words.sort_unstable();
    words.dedup();
    words.truncate(COMPLETIONS_MAX);
    Completions { start, words }
}

fn wants_key(command: &Command, before: &[Bytes]) -> bool {
    let words = [before, &[Bytes::default()]].concat();
    command.keys(&words).count() > command.keys(before).count()
}

fn key_names(partial: &str, world: &World) -> Vec<String> {
    let (db, prefix) = (world.db(), partial.trim_start_matches('"').as_bytes());
    let (mut cursor, mut names) = (0, Vec::new());
    for _ in 0..BUCKETS_SEARCHED {
        cursor = db.main().scan(cursor, |bucket| {
            let found = db.main().chain(bucket).map(|id| &db.entry(id).name);
            names.extend(
                found
                    .filter(|name| name.starts_with(prefix) && name.len() <= ASSISTED_BYTES)
                    .map(|name| cli::word(name)),
            );
        });
        if cursor == 0 || names.len() >= COMPLETIONS_MAX {
            break;
        }
    }
    names.sort_unstable();
    names
}

/// The word that a failed line most likely meant.
pub(super) fn suggestion(words: &[Bytes], error: &Error, version: Version) -> Option<String> {
    let closest = |typed: &Bytes, candidates: Vec<String>| {
        let allowed = if typed.len() > 4 { 2 } else { 1 };
        let near = candidates.into_iter().filter(|word| word.len().abs_diff(typed.len()) <= allowed);
        let best =
            near.map(|word| (typing_distance(typed, word.as_bytes()), word)).min_by_key(|(distance, _)| *distance);
        best.filter(|(distance, _)| (1..=allowed).contains(distance)).map(|(_, word)| word)
    };
    match (error, words) {
        (Error::UnknownCommand(..), [name, ..]) if command::find(name).is_some() => {
            Some(format!("LAB {}", commands::title(&name.text())))
        }
        (Error::UnknownCommand(..), [name, ..]) if name.is("delete") || name.is("remove") => Some("DEL".to_owned()),
        (Error::UnknownCommand(..), [name, ..]) if name.is("sleep") => Some("LAB ADVANCE".to_owned()),
        (Error::UnknownCommand(..), [name, _, ..]) if Setting::find(name).is_some() => {
            Some(format!("CONFIG SET {}", name.text()))
        }
        (Error::UnknownCommand(..), [name, ..]) => closest(name, command_names(version)),
        (Error::UnknownSubcommand(..), [container, name, ..]) => closest(name, subcommands(container)),
        (Error::Said(_), [config, _, pairs @ ..]) if config.is("config") => pairs.chunks_exact(2).find_map(|pair| {
            let Some(setting) = Setting::find(&pair[0]) else { return closest(&pair[0], setting_names()) };
            closest(&pair[1], setting.kind(version).choices().iter().map(|&choice| choice.to_owned()).collect())
        }),
        _ => None,
    }
}

/// Letters added, dropped, changed or swapped, in any case.
fn typing_distance(typed: &[u8], word: &[u8]) -> usize {
    strsim::osa_distance(
        &String::from_utf8_lossy(&typed.to_ascii_uppercase()),
        &String::from_utf8_lossy(&word.to_ascii_uppercase()),
    )
}
