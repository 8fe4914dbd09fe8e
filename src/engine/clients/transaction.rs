//! What MULTI queues, and what breaks a WATCH.

use crate::engine::basics::limits::{Limit, WORD_OVERHEAD_BYTES};
use crate::engine::clients::interests::Interest;
use crate::engine::clients::{ClientId, requests};
use crate::engine::commands::{Command, flag};
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Error, Reply, Server};
use std::rc::Rc;

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::engine) struct Transaction {
    pub queue: Vec<(&'static Command, Rc<[Bytes]>)>,
    /// The queue's size in this process, in Redis, and in CLIENT LIST.
    bytes: u64,
    pub held_bytes: u64,
    pub listed_bytes: u64,
    /// A queued command is of the kind that is refused when memory is full.
    pub may_add_data: bool,
    /// A command was refused instead of queued.
    pub is_spoiled: bool,
}

impl Server {
    pub(in crate::engine) fn enqueue(
        &mut self,
        id: ClientId,
        command: &'static Command,
        args: &[Bytes],
    ) -> Result<Reply, Error> {
        let bytes = args.iter().map(|arg| arg.len() as u64 + WORD_OVERHEAD_BYTES).sum::<u64>();
        let (all_commands, all_bytes) = (self.clients.queued_commands + 1, self.clients.queued_bytes + bytes);
        self.meter.count(args.len() as u64);
        let may_add_data = self.acts_as(flag::DENYOOM, command, args);
        // A transaction that is bound to fail keeps nothing more.
        if let Some(client) = self.clients.get_mut(id).filter(|client| !client.watched_key_changed)
            && let Some(transaction) = client.transaction.as_mut().filter(|transaction| !transaction.is_spoiled)
        {
            Limit::QueuedCommands.check(all_commands)?;
            Limit::QueuedBytes.check(all_bytes)?;
            transaction.queue.push((command, args.into()));
            transaction.bytes += bytes;
            transaction.may_add_data |= may_add_data;
            let held_bytes = requests::queued_bytes(args);
            transaction.held_bytes += held_bytes;
            transaction.listed_bytes += requests::listed_bytes(args);
            self.clients.held.queues += held_bytes;
            (self.clients.queued_commands, self.clients.queued_bytes) = (all_commands, all_bytes);
        }
        Ok(Reply::status("QUEUED"))
    }

    /// Leaves MULTI, and forgets the client's watched keys.
    pub(in crate::engine) fn end_transaction(&mut self, id: ClientId) -> Option<Transaction> {
        self.unwatch(id);
        let transaction = self.clients.get_mut(id)?.transaction.take()?;
        self.clients.queued_commands -= transaction.queue.len() as u64;
        self.clients.queued_bytes -= transaction.bytes;
        self.clients.held.queues -= transaction.held_bytes;
        Some(transaction)
    }

    /// Whether a key's value is the very argument of a command of the running EXEC, whose queue then still holds it.
    pub(in crate::engine) fn is_held_by_exec(&mut self, mut db: usize, key: &Bytes) -> bool {
        let changes = self.clients.exec_first_change.and_then(|first| self.journal.get(first..)).unwrap_or_default();
        self.meter.count(changes.len() as u64);
        let (mut key, mut earlier) = (key, changes.iter().rev());
        while let Some(change) = earlier.next() {
            match change.what {
                What::Swapped(other) if db == change.db || db == other => db = change.db + other - db,
                _ if change.db != db || change.key != *key => {}
                What::Written(_, "set" | "incrbyfloat") => return true,
                What::Written(_, "append") => {
                    return earlier.next().is_some_and(|before| before.what == What::Created && before.key == *key);
                }
                What::Written(..) | What::Arrived("copy_to") => return false,
                What::Arrived(_) => {
                    let Some(left) = earlier.next() else { return false };
                    (db, key) = (left.db, &left.key);
                }
                _ => {}
            }
        }
        false
    }

    pub(in crate::engine) fn watch(&mut self, client: ClientId, db: usize, key: &Bytes) {
        self.dbs[db].expires.step_before_search(&mut self.meter);
        let was_dead = self.is_dead(db, key) == Some(true);
        self.clients.watches.add(Interest { name: key.clone(), client, db, was_dead }, &mut self.meter);
        self.clients.get_mut(client).into_iter().for_each(|client| client.is_watching = true);
    }

    pub(in crate::engine) fn unwatch(&mut self, id: ClientId) {
        let Some(client) = self.clients.get_mut(id).filter(|client| client.is_watching) else { return };
        (client.is_watching, client.watched_key_changed) = (false, false);
        self.clients.watches.remove_client(id, &mut self.meter);
    }

    /// Dying counts as a change, even if nothing has deleted the key yet.
    pub(in crate::engine) fn is_watch_broken(&self, id: ClientId) -> bool {
        let has_died = |watch: &Interest| {
            watch.client == id && !watch.was_dead && self.is_dead(watch.db, &watch.name) == Some(true)
        };
        self.clients.get(id).is_some_and(|client| {
            client.watched_key_changed || (client.is_watching && self.clients.watches.0.iter().any(has_died))
        })
    }

    /// None if there is no such key.
    fn is_dead(&self, db: usize, key: &[u8]) -> Option<bool> {
        self.peek(db, key).map(|id| self.dbs[db].entry(id).is_dead(self.now_ms()))
    }

    #[cold]
    pub(in crate::engine) fn tell_watchers(&mut self, db: usize, key: &Bytes, what: What) {
        let is_gone = match what {
            What::Missed | What::Flushed | What::Swapped(_) | What::Populated => return,
            What::Expired { .. } | What::Evicted { .. } | What::Deleted => true,
            _ => false,
        };
        for index in self.clients.watches.range(key) {
            self.meter.count(1);
            let watch = &mut self.clients.watches.0[index];
            if watch.db == db && !(is_gone && std::mem::take(&mut watch.was_dead)) {
                self.break_watch(index);
            }
        }
    }

    /// Call it just before `db` is emptied, or takes the contents of `replacement`.
    pub(in crate::engine) fn tell_watchers_of_database(&mut self, db: usize, replacement: Option<usize>) {
        for index in 0..self.clients.watches.0.len() {
            let watch = &self.clients.watches.0[index];
            self.meter.count(1 + watch.name.len() as u64 / 64);
            if watch.db != db {
                continue;
            }
            let seemed_absent = watch.was_dead || self.peek(db, &watch.name).is_none();
            match replacement.and_then(|other| self.is_dead(other, &watch.name)) {
                dead @ (None | Some(true)) if seemed_absent => self.clients.watches.0[index].was_dead = dead.is_some(),
                _ => self.break_watch(index),
            }
        }
    }

    fn break_watch(&mut self, index: usize) {
        let id = self.clients.watches.0[index].client;
        self.clients.get_mut(id).into_iter().for_each(|client| client.watched_key_changed = true);
    }
}
