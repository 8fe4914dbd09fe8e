//! What FILL and the streams write: names, sizes and TTLs.

use crate::engine::basics::random::{Random, Seed};
use crate::engine::{Bytes, Error, Version};
use std::ops::Range;

/// How far a TTL may fall short of, and exceed, the stated one, in millionths of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Jitter {
    pub below: i64,
    pub above: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Values {
    pub prefix: Bytes,
    /// The least and the most, in bytes.
    pub size: (i64, i64),
    pub ttl_ms: Option<(i64, i64)>,
    pub jitter: Jitter,
    /// If not 0, a key is a hash with so many fields, and the TTL is theirs.
    pub fields: i64,
}

impl Default for Values {
    fn default() -> Self {
        Self { prefix: "key:".into(), size: (16, 16), ttl_ms: None, jitter: Jitter::default(), fields: 0 }
    }
}

impl Values {
    #[inline(always)]
    pub fn name(&self, number: i64) -> Bytes {
        self.prefix.numbered(number)
    }

    /// A key's size follows from its name, so it is the same whoever writes it.
    #[inline(always)]
    pub(crate) fn value(&self, name: &Bytes) -> Bytes {
        let (least, most) = self.size;
        let extra = if most > least { Seed(0).hash(name) % (most - least + 1) as u64 } else { 0 };
        Bytes::filler(least as usize + extra as usize)
    }

    pub(crate) fn check_on(&self, version: Version) -> Result<(), Error> {
        match self.fields > 0 && self.ttl_ms.is_some() && !version.has_field_deadlines() {
            true => Err(Error::Said(format!("{} cannot give fields a TTL", version.title()))),
            false => Ok(()),
        }
    }

    /// The command that writes some of a hash's fields.
    pub(crate) fn hash_write(&self, name: &Bytes, fields: Range<i64>, ttl_ms: Option<i64>) -> Vec<Bytes> {
        let head = match ttl_ms {
            Some(ms) => {
                let count = fields.end - fields.start;
                vec!["HSETEX".into(), name.clone(), "PX".into(), ms.into(), "FIELDS".into(), count.into()]
            }
            None => vec!["HSET".into(), name.clone()],
        };
        let pairs = fields.flat_map(|field| [Bytes::word("f").numbered(field), self.value(name)]);
        head.into_iter().chain(pairs).collect()
    }

    pub(crate) fn draw_ttl_ms(&self, random: &mut Random) -> Option<i64> {
        let (least, most) = self.ttl_ms?;
        let ttl_ms = if most > least { random.between(least, most) } else { least };
        let share = |millionths| ttl_ms / 1_000_000 * millionths + ttl_ms % 1_000_000 * millionths / 1_000_000;
        let (below, above) = (share(self.jitter.below), share(self.jitter.above));
        let jitter_ms = if below + above > 0 { random.between(-below, above) } else { 0 };
        Some((ttl_ms + jitter_ms).max(1))
    }
}
