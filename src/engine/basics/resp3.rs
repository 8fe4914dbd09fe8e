//! The kinds of reply that only RESP3 has.

use super::reply::{write_count, write_line};
use crate::engine::{Bytes, Reply};

#[derive(Clone, Debug, PartialEq)]
pub enum Resp3 {
    Null,
    Boolean(bool),
    /// As it is written, like the next.
    Double(Bytes),
    BigNumber(Bytes),
    /// Three letters for the format, a colon, and the text.
    Verbatim(Bytes),
    /// Names and values in turn.
    Map(Vec<Reply>),
    Set(Vec<Reply>),
    /// What the server sends without being asked.
    Push(Vec<Reply>),
}

pub const FORMAT_BYTES: usize = "txt:".len();

impl Resp3 {
    pub fn items(&self) -> &[Reply] {
        if let Self::Map(items) | Self::Set(items) | Self::Push(items) = self { items } else { &[] }
    }

    pub fn text(&self) -> &[u8] {
        if let Self::Double(text) | Self::BigNumber(text) | Self::Verbatim(text) = self { text } else { &[] }
    }

    /// Appends all but its items.
    pub(super) fn encode_head(&self, out: &mut Vec<u8>) {
        match self {
            Self::Null => write_line(out, "_", b""),
            Self::Boolean(is_true) => write_line(out, "#", if *is_true { b"t" } else { b"f" }),
            Self::Double(text) => write_line(out, ",", text),
            Self::BigNumber(text) => write_line(out, "(", text),
            Self::Verbatim(text) => {
                write_count(out, "=", text.len());
                write_line(out, "", text);
            }
            Self::Map(items) => write_count(out, "%", items.len() / 2),
            Self::Set(items) => write_count(out, "~", items.len()),
            Self::Push(items) => write_count(out, ">", items.len()),
        }
    }
}

impl From<Resp3> for Reply {
    fn from(reply: Resp3) -> Self {
        Self::Resp3(Box::new(reply))
    }
}

impl Reply {
    /// What needs no knowledge of the command: RESP3 has one nil, and marks text that is meant for people.
    #[inline(never)]
    pub fn into_resp3(self) -> Self {
        match self {
            Self::Nil | Self::NilArray => Resp3::Null.into(),
            Self::Text(text) => Resp3::Verbatim(Bytes::from(["txt:", &text].concat().into_bytes())).into(),
            Self::Array(items) => Self::Array(items.into_iter().map(Self::into_resp3).collect()),
            other => other,
        }
    }

    /// What an older client gets in place of RESP3's kinds.
    pub fn into_resp2(self) -> Self {
        let each = |items: Vec<Self>| Self::Array(items.into_iter().map(Self::into_resp2).collect());
        match self {
            Self::Array(items) => each(items),
            Self::Resp3(reply) => match *reply {
                Resp3::Null => Self::Nil,
                Resp3::Boolean(is_true) => is_true.into(),
                Resp3::Double(text) | Resp3::BigNumber(text) => Self::Bulk(text),
                Resp3::Verbatim(text) => Self::Bulk(Bytes::new(&text[FORMAT_BYTES..])),
                Resp3::Map(items) | Resp3::Set(items) | Resp3::Push(items) => each(items),
            },
            other => other,
        }
    }
}
