//! A report quotes the lines that went wrong. It must not quote a password, even from a mistyped line.

use super::text::is_among;

/// The line up to where a password could begin, and the reason without the words that were left out.
pub fn without_secrets(code: &str, why: &str) -> (String, String) {
    let words: Vec<_> = code.split_ascii_whitespace().collect();
    let Some(at) = words.iter().position(|word| leads_to_secret(word)) else {
        return (code.to_owned(), why.to_owned());
    };
    // As in `--pass=x`, `-ax` and `redis://user:x@host`.
    let is_inside = words[at].contains(['=', '@']) || words[at].starts_with('-');
    let (shown, hidden) = words.split_at(at + usize::from(!is_inside));
    if hidden.is_empty() {
        return (code.to_owned(), why.to_owned());
    }
    let mut why = why.split(", with args").next().unwrap_or(why).to_owned();
    for word in hidden {
        why = why.replace(&format!("'{}'", word.trim_matches(['"', '\''])), "'…'");
    }
    ([shown, &["…"]].concat().join(" "), why)
}

fn leads_to_secret(word: &str) -> bool {
    let word = word.trim_matches(['"', '\'']).rsplit('>').next().unwrap_or(word).to_ascii_lowercase();
    let is_nearly = |name: &str| word.len().abs_diff(name.len()) <= 1 && strsim::osa_distance(&word, name) <= 1;
    ["auth", "pass", "secret"].iter().any(|part| word.contains(part))
        || ["auth", "requirepass", "masterauth", "setuser"].into_iter().any(is_nearly)
        || is_among(&word, "user -u")
        || word.starts_with("-a")
        || word.contains("://") && word.contains('@')
}
