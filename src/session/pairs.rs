//! Ready-made variants to compare. Each brings its own keys and traffic, and runs alone, where no other load can drown it out.

use crate::sim::Series;

/// The line that makes a variant start on an empty server. It is among the lines so that links and elements carry it.
pub const ALONE: &str = "# on an empty server";

pub struct Pair {
    /// The keys of its name, and of what it says of each side.
    pub words: [&'static str; 3],
    /// The keys of what each side does, in a few plain words, and of whose doing that is.
    pub legend: [&'static str; 3],
    /// The series that shows its point, and which way.
    pub series: Series,
    pub is_second_higher: bool,
    /// With `~` where the two differ.
    lines: &'static str,
    /// Each one's label, and what it has for `~`.
    sides: [[&'static str; 2]; 2],
}

const HOT_KEY: &str = "\
LAB ORIGIN LATENCY 200ms CAPACITY 20
LAB FILL 1 PREFIX hot: TTL 10s
LAB TRAFFIC app RATE 400 KEYS 1 PREFIX hot: OP cache-aside TTL 10s GUARD ~
LAB ADVANCE 35s";

const SESSIONS: &str = "\
LAB VERSION ~
LAB FILL 100000 PREFIX login: TTL 1h OVER 10s
LAB ADVANCE 2s";

pub const ALL: &[Pair] = &[
    Pair {
        words: ["compare.jitter", "compare.jitter_first", "compare.jitter_second"],
        legend: ["compare.does.same_ttl", "compare.does.varied_ttl", "compare.by_application"],
        series: Series::Origin,
        is_second_higher: false,
        lines: "\
LAB ORIGIN LATENCY 20ms CAPACITY 5
LAB FILL 500 TTL 30s~
LAB TRAFFIC app RATE 500 KEYS 500 OP cache-aside TTL 30s
LAB ADVANCE 50s",
        sides: [["same TTL", ""], ["30% jitter", " JITTER 30%"]],
    },
    Pair {
        words: ["compare.mutex", "compare.mutex_first", "compare.mutex_second"],
        legend: ["compare.does.all_ask", "compare.does.one_asks", "compare.by_application"],
        series: Series::Origin,
        is_second_higher: false,
        lines: HOT_KEY,
        sides: [["no guard", "none"], ["a mutex", "mutex"]],
    },
    Pair {
        words: ["compare.refresh", "compare.refresh_first", "compare.refresh_second"],
        legend: ["compare.does.one_asks", "compare.does.reloads", "compare.by_application"],
        series: Series::Worst,
        is_second_higher: false,
        lines: HOT_KEY,
        sides: [["a mutex", "mutex"], ["early refresh", "refresh"]],
    },
    Pair {
        words: ["compare.hz", "compare.hz_first", "compare.hz_second"],
        legend: ["compare.does.hz_10", "compare.does.hz_100", "compare.by_setting"],
        series: Series::Dead,
        is_second_higher: false,
        lines: "\
CONFIG SET hz ~
LAB FILL 10000 PREFIX cart: TTL 1h
LAB TRAFFIC login RATE 300 PATTERN fresh PREFIX otp: OP set TTL 2s
LAB ADVANCE 30s",
        sides: [["hz 10", "10"], ["hz 100", "100"]],
    },
    Pair {
        words: ["compare.policy", "compare.policy_first", "compare.policy_second"],
        legend: ["compare.does.lru", "compare.does.lfu", "compare.by_setting"],
        series: Series::HitRatio,
        is_second_higher: true,
        lines: "\
CONFIG SET maxmemory-policy allkeys-~
LAB ORIGIN LATENCY 2ms CAPACITY 100
LAB FILL 400
LAB FIT 400
LAB TRAFFIC app RATE 600 KEYS 1000 PATTERN zipf OP cache-aside
LAB ADVANCE 15s
LAB TRAFFIC batch RATE 1500 PATTERN fresh PREFIX row: OP set OVER 15s
LAB ADVANCE 25s",
        sides: [["LRU", "lru"], ["LFU", "lfu"]],
    },
    Pair {
        words: ["compare.moving", "compare.moving_first", "compare.moving_second"],
        legend: ["compare.does.lru", "compare.does.lfu", "compare.by_setting"],
        series: Series::HitRatio,
        is_second_higher: false,
        lines: "\
CONFIG SET maxmemory-policy allkeys-~
LAB FILL 200
LAB FIT 200
LAB TRAFFIC app RATE 40 KEYS 9000 PATTERN hotspot HOT 180 SHARE 100% MOVE 4m OP cache-aside
LAB ADVANCE 470s",
        sides: [["LRU", "lru"], ["LFU", "lfu"]],
    },
    Pair {
        words: ["compare.unlink", "compare.unlink_first", "compare.unlink_second"],
        legend: ["compare.does.frees_now", "compare.does.frees_later", "compare.by_application"],
        series: Series::Worst,
        is_second_higher: false,
        lines: "\
LAB FILL 100000 INTO big TYPE set
LAB TRAFFIC app RATE 1000
LAB ADVANCE 2s
~ big
LAB ADVANCE 2s",
        sides: [["DEL", "DEL"], ["UNLINK", "UNLINK"]],
    },
    Pair {
        words: ["compare.scan", "compare.scan_first", "compare.scan_second"],
        legend: ["compare.does.all_keys", "compare.does.some_keys", "compare.by_application"],
        series: Series::Worst,
        is_second_higher: false,
        lines: "\
LAB FILL 100000
LAB TRAFFIC app RATE 1000
LAB ADVANCE 2s
~
LAB ADVANCE 2s",
        sides: [["KEYS", "KEYS key:999?"], ["SCAN", "LAB EACH key:999? DO TYPE {key}"]],
    },
    Pair {
        words: ["compare.upgrade", "compare.upgrade_first", "compare.upgrade_second"],
        legend: ["compare.does.keeps_apart", "compare.does.keeps_together", "compare.by_version"],
        series: Series::Memory,
        is_second_higher: false,
        lines: SESSIONS,
        sides: [["Redis 7.2", "redis-7.2"], ["Redis 8.8", "redis-8.8"]],
    },
    Pair {
        words: ["compare.valkey", "compare.valkey_first", "compare.valkey_second"],
        legend: ["compare.does.chains", "compare.does.slots", "compare.by_version"],
        series: Series::Memory,
        is_second_higher: false,
        lines: SESSIONS,
        sides: [["Redis 8.8", "redis-8.8"], ["Valkey 9.1", "valkey-9.1"]],
    },
];

/// The first one's label and lines, then the second one's.
pub fn texts(pair: usize) -> Vec<String> {
    let (pair, mut texts) = (&ALL[pair], Vec::new());
    let (before, after) = pair.lines.split_once('~').unwrap_or_default();
    for [label, difference] in pair.sides {
        texts.push(label.to_owned());
        texts.push(format!("{ALONE}\n{before}{difference}{after}"));
    }
    texts
}
