//! The table `bit`: operations on the low 32 bits of a number.

use super::values::{Returned, Values};
use rilua::vm::state::LuaState;
use rilua::{LuaResult, Val};

/// Adding this leaves a number, rounded to even, in the low bits of the sum.
const ALIGNER: f64 = (3u64 << 51) as f64;

fn bits(lua: &LuaState, number: usize) -> LuaResult<u32> {
    Ok((lua.check_number(number)? + ALIGNER).to_bits() as u32)
}

fn give(lua: &mut LuaState, bits: u32) -> Returned {
    lua.give(&[Val::Num(bits.cast_signed().into())])
}

pub fn unary(lua: &mut LuaState, operation: fn(u32) -> u32) -> Returned {
    give(lua, operation(bits(lua, 1)?))
}

pub fn fold(lua: &mut LuaState, operation: fn(u32, u32) -> u32) -> Returned {
    let mut others = (2..=lua.args().len()).rev();
    let result = others.try_fold(bits(lua, 1)?, |sum, number| bits(lua, number).map(|bits| operation(sum, bits)))?;
    give(lua, result)
}

pub fn shift(lua: &mut LuaState, operation: fn(u32, u32) -> u32) -> Returned {
    give(lua, operation(bits(lua, 1)?, bits(lua, 2)?))
}

/// A negative count of digits asks for capitals.
pub fn tohex(lua: &mut LuaState) -> Returned {
    let digits = format!("{:08x}", bits(lua, 1)?);
    let count = if lua.args().len() < 2 { 8 } else { bits(lua, 2)?.cast_signed() };
    let digits = &digits[8 - count.unsigned_abs().min(8) as usize..];
    lua.give_text(if count < 0 { digits.to_ascii_uppercase() } else { digits.to_owned() }.as_bytes())
}
