//! A command's way through the server: the gates it must pass, then its handler.

use crate::engine::basics::cost::{READ_COMMAND_NS, READ_EXEC_NS, WRITE_COMMAND_NS, WRITE_EXEC_NS};
use crate::engine::basics::limits::Limit;
use crate::engine::clients::{Client, ClientId, closed, requests};
use crate::engine::commands::{self, Args, Call, Command, flag, shapes};
use crate::engine::evict::Outcome;
use crate::engine::observe::journal::Cause;
use crate::engine::version::Dialect;
use crate::engine::{Bytes, Error, Reply, Server};

/// The least work that a command counts for, in the meter's steps.
pub(super) const COMMAND_WORK: u64 = 24;
/// Refusing a name means that every list of names has been searched.
const REFUSAL_WORK: u64 = 200;
const REQUEST_BYTES_PER_STEP: u64 = 8;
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
        let result = self.execute_resolved(client, commands::resolve_on(self.version(), args), args);
        let Executed { reply, cost_ns } = self.answer(result);
        let reply = self.unless_silenced(client, reply);
        self.hold_reply(client, &reply);
        self.evict_clients(None);
        Executed { reply, cost_ns }
    }

    /// For a request that has waited for a pause to end.
    pub(super) fn execute_late(&mut self, client: ClientId, args: &[Bytes]) {
        let result = self.execute_resolved(client, commands::resolve_on(self.version(), args), args);
        self.settle(&result);
        self.answer_late(client, result.unwrap_or_else(Reply::from));
        self.wake_clients();
    }

    /// For a blocked client's command, which meets the memory limit as it is now.
    pub(super) fn run_again(
        &mut self,
        client: ClientId,
        db: usize,
        command: &'static Command,
        args: &[Bytes],
    ) -> Reply {
        let result = self.admit(NOBODY, command, args).and_then(|_| self.run(client, db, command, args));
        self.settle(&result);
        result.unwrap_or_else(Reply::from)
    }

    #[inline(always)]
    pub(super) fn execute_resolved(
        &mut self,
        client: ClientId,
        command: Result<&'static Command, Error>,
        args: &[Bytes],
    ) -> Result<Reply, Error> {
        let now_us = self.now_us;
        self.stats.loop_cycles += 1;
        // Whatever becomes of a request, something may read or quote all of it.
        let steps = |arg: &Bytes| if arg.is_filler() { 1 } else { 1 + arg.len() as u64 / REQUEST_BYTES_PER_STEP };
        self.meter.count(args.iter().map(steps).sum());
        let db = self.clients.attend(client).map_or(0, |client| {
            (client.last_request_us, client.last_command) = (now_us, command.as_ref().ok().map(|found| found.name));
            client.db
        });
        match command {
            Ok(command) => match self.admit(client, command, args) {
                Ok(Admitted::Now) => self.run(client, db, command, args),
                Ok(Admitted::Queued(reply)) => Ok(reply),
                Err(error) => Err(self.refuse(client, args, error)),
            },
            Err(error) => Err(self.refuse(client, args, error)),
        }
    }

    /// Runs a command for no connection, such as one of FILL's. It passes the same gates, but no MULTI can queue it.
    pub fn execute_detached(&mut self, db: usize, command: &'static Command, args: &[Bytes]) -> Executed {
        let result = self.admit(NOBODY, command, args).and_then(|_| self.run(NOBODY, db, command, args));
        self.answer(result)
    }

    fn answer(&mut self, result: Result<Reply, Error>) -> Executed {
        Executed { cost_ns: self.conclude(&result), reply: result.unwrap_or_else(Reply::from) }
    }

    #[inline(always)]
    fn admit(&mut self, id: ClientId, command: &'static Command, args: &[Bytes]) -> Result<Admitted, Error> {
        self.check_address(id, command, args)?;
        let version = self.version();
        if command.has_on(flag::NO_MULTI, version) && self.clients.get(id).is_some_and(Client::is_in_transaction) {
            let name =
                if version.dialect() == Dialect::Valkey { format!(" '{}'", command.name) } else { String::new() };
            return Err(Error::Said(format!("Command{name} not allowed inside a transaction")));
        }
        self.cause = Cause::Command(command.name);
        let is_bounded = self.config.maxmemory > 0 || self.config.maxmemory_clients != 0;
        let outcome = if is_bounded { self.make_room_for(id, args) } else { self.make_room() };
        let client = self.clients.get(id);
        self.scripts.began_out_of_memory = outcome == Outcome::NothingToEvict;
        if outcome == Outcome::NothingToEvict && self.needs_memory(client, command, args) {
            return Err(self.out_of_memory());
        }
        if self.role.is_replica() {
            self.check_writable(id, command, args)?;
        }
        if id == NOBODY {
            return Ok(Admitted::Now);
        }
        // Making room may have cost this very client its connection.
        let client = client.ok_or_else(closed)?;
        check_listener(client, command)?;
        if self.clients.pause.is_some() && self.must_postpone(client, command, args) {
            return self.postpone(id, args).map(Admitted::Queued);
        }
        if client.is_in_transaction()
            && !matches!(command.name, "exec" | "discard" | "multi" | "watch" | "quit" | "reset")
        {
            return self.enqueue(id, command, args).map(Admitted::Queued);
        }
        Ok(Admitted::Now)
    }

    /// A queue takes memory too, so inside MULTI, Redis 7.2 wants some even for a read.
    fn needs_memory(&self, client: Option<&Client>, command: &Command, args: &[Bytes]) -> bool {
        match (client.and_then(|client| client.transaction.as_ref()), command.name) {
            (Some(transaction), "exec") => transaction.may_add_data,
            (Some(_), name) if self.version().queueing_needs_memory() => !matches!(name, "discard" | "quit" | "reset"),
            _ => self.acts_as(flag::DENYOOM, command, args),
        }
    }

    /// Whether the gates take it to have a flag. A script can declare its own.
    pub(super) fn acts_as(&self, flag: u32, command: &Command, args: &[Bytes]) -> bool {
        command.has_on(flag, self.version()) || (command.has(flag::SCRIPT) && self.script_acts_as(flag, command, args))
    }

    pub(super) fn out_of_memory(&mut self) -> Error {
        self.trace.refused();
        self.lifetime.refused += 1;
        Error::OutOfMemory
    }

    /// The request has been read in full by now, so its own arguments count.
    fn make_room_for(&mut self, id: ClientId, args: &[Bytes]) -> Outcome {
        self.clients.held.arguments = requests::request_bytes(args);
        self.evict_clients(Some(id));
        let outcome = self.make_room();
        self.clients.held.arguments = 0;
        if self.config.maxmemory > 0 {
            self.stats.time_excess(outcome, self.now_us);
        }
        outcome
    }

    /// A command that is turned away at a gate takes its transaction with it.
    #[cold]
    fn refuse(&mut self, id: ClientId, args: &[Bytes], error: Error) -> Error {
        self.meter.count(REFUSAL_WORK);
        if args.first().is_some_and(|name| name.is("exec")) {
            self.end_transaction(id);
            // Monitors have seen the MULTI, so they are shown its end.
            if let (Ok(exec), Some(client)) = (commands::identify(args), self.clients.get(id)) {
                self.tell_monitors(id, client.db, exec, args);
            }
            if matches!(error, Error::CrossSlot | Error::Moved(..)) {
                return error;
            }
            let reason = error.to_string();
            let reason = reason.strip_prefix("ERR ").unwrap_or(&reason);
            return Error::Coded(format!("EXECABORT Transaction discarded because of: {reason}"));
        }
        if let Some(transaction) = self.clients.get_mut(id).and_then(|client| client.transaction.as_mut()) {
            transaction.is_spoiled = true;
        }
        error
    }

    /// Runs a command that has passed Redis's gates.
    #[inline(always)]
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
        (self.cause, self.sender) = (Cause::Command(command.name), client);
        let (whole_ns, exec_ns) =
            if command.has(flag::WRITE) { (WRITE_COMMAND_NS, WRITE_EXEC_NS) } else { (READ_COMMAND_NS, READ_EXEC_NS) };
        self.meter.charge(if self.clients.script_speaks_resp3.is_some() { exec_ns } else { whole_ns });
        self.clients.no_touch =
            self.clients.get(client).is_some_and(|client| client.no_touch) && command.name != "touch";
        let (spent_ns, sleep_us) = (self.meter.spent_ns(), self.clients.sleep_us);
        let first_change = self.journal.len();
        let result = (command.handler)(&mut Call {
            server: self,
            client,
            db,
            args: Args::after_name(command, args),
            request: args,
            command,
        });
        self.clients.no_touch = false;
        let done = result.as_ref().ok().filter(|reply| !matches!(reply, Reply::Later));
        self.stats.commands += u64::from(done.is_some() || result.is_err());
        let done = match done {
            Some(reply) if command.has(flag::WRITE) && !self.count_changes(command.name, args, reply, first_change) => {
                None
            }
            done => done,
        };
        if self.is_streaming() {
            self.propagate(db, command, args, done, first_change);
        }
        // What a command reads out of keys, it has walked.
        if let Ok(reply @ Reply::Array(_)) = &result
            && (command.keys.0 > 0 || command.has(flag::MOVABLEKEYS))
        {
            self.meter.charge_elements(reply.elements());
        }
        if client != NOBODY {
            let own_ns = self.meter.spent_ns() - spent_ns + (self.clients.sleep_us - sleep_us) as u64 * 1000;
            self.time_command(client, command, args, exec_ns + own_ns);
        }
        let used = self.used_memory();
        self.peak_memory = self.peak_memory.max(used);
        self.pages.note(used);
        if !self.clients.monitors.is_empty()
            && !command.has(flag::ADMIN | flag::SKIP_MONITOR)
            && self.clients.blocking.retried.is_none()
        {
            self.tell_monitors(client, db, command, args);
        }

        if let Ok(reply) = &result {
            let weight = reply.weight();
            self.meter.count(weight / 16);
            // A write has already happened, so one that can answer at length checks its reply's size itself.
            if !command.has(flag::WRITE) {
                Limit::ReplyBytes.check(weight)?;
            }
        }
        if self.clients.speaks_resp3(client) {
            result.map(|reply| shapes::in_resp3(command, args, reply))
        } else {
            result
        }
    }

    #[inline(always)]
    fn check_own_limits(&self, db: usize, command: &Command, args: &[Bytes]) -> Result<(), Limit> {
        let bytes = args.iter().filter(|arg| !arg.is_filler()).map(|arg| arg.len() as u64).sum();
        // Only at the edge is it worth asking which keys are new.
        self.ensure_room(args.len() as u64, bytes)
            .or_else(|_| self.ensure_room(self.new_keys(db, command, args), bytes))
    }

    #[cold]
    fn new_keys(&self, db: usize, command: &Command, args: &[Bytes]) -> u64 {
        command.keys(args).filter(|key| self.peek(db, key).is_none()).count() as u64
    }

    #[inline(always)]
    fn settle(&mut self, result: &Result<Reply, Error>) {
        self.follow_appendonly();
        if self.config.maxmemory_clients != 0 {
            self.evict_clients(None);
        }
        self.meter.count(COMMAND_WORK);
        self.stats.error_replies += u64::from(result.is_err());
    }

    /// Returns the modelled time of the command, and of those that it has let go on.
    #[inline(always)]
    pub(super) fn conclude(&mut self, result: &Result<Reply, Error>) -> u64 {
        self.settle(result);
        self.wake_clients();
        if self.clients.sleep_us > 0 {
            let woken_us = self.now_us + std::mem::take(&mut self.clients.sleep_us);
            self.lifetime.busy_ns += (woken_us - self.now_us) as u64 * 1000;
            self.set_clock(woken_us);
        }
        self.meter.take_spent_ns()
    }
}

enum Admitted {
    Now,
    Queued(Reply),
}

/// In RESP2 a reply looks like a message, so a client that listens may say very little.
#[inline(always)]
fn check_listener(client: &Client, command: &Command) -> Result<(), Error> {
    let name = command.name;
    if client.is_console {
        Ok(())
    } else if client.is_subscribed()
        && !client.speaks_resp3
        && !(name.ends_with("subscribe") || matches!(name, "ping" | "quit" | "reset"))
    {
        Err(Error::Said(format!(
            "Can't execute '{name}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this \
             context"
        )))
    } else if client.is_monitor && (command.has(flag::READONLY | flag::WRITE) || name == "publish") {
        // Inside Redis a monitor is a kind of replica.
        Err(Error::said("Replica can't interact with the keyspace"))
    } else {
        Ok(())
    }
}
