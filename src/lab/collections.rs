//! Whether a text can reach the commands for hashes, lists, sets and sorted sets, which an embed downloads only then.

use crate::engine::commands::GROUPS;

const COLLECTION_GROUPS: [&str; 4] = ["hash", "list", "set", "sorted-set"];

/// It may say yes in vain, as for a key named `hset`. It never says no wrongly, however the command is quoted.
pub fn may_use_collections(text: &str) -> bool {
    let groups = GROUPS.iter().filter(|(group, _)| COLLECTION_GROUPS.contains(group));
    // `LAB FILL … INTO` writes a collection.
    let names: Vec<&str> = groups
        .flat_map(|(_, tables)| tables.iter().copied().flatten())
        .map(|command| command.name)
        .chain(["into"])
        .collect();
    let has_name = |text: &str| {
        text.split(|letter: char| !letter.is_ascii_alphabetic())
            .any(|word| names.iter().any(|name| name.eq_ignore_ascii_case(word)))
    };
    let unquoted = text.replace(['"', '\'', '\\', '\u{feff}', '\u{200b}'], "");
    text.contains("\\x") || text.contains('\x1b') || has_name(text) || has_name(&unquoted)
}
