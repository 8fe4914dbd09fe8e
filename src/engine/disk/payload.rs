//! One value in the RDB format, as DUMP gives it and RESTORE takes it.
//!
//! A string is written as Redis writes it. A collection is written in the plain form, which every Redis reads, and is
//! read in the packed forms too.

use crate::engine::Bytes;
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::{Floats, parse_integer};
use crate::engine::keyspace::value::{Kind, Member, Members, Value};
use crate::engine::version::{FieldExpiry, Version};

const CHECKSUM: crc::Crc<u64, crc::NoTable> = crc::Crc::<u64, crc::NoTable>::new(&crc::CRC_64_REDIS);
const UNCOMPRESSED_MAX_BYTES: usize = 20;
/// Compression must save this much to be used.
const LEAST_SAVING_BYTES: usize = 4;
/// The first bytes of a string that is an integer of 1, 2 or 4 bytes, and of one that is compressed.
const INTEGER: u8 = 0xc0;
const COMPRESSED: u8 = 0xc3;
const LONG_LENGTH: u8 = 0x80;
const LONGEST_LENGTH: u8 = 0x81;
const LISTPACK_HEADER_BYTES: usize = 6;
const LISTPACK_END: u8 = 0xff;
const PLAIN_NODE: u64 = 1;

/// A payload's first byte.
mod form {
    pub const STRING: u8 = 0;
    pub const LIST: u8 = 1;
    pub const SET: u8 = 2;
    pub const HASH: u8 = 4;
    pub const SORTED_SET: u8 = 5;
    pub const INTSET: u8 = 11;
    pub const PACKED_HASH: u8 = 16;
    pub const PACKED_SORTED_SET: u8 = 17;
    pub const QUICKLIST: u8 = 18;
    pub const PACKED_SET: u8 = 20;
    pub const VALKEY_TIMED_HASH: u8 = 22;
    pub const TIMED_HASH: u8 = 24;
    pub const PACKED_TIMED_HASH: u8 = 25;
}

pub enum Contents {
    String(Bytes),
    List(Vec<Bytes>),
    Members(Kind, Vec<Member>),
}

pub fn write(value: &Value, version: Version) -> Vec<u8> {
    let mut out = Writer(Vec::new());
    match value {
        Value::String(string) => {
            out.0.push(form::STRING);
            out.string(&string.bytes());
        }
        Value::List(list) => {
            out.0.push(form::LIST);
            out.length(list.len() as u64);
            list.iter().for_each(|element| out.string(element));
        }
        Value::Members(members) => out.members(members, version),
    }
    let mut payload = out.0;
    payload.extend(version.rdb_version().to_le_bytes());
    payload.extend(CHECKSUM.checksum(&payload).to_le_bytes());
    payload
}

/// The value's own bytes, if the checksum is right and the format is not a later one.
pub fn verified(payload: &[u8], version: Version) -> Option<&[u8]> {
    let (summed, checksum) = payload.split_last_chunk()?;
    let (body, format) = summed.split_last_chunk()?;
    let is_known = version.reads_rdb_versions().iter().any(|known| known.contains(&u16::from_le_bytes(*format)));
    (is_known && CHECKSUM.checksum(summed).to_le_bytes() == *checksum).then_some(body)
}

struct Writer(Vec<u8>);

impl Writer {
    fn length(&mut self, length: u64) {
        let bytes = length.to_be_bytes();
        match length {
            ..0x40 => self.0.push(bytes[7]),
            0x40..0x4000 => self.0.extend([0x40 | bytes[6], bytes[7]]),
            0x4000..0x1_0000_0000 => self.0.extend([&[LONG_LENGTH], &bytes[4..]].concat()),
            _ => self.0.extend([&[LONGEST_LENGTH], &bytes[..]].concat()),
        }
    }

    fn string(&mut self, text: &[u8]) {
        if let Some(number) = parse_integer(text).and_then(|number| i32::try_from(number).ok()) {
            let size = u8::from(i8::try_from(number).is_err()) + u8::from(i16::try_from(number).is_err());
            self.0.push(INTEGER + size);
            return self.0.extend(&number.to_le_bytes()[..1 << size]);
        }
        let packed = (text.len() > UNCOMPRESSED_MAX_BYTES).then(|| lzf::compress(text).ok()).flatten();
        match packed.filter(|packed| packed.len() + LEAST_SAVING_BYTES < text.len()) {
            Some(packed) => {
                self.0.push(COMPRESSED);
                self.length(packed.len() as u64);
                self.length(text.len() as u64);
                self.0.extend(packed);
            }
            None => {
                self.length(text.len() as u64);
                self.0.extend(text);
            }
        }
    }

    fn members(&mut self, members: &Members, version: Version) {
        let earliest_ms = members.earliest_deadline_ms();
        let form = match (members.kind(), earliest_ms, version.field_expiry()) {
            (Kind::Set, ..) => form::SET,
            (Kind::SortedSet, ..) => form::SORTED_SET,
            (Kind::Hash, None, _) => form::HASH,
            (Kind::Hash, _, FieldExpiry::Sampled) => form::VALKEY_TIMED_HASH,
            (Kind::Hash, ..) => form::TIMED_HASH,
        };
        self.0.push(form);
        let base_ms = earliest_ms.filter(|_| form == form::TIMED_HASH);
        self.0.extend(base_ms.into_iter().flat_map(i64::to_le_bytes));
        self.length(members.len() as u64);
        for member in members.ids().into_iter().map(|id| &members[id]) {
            if let Some(base_ms) = base_ms {
                self.length(member.deadline_ms().map_or(0, |ms| ms - base_ms + 1) as u64);
            }
            self.string(&member.name);
            match members.kind() {
                Kind::Hash => self.string(&member.value),
                Kind::SortedSet => self.0.extend(member.score.to_le_bytes()),
                Kind::Set => {}
            }
            if form == form::VALKEY_TIMED_HASH {
                self.0.extend(member.deadline_ms().unwrap_or(-1).to_le_bytes());
            }
        }
    }
}

/// Every method gives None for bytes that make no sense.
pub struct Reader<'a> {
    rest: &'a [u8],
    /// What decompression may still produce. A few bytes can claim any length.
    room: u64,
    pub passed: Option<Limit>,
}

impl<'a> Reader<'a> {
    pub fn new(body: &'a [u8]) -> Self {
        Self { rest: body, room: Limit::StringBytes.max(), passed: None }
    }

    pub fn contents(&mut self, version: Version, now_ms: i64) -> Option<Contents> {
        let field = |name: &Bytes, value: &Bytes, ms: i64| Member::field(name, value, (ms > 0).then_some(ms), now_ms);
        let named = |names: Vec<Bytes>| names.iter().map(|name| Member::new(name, 0.0)).collect();
        let (kind, members) = match (self.byte()?, version.field_expiry()) {
            (form::STRING, _) => return self.string().map(Contents::String),
            (form::LIST, _) => return self.several(Self::string).map(Contents::List),
            (form::QUICKLIST, _) => return self.several(Self::node).map(|nodes| Contents::List(nodes.concat())),
            (form::SET, _) => (Kind::Set, named(self.several(Self::string)?)),
            (form::PACKED_SET, _) => (Kind::Set, named(self.listpack()?)),
            (form::INTSET, _) => (Kind::Set, named(self.intset()?)),
            (form::SORTED_SET, _) => {
                let member = |it: &mut Self| Some(Member::new(&it.string()?, f64::from_bits(it.integer(8)? as u64)));
                (Kind::SortedSet, self.several(member)?)
            }
            (form::PACKED_SORTED_SET, _) => {
                let member = |[name, score]: &[Bytes; 2]| Some(Member::new(name, Floats::C.parse_double(score)?));
                (Kind::SortedSet, self.rows(member)?)
            }
            (form::HASH, _) => (Kind::Hash, self.several(|it| Some(field(&it.string()?, &it.string()?, 0)))?),
            (form::PACKED_HASH, _) => (Kind::Hash, self.rows(|[name, value]| Some(field(name, value, 0)))?),
            (form::VALKEY_TIMED_HASH, FieldExpiry::Sampled) => {
                (Kind::Hash, self.several(|it| Some(field(&it.string()?, &it.string()?, it.integer(8)?)))?)
            }
            (form::TIMED_HASH, FieldExpiry::Ordered) => {
                let base_ms = self.integer(8)?;
                let member = |it: &mut Self| {
                    let later_ms = it.length()?.checked_sub(1);
                    let ms = later_ms.map_or(Some(0), |later_ms| base_ms.checked_add_unsigned(later_ms))?;
                    Some(field(&it.string()?, &it.string()?, ms))
                };
                (Kind::Hash, self.several(member)?)
            }
            (form::PACKED_TIMED_HASH, FieldExpiry::Ordered) => {
                self.take(8)?;
                (Kind::Hash, self.rows(|[name, value, ms]| Some(field(name, value, parse_integer(ms)?)))?)
            }
            _ => return None,
        };
        Some(Contents::Members(kind, members))
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..count)
    }

    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    /// Signed, with the low byte first.
    fn integer(&mut self, size: usize) -> Option<i64> {
        let mut bytes = [0; 8];
        bytes[8 - size..].copy_from_slice(self.take(size)?);
        Some(i64::from_le_bytes(bytes) >> (64 - 8 * size))
    }

    fn length(&mut self) -> Option<u64> {
        let (high, size) = match self.byte()? {
            first @ ..LONG_LENGTH => (first & 0x3f, first >> 6),
            LONG_LENGTH => (0, 4),
            LONGEST_LENGTH => (0, 8),
            _ => return None,
        };
        Some(self.take(size.into())?.iter().fold(high.into(), |length, &byte| length << 8 | u64::from(byte)))
    }

    fn text(&mut self, length: u64) -> Option<Bytes> {
        self.take(length.try_into().ok()?).map(Bytes::new)
    }

    fn string(&mut self) -> Option<Bytes> {
        let Some(first) = self.rest.first().copied().filter(|&first| first >= INTEGER) else {
            return self.length().and_then(|length| self.text(length));
        };
        self.byte();
        if first != COMPRESSED {
            return self.integer(*[1, 2, 4].get(usize::from(first - INTEGER))?).map(Bytes::from);
        }
        let (packed_length, length) = (self.length()?, self.length()?);
        let packed = self.text(packed_length)?;
        self.passed = (length > self.room).then_some(Limit::StringBytes);
        self.room = self.room.checked_sub(length)?;
        let text = lzf::decompress(&packed, length as usize).ok()?;
        (text.len() as u64 == length).then(|| text.into())
    }

    fn several<T>(&mut self, one: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.length()?).map(|_| one(self)).collect()
    }

    fn node(&mut self) -> Option<Vec<Bytes>> {
        if self.length()? == PLAIN_NODE { self.string().map(|element| vec![element]) } else { self.listpack() }
    }

    fn intset(&mut self) -> Option<Vec<Bytes>> {
        let bytes = self.string()?;
        let mut set = Reader::new(&bytes);
        let (size, count) = (set.integer(4).filter(|size| matches!(size, 2 | 4 | 8))?, set.integer(4)?);
        (0..count).map(|_| set.integer(size as usize).map(Bytes::from)).collect()
    }

    fn rows<const N: usize>(&mut self, member: impl Fn(&[Bytes; N]) -> Option<Member>) -> Option<Vec<Member>> {
        let elements = self.listpack()?;
        let (rows, []) = elements.as_chunks() else { return None };
        rows.iter().map(member).collect()
    }

    fn listpack(&mut self) -> Option<Vec<Bytes>> {
        let bytes = self.string()?;
        let (mut pack, mut elements) = (Reader::new(bytes.get(LISTPACK_HEADER_BYTES..)?), Vec::new());
        while *pack.rest.first()? != LISTPACK_END {
            let before = pack.rest.len();
            elements.push(pack.element()?);
            // An element ends with its own length, in seven bits to a byte.
            pack.take(1 + (before - pack.rest.len()).ilog(128) as usize)?;
        }
        Some(elements)
    }

    fn element(&mut self) -> Option<Bytes> {
        let first = self.byte()?;
        let mut with_next = |high: u8| Some(u16::from_be_bytes([high, self.byte()?]));
        match first {
            ..0x80 => Some(i64::from(first).into()),
            0x80..0xc0 => self.text((first & 0x3f).into()),
            0xc0..0xe0 => Some(i64::from((with_next(first)? << 3).cast_signed() >> 3).into()),
            0xe0..0xf0 => with_next(first & 0x0f).and_then(|length| self.text(length.into())),
            0xf0 => self.integer(4).and_then(|length| self.text(length.try_into().ok()?)),
            _ => self.integer(*[2, 3, 4, 8].get(usize::from(first - 0xf1))?).map(Bytes::from),
        }
    }
}
