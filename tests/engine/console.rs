//! What the console adds to Redis's replies: notes, HELP, hints and completions.

use crate::harness::lab_after;
use keyspace_lab::Lab;
use keyspace_lab::engine::commands;
use keyspace_lab::engine::evict::Policy;
use keyspace_lab::lab::notes::Note;
use keyspace_lab::lab::{assist, command};

fn notes(before: &str, line: &str) -> Vec<Note> {
    lab_after(before).perform(line).notes
}

#[test]
fn notes_tell_what_became_of_a_deadline() {
    let key = || "k".into();
    let dead = "DEBUG SET-ACTIVE-EXPIRE 0; SET k v EX 1; LAB ADVANCE 3s";
    assert_eq!(
        notes(dead, "GET k"),
        [Note::LazilyExpired { key: key(), dead_for_ms: 2000, command: "get", others: 0 }]
    );
    assert_eq!(notes(dead, "DBSIZE"), [Note::DeadKeysCounted { keys: 1 }]);
    assert_eq!(notes("LAB FILL 300 TTL 1s", "LAB ADVANCE 2s"), [Note::CycleExpired { keys: 300 }]);
    assert_eq!(notes("", "SET k v EX 5"), [Note::TtlSet]);
    assert_eq!(notes("LAB TRAFFIC web RATE 10 OP set TTL 1m", "LAB ADVANCE 1s"), []);
    assert_eq!(notes("SET k v EX 5", "SET k w"), [Note::TtlLost { key: key(), left_ms: 5000 }]);
    assert_eq!(notes("", "SET k v PXAT 1"), [Note::StoredDead { key: key() }]);
    assert_eq!(notes("SET k v", "EXPIRE k 0"), [Note::DeletedByPastDeadline { key: key() }]);
    assert_eq!(notes("SET k v EX 5", "GET k"), []);
}

#[test]
fn notes_tell_of_evictions_and_refusals() {
    let full = "SET a v EX 1; SET b v EX 2; CONFIG SET maxmemory 1 maxmemory-policy volatile-ttl";
    let policy = Policy::VolatileTtl;
    let evicted = Note::Evicted { last: Some("b".into()), others: 1, policy };
    assert_eq!(notes(full, "SET c v"), [evicted, Note::Refused { policy }]);
}

#[test]
fn a_typo_gets_a_suggestion() {
    for (line, meant) in [
        ("EXPRIE k 1", "EXPIRE"),
        ("advance 1s", "LAB ADVANCE"),
        ("DELETE k", "DEL"),
        ("sleep 5", "LAB ADVANCE"),
        ("maxmemory 1mb", "CONFIG SET maxmemory"),
        ("OBJECT FRQ k", "FREQ"),
        ("CONFIG SET maxmemroy 1", "maxmemory"),
        ("CONFIG SET maxmemory-policy allkey-lru", "allkeys-lru"),
    ] {
        assert_eq!(notes("", line), [Note::DidYouMean(meant.to_owned())]);
    }
    assert_eq!(notes("", "xyzzy"), []);
    assert_eq!(notes("", "SET k \"v"), [Note::BadQuoting]);
    assert_eq!(notes("", "SET k “v”"), [Note::CurlyQuotes]);
}

#[test]
fn help_covers_every_command() {
    let mut lab = Lab::default();
    let redis = commands::all().map(|command| (command.title(), command.summary));
    for (title, summary) in redis.chain(command::COMMANDS.iter().map(|it| (format!("LAB {}", it.name), it.summary))) {
        assert!(lab.exec(&format!("help {title}")).contains(summary), "{title}");
        assert!(lab.exec("HELP").contains(title.split(' ').next().unwrap()), "{title}");
    }
    assert!(lab.exec("HELP @expiry").contains("PERSIST key\n"));
    assert_eq!(lab.exec("LAB HELP"), lab.exec("HELP LAB"));
    assert!(lab.exec("HELP xyzzy").starts_with("Nothing here is called XYZZY."));
    assert!(lab.script().is_empty());
}

#[test]
fn the_hint_is_the_syntax_still_to_come() {
    for (line, hint) in [
        ("expire", " key seconds [NX|XX|GT|LT]"),
        ("10 EXPIRE k ", "seconds [NX|XX|GT|LT]"),
        ("EXPIRE k 5 gt", ""),
        ("SET k v NX EX ", "seconds [GET]"),
        ("LAB ADVANCE ", "duration"),
        ("xyzzy ", ""),
        ("SET \"open", ""),
    ] {
        assert_eq!(assist::hint(line), hint, "{line}");
    }
}

#[test]
fn completion_offers_commands_options_settings_and_keys() {
    let lab = lab_after("MSET user:1 a \"user 2\" b 사용자 c other d");
    for (line, start, words) in [
        ("pexpirea", 0, &["PEXPIREAT"][..]),
        ("object f", 7, &["FREQ"]),
        ("lab expiry c", 11, &["CLASSIC"]),
        ("SET k v k", 8, &["KEEPTTL"]),
        ("SET k v EX ", 11, &[]),
        ("CONFIG GET lfu", 11, &["lfu-decay-time", "lfu-log-factor"]),
        ("CONFIG SET maxmemory-policy allkeys-l", 28, &["allkeys-lfu", "allkeys-lru"]),
        ("5 GET us", 6, &["\"user 2\"", "user:1"]),
        ("DEL other 사", 10, &["사용자"]),
    ] {
        let completions = assist::complete(line, lab.world());
        assert!(completions.start == start && completions.words == words, "{line}: {completions:?}");
    }
}
