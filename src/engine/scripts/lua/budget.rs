//! How much a script may do. Redis would let it run on, but here nobody could send SCRIPT KILL.
//!
//! A step is one instruction, or a library function's work on a few bytes. The count is the same on any machine.

use super::values::{Returned, Values};
use super::{BUDGET, SERVER};
use crate::engine::basics::cost::{Meter, THOUSAND_LUA_STEPS_NS};
use crate::engine::basics::limits::Limit;
use rilua::vm::instructions::{Instruction, OpCode};
use rilua::vm::state::{HookState, LuaState, MASK_COUNT, MAXCCALLS};
use rilua::{LuaError, LuaResult, RustFn, Val, runtime_error};
use std::cell::Cell;

pub const BYTES_PER_STEP: usize = 8;
const CALL_STEPS: usize = 8;
/// The hook runs after this many instructions, and up to as many more, so that no loop is always caught at one place.
const LEAST_STRIDE: u64 = 64;
/// An instruction that takes this many steps has the next ones counted one by one.
const HEAVY_STEPS: usize = 64;
const CLOSE_WATCH_STEPS: u64 = 1000;

pub struct Budget {
    steps: Cell<u64>,
    close_watch: Cell<u64>,
    passed: Cell<Option<Limit>>,
    work_at_start: u64,
}

impl Budget {
    pub fn new(work_at_start: u64) -> Self {
        Self { steps: Cell::new(0), close_watch: Cell::new(0), passed: Cell::new(None), work_at_start }
    }

    pub fn passed(&self) -> Option<Limit> {
        self.passed.get()
    }

    fn spent_ns(&self, lua: &LuaState) -> u64 {
        let uncounted = (lua.hook.base_hook_count - lua.hook.hook_count) as u64;
        (self.steps.get().min(Limit::ScriptSteps.max()) + uncounted) * THOUSAND_LUA_STEPS_NS / 1000
    }

    pub fn charge(&self, lua: &LuaState, meter: &mut Meter) {
        meter.charge(self.spent_ns(lua));
        meter.count(self.steps.get().min(Limit::ScriptSteps.max()));
    }
}

/// Nothing catches this: every later step fails too.
pub fn stop_at(limit: Limit) -> LuaError {
    BUDGET.with(|budget| budget.passed.set(budget.passed().or(Some(limit))));
    runtime_error(limit.to_string())
}

/// Call it before doing the work.
pub fn spend(steps: usize) -> LuaResult<()> {
    BUDGET.with(|budget| {
        budget.steps.set(budget.steps.get().saturating_add(steps as u64));
        budget.passed().map_or_else(|| Limit::ScriptSteps.check(budget.steps.get()), Err).map_err(stop_at)
    })
}

/// Call it before making a string of this length.
pub fn afford(bytes: u64) -> LuaResult<()> {
    Limit::ScriptMemory.check(bytes).map_err(stop_at)?;
    spend(bytes as usize / BYTES_PER_STEP)
}

/// What the script's commands have done counts towards the limit for any one command.
pub fn check_commands() -> LuaResult<()> {
    let work = SERVER.with(|server| server.work()) - BUDGET.with(|budget| budget.work_at_start);
    Limit::CommandWork.check(work).map_err(stop_at)
}

/// Runs a library function. Most take time in the length of their strings.
pub fn metered(lua: &mut LuaState, function: RustFn) -> Returned {
    spend(CALL_STEPS + lua.args().iter().map(|&arg| 1 + lua.bytes(arg).len() / BYTES_PER_STEP).sum::<usize>())?;
    unmetered(lua, function)
}

/// For one whose time does not depend on its arguments' length.
pub fn unmetered(lua: &mut LuaState, function: RustFn) -> Returned {
    let results = spend(1).and_then(|()| function(lua))?;
    lua.gc_check()
        .map_err(|error| if matches!(error, LuaError::Memory) { stop_at(Limit::ScriptMemory) } else { error })?;
    spend(results as usize).map(|()| results)
}

pub fn clock(lua: &mut LuaState) -> Returned {
    let spent_ns = BUDGET.with(|budget| budget.spent_ns(lua));
    lua.give(&[Val::Num(spent_ns as f64 / 1e9)])
}

pub fn new_hook(hook_func: Val) -> HookState {
    HookState { hook_func, hook_mask: MASK_COUNT, base_hook_count: 1, hook_count: 1, ..HookState::new() }
}

pub fn hook(lua: &mut LuaState) -> Returned {
    let string_steps = string_bytes_at_hand(lua).unwrap_or(0) / BYTES_PER_STEP;
    spend(lua.hook.base_hook_count as usize + string_steps)?;
    // The interpreter counts each coroutine's depth afresh, though they all share one real stack.
    let outer_depth: usize = lua.saved_threads.iter().map(|thread| 1 + usize::from(thread.call_depth)).sum();
    if outer_depth > 0 && outer_depth + usize::from(lua.call_depth) > usize::from(MAXCCALLS) {
        return Err(runtime_error("C stack overflow"));
    }
    let stride = BUDGET.with(|budget| {
        let left = if string_steps >= HEAVY_STEPS { CLOSE_WATCH_STEPS } else { budget.close_watch.get() };
        budget.close_watch.set(left.saturating_sub(1));
        if left > 0 || outer_depth > 0 { 1 } else { LEAST_STRIDE + budget.steps.get() % (LEAST_STRIDE - 3) }
    });
    (lua.hook.base_hook_count, lua.hook.hook_count) = (stride as i32, stride as i32);
    Ok(0)
}

/// The length of the strings that the next instruction joins, compares or reads as numbers.
fn string_bytes_at_hand(lua: &LuaState) -> Option<usize> {
    let frame = &lua.call_stack[lua.ci - 1];
    let Val::Function(function) = lua.stack_get(frame.func) else { return None };
    let code = &lua.gc.closures.get(function)?.as_lua()?.proto.code;
    let next = Instruction::from_raw(*code.get(frame.saved_pc.checked_sub(1)?)?);
    let length = |register: u32| lua.bytes(lua.stack_get(frame.base + register as usize)).len();
    let operand = |register| if register < u32::from(u8::MAX) { length(register) } else { 0 };
    match next.opcode() {
        OpCode::Concat => Some((next.b()..=next.c()).map(length).sum()),
        OpCode::Lt | OpCode::Le | OpCode::Add | OpCode::Sub | OpCode::Mul | OpCode::Div | OpCode::Mod | OpCode::Pow => {
            Some(operand(next.b()) + operand(next.c()))
        }
        _ => None,
    }
}
