//! Shorthands for making and reading Lua's values.

use rilua::vm::closure::{Closure, RustClosure};
use rilua::vm::state::LuaState;
use rilua::vm::table::Table;
use rilua::{LuaResult, RustFn, Val};

/// What a library function returns: how many results it has pushed.
pub type Returned = LuaResult<u32>;

/// JSON's null, which unlike nil can be in a table.
pub const NULL: Val = Val::LightUserdata(0);

pub trait Values {
    /// The running function's arguments.
    fn args(&self) -> &[Val];
    /// Counted from 1, as in Lua's messages.
    fn arg(&self, number: usize) -> Val;
    fn give(&mut self, results: &[Val]) -> Returned;
    fn give_text(&mut self, bytes: &[u8]) -> Returned;
    /// Its first result.
    fn call(&mut self, function: Val, args: &[Val]) -> LuaResult<Val>;
    /// The source and line that the innermost Lua function has reached.
    fn place(&self) -> Option<(String, u32)>;

    fn text(&mut self, bytes: &[u8]) -> Val;
    fn function(&mut self, function: RustFn, upvalues: &[Val]) -> Val;
    fn list(&mut self, items: &[Val]) -> Val;
    fn table(&mut self, entries: &[(Val, Val)]) -> LuaResult<Val>;
    fn record(&mut self, fields: &[(&str, Val)]) -> Val;

    /// Empty unless it is a string.
    fn bytes(&self, value: Val) -> &[u8];
    fn raw(&self, table: Val) -> Option<&Table>;
    /// These ask no metamethod, and find nothing in what is not a table.
    fn field(&mut self, table: Val, name: &str) -> Val;
    fn item(&self, table: Val, index: i64) -> Val;
    fn entries(&self, table: Val) -> Vec<(Val, Val)>;
}

impl Values for LuaState {
    fn args(&self) -> &[Val] {
        &self.stack[self.base..self.top]
    }

    fn arg(&self, number: usize) -> Val {
        self.args().get(number - 1).copied().unwrap_or(Val::Nil)
    }

    fn give(&mut self, results: &[Val]) -> Returned {
        results.iter().for_each(|&result| self.push(result));
        Ok(results.len() as u32)
    }

    fn give_text(&mut self, bytes: &[u8]) -> Returned {
        let text = self.text(bytes);
        self.give(&[text])
    }

    fn call(&mut self, function: Val, args: &[Val]) -> LuaResult<Val> {
        let at = self.top;
        self.give(&[&[function], args].concat())?;
        self.call_function(at, 1)?;
        self.top = at;
        Ok(self.stack_get(at))
    }

    fn place(&self) -> Option<(String, u32)> {
        self.call_stack[..=self.ci].iter().rev().find_map(|frame| {
            let Val::Function(function) = self.stack_get(frame.func) else { return None };
            let proto = &self.gc.closures.get(function)?.as_lua()?.proto;
            Some((proto.source.clone(), *proto.line_info.get(frame.saved_pc.saturating_sub(1))?))
        })
    }

    fn text(&mut self, bytes: &[u8]) -> Val {
        Val::Str(self.gc.intern_string(bytes))
    }

    fn function(&mut self, function: RustFn, upvalues: &[Val]) -> Val {
        let mut closure = RustClosure::new(function, "");
        closure.upvalues.extend(upvalues);
        Val::Function(self.gc.alloc_closure(Closure::Rust(closure)))
    }

    fn list(&mut self, items: &[Val]) -> Val {
        let mut table = Table::with_sizes(items.len(), 0);
        for (index, &item) in (1..).zip(items) {
            // Only nil and NaN cannot be keys.
            let _ = table.raw_set(Val::Num(f64::from(index)), item, &self.gc.string_arena);
        }
        Val::Table(self.gc.alloc_table(table))
    }

    fn table(&mut self, entries: &[(Val, Val)]) -> LuaResult<Val> {
        let mut table = Table::new();
        entries.iter().try_for_each(|&(key, value)| table.raw_set(key, value, &self.gc.string_arena))?;
        Ok(Val::Table(self.gc.alloc_table(table)))
    }

    fn record(&mut self, fields: &[(&str, Val)]) -> Val {
        let entries: Vec<_> = fields.iter().map(|&(name, value)| (self.text(name.as_bytes()), value)).collect();
        self.table(&entries).unwrap_or(Val::Nil)
    }

    fn bytes(&self, value: Val) -> &[u8] {
        let Val::Str(text) = value else { return &[] };
        self.gc.string_arena.get(text).map_or(&[], |text| text.data())
    }

    fn raw(&self, table: Val) -> Option<&Table> {
        if let Val::Table(table) = table { self.gc.tables.get(table) } else { None }
    }

    fn field(&mut self, table: Val, name: &str) -> Val {
        let name = self.text(name.as_bytes());
        self.raw(table).map_or(Val::Nil, |table| table.get(name, &self.gc.string_arena))
    }

    fn item(&self, table: Val, index: i64) -> Val {
        self.raw(table).map_or(Val::Nil, |table| table.get_int(index))
    }

    fn entries(&self, table: Val) -> Vec<(Val, Val)> {
        let Some(table) = self.raw(table) else { return Vec::new() };
        let items = (1..).map(|index: u32| Val::Num(index.into())).zip(table.array_slice().iter().copied());
        items.chain(table.hash_entries()).filter(|(_, value)| !value.is_nil()).collect()
    }
}
