//! Which other servers would take a line that this one does not.

use crate::engine::commands;
use crate::engine::config::{Config, Setting};
use crate::engine::{Bytes, Version};

/// Empty if `own` takes the line, or if none does. It goes by the tables alone, and runs nothing.
pub fn servers_for(words: &[Bytes], own: Version) -> Vec<Version> {
    if has_all_of(own, words) {
        return Vec::new();
    }
    Version::ALL.into_iter().filter(|&version| has_all_of(version, words)).collect()
}

/// Whether it has the command, and each option or setting that only some versions have.
fn has_all_of(version: Version, words: &[Bytes]) -> bool {
    let Ok(command) = commands::identify(words) else { return true };
    let has_options = |first: usize, of: fn(Version) -> &'static [&'static str]| {
        let is_on = |version, word: &Bytes| of(version).iter().any(|option| word.is(option));
        let mut options = words.iter().skip(first).filter(|word| Version::ALL.iter().any(|&any| is_on(any, word)));
        options.next().is_none_or(|word| is_on(version, word))
    };
    match command.name {
        "set" => has_options(3, Version::comparisons),
        "hscan" | "zscan" => has_options(3, Version::scan_options),
        "config|set" => words[2..].chunks_exact(2).all(|pair| takes_setting(version, &pair[0], &pair[1])),
        _ => command.is_on(version),
    }
}

fn takes_setting(version: Version, name: &Bytes, value: &Bytes) -> bool {
    Setting::find(name)
        .is_none_or(|setting| setting.is_on(version) && setting.set(&mut Config::new(version), value).is_ok())
}

pub fn version_line(version: Version) -> String {
    format!("LAB VERSION {}", version.name())
}

pub fn chooses_version(line: &str) -> bool {
    let words: Vec<_> = line.split_ascii_whitespace().take(3).collect();
    matches!(words[..], [lab, name, _] if lab.eq_ignore_ascii_case("lab") && name.eq_ignore_ascii_case("version"))
}

/// The same text for another server. Any lines of its own that choose one are left out.
pub fn on_version(text: &str, version: Version) -> String {
    let mut lines: Vec<_> = text.split_inclusive('\n').filter(|line| !chooses_version(line)).collect();
    let choice = (version != Version::default()).then(|| version_line(version) + "\n");
    // A saved script is known by the comment that it starts with.
    let start = lines.iter().take_while(|line| line.starts_with('#') && line.ends_with('\n')).count();
    lines.splice(start..start, choice.as_deref());
    lines.concat()
}
