//! Which parts of the engine a text can reach, of those that an embed downloads only then.

use super::import::code_lines;
use crate::engine::commands::RARE;

/// It may name a part in vain, as for a key named `hset`. It never leaves one out, however the command is quoted.
pub fn parts_for(text: &str) -> Vec<&'static str> {
    // `LAB FILL` writes collections with INTO or FIELDS.
    let commands = RARE.iter().copied().flatten().map(|command| command.container().unwrap_or(command.name));
    let rare: Vec<&str> = commands.chain(["into", "fields"]).collect();
    let parts = [("rare", &rare[..]), ("newer", &["version"])];
    parts.into_iter().filter(|(_, names)| may_name(text, names)).map(|(part, _)| part).collect()
}

fn may_name(text: &str, names: &[&str]) -> bool {
    let has_name = |text: &str| {
        text.split(|letter: char| !letter.is_ascii_alphabetic())
            .any(|word| names.iter().any(|name| name.eq_ignore_ascii_case(word)))
    };
    code_lines(text)
        .any(|code| code.contains("\\x") || has_name(&code) || has_name(&code.replace(['"', '\'', '\\'], "")))
}
