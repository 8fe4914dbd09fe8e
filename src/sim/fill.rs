//! `LAB FILL`: many SETs, at once or spread over time, in slices.

use super::World;
use crate::engine::commands::{self, Command};
use crate::engine::{Bytes, Error};

/// The last keys' eviction passes are traced in full, so that the figure shows how the fill ended.
const TRACED_LAST_KEYS: u64 = 4;

/// How far a TTL may fall short of, and exceed, the stated one, in millionths of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Jitter {
    pub below: i64,
    pub above: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FillSpec {
    pub count: u64,
    pub prefix: Bytes,
    pub size: usize,
    pub ttl_ms: Option<i64>,
    pub jitter: Jitter,
    pub over_us: Option<i64>,
    /// Stop right after this many keys, at the pace of the whole `count`.
    pub up_to: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Fill {
    spec: FillSpec,
    set: &'static Command,
    /// SET's arguments, reused for every key.
    args: [Bytes; 5],
    start_us: i64,
    written: u64,
    last_write_us: i64,
    waited_since_write: bool,
}

impl Fill {
    pub fn new(spec: FillSpec, world: &World) -> Result<Self, Error> {
        let args = ["SET".into(), Bytes::default(), Bytes::filler(spec.size), "PX".into(), Bytes::default()];
        let (set, start_us) = (commands::identify(&args)?, world.now_us());
        Ok(Self { spec, set, args, start_us, written: 0, last_write_us: start_us, waited_since_write: false })
    }

    pub fn spec(&self) -> &FillSpec {
        &self.spec
    }

    pub fn written(&self) -> u64 {
        self.written
    }

    /// The time that has passed since the last key, if the loop has run at all since then.
    pub fn waited_us(&self, world: &World) -> Option<i64> {
        self.waited_since_write.then(|| world.now_us() - self.last_write_us)
    }

    /// Returns whether it has finished, or the error of the SET that ended it.
    pub fn resume(&mut self, world: &mut World, pause_at_work: u64) -> Result<bool, Error> {
        while self.spec.up_to != Some(self.written) {
            if let Some(over_us) = self.spec.over_us.filter(|_| self.written > 0) {
                let due_us = i128::from(over_us) * i128::from(self.written) / i128::from(self.spec.count);
                self.waited_since_write = true;
                if !world.advance(self.start_us + due_us as i64, pause_at_work) {
                    return Ok(false);
                }
            }
            if self.written == self.spec.count {
                break;
            }
            if world.work() >= pause_at_work {
                return Ok(false);
            }
            self.write_next(world)?;
        }
        Ok(true)
    }

    fn write_next(&mut self, world: &mut World) -> Result<(), Error> {
        self.args[1] = Bytes::numbered(&self.spec.prefix, self.written as i64);
        if let Some(ttl_ms) = self.spec.ttl_ms {
            let share = |millionths| (i128::from(ttl_ms) * i128::from(millionths) / 1_000_000) as i64;
            let (below, above) = (share(self.spec.jitter.below), share(self.spec.jitter.above));
            let jitter_ms = if below + above > 0 { world.jitter.between(-below, above) } else { 0 };
            self.args[4] = (ttl_ms + jitter_ms).max(1).into();
        }
        if self.spec.count - self.written <= TRACED_LAST_KEYS {
            world.server_mut().trace.watch_from(self.last_write_us);
        }
        let words = if self.spec.ttl_ms.is_some() { 5 } else { 3 };
        if let Some(error) = world.execute_uncharged(self.set, &self.args[..words]).error() {
            return Err(error.clone());
        }
        (self.written, self.last_write_us, self.waited_since_write) = (self.written + 1, world.now_us(), false);
        Ok(())
    }
}
