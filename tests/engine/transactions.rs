//! MULTI and WATCH, beyond what one connection's transcript can show.

use crate::dialogue::{continue_with, converse};
use keyspace_lab::engine::basics::limits::Limit;
use keyspace_lab::engine::{Error, Reply};

/// Whether EXEC still runs after another client has done `meanwhile`.
fn survives(before: &str, meanwhile: &str) -> bool {
    let watch = "LAB CLIENT console; WATCH k; MULTI; PING; LAB CLIENT other";
    let mut lab = converse(&format!("DEBUG SET-ACTIVE-EXPIRE 0; LAB CLIENT setup; {before}; {watch}; {meanwhile}"));
    lab.exec("LAB CLIENT console");
    let reply = lab.exec("EXEC");
    assert!(reply == "(nil)" || reply == "1) PONG", "{reply}");
    reply == "1) PONG"
}

#[test]
fn any_change_to_a_watched_key_breaks_the_watch() {
    for change in [
        "SET k v",
        "DEL k",
        "EXPIRE k 5",
        "PERSIST k",
        "RENAME k j",
        "MOVE k 1",
        "FLUSHDB",
        "FLUSHALL ASYNC",
        "SWAPDB 1 0",
        "LAB ADVANCE 101s",
        "LAB ADVANCE 101s; GET k",
        "DEBUG SET-ACTIVE-EXPIRE 1; LAB ADVANCE 101s",
        "CONFIG SET maxmemory-policy allkeys-lru maxmemory 1; CONFIG SET maxmemory 0",
    ] {
        assert!(!survives("SET k v EX 100", change), "{change}");
    }
}

#[test]
fn reads_failed_writes_and_other_databases_do_not() {
    for harmless in ["GET k", "SET k w NX", "SET j v", "SELECT 1; SET k v; FLUSHDB", "SWAPDB 0 0", "LAB ADVANCE 100s"] {
        assert!(survives("SET k v EX 100", harmless), "{harmless}");
    }
}

#[test]
fn a_key_that_is_missing_or_dead_may_stay_so() {
    for before in ["PING", "SET k v PXAT 1"] {
        for harmless in ["GET k", "DEL k", "FLUSHALL", "SWAPDB 0 1", "SELECT 1; SET k v PXAT 1; SWAPDB 0 1; GET k"] {
            assert!(survives(before, harmless), "{before}, then {harmless}");
        }
        for change in ["SET k v", "SET k v; DEL k", "SELECT 1; SET k v; SWAPDB 0 1"] {
            assert!(!survives(before, change), "{before}, then {change}");
        }
    }
}

#[test]
fn exec_is_refused_if_memory_filled_up_after_a_write_was_queued() {
    let fill = "LAB CLIENT other; CONFIG SET maxmemory 1; LAB CLIENT console";
    converse(&format!(
        "MULTI; SET k v; {fill}; EXEC => (error) EXECABORT Transaction discarded because of: OOM command not allowed \
         when used memory > 'maxmemory'.; EXEC => (error) ERR EXEC without MULTI"
    ));
    converse(&format!("SET k v; MULTI; DEL k; {fill}; EXEC => 1) (integer) 1"));
}

#[test]
fn exec_sees_one_instant_even_if_it_sleeps() {
    converse(r#"SET k v PX 50; MULTI; DEBUG SLEEP 1; GET k; EXEC => 1) OK 2) "v"; GET k => (nil)"#);
}

#[test]
fn a_command_that_is_not_modelled_spoils_the_transaction() {
    converse(
        "MULTI; SET k v; FCALL x 0 => (error) ERR FCALL is real Redis, but not modelled here; \
         EXEC => (error) EXECABORT Transaction discarded because of previous errors.; EXISTS k => (integer) 0",
    );
}

#[test]
fn exec_keeps_within_the_reply_limit_and_still_runs_every_write() {
    let mut lab = converse("LAB FILL 1 SIZE 15mb; MULTI; 6 GET key:0; INCR n");
    let reply = lab.perform("EXEC").replies.remove(0).0;
    assert!(reply.weight() <= Limit::ReplyBytes.max());
    let Reply::Array(replies) = reply else { panic!("EXEC failed") };
    assert!(matches!(replies[3], Reply::Bulk(_)));
    assert_eq!(replies[4].error(), Some(&Error::Limit(Limit::ReplyBytes)));
    assert_eq!(replies[6], Reply::Integer(1));
}

#[test]
fn queues_are_limited_and_give_their_room_back() {
    let refused = "(error) ERR past Keyspace Lab's limit of";
    let mut lab = converse(&format!(
        "LAB CLIENT a; MULTI; 100000 PING; LAB CLIENT b; MULTI; \
         PING => {refused} 100000 commands queued by MULTI on a server; DISCARD; LAB CLIENT a CLOSE; MULTI"
    ));
    let echo = format!("ECHO {}", "x".repeat(1 << 20));
    continue_with(&mut lab, &format!("63 {echo}; {echo} => {refused} 64 MiB queued by MULTI on a server"));
    let keys: String = (0..20_001).map(|number| format!(" {number}")).collect();
    continue_with(&mut lab, &format!("RESET; WATCH{keys} => {refused} 20000 watched keys on a server"));
}
