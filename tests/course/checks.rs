//! The language of checks, as docs/lessons.md gives it.

use keyspace_lab::course::check::Check;
use keyspace_lab::course::{Demo, excerpt};

fn holds(check: &str) -> bool {
    let lines = ["SET a alice EX 100", "SET b \"x:1\"", "3 get  'a'", "SET count 25", "NOPE"].map(str::to_owned);
    Check::parse(check).unwrap().judge(&Demo::new(1, &lines).witness()).holds
}

#[test]
fn each_kind_of_expectation_holds_only_when_it_should() {
    let pairs = [
        ("TTL b => -1", "TTL a => -1"),
        ("GET none => nil", "GET a => nil"),
        ("SET k v => OK", "SET a v NX => OK"),
        ("GET a => \"alice\"", "GET a => is not alice"),
        ("GET count => about 27", "GET count => about 28"),
        ("TTL a => reply / (2 + 3) - 2 * 5 = 10", "GET a => != 0"),
        ("TTL a ; LAB ADVANCE 1m ; TTL a => reply1 - reply3 = 60", "TTL a => reply2 >= 0"),
        ("INFO keyspace => keys - expires = 2", "INFO keyspace => eys = 3"),
        ("INFO memory => maxmemory_policy is noeviction", "INFO memory => nothing is not there"),
        ("KEYS * => count = 3", "KEYS none => count > 0"),
        ("CONFIG GET hz => item2 = 10", "CONFIG GET hz => item3 = 10"),
        ("INCR a => error is ERR", "INCR count => error is not none"),
        ("GET a => /ALI/i", "GET a => not /^\"ali/"),
        ("INFO => /# Server[^]*# Keyspace/", "INFO => /# Server.*# Keyspace/"),
        ("saw MGET * | GET a => \"alice\"", "saw GET b"),
        ("saw SET * EX *", "saw NOPE"),
        ("@keys ? => bytes + without_ttl + reply = 8 + 1 + 2", "@keys ? => longest_ttl <= 100"),
        ("LAB TRAFFIC w RATE 1 OP set TTL 1m ; @traffic w => ttl = 60", "@traffic w => 1"),
        ("@keys a => uses = 3", "@keys b => uses > 0"),
    ];
    for (true_one, false_one) in pairs {
        assert!(holds(true_one), "{true_one}");
        assert!(!holds(false_one), "{false_one}");
    }
}

#[test]
fn a_check_that_cannot_be_read_says_so() {
    for check in ["GET a", "GET a => 1 + > 2", "GET a => (1 > 2", "GET a => /(/", "@nothing => 1", "@keys => 1"] {
        assert!(Check::parse(check).is_err(), "{check}");
    }
}

#[test]
fn a_long_report_is_cut_to_the_lines_that_are_talked_about_if_there_are_some() {
    let report = "# Stats\na:1\nexpired_keys:2\nevicted_keys:3\nb:4\nc:5\ndb0:keys=6,expires=7";
    assert_eq!(excerpt(report, "expired_keys + evicted_keys > 0"), "…\nexpired_keys:2\nevicted_keys:3\n…");
    assert_eq!(excerpt(report, "expires = 7"), "…\ndb0:keys=6,expires=7");
    assert_eq!(excerpt(report, "nothing here"), report);
    assert_eq!(excerpt("a:1\nb:2", "a"), "a:1\nb:2");
}
