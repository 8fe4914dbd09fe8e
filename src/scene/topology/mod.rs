//! The servers, the links between them and a disk, with one key followed through all of them.

mod actions;
mod beats;
mod captions;
mod disk;
mod key;
mod route;
mod server;
mod stage;
mod wire;

pub use disk::spelled;

use super::Look;
use super::moment::Moment;
use super::story::Story;
use crate::engine::disk::FullSync;
use crate::engine::keyspace::db::Entry;
use crate::engine::observe::journal::Change;
use crate::engine::{Bytes, Server, commands};
use crate::lab::{LastLine, cli};
use crate::sim::Link;

pub const EXAMPLE: &str = "\
LAB FILL 4 PREFIX user:
LAB FILL 5 PREFIX cart: TTL 1h
SET otp:7 4821 EX 5
LAB REPLICA replica LAG 2s
LAB ADVANCE 2s";

pub const LAYERS: &[&str] = &["servers", "disk", "slots"];

/// How far back to look for a line that names a key.
const LINES_SEARCHED: usize = 32;
const LINE_MAX_BYTES: usize = 1000;

/// One instant of the story, and what every part of the figure is about.
#[derive(Clone)]
pub struct Shot<'a> {
    look: Look<'a>,
    world: Moment<'a>,
    /// The world in the beat before, or as the line found it.
    earlier: Option<Moment<'a>>,
    phase: Phase,
    pub key: Bytes,
    /// The master that the key belongs on, or outside a cluster, the one that the console's server descends from.
    pub master: usize,
    /// The last line, moves between nodes aside, in capitals.
    last_words: String,
}

/// The steps of what takes no time in the world.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// In a cluster, the key has its slot and has yet to reach a master.
    Hashed,
    /// A master is up again, and its replicas are still as they were.
    Started,
    /// They are being sent its snapshot.
    Syncing,
    Whole,
}

pub fn tell(look: Look) -> Story {
    let now = Shot::now(look);
    let (action, aside) = now.offer();
    beats::tell(now).offering(action, aside)
}

impl<'a> Shot<'a> {
    /// Unless the reader has picked one, the key is the last that a line named.
    pub fn now(look: Look<'a>) -> Self {
        let (shown, script) = (look.node, look.session.lab().script());
        let mut key = shown.changes_since(0).next_back().map(|change| change.key.clone()).filter(|key| !key.is_empty());
        let mut last_words = String::new();
        for line in script.lines_from(script.len().saturating_sub(LINES_SEARCHED)) {
            if line.len() < LINE_MAX_BYTES && !line.starts_with("LAB NODE") {
                let words = cli::split(line.as_bytes()).unwrap_or_default();
                key = commands::resolve(&words).ok().and_then(|command| command.keys(&words).next().cloned()).or(key);
                last_words = line.to_ascii_uppercase();
            }
        }
        let key = look.session.page.selected.clone().or(key).unwrap_or_else(|| "otp:7".into());
        let mut shot = Self { look, world: look.now(), earlier: None, phase: Phase::Whole, key, master: 0, last_words };
        shot.master = shot.root_of(shown.world().route(shown.index(), &shot.key));
        shot.earlier = look.rewind(shot.line()).map(|rewind| Moment::Past(rewind.before.clone()));
        shot
    }

    fn line(&self) -> Option<&'a LastLine> {
        self.look.session.last_line_on_any_server()
    }

    fn nodes(&self) -> std::ops::Range<usize> {
        0..self.world.servers().len()
    }

    /// Whether a full sync has reached this server since the earlier moment.
    fn has_just_synced(&self, node: usize) -> bool {
        let now = &self.world.servers()[node].disk;
        self.earlier.as_ref().is_some_and(|earlier| earlier.servers()[node].disk.last_sync != now.last_sync)
    }

    pub fn server(&self, node: usize) -> &Server {
        let awaits_sync = matches!(self.phase, Phase::Started | Phase::Syncing) && self.has_just_synced(node);
        &self.earlier.as_ref().filter(|_| awaits_sync).unwrap_or(&self.world).servers()[node]
    }

    fn link(&self, node: usize) -> Option<&Link> {
        self.world.link(node)
    }

    fn master_of(&self, node: usize) -> Option<usize> {
        self.world.servers()[node].role.own.master
    }

    fn root_of(&self, node: usize) -> usize {
        self.nodes().fold(node, |node, _| self.master_of(node).unwrap_or(node))
    }

    pub fn name(&self, node: usize) -> &str {
        self.world.node_name(node)
    }

    fn is_down(&self, node: usize) -> bool {
        self.server(node).role.own.is_down
    }

    fn is_linked(&self, node: usize) -> bool {
        self.server(node).role.own.unlinked_since_us.is_none()
    }

    fn is_in_cluster(&self) -> bool {
        self.server(0).role.is_in_cluster
    }

    /// The replicas of the key's master that are up, starting with the console's.
    fn followers(&self) -> Vec<usize> {
        let follows = |&node: &usize| node != self.master && self.root_of(node) == self.master && !self.is_down(node);
        let mut followers: Vec<usize> = self.nodes().filter(follows).collect();
        followers.sort_by_key(|&node| node != self.look.node.index());
        followers
    }

    /// The key as one server holds it, dead or alive.
    fn entry(&self, node: usize) -> Option<&Entry> {
        let (server, db) = (self.server(node), self.look.node.db_index());
        server.peek(db, &self.key).map(|id| server.dbs()[db].entry(id))
    }

    fn clock_ms(&self, node: usize) -> i64 {
        self.server(node).wall_ms(self.world.now_us())
    }

    /// What the line has done to the key on one server so far.
    fn changes(&self, node: usize) -> impl DoubleEndedIterator<Item = &Change> {
        let since = self.line().map_or(u64::MAX, |line| line.changes_before);
        let is_about_key = |change: &&Change| change.key == self.key && change.db == self.look.node.db_index();
        self.world.at(node).changes_since(since).filter(is_about_key)
    }

    /// A replica's full sync, while that is news. One that wiped it stays so until the next write.
    fn sync(&self, node: usize) -> Option<FullSync> {
        let server = self.server(node);
        let master_offset = self.server(self.master_of(node)?).role.own.offset;
        let sync = server.disk.last_sync.filter(|sync| sync.offset == master_offset)?;
        let has_lost = sync.keys_sent < sync.keys_before && (sync.keys_sent == 0 || sync.at_us == self.world.now_us());
        let is_news = has_lost || (self.phase == Phase::Whole && self.has_just_synced(node));
        (is_news && self.is_linked(node)).then_some(sync)
    }

    fn has_just_restarted(&self, node: usize) -> bool {
        let start = self.server(node).disk.last_stop.and_then(|stop| stop.start);
        self.last_words.starts_with("LAB RESTART") && start.is_some_and(|(at_us, ..)| at_us == self.world.now_us())
    }
}
