//! The LFU counter: how often a key is used, in the same 24 bits that LRU uses.
//!
//! Eight bits hold a Morris counter. Each touch adds 1 only by chance, and the chance falls as the counter rises, so
//! 255 can stand for hundreds of thousands. Sixteen hold the minute of the last touch, so that an old favourite fades.
//!
//! In Redis 7.2: `updateLFU` in `db.c`, which calls `LFUDecrAndReturn` and `LFULogIncr` in `evict.c`.

use crate::engine::version::Version;

/// A new key starts above zero, or it would be the next victim before anyone could read it.
pub const INITIAL_COUNTER: u8 = 5;

/// `LFULogIncr`: the chance of going up is 1 in this.
pub fn odds(counter: u8, log_factor: u32) -> u64 {
    u64::from(counter.saturating_sub(INITIAL_COUNTER)) * u64::from(log_factor) + 1
}

impl Field {
    /// `updateLFU`: decays the counter, then lets `rolled`, a random number in [0, 1), decide whether it goes up.
    pub fn touch(self, now_ms: i64, decay: Decay, log_factor: u32, rolled: f64) -> Roll {
        let decayed = self.decayed(now_ms, decay);
        let chance = if decayed == u8::MAX { 0.0 } else { 1.0 / odds(decayed, log_factor) as f64 };
        let counter = decayed + u8::from(rolled < chance);
        Roll { stored: self.counter, decayed, chance, rolled, result: Self { minute: minute(now_ms), counter } }
    }

    /// `LFUDecrAndReturn`: the counter, less 1 for every period that the key was left alone.
    /// No timer does this. Whoever reads the counter subtracts the decay, and only a touch stores the result.
    pub fn decayed(self, now_ms: i64, decay: Decay) -> u8 {
        let periods = self.idle_minutes(now_ms, decay.version).checked_div(decay.minutes).unwrap_or(0);
        u32::from(self.counter).saturating_sub(periods) as u8
    }

    /// `LFUTimeElapsed`. Quirk: it counts minute boundaries crossed, so one second can count as a minute.
    pub fn idle_minutes(self, now_ms: i64, version: Version) -> u32 {
        let (now, then) = (minute(now_ms), self.minute);
        // Quirk: like Redis's LRU clock, it is one short across the wrap.
        let uncounted = u16::from(now < then && !version.clocks_wrap_exactly());
        u32::from(now.wrapping_sub(then) - uncounted)
    }
}

/// Unix minutes, cut to 16 bits: it wraps after 45 days.
pub fn minute(now_ms: i64) -> u16 {
    (now_ms / 60_000) as u16
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decay {
    /// The length of a period: `lfu-decay-time`. 0 means never.
    pub minutes: u32,
    pub version: Version,
}

/// The 24 bits, read as LFU data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub minute: u16,
    pub counter: u8,
}

impl Field {
    pub fn new(now_ms: i64) -> Self {
        Self { minute: minute(now_ms), counter: INITIAL_COUNTER }
    }

    pub fn from_bits(bits: u32) -> Self {
        Self { minute: (bits >> 8) as u16, counter: bits as u8 }
    }

    pub fn bits(self) -> u32 {
        u32::from(self.minute) << 8 | u32::from(self.counter)
    }
}

/// One touch, with everything that decided it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Roll {
    pub stored: u8,
    pub decayed: u8,
    /// The counter goes up if `rolled` is below `chance`.
    pub chance: f64,
    pub rolled: f64,
    pub result: Field,
}
