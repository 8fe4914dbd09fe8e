//! What a restart keeps of the settings, and when a new AOF can be loaded.

use crate::dialogue::{assert_replays, continue_with, converse, info};
use keyspace_lab::Lab;

#[test]
fn a_restart_forgets_config_set_unless_it_was_rewritten() {
    converse(
        "CONFIG SET hz 20; CONFIG REWRITE => OK; CONFIG SET hz 30 maxmemory 9mb; LAB RESTART;
        CONFIG GET hz maxmemory => 1) \"hz\" 2) \"20\" 3) \"maxmemory\" 4) \"0\"",
    );
}

#[test]
fn an_aof_that_the_config_file_does_not_mention_is_ignored() {
    for (rewrite, keys) in [("PING", 1), ("CONFIG REWRITE", 2)] {
        converse(&format!(
            "SET old 1; SAVE; CONFIG SET appendonly yes; {rewrite}; SET new 1; LAB ADVANCE 5s; LAB RESTART;
            DBSIZE => (integer) {keys}"
        ));
    }
}

#[test]
fn an_aof_is_usable_only_after_its_first_rewrite() {
    for (stop, keys) in [
        ("LAB CRASH", 0),
        ("SHUTDOWN => (error) ERR Errors trying to SHUTDOWN. Check logs.; SHUTDOWN FORCE", 0),
        ("LAB ADVANCE 200ms; LAB CRASH", 2),
        ("PING", 2),
    ] {
        converse(&format!(
            "SET old 1; SAVE; CONFIG SET appendonly yes appendfsync always; CONFIG REWRITE; SET new 1; {stop}; LAB RESTART;
            DBSIZE => (integer) {keys}"
        ));
    }
}

#[test]
fn a_crash_during_the_first_rewrite_finds_the_aof_of_an_earlier_spell() {
    converse(
        "LAB CONF appendonly yes; SET k old; CONFIG SET appendonly no; SET k new; CONFIG SET appendonly yes;
        LAB RESTART CRASH; GET k => \"old\"",
    );
}

#[test]
fn a_loaded_file_is_the_config_file_and_without_a_save_line_has_the_default_of_redis() {
    for (save, value) in [("# save 3600 1", "\"1\""), ("save \"\"", "(nil)")] {
        let mut lab = converse("CONFIG SET lfu-log-factor 3");
        assert!(
            lab.load(&format!("bind 127.0.0.1\n{save}\nhz 15\nmaxmemory 9mb\nappendonly no\n")).problems.is_empty()
        );
        continue_with(&mut lab, &format!("CONFIG SET hz 40; SET a 1; SHUTDOWN; LAB RESTART; GET a => {value}"));
        let config = lab.world().server().config();
        assert_eq!((config.hz, config.maxmemory, config.lfu_log_factor), (15, 9 << 20, 10));
        assert_replays(&lab);
    }
}

#[test]
fn a_loaded_file_that_asks_for_an_aof_has_one_at_once() {
    let mut lab = Lab::default();
    lab.load("appendonly yes\nappendfsync always\n");
    continue_with(&mut lab, "SET a 1; LAB RESTART CRASH; GET a => \"1\"");
}

#[test]
fn a_bad_file_changes_nothing() {
    let mut lab = converse("LAB CONF hz 15");
    for line in ["LAB CONF hz", "LAB CONF hz 20 requirepass secret", "LAB CONF hz 20 maxmemory lots"] {
        assert!(lab.exec(line).starts_with("(error)"), "{line}");
    }
    continue_with(&mut lab, "LAB RESTART");
    assert_eq!(info(&mut lab, "hz"), "15");
    assert!(!lab.script().to_string().contains("secret"));
}

#[test]
fn a_restart_forgets_replicaof_too() {
    for (lines, role) in
        [("PING", "slave"), ("REPLICAOF NO ONE", "slave"), ("REPLICAOF NO ONE; CONFIG REWRITE", "master")]
    {
        let mut lab = converse(&format!("LAB REPLICA copy; LAB NODE copy; {lines}; LAB RESTART"));
        assert_eq!(info(&mut lab, "role"), role);
    }
}
