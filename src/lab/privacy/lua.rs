//! The data in a Lua script's text: what stands in quotes, and its comments.

use crate::engine::commands;

/// Texts that steer a script, besides the names of commands and their options.
const LUA_WORDS: &str = "nil number string table boolean function ok err none list set zset hash -inf +inf count";

/// The script with each quoted text replaced by what `edit` gives for it, and without its comments. Lines stay in place.
pub fn rewrite(mut script: &[u8], mut edit: impl FnMut(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let (mut out, mut edit_data) = (Vec::new(), |text: &[u8]| if steers(text) { text.to_vec() } else { edit(text) });
    while let [first, after @ ..] = script {
        let comment = script.strip_prefix(b"--");
        script = if let Some((text, rest)) = long_string(comment.unwrap_or(script)) {
            let line_ends = text.iter().filter(|&&byte| byte == b'\n');
            out.extend(comment.map_or_else(
                || [b"[[", &edit_data(text)[..], b"]]"].concat(),
                |_| line_ends.chain(b" ").copied().collect(),
            ));
            rest
        } else if let Some(comment) = comment {
            &comment[comment.iter().position(|&byte| byte == b'\n').unwrap_or(comment.len())..]
        } else if matches!(first, b'"' | b'\'') {
            let mut is_escaped = false;
            let is_end = |&byte: &u8| {
                let is_end = byte == *first && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                is_end
            };
            let (text, rest) = after.split_at(after.iter().position(is_end).unwrap_or(after.len()));
            out.extend([&[*first], &edit_data(text)[..], &[*first]].concat());
            rest.get(1..).unwrap_or_default()
        } else {
            out.push(*first);
            after
        };
    }
    out
}

/// The text in `[[…]]` or `[=[…]=]`, and what follows it.
fn long_string(script: &[u8]) -> Option<(&[u8], &[u8])> {
    let level = script.strip_prefix(b"[")?.iter().take_while(|&&byte| byte == b'=').count();
    let (inside, end) = (script[1 + level..].strip_prefix(b"[")?, [b"]", &script[1..=level], b"]"].concat());
    let at = inside.windows(end.len()).position(|window| window == end);
    Some(at.map_or((inside, &[]), |at| (&inside[..at], &inside[at + end.len()..])))
}

fn steers(text: &[u8]) -> bool {
    let is_it = |word: &str| text.eq_ignore_ascii_case(word.as_bytes());
    let is_option = |word: &str| word.starts_with(|letter: char| letter.is_ascii_uppercase()) && is_it(word);
    let is_known = |command: &commands::Command| {
        command.name.split('|').any(is_it) || command.hint.split([' ', '[', ']', '|']).any(is_option)
    };
    // A format or a pattern has a letter only after `%`.
    let is_format =
        (0..text.len()).all(|at| !text[at].is_ascii_alphabetic() || text[at.saturating_sub(3)..at].contains(&b'%'));
    let is_short = text.iter().filter(|byte| byte.is_ascii_digit() || !byte.is_ascii()).count() <= 2;
    (is_format && is_short) || LUA_WORDS.split(' ').any(is_it) || commands::all().any(is_known)
}
