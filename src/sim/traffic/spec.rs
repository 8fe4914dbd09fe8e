//! What `LAB TRAFFIC` and `LAB EACH` ask for.

use crate::engine::Bytes;
use crate::engine::basics::aside::Aside;
use crate::sim::Values;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    Uniform,
    /// The nth key is asked for 1/n as often as the first.
    Zipf,
    /// Every key in turn, again and again.
    Scan,
    Hotspot,
    /// Never the same key twice.
    Fresh,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Get,
    Set,
    /// GET, and on a miss ask the origin and SET.
    CacheAside,
    /// GETEX, which renews the TTL, and on a miss SET.
    Session,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guard {
    None,
    Mutex,
    Refresh,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StreamSpec {
    /// Requests in 1000 seconds.
    pub milli_rate: i64,
    pub keys: i64,
    pub pattern: Pattern,
    /// The hot spot's size. None is a tenth of the keys.
    pub hot_keys: Option<i64>,
    /// The hot spot's share of the requests, in millionths.
    pub hot_share: i64,
    /// The popular keys move on by the hot spot's size this often.
    pub move_us: Option<i64>,
    pub op: Op,
    pub guard: Guard,
    pub lease_us: i64,
    /// How long a client that did not get the lock waits before it reads again.
    pub retry_us: i64,
    /// A hit with less than this to live starts a refresh. None is a fifth of the TTL, plus the origin's latency.
    pub ahead_us: Option<i64>,
    pub timeout_us: i64,
    pub rtt_us: i64,
    pub pipeline: i64,
    /// If set, the client works deadlines out on a clock that is this far ahead of the server's.
    pub skew_us: Option<i64>,
    /// The replica that takes the reads.
    pub reader: Option<String>,
    pub values: Values,
    pub over_us: Option<i64>,
    pub up_to: Option<u64>,
    /// If set, this is a `LAB EACH`, and only `rtt_us` and `pipeline` matter besides.
    pub each: Option<EachSpec>,
    /// The options as they were typed, for a figure that offers to change one.
    pub typed: Aside<Vec<Bytes>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct EachSpec {
    pub pattern: Bytes,
    pub only_without_ttl: bool,
    pub command: Vec<Bytes>,
}

impl Default for StreamSpec {
    fn default() -> Self {
        Self {
            milli_rate: 1000,
            keys: 1000,
            pattern: Pattern::Uniform,
            hot_keys: None,
            hot_share: 900_000,
            move_us: None,
            op: Op::Get,
            guard: Guard::None,
            lease_us: 5_000_000,
            retry_us: 50_000,
            ahead_us: None,
            timeout_us: 1_000_000,
            rtt_us: 0,
            pipeline: 1,
            skew_us: None,
            reader: None,
            values: Values::default(),
            over_us: None,
            up_to: None,
            each: None,
            typed: Aside::default(),
        }
    }
}
