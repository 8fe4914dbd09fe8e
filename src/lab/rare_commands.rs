//! Whether a text can reach the commands that few figures use, which an embed downloads only then.

use super::import::code_lines;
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
    code_lines(text)
        .any(|code| code.contains("\\x") || has_name(&code) || has_name(&code.replace(['"', '\'', '\\'], "")))
}
