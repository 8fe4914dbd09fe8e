//! A vessel that fills with keys, buffers and the backlog, against `maxmemory` and against what the system sees.

mod actions;
mod captions;
mod stage;

pub use actions::other_offers;

use super::Look;
use super::story::{Beats, Pace, Story};
use crate::engine::Server;
use crate::engine::keyspace::memory::Outside;
use crate::engine::keyspace::memory::rss::PROCESS_BYTES;
use stage::Frame;

pub const EXAMPLE: &str = "\
CONFIG SET maxmemory 4mb maxmemory-policy allkeys-lru
LAB FILL 2700 PREFIX page: SIZE 1000 TTL 1h";

pub const LAYERS: &[&str] = &["used", "rss"];

/// For this long after memory outside the keys has evicted some, the figure says so.
const SQUEEZE_TOLD_US: i64 = 60_000_000;
/// From the bottom of the vessel up.
const OUTSIDE: [Outside; 4] = [Outside::Backlog, Outside::Queues, Outside::Replies, Outside::Scripts];

/// A server's memory at one instant, in bytes.
#[derive(Clone, Copy, Default)]
pub struct Gauge {
    pub used: u64,
    pub rss: u64,
    pub limit: u64,
    pub container: u64,
    start_up: u64,
    /// In the order of `OUTSIDE`.
    outside: [u64; 4],
    pending: u64,
    /// With their tables.
    keys: u64,
    key_count: u64,
    /// The stream that waits for a slow replica, which `maxmemory` leaves out.
    uncounted: u64,
    /// The parts of RSS beyond used memory.
    pub holes: u64,
    pub returning: u64,
    pub process: u64,
    pub copied: u64,
}

/// Keys that were evicted, and what had taken their room if it was not other keys.
#[derive(Clone, Copy)]
struct Loss {
    keys: u64,
    bytes: u64,
    to: Option<(Outside, u64)>,
    /// A smaller part, if that was the one that grew.
    also: Option<(Outside, u64)>,
}

impl Gauge {
    pub fn of(server: &Server) -> Self {
        let (limit, container) = (server.config().maxmemory, server.disk.container_bytes);
        if server.role.own.is_down {
            return Self { limit, container, ..Self::default() };
        }
        let [start_up, keys, expires, tables, pending, replies, queues, backlog, scripts] = server.memory_parts();
        let (used, rss, uncounted) = (server.used_memory(), server.rss_bytes(), server.uncounted_bytes());
        let (returning, copied) = (server.returning_bytes(), server.copied_bytes());
        Self {
            outside: [backlog - uncounted, queues, replies, scripts],
            keys: keys + expires + tables,
            key_count: server.key_count(),
            holes: rss.saturating_sub(PROCESS_BYTES + used + returning + copied),
            process: PROCESS_BYTES,
            used,
            rss,
            limit,
            container,
            start_up,
            pending,
            uncounted,
            returning,
            copied,
        }
    }

    /// None for a command's arguments, which are gone when it ends.
    fn held_by(self, part: Outside) -> Option<u64> {
        OUTSIDE.iter().position(|&other| other == part).map(|nth| self.outside[nth])
    }

    fn bytes_per_key(self) -> u64 {
        self.keys / self.key_count.max(1)
    }
}

pub fn tell(look: Look) -> Story {
    let (server, mut beats) = (look.node.server(), Beats::default());
    let (now, usage) = (Gauge::of(server), server.usage());
    let before = look.rewind(look.line()).map(|rewind| &rewind.before.servers()[look.node.index()]);
    let fresh = before.and_then(|before| Loss::between(before, server));
    let loss = fresh.or_else(|| Loss::lately(server));
    let mut frame = Frame { gauge: now, by_ttl: usage.by_ttl, loss, is_leaving: false, is_about_rss: false };
    let caption = captions::about_present(look, frame, &usage);
    frame.is_about_rss = now.limit == 0 || now.container > 0 || captions::is_about_rss(&caption);

    if let Some((before, Loss { to: Some(_), .. })) = before.zip(fresh) {
        // Earlier lines of the same press have set the stage, so the reader has yet to see where this one began.
        if look.line().is_some_and(|line| line.changes_before > look.session.page.views.changes_before) {
            let start = Frame { gauge: Gauge::of(before), by_ttl: before.usage().by_ttl, loss: None, ..frame };
            beats.add(captions::about_room(look, start.gauge), move || stage::draw(look, start));
        }
        let pushed = Frame { is_leaving: true, ..frame };
        beats.add(captions::about_growth(look, pushed), move || stage::draw(look, pushed)).paced(Pace::Sweep);
    }
    let pace = if fresh.is_some() { Pace::Sweep } else { Pace::Full };
    beats.add(caption, move || stage::draw(look, frame)).paced(pace);
    let (action, aside) = actions::offer(look, now);
    beats.offering(action, aside)
}

impl Loss {
    /// A part outside the keys is blamed if it grew by at least half of what the evicted keys had held.
    fn between(before: &Server, now: &Server) -> Option<Self> {
        let keys = now.lifetime().evicted.checked_sub(before.lifetime().evicted).filter(|&keys| keys > 0)?;
        let (was, is) = (Gauge::of(before), Gauge::of(now));
        let bytes = keys * if was.key_count > 0 { was.bytes_per_key() } else { is.bytes_per_key() };
        let growth = |&nth: &usize| is.outside[nth].saturating_sub(was.outside[nth]);
        let grown = (0..OUTSIDE.len()).max_by_key(growth).filter(|nth| growth(nth) > 0 && 2 * growth(nth) >= bytes);
        // What LAB WHY blames, which is the largest part.
        let squeeze = now.squeeze().filter(|squeeze| squeeze.evicted > 0 && squeeze.at_us >= before.now_us());
        let (to, also) =
            match (grown.map(|nth| (OUTSIDE[nth], is.outside[nth])), squeeze.map(|squeeze| squeeze.at_last_victim)) {
                (Some(grown), Some(cause)) if cause.by != grown.0 => (Some((cause.by, cause.bytes())), Some(grown)),
                // It went on growing after the last key had gone.
                (Some(_), Some(cause)) if is.key_count == 0 => (Some((cause.by, cause.bytes())), None),
                (None, _) if now.squeeze().is_some() => return None,
                (grown, _) => (grown, None),
            };
        let to = to.map(|(part, bytes)| (part, is.held_by(part).filter(|_| is.key_count > 0).unwrap_or(bytes)));
        Some(Self { keys, bytes, to, also })
    }

    fn lately(server: &Server) -> Option<Self> {
        let squeeze = server.squeeze().filter(|squeeze| server.now_us() - squeeze.at_us <= SQUEEZE_TOLD_US)?;
        let (cause, gauge) = (squeeze.at_last_victim, Gauge::of(server));
        let bytes = if gauge.key_count > 0 { squeeze.evicted * gauge.bytes_per_key() } else { cause.bytes() };
        (squeeze.evicted > 0).then_some(Self {
            keys: squeeze.evicted,
            bytes,
            to: Some((cause.by, cause.bytes())),
            also: None,
        })
    }
}
