//! Replaces the names, values and addresses that came from a capture or a program, wherever they appear.
//!
//! A line is a capture's if it ran on one of its connections, or a program's. So the script alone tells, even after a reload.
//! A name is replaced part by part, which keeps its colons and hash tag, and so the patterns that match it.

use super::invent::Shape;
use super::lua;
use super::roles::{Role, roles};
use super::words::{command_start, is_monitor_line, rewrite};
use crate::engine::Bytes;
use crate::engine::basics::number::parse_integer;
use crate::engine::basics::sha;
use crate::lab::compose::{is_capture_client, is_program};
use std::collections::{BTreeMap, BTreeSet};

const NAME_SEPARATORS: &[u8] = b":{}";
const PATTERN_SEPARATORS: &[u8] = b":{}*?";
/// A longer first part is more likely to be a token than a kind of key.
const PREFIX_MAX_BYTES: usize = 24;
/// LAB FILL and traffic count their keys in millions at most. A longer number is someone's id.
const KEY_NUMBER_MAX_DIGITS: usize = 7;

type Words = BTreeSet<Vec<u8>>;

#[derive(Default)]
pub struct StandIns {
    /// For each value, address and part of a name.
    invented: BTreeMap<Vec<u8>, Vec<u8>>,
    /// The captured names, whole, and their first parts.
    names: Words,
    first_parts: Words,
    /// For each captured script and its SHA-1.
    scripts: BTreeMap<Vec<u8>, Vec<u8>>,
}

/// What the texts hold.
#[derive(Default)]
struct Survey {
    names: Words,
    first_parts: Words,
    captured: Words,
    addresses: Words,
    scripts: Words,
    /// Words that may be left as they are, so no stand-in can be one of them.
    kept: Words,
}

impl StandIns {
    /// For a run's script, and any other texts that go out with it.
    pub fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut survey = Survey::default();
        texts.into_iter().for_each(|text| survey.read(text));
        let Survey { names, first_parts, captured, addresses, scripts, kept } = survey;

        let mut by_shape: BTreeMap<Shape, Vec<&Vec<u8>>> = BTreeMap::new();
        for word in &captured {
            let shape = match prefix_before_number(word).filter(|_| names.contains(word)) {
                _ if addresses.contains(word) => Shape::punctuated(word),
                Some(prefix) => Shape::numbered(prefix, word.len() - prefix.len()),
                None => Shape::of(word),
            };
            by_shape.entry(shape).or_default().push(word);
        }
        let (mut invented, mut taken) = (BTreeMap::new(), Words::new());
        for (shape, real_words) in by_shape {
            // Numbers can use up their whole range, and must then trade places. Letters never need to.
            let is_text = matches!(shape, Shape::Text { .. });
            let is_free = |word: &Vec<u8>| {
                (!kept.contains(word) || !is_text && captured.contains(word)) && taken.insert(word.clone())
            };
            let mut free = shape.words().filter(is_free);
            for real in real_words {
                invented.insert(real.clone(), free.next().unwrap_or_else(|| vec![b'x'; real.len()]));
            }
        }
        let mut stand_ins = Self { invented, names, first_parts, scripts: BTreeMap::new() };
        for real in scripts {
            let made_up = lua::rewrite(&real, |text| stand_ins.key(text));
            let names = [&real, &made_up].map(|script| sha::hex(&sha::of(script)).into_bytes());
            stand_ins.scripts.extend([names.into(), (real, made_up)]);
        }
        stand_ins
    }

    /// No capture is in the texts, so they can go out as they are.
    pub fn is_empty(&self) -> bool {
        self.invented.is_empty() && self.scripts.iter().all(|(real, made_up)| real == made_up)
    }

    pub fn text(&self, text: &str) -> String {
        if self.is_empty() {
            return text.to_owned();
        }
        rewrite(text, |words| {
            for (role, word) in line_roles(words).into_iter().zip(words) {
                *word = self.word(word, role).into();
            }
        })
    }

    /// For a caption, in which a captured word may stand among any others, with punctuation around it.
    pub fn prose(&self, text: &str) -> String {
        let names = self.names.iter().map(|name| (name, None));
        let parts = self.invented.iter().map(|(real, invented)| (real, Some(invented)));
        let mut found: Vec<_> = (names.chain(parts))
            .filter_map(|(real, invented)| Some((str::from_utf8(real).ok()?, invented)))
            .filter(|(real, _)| !real.is_empty() && text.contains(real))
            .collect();
        found.sort_by_key(|(real, _)| std::cmp::Reverse(real.len()));
        let is_in_word = |beside: Option<char>| beside.is_some_and(|beside| beside.is_ascii_alphanumeric());
        let (mut replaced, mut at) = (String::new(), 0);
        while let Some(next) = text[at..].chars().next() {
            let is_here =
                |real: &str| text[at..].strip_prefix(real).is_some_and(|rest| !is_in_word(rest.chars().next()));
            match found.iter().find(|(real, _)| is_here(real) && !is_in_word(text[..at].chars().next_back())) {
                Some((real, invented)) => {
                    replaced +=
                        &String::from_utf8_lossy(&invented.cloned().unwrap_or_else(|| self.key(real.as_bytes())));
                    at += real.len();
                }
                None => {
                    replaced.push(next);
                    at += next.len_utf8();
                }
            }
        }
        replaced
    }

    pub fn key(&self, name: &[u8]) -> Vec<u8> {
        self.name(name, NAME_SEPARATORS)
    }

    fn word(&self, word: &[u8], role: Role) -> Vec<u8> {
        match role {
            Role::Control => word.to_vec(),
            Role::Script => self.scripts.get(word).map_or(word, Vec::as_slice).to_vec(),
            Role::ScriptName => self.scripts.get(&word.to_ascii_lowercase()).map_or(word, Vec::as_slice).to_vec(),
            Role::Name => self.key(word),
            Role::Pattern => self.name(word, PATTERN_SEPARATORS),
            Role::Value if self.names.contains(word) && !self.invented.contains_key(word) => self.key(word),
            Role::Value => self.part(word).to_vec(),
            Role::Bound => [&word[..1], self.part(&word[1..])].concat(),
            Role::Address => {
                let (address, bracket) = split_bracket(word);
                [if is_address(address) { self.part(address) } else { address }, bracket].concat()
            }
        }
    }

    fn part<'a>(&'a self, real: &'a [u8]) -> &'a [u8] {
        self.invented.get(real).map_or(real, Vec::as_slice)
    }

    fn name(&self, name: &[u8], separators: &[u8]) -> Vec<u8> {
        let (channel, name) = split_channel(name);
        let (prefix, rest) = split_prefix(name, separators);
        // LAB FILL and traffic number their own keys, and a line that names one of those must still find it.
        let keeps_numbers = !self.first_parts.contains(first_part(name));
        let mut replaced = [channel, prefix].concat();
        for (part, separator) in parts(rest, separators) {
            let is_kept = keeps_numbers && part.len() <= KEY_NUMBER_MAX_DIGITS && parse_integer(part).is_some();
            replaced.extend(if is_kept { part } else { self.part(part) });
            replaced.extend(separator);
        }
        replaced
    }
}

impl Survey {
    fn read(&mut self, text: &str) {
        let mut capture_client = None;
        rewrite(text, |words| {
            let is_captured = match &words[command_start(words)..] {
                [lab, client, name, option @ ..] if lab.is("lab") && client.is("client") => {
                    if !option.first().is_some_and(|option| option.is("close")) {
                        capture_client =
                            (is_capture_client(&name.text()) || is_program(&name.text())).then(|| name.clone());
                    } else if capture_client.as_ref() == Some(name) {
                        capture_client = None;
                    }
                    false
                }
                [lab, ..] if lab.is("lab") => false,
                _ => capture_client.is_some() || is_monitor_line(words),
            };
            for (role, word) in line_roles(words).into_iter().zip(words.iter()) {
                self.note(word, role, is_captured);
            }
        });
    }

    fn note(&mut self, word: &[u8], role: Role, is_captured: bool) {
        match role {
            Role::Script if is_captured && self.scripts.insert(word.to_vec()) => {
                lua::rewrite(word, |text| {
                    self.note(text, Role::Name, true);
                    Vec::new()
                });
            }
            Role::Control | Role::Script | Role::ScriptName => {}
            Role::Value => self.note_part(word, is_captured),
            Role::Bound => self.note_part(&word[1..], is_captured),
            Role::Address => {
                let (address, _) = split_bracket(word);
                self.note_part(address, is_address(address));
                self.addresses.extend(is_address(address).then(|| address.to_vec()));
            }
            Role::Name | Role::Pattern => {
                let separators = if role == Role::Name { NAME_SEPARATORS } else { PATTERN_SEPARATORS };
                let (_, name) = split_channel(word);
                let (prefix, rest) = split_prefix(name, separators);
                self.note_part(first_part(prefix), false);
                parts(rest, separators).for_each(|(part, _)| self.note_part(part, is_captured));
                if is_captured {
                    self.names.insert(name.to_vec());
                    self.first_parts.insert(first_part(name).to_vec());
                }
            }
        }
    }

    /// One byte gives nothing away, and LAB EACH has a meaning for `{key}`.
    fn note_part(&mut self, part: &[u8], is_captured: bool) {
        let words = if is_captured && part.len() > 1 && part != b"key" { &mut self.captured } else { &mut self.kept };
        if !words.contains(part) {
            words.insert(part.to_vec());
        }
    }
}

fn line_roles(words: &[Bytes]) -> Vec<Role> {
    let start = command_start(words);
    let mut all = vec![Role::Control; start];
    if is_monitor_line(words) {
        all[2] = Role::Address;
    }
    all.extend(roles(&words[start..]));
    all
}

fn is_address(name: &[u8]) -> bool {
    name.contains(&b':') || name.starts_with(b"/")
}

/// In a line of MONITOR output, a bracket follows the address.
fn split_bracket(word: &[u8]) -> (&[u8], &[u8]) {
    word.split_at(word.len() - usize::from(word.ends_with(b"]")))
}

/// What Redis itself puts in a notification's channel, and the key's name after it.
fn split_channel(name: &[u8]) -> (&[u8], &[u8]) {
    let after_colon = name.iter().position(|&byte| byte == b':').map_or(name.len(), |at| at + 1);
    name.split_at(match name {
        _ if name.starts_with(b"__keyevent@") => name.len(),
        _ if name.starts_with(b"__key") => after_colon,
        _ => 0,
    })
}

fn first_part(name: &[u8]) -> &[u8] {
    name.split(|byte| PATTERN_SEPARATORS.contains(byte)).next().unwrap_or_default()
}

/// The first part is a prefix if it reads as a word, such as `session` or `oauth2`, and is not the whole name.
fn split_prefix<'a>(name: &'a [u8], separators: &[u8]) -> (&'a [u8], &'a [u8]) {
    let first = first_part(name);
    let is_followed = name.get(first.len()).is_some_and(|next| separators.contains(next) && *next != b'}');
    let letters = first.split_last().filter(|(last, _)| last.is_ascii_digit()).map_or(first, |(_, letters)| letters);
    name.split_at(if is_followed && is_word(letters) { first.len() } else { 0 })
}

/// The prefix of a name without colons, such as `user42` or `session_9f8a`.
fn prefix_before_number(name: &[u8]) -> Option<&[u8]> {
    let (prefix, rest) = name.split_at(name.iter().position(u8::is_ascii_digit)?);
    let is_set_apart = prefix.ends_with(b"_") || prefix.ends_with(b"-") || rest.iter().all(u8::is_ascii_digit);
    (is_set_apart && is_word(prefix)).then_some(prefix)
}

fn is_word(bytes: &[u8]) -> bool {
    (1..=PREFIX_MAX_BYTES).contains(&bytes.len())
        && str::from_utf8(bytes).is_ok_and(|text| text.chars().all(|ch| ch.is_alphabetic() || matches!(ch, '_' | '-')))
}

/// Each part, and the separator after it if there is one.
fn parts<'a>(name: &'a [u8], separators: &[u8]) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
    let is_separator = |byte: &u8| separators.contains(byte);
    name.split_inclusive(is_separator)
        .map(move |part| part.split_at(part.len() - usize::from(part.last().is_some_and(is_separator))))
}
