//! HELP, written from the tables of commands.

use super::command;
use crate::engine::commands::{self, Command, GROUPS};
use crate::engine::{Bytes, Version};

pub fn on(topic: &[Bytes]) -> String {
    let words: Vec<_> = topic.iter().map(|word| word.text().to_ascii_uppercase()).collect();
    let topic = words.join(" ");
    if topic.is_empty() {
        return overview();
    }
    let redis = GROUPS.iter().flat_map(|(group, tables)| {
        tables.iter().copied().flatten().map(move |command| (*group, command.title(), command.hint, summary(command)))
    });
    let lab = command::COMMANDS
        .iter()
        .map(|entry| ("lab", format!("LAB {}", entry.name), entry.hint, entry.summary.to_owned()));
    let is_wanted = |group: &str, title: &str| match topic.strip_prefix('@') {
        Some(wanted) => wanted.eq_ignore_ascii_case(group),
        None => title.strip_prefix(&topic).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')),
    };
    let entries: Vec<_> = (redis.chain(lab).filter(|(group, title, ..)| is_wanted(group, title)))
        .map(|(_, title, hint, summary)| format!("{}\n  {summary}", format!("{title} {hint}").trim_end()))
        .collect();
    if entries.is_empty() {
        format!("Nothing here is called {topic}. HELP lists the commands.")
    } else {
        entries.join("\n")
    }
}

/// With the servers that have it, if not all do.
pub fn summary(command: &Command) -> String {
    let servers: Vec<_> =
        Version::ALL.into_iter().filter(|&version| command.is_on(version)).map(Version::title).collect();
    match servers.len() == Version::ALL.len() {
        true => command.summary.to_owned(),
        false => format!("{} Only on {}.", command.summary, servers.join(" and ")),
    }
}

fn overview() -> String {
    let mut text = String::from("This console takes Redis commands. Try HELP SET, HELP @expiry or HELP LAB.\n");
    for (group, tables) in GROUPS {
        let mut names: Vec<_> =
            tables.iter().copied().flatten().map(|command| command.container().unwrap_or(command.name)).collect();
        names.dedup();
        text += &format!("@{group}: {}\n", commands::title(&names.join(" ")));
    }
    let names: Vec<_> = command::COMMANDS.iter().map(|entry| entry.name).collect();
    text + &format!("LAB (not Redis): {}\nA number first repeats a command: 100 GET k", names.join(" "))
}
