//! Replies recorded from real servers, byte for byte. `tests/transcripts/README.md` gives the format.

use keyspace_lab::engine::Version;
use keyspace_lab::{Lab, Options};
use std::fs;

const STARTS: [(u64, i64); 3] = [(1, 1_800_000_000_000), (2, 1_577_836_800_999), (3, 3_786_911_999_500)];

/// Each transcript's name and text.
fn transcripts(folder: &str) -> Vec<(String, String)> {
    let paths = fs::read_dir(format!("{}/tests/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let paths =
        paths.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "txt"));
    let mut all: Vec<_> = paths
        .map(|path| (path.file_stem().unwrap().to_string_lossy().into(), fs::read_to_string(path).unwrap()))
        .collect();
    all.sort();
    all
}

/// The line, the recorded reply and ours.
fn differences(text: &str, version: Version, (seed, start_ms): (u64, i64)) -> Vec<[String; 3]> {
    let mut lab = Lab::new(Options { seed, start_ms }).unwrap();
    lab.exec(&format!("LAB VERSION {}", version.name()));
    let lines: Vec<_> = text.lines().filter(|line| !line.starts_with("# ")).collect();
    let exchanges = lines.chunk_by(|_, next| !next.starts_with("> "));
    let compared =
        exchanges.map(|exchange| [exchange[0].to_owned(), exchange[1..].join("\n"), lab.exec(&exchange[0][2..])]);
    compared.filter(|[_, recorded, ours]| recorded != ours).collect()
}

#[test]
fn every_transcript_matches_at_any_start_time() {
    let mut failures = Vec::new();
    for (folder, version, least) in [
        ("transcripts", Version::Redis72, 40),
        ("transcripts-lua", Version::Redis72, 6),
        ("transcripts-redis-8.8", Version::Redis88, 9),
        ("transcripts-valkey-9.1", Version::Valkey91, 9),
    ] {
        assert!(transcripts(folder).len() >= least);
        for (name, text) in transcripts(folder) {
            let first = STARTS.into_iter().find_map(|start| differences(&text, version, start).into_iter().next());
            failures.extend(
                first.map(|[line, real, ours]| format!("{folder}/{name}: {line}\n  real: {real}\n  here: {ours}")),
            );
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

/// Replayed on the real newer servers, so many of 7.2's replies differ. Valkey's count leaves out three that its
/// own command line gives, since our console reads quotes as redis-cli does.
#[test]
fn the_newer_servers_depart_from_the_transcripts_of_7_2_where_the_real_ones_do() {
    let counts = [
        ("arity-and-unknown-commands", 1, 0),
        ("collection-encodings", 2, 2),
        ("config-bad-values", 4, 1),
        ("config-defaults-and-units", 0, 1),
        ("expire-zero-negative-past", 1, 1),
        ("memory-usage-strings", 8, 8),
        ("multi-basics", 0, 4),
        ("multi-oom", 4, 4),
        ("object-encoding", 1, 1),
        ("object-shared-integers", 3, 3),
        ("pitfall-restore-ttl", 2, 2),
        ("quirks", 1, 0),
    ];
    let mut found = Vec::new();
    for (name, text) in transcripts("transcripts") {
        let [redis, valkey] =
            [Version::Redis88, Version::Valkey91].map(|version| differences(&text, version, STARTS[0]).len());
        found.extend((redis + valkey > 0).then_some((name, redis, valkey)));
    }
    assert_eq!(found, counts.map(|(name, redis, valkey)| (name.to_owned(), redis, valkey)));
}
