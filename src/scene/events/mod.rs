//! Keyspace notifications as one subscriber gets them. An event flies to it, waits in a buffer, or falls on the floor.

mod beats;
mod plan;
mod stage;

use super::Look;
use super::moment::Moment;
use super::story::{Aside, Story};
use crate::engine::clients::subscribers::{Link, Notice, Subscriber};
use crate::engine::observe::inspect::KeyView;
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Server};
use crate::lab::{advance_line, cli};
use crate::session::Action;

pub const EXAMPLE: &str = "\
CONFIG SET notify-keyspace-events Ex
LAB SUBSCRIBER worker
LAB FILL 200 PREFIX cart: TTL 1h
SET order:1 open EX 2
SET order:2 open EX 4
SET order:3 open EX 6
LAB ADVANCE 1s";

pub const LAYERS: &[&str] = &["keys", "buffer", "lost"];

const KEYS_SHOWN: usize = 3;
/// A key that dies later than this is not worth waiting for.
const SOON_MS: i64 = 60_000;
/// How many keys a cycle looks at when few are dead.
const KEYS_PER_TICK: i64 = 20;
const LONGEST_SWEEP_US: i64 = 120_000_000;

/// One instant of the story.
#[derive(Clone)]
struct Shot<'a> {
    look: Look<'a>,
    world: Moment<'a>,
    /// The keys that the story is about. They keep their places as they go.
    keys: Vec<Bytes>,
    /// How many of the latest events are drawn as not yet sent, the first of them on its way.
    unsent: u64,
    /// The events from this one on are new in this beat.
    first_new: u64,
}

pub fn tell(look: Look) -> Story {
    let now = Shot::of(look, look.now());
    let (action, asides) = offer(&now);
    beats::tell(now).offering(action, Aside::Buttons(asides))
}

impl<'a> Shot<'a> {
    fn of(look: Look<'a>, world: Moment<'a>) -> Self {
        let mut shot = Self { look, world, keys: Vec::new(), unsent: 0, first_new: u64::MAX };
        shot.keys = shot.next_to_die();
        shot
    }

    fn server(&self) -> &Server {
        &self.world.servers()[self.look.node.index()]
    }

    fn subscriber(&self) -> Option<&Subscriber> {
        self.server().subscribers().last()
    }

    fn waiting(&self) -> u64 {
        self.subscriber().map_or(0, |subscriber| subscriber.backlog(self.world.now_us()).messages)
    }

    /// The latest events, newest first, each with its place among all that were published.
    fn notices(&self) -> impl Iterator<Item = (u64, &Notice)> {
        self.subscriber()
            .into_iter()
            .flat_map(|subscriber| (0..subscriber.published).rev().zip(subscriber.notices.iter().rev()))
    }

    fn key_view(&self, name: &[u8]) -> Option<KeyView> {
        let (server, db) = (self.server(), self.look.node.db_index());
        server.peek(db, name).map(|id| KeyView::of(&server.dbs()[db], id))
    }

    /// Of the keys that were lately given a TTL, since searching all of them would cost too much.
    /// The ones that expired last stay until another is about to die, or is given a TTL.
    fn next_to_die(&self) -> Vec<Bytes> {
        let expired = self.notices().map(|(_, notice)| notice).filter(|notice| notice.event == "expired");
        let expired: Vec<&Notice> = expired.take(KEYS_SHOWN).collect();
        let soon_ms = self.server().wall_ms(self.world.now_us()) + SOON_MS;
        let changes = self.world.at(self.look.node.index()).changes_since(0);
        let timed = changes.filter(|change| matches!(change.what, What::TtlSet { .. }));
        let mut keys: Vec<(i64, &Bytes)> = timed
            .filter_map(|change| {
                let is_new = expired.first().is_none_or(|latest| change.at_us >= latest.at_us);
                Some((self.key_view(&change.key)?.deadline_ms.filter(|&ms| is_new || ms < soon_ms)?, &change.key))
            })
            .collect();
        if keys.is_empty() {
            let gone = expired.iter().filter(|notice| self.key_view(&notice.subject).is_none());
            keys.extend(gone.map(|notice| (0, &notice.subject)));
        }
        keys.sort_by(|one, other| (one.0, &one.1[..]).cmp(&(other.0, &other.1[..])));
        keys.dedup();
        keys.into_iter().take(KEYS_SHOWN).map(|(_, key)| key.clone()).collect()
    }

    fn is_announcing(&self) -> bool {
        let flags = self.server().config().keyspace_events;
        flags.has(b'K') || flags.has(b'E')
    }
}

fn offer(now: &Shot) -> ((String, Action), Vec<(String, Action)>) {
    let (look, server) = (now.look, now.server());
    let run = |key: &str, lines: Vec<String>| {
        let switch_on = (!now.is_announcing()).then(|| "CONFIG SET notify-keyspace-events Ex".to_owned());
        (text!(look.words, key), Action::Run(switch_on.into_iter().chain(lines).collect()))
    };
    let Some(subscriber) = now.subscriber() else {
        return (run("events.subscribe", vec!["LAB SUBSCRIBER worker".to_owned()]), Vec::new());
    };
    let change = |rest: &str| format!("LAB SUBSCRIBER {} {rest}", cli::word(&subscriber.name));

    let left_ms = now.keys.iter().filter_map(|key| now.key_view(key)?.deadline_ms).map(|ms| ms - look.node.now_ms());
    let mut expire = Vec::new();
    let wait_ms = left_ms.filter(|&ms| ms < SOON_MS).max().unwrap_or_else(|| {
        let names = (1..).map(|nth| format!("order:{}", subscriber.published + nth));
        let free = names.filter(|name| look.node.find(name.as_bytes()).is_none());
        let here = free.filter(|name| now.world.route(look.node.index(), name.as_bytes()) == look.node.index());
        expire.extend(here.zip(1..=KEYS_SHOWN).map(|(name, nth)| format!("SET {name} open EX {}", 2 * nth)));
        2000 * KEYS_SHOWN as i64
    });
    // Long enough for the cycle to go once round the table.
    let sweep_us = (i64::from(look.node.db().expires().len()) / KEYS_PER_TICK + 2) * server.tick_period_us();
    expire.push(advance_line(wait_ms.max(0) * 1000 + sweep_us.min(LONGEST_SWEEP_US)));

    if !matches!(subscriber.link, Link::Up(_)) {
        let (back, expire) = (look.button("events.bring_back", change("UP")), run("events.expire", expire));
        let has_missed = subscriber.notices.last().is_some_and(|notice| notice.is_lost);
        return if has_missed { (back, vec![expire]) } else { (expire, vec![back]) };
    }
    let flood = vec![
        "CONFIG SET client-output-buffer-limit \"pubsub 64kb 0 0\"".to_owned(),
        change("RATE 100"),
        "LAB TRAFFIC jobs RATE 1000 UPTO 2000 PATTERN fresh PREFIX job: OP set TTL 100ms".to_owned(),
        advance_line(3_000_000),
    ];
    let action = match subscriber.published > 0 && subscriber.lost == 0 {
        true => run("events.expire_while_down", [vec![change("DOWN")], expire].concat()),
        false => run("events.expire", expire),
    };
    (action, vec![look.button("events.take_down", change("DOWN")), run("events.flood", flood)])
}
