//! Clients that wait for a list or a sorted set, as in BLPOP. Waiting takes none of the thread's time.
//!
//! When such a key appears, the command is simply run again, for the client that has waited longest.
//!
//! In Redis 7.2: `blockForKeys` and `handleClientsBlockedOnKeys` in `blocked.c`.

use super::interests::{Interest, Interests};
use super::{ClientId, closed};
use crate::engine::basics::limits::Limit;
use crate::engine::commands::{Command, TWO_KEYS};
use crate::engine::{Bytes, Error, Reply, Server};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::engine) struct Blocked {
    pub command: &'static Command,
    pub args: Rc<[Bytes]>,
    pub db: usize,
    /// As TYPE names it.
    pub wanted_type: &'static str,
    pub until_us: Option<i64>,
}

impl Command {
    /// The keys that a blocking command takes from. A move's second key is not one.
    pub(in crate::engine) fn sources<'a>(&self, args: &'a [Bytes]) -> impl Iterator<Item = &'a Bytes> {
        self.keys(args).take(if self.keys == TWO_KEYS { 1 } else { usize::MAX })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::engine) struct Blocking {
    pub awaited: Interests,
    /// The awaited keys that the running command has made, with their databases.
    pub ready: Vec<(usize, Bytes)>,
    /// Latest first.
    pub timeouts: Vec<(i64, ClientId)>,
    /// The client whose command is running again.
    pub retried: Option<ClientId>,
}

impl Server {
    /// The reply to a blocking command that has found nothing.
    pub(in crate::engine) fn block(&mut self, id: ClientId, blocked: Blocked) -> Result<Reply, Error> {
        if self.clients.blocking.retried == Some(id) {
            return Ok(Reply::Later);
        }
        let keys = || blocked.command.sources(&blocked.args);
        Limit::Waits.check(self.clients.blocking.awaited.len() + keys().count() as u64)?;
        let client = self.clients.get_mut(id).ok_or_else(closed)?;
        if client.blocked.is_some() {
            return Err(Error::said("this connection is waiting already. LAB CLIENT name opens another"));
        }
        client.blocked = Some(Box::new(blocked.clone()));
        let Blocking { awaited, timeouts, .. } = &mut self.clients.blocking;
        for key in keys() {
            awaited.add(Interest { name: key.clone(), client: id, db: blocked.db, was_dead: false }, &mut self.meter);
        }
        if let Some(until_us) = blocked.until_us {
            timeouts.insert(timeouts.partition_point(|&(other_us, _)| other_us > until_us), (until_us, id));
        }
        self.set_alarm();
        Ok(Reply::Later)
    }

    /// Ends a client's wait without a word. Returns whether it was waiting.
    pub(in crate::engine) fn unblock(&mut self, id: ClientId) -> bool {
        let Some(blocked) = self.clients.get_mut(id).and_then(|client| client.blocked.take()) else { return false };
        let Blocking { awaited, timeouts, .. } = &mut self.clients.blocking;
        for key in blocked.command.sources(&blocked.args) {
            awaited.remove(key, id, blocked.db, &mut self.meter);
        }
        if let Some(place) = blocked.until_us.and_then(|_| timeouts.iter().rposition(|&(_, other)| other == id)) {
            timeouts.remove(place);
        }
        self.set_alarm();
        true
    }

    /// Ends a client's wait with this reply. Only now does its command count as processed.
    #[inline(never)]
    pub(in crate::engine) fn give_up_waiting(&mut self, id: ClientId, reply: Reply) -> bool {
        let was_waiting = self.unblock(id);
        if was_waiting {
            self.stats.commands += 1;
            self.stats.error_replies += u64::from(reply.error().is_some());
            let reply = if self.clients.speaks_resp3(id) { reply.into_resp3() } else { reply };
            self.answer_late(id, reply);
        }
        was_waiting
    }

    /// A master that becomes a replica can no longer take anything from a key.
    pub fn turn_blocked_clients_away(&mut self) {
        let reason = "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)";
        while let Some(id) = self.clients.blocking.awaited.0.first().map(|interest| interest.client) {
            self.give_up_waiting(id, Error::Coded(reason.into()).into());
            self.disconnect(id);
        }
    }

    /// `signalKeyAsReady`. Nobody is served until the whole command, transaction or script is over.
    #[cold]
    pub(in crate::engine) fn note_new_key(&mut self, db: usize, key: &Bytes) {
        let Blocking { awaited, ready, .. } = &mut self.clients.blocking;
        if !awaited.range(key).is_empty() {
            ready.push((db, key.clone()));
        }
    }

    /// After SWAPDB any awaited key may exist.
    pub(in crate::engine) fn note_new_databases(&mut self) {
        let Blocking { awaited, ready, .. } = &mut self.clients.blocking;
        ready.extend(awaited.0.iter().map(|interest| (interest.db, interest.name.clone())));
        self.meter.count(awaited.len());
    }

    /// Serving a BLMOVE makes another key, so this goes on until none is left.
    #[inline(never)]
    pub(in crate::engine) fn serve_blocked_clients(&mut self) {
        while !self.clients.blocking.ready.is_empty() {
            for (db, key) in std::mem::take(&mut self.clients.blocking.ready) {
                while let Some((id, blocked)) = self.first_in_line(db, &key) {
                    self.clients.blocking.retried = Some(id);
                    let reply = self.run_again(id, blocked.db, blocked.command, &blocked.args);
                    self.clients.blocking.retried = None;
                    if reply == Reply::Later {
                        break;
                    }
                    self.unblock(id);
                    self.answer_late(id, reply);
                }
            }
        }
    }

    fn first_in_line(&self, db: usize, key: &Bytes) -> Option<(ClientId, Blocked)> {
        let (found_type, awaited) =
            (self.dbs[db].entry(self.peek(db, key)?).value().type_name(), &self.clients.blocking.awaited);
        awaited.0[awaited.range(key)].iter().filter(|interest| interest.db == db).find_map(|interest| {
            let blocked = self.clients.get(interest.client)?.blocked.as_deref()?;
            (blocked.wanted_type == found_type).then(|| (interest.client, blocked.clone()))
        })
    }
}
