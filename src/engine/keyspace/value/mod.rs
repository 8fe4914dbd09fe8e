//! The values that keys hold, each in the encoding Redis would choose and at the size Redis would allocate.
//!
//! They may touch `dict`, `storage`, `allocation`, `config` and `basics`.

mod fields;
mod list;
mod listpack;
mod members;
mod order;
mod picks;
mod sizes;
mod string;

pub use list::{End, List};
pub use members::{Encoding, Kind, Member, Members};
pub(super) use order::Order;
pub use string::{EMBEDDED_MAX_BYTES, SHARED_INTEGERS, StringValue};

use crate::engine::Bytes;
use crate::engine::basics::cost::Meter;
use crate::engine::basics::random::Random;
use crate::engine::config::Config;
use crate::engine::version::Version;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    String(StringValue),
    List(Rc<List>),
    /// A hash, a set or a sorted set.
    Members(Rc<Members>),
}

/// What changing a value may need from the server that holds it.
pub struct Tools<'a> {
    pub config: &'a Config,
    pub meter: &'a mut Meter,
    pub random: &'a mut Random,
}

impl Default for Value {
    fn default() -> Self {
        Self::String(StringValue::Integer(0))
    }
}

impl Value {
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::String(_) => "string",
            Self::List(_) => "list",
            Self::Members(members) => members.kind().name(),
        }
    }

    pub fn encoding(&self) -> &'static str {
        match self {
            Self::String(string) => string.encoding(),
            Self::List(list) => list.encoding(),
            Self::Members(members) => members.encoding_name(),
        }
    }

    /// Its share of `used_memory`. This is asked on every write, so it must not walk the value.
    #[inline(always)]
    pub fn allocated_bytes(&self) -> u64 {
        match self {
            Self::String(string) => string.allocated_bytes(),
            Self::List(list) => list.allocated_bytes(),
            Self::Members(members) => members.allocated_bytes(),
        }
    }

    /// Its share of MEMORY USAGE, which extrapolates from `samples` elements.
    pub fn reported_bytes(&self, samples: u64, version: Version) -> u64 {
        match self {
            Self::String(string) => string.reported_bytes(version),
            Self::List(list) => list.reported_bytes(samples, version),
            Self::Members(members) => members.reported_bytes(samples),
        }
    }

    /// About what it takes in this process, beyond its key's entry.
    #[inline(always)]
    pub fn real_bytes(&self) -> u64 {
        match self {
            Self::String(string) => string.real_bytes(),
            Self::List(list) => list.real_bytes(),
            Self::Members(members) => members.real_bytes(),
        }
    }

    /// Whether dropping it would free anything in this process.
    pub fn is_on_heap(&self) -> bool {
        match self {
            Self::String(StringValue::Embedded(bytes) | StringValue::Raw { bytes, .. }) => bytes.is_on_heap(),
            Self::String(_) => false,
            _ => true,
        }
    }

    /// The number of allocations to free, by which Redis decides whether to free in the background.
    pub fn free_effort(&self) -> u64 {
        match self {
            Self::String(_) => 1,
            Self::List(list) => list.free_effort(),
            Self::Members(members) => members.free_effort(),
        }
    }

    /// Modelled time to free it, beyond the price of deleting any key.
    pub fn free_ns(&self) -> u64 {
        match self {
            Self::String(_) => 0,
            Self::List(list) => list.free_ns(),
            Self::Members(members) => members.free_ns(),
        }
    }

    /// The value that COPY makes.
    pub fn duplicate(&self) -> Self {
        match self {
            Self::String(string) => Self::String(string.duplicate()),
            Self::List(_) => self.clone(),
            Self::Members(members) => Self::Members(Rc::new(members.duplicate())),
        }
    }

    /// Bytes in a string, or elements in a collection.
    pub fn length(&self) -> usize {
        match self {
            Self::String(string) => string.bytes().len(),
            Self::List(list) => list.len(),
            Self::Members(members) => members.len(),
        }
    }

    /// The first `max` elements, for display: a string whole, a hash's fields, or a list's or set's members.
    pub fn preview(&self, max: usize) -> Vec<Bytes> {
        match self {
            Self::String(string) => vec![string.bytes(); max.min(1)],
            Self::List(list) => list.slice(0..max.min(list.len())),
            Self::Members(members) => members.first(max).into_iter().map(|id| members[id].name.clone()).collect(),
        }
    }

    /// A hash, a set or a sorted set.
    pub fn as_members(&self) -> Option<&Members> {
        if let Self::Members(members) = self { Some(members) } else { None }
    }

    /// Of a hash's fields.
    pub fn earliest_deadline_ms(&self) -> Option<i64> {
        self.as_members()?.earliest_deadline_ms()
    }

    pub fn filed_under_ms(&self) -> Option<i64> {
        self.as_members()?.filed_under_ms()
    }

    pub fn as_string(&self) -> Option<&StringValue> {
        match self {
            Self::String(string) => Some(string),
            _ => None,
        }
    }

    pub fn as_string_mut(&mut self) -> Option<&mut StringValue> {
        match self {
            Self::String(string) => Some(string),
            _ => None,
        }
    }

    /// Which shared integer object this is, if it is one.
    pub fn shared_integer(&self) -> Option<usize> {
        match self {
            Self::String(StringValue::Shared(number)) => Some(usize::from(*number)),
            _ => None,
        }
    }
}
