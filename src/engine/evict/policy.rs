//! The policies. Each is a choice of who may be evicted, and of what makes a good victim.

use crate::engine::version::Version;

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
    /// Least recently modified. They rank as LRU does, but only a change stamps a key.
    VolatileLrm,
    AllKeysLrm,
}

/// What makes one key a better victim than another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ranking {
    LongestIdle,
    LowestCounter,
    NearestDeadline,
}

impl Policy {
    /// Those that every server has.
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

    pub fn name(self) -> &'static str {
        match self {
            Self::VolatileLrm => "volatile-lrm",
            Self::AllKeysLrm => "allkeys-lrm",
            _ => Version::Redis72.policies()[self as usize],
        }
    }

    /// In the order of their numbers.
    pub fn of_any_version() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().chain([Self::VolatileLrm, Self::AllKeysLrm])
    }

    /// Whether only keys with a deadline may go.
    pub fn is_volatile(self) -> bool {
        matches!(
            self,
            Self::VolatileLru | Self::VolatileLfu | Self::VolatileRandom | Self::VolatileTtl | Self::VolatileLrm
        )
    }

    pub fn ranking(self) -> Option<Ranking> {
        match self {
            Self::VolatileLru | Self::AllKeysLru | Self::VolatileLrm | Self::AllKeysLrm => Some(Ranking::LongestIdle),
            Self::VolatileLfu | Self::AllKeysLfu => Some(Ranking::LowestCounter),
            Self::VolatileTtl => Some(Ranking::NearestDeadline),
            Self::VolatileRandom | Self::AllKeysRandom | Self::NoEviction => None,
        }
    }

    /// Whether a key's 24 bits hold an LFU counter. Under every other policy they hold an LRU stamp.
    pub fn is_lfu(self) -> bool {
        self.ranking() == Some(Ranking::LowestCounter)
    }

    pub fn is_lrm(self) -> bool {
        matches!(self, Self::VolatileLrm | Self::AllKeysLrm)
    }

    pub fn ranks_by_use(self) -> bool {
        matches!(self.ranking(), Some(Ranking::LongestIdle | Ranking::LowestCounter))
    }
}
