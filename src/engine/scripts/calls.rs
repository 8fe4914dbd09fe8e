//! The gates that a script passes when it starts, and that each of its commands passes.

use super::flags::Flags;
use crate::engine::clients::ClientId;
use crate::engine::commands::{self, Command, flag};
use crate::engine::dispatch::COMMAND_WORK;
use crate::engine::replication::slots::slot_of;
use crate::engine::version::Dialect;
use crate::engine::{Bytes, Error, Reply, Server};

pub struct Caller {
    client: ClientId,
    db: usize,
    is_read_only: bool,
    /// Once a script has written, stopping it would leave half a job, so nothing more is refused.
    may_be_refused: bool,
    keeps_to_one_slot: bool,
    slot: Option<u16>,
}

impl Server {
    /// For an error that Valkey has reworded.
    pub(in crate::engine) fn worded(&self, redis: &'static str, valkey: &'static str) -> &'static str {
        if self.version().dialect() == Dialect::Valkey { valkey } else { redis }
    }
}

impl Caller {
    pub fn admit(
        server: &Server,
        (client, db): (ClientId, usize),
        declared: Option<Flags>,
        is_read_only: bool,
    ) -> Result<Self, Error> {
        if declared.is_some_and(|flags| flags.no_cluster && server.role.is_in_cluster) {
            return Err(Error::said("Can not run script on cluster, 'no-cluster' flag is set."));
        }
        if declared.is_some_and(|flags| is_read_only && !flags.no_writes) {
            return Err(Error::said("Can not execute a script with write flag using *_ro command."));
        }
        Ok(Self {
            client,
            db,
            is_read_only: is_read_only || declared.is_some_and(|flags| flags.no_writes),
            may_be_refused: declared.is_none() && server.scripts.began_out_of_memory,
            keeps_to_one_slot: declared.is_some_and(|flags| !flags.allow_cross_slot_keys),
            slot: None,
        })
    }

    /// `redis.call` and `redis.pcall`.
    pub fn call(&mut self, server: &mut Server, words: &[Bytes]) -> Result<Reply, Error> {
        let first_change = server.journal.len();
        self.db = server.clients.get(self.client).map_or(self.db, |client| client.db);
        server.meter.count(COMMAND_WORK);
        let result =
            self.pass_gates(server, words).and_then(|command| server.run(self.client, self.db, command, words));
        server.stats.error_replies += u64::from(result.is_err());
        server.trace_script_call(self.db, words, &result, first_change);
        result
    }

    fn pass_gates(&mut self, server: &mut Server, words: &[Bytes]) -> Result<&'static Command, Error> {
        let refusal = |redis, valkey| Error::said(server.worded(redis, valkey));
        let command = commands::resolve_on(server.version(), words).map_err(|error| match error {
            Error::NotModelled(_) => error,
            Error::Arity(_) => refusal(
                "Wrong number of args calling Redis command from script",
                "Wrong number of args calling command from script",
            ),
            _ => refusal("Unknown Redis command called from script", "Unknown command called from script"),
        })?;
        if command.has(flag::NOSCRIPT) {
            return Err(refusal(
                "This Redis command is not allowed from script",
                "This Valkey command is not allowed from script",
            ));
        }
        let lacks_memory = self.may_be_refused && command.has(flag::DENYOOM);
        // Valkey looks at the memory first.
        let may_write = !self.is_read_only || lacks_memory && server.version().dialect() == Dialect::Valkey;
        if !may_write && (command.has(flag::WRITE) || command.name == "publish") {
            return Err(Error::said("Write commands are not allowed from read-only scripts."));
        }
        server.check_writable(self.client, command, words)?;
        if lacks_memory {
            return Err(server.out_of_memory());
        }
        self.may_be_refused &= !command.has(flag::WRITE);
        if server.role.is_in_cluster {
            self.check_slots(server, command, words)?;
        }
        Ok(command)
    }

    fn check_slots(&mut self, server: &mut Server, command: &Command, words: &[Bytes]) -> Result<(), Error> {
        let refusal = |what| Error::Said(format!("Script attempted to access {what}"));
        const SEVERAL_SLOTS: &str = "keys that do not hash to the same slot";
        server.check_slot(self.client, command, words).map_err(|error| match error {
            Error::CrossSlot => refusal(SEVERAL_SLOTS),
            _ => refusal("a non local key in a cluster node"),
        })?;
        match command.keys(words).next().map(|key| slot_of(key)).filter(|_| self.keeps_to_one_slot) {
            Some(slot) if *self.slot.get_or_insert(slot) != slot => Err(refusal(SEVERAL_SLOTS)),
            _ => Ok(()),
        }
    }
}
