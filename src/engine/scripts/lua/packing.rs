//! The table `struct`, with the sizes that C has on a 64-bit machine.

use super::budget::spend;
use super::guards::STACK_VALUES;
use super::values::{Returned, Values};
use rilua::vm::state::LuaState;
use rilua::{LuaResult, Val, runtime_error};

const WIDEST_INTEGER: usize = 32;
const WIDEST_ALIGNMENT: usize = 8;

/// One letter of a format that stands for bytes.
struct Field {
    letter: u8,
    size: usize,
    alignment: usize,
    is_big_endian: bool,
}

impl Field {
    fn padding_at(&self, offset: usize) -> usize {
        let alignment = if self.letter == b'c' { 1 } else { self.size.clamp(1, self.alignment) };
        offset.wrapping_neg() & (alignment - 1)
    }

    /// To the low byte first, or back.
    fn turned(&self, bytes: &[u8]) -> Vec<u8> {
        if self.is_big_endian { bytes.iter().rev().copied().collect() } else { bytes.to_vec() }
    }
}

fn fields(lua: &LuaState) -> LuaResult<Vec<Field>> {
    let format = lua.check_string(1)?;
    spend(format.len())?;
    let (mut rest, mut fields, mut alignment, mut is_big_endian) = (&format[..], Vec::new(), 1, false);
    while let Some(&letter) = rest.split_off_first() {
        let mut count = |usual: usize| match rest.iter().take_while(|byte| byte.is_ascii_digit()).count() {
            0 => Ok(usual),
            len => {
                let number = str::from_utf8(rest.split_off(..len).unwrap_or_default())
                    .ok()
                    .and_then(|it| it.parse::<i32>().ok());
                number.map(|number| number as usize).ok_or_else(|| runtime_error("integral size overflow"))
            }
        };
        let size = match letter {
            b'b' | b'B' | b'x' => 1,
            b'h' | b'H' => 2,
            b'f' => 4,
            b'l' | b'L' | b'T' | b'd' => 8,
            b'i' | b'I' => count(4)?,
            b'c' => count(1)?,
            b's' => 0,
            b'!' => {
                alignment = count(WIDEST_ALIGNMENT)?;
                if !alignment.is_power_of_two() {
                    return Err(runtime_error(format!("alignment {alignment} is not a power of 2")));
                }
                continue;
            }
            b'<' | b'>' | b' ' => {
                is_big_endian = letter == b'>' || (letter == b' ' && is_big_endian);
                continue;
            }
            _ => return Err(lua.arg_error(1, &format!("invalid format option '{}'", char::from(letter)))),
        };
        if letter != b'c' && size > WIDEST_INTEGER {
            return Err(runtime_error(format!("integral size {size} is larger than limit of {WIDEST_INTEGER}")));
        }
        fields.push(Field { letter, size, alignment, is_big_endian });
    }
    Ok(fields)
}

pub fn size(lua: &mut LuaState) -> Returned {
    let mut total = 0usize;
    for field in fields(lua)? {
        match (field.letter, field.size) {
            (b's', _) => return Err(lua.arg_error(1, "option 's' has no fixed size")),
            (b'c', 0) => return Err(lua.arg_error(1, "option 'c0' has no fixed size")),
            _ => total = total.saturating_add(field.padding_at(total) + field.size),
        }
    }
    lua.give(&[Val::Num(total as f64)])
}

pub fn pack(lua: &mut LuaState) -> Returned {
    let (mut out, mut arg) = (Vec::new(), 1);
    for field in fields(lua)? {
        out.resize(out.len() + field.padding_at(out.len()), 0);
        arg += usize::from(field.letter != b'x');
        out.extend(match field.letter {
            b'x' => vec![0],
            b'f' => field.turned(&(lua.check_number(arg)? as f32).to_le_bytes()),
            b'd' => field.turned(&lua.check_number(arg)?.to_le_bytes()),
            b's' => [lua.check_string(arg)?, vec![0]].concat(),
            b'c' => {
                let text = lua.check_string(arg)?;
                let part = text.get(..if field.size == 0 { text.len() } else { field.size });
                part.ok_or_else(|| lua.arg_error(arg + 1, "string too short"))?.to_vec()
            }
            _ => {
                let number = lua.check_number(arg)?;
                let mut bytes =
                    if number < 0.0 { (number as i64).cast_unsigned() } else { number as u64 }.to_le_bytes().to_vec();
                bytes.resize(field.size, 0);
                field.turned(&bytes)
            }
        });
    }
    lua.give_text(&out)
}

/// The last result is the place after what was read.
pub fn unpack(lua: &mut LuaState) -> Returned {
    let (data, start, mut values) = (lua.check_string(2)?, lua.opt_integer(3, 1)?, Vec::<Val>::new());
    if start == 0 {
        return Err(lua.arg_error(3, "offset must be 1 or greater"));
    }
    let mut at = usize::try_from(start - 1).unwrap_or(usize::MAX);
    for field in fields(lua)? {
        at = at.saturating_add(field.padding_at(at));
        let size = match (field.letter, field.size) {
            (b'c', 0) => {
                values.pop().and_then(Val::as_number).map(|len| len as usize).ok_or("format 'c0' needs a previous size")
            }
            (b's', _) if at <= data.len() => {
                data[at..].iter().position(|&byte| byte == 0).ok_or("unfinished string in data")
            }
            (_, size) => Ok(size),
        };
        let size = size.map_err(runtime_error)?;
        let bytes = data.get(at..).and_then(|rest| rest.get(..size));
        let bytes = bytes.ok_or_else(|| lua.arg_error(2, "data string too short"))?;
        at += size + usize::from(field.letter == b's');
        match field.letter {
            _ if values.len() >= STACK_VALUES => return Err(runtime_error("stack overflow (too many results)")),
            b'x' => {}
            b'c' | b's' => values.push(lua.text(bytes)),
            letter => values.push(Val::Num(number(letter, &field.turned(bytes)))),
        }
    }
    values.push(Val::Num(at as f64 + 1.0));
    lua.give(&values)
}

/// From bytes with the low one first.
fn number(letter: u8, bytes: &[u8]) -> f64 {
    let bits = bytes.iter().rev().fold(0, |bits: u64, &byte| bits << 8 | u64::from(byte));
    let spare_bits = 64 - 8 * bytes.len().clamp(1, 8);
    match letter {
        b'f' => f32::from_bits(bits as u32).into(),
        b'd' => f64::from_bits(bits),
        _ if letter.is_ascii_lowercase() => ((bits << spare_bits).cast_signed() >> spare_bits) as f64,
        _ => bits as f64,
    }
}
