//! The values that keys hold, each in the encoding Redis would choose and at the size Redis would allocate.

mod string;

pub use string::{SHARED_INTEGERS, StringValue};

use super::config::Config;
use super::cost::Meter;
use super::random::{Random, Seed};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    String(StringValue),
}

/// What changing a value may need from the server that holds it.
pub struct Tools<'a> {
    pub config: &'a Config,
    pub meter: &'a mut Meter,
    pub random: &'a mut Random,
    pub hash_seed: Seed,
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
        }
    }

    pub fn encoding(&self) -> &'static str {
        match self {
            Self::String(string) => string.encoding(),
        }
    }

    /// Its share of `used_memory`. This is asked on every write, so it must not walk the value.
    pub fn allocated_bytes(&self) -> u64 {
        match self {
            Self::String(string) => string.allocated_bytes(),
        }
    }

    /// Its share of MEMORY USAGE, which extrapolates from `samples` elements.
    pub fn reported_bytes(&self, _samples: u64) -> u64 {
        match self {
            Self::String(string) => string.reported_bytes(),
        }
    }

    /// About what it takes in this process, beyond its key's entry.
    pub fn real_bytes(&self) -> u64 {
        match self {
            Self::String(string) => string.real_bytes(),
        }
    }

    /// The number of allocations to free, by which Redis decides whether to free in the background.
    pub fn free_effort(&self) -> u64 {
        match self {
            Self::String(_) => 1,
        }
    }

    /// Modelled time to free it, beyond the price of deleting any key.
    pub fn free_ns(&self) -> u64 {
        match self {
            Self::String(_) => 0,
        }
    }

    /// The value that COPY makes.
    pub fn duplicate(&self) -> Self {
        match self {
            Self::String(string) => Self::String(string.duplicate()),
        }
    }

    /// Bytes in a string, or elements in a collection.
    pub fn length(&self) -> usize {
        match self {
            Self::String(string) => string.bytes().len(),
        }
    }

    pub fn as_string(&self) -> Option<&StringValue> {
        match self {
            Self::String(string) => Some(string),
        }
    }

    pub fn as_string_mut(&mut self) -> Option<&mut StringValue> {
        match self {
            Self::String(string) => Some(string),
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
