//! Lines of a text, cleaned of what editors, terminals and web pages add, with their comments set apart.

use super::{listing, quoted};

#[derive(Default)]
pub struct Line {
    pub number: usize,
    pub code: String,
    /// From its `#` on.
    pub comment: String,
}

impl Line {
    /// Between straight quotes they are only text.
    pub fn has_curly_quotes(&self) -> bool {
        !self.code.contains('"') && (self.code.contains(" “") || self.code.contains(" ‘") || self.code.contains(" ”"))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub at: usize,
    number: usize,
}

impl Cursor {
    pub fn next(&mut self, text: &str) -> Option<Line> {
        let (raw, number, mut ahead) = (self.next_raw(text)?, self.number, *self);
        let Some((whole, count)) = quoted::whole_script(raw, std::iter::from_fn(|| ahead.next_raw(text))) else {
            return Some(clean(raw, number));
        };
        (0..count).for_each(|_| _ = self.next_raw(text));
        Some(clean(&whole, number))
    }

    /// A line ends at LF, CRLF or CR.
    pub fn next_raw<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let rest = text.get(self.at..).filter(|rest| !rest.is_empty())?;
        let len = rest.bytes().position(is_line_end).unwrap_or(rest.len());
        self.at = text.len().min(self.at + len + if rest[len..].starts_with("\r\n") { 2 } else { 1 });
        self.number += 1;
        Some(&rest[..len])
    }
}

/// Each line as it would be read, without its comment.
pub fn code_lines(text: &str) -> impl Iterator<Item = String> {
    let mut cursor = Cursor::default();
    std::iter::from_fn(move || cursor.next(text)).map(|line| line.code)
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

fn clean(raw: &str, number: usize) -> Line {
    let mut plain = String::with_capacity(raw.len());
    let mut is_in_colour_code = false;
    for (at, ch) in raw.char_indices() {
        match ch {
            _ if is_in_colour_code => is_in_colour_code = !ch.is_ascii_alphabetic(),
            '\x1b' if raw[at + 1..].starts_with('[') => is_in_colour_code = true,
            '\u{feff}' | '\u{200b}' => {}
            '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => plain.push(' '),
            _ => plain.push(ch),
        }
    }
    let plain = plain.trim_ascii();
    // A container's shell has a prompt such as `/data #`.
    let root_prompt = plain.find(" # redis-cli").filter(|_| plain.starts_with(['/', '~'])).map_or(0, |at| at + 3);
    let (code, comment) = plain.split_at(root_prompt + comment_start(&plain.as_bytes()[root_prompt..]));
    Line { number, code: code.trim_ascii().to_owned(), comment: comment.to_owned() }
}

/// After a command, `#` starts a comment only as a word of its own, so that `#ff0000` is a value.
pub fn comment_start(line: &[u8]) -> usize {
    let (mut at, mut quote) = (0, None);
    while let Some(&byte) = line.get(at) {
        match (quote, byte) {
            (None, b'#') if at == 0 => return 0,
            (None, b'#') if line[at - 1].is_ascii_whitespace() => {
                if line[at..].iter().find(|&&next| next != b'#').is_none_or(u8::is_ascii_whitespace) {
                    return at;
                }
            }
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), b'\\') if open == b'"' || line.get(at + 1) == Some(&open) => at += 1,
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
        at += 1;
    }
    line.len()
}

/// Where the last `count` commands begin.
pub fn tail_start(text: &str, mut count: usize, needs_prompt: bool) -> usize {
    let mut end = text.len();
    // Counting stops somewhere, however many lines are blank.
    for _ in 0..1000 {
        let Some(before) = text.as_bytes()[..end].iter().rposition(|&byte| is_line_end(byte)) else { return 0 };
        let code = clean(&text[before + 1..end], 0).code;
        count -= usize::from(!code.is_empty() && (!needs_prompt || listing::is_marked(&code)));
        if count == 0 {
            return before + 1;
        }
        end = before;
    }
    end
}

/// What follows `prefix`, in any letter case.
pub fn strip<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The first word, and the rest.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len()));
    (word, rest.trim_ascii())
}

/// Whether `word` is one of `list`, in any letter case.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|other| other.eq_ignore_ascii_case(word))
}
