//! The servers, the links between them and their disks, with one key followed through all of them.

mod disk;
mod route;
mod servers;
mod story;

use super::Drawing;
use crate::engine::keyspace::db::Entry;
use crate::engine::{Bytes, Server, commands};
use crate::lab::cli;
use crate::ui::controls::{div, element, group};
use crate::ui::{Action, Cx};

pub const EXAMPLE: &str = "\
CONFIG SET appendonly yes
CONFIG REWRITE
LAB REPLICA replica LAG 2s
LAB FILL 4 PREFIX user:
LAB FILL 5 PREFIX cart: TTL 1h
SET theme dark
EXPIRE theme 600
SET otp:7 4821 EX 5
LAB ADVANCE 6s";

/// How far back to look for a line that names a key.
const LINES_SEARCHED: usize = 32;
const LINE_MAX_BYTES: usize = 1000;

/// What every part of the figure is about.
struct Subject<'a> {
    cx: Cx<'a>,
    servers: &'a [Server],
    key: Bytes,
    /// The master that the key belongs on, or outside a cluster, the one that the console's server descends from.
    master: usize,
    /// The last line, moves between nodes aside, in capitals.
    last_line: String,
}

impl<'a> Subject<'a> {
    /// Unless the learner has picked one, the key is the last that a line named.
    fn of(cx: Cx<'a>) -> Self {
        let (shown, script) = (cx.node(), cx.session.lab().script());
        let mut key = shown.changes_since(0).next_back().map(|change| change.key.clone()).filter(|key| !key.is_empty());
        let mut last_line = String::new();
        for line in script.lines_from(script.len().saturating_sub(LINES_SEARCHED)) {
            if line.len() < LINE_MAX_BYTES && !line.starts_with("LAB NODE") {
                let words = cli::split(line.as_bytes()).unwrap_or_default();
                key = commands::resolve(&words).ok().and_then(|command| command.keys(&words).next().cloned()).or(key);
                last_line = line.to_ascii_uppercase();
            }
        }
        let key = cx.session.page.selected.clone().or(key).unwrap_or_else(|| "otp:7".into());
        let mut subject = Self { cx, servers: shown.world().servers(), master: 0, key, last_line };
        subject.master = subject.root_of(shown.world().route(shown.index(), &subject.key));
        subject
    }

    fn root_of(&self, mut node: usize) -> usize {
        for _ in self.servers {
            node = self.servers[node].role.own.master.unwrap_or(node);
        }
        node
    }

    fn name(&self, node: usize) -> &'a str {
        &self.servers[node].role.own.name
    }

    /// The key as one server holds it, dead or alive.
    fn entry(&self, node: usize) -> Option<&'a Entry> {
        let (server, db) = (&self.servers[node], self.cx.node().db_index());
        server.peek(db, &self.key).map(|id| server.dbs()[db].entry(id))
    }

    fn clock_ms(&self, node: usize) -> i64 {
        self.servers[node].wall_ms(self.cx.node().now_us())
    }

    /// Lines for one server, after moving the console there.
    fn on(&self, node: usize, text: &str) -> Action {
        let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
        if node != self.cx.node().index() {
            lines.insert(0, format!("LAB NODE {}", self.name(node)));
        }
        Action::Run(lines)
    }
}

pub fn draw(cx: Cx) -> Drawing {
    let (subject, words) = (Subject::of(cx), cx.words);
    let server = &subject.servers[subject.master];
    let mut families = Vec::new();
    for node in 0..subject.servers.len() {
        if subject.root_of(node) == node {
            families.push(subject.family(node));
        }
    }
    let body = div("topology", [subject.route(), group("div", "families", families), subject.disk()]);

    let is_logging = server.config().append_only;
    let switch = format!("CONFIG SET appendonly {}\nCONFIG REWRITE", if is_logging { "no" } else { "yes" });
    let toggle = subject.on(subject.master, &switch);
    let number = if subject.servers.len() > 1 { subject.servers.len().to_string() } else { String::new() };
    let add = format!("LAB REPLICA replica{number} OF {} LAG 2s", subject.name(subject.master));
    let mut settings = vec![
        cx.key_field(Some(&subject.key)),
        cx.switch(element("code", "", "appendonly".into()), is_logging, toggle),
        cx.command_button("quiet", text!(words, "topology.add_replica"), add),
    ];
    if !server.role.is_in_cluster {
        let lines = ["LAB CLUSTER 3", "LAB FOLLOW ON", "LAB FILL 20 PREFIX page: TTL 1h", "SET user:7 Ada EX 60"];
        let action = Action::Run(lines.map(str::to_owned).into());
        settings.push(cx.button("quiet", text!(words, "topology.make_cluster"), Some(action)));
    }
    let step = Some(Action::line(crate::lab::advance_line(500_000)));
    Drawing { sentence: subject.sentence(), body, actions: subject.actions(), settings, step }
}
