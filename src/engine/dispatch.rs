//! A command's way through the server: the gates it must pass, then its handler.

use super::clients::ClientId;
use super::commands::{self, Args, Call, Command, flag};
use super::cost::{READ_COMMAND_NS, WRITE_COMMAND_NS};
use super::evict::Outcome;
use super::journal::Cause;
use super::limits::Limit;
use super::{Bytes, Error, Reply, Server};

/// The least work that a command counts for, in the meter's steps.
const COMMAND_WORK: u64 = 24;
/// Stands for the sender of commands that come from no connection.
pub const NOBODY: ClientId = 0;

pub struct Executed {
    pub reply: Reply,
    /// Modelled main-thread time. Pass it to `Server::occupy`, unless the command is to be free.
    pub cost_ns: u64,
}

impl Server {
    /// Runs one request from a connection. `args` starts with the command's name.
    pub fn execute(&mut self, client: ClientId, args: &[Bytes]) -> Executed {
        let db = self.clients.get(client).map_or(0, |client| client.db);
        let result = commands::resolve(args).and_then(|command| self.admit_and_run(client, db, command, args));
        self.conclude(result)
    }

    /// Runs a command for no connection, such as one of FILL's. It passes the same gates, but no MULTI can queue it.
    pub fn execute_detached(&mut self, db: usize, command: &'static Command, args: &[Bytes]) -> Executed {
        let result = self.admit_and_run(NOBODY, db, command, args);
        self.conclude(result)
    }

    fn admit_and_run(
        &mut self,
        client: ClientId,
        db: usize,
        command: &'static Command,
        args: &[Bytes],
    ) -> Result<Reply, Error> {
        self.cause = Cause::Command(command.name);
        if self.make_room() == Outcome::NothingToEvict && command.has(flag::DENYOOM) {
            self.trace.refused();
            return Err(Error::OutOfMemory);
        }
        self.run(client, db, command, args)
    }

    /// Runs a command that has passed Redis's gates.
    pub(super) fn run(
        &mut self,
        client: ClientId,
        db: usize,
        command: &'static Command,
        args: &[Bytes],
    ) -> Result<Reply, Error> {
        if command.has(flag::DENYOOM) {
            self.check_own_limits(db, command, args)?;
        }
        self.cause = Cause::Command(command.name);
        self.meter.charge(if command.has(flag::WRITE) { WRITE_COMMAND_NS } else { READ_COMMAND_NS });
        let result =
            (command.handler)(&mut Call { server: self, client, db, args: Args::after_name(command, args), command });
        self.stats.commands += 1;
        self.peak_memory = self.peak_memory.max(self.used_memory());

        let reply = result?;
        let weight = reply.weight();
        self.meter.count(weight / 16);
        // A write has already happened, so one that can answer at length checks its reply's size itself.
        if !command.has(flag::WRITE) {
            Limit::ReplyBytes.check(weight)?;
        }
        Ok(reply)
    }

    fn check_own_limits(&self, db: usize, command: &Command, args: &[Bytes]) -> Result<(), Limit> {
        let bytes = args.iter().filter(|arg| !arg.is_filler()).map(|arg| arg.len() as u64).sum();
        // Only at the edge is it worth asking which keys are new.
        self.ensure_room(args.len() as u64, bytes).or_else(|_| {
            self.ensure_room(command.keys(args).filter(|key| self.peek(db, key).is_none()).count() as u64, bytes)
        })
    }

    fn conclude(&mut self, result: Result<Reply, Error>) -> Executed {
        self.meter.count(COMMAND_WORK);
        self.stats.error_replies += u64::from(result.is_err());
        Executed { reply: result.unwrap_or_else(Reply::from), cost_ns: self.meter.take_spent_ns() }
    }
}
