//! One run of a script in the `rilua` interpreter, with the libraries that Redis gives it.

mod bit;
mod budget;
mod compile;
mod guards;
mod json;
mod msgpack;
mod packing;
mod patterns;
mod redis;
mod replies;
mod sandbox;
mod values;

use super::calls::Caller;
use super::flags::without_shebang;
use crate::engine::basics::cost::Meter;
use crate::engine::basics::limits::Limit;
use crate::engine::version::Dialect;
use crate::engine::{Bytes, Error, Reply, Server};
use budget::Budget;
use rilua::vm::state::LuaState;
use rilua::{LuaError, Val};
use scoped_tls_hkt::scoped_thread_local;
use values::Values;

// The interpreter calls plain functions, which can reach the running script only through these.
scoped_thread_local!(static mut SERVER: Server);
scoped_thread_local!(static mut CALLER: Caller);
scoped_thread_local!(static BUDGET: Budget);

const CHUNK_NAME: &str = "@user_script";
/// Making an interpreter, and compiling a byte, in the meter's steps.
const START_WORK: u64 = 4000;
const COMPILE_WORK: u64 = 8;

fn compiled(lua: &mut LuaState, text: &[u8], meter: &mut Meter) -> Result<Val, Error> {
    meter.count(START_WORK + COMPILE_WORK * text.len() as u64);
    compile::check_chains(without_shebang(text))?;
    compile::function(lua, without_shebang(text), CHUNK_NAME).map_err(|error| {
        Error::Said(format!("Error compiling script (new function): {}", one_line(&error.to_string())))
    })
}

pub fn check(text: &[u8], meter: &mut Meter) -> Result<(), Error> {
    compiled(&mut LuaState::new(), text, meter).map(drop)
}

pub fn run(
    server: &mut Server,
    mut caller: Caller,
    (name, text): (&str, &[u8]),
    inputs: [&[Bytes]; 2],
) -> Result<Reply, Error> {
    let (mut lua, budget, version) = (LuaState::new(), Budget::new(server.work()), server.version());
    sandbox::furnish(&mut lua, version, inputs);
    let function = compiled(&mut lua, text, &mut server.meter)?;
    let name = if version.dialect() == Dialect::Valkey { String::new() } else { format!("{name}, ") };
    let reply = BUDGET.set(&budget, || {
        SERVER.set(server, || {
            CALLER.set(&mut caller, || match lua.call(function, &[]) {
                Ok(value) => replies::from_lua(&mut lua, value),
                Err(error) => Ok(failure(&mut lua, &error, &name)),
            })
        })
    });
    budget.charge(&lua, &mut server.meter);
    match (budget.passed(), reply) {
        (Some(limit), _) => Err(Error::stopped_at(limit)),
        (_, Err(error)) => Err(Error::Said(error.to_string())),
        (_, Ok(Reply::Error(error))) => {
            // `replies` has counted it, and the caller is about to.
            server.stats.error_replies -= 1;
            Err(*error)
        }
        (_, Ok(reply)) => Ok(reply),
    }
}

/// An error that nothing caught ends with the place where it was raised.
fn failure(lua: &mut LuaState, error: &LuaError, name: &str) -> Reply {
    if matches!(error, LuaError::Memory) {
        budget::stop_at(Limit::ScriptMemory);
    }
    let thrown = lua.error_object.unwrap_or(Val::Nil);
    let text = match (thrown, lua.field(thrown, "err")) {
        (Val::Table(_), text @ Val::Str(_)) => String::from_utf8_lossy(lua.bytes(text)).into_owned(),
        (Val::Table(_), _) => "ERR unknown error".to_owned(),
        _ => format!("ERR {error}"),
    };
    let (source, line) = lua.place().unwrap_or((CHUNK_NAME.to_owned(), 1));
    replies::error(lua, thrown, &format!("{} script: {name}on {source}:{line}.", one_line(&text)))
}

/// An error's text ends at a NUL, and has no line ends in it.
fn one_line(text: &str) -> String {
    text.split('\0').next().unwrap_or(text).trim_matches(['\r', '\n']).replace(['\r', '\n'], " ")
}
