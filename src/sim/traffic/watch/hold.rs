//! What has held the one thread, and for how long.

use super::reel::Highlight;
use crate::engine::observe::lifetime::Lifetime;
use crate::engine::{Bytes, commands};
use crate::sim::World;
use std::rc::Rc;

/// Shorter work is the thread's ordinary business. One turn of eviction takes a little more than twice this.
pub(in crate::sim::traffic) const HOLD_US: i64 = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Holder {
    /// With how many keys it deleted.
    Expiry(u64),
    Eviction(u64),
    Fork,
    /// From the console, with its first key.
    Command(&'static str, Option<Bytes>),
    /// One of a stream's own commands.
    Request,
    /// Cron's other work, which is nearly all rehashing.
    Upkeep,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hold {
    pub holder: Holder,
    pub node: usize,
    pub began_us: i64,
    pub ends_us: i64,
}

impl Hold {
    pub fn lasts_us(&self) -> i64 {
        self.ends_us - self.began_us
    }

    pub fn is_long(&self) -> bool {
        self.lasts_us() >= HOLD_US
    }
}

/// How a server stood before a piece of work, to tell afterwards what the work was.
#[derive(Clone, Copy)]
pub struct Before {
    lifetime: Lifetime,
    has_child: bool,
    node: usize,
    now_us: i64,
    free_at_us: i64,
}

impl World {
    /// None if nobody would be shown what follows.
    pub(crate) fn before_work(&self, node: usize) -> Option<Before> {
        let server = &self.servers[node];
        (self.is_filming() && node == self.node).then(|| Before {
            lifetime: server.lifetime(),
            has_child: server.disk.child.is_some(),
            node,
            now_us: self.now_us,
            free_at_us: server.free_at_us(),
        })
    }

    /// After a timer, or else one or more requests.
    pub(in crate::sim) fn after_work(&mut self, before: Before, is_timer: bool) {
        let free_at_us = self.server().free_at_us();
        if free_at_us - self.now_us >= HOLD_US && free_at_us > before.free_at_us {
            let otherwise = if is_timer { Holder::Upkeep } else { Holder::Request };
            self.begin_hold(before, otherwise, self.now_us.max(before.free_at_us));
        }
        self.film_queues();
    }

    /// A console command is kept however short it was, since its being short may be the point.
    pub(crate) fn after_command(&mut self, before: Before, words: &[Bytes]) {
        let Some(command) = commands::resolve(words).ok().filter(|_| before.node == self.node) else { return };
        let began_us = before.now_us.max(before.free_at_us);
        let lasts_us = self.server().free_at_us().max(self.now_us) - began_us;
        // One that follows long work must not hide it.
        if self.traffic.watch.0.hold.as_ref().is_none_or(|hold| hold.lasts_us() <= lasts_us || !hold.is_long()) {
            self.begin_hold(before, Holder::Command(command.name, command.keys(words).next().cloned()), began_us);
        }
    }

    #[cold]
    fn begin_hold(&mut self, before: Before, otherwise: Holder, began_us: i64) {
        let (server, then, now) = (self.server(), before.lifetime, self.server().lifetime());
        let ends_us = server.free_at_us().max(self.now_us).max(began_us);
        let is_most = |ns: u64| ns * 2 > (ends_us - began_us) as u64 * 1000;
        let holder = match () {
            _ if server.disk.child.is_some() && !before.has_child => Holder::Fork,
            _ if is_most(now.expiry_ns.saturating_sub(then.expiry_ns)) => {
                Holder::Expiry(now.expired.saturating_sub(then.expired))
            }
            _ if is_most(now.eviction_ns.saturating_sub(then.eviction_ns)) => {
                Holder::Eviction(now.evicted.saturating_sub(then.evicted))
            }
            _ => otherwise,
        };
        let hold = Rc::new(Hold { holder, node: self.node, began_us, ends_us });
        self.traffic.watch.0.hold = Some(hold.clone());
        if self.reel().is_some_and(|reel| reel.wants(&hold)) {
            self.film(Highlight::HoldBegins, self.now_us.min(began_us));
        }
    }

    /// The clock is about to reach `due_us`. If that ends a hold, the queue behind it is now at its longest.
    pub(in crate::sim) fn end_hold(&mut self, due_us: i64) {
        let Some(hold) = self.traffic.watch.0.hold.as_ref().filter(|hold| hold.ends_us <= due_us) else { return };
        if self.reel().is_some_and(|reel| reel.wants(hold)) && hold.is_long() && hold.node == self.node {
            self.film(Highlight::HoldEnds, hold.ends_us);
        }
        self.traffic.watch.0.hold = None;
    }
}
