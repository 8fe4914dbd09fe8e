//! Comments that speak of waiting, in English or Korean, and the LAB ADVANCE that each would take.

use super::format::{self, Format};
use super::shell::{self, Step};
use super::text::{Cursor, Line, first_word, is_among, strip};
use super::{listing, parts};
use crate::lab::duration::{self, DAY, HOUR, MINUTE, MS, SECOND};
use crate::lab::{advance_line, cli};

/// For a wait of no stated length, when no TTL has been set above it.
const DEFAULT_US: i64 = 5 * SECOND;
/// A longer remark is not an instruction.
const COMMENT_MAX_BYTES: usize = 400;

/// The spellings of each number, and of each unit.
const NUMBERS: &str = "a an one 한 일,two couple 두 이,three few several 세 삼 몇,four 네 사,five 다섯 오,six 여섯 육,\
    seven 일곱 칠,eight 여덟 팔,nine 아홉 구,ten 열 십,eleven,twelve,thirteen,fourteen,fifteen,sixteen,seventeen,\
    eighteen,nineteen,twenty 스무 이십,thirty 서른 삼십,forty 사십,fifty 오십,sixty 육십,seventy,eighty,ninety";
const UNITS: [(&str, i64); 5] = [
    ("ms msec millisecond milliseconds 밀리초", MS),
    ("s sec secs second seconds 초", SECOND),
    ("m min mins minute minutes 분", MINUTE),
    ("h hr hrs hour hours 시간", HOUR),
    ("d day days 일", DAY),
];

pub struct Wait {
    pub number: usize,
    us: i64,
    /// As in `GET k  # 3 seconds later`.
    comes_first: bool,
    /// It is in Markdown's prose, where a command needs a fence.
    is_in_prose: bool,
}

impl Wait {
    pub fn line(&self) -> String {
        advance_line(self.us)
    }
}

#[derive(Default)]
pub struct Waits {
    pub found: Vec<Wait>,
    /// The latest one has had no command after it.
    is_open: bool,
    has_just_advanced: bool,
    ttl_us: Option<i64>,
}

impl Waits {
    pub fn read(&mut self, line: &Line, format: Format) {
        if matches!(format, Format::Conf | Format::Capture) {
            return;
        }
        let code = &line.code[..];
        let called = shell::typed(code).filter(|_| format == Format::Listing).map(last_call);
        let (command, prose) = match (format, called.as_deref().or_else(|| listing::command(code))) {
            (Format::Script, _) => (code, ""),
            (Format::Prose, _) => ("", code),
            (Format::Listing, Some(typed)) => (typed, ""),
            (Format::Listing, None) if is_bare_command(code) => (code, ""),
            (Format::Listing, None) if code.contains('"') || strip(code, "(error)").is_some() => ("", ""),
            (Format::Listing, None) => ("", code),
            _ => return,
        };
        let had_just_advanced = self.has_just_advanced;
        if !command.is_empty() {
            let (first, rest) = first_word(command);
            self.has_just_advanced = is_among(first, "lab") && is_among(first_word(rest).0, "advance");
            if std::mem::take(&mut self.is_open) && self.has_just_advanced {
                self.found.pop();
            }
            self.ttl_us = ttl_us(command).or(self.ttl_us);
        }
        let Some((us, is_past)) = wait_in(&line.comment).or_else(|| wait_in(prose)) else { return };
        let comes_first = is_past && !command.is_empty();
        // The text may wait already, or say so twice.
        if self.has_just_advanced || comes_first && had_just_advanced || self.is_open && us.is_none() {
            return;
        }
        let us = us.or(self.ttl_us.map(|us| us.saturating_add(SECOND))).unwrap_or(DEFAULT_US);
        self.found.push(Wait { number: line.number, us, comes_first, is_in_prose: format == Format::Prose });
        self.is_open = !comes_first;
    }
}

/// What a shell's line ends by doing, as a console line.
fn last_call(typed: &str) -> String {
    match shell::steps(typed).pop() {
        Some(Step::Call(call)) => cli::join(&call.words),
        Some(Step::Sleep { us }) => advance_line(us),
        _ => String::new(),
    }
}

fn is_bare_command(code: &str) -> bool {
    let name = first_word(code).0;
    listing::is_lab_line(code) || !name.contains(char::is_lowercase) && format::is_command(name)
}

/// The TTL in seconds that a command sets.
fn ttl_us(command: &str) -> Option<i64> {
    let (name, mut rest) = first_word(command);
    let mut is_next = is_among(name, "setex expire");
    while !rest.is_empty() {
        let word;
        (word, rest) = first_word(rest);
        if is_next || word.eq_ignore_ascii_case("ex") {
            return duration::parse_scaled(first_word(rest).0.as_bytes(), SECOND);
        }
        is_next = false;
    }
    None
}

/// How long, if it says, and whether it speaks of time that has passed already.
fn wait_in(comment: &str) -> Option<(Option<i64>, bool)> {
    if comment.is_empty() || comment.len() > COMMENT_MAX_BYTES {
        return None;
    }
    let text = comment.to_ascii_lowercase();
    let has = |part: &str, words: &str| words.split(' ').any(|word| part.contains(word));
    let is_asked = has(&text, "wait sleep pause 기다 기달") || text.contains("대기") && !text.contains("대기열");
    let mut previous = ' ';
    for (at, ch) in text.char_indices() {
        if !previous.is_alphanumeric()
            && let Some((us, after)) = amount(&text[at..])
        {
            let before = &text[..at];
            // "Expires after 10 seconds" describes a key. Nobody is waiting.
            let describes = has(before, "expire gone die delet remov live")
                || has(after, "만료 삭제 사라") && !has(after, "다시 이미");
            let is_past =
                before.ends_with("after ") || has(first_word(after.trim_ascii()).0, "later pass 후 뒤 지나 지난 경과");
            return (is_asked || is_past && !describes).then_some((Some(us), is_past || before.contains("after wait")));
        }
        previous = ch;
    }
    // As in a shell, `sleep 3` is in seconds.
    let bare = text.rsplit(' ').next().and_then(|word| duration::parse_scaled(word.as_bytes(), SECOND));
    (is_asked || text.contains("잠시 후")).then_some((bare, false))
}

/// A length of time at the start of `text`, and what follows it.
fn amount(text: &str) -> Option<(i64, &str)> {
    let digits = text.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
    let (mut thousandths, mut rest) = (duration::parse_scaled(&text.as_bytes()[..digits], 1000), &text[digits..]);
    if digits > 0 && text.starts_with('.') {
        return None;
    }
    if let Some(after) = text.strip_prefix("half a") {
        (thousandths, rest) = (Some(500), after.strip_prefix('n').unwrap_or(after));
    }
    loop {
        rest = rest.trim_start_matches([' ', '-']);
        rest = rest.strip_prefix("of ").or(rest.strip_prefix("more ")).unwrap_or(rest);
        for (spellings, unit_us) in UNITS {
            if let (Some(count), Some(after)) = (thousandths, after_any(rest, spellings)) {
                return Some((count.saturating_mul(unit_us / 1000), after));
            }
        }
        // The longest spelling wins. Tens and ones add up, and "a" gives way to "few".
        let mut best: Option<(i64, &str)> = None;
        for (index, spellings) in (1..).zip(NUMBERS.split(',')) {
            if let Some(after) =
                after_any(rest, spellings).filter(|after| best.is_none_or(|(_, other)| after.len() < other.len()))
            {
                best = Some((if index > 20 { (index - 18) * 10 } else { index }, after));
            }
        }
        let (number, after) = best.filter(|_| digits == 0)?;
        (thousandths, rest) = (Some(thousandths.filter(|&tens| tens >= 10_000).unwrap_or(0) + number * 1000), after);
    }
}

/// An English word must end there. A Korean one can run on.
fn after_any<'a>(text: &'a str, spellings: &str) -> Option<&'a str> {
    let ends = |after: &&str| !after.starts_with(|ch: char| ch.is_ascii_alphabetic());
    spellings.split(' ').find_map(|spelling| text.strip_prefix(spelling).filter(ends))
}

/// The text with a LAB ADVANCE wherever a comment speaks of waiting.
pub fn with_waits(text: &str) -> String {
    let mut waits = Waits::default();
    for mut part in parts::split(text).unwrap_or_default() {
        while let Some(line) = part.start.next(&text[..part.end]) {
            waits.read(&line, part.format);
        }
    }
    let (mut cursor, mut copied, mut number, mut out) = (Cursor::default(), 0, 0, String::new());
    for wait in &waits.found {
        while number < wait.number - usize::from(wait.comes_first) {
            cursor.next(text);
            number += 1;
        }
        out += &text[copied..cursor.at];
        copied = cursor.at;
        if !out.is_empty() && !out.ends_with(['\n', '\r']) {
            out.push('\n');
        }
        out += &if wait.is_in_prose { format!("```\n{}\n```", wait.line()) } else { wait.line() };
        out.push('\n');
    }
    out + &text[copied..]
}
