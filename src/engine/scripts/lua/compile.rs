//! Text to a function, with the checks that must come before the interpreter sees it.

use super::budget;
use super::values::{Returned, Values};
use crate::engine::basics::limits::Limit;
use rilua::compiler::lexer::Lexer;
use rilua::compiler::token::Token;
use rilua::vm::instructions::{Instruction, OpCode};
use rilua::vm::proto::Proto;
use rilua::vm::state::LuaState;
use rilua::{LuaApiMut, LuaResult, Val};

/// One instruction can join many strings before the memory is next checked. This bounds what it can make.
const LONGEST_JOIN_BYTES: usize = 256 << 20;

/// The compiler recurses along a chain such as `a + b + c`, and would run out of stack on a very long one.
pub fn check_chains(text: &[u8]) -> Result<(), Limit> {
    let (mut lexer, mut outer, mut links, mut has_operand) = (Lexer::new(text, ""), Vec::new(), 0, false);
    while let Some((token, _)) = lexer.next().ok().filter(|(token, _)| *token != Token::Eos) {
        match token {
            Token::Char(b'(' | b'[' | b'{') => {
                links += 1;
                outer.push(links);
            }
            Token::Char(b')' | b']' | b'}') => links = outer.pop().unwrap_or(0),
            // A name after a whole operand begins the next statement.
            Token::Name(_) if has_operand => links = outer.last().copied().unwrap_or(0),
            Token::Char(b',' | b';' | b'=') | Token::Then | Token::Do | Token::Else => {
                links = outer.last().copied().unwrap_or(0);
            }
            Token::Str(_) => links += u64::from(has_operand),
            Token::Char(_) | Token::And | Token::Or | Token::Eq | Token::Ne | Token::Le | Token::Ge => links += 1,
            _ => {}
        }
        has_operand =
            matches!(token, Token::Name(_) | Token::Str(_) | Token::Number(_) | Token::Char(b')' | b']' | b'}'));
        Limit::ScriptChain.check(links)?;
    }
    Ok(())
}

pub fn function(lua: &mut LuaState, text: &[u8], name: &str) -> LuaResult<Val> {
    // After a space, neither bytecode nor a line that starts with `#` is read as anything but text.
    let function = lua.load_bytes(&[b" ", text].concat(), name)?.gc_ref();
    let widest = lua.gc.closures.get(function).and_then(|it| it.as_lua()).map_or(1, |it| widest_join(&it.proto));
    lua.gc.set_alloc_limit(lua.gc.gc_state.alloc_limit.min(LONGEST_JOIN_BYTES / widest));
    Ok(Val::Function(function))
}

fn widest_join(proto: &Proto) -> usize {
    let joins = proto.code.iter().map(|&code| Instruction::from_raw(code)).filter(|it| it.opcode() == OpCode::Concat);
    let own = joins.map(|join| (join.c() - join.b() + 1) as usize);
    own.chain(proto.protos.iter().map(|inner| widest_join(inner))).max().unwrap_or(1)
}

fn give_function(lua: &mut LuaState, text: &[u8], usual_name: &[u8]) -> Returned {
    let name = String::from_utf8_lossy(lua.opt_string(2)?.as_deref().unwrap_or(usual_name)).into_owned();
    budget::spend(super::COMPILE_WORK as usize * text.len())?;
    check_chains(text).map_err(budget::stop_at)?;
    match function(lua, text, &name) {
        Ok(function) => lua.give(&[function]),
        Err(error) => {
            let message = lua.text(error.to_string().as_bytes());
            lua.give(&[Val::Nil, message])
        }
    }
}

pub fn loadstring(lua: &mut LuaState) -> Returned {
    let text = lua.check_string(1)?;
    give_function(lua, &text, &text)
}

pub fn load(lua: &mut LuaState) -> Returned {
    let mut text = Vec::new();
    loop {
        let piece = lua.call(lua.arg(1), &[])?;
        if lua.bytes(piece).is_empty() {
            return give_function(lua, &text, b"=(load)");
        }
        budget::spend(lua.bytes(piece).len())?;
        text.extend(lua.bytes(piece));
    }
}
