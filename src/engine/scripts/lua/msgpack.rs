//! The table `cmsgpack`.

use super::budget::spend;
use super::guards::STACK_VALUES;
use super::values::{Returned, Values};
use rilua::vm::state::LuaState;
use rilua::{LuaResult, Val, runtime_error};
use rmp::Marker;
use rmp::encode::{self, ByteBuf};

/// A table nested deeper is packed as nil, which is also what ends a cycle.
const DEEPEST_PACKED: u32 = 16;
/// Ours, to spare the stack.
const DEEPEST_UNPACKED: u32 = 500;
const VALUE_STEPS: usize = 8;

pub fn pack(lua: &mut LuaState) -> Returned {
    if lua.args().is_empty() {
        return Err(lua.arg_error(0, "MessagePack pack needs input."));
    }
    let mut out = ByteBuf::new();
    lua.args().iter().try_for_each(|&value| write(lua, value, 0, &mut out))?;
    lua.give_text(out.as_slice())
}

fn write(lua: &LuaState, value: Val, depth: u32, out: &mut ByteBuf) -> LuaResult<()> {
    spend(VALUE_STEPS + lua.bytes(value).len() / 2)?;
    // Writing to memory cannot fail.
    match value {
        Val::Bool(is_true) => _ = encode::write_bool(out, is_true),
        Val::Num(number) if number.fract() == 0.0 && (i64::MIN as f64..i64::MAX as f64).contains(&number) => {
            _ = encode::write_sint(out, number as i64);
        }
        Val::Num(number) if f64::from(number as f32) == number => _ = encode::write_f32(out, number as f32),
        Val::Num(number) => _ = encode::write_f64(out, number),
        Val::Str(_) => {
            _ = encode::write_str_len(out, lua.bytes(value).len() as u32);
            out.as_mut_vec().extend(lua.bytes(value));
        }
        Val::Table(_) if depth < DEEPEST_PACKED => {
            let entries = lua.entries(value);
            let items: Vec<_> = (1..=entries.len() as i64).map(|index| lua.item(value, index)).collect();
            let parts = if items.contains(&Val::Nil) {
                _ = encode::write_map_len(out, entries.len() as u32);
                entries.into_iter().flat_map(<[Val; 2]>::from).collect()
            } else {
                _ = encode::write_array_len(out, items.len() as u32);
                items
            };
            parts.into_iter().try_for_each(|part| write(lua, part, depth + 1, out))?;
        }
        _ => _ = encode::write_nil(out),
    }
    Ok(())
}

pub fn unpack(lua: &mut LuaState) -> Returned {
    unpack_some(lua, 0, 0)
}

pub fn unpack_one(lua: &mut LuaState) -> Returned {
    unpack_some(lua, 1, lua.opt_integer(2, 0)?)
}

pub fn unpack_limit(lua: &mut LuaState) -> Returned {
    unpack_some(lua, lua.check_integer(2)?, lua.opt_integer(3, 0)?)
}

/// With a limit or an offset, the results begin with where to go on, or -1 at the end.
fn unpack_some(lua: &mut LuaState, limit: i64, offset: i64) -> Returned {
    let (bytes, takes_all) = (lua.check_string(1)?, limit == 0 && offset == 0);
    if offset < 0 || limit < 0 {
        let len = bytes.len();
        return Err(runtime_error(format!("Invalid request to unpack with offset of {offset} and limit of {len}.")));
    }
    let rest = usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..));
    let too_far = || runtime_error(format!("Start offset {offset} greater than input length {}.", bytes.len()));
    let (mut rest, mut values) = (rest.ok_or_else(too_far)?, Vec::new());
    while !rest.is_empty() && (takes_all || (values.len() as i64) < limit) {
        values.push(read(lua, &mut rest, if values.len() < STACK_VALUES { 0 } else { DEEPEST_UNPACKED })?);
    }
    if !takes_all {
        values.insert(0, Val::Num(if rest.is_empty() { -1.0 } else { (bytes.len() - rest.len()) as f64 }));
    }
    lua.give(&values)
}

fn take<'a>(rest: &mut &'a [u8], count: u64) -> LuaResult<&'a [u8]> {
    let taken = usize::try_from(count).ok().and_then(|count| rest.split_off(..count));
    taken.ok_or_else(|| runtime_error("Missing bytes in input."))
}

fn unsigned(rest: &mut &[u8], size: u64) -> LuaResult<u64> {
    Ok(take(rest, size)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

fn read(lua: &mut LuaState, rest: &mut &[u8], depth: u32) -> LuaResult<Val> {
    spend(VALUE_STEPS)?;
    if depth >= DEEPEST_UNPACKED {
        return Err(runtime_error(
            "stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)",
        ));
    }
    let marker = Marker::from_u8(take(rest, 1)?[0]);
    let size = match marker {
        Marker::U8 | Marker::I8 | Marker::Str8 => 1,
        Marker::U16 | Marker::I16 | Marker::Str16 | Marker::Array16 | Marker::Map16 => 2,
        Marker::U32 | Marker::I32 | Marker::F32 | Marker::Str32 | Marker::Array32 | Marker::Map32 => 4,
        Marker::U64 | Marker::I64 | Marker::F64 => 8,
        _ => 0,
    };
    let number = match marker {
        Marker::FixPos(small) | Marker::FixStr(small) | Marker::FixArray(small) | Marker::FixMap(small) => small.into(),
        _ => unsigned(rest, size)?,
    };
    let mut next = || read(lua, rest, depth + 1);
    let entries: LuaResult<Vec<_>> = match marker {
        Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
            (1..=number).map(|index| Ok((Val::Num(index as f64), next()?))).collect()
        }
        Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => (0..number).map(|_| Ok((next()?, next()?))).collect(),
        Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => return Ok(lua.text(take(rest, number)?)),
        _ => return plain(marker, number, size).ok_or_else(|| runtime_error("Bad data format in input.")),
    };
    lua.table(&entries?)
}

fn plain(marker: Marker, bits: u64, size: u64) -> Option<Val> {
    Some(Val::Num(match marker {
        Marker::Null => return Some(Val::Nil),
        Marker::True | Marker::False => return Some(Val::Bool(marker == Marker::True)),
        Marker::FixNeg(small) => small.into(),
        Marker::FixPos(_) | Marker::U8 | Marker::U16 | Marker::U32 | Marker::U64 => bits as f64,
        Marker::I8 | Marker::I16 | Marker::I32 | Marker::I64 => {
            ((bits << (64 - 8 * size)).cast_signed() >> (64 - 8 * size)) as f64
        }
        Marker::F32 => f32::from_bits(bits as u32).into(),
        Marker::F64 => f64::from_bits(bits),
        _ => return None,
    }))
}
