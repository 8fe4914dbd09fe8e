//! What the keys' memory goes on: by the start of their names, and by whether they have a TTL.

use crate::engine::keyspace::dict::Bucket;
use crate::engine::shortcuts::read_ahead::BATCH;
use crate::engine::{Bytes, Server};

const EXACT_UP_TO_KEYS: u64 = 10_000;
/// Keys come in the order of their hashes, so a common prefix is among the first met.
const PREFIXES_TOLD_APART: usize = 48;
const PREFIX_BYTES: usize = 40;

/// Bytes of names, values and dict entries. Bucket arrays belong to no key.
#[derive(Default)]
pub struct Usage {
    /// In no order, with `prefix_bytes` in step.
    pub prefixes: Vec<Bytes>,
    pub prefix_bytes: Vec<u64>,
    /// Alive with a TTL, dead, and without a TTL.
    pub by_ttl: [u64; 3],
    /// Of all keys, exactly. A sample that misses a huge key adds up to less.
    pub total: u64,
    pub is_sample: bool,
}

/// Up to and including the first colon, or up to the first digit.
fn prefix_of(name: &[u8]) -> &[u8] {
    let name = &name[..name.len().min(PREFIX_BYTES)];
    let after_colon = name.iter().position(|&byte| byte == b':').map(|at| at + 1);
    &name[..after_colon.or_else(|| name.iter().position(u8::is_ascii_digit)).unwrap_or(name.len())]
}

impl Usage {
    fn add(&mut self, prefix: &[u8], bytes: u64) {
        match self.prefixes.iter().position(|known| **known == *prefix) {
            Some(at) => self.prefix_bytes[at] += bytes,
            None if self.prefixes.len() < PREFIXES_TOLD_APART => {
                self.prefixes.push(Bytes::new(prefix));
                self.prefix_bytes.push(bytes);
            }
            None => {}
        }
    }
}

impl Server {
    pub fn usage(&self) -> Usage {
        let (stride, mut sampled) = (self.key_count().div_ceil(EXACT_UP_TO_KEYS).max(1), 0);
        let mut usage = Usage { is_sample: stride > 1, ..Usage::default() };
        for db in &self.dbs {
            usage.total += db.key_bytes();
            for array in 0..2 {
                let mut index = 0;
                while db.main.entries_in(array) > 0 && index < db.main.array_len(array) {
                    if self.takes_shortcuts() && (index / stride as u32).is_multiple_of(BATCH as u32) {
                        db.warm_buckets(&db.main, (index..db.main.array_len(array)).step_by(stride as usize));
                    }
                    for id in db.main.chain(Bucket { array, index }) {
                        let entry = db.entry(id);
                        let has_ttl = entry.deadline_ms().is_some();
                        let entries = db.main.kind().typical_entry_bytes() * (1 + u64::from(has_ttl));
                        let bytes = entry.shape().allocated_bytes(self.version()) + entries;
                        usage.by_ttl[if has_ttl { usize::from(entry.is_dead(self.now_ms())) } else { 2 }] += bytes;
                        usage.add(prefix_of(&entry.name), bytes);
                        sampled += 1;
                    }
                    index += stride as u32;
                }
            }
        }
        // A huge key that happens to be in the sample must not stand for more than there is.
        let seen = (usage.by_ttl[0] + usage.by_ttl[1] + usage.by_ttl[2]) as f64;
        let scale = (self.key_count() as f64 / f64::from(sampled)).min(usage.total as f64 / seen);
        for bytes in [&mut usage.prefix_bytes[..], &mut usage.by_ttl] {
            for bytes in bytes {
                *bytes = (*bytes as f64 * scale) as u64;
            }
        }
        usage
    }

    /// Start-up, keys, the expires dicts' entries, bucket arrays, pending frees, unread replies, MULTI's queues, the
    /// replication backlog and stored scripts, which add up to `used_memory`.
    pub fn memory_parts(&self) -> [u64; 9] {
        let (pending, held) = (self.lazyfree.pending_bytes(), self.clients.held);
        let mut parts =
            [self.empty_bytes(), 0, 0, 0, pending, held.replies, held.queues, self.backlog_bytes(), self.scripts.bytes];
        for db in &self.dbs {
            let expires = db.expires.entry_bytes();
            parts[1] += db.key_bytes() - expires;
            parts[2] += expires;
            parts[3] += db.bucket_bytes();
        }
        parts
    }
}
