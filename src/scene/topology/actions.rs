//! What the figure offers to do next.

use super::Shot;
use crate::lab::{advance_line, cli, node_line};
use crate::scene::read_line;
use crate::scene::story::Aside;
use crate::scene::units::name;
use crate::session::Action;

type Offer = (String, Action);

/// Past a deadline by this much, the active cycle has had a turn.
const AFTER_DEADLINE_MS: i64 = 200;
const LONGEST_WAIT_MS: i64 = 86_400_000;
const TTL_S: i64 = 10;
const SKEW_S: i64 = 4;

impl Shot<'_> {
    /// Lines for one server, after moving the console there.
    pub fn on(&self, node: usize, text: &str) -> Action {
        let way = (node != self.look.node.index()).then(|| node_line(self.name(node)));
        Action::Run(way.into_iter().chain(text.lines().map(str::to_owned)).collect())
    }

    fn labelled(&self, label: &str, node: usize, action: Action) -> Offer {
        (text!(self.look.words, label, name = self.name(node), key = name(&self.key)), action)
    }

    fn at(&self, label: &str, node: usize, text: &str) -> Offer {
        self.labelled(label, node, self.on(node, text))
    }

    fn wait(&self, label: &str, us: i64) -> Offer {
        self.labelled(label, self.master, Action::line(advance_line(us)))
    }

    fn write(&self, label: &str, key: &[u8]) -> Offer {
        self.at(label, self.world.route(self.master, key), &write_line(key))
    }

    pub(super) fn offer(&self) -> (Offer, Aside) {
        let replica = self.followers().first().copied();
        if let Some(fallen) = self.fallen() {
            let promote = replica.filter(|_| fallen == self.master).map(|node| self.promote(node));
            return (self.at("topology.start", fallen, "LAB RESTART"), Aside::Buttons(promote.into_iter().collect()));
        }
        let crash = self.at("topology.crash", self.master, "LAB CRASH");
        let (action, asides) = match (self.next_for_key(replica), replica) {
            (Some(action), Some(node)) => (action, vec![self.skew(node), crash]),
            (Some(action), None) => (action, vec![crash]),
            (None, _) => match self.next_for_disk() {
                Some(action) => (action, vec![crash]),
                None => (crash, vec![self.at("topology.save", self.master, "SAVE"), self.restart()]),
            },
        };
        (action, Aside::Buttons(asides))
    }

    /// All that can be done to the servers, for More.
    pub fn other_offers(&self) -> Vec<Offer> {
        let mut offers = Vec::new();
        if self.fallen().is_none() {
            offers.extend(self.next_for_disk());
            offers.extend([self.at("topology.save", self.master, "SAVE"), self.restart()]);
            if let Some(&node) = self.followers().first() {
                offers.extend([self.cut_or_mend(node), self.promote(node)]);
            }
        }
        let (action, Aside::Buttons(asides)) = self.offer() else { return offers };
        offers.retain(|(label, _)| *label != action.0 && asides.iter().all(|(shown, _)| shown != label));
        offers
    }

    fn next_for_key(&self, replica: Option<usize>) -> Option<Offer> {
        let links = || self.followers().into_iter().filter_map(|node| self.link(node));
        if let Some(due_us) = links().filter_map(|link| link.in_flight.back()).map(|parcel| parcel.due_us).max() {
            return Some(self.wait("topology.arrive", due_us - self.world.now_us()));
        }
        let Some(entry) = self.entry(self.master) else {
            let is_worth_writing =
                replica.is_some() || self.is_in_cluster() || self.server(self.master).key_count() == 0;
            return is_worth_writing.then(|| self.write("topology.write", &self.key));
        };
        if self.is_in_cluster() && replica.is_none() {
            return Some(match self.key.contains(&b'{') {
                true => self.write("topology.write_other", self.unused_name().as_bytes()),
                false => self.write("topology.write_tagged", &[b"{", &self.key[..], b"}:cart"].concat()),
            });
        }
        let lag_us = links().map(|link| link.lag_us).max()?;
        Some(match entry.deadline_ms().map(|deadline_ms| deadline_ms - self.clock_ms(self.master)) {
            Some(..0) => self.at("topology.read", self.master, &read_line(entry)),
            Some(left_ms @ ..LONGEST_WAIT_MS) => {
                self.wait("topology.wait", (left_ms + AFTER_DEADLINE_MS) * 1000 + lag_us)
            }
            _ => self.write("topology.write", &self.key),
        })
    }

    /// Unlike `Look::fresh_name`, it may belong on any master.
    fn unused_name(&self) -> String {
        format!("user:{}", self.look.session.lab().script().len())
    }

    fn next_for_disk(&self) -> Option<Offer> {
        let server = self.server(self.master);
        if server.config().append_only && !server.disk.config_file.settings.append_only {
            return Some(self.at("topology.rewrite_config", self.master, "CONFIG REWRITE"));
        }
        let child = server.disk.child.as_ref().filter(|_| server.disk.awaits_first_rewrite)?;
        Some(self.wait("topology.finish_aof", (child.done_us - self.world.now_us()).max(0) + server.tick_period_us()))
    }

    /// Sets the replica's clock ahead. Unless the clocks are then either side of the deadline, it writes the key and waits.
    fn skew(&self, node: usize) -> Offer {
        let replica = format!("LAB REPLICA {}", self.name(node));
        if self.link(node).is_some_and(|link| link.is_cut) {
            return self.cut_or_mend(node);
        } else if self.server(node).role.skew_us != 0 {
            return self.labelled("topology.unskew", node, Action::line(format!("{replica} SKEW 0s")));
        }
        let deadline_ms = self.entry(node).and_then(|entry| entry.deadline_ms()).filter(|_| !self.differs(node));
        if deadline_ms.is_some_and(|at_ms| (0..SKEW_S * 1000).contains(&(at_ms - self.clock_ms(self.master)))) {
            return self.labelled("topology.skew", node, Action::line(format!("{replica} SKEW {SKEW_S}s")));
        }
        let wait = advance_line((TTL_S - SKEW_S / 2) * 1_000_000);
        let lines = format!("{replica} SKEW {SKEW_S}s\n{}\n{wait}", write_line(&self.key));
        self.at("topology.skew", self.master, &lines)
    }

    fn cut_or_mend(&self, node: usize) -> Offer {
        let is_cut = self.link(node).is_some_and(|link| link.is_cut);
        let (label, word) = if is_cut { ("topology.mend", "MEND") } else { ("topology.cut", "CUT") };
        self.labelled(label, node, Action::line(format!("LAB REPLICA {} {word}", self.name(node))))
    }

    fn promote(&self, node: usize) -> Offer {
        self.at(
            "topology.promote",
            node,
            if self.is_in_cluster() { "CLUSTER FAILOVER TAKEOVER" } else { "REPLICAOF NO ONE" },
        )
    }

    fn restart(&self) -> Offer {
        self.at("topology.restart", self.master, "LAB RESTART DOWN 10s")
    }
}

fn write_line(key: &[u8]) -> String {
    format!("SET {} 4821 EX {TTL_S}", cli::word(key))
}
