//! What the figure says, and what it offers to do next.

use super::Subject;
use crate::engine::disk::Source;
use crate::engine::keyspace::value::StringValue;
use crate::engine::replication::slots::{hashed_part, slot_of};
use crate::lab::{advance_line, cli};
use crate::scene::units::{count, name, time_of_day};
use crate::ui::Action;
use yew::Html;

/// Past a deadline by this much, the active cycle has had a turn.
const AFTER_DEADLINE_MS: i64 = 200;
const LONGEST_WAIT_MS: i64 = 86_400_000;

impl Subject<'_> {
    fn is_down(&self, node: usize) -> bool {
        self.servers[node].role.own.is_down
    }

    fn is_follower(&self, node: usize) -> bool {
        node != self.master && self.root_of(node) == self.master && !self.is_down(node)
    }

    /// The console's server if that is down, or else the master if that is.
    fn fallen(&self) -> Option<usize> {
        [self.cx.node().index(), self.master].into_iter().find(|&node| self.is_down(node))
    }

    /// How a replica's view of the key differs from its master's, if it does.
    fn difference(&self, node: usize) -> Option<&'static str> {
        let is_linked = self.servers[node].role.own.unlinked_since_us.is_none();
        let view = |node| {
            let entry = self.entry(node)?;
            Some((
                !entry.is_dead(self.clock_ms(node)),
                entry.value().as_string().map(StringValue::bytes),
                entry.deadline_ms(),
            ))
        };
        Some(match (view(self.master), view(node)) {
            (None, Some((false, ..))) if is_linked => "topology.say_del_coming",
            (None | Some((false, ..)), Some((false, ..))) => "topology.say_hidden",
            (None | Some((false, ..)), Some((true, ..))) => "topology.say_stale",
            (Some((true, _, deadline)), Some((false, _, same))) if deadline == same => "topology.say_early",
            _ if !is_linked => "topology.say_unlinked",
            (Some((_, value, _)), Some((_, same, _))) if value != same => "topology.say_on_its_way",
            (Some((.., deadline)), Some((.., same))) if deadline != same => "topology.say_other_deadline",
            (Some(_), None) => "topology.say_on_its_way",
            _ => return None,
        })
    }

    pub(super) fn sentence(&self) -> Html {
        let (shown, words, master) = (self.cx.node(), self.cx.words, &self.servers[self.master]);
        if let Some(node) = self.fallen() {
            return self.cx.why_down(&self.servers[node]).into();
        }
        let (here, mut node) = (shown.server(), shown.index());
        let restart =
            here.disk.last_stop.filter(|_| self.last_line.starts_with("LAB RESTART") && !here.role.is_replica());
        if let Some((stop, (at_us, source, keys))) = restart.and_then(|stop| Some((stop, stop.start?))) {
            let key = match source {
                Source::Nothing | Source::Rdb if here.disk.aof.is_some() && !here.config().append_only => {
                    "topology.say_ignored_aof"
                }
                Source::Nothing if here.disk.rdb.is_some() => "topology.say_ignored_rdb",
                Source::Nothing => "topology.say_loaded_nothing",
                Source::Rdb => "topology.say_loaded_rdb",
                Source::Aof => "topology.say_loaded_aof",
            };
            let down = words.span((at_us - stop.at_us) / 1000);
            return say!(words, key, name = self.name(node), span = down, n = count(keys), before = count(stop.keys));
        }

        let is_promotion = self.last_line.ends_with("OF NO ONE") || self.last_line.starts_with("CLUSTER FAILOVER");
        let mut key =
            (is_promotion && self.servers.len() > 1 && !here.role.is_replica()).then_some("topology.say_promoted");
        let mut has_replicas = false;
        for other in 0..self.servers.len() {
            has_replicas |= self.is_follower(other);
            if key.is_none() && self.is_follower(other) {
                (key, node) = (self.difference(other), other);
            }
        }
        let (disk, hashed) = (&master.disk, hashed_part(&self.key));
        let deadline_ms = self.entry(self.master).and_then(|entry| entry.deadline_ms());
        let unsynced = disk.aof.as_ref().filter(|_| master.config().append_only).map(|aof| aof.unsynced);
        let (key, number) = match (key, unsynced) {
            (Some(key), _) => (key, 0),
            _ if master.role.is_in_cluster => (
                if hashed.len() < self.key.len() { "topology.say_tag" } else { "topology.say_slot" },
                slot_of(&self.key).into(),
            ),
            _ if has_replicas => {
                (if deadline_ms.is_some() { "topology.say_same_deadline" } else { "topology.say_same" }, 0)
            }
            _ if master.key_count() == 0 => ("topology.say_empty", 0),
            (_, Some(_)) if !disk.config_file.settings.append_only => ("topology.say_not_in_file", 0),
            (_, Some(_)) if disk.awaits_first_rewrite => ("topology.say_first_rewrite", 0),
            (_, Some(0)) => ("topology.say_safe", 0),
            (_, Some(writes)) => ("topology.say_unsynced", writes),
            _ if disk.rdb.is_some() && disk.counts.changes_since_save == 0 => ("topology.say_saved", 0),
            _ if disk.rdb.is_some() => ("topology.say_snapshot", disk.counts.changes_since_save),
            _ => ("topology.say_volatile", master.key_count()),
        };
        let (tag, time) = (name(&self.key[hashed]), time_of_day(deadline_ms.unwrap_or(0)));
        let (master, other) = (self.name(self.master), self.name(node));
        say!(
            words,
            key,
            key = name(&self.key),
            master = master,
            name = other,
            n = count(number),
            tag = tag,
            time = time
        )
    }

    pub(super) fn actions(&self) -> Vec<(String, Action)> {
        let (shown, words, master) = (self.cx.node(), self.cx.words, self.master);
        let (is_in_cluster, key) = (self.servers[master].role.is_in_cluster, name(&self.key));
        let (mut actions, mut replica, mut arrival_us) = (Vec::new(), None, None);
        let mut offer =
            |label, node, action| actions.push((text!(words, label, name = self.name(node), key = key), action));
        for node in (0..self.servers.len()).rev().filter(|&node| self.is_follower(node)) {
            replica = if replica == Some(shown.index()) { replica } else { Some(node) };
            arrival_us = shown
                .world()
                .link(node)
                .and_then(|link| link.in_flight.back())
                .map(|parcel| parcel.due_us)
                .max(arrival_us);
        }
        let promote =
            |node| self.on(node, if is_in_cluster { "CLUSTER FAILOVER TAKEOVER" } else { "REPLICAOF NO ONE" });
        if let Some(fallen) = self.fallen() {
            if let Some(node) = replica.filter(|_| fallen == master) {
                offer("topology.promote", node, promote(node));
            }
            offer("topology.start", fallen, self.on(fallen, "LAB RESTART"));
            return actions;
        }

        let write =
            |key: &[u8]| self.on(shown.world().route(master, key), &format!("SET {} hello EX 10", cli::word(key)));
        let left_ms = self.entry(master).map(|entry| entry.deadline_ms().map(|at_ms| at_ms - self.clock_ms(master)));
        match (arrival_us, left_ms) {
            (Some(at_us), _) => offer("topology.arrive", master, Action::line(advance_line(at_us - shown.now_us()))),
            (_, None) => offer("topology.write", master, write(&self.key)),
            _ if is_in_cluster && !self.key.contains(&b'{') => {
                offer("topology.write_tagged", master, write(&[b"{", &self.key[..], b"}:cart"].concat()));
            }
            _ if is_in_cluster => {
                offer("topology.write_other", master, write(self.cx.look().fresh_name("user:").as_bytes()))
            }
            (_, Some(Some(left_ms @ 0..LONGEST_WAIT_MS))) if replica.is_some() => {
                offer("topology.wait", master, Action::line(advance_line((left_ms + AFTER_DEADLINE_MS) * 1000)));
            }
            _ if replica.is_some() => offer("topology.write", master, write(&self.key)),
            _ => {}
        }
        let server = &self.servers[master];
        if server.config().append_only && !server.disk.config_file.settings.append_only {
            offer("topology.rewrite_config", master, self.on(master, "CONFIG REWRITE"));
        } else if let Some(child) = server.disk.child.as_ref().filter(|_| server.disk.awaits_first_rewrite) {
            let wait_us = (child.done_us - shown.now_us()).max(0) + server.tick_period_us();
            offer("topology.finish_aof", master, Action::line(advance_line(wait_us)));
        }
        offer("topology.crash", master, self.on(master, "LAB CRASH"));
        offer("topology.restart", master, self.on(master, "LAB RESTART DOWN 10s"));
        if let Some(node) = replica {
            let is_cut = shown.world().link(node).is_some_and(|link| link.is_cut);
            let line = format!("LAB REPLICA {} {}", self.name(node), if is_cut { "MEND" } else { "CUT" });
            offer(if is_cut { "topology.mend" } else { "topology.cut" }, node, Action::line(line));
            offer("topology.promote", node, promote(node));
        }
        actions
    }
}
