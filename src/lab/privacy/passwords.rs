//! Replaces passwords with as many stars. No password is checked here, and no size changes, so a replay is the same.

use super::words::{command_start, rewrite};
use crate::engine::basics::number::parse_integer;
use crate::engine::commands::unmodelled;
use crate::engine::config::Setting;
use crate::engine::{Bytes, Error, commands};
use crate::lab::cli::repeat_count;
use crate::lab::command;

/// A command as a script may hold it. One that is nothing like a command could be anything, so none of it is kept.
pub fn hide_in_command(words: &mut [Bytes]) {
    match commands::identify(words) {
        Ok(command) => hide_arguments(command.name, words),
        Err(_) if is_lab_command(words) => hide_in_lab_command(words),
        Err(Error::UnknownCommand(..)) if !is_recognisable(words) => hide(words),
        Err(_) => hide_in_stray_words(words),
    }
}

/// The same for each line of a script, or for a line that is about to run.
pub fn hide_in_script(script: &str) -> String {
    rewrite(script, |words| {
        let count_words = usize::from(repeat_count(words).is_some());
        hide_in_command(&mut words[count_words..]);
    })
}

/// For a text that has yet to be loaded, and so may have prompts, replies, comments, settings and shell commands.
pub fn hide_in_text(text: &str) -> String {
    rewrite(text, |words| {
        let start = command_start(words);
        let comment = words.iter().skip(start).position(|word| word.is("#")).map_or(words.len(), |at| start + at);
        let (code, comment) = words.split_at_mut(comment);
        let code = &mut code[start..];
        match commands::identify(code) {
            Ok(command) if !code.iter().any(is_redis_cli) => hide_arguments(command.name, code),
            Err(_) if is_lab_command(code) => hide_in_lab_command(code),
            _ => hide_in_stray_words(code),
        }
        hide_in_stray_words(comment);
    })
}

/// For a caption. There, `>10` is no rule of an ACL, and `auth` is an ordinary word unless it is in capitals.
pub fn hide_in_prose(text: &str) -> String {
    let kept_bytes = |word: &str| match word.trim_start_matches(['<', '>', '"', '\'', '`', '(']) {
        "auth" | "Auth" => word.len(),
        rest => word.len() - rest.len(),
    };
    let (kept, rests): (Vec<_>, Vec<_>) = text.split(' ').map(|word| word.split_at(kept_bytes(word))).unzip();
    // As in a comment, the first word is no command.
    let mut words: Vec<Bytes> = ["#"].into_iter().chain(rests).map(Bytes::from).collect();
    hide_in_stray_words(&mut words);
    kept.iter().zip(&words[1..]).map(|(kept, rest)| format!("{kept}{}", rest.text())).collect::<Vec<_>>().join(" ")
}

fn hide(words: &mut [Bytes]) {
    for word in words {
        *word = vec![b'*'; word.len()].into();
    }
}

fn hide_arguments(command: &str, words: &mut [Bytes]) {
    match command {
        "auth" => hide_login(&mut words[1..]),
        "hello" => hide_in_hello(&mut words[1..]),
        "command|getkeys" => hide_in_stray_words(&mut words[2..]),
        "config|set" => hide_in_stray_words(words),
        _ => {}
    }
}

/// `default` stays, because it is the only user who can log in. Any other name may be a password out of place.
fn hide_login(login: &mut [Bytes]) {
    let is_default = matches!(login, [user, _, ..] if **user == *b"default");
    hide(&mut login[usize::from(is_default)..]);
}

fn hide_in_hello(arguments: &mut [Bytes]) {
    let has_version = arguments.first().is_some_and(|version| parse_integer(version).is_some());
    let mut at = usize::from(has_version);
    loop {
        match &mut arguments[at..] {
            [option, rest @ ..] if option.is("auth") && rest.len() < 2 => return hide(rest),
            [option, rest @ ..] if option.is("auth") => {
                hide_login(&mut rest[..2]);
                at += 3;
            }
            [option, _, ..] if option.is("setname") => at += 2,
            mistakes => return hide(mistakes),
        }
    }
}

fn is_lab_command(words: &[Bytes]) -> bool {
    matches!(words, [lab, rest @ ..] if lab.is("lab") && command::parse(rest).is_ok())
}

fn hide_in_lab_command(words: &mut [Bytes]) {
    if words[1].is("conf") {
        for directive in words[2..].chunks_mut(2).filter(|directive| Setting::find(&directive[0]).is_none()) {
            let is_named = unmodelled::setting(&directive[0]).is_some();
            hide(&mut directive[usize::from(is_named)..]);
        }
    } else if words[1].is("each")
        && let Some(at) = words.iter().skip(3).position(|word| word.is("do"))
    {
        let command = &mut words[3 + at + 1..];
        match commands::identify(command) {
            Ok(known) => hide_arguments(known.name, command),
            Err(_) => hide_in_stray_words(command),
        }
    }
}

/// A setting typed as a command, or a misspelt command with its arguments.
fn is_recognisable(words: &[Bytes]) -> bool {
    let name = &words[0];
    let names = commands::all().map(|command| command.container().unwrap_or(command.name));
    let is_misspelt = || names.chain(["lab", "acl", "migrate"]).any(|known| is_within(1, name, known));
    Setting::find(name).is_some() || unmodelled::setting(name).is_some() || words.len() > 1 && is_misspelt()
}

/// Words that no modelled command gives a meaning. Everything after the first sign of a password is hidden.
fn hide_in_stray_words(words: &mut [Bytes]) {
    let is_shell = words.iter().any(is_redis_cli);
    for at in 0..words.len() {
        let (before, rest) = words.split_at_mut(at);
        let Some((word, after)) = rest.split_first_mut() else { return };
        let is_key = || {
            is_shell && before.last().is_some_and(|name| commands::find(name).is_some_and(|known| known.keys.0 == 1))
        };
        if at == 0 && (is_within(1, word, "auth") || is_within(1, word, "hello")) {
            return hide(after);
        } else if at == 0 && is_within(1, word, "acl") {
            return hide(after.get_mut(1..).unwrap_or_default());
        } else if announces_password(word) && !is_key() {
            return hide(after);
        } else if word.is("-a") || word.is("--pass") {
            hide(after.get_mut(..1).unwrap_or_default());
        } else if let Some(hidden) = hide_within(word, at == 0) {
            *word = hidden;
        }
    }
}

fn announces_password(word: &[u8]) -> bool {
    // A prompt or a comment's mark may be stuck to its front.
    let name = word.rsplit(|byte| b">#".contains(byte)).next().unwrap_or_default().to_ascii_lowercase();
    [&b"auth"[..], b"auht", b"atuh", b"uath", b"auth2", b"masteruser", b"primaryuser"].contains(&&name[..])
        || ["requirepass", "masterauth", "primaryauth"].iter().any(|known| is_within(2, &name, known))
        || is_within(1, &name, "setuser")
        || name.ends_with(b"-pass") && name != b"--pass"
        || name.ends_with(b"password:")
}

/// A password that shares its word with something else.
fn hide_within(word: &Bytes, is_first: bool) -> Option<Bytes> {
    let text = str::from_utf8(word).ok()?.to_ascii_lowercase();
    let secret = if let Some((scheme, _)) = text.split_once("://") {
        scheme.len() + 3..text.rfind('@')?
    } else if let Some((name, _)) =
        text.split_once('=').filter(|(name, _)| name.contains("pass") || name.contains("auth"))
    {
        name.len() + 1..word.len()
    } else if !is_first && text.starts_with(['>', '<']) {
        // A rule of an ACL.
        1..word.len()
    } else {
        // A whole command in quotes.
        let mut inner = text.split_whitespace();
        inner.any(|inner| announces_password(inner.as_bytes())).then(|| inner.next())??;
        0..word.len()
    };
    let mut bytes = word.to_vec();
    bytes.get_mut(secret)?.fill(b'*');
    Some(bytes.into())
}

fn is_redis_cli(word: &Bytes) -> bool {
    word.ends_with(b"redis-cli") || word.ends_with(b"valkey-cli")
}

/// Whether so many slips of the finger could have made `typed` of the lower-case `name`.
fn is_within(slips: usize, typed: &[u8], name: &str) -> bool {
    typed.len().abs_diff(name.len()) <= slips
        && strsim::osa_distance(&String::from_utf8_lossy(typed).to_ascii_lowercase(), name) <= slips
}
