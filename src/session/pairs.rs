//! Ready-made variants to compare. Each brings its own keys and traffic, so that it works on any run.

pub struct Pair {
    /// The keys of its name and its explanation.
    pub words: [&'static str; 2],
    pub series: &'static str,
    /// With `~` where the two differ.
    lines: &'static str,
    /// Each one's label, and what it has for `~`.
    sides: [[&'static str; 2]; 2],
}

const HOT_KEY: &str = "\
LAB ORIGIN LATENCY 200ms CAPACITY 100
LAB FILL 1 PREFIX hot: TTL 10s
LAB TRAFFIC app RATE 400 KEYS 1 PREFIX hot: OP cache-aside TTL 10s GUARD ~
LAB ADVANCE 35s";

pub const ALL: &[Pair] = &[
    Pair {
        words: ["compare.jitter", "compare.jitter_why"],
        series: "origin latency expired",
        lines: "\
LAB ORIGIN LATENCY 20ms CAPACITY 5
LAB FILL 500 TTL 30s~
LAB TRAFFIC app RATE 500 KEYS 500 OP cache-aside TTL 30s
LAB ADVANCE 50s",
        sides: [["same TTL", ""], ["30% jitter", " JITTER 30%"]],
    },
    Pair {
        words: ["compare.mutex", "compare.mutex_why"],
        series: "origin latency hit-ratio",
        lines: HOT_KEY,
        sides: [["no guard", "none"], ["a mutex", "mutex"]],
    },
    Pair {
        words: ["compare.refresh", "compare.refresh_why"],
        series: "latency hit-ratio origin",
        lines: HOT_KEY,
        sides: [["a mutex", "mutex"], ["early refresh", "refresh"]],
    },
    Pair {
        words: ["compare.hz", "compare.hz_why"],
        series: "dead expired keys",
        lines: "\
CONFIG SET hz ~
LAB FILL 10000 PREFIX cart: TTL 1h
LAB TRAFFIC login RATE 300 PATTERN fresh PREFIX otp: OP set TTL 2s
LAB ADVANCE 30s",
        sides: [["hz 10", "10"], ["hz 100", "100"]],
    },
    Pair {
        words: ["compare.policy", "compare.policy_why"],
        series: "hit-ratio origin evicted",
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
        words: ["compare.moving", "compare.moving_why"],
        series: "hit-ratio evicted",
        lines: "\
CONFIG SET maxmemory-policy allkeys-~
LAB FILL 200
LAB FIT 200
LAB TRAFFIC app RATE 40 KEYS 9000 PATTERN hotspot HOT 180 SHARE 100% MOVE 4m OP cache-aside
LAB ADVANCE 470s",
        sides: [["LRU", "lru"], ["LFU", "lfu"]],
    },
    Pair {
        words: ["compare.unlink", "compare.unlink_why"],
        series: "worst memory",
        lines: "\
LAB FILL 100000 INTO big TYPE set
LAB TRAFFIC app RATE 1000
LAB ADVANCE 2s
~ big
LAB ADVANCE 2s",
        sides: [["DEL", "DEL"], ["UNLINK", "UNLINK"]],
    },
    Pair {
        words: ["compare.scan", "compare.scan_why"],
        series: "worst",
        lines: "\
LAB FILL 100000
LAB TRAFFIC app RATE 1000
LAB ADVANCE 2s
~
LAB ADVANCE 2s",
        sides: [["KEYS", "KEYS key:999?"], ["SCAN", "LAB EACH key:999? DO TYPE {key}"]],
    },
];

/// The first one's label and lines, then the second one's.
pub fn texts(pair: usize) -> Vec<String> {
    let (pair, mut texts) = (&ALL[pair], Vec::new());
    let (before, after) = pair.lines.split_once('~').unwrap_or_default();
    for [label, difference] in pair.sides {
        texts.push(label.to_owned());
        texts.push(before.to_owned() + difference + after);
    }
    texts
}
