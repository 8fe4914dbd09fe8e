//! CLIENT PAUSE, which keeps the data still, as before a failover. Commands wait, and nothing expires or is evicted.
//!
//! In Redis 7.2: `pauseActions` and `unblockPostponedClients` in `networking.c`.

use super::{Client, ClientId};
use crate::engine::basics::limits::{Limit, WORD_OVERHEAD_BYTES};
use crate::engine::commands::{Command, flag};
use crate::engine::{Bytes, Error, Reply, Server};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pause {
    pub until_us: i64,
    /// Otherwise only the commands that might reach a replica wait.
    pub holds_reads: bool,
}

/// The requests that wait for a pause to end, oldest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::engine) struct Postponed {
    pub requests: Vec<(ClientId, Rc<[Bytes]>)>,
    bytes: u64,
}

impl Server {
    pub fn pause(&self) -> Option<Pause> {
        self.clients.pause
    }

    /// A second pause can only make the first longer or stricter.
    pub(in crate::engine) fn begin_pause(&mut self, new: Pause) {
        let old = self.clients.pause.unwrap_or(new);
        self.clients.pause =
            Some(Pause { until_us: old.until_us.max(new.until_us), holds_reads: old.holds_reads || new.holds_reads });
        self.set_alarm();
    }

    pub(in crate::engine) fn end_pause(&mut self) {
        self.clients.pause = None;
        self.set_alarm();
    }

    /// Not before this can a request begin, for a client that waits for its answers.
    #[inline(always)]
    pub fn paused_until_us(&self, writes: bool) -> i64 {
        self.clients.pause.filter(|pause| writes || pause.holds_reads).map_or(0, |pause| pause.until_us)
    }

    /// What a connection sends after a request that waits, waits behind it. A console may still end the pause.
    #[inline(never)]
    pub(in crate::engine) fn must_postpone(&self, client: &Client, command: &Command, args: &[Bytes]) -> bool {
        let may_replicate = |&(command, args): &(&Command, &[Bytes])| match command.has(flag::SCRIPT) {
            true => self.script_may_write(command, args),
            false => command.has(flag::WRITE) || command.name == "publish",
        };
        let writes = self.commands_at_stake(client.id, command, args).iter().any(may_replicate);
        let is_behind = client.postponed > 0 && command.name != "client|unpause";
        !client.is_stream && (is_behind || self.paused_until_us(writes) > 0)
    }

    #[inline(never)]
    pub(in crate::engine) fn postpone(&mut self, id: ClientId, args: &[Bytes]) -> Result<Reply, Error> {
        let postponed = &mut self.clients.postponed;
        let bytes = postponed.bytes + args.iter().map(|arg| arg.len() as u64 + WORD_OVERHEAD_BYTES).sum::<u64>();
        Limit::Waits.check(postponed.requests.len() as u64 + 1)?;
        Limit::PostponedBytes.check(bytes)?;
        postponed.requests.push((id, args.into()));
        postponed.bytes = bytes;
        self.clients.get_mut(id).into_iter().for_each(|client| client.postponed += 1);
        Ok(Reply::Later)
    }

    /// Each passes the gates again, so one may find that an earlier one has begun another pause.
    #[inline(never)]
    pub(in crate::engine) fn run_postponed(&mut self) {
        let requests = std::mem::take(&mut self.clients.postponed).requests;
        for (id, _) in &requests {
            self.clients.get_mut(*id).into_iter().for_each(|client| client.postponed = 0);
        }
        for (id, args) in requests {
            if self.clients.get(id).is_some() {
                self.execute_late(id, &args);
            }
        }
    }
}
