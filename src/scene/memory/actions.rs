//! What the figure offers to do next.

use super::Gauge;
use crate::engine::evict::Policy;
use crate::lab::advance_line;
use crate::scene::Look;
use crate::scene::story::Aside;
use crate::session::Action;

type Offer = (String, Action);

/// In a bigger server it would take too many lines of output to push keys out.
const MOST_ROOM: u64 = 8 << 20;
const STALLED: &str = "stalled";
const MESSAGE: &str = "a-message-that-the-subscriber-is-too-busy-to-read-so-redis-has-to-keep-it";
/// About what one such message takes in a buffer, and one written key in the keyspace or the backlog.
const MESSAGE_BYTES: u64 = 120;
const KEY_BYTES: u64 = 1170;

fn run(look: Look, key: &str, lines: impl IntoIterator<Item = String>) -> Offer {
    (text!(look.words, key), Action::Run(lines.into_iter().collect()))
}

pub fn offer(look: Look, gauge: Gauge) -> (Offer, Aside) {
    let (server, words) = (look.node.server(), look.words);
    let (wait, flush) = (look.button("memory.wait", advance_line(5_000_000)), look.button("memory.flush", "FLUSHALL"));
    let (action, asides) = match (&server.disk.child, squeezes(look, gauge)) {
        // A child is often gone within a second, so it is watched in tenths of its life.
        (Some(child), _) => {
            let tenth_ms = ((child.done_us - child.started_us) / 10_000).max(100);
            (
                (text!(words, "figure.wait", span = words.span(tenth_ms)), Action::line(advance_line(tenth_ms * 1000))),
                vec![flush],
            )
        }
        _ if gauge.key_count == 0 && gauge.returning > 0 => (wait, vec![fill(look, gauge)]),
        _ if gauge.key_count == 0 => (fill(look, gauge), vec![wait]),
        _ if gauge.container > 0 => (("BGSAVE".to_owned(), Action::line("BGSAVE")), vec![wait, flush]),
        (_, Some(squeeze)) => (squeeze, vec![wait, flush]),
        _ => (wait, vec![flush]),
    };
    (action, Aside::Buttons(asides))
}

/// For More.
pub fn other_offers(look: Look) -> Vec<Offer> {
    let gauge = Gauge::of(look.node.server());
    let expiring = "LAB FILL 7000 PREFIX cart: SIZE 1200 TTL 10s JITTER 50%";
    let mut offers = vec![look.button("memory.add_expiring", expiring)];
    offers.extend(can_be_squeezed(look, gauge).then(|| grow_backlog(look, gauge)));
    offers
}

fn can_be_squeezed(look: Look, gauge: Gauge) -> bool {
    let server = look.node.server();
    let evicts = server.config().maxmemory_policy != Policy::NoEviction && !server.role.is_replica();
    evicts && (gauge.start_up + 1..=MOST_ROOM).contains(&gauge.limit) && !server.role.is_in_cluster
}

fn has_stalled(look: Look) -> bool {
    look.node.server().subscribers().iter().any(|subscriber| subscriber.name.is(STALLED))
}

/// First a subscriber that does not read, and then the backlog.
fn squeezes(look: Look, gauge: Gauge) -> Option<Offer> {
    let is_nearly_full = gauge.used * 4 >= gauge.limit * 3;
    if !can_be_squeezed(look, gauge) || !is_nearly_full || look.node.world().servers().len() > 1 {
        return None;
    } else if has_stalled(look) {
        return Some(grow_backlog(look, gauge));
    }
    let bytes = gauge.limit.saturating_sub(gauge.used) + gauge.keys / 4;
    let lines = [
        format!("LAB SUBSCRIBER {STALLED} PATTERN news RATE 0"),
        format!("{} PUBLISH news {MESSAGE}", (bytes / MESSAGE_BYTES).next_multiple_of(100).max(100)),
    ];
    Some(run(look, "memory.stall", lines))
}

/// Fills the server up again, adds a replica, and writes one key over and over.
fn grow_backlog(look: Look, gauge: Gauge) -> Offer {
    let mut lines = Vec::from_iter(has_stalled(look).then(|| format!("LAB SUBSCRIBER {STALLED} STOP")));
    let freed = if has_stalled(look) { gauge.outside[2] } else { 0 };
    lines.extend(fill_line(look, (gauge.limit + freed).saturating_sub(gauge.used)));
    // The key is there beforehand, and is the last that LRU would evict, so that only evictions change the count of keys.
    lines.extend([advance_line(2_000_000), "LAB FILL 1 PREFIX hot: SIZE 1000".to_owned()]);
    lines.extend((look.node.world().servers().len() == 1).then(|| "LAB REPLICA replica".to_owned()));
    lines.push("LAB TRAFFIC writer RATE 1000 UPTO 1000 KEYS 1 PREFIX hot: OP set SIZE 1000".to_owned());
    lines.push(advance_line(2_000_000));
    run(look, "memory.grow_backlog", lines)
}

fn fill_line(look: Look, room: u64) -> Option<String> {
    let keys = (room / KEY_BYTES).min(7000) / 50 * 50;
    (keys > 0).then(|| format!("LAB FILL {keys} PREFIX {}: SIZE 1000 TTL 1h", look.fresh_name("page:")))
}

fn fill(look: Look, gauge: Gauge) -> Offer {
    let room = if gauge.limit == 0 { u64::MAX } else { gauge.limit.saturating_sub(gauge.used) };
    run(look, "memory.fill", fill_line(look, room).or(Some("LAB FILL 20 PREFIX page: TTL 1h".to_owned())))
}
