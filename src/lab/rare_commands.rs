//! Whether a text can reach the commands that few figures use, which an embed downloads only then.

use crate::engine::commands::RARE;

/// It may say yes in vain, as for a key named `hset`. It never says no wrongly, however the command is quoted.
pub fn may_use_rare_commands(text: &str) -> bool {
    // `LAB FILL … INTO` writes a collection.
    let commands = RARE.iter().copied().flatten().map(|command| command.container().unwrap_or(command.name));
    let names: Vec<&str> = commands.chain(["into"]).collect();
    let has_name = |text: &str| {
        text.split(|letter: char| !letter.is_ascii_alphabetic())
            .any(|word| names.iter().any(|name| name.eq_ignore_ascii_case(word)))
    };
    let unquoted = text.replace(['"', '\'', '\\', '\u{feff}', '\u{200b}'], "");
    text.contains("\\x") || text.contains('\x1b') || has_name(text) || has_name(&unquoted)
}
