//! The table `redis`, and the standard functions that Redis replaces.

use super::budget;
use super::replies::to_lua;
use super::values::{Returned, Values};
use super::{CALLER, SERVER};
use crate::engine::basics::number::shortest;
use crate::engine::basics::sha;
use crate::engine::version::{Dialect, Version};
use crate::engine::{Bytes, Error, commands};
use rilua::stdlib::base;
use rilua::vm::state::LuaState;
use rilua::{LuaError, Val, runtime_error};

/// Taking a command's words out of Lua and its reply back in.
const CALL_STEPS: usize = 40;
const LOG_LEVELS: [&str; 4] = ["LOG_DEBUG", "LOG_VERBOSE", "LOG_NOTICE", "LOG_WARNING"];
/// The bits of `set_repl`'s argument.
const TO_AOF: i64 = 1;
const TO_REPLICAS: i64 = 2;
/// The generator is POSIX's `lrand48`, unseeded at first.
const FIRST_DICE: u64 = 0x1234_abcd_330e;
const DICE_FACTOR: u64 = 0x5_deec_e66d;
const DICE_ADDEND: u64 = 0xb;
const SEED_LOW_BITS: u64 = 0x330e;

pub fn constants(lua: &mut LuaState, version: Version) -> Vec<(&'static str, Val)> {
    let targets = [("REPL_NONE", 0), ("REPL_AOF", TO_AOF), ("REPL_REPLICA", TO_REPLICAS), ("REPL_SLAVE", TO_REPLICAS)];
    let numbers = LOG_LEVELS.into_iter().zip(0..).chain(targets).chain([("REPL_ALL", TO_AOF | TO_REPLICAS)]);
    let mut constants: Vec<_> = numbers.map(|(name, number)| (name, Val::Num(number as f64))).collect();
    let mut releases = vec![("REDIS_VERSION", "REDIS_VERSION_NUM", version.redis_release())];
    if version.dialect() == Dialect::Valkey {
        releases.push(("VALKEY_VERSION", "VALKEY_VERSION_NUM", version.release()));
        constants.push(("SERVER_NAME", lua.text(version.product().as_bytes())));
    }
    for (name, number_name, release) in releases {
        let number = release.split('.').fold(0.0, |sum, part| sum * 256.0 + part.parse().unwrap_or(0.0));
        constants.extend([(name, lua.text(release.as_bytes())), (number_name, Val::Num(number))]);
    }
    constants
}

fn worded(redis: &'static str, valkey: &'static str) -> &'static str {
    SERVER.with(|server| server.worded(redis, valkey))
}

fn error_table(lua: &mut LuaState, text: &str) -> Val {
    let text = lua.text(text.as_bytes());
    lua.record(&[("err", text)])
}

fn throw(lua: &mut LuaState, table: Val) -> LuaError {
    lua.error_object = Some(table);
    runtime_error("")
}

/// Where the text names the table `redis`, Valkey's names `server`.
fn complain(lua: &mut LuaState, text: &str) -> Returned {
    let table = error_table(lua, &format!("ERR {}", text.replace("redis.", worded("redis.", "server."))));
    Err(throw(lua, table))
}

fn words(lua: &LuaState) -> Result<Vec<Bytes>, &'static str> {
    if lua.args().is_empty() {
        return Err(worded(
            "Please specify at least one argument for this redis lib call",
            "Please specify at least one argument for this call",
        ));
    }
    let word = |&arg: &Val| match arg {
        Val::Str(_) => Ok(Bytes::new(lua.bytes(arg))),
        Val::Num(number) if number.is_nan() => Ok("nan".into()),
        Val::Num(number) => Ok(shortest(number + 0.0)),
        _ => Err(worded(
            "Lua redis lib command arguments must be strings or integers",
            "Command arguments must be strings or integers",
        )),
    };
    lua.args().iter().map(word).collect()
}

pub fn call(lua: &mut LuaState, raises: bool) -> Returned {
    budget::spend(CALL_STEPS)?;
    let (value, has_failed) = match words(lua) {
        Ok(words) => {
            let result = SERVER.with(|server| CALLER.with(|caller| caller.call(server, &words)));
            let has_failed = result.is_err();
            (to_lua(lua, &result.unwrap_or_else(Error::into))?, has_failed)
        }
        Err(text) => (error_table(lua, &format!("ERR {text}")), true),
    };
    budget::check_commands()?;
    if has_failed && raises { Err(throw(lua, value)) } else { lua.give(&[value]) }
}

/// Lua's own `pcall` catches a command's error as text, as it did before Redis 7 made those tables.
pub fn pcall(lua: &mut LuaState) -> Returned {
    let results = base::lua_pcall(lua)?;
    if let (Val::Bool(false), text @ Val::Str(_)) = (lua.arg(1), lua.field(lua.arg(2), "err")) {
        lua.stack_set(lua.base + 1, text);
    }
    Ok(results)
}

pub fn error_reply(lua: &mut LuaState) -> Returned {
    let text = match *lua.args() {
        [text @ Val::Str(_)] => String::from_utf8_lossy(lua.bytes(text)).into_owned(),
        _ => "ERR wrong number or type of arguments".to_owned(),
    };
    let text = text.strip_prefix('-').unwrap_or(&text);
    let (code, rest) = text.split_once(' ').unwrap_or(("ERR", text));
    let table = error_table(lua, &format!("{code} {}", rest.trim_matches(['\r', '\n'])));
    lua.give(&[table])
}

pub fn status_reply(lua: &mut LuaState) -> Returned {
    let [text @ Val::Str(_)] = *lua.args() else { return error_reply(lua) };
    let table = lua.record(&[("ok", text)]);
    lua.give(&[table])
}

pub fn sha1hex(lua: &mut LuaState) -> Returned {
    if lua.args().len() != 1 {
        return complain(lua, "wrong number of arguments");
    }
    lua.give_text(sha::hex(&sha::of(&lua.check_string(1).unwrap_or_default())).as_bytes())
}

/// There is no log file.
pub fn log(lua: &mut LuaState) -> Returned {
    match lua.check_integer(1) {
        _ if lua.args().len() < 2 => complain(lua, "redis.log() requires two arguments or more."),
        Ok(level) if (0..LOG_LEVELS.len() as i64).contains(&level) => Ok(0),
        Ok(_) => complain(lua, SERVER.with(|server| server.version().bad_log_level())),
        Err(_) => complain(lua, "First argument must be a number (log level)."),
    }
}

pub fn setresp(lua: &mut LuaState) -> Returned {
    match lua.check_integer(1) {
        _ if lua.args().len() != 1 => complain(lua, "redis.setresp() requires one argument."),
        Ok(protocol @ (2 | 3)) => {
            SERVER.with(|server| server.clients.script_speaks_resp3 = Some(protocol == 3));
            Ok(0)
        }
        _ => complain(lua, "RESP version must be 2 or 3."),
    }
}

pub fn set_repl(lua: &mut LuaState) -> Returned {
    match lua.check_integer(1).unwrap_or(0) {
        _ if lua.args().len() != 1 => complain(lua, "redis.set_repl() requires one argument."),
        targets if targets & !(TO_AOF | TO_REPLICAS) == 0 => {
            SERVER.with(|server| server.stream.is_withheld = [TO_AOF, TO_REPLICAS].map(|bit| targets & bit == 0));
            Ok(0)
        }
        _ => complain(lua, "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE."),
    }
}

/// The only user may do anything.
pub fn acl_check_cmd(lua: &mut LuaState) -> Returned {
    match words(lua).map(|words| commands::identify(&words)) {
        Ok(Ok(_) | Err(Error::NotModelled(_))) => lua.give(&[Val::Bool(true)]),
        Ok(Err(_)) => complain(lua, "Invalid command passed to redis.acl_check_cmd()"),
        Err(text) => complain(lua, text),
    }
}

pub fn random(lua: &mut LuaState) -> Returned {
    let dice = SERVER.with(|server| {
        let dice = server.scripts.dice.unwrap_or(FIRST_DICE).wrapping_mul(DICE_FACTOR).wrapping_add(DICE_ADDEND);
        *server.scripts.dice.insert(dice & ((1 << 48) - 1))
    });
    let share = f64::from((dice >> 17) as i32 % i32::MAX) / f64::from(i32::MAX);
    let bound = |number| lua.check_integer(number).map(|bound| f64::from(bound as i32));
    let (low, high) = match lua.args().len() {
        0 => return lua.give(&[Val::Num(share)]),
        1 => (1.0, bound(1)?),
        2 => (bound(1)?, bound(2)?),
        _ => return Err(runtime_error("wrong number of arguments")),
    };
    if low > high {
        return Err(lua.arg_error(lua.args().len(), "interval is empty"));
    }
    lua.give(&[Val::Num((share * (high - low + 1.0)).floor() + low)])
}

pub fn randomseed(lua: &mut LuaState) -> Returned {
    let seed = u64::from(lua.check_integer(1)? as u32);
    SERVER.with(|server| server.scripts.dice = Some(seed << 16 | SEED_LOW_BITS));
    Ok(0)
}
