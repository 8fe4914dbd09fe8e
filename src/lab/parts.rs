//! Which parts of the engine a text can reach, of those that an embed downloads only then.

use super::import::{code_lines, is_only_script};
use crate::engine::commands::ON_DEMAND;

/// The words of LAB lines that lead to a part.
const LAB_WORDS: [(&str, &str); 8] = [
    ("into", "collections"),
    ("into", "hashes"),
    ("fields", "hashes"),
    ("each", "scan"),
    ("each", "traffic"),
    ("traffic", "traffic"),
    ("version", "newer"),
    ("why", "story"),
];

/// It may name a part in vain, as for a key named `hset`. It never leaves one out, however the command is quoted.
pub fn parts_for(text: &str) -> Vec<&'static str> {
    let commands = ON_DEMAND.iter().flat_map(|&(part, families)| {
        families.iter().copied().flatten().map(move |command| (command.container().unwrap_or(command.name), part))
    });
    let (names, mut parts): (Vec<_>, _) =
        (LAB_WORDS.into_iter().chain([("digest", "payloads")]).chain(commands).collect(), Vec::new());
    for code in code_lines(text) {
        let (unquoted, is_escaped) = (code.replace(['"', '\'', '\\'], ""), code.contains("\\x"));
        // Only LAB EACH runs a command that it is given.
        let is_lab = code.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("lab "));
        let has = |name: &str| words(&code).chain(words(&unquoted)).any(|word| word.eq_ignore_ascii_case(name));
        for &(name, part) in &names[..if is_lab && !has("each") { LAB_WORDS.len() } else { names.len() }] {
            parts.extend((!parts.contains(&part) && (is_escaped || has(name))).then_some(part));
        }
    }
    // A script can work out the name of any command.
    if parts.contains(&"lua") {
        let missing: Vec<_> = ON_DEMAND.iter().map(|&(part, _)| part).filter(|part| !parts.contains(part)).collect();
        parts.extend(missing);
    }
    parts.extend((!is_only_script(text)).then_some("readers"));
    parts
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_ascii_alphabetic() && letter != '_')
}
