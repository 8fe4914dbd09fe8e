//! Strings and their three encodings.

use crate::engine::Bytes;
use crate::engine::basics::number::parse_integer;
use crate::engine::keyspace::allocation::{OBJECT_HEADER_BYTES, size_class, string_bytes, string_header_bytes};
use crate::engine::version::{Object, Version};

/// Redis makes one object for each integer below this, and points keys at those.
pub const SHARED_INTEGERS: i64 = 10_000;
/// The longest string that fits in one 64-byte allocation with its object header.
pub const EMBEDDED_MAX_BYTES: usize = 44;
/// The same for two cache lines, with the text stored over the header's pointer.
const PACKED_MAX_BYTES: usize = 116;
const GROWABLE_HEADER_MIN_BYTES: u64 = 3;
const DOUBLING_MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum StringValue {
    Shared(u16),
    Integer(i64),
    Embedded(Bytes),
    Raw { bytes: Bytes, allocated: u32, header: u8 },
}

fn embedded_bytes(len: usize) -> u64 {
    size_class(OBJECT_HEADER_BYTES + GROWABLE_HEADER_MIN_BYTES + len as u64 + 1)
}

impl StringValue {
    /// The most compact form, as SET chooses it.
    #[inline(always)]
    pub fn encode(bytes: &Bytes, share_integers: bool, version: Version) -> Self {
        match parse_integer(bytes) {
            Some(number) => Self::integer(number, share_integers),
            None => Self::text(bytes.clone(), version),
        }
    }

    pub fn integer(number: i64, share: bool) -> Self {
        if share && (0..SHARED_INTEGERS).contains(&number) {
            Self::Shared(number as u16)
        } else {
            Self::Integer(number)
        }
    }

    /// Kept as text even if it spells an integer. A key's name may yet push it out of the object: see `object.rs`.
    pub fn text(bytes: Bytes, version: Version) -> Self {
        let longest = if version.object() == Object::WithNamePacked { PACKED_MAX_BYTES } else { EMBEDDED_MAX_BYTES };
        if bytes.len() <= longest { Self::Embedded(bytes) } else { Self::raw(bytes) }
    }

    /// What `text` would allocate for a string of this length.
    pub fn text_bytes(len: usize) -> u64 {
        if len <= EMBEDDED_MAX_BYTES { embedded_bytes(len) } else { OBJECT_HEADER_BYTES + string_bytes(len) }
    }

    pub fn raw(bytes: Bytes) -> Self {
        let header = string_header_bytes(bytes.len() as u64) as u8;
        Self::Raw { allocated: string_bytes(bytes.len()) as u32, header, bytes }
    }

    #[inline(always)]
    pub fn bytes(&self) -> Bytes {
        match self {
            Self::Shared(number) => i64::from(*number).into(),
            Self::Integer(number) => (*number).into(),
            Self::Embedded(bytes) | Self::Raw { bytes, .. } => bytes.clone(),
        }
    }

    pub fn as_integer(&self) -> Option<i64> {
        match self {
            Self::Shared(number) => Some(i64::from(*number)),
            Self::Integer(number) => Some(*number),
            Self::Embedded(bytes) | Self::Raw { bytes, .. } => parse_integer(bytes),
        }
    }

    pub fn is_raw(&self) -> bool {
        matches!(self, Self::Raw { .. })
    }

    /// Writes `patch` at `offset` of a raw string, padding with zeros. Outgrowing the allocation reserves room to spare.
    pub fn write_at(&mut self, offset: usize, patch: &[u8]) {
        let Self::Raw { bytes, allocated, header } = self else { return };
        let end = offset + patch.len();
        // The 1-byte header cannot record spare room, and the others only as much as their length field holds.
        let describable = match header {
            1 => bytes.len() as u64,
            3 => u8::MAX.into(),
            5 => u16::MAX.into(),
            _ => u32::MAX.into(),
        };
        let (needed, capacity) = (end as u64, describable.min(u64::from(*allocated) - u64::from(*header) - 1));
        if needed > capacity {
            let reserved = needed + needed.min(DOUBLING_MAX_BYTES);
            *header = string_header_bytes(reserved).max(GROWABLE_HEADER_MIN_BYTES) as u8;
            *allocated = size_class(u64::from(*header) + reserved + 1) as u32;
        }
        bytes.edit(|bytes| {
            bytes.resize(bytes.len().max(end), 0);
            bytes[offset..end].copy_from_slice(patch);
        });
    }

    pub(super) fn encoding(&self) -> &'static str {
        match self {
            Self::Shared(_) | Self::Integer(_) => "int",
            Self::Embedded(_) => "embstr",
            Self::Raw { .. } => "raw",
        }
    }

    pub(super) fn allocated_bytes(&self) -> u64 {
        match self {
            Self::Shared(_) => 0,
            Self::Integer(_) => OBJECT_HEADER_BYTES,
            Self::Embedded(bytes) => embedded_bytes(bytes.len()),
            Self::Raw { allocated, .. } => OBJECT_HEADER_BYTES + u64::from(*allocated),
        }
    }

    /// MEMORY USAGE charges a shared integer's header to every key that points at it.
    pub(super) fn reported_bytes(&self, version: Version) -> u64 {
        match self {
            Self::Raw { bytes, header: 1, .. } if version.reports_unrounded() => {
                OBJECT_HEADER_BYTES + bytes.len() as u64 + 2
            }
            _ => self.allocated_bytes().max(OBJECT_HEADER_BYTES),
        }
    }

    pub(super) fn real_bytes(&self) -> u64 {
        match self {
            Self::Embedded(bytes) | Self::Raw { bytes, .. } if !bytes.is_filler() => self.allocated_bytes(),
            _ => 0,
        }
    }

    /// A copy is never shared, and has no room to spare.
    pub(super) fn duplicate(&self) -> Self {
        match self {
            Self::Shared(number) => Self::Integer(i64::from(*number)),
            Self::Raw { bytes, .. } => Self::raw(bytes.clone()),
            other => other.clone(),
        }
    }
}
