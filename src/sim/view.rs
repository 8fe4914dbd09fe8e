//! One server of a world, as a figure looks at it. Which server that is, is up to whoever looks.

use super::World;
use super::history::History;
use super::lives::Lives;
use super::metrics::Metrics;
use crate::engine::Server;
use crate::engine::keyspace::db::Db;
use crate::engine::keyspace::storage::Id;
use crate::engine::observe::journal::Change;

#[derive(Clone, Copy)]
pub struct NodeView<'a> {
    world: &'a World,
    index: usize,
}

impl World {
    pub fn at(&self, node: usize) -> NodeView<'_> {
        NodeView { world: self, index: node }
    }

    /// The server that the console is on.
    pub fn here(&self) -> NodeView<'_> {
        self.at(self.node)
    }
}

impl<'a> NodeView<'a> {
    pub fn world(self) -> &'a World {
        self.world
    }

    pub fn index(self) -> usize {
        self.index
    }

    pub fn has_the_console(self) -> bool {
        self.index == self.world.node
    }

    pub fn server(self) -> &'a Server {
        &self.world.servers[self.index]
    }

    pub fn now_us(self) -> i64 {
        self.world.now_us
    }

    /// By this server's own clock, to compare with its deadlines.
    pub fn now_ms(self) -> i64 {
        self.server().wall_ms(self.now_us())
    }

    /// The database that the console has selected here, or had when it left.
    pub fn db_index(self) -> usize {
        let client = if self.has_the_console() { self.world.client } else { self.world.console_of(self.index) };
        self.server().clients().get(client).map_or(0, |client| client.db)
    }

    pub fn db(self) -> &'a Db {
        &self.server().dbs()[self.db_index()]
    }

    /// A key of that database, dead or alive.
    pub fn find(self, name: &[u8]) -> Option<Id> {
        self.server().peek(self.db_index(), name)
    }

    pub fn history(self) -> &'a History {
        &self.world.nodes[self.index].history
    }

    pub fn lives(self) -> &'a Lives {
        &self.world.nodes[self.index].lives
    }

    pub fn metrics(self) -> &'a Metrics {
        &self.world.nodes[self.index].metrics
    }

    /// Its changes after the world's first `count`, as far as they are still remembered. Oldest first.
    pub fn changes_since(self, count: u64) -> impl DoubleEndedIterator<Item = &'a Change> + Clone {
        let recent = &self.world.nodes[self.index].recent;
        recent.range(recent.iter().take_while(|change| change.serial < count).count()..)
    }
}
