//! How many changes a write counts for, towards the `save` rules. Expiry and eviction count for none.

use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Reply, Server};

impl Server {
    /// After a write that succeeded, whose changes are in the journal from `first_change` on. A flush counts its own.
    /// Returns false if the journal tells of a change that was none, which must not be propagated.
    #[inline(always)]
    pub(in crate::engine) fn count_changes(
        &mut self,
        name: &str,
        args: &[Bytes],
        reply: &Reply,
        first_change: usize,
    ) -> bool {
        if let Some(count) = self.disk.own_count.take() {
            self.disk.counts.changes_since_save += count as u64;
            return count > 0;
        }
        let changes = self.journal.get(first_change..).unwrap_or_default();
        if changes.iter().all(|change| matches!(change.what, What::Missed | What::Expired { .. } | What::Flushed)) {
            return true;
        }
        let count = match (name, reply) {
            ("set", _) => 1,
            ("mset" | "msetnx" | "hset" | "hmset", _) => (args.len() - 1) / 2,
            ("lpush" | "rpush" | "lpushx" | "rpushx", _) => args.len() - 2,
            ("lpop" | "rpop" | "spop", Reply::Array(popped)) => popped.len(),
            ("zpopmin" | "zpopmax", Reply::Array(with_scores)) => with_scores.len() / 2,
            ("del" | "unlink" | "hdel" | "sadd" | "zadd", Reply::Integer(count)) => *count as usize,
            (_, Reply::Integer(count)) if name[1..].starts_with("rem") => *count as usize,
            _ => 1,
        };
        self.disk.counts.changes_since_save += count.max(1) as u64;
        true
    }
}
