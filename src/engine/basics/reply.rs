//! What a command answers, before it is printed or put on the wire.

use super::resp3::Resp3;
use crate::engine::{Bytes, Error};
use std::borrow::Cow;

/// What one element adds to a reply besides its bytes: numbering, quotes and a line end.
const ELEMENT_OVERHEAD_BYTES: u64 = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Status(Cow<'static, str>),
    Error(Box<Error>),
    Integer(i64),
    Bulk(Bytes),
    /// A bulk string that redis-cli prints unquoted, such as INFO's.
    Text(String),
    Nil,
    NilArray,
    Array(Vec<Reply>),
    Resp3(Box<Resp3>),
    /// None yet, because the client waits. It will come as a message does.
    Later,
    /// None at all, after CLIENT REPLY.
    Unsaid,
}

impl Reply {
    pub const OK: Self = Self::status("OK");

    pub const fn status(text: &'static str) -> Self {
        Self::Status(Cow::Borrowed(text))
    }

    pub fn bulk(bytes: impl Into<Bytes>) -> Self {
        Self::Bulk(bytes.into())
    }

    pub fn bulks(items: impl IntoIterator<Item = Bytes>) -> Self {
        Self::Array(items.into_iter().map(Self::Bulk).collect())
    }

    pub fn error(&self) -> Option<&Error> {
        if let Self::Error(error) = self { Some(error) } else { None }
    }

    /// Of any kind of list.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            Self::Resp3(reply) => reply.items(),
            _ => &[],
        }
    }

    /// Its bulk strings, at any depth, in order.
    pub(in crate::engine) fn strings(&self) -> Vec<Bytes> {
        if let Self::Bulk(bytes) = self {
            vec![bytes.clone()]
        } else {
            self.items().iter().flat_map(Self::strings).collect()
        }
    }

    pub(in crate::engine) fn elements(&self) -> usize {
        if let Self::Array(items) = self { items.iter().map(Self::elements).sum() } else { 1 }
    }

    /// Roughly how many bytes this takes to deliver.
    #[inline(always)]
    pub fn weight(&self) -> u64 {
        ELEMENT_OVERHEAD_BYTES
            + match self {
                Self::Bulk(bytes) => bytes.len() as u64,
                Self::Text(text) | Self::Status(Cow::Owned(text)) => text.len() as u64,
                Self::Error(error) => error.printed_bytes(),
                Self::Array(items) => Self::total_weight(items),
                Self::Resp3(reply) => reply.text().len() as u64 + Self::total_weight(reply.items()),
                _ => 0,
            }
    }

    #[inline(never)]
    fn total_weight(items: &[Self]) -> u64 {
        items.iter().map(Self::weight).sum()
    }

    /// The length of each piece in which Redis would add it to a client's output.
    pub(in crate::engine) fn measure_pieces(&self, piece: &mut impl FnMut(u64)) {
        let mut bulk = |len: usize| [header_bytes(len), len as u64, 2].into_iter().for_each(&mut *piece);
        match self {
            Self::Bulk(bytes) => bulk(bytes.len()),
            Self::Text(text) => bulk(text.len()),
            Self::Array(items) => {
                piece(header_bytes(items.len()));
                items.iter().for_each(|item| item.measure_pieces(piece));
            }
            Self::Resp3(reply) if !reply.items().is_empty() => {
                piece(header_bytes(reply.items().len()));
                reply.items().iter().for_each(|item| item.measure_pieces(piece));
            }
            _ => {
                let mut line = Vec::new();
                self.encode(&mut line);
                piece(line.len() as u64);
            }
        }
    }

    /// Appends it as it goes on the wire.
    pub fn encode(&self, out: &mut Vec<u8>) {
        let mut bulk = |bytes: &[u8]| {
            write_count(out, "$", bytes.len());
            write_line(out, "", bytes);
        };
        match self {
            Self::Bulk(bytes) => bulk(bytes),
            Self::Text(text) => bulk(text.as_bytes()),
            Self::Status(text) => write_line(out, "+", text.as_bytes()),
            Self::Error(error) => write_line(out, "-", error.to_string().replace(['\r', '\n'], " ").as_bytes()),
            Self::Integer(number) => write_line(out, ":", itoa::Buffer::new().format(*number).as_bytes()),
            Self::Nil => write_line(out, "$", b"-1"),
            Self::NilArray => write_line(out, "*", b"-1"),
            Self::Array(items) => write_count(out, "*", items.len()),
            Self::Resp3(reply) => reply.encode_head(out),
            Self::Later | Self::Unsaid => {}
        }
        self.items().iter().for_each(|item| item.encode(out));
    }
}

/// The line that gives a string's length or an array's.
pub(in crate::engine) fn header_bytes(count: usize) -> u64 {
    4 + u64::from(count.checked_ilog10().unwrap_or(0))
}

pub(super) fn write_count(out: &mut Vec<u8>, kind: &str, count: usize) {
    write_line(out, kind, itoa::Buffer::new().format(count).as_bytes());
}

pub(super) fn write_line(out: &mut Vec<u8>, kind: &str, content: &[u8]) {
    for part in [kind.as_bytes(), content, b"\r\n"] {
        out.extend_from_slice(part);
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self::Error(Box::new(error))
    }
}

impl From<i64> for Reply {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<usize> for Reply {
    fn from(count: usize) -> Self {
        Self::Integer(count as i64)
    }
}

impl From<bool> for Reply {
    fn from(yes: bool) -> Self {
        Self::Integer(yes.into())
    }
}

impl From<Option<Bytes>> for Reply {
    fn from(bytes: Option<Bytes>) -> Self {
        bytes.map_or(Self::Nil, Self::Bulk)
    }
}
