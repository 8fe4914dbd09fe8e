//! A Lua script that runs over several lines, inside its quotes. Nothing else may, so a slip swallows no other line.

use crate::engine::basics::number::parse_integer;
use crate::lab::cli;

const MOST_LINES: usize = 2000;
/// A prompt, or redis-cli and its options, may come first.
const MOST_WORDS_BEFORE: usize = 12;

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once([' ', '\t', '\n']).unwrap_or((text, ""));
    (word, rest.trim_ascii_start())
}

/// The line from its EVAL or SCRIPT LOAD on, if a quote follows that.
fn from_command(line: &str) -> Option<&str> {
    let mut rest = line.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    for _ in 0..=MOST_WORDS_BEFORE {
        let (word, after) = first_word(rest);
        let script = match first_word(after) {
            (load, script) if word.eq_ignore_ascii_case("script") && load.eq_ignore_ascii_case("load") => script,
            _ if word.eq_ignore_ascii_case("eval") || word.eq_ignore_ascii_case("eval_ro") => after,
            _ => "",
        };
        if script.starts_with(['"', '\'']) {
            return Some(rest);
        }
        if after.is_empty() || word.contains(['"', '\'', '#']) {
            break;
        }
        rest = after;
    }
    None
}

/// Where the script's closing quote is.
fn end_of_script(command: &str) -> Option<usize> {
    let (bytes, start) = (command.as_bytes(), command.find(['"', '\''])?);
    let mut at = start + 1;
    while *bytes.get(at)? != bytes[start] {
        at += 1 + usize::from(bytes[at] == b'\\' && (bytes[start] == b'"' || bytes.get(at + 1) == Some(&b'\'')));
    }
    Some(at)
}

/// Whether these lines have begun a script and not yet closed its quote.
pub fn is_open_script(text: &str) -> bool {
    from_command(text).is_some_and(|command| end_of_script(command).is_none())
}

/// `first` and as many of the `later` lines as complete its script, and their number. None if they do not.
pub fn whole_script<'a>(first: &str, later: impl Iterator<Item = &'a str>) -> Option<(String, usize)> {
    let quote = first.chars().find(|letter| ['"', '\''].contains(letter)).filter(|_| is_open_script(first))?;
    let mut whole = first.to_owned();
    for (count, line) in (1..=MOST_LINES).zip(later).take_while(|(_, line)| from_command(line).is_none()) {
        whole = whole + "\n" + line;
        let command = from_command(&whole)?;
        if let Some(end) = line.contains(quote).then(|| end_of_script(command)).flatten() {
            let after =
                cli::split(first_word(command[end + 1..].strip_prefix([' ', '\t']).unwrap_or("")).0.as_bytes())?;
            let is_whole = match after.first() {
                Some(count) => parse_integer(count).is_some() || count.is("#"),
                None => command[end + 1..].trim_ascii().is_empty(),
            };
            return is_whole.then_some((whole, count));
        }
    }
    None
}
