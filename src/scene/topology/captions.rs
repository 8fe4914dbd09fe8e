//! What the figure says of one instant: of all that is true then, the most pressing.

use super::{Phase, Shot};
use crate::engine::Error;
use crate::engine::disk::{Exit, Source};
use crate::engine::keyspace::value::StringValue;
use crate::engine::observe::journal::What;
use crate::engine::replication::replica::FROM_MASTER;
use crate::engine::replication::slots::{hashed_part, slot_of};
use crate::scene::down::why_down;
use crate::scene::units::{count, name};
use crate::scene::words::Sentence;

impl Shot<'_> {
    pub(super) fn caption(&self) -> Sentence {
        if let Some(node) = self.fallen() {
            return why_down(self.look.words, self.server(node));
        }
        let (here, followers) = (self.look.node.index(), self.followers());
        if self.was_promoted() {
            return self.say("topology.say_promoted", here, 0);
        }
        let news = match self.phase {
            Phase::Hashed => Some(self.about_slot("topology.say_hashed", "topology.say_hashed_tag")),
            Phase::Started => self.about_restart(self.master),
            Phase::Syncing => followers.iter().find(|&&node| self.has_just_synced(node)).map(|&node| {
                let keys = self.server(self.master).key_count();
                self.say(if keys == 0 { "topology.say_sending_nothing" } else { "topology.say_sending" }, node, keys)
            }),
            Phase::Whole => followers.iter().find_map(|&node| self.about_sync(node)),
        };
        news.or_else(|| self.about_restart(here))
            .or_else(|| self.about_redirect())
            .or_else(|| followers.iter().find_map(|&node| self.about_difference(node)))
            .or_else(|| followers.iter().find_map(|&node| self.about_arrival(node)))
            .or_else(|| self.is_in_cluster().then(|| self.about_slot("topology.say_slot", "topology.say_tag")))
            .or_else(|| followers.first().map(|&node| self.about_agreement(node)))
            .unwrap_or_else(|| self.about_disk())
    }

    pub(super) fn was_promoted(&self) -> bool {
        let is_promotion = self.last_words.ends_with("OF NO ONE") || self.last_words.starts_with("CLUSTER FAILOVER");
        is_promotion && self.nodes().len() > 1 && self.master_of(self.look.node.index()).is_none()
    }

    /// The console's server if that is down, or else the master if that is.
    pub(super) fn fallen(&self) -> Option<usize> {
        [self.look.node.index(), self.master].into_iter().find(|&node| self.is_down(node))
    }

    /// Whether the line was a command for the key in a cluster.
    pub(super) fn is_routed(&self) -> bool {
        self.is_in_cluster() && self.line().is_some_and(|line| !line.is_lab && line.keys().first() == Some(&&self.key))
    }

    /// The server that has just answered MOVED for the key.
    pub(super) fn redirected_by(&self) -> Option<usize> {
        let line = self.line().filter(|_| self.phase == Phase::Whole && self.is_routed())?;
        matches!(line.reply.error(), Some(Error::Moved(..))).then_some(line.node)
    }

    fn say(&self, template: &str, node: usize, number: u64) -> Sentence {
        let words = self.look.words;
        sentence!(
            words,
            template,
            key = name(&self.key),
            master = self.name(self.master),
            name = self.name(node),
            n = count(number),
            lag = words.span(self.link(node).map_or(0, |link| link.lag_us / 1000)),
            skew = words.span((self.clock_ms(node) - self.clock_ms(self.master)).abs()),
            tag = name(&self.key[hashed_part(&self.key)]),
        )
    }

    fn about_slot(&self, whole: &str, tagged: &str) -> Sentence {
        let template = if hashed_part(&self.key).len() < self.key.len() { tagged } else { whole };
        self.say(template, self.master, slot_of(&self.key).into())
    }

    fn about_redirect(&self) -> Option<Sentence> {
        Some(self.say("topology.say_moved", self.redirected_by()?, slot_of(&self.key).into()))
    }

    fn about_sync(&self, node: usize) -> Option<Sentence> {
        let sync = self.sync(node)?;
        Some(match (sync.keys_sent, sync.keys_before.saturating_sub(sync.keys_sent)) {
            (_, 0) => self.say("topology.say_synced", node, 0),
            (0, lost) => self.say("topology.say_wiped", node, lost),
            (_, lost) => self.say("topology.say_synced_fewer", node, lost),
        })
    }

    fn about_restart(&self, node: usize) -> Option<Sentence> {
        let server = self.server(node);
        let stop = server.disk.last_stop.filter(|_| self.has_just_restarted(node) && !server.role.is_replica())?;
        let (_, source, keys) = stop.start?;
        let how = match source {
            Source::Nothing | Source::Rdb if server.disk.aof.is_some() && !server.config().append_only => {
                "topology.say_ignored_aof"
            }
            Source::Nothing if server.disk.rdb.is_some() => "topology.say_ignored_rdb",
            Source::Nothing => "topology.say_loaded_nothing",
            Source::Rdb => "topology.say_loaded_rdb",
            Source::Aof if stop.exit == Exit::Crash && keys < stop.keys => "topology.say_loaded_synced",
            Source::Aof => "topology.say_loaded_aof",
        };
        let outcome = match (stop.keys, keys) {
            (0, 0) => None,
            (_, 0) => Some("topology.say_kept_none"),
            (before, now) if now < before => Some("topology.say_kept_some"),
            _ => Some("topology.say_kept"),
        };
        let outcome = outcome.map(|key| sentence!(self.look.words, key, n = count(keys), before = count(stop.keys)));
        Some(self.say(how, node, 0).and(outcome))
    }

    pub(super) fn differs(&self, node: usize) -> bool {
        self.about_difference(node).is_some()
    }

    /// How a replica's view of the key differs from its master's, if it does.
    fn about_difference(&self, node: usize) -> Option<Sentence> {
        let view = |node| {
            let entry = self.entry(node)?;
            let value = entry.value().as_string().map(StringValue::bytes);
            Some((!entry.is_dead(self.clock_ms(node)), value, entry.deadline_ms()))
        };
        let is_expiring = self
            .changes(self.master)
            .next_back()
            .is_some_and(|change| matches!(change.what, What::Expired { .. }) && change.at_us == self.world.now_us());
        let is_coming = self.is_coming(node);
        let template = match (view(self.master), view(node)) {
            (None, Some((false, ..))) if is_coming && is_expiring => "topology.say_del_sent",
            (None, Some((false, ..))) if is_coming => "topology.say_del_coming",
            (None | Some((false, ..)), Some((false, ..))) => "topology.say_hidden",
            (None | Some((false, ..)), Some((true, _, Some(deadline)))) if deadline < self.clock_ms(self.master) => {
                "topology.say_slow_clock"
            }
            (None | Some((false, ..)), Some((true, ..))) => "topology.say_stale",
            (Some((true, _, deadline)), Some((false, _, same))) if deadline == same => "topology.say_fast_clock",
            _ if !self.is_linked(node) => "topology.say_unlinked",
            (Some((_, value, deadline)), Some((_, copy, same))) if value == copy && deadline == same => return None,
            (Some(_), _) if is_coming => "topology.say_on_its_way",
            (Some((.., deadline)), Some((.., other))) if deadline != other => "topology.say_other_deadline",
            (Some(_), _) => "topology.say_other_value",
            (None, None) => return None,
        };
        Some(self.say(template, node, 0))
    }

    fn about_arrival(&self, node: usize) -> Option<Sentence> {
        let change = self.changes(node).next_back().filter(|change| change.client == FROM_MASTER)?;
        let template = match (change.what.ends_key(), self.link(node)?.lag_us >= 1000) {
            (true, true) => "topology.say_del_arrived",
            (true, false) => "topology.say_del_at_once",
            (false, true) => "topology.say_write_arrived",
            (false, false) => return None,
        };
        let has_deadline = self.entry(node).is_some_and(|entry| entry.deadline_ms().is_some());
        Some(self.say(template, node, 0).and(has_deadline.then(|| self.about_clocks(node))))
    }

    fn about_clocks(&self, node: usize) -> Sentence {
        let template = match self.clock_ms(node) - self.clock_ms(self.master) {
            0 => "topology.say_same_instant",
            1.. => "topology.say_same_but_ahead",
            _ => "topology.say_same_but_behind",
        };
        self.say(template, node, 0)
    }

    fn about_agreement(&self, node: usize) -> Sentence {
        let template = match self.entry(self.master).map(|entry| entry.deadline_ms()) {
            Some(Some(_)) if self.clock_ms(node) != self.clock_ms(self.master) => return self.about_clocks(node),
            Some(Some(_)) => "topology.say_same_deadline",
            Some(None) => "topology.say_same",
            None => "topology.say_nowhere",
        };
        self.say(template, node, 0)
    }

    fn about_disk(&self) -> Sentence {
        let master = self.server(self.master);
        let disk = &master.disk;
        let (template, number) = match disk.aof.as_ref().filter(|_| master.config().append_only) {
            _ if master.key_count() == 0 => ("topology.say_empty", 0),
            Some(_) if !disk.config_file.settings.append_only => ("topology.say_not_in_file", 0),
            Some(_) if disk.awaits_first_rewrite => ("topology.say_first_rewrite", 0),
            Some(aof) if aof.unsynced == 0 => ("topology.say_safe", 0),
            Some(aof) => ("topology.say_unsynced", aof.unsynced),
            None if disk.rdb.is_none() => ("topology.say_volatile", master.key_count()),
            None if disk.counts.changes_since_save == 0 => ("topology.say_saved", 0),
            None => ("topology.say_snapshot", disk.counts.changes_since_save),
        };
        self.say(template, self.master, number)
    }
}
