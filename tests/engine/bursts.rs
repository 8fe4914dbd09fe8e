//! Serving a stream in bursts leaves the world that serving it one request at a time does.

use crate::harness::lab_after;
use keyspace_lab::lab::Run;

/// Each has something that comes between two requests, or that a request sets off.
const SET_UPS: &[&str] = &[
    "LAB FILL 500; LAB TRAFFIC t RATE 20000 PATTERN zipf",
    "LAB TRAFFIC t RATE 20000 OP set TTL 30ms JITTER 50% SIZE 10..900 PATTERN hotspot MOVE 20ms",
    "LAB TRAFFIC t RATE 90000 TIMEOUT 20ms OVER 200ms",
    "LAB TRAFFIC t RATE 9000 OP set UPTO 1000; LAB TRAFFIC slow RATE 70 OP cache-aside GUARD mutex PREFIX other:",
    "LAB FILL 900; LAB TRAFFIC t RATE 9000; LAB EACH key:* DO DEL {key}",
    "LAB FILL 30000 TTL 50ms; LAB TRAFFIC t RATE 9000 KEYS 30000",
    "LAB FILL 100; LAB FIT 200; LAB TRAFFIC t RATE 9000 OP set PATTERN fresh",
    "CONFIG SET maxmemory-policy allkeys-lru; LAB FILL 20000; LAB FIT 18000; LAB TRAFFIC t RATE 9000 OP set PATTERN fresh PREFIX new:",
    "CONFIG SET maxmemory-policy allkeys-lfu maxmemory-eviction-tenacity 0; LAB FILL 9000; LAB TRAFFIC t RATE 9000; CONFIG SET maxmemory 1mb",
    "CONFIG SET notify-keyspace-events KEA; PSUBSCRIBE *key:7; LAB SUBSCRIBER s RATE 100; LAB TRAFFIC t RATE 9000 OP set",
    "CONFIG SET appendonly yes; LAB FILL 9000; BGSAVE SCHEDULE; SET key:7 v; LAB TRAFFIC t RATE 9000 OP set",
    "LAB CONTAINER 12mb; LAB TRAFFIC t RATE 9000 OP set PATTERN fresh SIZE 2000",
];

#[test]
fn bursts_change_nothing() {
    for set_up in SET_UPS {
        let mut whole = lab_after(set_up);
        let mut stepped = Run::new(whole.clone());
        whole.perform("LAB ADVANCE 350ms");
        stepped.enqueue("LAB ADVANCE 350ms".into());
        // A burst does not begin once the slice's work is spent.
        while stepped.is_busy() {
            stepped.resume(1);
        }
        assert!(whole.world().totals().requests > 500, "{set_up}");
        assert!(whole.world() == stepped.lab().world(), "{set_up}");
        assert_eq!(whole.world().work(), stepped.lab().world().work(), "{set_up}");
    }
}
