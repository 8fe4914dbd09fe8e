//! Replies as Lua's values, and back.

use super::budget::{BYTES_PER_STEP, spend};
use super::values::Values;
use super::{SERVER, one_line};
use crate::engine::basics::error::echo;
use crate::engine::basics::number::shortest;
use crate::engine::basics::resp3::{FORMAT_BYTES, Resp3};
use crate::engine::{Bytes, Error, Reply};
use rilua::vm::state::LuaState;
use rilua::{LuaResult, Val, runtime_error};

/// Redis's field for an error that INFO has already counted.
const IS_COUNTED: &str = "ignore_error_stats_update";
/// Ours. Redis gives the same error some thousands of levels down.
const DEEPEST: u32 = 500;
/// With these, no reply within the limit on steps passes the limit on its size.
const ELEMENT_STEPS: usize = 8;
const SPECIAL_STEPS: usize = 40;

pub fn to_lua(lua: &mut LuaState, reply: &Reply) -> LuaResult<Val> {
    let items: Vec<_> = reply.items().iter().map(|item| to_lua(lua, item)).collect::<LuaResult<_>>()?;
    let mut text = |bytes: &[u8]| spend(bytes.len() / BYTES_PER_STEP).map(|()| lua.text(bytes));
    let (name, value) = match reply {
        Reply::Integer(number) => return Ok(Val::Num(*number as f64)),
        Reply::Bulk(bytes) => return text(bytes),
        Reply::Text(words) => return text(words.as_bytes()),
        Reply::Nil | Reply::NilArray | Reply::Later | Reply::Unsaid => return Ok(Val::Bool(false)),
        Reply::Array(_) => return spend(items.len()).map(|()| lua.list(&items)),
        Reply::Status(words) => ("ok", text(words.as_bytes())?),
        Reply::Error(error) => {
            let words = text(error.to_string().as_bytes())?;
            return Ok(lua.record(&[("err", words), (IS_COUNTED, Val::Bool(true))]));
        }
        Reply::Resp3(reply) => match &**reply {
            Resp3::Null => return Ok(Val::Nil),
            Resp3::Boolean(is_true) => return Ok(Val::Bool(*is_true)),
            Resp3::Double(digits) => ("double", Val::Num(digits.text().parse().unwrap_or(f64::NAN))),
            Resp3::BigNumber(digits) => ("big_number", text(digits)?),
            Resp3::Verbatim(whole) => {
                let parts = [("format", text(&whole[..FORMAT_BYTES - 1])?), ("string", text(&whole[FORMAT_BYTES..])?)];
                ("verbatim_string", lua.record(&parts))
            }
            Resp3::Map(_) => ("map", lua.table(&items.chunks(2).map(|pair| (pair[0], pair[1])).collect::<Vec<_>>())?),
            Resp3::Set(_) | Resp3::Push(_) => {
                ("set", lua.table(&items.iter().map(|&item| (item, Val::Bool(true))).collect::<Vec<_>>())?)
            }
        },
    };
    spend(items.len()).map(|()| lua.record(&[(name, value)]))
}

/// It counts in INFO, unless `table` says that it has.
pub fn error(lua: &mut LuaState, table: Val, text: &str) -> Reply {
    let is_new = !lua.field(table, IS_COUNTED).is_truthy();
    SERVER.with(|server| server.stats.error_replies += u64::from(is_new));
    Error::Coded(one_line(text)).into()
}

pub fn from_lua(lua: &mut LuaState, value: Val) -> LuaResult<Reply> {
    convert(lua, value, 0)
}

fn convert(lua: &mut LuaState, value: Val, depth: u32) -> LuaResult<Reply> {
    spend(ELEMENT_STEPS + lua.bytes(value).len() / 3)?;
    Ok(match value {
        Val::Str(_) => Reply::Bulk(Bytes::new(lua.bytes(value))),
        // As C casts it on the machines that Redis mostly runs on.
        Val::Num(number) => Reply::Integer(if number.abs() < i64::MAX as f64 { number as i64 } else { i64::MIN }),
        Val::Bool(is_true) if SERVER.with(|server| server.clients.script_speaks_resp3) == Some(true) => {
            Resp3::Boolean(is_true).into()
        }
        Val::Bool(true) => Reply::Integer(1),
        Val::Table(_) if depth > DEEPEST => return Err(runtime_error("reached lua stack limit")),
        Val::Table(_) => match special(lua, value, depth)? {
            Some(reply) => reply,
            None => {
                let items: Vec<_> =
                    (1..).map(|index| lua.item(value, index)).take_while(|item| !item.is_nil()).collect();
                Reply::Array(convert_each(lua, items, depth)?)
            }
        },
        _ => Resp3::Null.into(),
    })
}

fn convert_each(lua: &mut LuaState, values: Vec<Val>, depth: u32) -> LuaResult<Vec<Reply>> {
    values.into_iter().map(|value| convert(lua, value, depth + 1)).collect()
}

fn text_field(lua: &mut LuaState, table: Val, name: &str) -> LuaResult<Option<Vec<u8>>> {
    let text = lua.field(table, name);
    spend(lua.bytes(text).len() / 3)?;
    Ok(matches!(text, Val::Str(_)).then(|| lua.bytes(text).to_vec()))
}

/// A table with one of these fields stands for another kind of reply.
fn special(lua: &mut LuaState, table: Val, depth: u32) -> LuaResult<Option<Reply>> {
    if lua.raw(table).is_none_or(|table| table.hash_size() == 0) {
        return Ok(None);
    }
    spend(SPECIAL_STEPS)?;
    let flat = |text: &[u8]| echo(text, usize::MAX);
    let verbatim = lua.field(table, "verbatim_string");
    Ok(Some(if let Some(text) = text_field(lua, table, "err")? {
        error(lua, table, &String::from_utf8_lossy(&text))
    } else if let Some(text) = text_field(lua, table, "ok")? {
        Reply::Status(flat(&text).into())
    } else if let Val::Num(number) = lua.field(table, "double") {
        Resp3::Double(if number.is_nan() { "nan".into() } else { shortest(number) }).into()
    } else if let Some(digits) = text_field(lua, table, "big_number")? {
        Resp3::BigNumber(Bytes::new(flat(&digits).as_bytes())).into()
    } else if let Some((format, text)) = text_field(lua, verbatim, "format")?.zip(text_field(lua, verbatim, "string")?)
    {
        let format = format.into_iter().chain([b' '; FORMAT_BYTES]).take(FORMAT_BYTES - 1);
        Resp3::Verbatim(format.chain([b':']).chain(text).collect::<Vec<_>>().into()).into()
    } else if let map @ Val::Table(_) = lua.field(table, "map") {
        Resp3::Map(convert_each(lua, lua.entries(map).into_iter().flat_map(<[Val; 2]>::from).collect(), depth)?).into()
    } else if let set @ Val::Table(_) = lua.field(table, "set") {
        Resp3::Set(convert_each(lua, lua.entries(set).into_iter().map(|(member, _)| member).collect(), depth)?).into()
    } else {
        return Ok(None);
    }))
}
