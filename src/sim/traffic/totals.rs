//! What the clients saw, which Redis cannot tell.

/// Each doubling is cut into 16 buckets, so a percentile is at most a sixteenth too high.
const BUCKET_BITS: u32 = 4;

/// Counts since the run began.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals {
    /// Counted when the server gets to one, or its client gives up.
    pub requests: u64,
    /// A request's first read. Retries do not count.
    pub hits: u64,
    pub misses: u64,
    /// Reads from a replica that gave what its master had by then changed or lost.
    pub stale_reads: u64,
    /// Reads from a replica that missed a key which its master had.
    pub false_misses: u64,
    pub errors: u64,
    pub timeouts: u64,
    /// Counted when sent, even if the origin then keeps them waiting.
    pub origin_queries: u64,
    /// A request that timed out counts at its timeout.
    pub latency: Histogram,
}

impl Totals {
    pub(super) fn count_read(&mut self, is_miss: bool, has_failed: bool) {
        self.misses += u64::from(is_miss);
        self.hits += u64::from(!is_miss && !has_failed);
    }

    /// Returns how long the client waited.
    #[inline(always)]
    pub(super) fn count_answer(&mut self, after_us: i64, timeout_us: i64) -> u64 {
        let latency_us = after_us.min(timeout_us) as u64;
        self.timeouts += u64::from(after_us > timeout_us);
        self.latency.record(latency_us);
        latency_us
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Histogram {
    /// Up to the highest bucket in use.
    counts: Vec<u64>,
    max_us: u64,
}

fn bucket_of(us: u64) -> usize {
    let shift = (us | 1).ilog2().saturating_sub(BUCKET_BITS);
    ((u64::from(shift) << BUCKET_BITS) + (us >> shift)) as usize
}

fn top_of(bucket: usize) -> u64 {
    let shift = (bucket as u64 >> BUCKET_BITS).saturating_sub(1);
    ((bucket as u64 - (shift << BUCKET_BITS) + 1) << shift) - 1
}

impl Histogram {
    #[inline(always)]
    pub fn record(&mut self, us: u64) {
        let bucket = bucket_of(us);
        while self.counts.len() <= bucket {
            self.counts.push(0);
        }
        self.counts[bucket] += 1;
        self.max_us = self.max_us.max(us);
    }

    /// What has been recorded since this was `earlier`. Its maximum is only as exact as a bucket.
    pub fn since(&self, earlier: &Self) -> Self {
        let mut rest = Self { counts: self.counts.clone(), max_us: 0 };
        for (bucket, count) in rest.counts.iter_mut().enumerate() {
            *count = count.saturating_sub(earlier.counts.get(bucket).copied().unwrap_or(0));
            if *count > 0 {
                rest.max_us = top_of(bucket).min(self.max_us);
            }
        }
        rest
    }

    pub fn count(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// 0 if nothing was recorded.
    pub fn percentile_us(&self, percent: u64) -> u64 {
        let mut left = (self.count() * percent).div_ceil(100);
        for (bucket, &count) in self.counts.iter().enumerate() {
            if count >= left {
                return top_of(bucket).min(self.max_us);
            }
            left -= count;
        }
        self.max_us
    }

    pub fn max_us(&self) -> u64 {
        self.max_us
    }
}
