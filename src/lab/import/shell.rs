//! A line typed at a shell: which calls of redis-cli it makes, and with which words.

use super::text::{first_word, is_among};
use crate::engine::Bytes;
use crate::lab::duration::{self, SECOND};

/// Programs that run the command that follows their own options.
const WRAPPERS: &str = "sudo time env docker docker-compose podman kubectl oc";
/// redis-cli's options that say how to connect or to print, with a value and without.
const DROPPED_WITH_VALUE: &str = "-h -p -s -a -t -d --user --pass --sni --cacert --cacertdir --cert --key \
    --tls-ciphers --tls-ciphersuites --show-pushes";
const DROPPED: &str = "-c -e -2 -3 -4 -6 --tls --insecure --askpass --no-auth-warning --raw --no-raw --csv --json \
    --quoted-json --verbose";

const OPEN_QUOTE: &str = "not run, because a quote is left open";
const EXPANDS: &str = "not run, because the shell would first fill in a variable or a command's output";
const READS_INPUT: &str = "not run, because redis-cli would read from a pipe or a file here";
const CONDITIONAL: &str = "not run, because it is inside a loop, a condition or another program";
const BAD_NUMBER: &str = "not run, because -n, -r or -i has no usable number";
const OTHER_MODE: &str = "not run, because an option such as --scan or --eval makes redis-cli do something else";

#[derive(Default)]
pub struct Call {
    pub db: u64,
    /// Empty if it opens redis-cli's own prompt.
    pub words: Vec<Bytes>,
    pub repeat: Option<u64>,
    /// The pause between repeats.
    pub interval_us: i64,
}

pub enum Step {
    Call(Call),
    Sleep { us: i64 },
    Refused(&'static str),
}

fn is_redis_cli(word: &str) -> bool {
    is_among(word.rsplit(['/', '\\']).next().unwrap_or(word), "redis-cli redis-cli.exe valkey-cli")
}

pub fn mentions_redis_cli(text: &str) -> bool {
    text.split(|ch: char| ch.is_ascii_whitespace() || ";&|()`\"'".contains(ch)).any(is_redis_cli)
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
}

/// What was typed, if this is a shell's line: after a prompt such as `me@host:~$`, or a call of redis-cli with none.
pub fn typed(code: &str) -> Option<&str> {
    if let Some(rest) = code.strip_prefix(['$', '%', '❯']) {
        return Some(rest.trim_ascii());
    }
    let (first, rest) = first_word(code);
    let is_program = is_among(first, WRAPPERS) || is_assignment(first) || matches!(first, "for" | "while" | "cat");
    let is_piped = matches!(first, "echo" | "printf") && rest.contains('|');
    if is_redis_cli(first) || first == "sleep" || (is_program || is_piped) && mentions_redis_cli(rest) {
        return Some(code);
    }
    if first == ">" || first == "➜" {
        let program = rest.split(' ').take(if first == ">" { 1 } else { 4 }).find(|word| is_redis_cli(word))?;
        return rest.find(program).map(|at| &rest[at..]);
    }
    let is_windows = first == "PS" || first.get(1..3) == Some(":\\");
    let names_user = |word: &str| word.contains('@') && !word.contains(['"', '>']);
    let is_unix = names_user(first)
        || first.starts_with('(') && names_user(first_word(rest).0)
        || ["~", "/", "bash-", "sh-"].iter().any(|start| first.starts_with(start));
    let ends: &[char] = if is_windows { &['>'] } else { &['$', '%', '#', '❯'] };
    let at = code.find(ends).filter(|_| is_windows || is_unix)?;
    Some(code[at..].trim_start_matches(ends).trim_ascii())
}

/// The text before each operator, and that operator. shlex splits words, but leaves operators in them.
fn pieces(line: &str) -> Vec<(&str, &str)> {
    let (bytes, mut pieces) = (line.as_bytes(), Vec::new());
    let (mut start, mut at, mut quote) = (0, 0, None);
    while let Some(&byte) = bytes.get(at) {
        match (quote, byte) {
            (None | Some(b'"'), b'\\') => at += 1,
            (Some(open), _) if open == byte => quote = None,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'#') if at == start || bytes[at - 1].is_ascii_whitespace() => break,
            (None, b';' | b'&' | b'|' | b'<' | b'>') => {
                let operators = ["<<<", "&>>", "&&", "||", "|&", ">>", ">&", "&>", ">|", "<<"];
                let len = operators.iter().find(|operator| line[at..].starts_with(**operator)).map_or(1, |it| it.len());
                let mut text = &line[start..at];
                // As in `2>&1`.
                if byte == b'>' && (text.ends_with(" 1") || text.ends_with(" 2")) {
                    text = &text[..text.len() - 1];
                }
                pieces.push((text, &line[at..at + len]));
                start = at + len;
                at = start - 1;
            }
            _ => {}
        }
        at += 1;
    }
    pieces.push((&line[start..at.min(line.len())], ""));
    pieces
}

/// Whether the shell would replace part of the text before running it.
fn expands(text: &str) -> bool {
    let (mut chars, mut quote) = (text.chars().peekable(), None);
    while let Some(ch) = chars.next() {
        let starts_name = |next: &char| next.is_ascii_alphanumeric() || "_({?$@".contains(*next);
        match (quote, ch) {
            (Some(open), _) if open == ch => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => _ = chars.next(),
            (_, '`') => return true,
            (_, '$') if chars.peek().is_some_and(|next| starts_name(next) || quote.is_none() && *next == '\'') => {
                return true;
            }
            (None, '"' | '\'') => quote = Some(ch),
            _ => {}
        }
    }
    false
}

/// What the line does that concerns Redis, in order. Other programs are left out.
pub fn steps(typed: &str) -> Vec<Step> {
    let (mut steps, mut words, mut before) = (Vec::new(), Vec::new(), "");
    let mut refusal = None;
    for (text, operator) in pieces(typed) {
        let Some(more) = shlex::split(text) else {
            return mentions_redis_cli(typed).then_some(Step::Refused(OPEN_QUOTE)).into_iter().collect();
        };
        // The word after a redirection names its file.
        words.extend(more.into_iter().skip(usize::from(before.contains(['<', '>']))));
        refusal = refusal.or(match before {
            "|" | "|&" | "<" | "<<<" => Some(READS_INPUT),
            "||" => Some(CONDITIONAL),
            _ => None,
        });
        // `redis-cli -a $PASSWORD GET k` needs no variable, as its options are dropped.
        let needs_value = |call: Call| call.words.iter().any(|word| word.contains(&b'$') || word.contains(&b'`'));
        let cli_at = words.iter().position(|word| is_redis_cli(word));
        if expands(text) && cli_at.and_then(|at| call(&words[at + 1..]).ok()).is_none_or(needs_value) {
            refusal = refusal.or(Some(EXPANDS));
        }
        before = operator;
        if !operator.contains(['<', '>']) {
            steps.extend(step(&std::mem::take(&mut words), refusal.take()));
        }
    }
    steps
}

fn step(words: &[String], refusal: Option<&'static str>) -> Option<Step> {
    let program = words.iter().position(|word| !is_assignment(word));
    if let Some([sleep, length]) = program.map(|at| &words[at..])
        && sleep == "sleep"
    {
        let us = duration::parse_scaled(length.as_bytes(), SECOND).or_else(|| duration::parse(length.as_bytes()))?;
        return Some(Step::Sleep { us });
    }
    if !words.iter().any(|word| mentions_redis_cli(word)) {
        return None;
    }
    let at = words.iter().position(|word| is_redis_cli(word));
    let is_run = at == program || program.is_some_and(|program| is_among(&words[program], WRAPPERS));
    let call = match (refusal, at) {
        (Some(why), _) => Err(why),
        (None, Some(at)) if is_run => call(&words[at + 1..]),
        _ => Err(CONDITIONAL),
    };
    Some(call.map_or_else(Step::Refused, Step::Call))
}

fn call(mut words: &[String]) -> Result<Call, &'static str> {
    let mut call = Call::default();
    while let [option, rest @ ..] = words
        && option.starts_with('-')
    {
        words = rest;
        if is_among(option, DROPPED) {
            continue;
        }
        let (value, rest) = rest.split_first().ok_or(OTHER_MODE)?;
        words = rest;
        match option.as_str() {
            "-n" => call.db = value.parse().map_err(|_| BAD_NUMBER)?,
            "-r" => call.repeat = Some(value.parse().map_err(|_| BAD_NUMBER)?),
            "-i" => call.interval_us = duration::parse_scaled(value.as_bytes(), SECOND).ok_or(BAD_NUMBER)?,
            "-u" => call.db = value.rsplit_once('/').and_then(|(_, db)| db.parse().ok()).unwrap_or(call.db),
            "-x" | "-X" => return Err(READS_INPUT),
            _ if is_among(option, DROPPED_WITH_VALUE) => {}
            _ => return Err(OTHER_MODE),
        }
    }
    call.words = words.iter().map(|word| Bytes::new(word.as_bytes())).collect();
    Ok(call)
}
