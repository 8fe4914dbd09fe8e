//! The LRU clock.
//!
//! Exact LRU needs a linked list: two more pointers in every key, relinked on every read. Redis stores 24 bits instead,
//! the second in which the key was last touched, and leaves it to eviction to sample for old ones. The price is
//! precision: keys touched in the same second tie, and the clock wraps after 194 days.
//!
//! In Redis 7.2: `getLRUClock` and `estimateObjectIdleTime` in `evict.c`.

use crate::engine::version::Version;

const CLOCK_MAX: u32 = (1 << 24) - 1;

/// What a touch stores: Unix seconds, cut to 24 bits.
pub fn clock(now_ms: i64) -> u32 {
    (now_ms / 1000) as u32 & CLOCK_MAX
}

/// Whole seconds since `stamp` was stored. A key that is left alone for a whole turn of the clock looks new again.
pub fn idle_seconds(stamp: u32, now_ms: i64, version: Version) -> u32 {
    let clock = clock(now_ms);
    if clock >= stamp {
        clock - stamp
    } else {
        // The clock has wrapped. Quirk: Redis does not count the step from `CLOCK_MAX` to 0, so it is one second short.
        clock + (CLOCK_MAX - stamp) + u32::from(version.clocks_wrap_exactly())
    }
}

/// For RESTORE: the stamp of a key that has been idle so long.
pub fn stamp_before(idle_seconds: i64, now_ms: i64, version: Version) -> u32 {
    let stamp = i64::from(clock(now_ms)) - idle_seconds;
    let turn = i64::from(CLOCK_MAX) + i64::from(version.clocks_wrap_exactly());
    (if stamp < 0 { stamp + turn } else { stamp }) as u32 & CLOCK_MAX
}
