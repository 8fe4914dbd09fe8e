//! Replies recorded from a real Redis 7.2, byte for byte. `tests/transcripts/README.md` gives the format.

use keyspace_lab::{Lab, Options};
use std::fs;

fn differences(text: &str, options: Options) -> Vec<String> {
    let mut lab = Lab::new(options).unwrap();
    let lines: Vec<_> = text.lines().filter(|line| !line.starts_with("# ")).collect();
    let exchanges = lines.chunk_by(|_, next| !next.starts_with("> "));
    exchanges
        .filter_map(|exchange| {
            let (expected, actual) = (exchange[1..].join("\n"), lab.exec(&exchange[0][2..]));
            (actual != expected).then(|| format!("{}\n  Redis: {expected}\n  here:  {actual}", exchange[0]))
        })
        .collect()
}

#[test]
fn every_transcript_matches_at_any_start_time() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/transcripts");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|ending| ending == "txt")).collect();
    assert!(paths.len() >= 40);
    let mut failures = Vec::new();
    for path in paths {
        let text = fs::read_to_string(&path).unwrap();
        let starts = [(1, 1_800_000_000_000), (2, 1_577_836_800_999), (3, 3_786_911_999_500)];
        let first = starts
            .into_iter()
            .find_map(|(seed, start_ms)| differences(&text, Options { seed, start_ms }).into_iter().next());
        failures.extend(first.map(|difference| format!("{}: {difference}", path.display())));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
