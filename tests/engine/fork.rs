//! What a forked child costs its parent.

use crate::dialogue::{continue_with, converse, info};
use crate::harness::{lab_after, play};

/// A snapshot of this takes about two seconds.
const SLOW_SAVE: &str = "LAB FILL 2000 SIZE 4000; CONFIG SET rdb-key-save-delay 1000";

#[test]
fn writes_copy_pages_once_and_reads_copy_none() {
    let mut lab = lab_after(&format!("{SLOW_SAVE}; BGSAVE; LAB TRAFFIC readers RATE 5000 KEYS 2000; LAB ADVANCE 0.5s"));
    let (used, rss) = (lab.world().server().used_memory(), lab.world().server().rss_bytes());
    assert_eq!(lab.world().server().copied_bytes(), 0);
    play(&mut lab, "LAB FILL 2000 SIZE 4000");
    let copied = lab.world().server().copied_bytes();
    assert!((8_000_000..used).contains(&copied), "{copied}");
    play(&mut lab, "LAB FILL 2000 SIZE 4000");
    assert_eq!((lab.world().server().used_memory(), lab.world().server().rss_bytes()), (used, rss + copied));
    play(&mut lab, "LAB ADVANCE 2s");
    assert_eq!((lab.world().server().rss_bytes(), info(&mut lab, "rdb_last_cow_size")), (rss, copied.to_string()));
}

#[test]
fn a_child_holds_back_growth_and_touches() {
    let mut lab = converse("LAB FILL 4; LAB ADVANCE 10s; BGSAVE; GET key:0; OBJECT IDLETIME key:0 => (integer) 10");
    continue_with(&mut lab, "LAB FILL 24");
    assert_eq!(lab.world().db().main().slots(), 4);
    continue_with(&mut lab, "LAB FILL 25");
    assert_eq!(lab.world().db().main().newest_array_len(), 32);
    continue_with(&mut lab, "LAB ADVANCE 1s; GET key:0; OBJECT IDLETIME key:0 => (integer) 0");
}

#[test]
fn a_container_kills_a_server_that_never_passed_maxmemory() {
    let busy = format!(
        "CONFIG SET maxmemory 12mb; LAB CONTAINER 23mb; {SLOW_SAVE}; SAVE; LAB TRAFFIC app RATE 2000 KEYS 2000 SIZE 4000 OP set"
    );
    let mut lab = converse(&format!("{busy}; LAB ADVANCE 2s => OK; BGSAVE"));
    assert_eq!(info(&mut lab, "total_error_replies"), "0");
    assert!(lab.exec("LAB ADVANCE 2s").contains("master was killed"));
    assert!(lab.world().server().role.own.is_down);
    continue_with(&mut lab, "LAB RESTART => OK; DBSIZE => (integer) 2000");
}
