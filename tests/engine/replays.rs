//! What the release answered, which only a correction may change. See `tests/replays/README.md`.

use keyspace_lab::Lab;
use keyspace_lab::lab::command::COMMANDS;
use std::fs;

fn replays() -> Vec<(String, String)> {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/replays")).unwrap();
    let scripts =
        files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "txt"));
    scripts.map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_replay_gives_its_frozen_replies() {
    let mut differences = Vec::new();
    for (path, recorded) in replays() {
        let mut lab = Lab::default();
        for exchange in format!("\n{}", recorded.strip_suffix('\n').unwrap()).split("\n> ").skip(1) {
            let (line, frozen) = exchange.split_once('\n').unwrap();
            let reply = lab.exec(line);
            if reply != frozen {
                differences.push(format!("{path}\n> {line}\nfrozen:\n{frozen}\nnow:\n{reply}"));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}

#[test]
fn every_lab_command_is_in_a_replay() {
    let all: String = replays().into_iter().map(|(_, recorded)| recorded).collect();
    let names = COMMANDS.iter().map(|command| command.name);
    let missing: Vec<_> = names.filter(|name| !all.contains(&format!("> LAB {name}"))).collect();
    assert_eq!(missing, [""; 0]);
}
