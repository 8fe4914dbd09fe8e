//! Standard functions whose work one call could make endless. Each is counted before it is done.

use super::budget::{self, BYTES_PER_STEP, afford, spend};
use super::values::{Returned, Values};
use rilua::stdlib::{base, string, table};
use rilua::vm::state::LuaState;
use rilua::{LuaResult, RustFn, Val, runtime_error};
use std::ops::Range;

/// Lua's own limit on the values that a library function holds at once.
pub const STACK_VALUES: usize = 8000;
const COROUTINE_STEPS: usize = 256;
const COMPARISON_STEPS: usize = 4;

fn table_len(lua: &LuaState) -> LuaResult<i64> {
    let table = lua.raw(lua.arg(1)).ok_or_else(|| lua.type_error(1, "table"))?;
    Ok(table.len(&lua.gc.string_arena) as i64)
}

/// Lua takes digits in a string for a number, as it must for ARGV, but the interpreter's table functions do not.
fn position(lua: &mut LuaState, number: usize, otherwise: i64) -> LuaResult<i64> {
    let position = i64::from(lua.opt_integer(number, otherwise)? as i32);
    if number <= lua.args().len() {
        lua.stack_set(lua.base + number - 1, Val::Num(position as f64));
    }
    Ok(position)
}

fn distance(from: i64, to: i64) -> usize {
    usize::try_from((to - from).max(0)).unwrap_or(usize::MAX)
}

/// C reads a number only as far as a NUL byte.
pub fn tonumber(lua: &mut LuaState) -> Returned {
    if let Some(end) = lua.bytes(lua.arg(1)).iter().position(|&byte| byte == 0) {
        let start = lua.bytes(lua.arg(1))[..end].to_vec();
        let text = lua.text(&start);
        lua.stack_set(lua.base, text);
    }
    base::lua_tonumber(lua)
}

pub fn unpack(lua: &mut LuaState) -> Returned {
    let len = table_len(lua)?;
    if distance(position(lua, 2, 1)?, position(lua, 3, len)? + 1).saturating_add(lua.args().len()) > STACK_VALUES {
        return Err(runtime_error("too many results to unpack"));
    }
    base::lua_unpack(lua)
}

pub fn concat(lua: &mut LuaState) -> Returned {
    let (len, separator) = (table_len(lua)?, lua.opt_string(2)?.map_or(0, |text| text.len()));
    let mut bytes = 0;
    for index in position(lua, 3, 1)?..=position(lua, 4, len)? {
        let item = lua.item(lua.arg(1), index);
        if !matches!(item, Val::Str(_) | Val::Num(_)) {
            let kind = item.type_name();
            return Err(runtime_error(format!("invalid value ({kind}) at index {index} in table for 'concat'")));
        }
        bytes += (separator + lua.bytes(item).len().max(BYTES_PER_STEP)) as u64;
    }
    afford(bytes).and_then(|()| table::tab_concat(lua))
}

pub fn insert(lua: &mut LuaState) -> Returned {
    let len = table_len(lua)?;
    let moved = if lua.args().len() == 3 { distance(position(lua, 2, len)?, len) } else { 0 };
    // The interpreter does not count what a table grows by in here.
    lua.gc.gc_state.track_alloc(size_of::<Val>());
    spend(moved).and_then(|()| table::tab_insert(lua))
}

pub fn remove(lua: &mut LuaState) -> Returned {
    let len = table_len(lua)?;
    spend(distance(position(lua, 2, len)?.max(0), len)).and_then(|()| table::tab_remove(lua))
}

pub fn sort(lua: &mut LuaState) -> Returned {
    let len = table_len(lua)?;
    let steps: usize =
        (1..=len).map(|index| COMPARISON_STEPS + lua.bytes(lua.item(lua.arg(1), index)).len() / 64).sum();
    spend(steps.saturating_mul(1 + len.max(1).ilog2() as usize)).and_then(|()| table::tab_sort(lua))
}

pub fn maxn(lua: &mut LuaState) -> Returned {
    spend(lua.entries(lua.arg(1)).len()).and_then(|()| table::tab_maxn(lua))
}

pub fn collectgarbage(lua: &mut LuaState) -> Returned {
    let walked_bytes = if lua.bytes(lua.arg(1)) == b"count" { 0 } else { lua.gc.total_alloc() };
    spend(walked_bytes / BYTES_PER_STEP).and_then(|()| base::lua_collectgarbage(lua))
}

pub fn rep(lua: &mut LuaState) -> Returned {
    let (len, times) = (lua.check_string(1)?.len() as u64, position(lua, 2, 0)?.max(0) as u64);
    if len == 0 {
        return lua.give_text(b"");
    }
    afford(len * times).and_then(|()| string::str_rep(lua))
}

/// The interpreter copies a whole string to look at any of it, which would make a walk along a long one quadratic.
fn subject(lua: &mut LuaState) -> LuaResult<Val> {
    if let text @ Val::Str(_) = lua.arg(1) { Ok(text) } else { lua.check_string(1).map(|digits| lua.text(&digits)) }
}

fn span(len: usize, first: i64, last: i64) -> Range<usize> {
    let from_front = |at: i64| if at < 0 { at.saturating_add(len as i64 + 1) } else { at };
    let end = from_front(last).clamp(0, len as i64);
    (from_front(first).max(1) - 1).min(end) as usize..end as usize
}

pub fn len(lua: &mut LuaState) -> Returned {
    let text = subject(lua)?;
    lua.give(&[Val::Num(lua.bytes(text).len() as f64)])
}

pub fn sub(lua: &mut LuaState) -> Returned {
    let text = subject(lua)?;
    let part = lua.bytes(text)[span(lua.bytes(text).len(), lua.check_integer(2)?, lua.opt_integer(3, -1)?)].to_vec();
    afford(part.len() as u64).and_then(|()| lua.give_text(&part))
}

pub fn byte(lua: &mut LuaState) -> Returned {
    let (text, first) = (subject(lua)?, lua.opt_integer(2, 1)?);
    let part = &lua.bytes(text)[span(lua.bytes(text).len(), first, lua.opt_integer(3, first)?)];
    if part.len() + lua.args().len() > STACK_VALUES {
        return Err(runtime_error("stack overflow (string slice too long)"));
    }
    let codes: Vec<_> = part.iter().map(|&byte| Val::Num(byte.into())).collect();
    lua.give(&codes)
}

pub fn tostring(lua: &mut LuaState) -> Returned {
    match lua.arg(1) {
        Val::LightUserdata(_) => lua.give_text(b"userdata: (nil)"),
        text @ Val::Str(_) => lua.give(&[text]),
        _ => budget::metered(lua, base::lua_tostring),
    }
}

/// A new coroutine has no hook, and could loop unseen.
pub fn hooking(lua: &mut LuaState, create: RustFn) -> Returned {
    spend(COROUTINE_STEPS)?;
    create(lua)?;
    let thread = match lua.stack_get(lua.top - 1) {
        Val::Function(wrapper) => lua.gc.closures.get(wrapper).and_then(|it| it.as_rust()?.upvalues.first().copied()),
        thread => Some(thread),
    };
    if let Some(Val::Thread(thread)) = thread {
        let hook = budget::new_hook(lua.hook.hook_func);
        lua.gc.threads.get_mut(thread).into_iter().for_each(|thread| thread.hook = hook.clone());
    }
    Ok(1)
}
