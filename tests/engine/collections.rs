//! Hashes, lists, sets and sorted sets: their sizes, their scale and their limits.

use keyspace_lab::engine::basics::random::Seed;
use keyspace_lab::engine::keyspace::db::Entry;
use keyspace_lab::engine::keyspace::value::Value;
use keyspace_lab::engine::{Bytes, Error, Reply, Server};

struct Session(Server);

impl Session {
    fn new(seed: u64) -> Self {
        Self(Server::new(Seed(seed), 1_800_000_000_000_000))
    }

    fn timed(&mut self, line: &str) -> (Reply, u64) {
        let executed = self.0.execute(0, &line.split(' ').map(Bytes::from).collect::<Vec<_>>());
        self.0.drain_journal().count();
        (executed.reply, executed.cost_ns)
    }

    fn run(&mut self, line: &str) -> Reply {
        self.timed(line).0
    }

    fn number(&mut self, line: &str) -> i64 {
        let Reply::Integer(number) = self.run(line) else { panic!("{line} gave no integer") };
        number
    }

    /// Builds the key `c` as `tests/measured/memory.json` describes.
    fn fill(&mut self, kind: &str, count: u64, element_bytes: usize) {
        for i in 0..count {
            let element = format!("e{i:0width$}", width = element_bytes.saturating_sub(1));
            self.run(&match kind {
                "hash" => format!("HSET c f{i:07} {element}"),
                "list" => format!("RPUSH c {element}"),
                "set" => format!("SADD c {element}"),
                "intset" => format!("SADD c {i}"),
                _ => format!("ZADD c {i} {element}"),
            });
        }
    }

    fn value(&self) -> &Value {
        self.0.dbs()[0].entry(self.0.peek(0, b"c").unwrap()).value()
    }
}

fn measured(text: &str) -> serde_json::Value {
    serde_json::from_str::<serde_json::Value>(text).unwrap()["results"].take()
}

#[test]
fn encodings_and_sizes_are_those_measured_on_redis() {
    for row in measured(include_str!("../measured/memory.json"))["collections"].as_array().unwrap() {
        let (kind, count) = (row["kind"].as_str().unwrap(), row["elements"].as_u64().unwrap());
        let mut sizes = [1, 2, 3, 4, 5].map(|seed| {
            let mut session = Session::new(seed);
            session.fill(kind, count, row["element_bytes"].as_u64().unwrap() as usize);
            let read = match kind {
                "hash" => "HGET c x",
                "list" => "LLEN c",
                "zset" => "ZSCORE c x",
                _ => "SISMEMBER c x",
            };
            (0..2 * count).for_each(|_| drop(session.run(read)));
            assert_eq!(session.value().encoding(), row["encoding"], "{row}");
            session.number("MEMORY USAGE c SAMPLES 0")
        });
        sizes.sort_unstable();
        match row["usage_settled"]["median"].as_f64() {
            Some(median) => assert!((sizes[2] as f64 / median - 1.0).abs() <= 0.05, "{sizes:?} for {row}"),
            None => assert_eq!(sizes, [row["usage_settled"].as_i64().unwrap(); 5], "{row}"),
        }
    }
}

#[test]
fn a_million_elements_stall_del_but_not_unlink() {
    let costs = measured(include_str!("../measured/costs.json"));
    for row in costs["free_us"].as_array().unwrap().iter().filter(|row| row["elements"] == 1_000_000) {
        let mut session = Session::new(1);
        session.fill(row["kind"].as_str().unwrap(), 1_000_000, 8);
        assert_eq!(session.value().length(), 1_000_000);
        let (mut twin, full) = (Session(session.0.clone()), session.0.used_memory());
        for (session, line, figure) in [(&mut session, "DEL c", "del_total"), (&mut twin, "UNLINK c", "unlink_total")] {
            let ratio = session.timed(line).1 as f64 / 1000.0 / row[figure]["median"].as_f64().unwrap();
            assert!((0.8..1.25).contains(&ratio), "{line} took {ratio} times {row}");
        }
        assert!(session.0.used_memory() < full / 10 && twin.0.used_memory() > full - 100);
    }
}

#[test]
fn ranks_and_ranges_hold_in_a_sorted_set_filled_out_of_order() {
    let mut session = Session::new(1);
    for score in (0..20_000).map(|i| i * 7919 % 20_000) {
        session.run(&format!("ZADD c {score} m{score}"));
    }
    let before = session.0.clone();
    assert_eq!(session.number("ZREMRANGEBYSCORE c 3000 (15000"), 12_000);
    assert_eq!(session.number("ZRANK c m19000"), 7000);
    assert_eq!(session.run("ZRANGE c 2999 3000"), Reply::bulks(["m2999".into(), "m15000".into()]));
    assert_eq!(Session(before).number("ZRANK c m19000"), 19_000);
}

#[test]
fn huge_counts_and_results_are_refused_before_anything_changes() {
    let mut session = Session::new(1);
    session.fill("set", 50_000, 8);
    session.run("HSET h f v");
    session.run("ZADD z 1 m");
    let big = "x".repeat(1 << 20);
    for i in 0..70 {
        session.run(&format!("RPUSH long-list {big}"));
        session.run(&format!("SADD long-set {i}{big}"));
        session.run(&format!("ZADD long-zset 0 {i}{big}"));
    }
    let memory = session.0.used_memory();
    for line in [
        "SRANDMEMBER c -9999999999",
        "HRANDFIELD h -9999999999 WITHVALUES",
        "ZRANDMEMBER z -9223372036854775807",
        "LPOP long-list 70",
        "SPOP long-set 70",
        "ZPOPMIN long-zset 70",
        &format!("SUNIONSTORE h{}", " c".repeat(1000)),
    ] {
        assert!(matches!(session.run(line).error(), Some(Error::Limit(_))), "{line}");
        assert_eq!(session.0.used_memory(), memory, "{line}");
    }
}

#[test]
fn a_preview_is_the_first_elements_in_redis_order() {
    for (line, first) in
        [("LPUSH c a b c", ["c", "b"]), ("SADD c 9 10 -1", ["-1", "9"]), ("ZADD c 3 x 1 y 2 z", ["y", "z"])]
    {
        let mut session = Session::new(1);
        session.run(line);
        assert_eq!(session.value().preview(2), first.map(Bytes::from));
        assert_eq!(session.value().preview(usize::MAX).len(), 3);
    }
}

#[test]
fn collections_do_not_make_every_key_bigger() {
    assert!(size_of::<Value>() <= 32 && size_of::<Entry>() <= 88);
}
