//! The one stream of writes that feeds the AOF and the replicas.
//!
//! Whoever replays it does so later and by another clock, so nothing in it may depend on when or where it runs.
//! `rewrite.rs` sees to that for commands. Expiry and eviction are decided here alone, and go out as plain deletions.

mod backlog;
mod rewrite;

use crate::engine::basics::reply::header_bytes;
use crate::engine::commands::{self, Command, flag};
use crate::engine::dispatch::{COMMAND_WORK, NOBODY};
use crate::engine::observe::journal::{Cause, What};
use crate::engine::{Bytes, Reply, Server};
use backlog::Backlog;
use std::rc::Rc;

/// Building one item and handing it on, in the meter's steps.
const ITEM_WORK: u64 = 8;

/// One command of the stream.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Item {
    pub db: usize,
    pub words: Rc<[Bytes]>,
}

/// What an item came from. Only figures read it.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Command(Rc<[Bytes]>),
    Expiry,
    Eviction,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::engine) struct Stream {
    /// What the running command, or transaction, has produced: the AOF's form and the replicas'.
    pending: Vec<([Option<Item>; 2], Option<Origin>)>,
    /// What the running command has asked to be sent in its place.
    substitute: Option<Rc<[Bytes]>>,
    /// A transaction is under way, and nothing leaves until it is over.
    pub is_held: bool,
    /// A script is keeping its writes from the AOF, or from the replicas.
    pub is_withheld: [bool; 2],
    has_replicas: bool,
    for_replicas: Vec<Item>,
    replicas_db: Option<usize>,
    backlog: Option<Backlog>,
    /// Replicas are sent TTLs as they were given, as Redis 6.2 did.
    pub sends_relative_ttls: bool,
}

impl Item {
    fn new(db: usize, words: &[Bytes]) -> Self {
        Self { db, words: words.into() }
    }

    /// Its length in RESP, which is what replication offsets and the AOF's size count.
    pub fn wire_bytes(&self) -> u64 {
        let words = self.words.iter().map(|word| header_bytes(word.len()) + word.len() as u64 + 2);
        header_bytes(self.words.len()) + words.sum::<u64>()
    }

    /// The SELECT that must come first for a reader which is in the database `selected`.
    pub(in crate::engine) fn selection(&self, selected: &mut Option<usize>) -> Option<Self> {
        let is_bracket = self.words[0].is("multi") || self.words[0].is("exec");
        (!is_bracket && selected.replace(self.db) != Some(self.db))
            .then(|| Self::new(self.db, &["SELECT".into(), (self.db as i64).into()]))
    }
}

impl Server {
    /// Starts or stops keeping the stream for `take_stream`. Starting again repeats the SELECT, for a new replica.
    pub fn feed_replicas(&mut self, on: bool) {
        (self.stream.has_replicas, self.stream.replicas_db) = (on, None);
    }

    pub fn feeds_replicas(&self) -> bool {
        self.stream.has_replicas
    }

    /// What replicas have been sent since this was last called. It never ends inside a transaction.
    pub fn take_stream(&mut self) -> Vec<Item> {
        std::mem::take(&mut self.stream.for_replicas)
    }

    pub fn send_relative_ttls(&mut self, on: bool) {
        self.stream.sends_relative_ttls = on;
    }

    pub(in crate::engine) fn is_streaming(&self) -> bool {
        self.is_replicating() || self.disk.is_logging
    }

    /// A master goes on filling its backlog after the last replica has left.
    fn is_replicating(&self) -> bool {
        self.stream.has_replicas || (self.stream.backlog.is_some() && !self.role.is_replica())
    }

    /// Applies an item as a replica or the AOF's loader does: past every gate, and with no key counting as dead.
    /// Returns the modelled time that it took.
    pub fn replay(&mut self, item: &Item) -> u64 {
        let Ok(command) = commands::resolve_on(self.version(), &item.words) else { return 0 };
        self.reach_db(item.db);
        match command.name {
            "select" => {}
            "multi" => self.stream.is_held = true,
            "exec" => {
                self.stream.is_held = false;
                self.send_pending(true);
            }
            _ => {
                self.is_replaying = true;
                // A command that fails here, on a writable replica for one, is passed over.
                let _ = self.run(NOBODY, item.db, command, &item.words);
                self.is_replaying = false;
            }
        }
        if !self.stream.is_held {
            self.wake_clients();
        }
        self.meter.count(COMMAND_WORK);
        self.meter.take_spent_ns()
    }

    /// Expiry and eviction. A cycle or a pass sends each deletion alone, and a command sends it ahead of itself.
    pub(in crate::engine) fn propagate_deletion(&mut self, db: usize, key: &Bytes, lazy: bool) {
        if self.is_streaming() {
            let is_eviction = matches!(self.journal.last().map(|change| change.what), Some(What::Evicted { .. }));
            let origin = if is_eviction { Origin::Eviction } else { Origin::Expiry };
            self.propagate_unasked(db, &[&rewrite::deletion(key, lazy)], origin);
        }
    }

    /// Redis 8.8 sends an HDEL for each field that expires.
    pub(in crate::engine) fn propagate_field_deletions(&mut self, db: usize, key: &Bytes, fields: &[Bytes]) {
        fields.chunks(1).for_each(|field| self.propagate_field_batch(db, key, field, false));
    }

    /// Valkey sends one for them all, and then deletes the key if it has gone too.
    pub(in crate::engine) fn propagate_field_batch(&mut self, db: usize, key: &Bytes, fields: &[Bytes], is_gone: bool) {
        if self.is_streaming() && !fields.is_empty() {
            let commands: [&[Bytes]; 2] = [
                &[&["HDEL".into(), key.clone()], fields].concat(),
                &rewrite::deletion(key, self.config.lazyfree_lazy_expire),
            ];
            self.propagate_unasked(db, &commands[..1 + usize::from(is_gone)], Origin::Expiry);
        }
    }

    fn propagate_unasked(&mut self, db: usize, commands: &[&[Bytes]], origin: Origin) {
        for item in commands.iter().map(|words| Item::new(db, words)) {
            self.stream.pending.push(([Some(item.clone()), Some(item)], Some(origin.clone())));
        }
        if !matches!(self.cause, Cause::Command(_)) {
            self.send_pending(commands.len() > 1);
        }
    }

    pub(in crate::engine) fn propagate_instead(&mut self, words: Vec<Bytes>) {
        self.stream.substitute = Some(words.into());
    }

    /// EXEC and a script hold their commands' items back, to send them as one transaction. Returns the old setting.
    pub(in crate::engine) fn hold_stream(&mut self, on: bool) -> bool {
        std::mem::replace(&mut self.stream.is_held, on)
    }

    /// After a handler, whose changes are in the journal from `first_change` on.
    #[cold]
    pub(in crate::engine) fn propagate(
        &mut self,
        db: usize,
        command: &'static Command,
        args: &[Bytes],
        reply: Option<&Reply>,
        first_change: usize,
    ) {
        let substitute = self.stream.substitute.take();
        if let Some(reply) = reply.filter(|_| command.has(flag::WRITE) || command.name == "publish") {
            let changes = self.journal.get(first_change..).unwrap_or_default();
            let done = rewrite::Done { name: command.name, args, reply, changes, config: &self.config };
            for words in substitute.map_or_else(|| done.as_propagated(), |words| vec![words]) {
                let item = Item { db, words };
                let relative = self
                    .stream
                    .sends_relative_ttls
                    .then(|| done.with_relative_ttl(&item.words, self.wall_us(self.now_us)));
                let relative = relative.flatten().map_or_else(|| item.clone(), |words| Item { db, words });
                let origin = self.disk.is_logging.then(|| Origin::Command(args.into()));
                let [hides_from_aof, hides_from_replicas] = self.stream.is_withheld;
                // Messages are no part of the data. What goes to nobody does not count towards a transaction.
                let is_for_aof = self.disk.is_logging && !hides_from_aof && command.name != "publish";
                let is_for_replicas = self.is_replicating() && !hides_from_replicas;
                let forms = [is_for_aof.then_some(item), is_for_replicas.then_some(relative)];
                self.stream.pending.extend((forms != [None, None]).then_some((forms, origin)));
            }
        }
        // These two may come across any keys, which a cluster would not allow in one transaction.
        self.send_pending(!matches!(command.name, "scan" | "randomkey"));
    }

    fn send_pending(&mut self, as_one: bool) {
        if self.stream.is_held || self.stream.pending.is_empty() {
            return;
        }
        let mut pending = std::mem::take(&mut self.stream.pending);
        if as_one && pending.len() > 1 {
            let bracket = |name: &str| ([(); 2].map(|()| Some(Item::new(0, &[name.into()]))), None);
            pending.insert(0, bracket("MULTI"));
            pending.push(bracket("EXEC"));
        }
        for ([for_aof, for_replicas], origin) in pending.drain(..) {
            self.meter.count(ITEM_WORK);
            if let Some(for_aof) = for_aof.filter(|_| self.disk.is_logging) {
                self.log(for_aof, origin);
            }
            if let Some(for_replicas) = for_replicas.filter(|_| self.is_replicating()) {
                for item in for_replicas.selection(&mut self.stream.replicas_db).into_iter().chain([for_replicas]) {
                    self.extend_backlog(&item);
                    if self.stream.has_replicas {
                        self.stream.for_replicas.push(item);
                    }
                }
            }
        }
        self.stream.pending = pending;
        self.bound_aof();
    }
}
