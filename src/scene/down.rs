//! What any figure says of a server that is down.

use super::words::{Sentence, Words};
use crate::engine::Server;
use crate::engine::disk::Exit;

pub fn why_down(words: &Words, server: &Server) -> Sentence {
    let (key, rss) = match server.disk.last_stop.map(|stop| stop.exit) {
        Some(Exit::Killed(rss)) => ("down.killed", rss),
        Some(Exit::Crash) => ("down.crashed", 0),
        _ => ("down.stopped", 0),
    };
    sentence!(words, key, name = server.role.own.name, size = words.size(rss))
}
