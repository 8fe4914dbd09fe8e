//! The servers, the clock, and the connection that the console speaks through.

use super::CONSOLE;
use super::connections::Connection;
use super::mail::Mail;
use super::metrics::Metrics;
use super::nodes::{FIRST_NODE, Node};
use super::traffic::{Event, Traffic};
use crate::engine::basics::cost::Meter;
use crate::engine::basics::random::{Random, Seed};
use crate::engine::clients::ClientId;
use crate::engine::commands::Command;
use crate::engine::keyspace::db::Db;
use crate::engine::observe::journal::{Cause, What};
use crate::engine::{Bytes, Executed, Reply, Server, Version};

const REAL_BYTES_PER_CHANGE: u64 = 80;

#[derive(Clone, Debug, PartialEq)]
pub struct World {
    pub(super) seed: Seed,
    pub(super) now_us: i64,
    pub(super) servers: Vec<Server>,
    /// One for each server.
    pub(super) nodes: Vec<Node>,
    /// The server that the console is on.
    pub(super) node: usize,
    /// In order of id.
    pub(super) connections: Vec<Connection>,
    /// Their ids, in order of name.
    pub(super) by_name: Vec<ClientId>,
    pub(super) client: ClientId,
    pub(super) follows_redirects: bool,
    pub(crate) mail: Mail,
    pub(super) jitter: Random,
    pub(super) traffic: Traffic,
    pub(super) change_count: u64,
    /// What servers that have since been replaced had reached.
    pub(super) earlier_work: Meter,
    pub(super) last_client: ClientId,
}

impl World {
    pub fn new(seed: Seed, now_us: i64) -> Self {
        let mut world = Self::without_nodes(seed, now_us);
        world.add_node(FIRST_NODE, Version::default(), Metrics::new(now_us));
        world.client = world.console_of(0);
        world
    }

    pub(super) fn without_nodes(seed: Seed, now_us: i64) -> Self {
        Self {
            seed,
            now_us,
            servers: Vec::new(),
            nodes: Vec::new(),
            node: 0,
            connections: Vec::new(),
            by_name: Vec::new(),
            client: 0,
            follows_redirects: false,
            mail: Mail::default(),
            jitter: seed.generator("fill jitter"),
            traffic: Traffic::new(seed.child("traffic")),
            change_count: 0,
            earlier_work: Meter::default(),
            last_client: 0,
        }
    }

    pub fn now_us(&self) -> i64 {
        self.now_us
    }

    /// By the clock of the console's server, to compare with its deadlines.
    pub fn now_ms(&self) -> i64 {
        self.server().wall_ms(self.now_us)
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
        self.earlier_work.work() + self.servers.iter().map(Server::work).sum::<u64>()
    }

    /// About what the data takes in this process.
    pub fn real_bytes(&self) -> u64 {
        self.servers.iter().map(|server| server.real_bytes() + server.disk.real_bytes()).sum::<u64>()
            + self.traffic.real_bytes()
            + self.nodes.iter().map(|node| node.link.real_bytes()).sum::<u64>()
            + self.nodes.iter().map(|node| node.history.remembered()).sum::<u64>() * REAL_BYTES_PER_CHANGE
    }

    /// The keys that a command has just written or missed, but not those that it merely came across.
    fn pin_named_keys(&mut self, node: usize) {
        let by_console = self.client_name() == CONSOLE;
        let server = &mut self.servers[node];
        let mut searched = 0;
        for change in server.journal() {
            if matches!(change.cause, Cause::Command(_))
                && !(matches!(change.what, What::Created | What::Expired { .. }) || change.what.is_about_database())
            {
                searched += self.nodes[node].history.pin(&change.key, by_console);
            }
        }
        server.count_work(searched / 8);
    }

    /// How many changes there have ever been, on all servers.
    pub fn change_count(&self) -> u64 {
        self.change_count
    }

    /// Runs a console command at once, whatever the server is busy with.
    pub fn execute(&mut self, args: &[Bytes]) -> Executed {
        self.execute_on(self.node, args)
    }

    /// On another node than the console's, it comes from that node's own console.
    pub(super) fn execute_on(&mut self, node: usize, args: &[Bytes]) -> Executed {
        let client = if node == self.node { self.client } else { self.console_of(node) };
        self.acknowledge_offsets(node);
        let executed = self.execute_following(node, client, args);
        self.pin_named_keys(node);
        self.collect_changes(node);
        // DEBUG SLEEP is the one command that moves the clock.
        self.set_clock(self.servers[node].now_us());
        if self.servers.len() > 1 {
            self.grant_wish(node);
            self.deliver_due();
        }
        executed
    }

    /// Runs a command that costs the server no time, in the console's database, or in a cluster on its key's master.
    pub(super) fn execute_uncharged(&mut self, command: &'static Command, args: &[Bytes]) -> Reply {
        let (db, node) = (self.db_index(), self.master_for(self.node, &args[1]));
        let executed = self.servers[node].execute_detached(db, command, args);
        if self.servers[node].feeds_replicas() {
            self.ship(node, false);
        }
        self.collect_changes(node);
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
        // An idle server may have skipped its ticks up to here, so no shorter advance would leave this state.
        let mut skipped_until_us = self.now_us;
        self.film_start();
        loop {
            let next = self.servers.iter().map(Server::next_timer_us).zip(0..).min();
            let (timer_us, node) = next.unwrap_or((i64::MAX, 0));
            let (event_us, event, event_node) = self.traffic.next_event(&self.servers);
            let arrival_us = if self.servers.len() > 1 { self.next_arrival_us() } else { i64::MAX };
            let due_us = timer_us.min(event_us).min(arrival_us).max(self.now_us);
            if due_us > until_us {
                self.end_hold(until_us);
                self.set_clock(until_us);
                return true;
            }
            let reached_us = self.now_us.max(skipped_until_us);
            if due_us > reached_us && self.work() >= pause_at_work {
                self.set_clock(reached_us);
                return false;
            }
            self.end_hold(due_us);
            if self.coast(due_us, until_us.min(event_us.min(arrival_us) - 1), until_us) {
                continue;
            }
            self.take_readings(due_us);
            self.now_us = due_us;
            if arrival_us <= due_us {
                self.deliver_due();
            } else if event_us < timer_us || (event_us == timer_us && self.traffic.has_the_turn(event_node)) {
                let before = self.before_work(event_node);
                self.run_traffic(event_us, event, event_node);
                self.collect_changes(event_node);
                if let Event::Serve(index) = event {
                    self.continue_stream(index, until_us, pause_at_work);
                }
                if let Some(before) = before {
                    self.after_work(before, false);
                }
            } else {
                let before = self.before_work(node);
                let others_us = if self.servers.len() > 1 { self.all_quiet_until_us() } else { i64::MAX };
                let quiet_until_us = until_us.min(event_us - 1).min(others_us).max(due_us);
                let server = &mut self.servers[node];
                server.run_timer(quiet_until_us);
                if server.next_timer_us() > quiet_until_us.max(due_us + server.tick_period_us()) {
                    skipped_until_us = skipped_until_us.max(quiet_until_us);
                }
                self.traffic.after_timer(node, &self.servers[node]);
                self.collect_changes(node);
                if let Some(before) = before {
                    self.after_work(before, true);
                }
            }
        }
    }

    fn set_clock(&mut self, now_us: i64) {
        self.take_readings(now_us);
        self.now_us = now_us;
        self.servers.iter_mut().for_each(|server| server.set_clock(now_us));
    }

    pub(super) fn collect_changes(&mut self, node: usize) {
        let server = &mut self.servers[node];
        if !server.journal().is_empty() {
            self.nodes[node].remember(server.journal(), &mut self.change_count);
            self.nodes[node].lives.ask_for_deadlines(server);
            drop(server.drain_journal());
        }
        if server.has_deliveries() {
            self.collect_deliveries(node);
        }
        if self.servers[node].feeds_replicas() {
            self.ship(node, true);
        }
        if self.servers[node].has_disk_news() {
            self.hear_disk_news(node);
        }
    }
}
