//! Nothing that can be typed hangs or traps. Work is judged by the meter, never by the clock.

use crate::dialogue::assert_replays;
use crate::harness::{integer, key_count, lab_after, play, seeded};
use keyspace_lab::engine::Version;
use keyspace_lab::engine::basics::limits::Limit;
use keyspace_lab::engine::commands;
use keyspace_lab::engine::evict::Outcome;
use keyspace_lab::engine::{Bytes, Error};
use keyspace_lab::lab::{Run, duration};
use keyspace_lab::{Lab, Options};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use std::rc::Rc;

const SOME_KEYS: &str = "SET k v; SET ttl v EX 99999999; SADD set a b; HSET hash f v; ZADD zset 1 a; RPUSH list a";
const KEYS: &[&str] = &["k", "ttl", "set", "hash", "zset", "list", "new"];
const EXTREMES: &str = "0 1 -1 2147483647 -2147483648 4294967296 9223372036854775807 9223372036854775806 \
                        -9223372036854775808 -9223372036854775807 4611686018427387904 9223370236854775 \
                        18446744073709551615 inf -inf nan 1e308 1e-320 \"\" k ttl set a";

/// The last line printed, and the work that it took.
fn measure(lab: &mut Lab, line: &str) -> (String, u64) {
    let before = lab.world().work();
    let outcome = lab.perform(line);
    let last = keyspace_lab::lab::cli::print(&outcome.replies.last().unwrap().0);
    (last, lab.world().work() - before)
}

fn past(limit: Limit) -> String {
    format!("(error) {}", Error::Limit(limit))
}

fn stopped_at(limit: Limit) -> String {
    format!("(error) {}", Error::stopped_at(limit))
}

#[test]
fn the_limits_are_above_real_use() {
    let floors = [(Limit::Keys, 2_000_000), (Limit::LineBytes, 1 << 20), (Limit::Repeat, 1_000_000)];
    assert!(floors.iter().all(|&(limit, floor)| limit.max() >= floor));
    let mut lab = lab_after(&format!("SET big {}; 1000000 INCR n", "v".repeat(1 << 20)));
    assert_eq!(["STRLEN big", "INCRBY n 0"].map(|line| integer(&mut lab, line)), [1 << 20, 1_000_000]);
}

#[test]
fn the_work_limit_is_above_the_traffic_that_people_ask_for() {
    for (rate, sample_s, asked_s) in [(20, 3600, 30 * 86_400), (1000, 60, 86_400), (50_000, 2, 1800)] {
        let mut lab =
            lab_after(&format!("LAB TRAFFIC t RATE {rate} KEYS 1000 OP cache-aside TTL 1m; LAB ADVANCE {sample_s}s"));
        let (reply, work) = measure(&mut lab, &format!("LAB ADVANCE {sample_s}s"));
        assert!(reply == "OK" && work * (asked_s / sample_s) < Limit::Work.max(), "{rate} a second: {work}");
    }
}

#[test]
fn a_line_past_a_limit_never_reaches_the_server() {
    let before = lab_after(&format!("{SOME_KEYS}; CONFIG SET hz 500"));
    for (line, limit) in [
        ("LAB FILL 99999999999", Limit::Keys),
        ("LAB FILL 3000000", Limit::Keys),
        ("LAB FIT 99999999999999999999999", Limit::Keys),
        ("LAB FILL 1 SIZE 512mb", Limit::StringBytes),
        (&format!("LAB FILL 1000000 PREFIX {}", "p".repeat(1000)), Limit::RealMemory),
        ("1000000 LAB ADVANCE 1d", Limit::Clock),
        ("LAB ADVANCE 99999999999999999999d", Limit::Clock),
        ("LAB FILL 1 TTL 999999d", Limit::Clock),
        ("1000000 LAB FILL 1 OVER 1d", Limit::Clock),
        ("LAB ADVANCE 365d", Limit::Work),
        ("LAB FILL 10 OVER 365d", Limit::Work),
        ("1000001 PING", Limit::Repeat),
        (&format!("SET k {}", "v".repeat(2 << 20)), Limit::LineBytes),
    ] {
        let mut lab = before.clone();
        assert_eq!(measure(&mut lab, line), (past(limit), 0), "{line:.40}");
        assert!(lab.world() == before.world() && lab.script() == before.script());
    }
}

#[test]
fn a_command_past_a_limit_is_refused_at_once_and_changes_no_data() {
    let mut lab = lab_after(&format!("{SOME_KEYS}; SETRANGE full 16777215 x"));
    for (line, limit) in [
        ("SETRANGE k 536870911 x", Limit::StringBytes),
        ("SETRANGE new 536870911 x", Limit::StringBytes),
        ("SETBIT k 4294967295 1", Limit::StringBytes),
        ("APPEND full x", Limit::StringBytes),
        ("SRANDMEMBER set -9999999999", Limit::ReplyBytes),
        ("HRANDFIELD hash -9999999999 WITHVALUES", Limit::ReplyBytes),
        ("ZRANDMEMBER zset -9999999999", Limit::ReplyBytes),
        ("DEBUG SLEEP inf", Limit::Clock),
        ("DEBUG SLEEP 1e18", Limit::Clock),
        ("DEBUG POPULATE 99999999999", Limit::Keys),
        ("DEBUG POPULATE 1000 key 16000000", Limit::RealMemory),
        (&format!("CONFIG GET *[{}", "a".repeat(500_000)), Limit::CommandWork),
    ] {
        let state = |lab: &Lab| (lab.world().server().used_memory(), lab.world().change_count(), lab.world().now_us());
        let before = state(&lab);
        let (reply, work) = measure(&mut lab, line);
        assert_eq!((reply, state(&lab)), (past(limit), before), "{line:.40}");
        assert!(work < 2000 + line.len() as u64, "{line:.40}: {work}");
    }
    assert_eq!((key_count(&lab), lab.exec("GET k")), (7, "\"v\"".to_owned()));
    assert_eq!(lab.exec("MGET full full full full full"), past(Limit::ReplyBytes));
}

#[test]
fn real_memory_is_capped_but_filler_is_free() {
    let mut lab = lab_after("SETRANGE big 16000000 x");
    let refused = (0..100).map(|number| lab.exec(&format!("COPY big {number}"))).find(|reply| reply != "(integer) 1");
    assert_eq!(refused, Some(past(Limit::RealMemory)));
    assert!(lab.world().real_bytes() <= Limit::RealMemory.max());

    let lab = lab_after("LAB FILL 1 PREFIX a SIZE 16mb; LAB FILL 1 PREFIX b SIZE 15mb");
    let db = lab.world().db();
    let values: Vec<Bytes> = db.main().ids().map(|id| db.entry(id).value().as_string().unwrap().bytes()).collect();
    assert_eq!(values[0].as_ptr(), values[1].as_ptr());
}

#[test]
fn a_repeat_ends_when_its_replies_reach_the_limit() {
    let long_error = format!("1000000 EXPIRE k 1 {}", "a".repeat(1 << 20));
    for line in ["1000000 KEYS *", "1000000 GET key:0", &long_error] {
        let mut lab = lab_after("LAB FILL 1000 SIZE 1mb");
        let outcome = lab.perform(line);
        let weight: u64 = outcome.replies.iter().map(|(reply, times)| reply.weight() * times).sum();
        assert_eq!(outcome.replies.last().unwrap().0.error(), Some(&Error::stopped_at(Limit::ReplyBytes)));
        assert!(weight < Limit::ReplyBytes.max() + (2 << 20) && outcome.replies[0].1 < 3000, "{line:.40}");
        assert_replays(&lab);
    }
}

#[test]
fn a_repeat_ends_when_its_work_reaches_the_limit() {
    let mut lab = Lab::default();
    let (reply, work) = measure(&mut lab, &format!("1000000 DBSIZE {}", "a".repeat(2_000_000)));
    assert_eq!(reply, stopped_at(Limit::Work));
    assert!(work < Limit::Work.max() + 300_000);
    assert_replays(&lab);
}

#[test]
fn a_year_at_hz_500_is_free_once_no_key_has_a_deadline() {
    let mut lab = lab_after("CONFIG SET hz 500; SET k v; SET soon v EX 1");
    let start_us = lab.world().now_us();
    let (reply, work) = measure(&mut lab, "LAB ADVANCE 365d");
    assert!(reply == "OK" && work < 20_000, "{reply} {work}");
    assert_eq!((lab.world().now_us() - start_us, key_count(&lab)), (365 * duration::DAY, 1));
}

#[test]
#[ignore = "runs a line's whole allowance of work, twice"]
fn an_advance_that_reaches_the_work_limit_ends_as_stop_does() {
    let mut lab = lab_after("CONFIG SET hz 500; LAB EXPIRY classic; LAB FILL 1000 TTL 30d");
    assert_eq!(lab.exec("LAB ADVANCE 15d"), stopped_at(Limit::Work));
    assert_replays(&lab);
}

#[test]
#[ignore = "takes 400 MB"]
fn two_million_keys_with_ttls_fit_and_three_million_is_the_most() {
    let mut lab = lab_after("LAB FILL 2000000 TTL 1h JITTER 50%; LAB ADVANCE 10s; LAB FILL 1000000 PREFIX more:");
    assert_eq!(lab.exec("SET one more"), past(Limit::Keys));
    assert_eq!((lab.exec("SET key:0 again"), key_count(&lab)), ("OK".to_owned(), 3_000_000));
}

#[test]
fn the_clock_runs_to_its_very_end() {
    let last_ms = Limit::Clock.max() as i64;
    assert!([-1, last_ms + 1].iter().all(|&start_ms| Lab::new(Options { seed: 1, start_ms }).is_err()));
    let mut lab = Lab::new(Options { seed: 1, start_ms: last_ms - 1000 }).unwrap();
    play(&mut lab, "LAB FILL 20000 TTL 900ms; SET k v EX 1000; LAB ADVANCE 1s");
    assert_eq!((lab.exec("LAB ADVANCE 1ms"), integer(&mut lab, "TTL k")), (past(Limit::Clock), 999));
}

#[test]
fn deadlines_near_2_63_survive_cycles_eviction_and_tracing() {
    for (policy, algorithm) in Version::Redis72.policies().iter().zip(["modern", "classic"].iter().cycle()) {
        let mut lab = lab_after(&format!("CONFIG SET maxmemory-policy {policy}; LAB EXPIRY {algorithm}"));
        (0..40).for_each(|number| play(&mut lab, &format!("SET k{number} v PXAT {}", i64::MAX - number)));
        play(&mut lab, "SET dead v PXAT 1; LAB ADVANCE 10s; SET k1 w; INFO");
        assert_eq!(integer(&mut lab, "PTTL k0"), i64::MAX - lab.now_ms());
        assert_eq!((lab.exec("LAB ADVANCE 60000d"), key_count(&lab)), (past(Limit::Work), 40));
        play(&mut lab, "LAB FIT 10; LAB ADVANCE 1s");
        assert_eq!(key_count(&lab) == 40, *policy == "noeviction");
    }
}

#[test]
fn fit_copes_with_terabytes_of_filler() {
    let mut lab = lab_after("LAB FILL 300000 SIZE 16mb");
    let used = lab.world().server().used_memory();
    play(&mut lab, "LAB FIT 3000000; INFO memory");
    assert_eq!((lab.world().server().config().maxmemory + used / 2) / used, 10);
}

#[test]
fn the_greatest_sample_size_makes_a_pass_yield_and_spares_a_fit() {
    let lines = "LAB FILL 20000; CONFIG SET maxmemory-policy allkeys-lru maxmemory-samples 2147483647";
    let mut lab = lab_after(&format!("{lines} maxmemory-eviction-tenacity 100 maxmemory 1"));
    let (reply, work) = measure(&mut lab, "PING");
    assert!(reply == "PONG" && work < Limit::CommandWork.max(), "{work}");
    assert_eq!(lab.world().server().trace.latest_pass().unwrap().outcome, Outcome::OutOfTime);

    let mut lab = lab_after(lines);
    let (_, work) = measure(&mut lab, "LAB FIT 10");
    assert!(work < Limit::CommandWork.max() && key_count(&lab) < 20, "{work}");
    assert_eq!(lab.world().server().config().maxmemory_samples, 2_147_483_647);
}

#[test]
fn randomkey_copes_with_an_emptied_table() {
    let mut lab = lab_after("LAB FILL 20000 TTL 1ms; SET last v; LAB ADVANCE 2ms; SCAN 0 COUNT 99999");
    assert_eq!((lab.exec("RANDOMKEY"), lab.world().db().main().slots()), ("\"last\"".to_owned(), 32_768));
    play(&mut lab, "DEL last");
    let (reply, work) = measure(&mut lab, "RANDOMKEY");
    assert!(reply == "(nil)" && work < 100);
}

#[test]
fn randomkey_stops_among_too_many_dead_keys() {
    let mut lab = lab_after("LAB FILL 350000 TTL 1ms; LAB ADVANCE 2ms");
    let (reply, work) = measure(&mut lab, "RANDOMKEY");
    assert!(reply == stopped_at(Limit::CommandWork) && work < Limit::CommandWork.max() + 1000);
    assert_eq!((lab.exec("RANDOMKEY"), key_count(&lab)), ("(nil)".to_owned(), 0));
}

#[test]
fn the_work_of_a_half_shrunk_table_is_counted() {
    let emptied = "CONFIG SET activerehashing no; LAB FILL 60000 TTL 1ms; LAB ADVANCE 2ms; SCAN 0 COUNT 99999";
    let mut lab = lab_after(&format!("{emptied}; MSET a v b v c v d v; LAB ADVANCE 1s"));
    assert_eq!(lab.world().db().main().slots(), 65_536 + 4);
    assert!(measure(&mut lab, "SCAN 0 COUNT 1").1 > 65_536 / 4);
    play(&mut lab, "LAB FILL 2000");
    assert!(measure(&mut lab, "GET missing").1 > 2000 / 4);
}

#[test]
fn a_glob_of_50_stars_takes_no_exponential_time() {
    let mut lab = lab_after(&format!("SET {} v", "a".repeat(1000)));
    for (ending, matches) in [("b", false), ("a", true)] {
        let (reply, work) = measure(&mut lab, &format!("KEYS {}{ending}", "a*".repeat(50)));
        assert!((reply != "(empty array)") == matches && work < 2000, "{work}");
    }
    play(&mut lab, &format!("SET {} v", "a".repeat(100_000)));
    assert_eq!(lab.exec(&format!("KEYS *{}b", "a".repeat(50_000))), past(Limit::CommandWork));
}

#[test]
fn a_resp_header_that_promises_gigabytes_closes_that_connection_alone() {
    let mut lab = lab_after("SET k v");
    let other = lab.connect();
    for header in ["*2000000000\r\n", "*2\r\n$3\r\nGET\r\n$536870912\r\n", "*1\r\n$9000000000\r\n"] {
        let id = lab.connect();
        lab.send(id, header.as_bytes());
        assert!(lab.receive(id).starts_with(b"-ERR") && !lab.is_connected(id), "{header}");
    }
    lab.send(other, b"GET k\r\n");
    assert_eq!(lab.receive(other), b"$1\r\nv\r\n");
}

#[test]
fn a_storm_of_timer_passes_is_not_all_traced() {
    let lines = "LAB FILL 9000; CONFIG SET maxmemory-policy allkeys-lru maxmemory-eviction-tenacity 0 maxmemory 1";
    let mut run = Run::new(lab_after(lines));
    run.enqueue("LAB ADVANCE 100ms".to_owned());
    let mut traced = Vec::new();
    while run.is_busy() {
        run.resume(1);
        traced.extend(run.lab().world().server().trace.latest_pass().cloned());
    }
    let passes = traced.len();
    traced.dedup_by(|one, other| Rc::ptr_eq(one, other));
    assert!(passes > 500 && (1..10).contains(&traced.len()), "{} of {passes}", traced.len());
}

#[test]
fn passes_under_traffic_are_traced_now_and_then_up_to_the_end() {
    let mut run = Run::new(lab_after("LAB FILL 3000; CONFIG SET maxmemory-policy allkeys-lru; LAB FIT 3000"));
    run.enqueue("LAB TRAFFIC t RATE 10000 OP set PATTERN fresh PREFIX new:".to_owned());
    run.enqueue("LAB ADVANCE 200ms".to_owned());
    let mut traced_at = Vec::new();
    while run.is_busy() {
        run.resume(1);
        traced_at.extend(run.lab().world().server().trace.latest_pass().map(|pass| pass.at_us));
    }
    traced_at.dedup();
    let world = run.lab().world();
    assert!(world.server().stats().evicted_keys > 1500 && traced_at.len() < 12, "{traced_at:?}");
    assert!(world.now_us() - traced_at.last().unwrap() < 40_000);
}

/// A command from the table, with extreme numbers among its own keywords.
fn extreme_line() -> impl Strategy<Value = String> {
    select(commands::all().collect::<Vec<_>>()).prop_flat_map(|command| {
        let keywords = command.hint.split([' ', '[', ']', '|']).filter(|word| word.starts_with(char::is_uppercase));
        let words: Vec<_> = EXTREMES.split(' ').chain(keywords.flat_map(|word| [word; 3])).collect();
        let key = select(if command.hint.starts_with("key") { KEYS } else { &[""] });
        let fewest = usize::from(command.arity.unsigned_abs()).saturating_sub(2);
        (key, vec(select(words), fewest..fewest + if command.arity < 0 { 4 } else { 2 }))
            .prop_map(|(key, words)| format!("{} {key} {}", command.title(), words.join(" ")))
    })
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn extreme_numbers_overflow_nothing_and_cost_little(policy in select(Version::Redis72.policies()), lines in vec(extreme_line(), 40)) {
        let mut lab = lab_after(&format!("CONFIG SET maxmemory-policy {policy}; {SOME_KEYS}"));
        for line in lines.iter().map(String::as_str).chain(["LAB ADVANCE 1s", "LAB FIT 2", "LAB ADVANCE 1s"]) {
            let before = lab.world().work();
            lab.exec(line);
            prop_assert!(lab.world().work() - before < 100_000, "{}", line);
        }
    }
}
