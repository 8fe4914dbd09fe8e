//! All that a script can see. Nothing here reaches a file, a real clock or another script.

use super::budget;
use super::values::{NULL, Returned, Values};
use super::{bit, compile, guards, json, msgpack, packing, patterns, redis};
use crate::engine::Bytes;
use crate::engine::basics::limits::Limit;
use crate::engine::version::{Dialect, Version};
use rilua::stdlib::{base, coroutine, math, string, table};
use rilua::vm::state::LuaState;
use rilua::{RustFn, Val, runtime_error};

/// Lua's number for the type.
const STRING_TYPE: usize = 3;
const READ_ONLY: &str = "Attempt to modify a readonly table";

type Library = &'static [(&'static str, RustFn)];

/// Functions whose work is counted as `budget::metered` or `budget::unmetered` does.
macro_rules! library {
    ($($count:ident: $($name:literal $function:expr),+;)+) => {
        &[$($(($name, (|lua| budget::$count(lua, $function)) as RustFn)),+),+]
    };
}

const BASE: Library = library! {
    metered: "tonumber" guards::tonumber, "error" base::lua_error, "loadstring" compile::loadstring, "load" compile::load;
    unmetered: "type" base::lua_type, "tostring" guards::tostring, "assert" base::lua_assert, "pcall" redis::pcall,
        "xpcall" base::lua_xpcall, "select" base::lua_select, "unpack" guards::unpack, "ipairs" base::lua_ipairs,
        "rawequal" base::lua_rawequal, "getmetatable" base::lua_getmetatable, "gcinfo" base::lua_gcinfo,
        "collectgarbage" guards::collectgarbage, "next" next, "pairs" pairs,
        "rawget" |lua| reading(lua, base::lua_rawget),
        "rawset" |lua| changing(lua, base::lua_rawset), "setmetatable" |lua| changing(lua, base::lua_setmetatable);
};
const STRING: Library = library! {
    metered: "char" string::str_char, "rep" guards::rep, "reverse" string::str_reverse, "lower" string::str_lower,
        "upper" string::str_upper, "format" string::str_format, "dump" string::str_dump, "gmatch" patterns::gmatch,
        "gfind" patterns::gmatch, "gsub" patterns::gsub, "find" patterns::find, "match" patterns::first_match;
    unmetered: "len" guards::len, "byte" guards::byte, "sub" guards::sub;
};
const TABLE: Library = library! {
    unmetered: "concat" guards::concat, "insert" |lua| changing(lua, guards::insert), "remove" guards::remove,
        "sort" guards::sort, "getn" table::tab_getn, "setn" table::tab_setn, "foreach" table::tab_foreach,
        "foreachi" table::tab_foreachi, "maxn" guards::maxn;
};
const MATH: Library = library! {
    metered: "abs" math::math_abs, "ceil" math::math_ceil, "floor" math::math_floor, "sqrt" math::math_sqrt,
        "min" math::math_min, "max" math::math_max, "fmod" math::math_fmod, "mod" math::math_fmod, "modf" math::math_modf,
        "pow" math::math_pow, "exp" math::math_exp, "log" math::math_log, "log10" math::math_log10,
        "frexp" math::math_frexp, "ldexp" math::math_ldexp, "deg" math::math_deg, "rad" math::math_rad,
        "sin" math::math_sin, "cos" math::math_cos, "tan" math::math_tan, "asin" math::math_asin, "acos" math::math_acos,
        "atan" math::math_atan, "atan2" math::math_atan2, "sinh" math::math_sinh, "cosh" math::math_cosh,
        "tanh" math::math_tanh, "random" redis::random, "randomseed" redis::randomseed;
};
const COROUTINE: Library = library! {
    unmetered: "create" |lua| guards::hooking(lua, coroutine::co_create), "wrap" |lua| guards::hooking(lua, coroutine::co_wrap),
        "resume" coroutine::co_resume, "yield" coroutine::co_yield, "status" coroutine::co_status, "running" coroutine::co_running;
};
const REDIS: Library = library! {
    metered: "call" |lua| redis::call(lua, true), "pcall" |lua| redis::call(lua, false), "sha1hex" redis::sha1hex,
        "error_reply" redis::error_reply, "status_reply" redis::status_reply, "log" redis::log, "setresp" redis::setresp,
        "set_repl" redis::set_repl, "acl_check_cmd" redis::acl_check_cmd, "debug" |_| Ok(0),
        "replicate_commands" |lua| lua.give(&[Val::Bool(true)]), "breakpoint" |lua| lua.give(&[Val::Bool(false)]);
};
const CJSON: Library = library! {
    metered: "encode" json::encode, "decode" json::decode, "new" json::setting, "encode_sparse_array" json::setting,
        "encode_max_depth" json::setting, "decode_max_depth" json::setting, "encode_number_precision" json::setting,
        "encode_keep_buffer" json::setting, "encode_invalid_numbers" json::setting, "decode_invalid_numbers" json::setting;
};
const CMSGPACK: Library = library! {
    metered: "pack" msgpack::pack, "unpack" msgpack::unpack, "unpack_one" msgpack::unpack_one, "unpack_limit" msgpack::unpack_limit;
};
const STRUCT: Library = library! { metered: "pack" packing::pack, "unpack" packing::unpack, "size" packing::size; };
const BIT: Library = library! {
    metered: "tobit" |lua| bit::unary(lua, |bits| bits), "bnot" |lua| bit::unary(lua, |bits| !bits),
        "bswap" |lua| bit::unary(lua, u32::swap_bytes), "band" |lua| bit::fold(lua, |a, b| a & b),
        "bor" |lua| bit::fold(lua, |a, b| a | b), "bxor" |lua| bit::fold(lua, |a, b| a ^ b),
        "lshift" |lua| bit::shift(lua, u32::wrapping_shl), "rshift" |lua| bit::shift(lua, u32::wrapping_shr),
        "arshift" |lua| bit::shift(lua, |bits, by| bits.cast_signed().wrapping_shr(by).cast_unsigned()),
        "rol" |lua| bit::shift(lua, u32::rotate_left), "ror" |lua| bit::shift(lua, u32::rotate_right), "tohex" bit::tohex;
};
const OS: Library = library! { unmetered: "clock" budget::clock; };

pub fn furnish(lua: &mut LuaState, version: Version, inputs: [&[Bytes]; 2]) {
    let (refuse, hook) = (lua.function(|_| Err(runtime_error(READ_ONLY)), &[]), lua.function(budget::hook, &[]));
    let [keys, args] = inputs.map(|words| {
        let items: Vec<_> = words.iter().map(|word| lua.text(word)).collect();
        lua.list(&items)
    });
    let numbers = [("pi", Val::Num(std::f64::consts::PI)), ("huge", Val::Num(f64::INFINITY))];
    let (constants, lua_version) = (redis::constants(lua, version), lua.text(b"Lua 5.1"));
    let mut library = |functions, constants: &[_]| {
        let members = members(lua, functions, constants);
        read_only(lua, members, refuse)
    };
    let (redis, string) = (library(REDIS, &constants), library(STRING, &[]));
    let mut globals =
        vec![("KEYS", keys), ("ARGV", args), ("_VERSION", lua_version), ("redis", redis), ("string", string)];
    globals.extend([("math", library(MATH, &numbers)), ("cjson", library(CJSON, &[("null", NULL)]))]);
    let plain = [("table", TABLE), ("coroutine", COROUTINE), ("cmsgpack", CMSGPACK), ("struct", STRUCT), ("bit", BIT)];
    let clock = version.has_lua_clock().then_some(("os", OS));
    globals.extend(plain.into_iter().chain(clock).map(|(name, functions)| (name, library(functions, &[]))));
    globals.extend((version.dialect() == Dialect::Valkey).then_some(("server", redis)));
    globals.push(("_G", Val::Table(lua.global)));

    let (globals, unknown) = (members(lua, BASE, &globals), lua.function(unknown_global, &[]));
    set_metatable(lua, globals, &[("__index", unknown)]);
    set_metatable(lua, Val::Table(lua.global), &[("__index", globals), ("__newindex", refuse)]);
    if let Val::Table(methods) = lua.record(&[("__index", string)]) {
        lua.gc.type_metatables[STRING_TYPE] = Some(methods);
    }
    // Held there, it is safe from the collector whichever coroutine runs.
    set_metatable(lua, Val::Table(lua.registry), &[("hook", hook)]);
    lua.hook = budget::new_hook(hook);
    lua.gc.set_alloc_limit(Limit::ScriptMemory.max() as usize);
}

fn members(lua: &mut LuaState, functions: Library, constants: &[(&'static str, Val)]) -> Val {
    let functions: Vec<_> = functions.iter().map(|&(name, function)| (name, lua.function(function, &[]))).collect();
    lua.record(&[&functions, constants].concat())
}

fn set_metatable(lua: &mut LuaState, table: Val, fields: &[(&str, Val)]) {
    if let (Val::Table(table), Val::Table(metatable)) = (table, lua.record(fields)) {
        lua.gc.tables.get_mut(table).into_iter().for_each(|table| table.set_metatable(Some(metatable)));
    }
}

/// Redis's Lua can mark a table as read-only. Here an empty one stands in front of it.
fn read_only(lua: &mut LuaState, members: Val, refuse: Val) -> Val {
    let front = lua.list(&[]);
    set_metatable(lua, front, &[("__index", members), ("__newindex", refuse)]);
    front
}

/// The members of the first argument, if it is such a front.
fn behind_front(lua: &mut LuaState) -> Option<Val> {
    let own = Val::Table(lua.raw(lua.arg(1))?.metatable()?);
    let global = Val::Table(lua.raw(Val::Table(lua.global))?.metatable()?);
    (lua.field(own, "__newindex") == lua.field(global, "__newindex")).then(|| lua.field(own, "__index"))
}

fn reading(lua: &mut LuaState, function: RustFn) -> Returned {
    if let Some(members) = behind_front(lua) {
        lua.stack_set(lua.base, members);
    }
    function(lua)
}

fn next(lua: &mut LuaState) -> Returned {
    reading(lua, base::lua_next)
}

/// The interpreter's own would look for `next` in the empty table in front of the globals.
fn pairs(lua: &mut LuaState) -> Returned {
    lua.raw(lua.arg(1)).ok_or_else(|| lua.type_error(1, "table"))?;
    let (table, next) = (behind_front(lua).unwrap_or(lua.arg(1)), lua.function(base::lua_next, &[]));
    lua.give(&[next, table, Val::Nil])
}

fn changing(lua: &mut LuaState, function: RustFn) -> Returned {
    if behind_front(lua).is_none() {
        return function(lua);
    }
    // As a value, it gets no line number in front.
    lua.error_object = Some(lua.text(READ_ONLY.as_bytes()));
    Err(runtime_error(READ_ONLY))
}

fn unknown_global(lua: &mut LuaState) -> Returned {
    Err(runtime_error(match lua.check_string(2) {
        Ok(name) => {
            format!("Script attempted to access nonexistent global variable '{}'", String::from_utf8_lossy(&name))
        }
        Err(_) => "Second argument to luaProtectedTableError must be a string or number".to_owned(),
    }))
}
