//! The background thread that frees big values.
//!
//! A key always leaves the keyspace at once, but its bytes stay in `used_memory` until the thread gets to them.

use crate::engine::Server;
use crate::engine::basics::cost::UNLINK_NS;
use crate::engine::keyspace::value::Value;
use std::collections::VecDeque;

/// Handing over fewer allocations than this would cost more than freeing them.
const WORTH_HANDING_OVER: u64 = 64;

#[derive(Clone, Debug, PartialEq)]
struct Task {
    done_at_ns: i64,
    bytes: u64,
    objects: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LazyFree {
    queue: VecDeque<Task>,
    pending_bytes: u64,
}

impl LazyFree {
    pub fn pending_bytes(&self) -> u64 {
        self.pending_bytes
    }

    pub fn pending_objects(&self) -> u64 {
        self.queue.iter().map(|task| task.objects).sum()
    }

    pub fn next_done_at_ns(&self) -> Option<i64> {
        self.queue.front().map(|task| task.done_at_ns)
    }
}

impl Server {
    /// Frees a value that has left the keyspace: in the background if `lazy` and it is big enough, otherwise now.
    #[inline(always)]
    pub(in crate::engine) fn free(&mut self, value: &Value, lazy: bool) {
        if lazy && value.free_effort() > WORTH_HANDING_OVER {
            self.free_in_background(value.allocated_bytes(), 1, value.free_ns());
        } else {
            self.meter.charge(value.free_ns());
        }
    }

    pub(in crate::engine) fn free_in_background(&mut self, bytes: u64, objects: u64, takes_ns: u64) {
        self.meter.charge(UNLINK_NS);
        let now_ns = self.now_us * 1000;
        let starts_ns = self.lazyfree.queue.back().map_or(now_ns, |task| task.done_at_ns.max(now_ns));
        self.lazyfree.queue.push_back(Task { done_at_ns: starts_ns + takes_ns as i64, bytes, objects });
        self.lazyfree.pending_bytes += bytes;
    }

    pub(in crate::engine) fn finish_background_frees(&mut self, by_ns: i64) {
        while let Some(task) = self.lazyfree.queue.front().filter(|task| task.done_at_ns <= by_ns) {
            self.lazyfree.pending_bytes -= task.bytes;
            self.stats.lazyfreed_objects += task.objects;
            self.lazyfree.queue.pop_front();
        }
    }
}
