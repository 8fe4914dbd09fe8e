//! The kinds of value a setting can take: how each is read, checked and shown.

use super::EventFlags;
use crate::engine::basics::number::{parse_integer, parse_memory};
use crate::engine::evict::policy::Policy;

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Switch,
    Integer(i64, i64),
    /// Any non-negative integer is accepted, and quietly moved into this range.
    Clamped(i64, i64),
    Memory(u64),
    /// Any size but 0 is accepted, and quietly raised to this.
    MemoryAtLeast(i64),
    /// A percentage of `maxmemory` is stored as a negative number.
    MemoryOrPercent,
    Choice(&'static [&'static str]),
    /// With the names, or the letters, that this server takes.
    Policy(&'static [&'static str]),
    Events(&'static str),
    /// Too many numbers for this table: see `BufferLimits`.
    BufferLimits,
    /// A list, which `Config` keeps apart too.
    SaveRules,
    /// Set at start-up only.
    Immutable,
}

impl Kind {
    /// The words it accepts, if it takes words.
    pub fn choices(self) -> &'static [&'static str] {
        match self {
            Self::Switch => &["no", "yes"],
            Self::Choice(names) | Self::Policy(names) => names,
            _ => &[],
        }
    }

    pub(super) fn parse(self, text: &[u8]) -> Result<i64, String> {
        let choice =
            || self.choices().iter().position(|name| text.eq_ignore_ascii_case(name.as_bytes())).map(|at| at as i64);
        let out_of_range = |min, max| format!("argument must be between {min} and {max} inclusive");
        match self {
            Self::Switch => choice().ok_or_else(|| "argument must be 'yes' or 'no'".into()),
            Self::Choice(names) => {
                choice().ok_or_else(|| format!("argument(s) must be one of the following: {}", names.join(", ")))
            }
            Self::Policy(names) => {
                let name = names[Self::Choice(names).parse(text)? as usize];
                Ok(Policy::of_any_version().position(|policy| policy.name() == name).unwrap_or(0) as i64)
            }
            Self::Integer(min, max) => match parse_integer(text) {
                Some(number) if (min..=max).contains(&number) => Ok(number),
                Some(_) => Err(out_of_range(min, max)),
                None => Err("argument couldn't be parsed into an integer".into()),
            },
            Self::Clamped(min, max) => Ok(Self::Integer(0, i32::MAX.into()).parse(text)?.clamp(min, max)),
            Self::Memory(max) => match parse_memory(text) {
                Some(bytes) if bytes <= max => Ok(bytes.pack()),
                Some(_) => Err(out_of_range(0, max.pack())),
                None => Err("argument must be a memory value".into()),
            },
            Self::MemoryAtLeast(least) => match Self::Memory(u64::MAX).parse(text)? {
                ..=0 => Err(out_of_range(1, i64::MAX)),
                bytes => Ok(bytes.max(least)),
            },
            Self::MemoryOrPercent => match (parse_memory(text), text.strip_suffix(b"%").and_then(parse_integer)) {
                (Some(bytes), _) => bytes.try_into().map_err(|_| out_of_range(0, i64::MAX)),
                (_, Some(percent @ 0..=100)) => Ok(-percent),
                (_, Some(101..)) => Err("percentage argument must be less or equal to 100".into()),
                _ => Err("argument must be a memory or percent value".into()),
            },
            Self::Events(known) => EventFlags::parse(text, known)
                .map(Stored::pack)
                .ok_or_else(|| format!("Invalid event class character. Use '{known}'.")),
            Self::Immutable | Self::BufferLimits | Self::SaveRules => Err("can't set immutable config".into()),
        }
    }

    pub(super) fn show(self, value: i64) -> String {
        match self {
            Self::Switch | Self::Choice(_) => self.choices()[value as usize].into(),
            Self::Memory(_) => u64::unpack(value).to_string(),
            Self::MemoryOrPercent if value < 0 => format!("{}%", -value),
            Self::Policy(_) => Policy::unpack(value).name().into(),
            Self::Events(known) => EventFlags::unpack(value).letters(known),
            _ => value.to_string(),
        }
    }
}

/// A field of `Config` as one number, so that a single table can describe fields of every type.
pub(super) trait Stored {
    fn pack(self) -> i64;
    fn unpack(value: i64) -> Self;
}

macro_rules! stored {
    ($($type:ty: |$field:ident| $pack:expr, |$value:ident| $unpack:expr;)*) => {$(
        impl Stored for $type {
            fn pack(self) -> i64 {
                let $field = self;
                $pack
            }

            fn unpack($value: i64) -> Self {
                $unpack
            }
        }
    )*};
}

stored! {
    bool: |field| field.into(), |value| value != 0;
    u32: |field| field.into(), |value| value as u32;
    u64: |field| field as i64, |value| value as u64;
    i64: |field| field, |value| value;
    Policy: |field| field as i64, |value| Policy::of_any_version().nth(value as usize).unwrap_or(Policy::NoEviction);
    EventFlags: |field| field.0.into(), |value| EventFlags(value as u32);
}
