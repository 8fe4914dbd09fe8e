//! The eight policies. Each is a choice of who may be evicted, and of what makes a good victim.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Policy {
    VolatileLru,
    VolatileLfu,
    VolatileRandom,
    VolatileTtl,
    AllKeysLru,
    AllKeysLfu,
    AllKeysRandom,
    NoEviction,
}

/// What makes one key a better victim than another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ranking {
    LongestIdle,
    LowestCounter,
    NearestDeadline,
}

impl Policy {
    pub const ALL: [Self; 8] = [
        Self::VolatileLru,
        Self::VolatileLfu,
        Self::VolatileRandom,
        Self::VolatileTtl,
        Self::AllKeysLru,
        Self::AllKeysLfu,
        Self::AllKeysRandom,
        Self::NoEviction,
    ];

    pub const NAMES: &[&str] = &[
        "volatile-lru",
        "volatile-lfu",
        "volatile-random",
        "volatile-ttl",
        "allkeys-lru",
        "allkeys-lfu",
        "allkeys-random",
        "noeviction",
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Whether only keys with a deadline may go.
    pub fn is_volatile(self) -> bool {
        matches!(self, Self::VolatileLru | Self::VolatileLfu | Self::VolatileRandom | Self::VolatileTtl)
    }

    pub fn ranking(self) -> Option<Ranking> {
        match self {
            Self::VolatileLru | Self::AllKeysLru => Some(Ranking::LongestIdle),
            Self::VolatileLfu | Self::AllKeysLfu => Some(Ranking::LowestCounter),
            Self::VolatileTtl => Some(Ranking::NearestDeadline),
            Self::VolatileRandom | Self::AllKeysRandom | Self::NoEviction => None,
        }
    }

    /// Whether a key's 24 bits hold an LFU counter. Under every other policy they hold an LRU stamp.
    pub fn is_lfu(self) -> bool {
        self.ranking() == Some(Ranking::LowestCounter)
    }

    pub fn ranks_by_use(self) -> bool {
        matches!(self.ranking(), Some(Ranking::LongestIdle | Ranking::LowestCounter))
    }
}
