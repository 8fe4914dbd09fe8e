//! The line that ran last, with the servers as it found them, for the figures to tell its story.

use super::notes::Note;
use super::{Lab, Outcome, Rewind, line::Line};
use crate::engine::{Bytes, Reply, Server};

/// A LAB command can rewrite every page of a server, so keeping a bigger one as it was would double it.
const MOST_KEYS_KEPT_FOR_LAB: u64 = 1000;

pub struct LastLine {
    /// Without the repeat count.
    pub words: Vec<Bytes>,
    pub times: u64,
    pub is_lab: bool,
    /// The last, if it was repeated.
    pub reply: Reply,
    pub notes: Vec<Note>,
    /// Where the console was, and the world's clock and count of changes, when it began.
    pub node: usize,
    pub db: usize,
    pub began_us: i64,
    pub changes_before: u64,
    /// They share their pages with the present ones. Empty if they were too big to keep.
    pub servers_before: Vec<Server>,
    pub rewind: Option<Rewind>,
}

impl LastLine {
    pub(super) fn begin(line: &Line, lab: &Lab, may_rewind: bool) -> Self {
        let (world, is_lab) = (&lab.world, line.lab_command.is_some());
        let keeps_servers =
            !is_lab || world.servers().iter().map(Server::key_count).sum::<u64>() <= MOST_KEYS_KEPT_FOR_LAB;
        Self {
            words: line.words.clone(),
            times: line.repeat.unwrap_or(1),
            is_lab,
            reply: Reply::Nil,
            notes: Vec::new(),
            node: world.node_index(),
            db: world.db_index(),
            began_us: world.now_us(),
            changes_before: world.change_count(),
            servers_before: if keeps_servers { world.servers().to_vec() } else { Vec::new() },
            rewind: may_rewind.then(|| Rewind::begin(line, world)).flatten(),
        }
    }

    pub(super) fn end(self, outcome: &Outcome, lab: &Lab) -> Self {
        let reply = outcome.replies.last().map_or(Reply::Nil, |(reply, _)| reply.clone());
        let rewind = self.rewind.map(|rewind| rewind.end(&lab.world));
        Self { reply, notes: outcome.notes.clone(), rewind, ..self }
    }
}
