//! The servers, the clock, and the connection that the console speaks through.

use super::CONSOLE;
use super::history::History;
use super::mail::Mail;
use super::metrics::Metrics;
use super::traffic::Traffic;
use crate::engine::clients::ClientId;
use crate::engine::commands::Command;
use crate::engine::db::Db;
use crate::engine::journal::{Cause, Change, What};
use crate::engine::random::{Random, Seed};
use crate::engine::{Bytes, Executed, Reply, Server};
use std::collections::VecDeque;

const RECENT_CHANGES: usize = 64;
const REAL_BYTES_PER_CHANGE: u64 = 80;

#[derive(Clone, Debug, PartialEq)]
pub struct World {
    now_us: i64,
    pub(super) servers: Vec<Server>,
    /// The server that the console and the figures are on.
    pub(super) node: usize,
    /// Each connection's name, in order of id.
    pub(super) connections: Vec<(ClientId, String)>,
    pub(super) client: ClientId,
    pub(crate) mail: Mail,
    pub(super) jitter: Random,
    pub(super) traffic: Traffic,
    pub(super) metrics: Metrics,
    pub(super) history: History,
    recent: VecDeque<Change>,
    change_count: u64,
}

impl World {
    pub fn new(seed: Seed, now_us: i64) -> Self {
        let mut server = Server::new(seed.child("master"), now_us);
        let client = server.connect_console();
        Self {
            now_us,
            servers: vec![server],
            node: 0,
            connections: vec![(client, CONSOLE.to_owned())],
            client,
            mail: Mail::default(),
            jitter: seed.generator("fill jitter"),
            traffic: Traffic::new(seed.child("traffic")),
            metrics: Metrics::new(now_us),
            history: History::default(),
            recent: VecDeque::new(),
            change_count: 0,
        }
    }

    pub fn now_us(&self) -> i64 {
        self.now_us
    }

    pub fn now_ms(&self) -> i64 {
        self.now_us / 1000
    }

    pub fn server(&self) -> &Server {
        &self.servers[self.node]
    }

    pub(crate) fn server_mut(&mut self) -> &mut Server {
        &mut self.servers[self.node]
    }

    /// The database that the console has selected.
    pub fn db_index(&self) -> usize {
        self.client().map_or(0, |client| client.db)
    }

    pub fn db(&self) -> &Db {
        &self.server().dbs()[self.db_index()]
    }

    pub fn work(&self) -> u64 {
        self.servers.iter().map(Server::work).sum()
    }

    /// About what the data takes in this process.
    pub fn real_bytes(&self) -> u64 {
        self.servers.iter().map(Server::real_bytes).sum::<u64>()
            + self.traffic.real_bytes()
            + self.history.remembered() * REAL_BYTES_PER_CHANGE
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    /// The keys that a command has just written or missed, but not those that it merely came across.
    fn pin_named_keys(&mut self) {
        let by_console = self.client_name() == CONSOLE;
        let server = &mut self.servers[self.node];
        let mut searched = 0;
        for change in server.journal() {
            if matches!(change.cause, Cause::Command(_))
                && !(matches!(change.what, What::Created | What::Expired { .. }) || change.what.is_about_database())
            {
                searched += self.history.pin(&change.key, by_console);
            }
        }
        server.count_work(searched / 8);
    }

    /// How many changes there have ever been.
    pub fn change_count(&self) -> u64 {
        self.change_count
    }

    /// The changes after the first `count`, as far as they are still remembered. Oldest first.
    pub fn changes_since(&self, count: u64) -> impl DoubleEndedIterator<Item = &Change> + Clone {
        let wanted = self.change_count.saturating_sub(count).min(self.recent.len() as u64) as usize;
        self.recent.range(self.recent.len() - wanted..)
    }

    /// Runs a console command at once, whatever the server is busy with.
    pub fn execute(&mut self, args: &[Bytes]) -> Executed {
        let executed = self.servers[self.node].execute(self.client, args);
        self.pin_named_keys();
        self.collect_changes(self.node);
        // DEBUG SLEEP is the one command that moves the clock.
        self.set_clock(self.server().now_us());
        executed
    }

    /// Runs a command that costs the server no time, in the console's database.
    pub(super) fn execute_uncharged(&mut self, command: &'static Command, args: &[Bytes]) -> Reply {
        let db = self.db_index();
        let executed = self.server_mut().execute_detached(db, command, args);
        self.collect_changes(self.node);
        executed.reply
    }

    /// One step of `LAB FIT`. Returns whether it is done.
    pub fn fit(&mut self, keys: u64) -> bool {
        let done = self.server_mut().fit(keys);
        self.collect_changes(self.node);
        done
    }

    /// Runs every timer and request due up to and including `until_us`, and returns true. If `work` reaches `pause_at_work` first,
    /// it returns false at the next gap between them, in the state that a shorter advance would have left.
    pub fn advance(&mut self, until_us: i64, pause_at_work: u64) -> bool {
        loop {
            let next = self.servers.iter().map(Server::next_timer_us).zip(0..).min();
            let (timer_us, node) = next.unwrap_or((i64::MAX, 0));
            let (event_us, event) = self.traffic.next_event(&self.servers[0]);
            let due_us = timer_us.min(event_us).max(self.now_us);
            if due_us > until_us {
                self.set_clock(until_us);
                return true;
            }
            if due_us > self.now_us && self.work() >= pause_at_work {
                self.set_clock(self.now_us);
                return false;
            }
            self.take_readings(due_us);
            self.now_us = due_us;
            if event_us < timer_us || (event_us == timer_us && self.traffic.has_the_turn()) {
                self.run_traffic(event_us, event);
                self.collect_changes(0);
            } else {
                self.servers[node].run_timer(until_us.min(event_us - 1).max(due_us));
                self.traffic.after_timer(&self.servers[0]);
                self.collect_changes(node);
            }
        }
    }

    fn set_clock(&mut self, now_us: i64) {
        self.take_readings(now_us);
        self.now_us = now_us;
        self.servers.iter_mut().for_each(|server| server.set_clock(now_us));
    }

    fn collect_changes(&mut self, node: usize) {
        for change in self.servers[node].drain_journal().filter(|change| change.what != What::Missed) {
            self.history.record(&change);
            if matches!(change.what, What::Swapped(_) | What::Populated) {
                continue;
            }
            if self.recent.len() == RECENT_CHANGES {
                self.recent.pop_front();
            }
            self.recent.push_back(change);
            self.change_count += 1;
        }
        self.collect_deliveries(node);
    }
}
