//! Lua scripts: what a server keeps of them, and what a script may do.
//!
//! A script runs within one command, so the clock stands still and nothing else gets in: no client, no expiry cycle and
//! no eviction. Each run has an interpreter of its own, in `lua`, so none is ever part of the server's state.
//!
//! In Redis 7.2: `evalGenericCommand` in `eval.c`, and `scriptPrepareForRun` and `scriptCall` in `script.c`.

mod calls;
mod flags;
mod lua;

use crate::engine::basics::limits::Limit;
use crate::engine::basics::sha::{self, Sha};
use crate::engine::clients::ClientId;
use crate::engine::commands::{Command, flag};
use crate::engine::keyspace::value::StringValue;
use crate::engine::{Bytes, Error, Reply, Server};
use calls::Caller;
use flags::Flags;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

/// Beside its text, a stored script takes its name, its flags and a place in a table.
const RECORD_BYTES: u64 = 96;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Scripts {
    /// By the SHA-1 of their text, in lower case.
    stored: Rc<BTreeMap<String, Bytes>>,
    /// Those that may be dropped for newer ones, least recently used first.
    droppable: Rc<VecDeque<String>>,
    pub bytes: u64,
    /// None until `math.random` is first used. It runs on from script to script.
    dice: Option<u64>,
    /// The eviction pass before the running command failed.
    pub began_out_of_memory: bool,
}

impl Scripts {
    pub fn count(&self) -> usize {
        self.stored.len()
    }

    pub fn get(&self, name: &[u8]) -> Option<&Bytes> {
        self.stored.get(&str::from_utf8(name).ok()?.to_ascii_lowercase())
    }

    pub fn flush(&mut self) {
        *self = Self { began_out_of_memory: self.began_out_of_memory, dice: self.dice, ..Self::default() };
    }
}

fn stored_bytes(text: &Bytes) -> u64 {
    StringValue::text_bytes(text.len()) + RECORD_BYTES
}

pub(super) fn is_name(word: &[u8]) -> bool {
    word.len() == 2 * size_of::<Sha>()
}

impl Server {
    /// Returns its name. A script that does not compile is not stored.
    #[inline(never)]
    pub(super) fn store_script(&mut self, text: &Bytes, is_for_good: bool) -> Result<String, Error> {
        let name = sha::hex(&sha::of(text));
        let was_droppable = self.scripts.droppable.contains(&name);
        let is_new = !self.scripts.stored.contains_key(&name);
        if is_new {
            Flags::of(text, self.version())?;
            lua::check(text, &mut self.meter)?;
            Limit::StoredScripts.check(self.scripts.bytes + stored_bytes(text))?;
            self.scripts.bytes += stored_bytes(text);
            Rc::make_mut(&mut self.scripts.stored).insert(name.clone(), text.clone());
        }
        let Some(most) = self.version().most_eval_scripts().filter(|_| is_new || was_droppable) else {
            return Ok(name);
        };
        let droppable = Rc::make_mut(&mut self.scripts.droppable);
        droppable.retain(|other| *other != name);
        droppable.extend((!is_for_good).then(|| name.clone()));
        if let Some(oldest) = (droppable.len() > most).then(|| droppable.pop_front()).flatten() {
            self.scripts.bytes -=
                Rc::make_mut(&mut self.scripts.stored).remove(&oldest).as_ref().map_or(0, stored_bytes);
        }
        Ok(name)
    }

    /// What the first line of the script in an EVAL or an EVALSHA declares, if it has such a line.
    fn declared_flags(&self, command: &Command, args: &[Bytes]) -> Option<Flags> {
        let text = if command.name.starts_with("evalsha") { self.scripts.get(args.get(1)?)? } else { args.get(1)? };
        Flags::of(text, self.version()).ok()?
    }

    /// A script that declares flags meets the gates before it starts, as a write unless it says otherwise.
    #[inline(never)]
    pub(super) fn script_acts_as(&self, flag: u32, command: &Command, args: &[Bytes]) -> bool {
        let declared = self.declared_flags(command, args).filter(|flags| !flags.no_writes);
        declared.is_some_and(|flags| flag == flag::WRITE || (flag == flag::DENYOOM && !flags.allow_oom))
    }

    #[inline(never)]
    pub(super) fn script_may_write(&self, command: &Command, args: &[Bytes]) -> bool {
        self.declared_flags(command, args).map_or(!command.reads_only(), |flags| !flags.no_writes)
    }

    #[inline(never)]
    pub(super) fn run_script(
        &mut self,
        (client, db): (ClientId, usize),
        text: &Bytes,
        [keys, args]: [&[Bytes]; 2],
        is_read_only: bool,
    ) -> Result<Reply, Error> {
        let name = self.store_script(text, false)?;
        let caller = Caller::admit(self, (client, db), Flags::of(text, self.version())?, is_read_only)?;
        let speaks_resp3 = self.clients.speaks_resp3(client);
        let (was_held, cause) = (self.hold_stream(true), self.cause);
        self.clients.script_speaks_resp3 = Some(false);
        self.begin_script_trace();

        let result = lua::run(self, caller, (&name, text), [keys, args]);

        (self.clients.script_speaks_resp3, self.stream.is_withheld, self.cause) = (None, [false; 2], cause);
        self.hold_stream(was_held);
        // A SELECT lasts only as long as the script.
        self.clients.get_mut(client).into_iter().for_each(|client| client.db = db);
        result.map(|reply| if speaks_resp3 { reply } else { reply.into_resp2() })
    }
}
