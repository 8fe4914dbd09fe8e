//! Switching the shortcuts off changes no reply and no state, only the work that they take.

use crate::harness::{play, seeded};
use keyspace_lab::lab::advance_line;
use keyspace_lab::{Lab, Options};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// Tables of 20,000 keys are big enough to be read ahead.
const SET_UPS: &[&str] = &[
    "PING",
    "LAB FILL 300 TTL 1h JITTER 50%",
    "LAB FILL 20000 TTL 40s JITTER 90%",
    "CONFIG SET maxmemory-policy allkeys-lru; LAB FILL 20000; LAB FIT 18000",
    "CONFIG SET maxmemory-policy volatile-lfu; LAB FILL 500 TTL 1h; LAB FIT 400",
    "LAB CLUSTER 3; LAB FILL 300 TTL 1m JITTER 50%",
    "LAB VERSION redis-8.8; LAB FILL 20000 TTL 40s JITTER 90%",
    "LAB VERSION valkey-9.1; LAB FILL 300 TTL 1h JITTER 50%",
    "LAB VERSION valkey-9.1; CONFIG SET maxmemory-policy allkeys-lfu; LAB FILL 20000; LAB FIT 18000",
    "LAB VERSION redis-8.8; LAB FILL 200 PREFIX h: FIELDS 2 TTL 20s JITTER 400%",
    "LAB VERSION valkey-9.1; LAB FILL 200 PREFIX h: FIELDS 2 TTL 20s JITTER 400%",
    "LAB REPLICA r LAG 200ms; LAB FILL 100 TTL 30s JITTER 50%",
];

const CHANGES: &[&str] = &[
    "GET key:1",
    "SET one v EX 20",
    "PEXPIRE key:1 50000000",
    "PERSIST key:2",
    "LAB FILL 1100 PREFIX soon: TTL 10s",
    "LAB FILL 3000 INTO big TYPE hash; UNLINK big",
    "SELECT 3; LAB FILL 300 TTL 2h JITTER 50%",
    "SWAPDB 0 3",
    "FLUSHDB",
    "CONFIG SET hz 3",
    "CONFIG SET active-expire-effort 10",
    "CONFIG SET activerehashing no",
    "CONFIG SET appendonly yes",
    "CONFIG SET notify-keyspace-events KEA; LAB SUBSCRIBER s RATE 100",
    "BGSAVE",
    "LAB RESTART",
    "LAB VERSION valkey-9.1",
    "DEBUG SET-ACTIVE-EXPIRE 0",
    "DEBUG SLEEP 2",
    "LAB EXPIRY classic",
    "LAB TRAFFIC t RATE 9000 KEYS 20000 OVER 200ms",
    "LAB TRAFFIC t RATE 9000 OP set PATTERN fresh PREFIX new: OVER 200ms",
    "LAB TRAFFIC u RATE 9000 OP set KEYS 500 TTL 3s OVER 100ms",
    "LAB TRAFFIC slow RATE 0.2 OP cache-aside KEYS 9 TTL 10s",
];

/// One lab with shortcuts and one without.
fn pair(seed: u64, set_up: &str) -> [Lab; 2] {
    [true, false].map(|are_on| {
        let mut lab = Lab::new(Options { seed, ..Options::default() }).unwrap();
        lab.set_shortcuts(are_on);
        play(&mut lab, set_up);
        lab
    })
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn switching_them_off_changes_no_result(
        seed in any::<u64>(),
        set_up in select(SET_UPS),
        steps in vec((select(CHANGES), 0..30_000_000i64), 3..9),
    ) {
        let [mut quick, mut plain] = pair(seed, set_up);
        for (change, us) in steps {
            for line in change.split(';').chain([&advance_line(us), "INFO", "LAB STATS", "LAB WHY key:1"]) {
                prop_assert_eq!(quick.exec(line), plain.exec(line), "{} after {}", line, change);
            }
            prop_assert!(quick.world() == plain.world(), "after {}", change);
        }
        prop_assert!(plain.world().servers().iter().all(|server| !server.takes_shortcuts()));
    }
}

#[test]
fn an_entry_that_was_read_ahead_is_not_recalled_once_it_has_gone() {
    let set_up = "LAB FILL 20000; LAB TRAFFIC t RATE 1000 PATTERN scan KEYS 20000; LAB ADVANCE 10ms";
    for change in
        ["DEL key:10", "DEL key:10; SET other v", "RENAME key:10 key:11", "MOVE key:10 1", "SWAPDB 0 1", "FLUSHDB"]
    {
        let [quick, plain] = pair(1, &format!("{set_up}; {change}; LAB ADVANCE 100ms"));
        assert!(plain.world().server().stats().misses > 0 && quick.world() == plain.world(), "{change}");
    }
}

#[test]
fn without_them_every_tick_is_run() {
    for set_up in ["SET idle v", "LAB FILL 100 TTL 1d"] {
        let [quick, plain] = pair(1, &format!("{set_up}; LAB ADVANCE 1h"));
        assert!(quick.world() == plain.world(), "{set_up}");
        assert!(quick.world().work() * 10 < plain.world().work(), "{set_up}");
    }
}
