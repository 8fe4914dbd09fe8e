//! The end of the process, and the start of the next one from whatever is on disk.

use super::{Counts, Purpose};
use crate::engine::Server;
use crate::engine::clients::subscribers::Link;
use crate::engine::cron::Timers;
use crate::engine::keyspace::db::Db;
use crate::engine::keyspace::memory::rss::Pages;
use crate::engine::keyspace::storage::Paged;
use std::mem::take;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    /// SHUTDOWN, which may be told whether to save. Otherwise it does if there is a `save` rule.
    Clean(Option<bool>),
    /// SHUTDOWN FORCE, which does not wait for the AOF's first rewrite.
    Forced(Option<bool>),
    /// The machine loses power, and with it whatever was not fsynced.
    Crash,
    /// The kernel kills the process for passing the container's limit, at this RSS.
    Killed(u64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Nothing,
    Rdb,
    Aof,
}

/// The latest stop. Only figures read it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    pub exit: Exit,
    pub at_us: i64,
    pub keys: u64,
    /// Once it is up again: when, from what, and with how many keys.
    pub start: Option<(i64, Source, u64)>,
}

impl Server {
    /// Whether the world should call `report_load` and `due_exit`.
    pub fn has_disk_news(&self) -> bool {
        self.disk.exit.is_some() || self.disk.container_bytes > 0 || self.disk.displaced.is_some()
    }

    pub fn due_exit(&self) -> Option<Exit> {
        let rss = self.rss_bytes();
        self.disk.exit.or((1..rss).contains(&self.disk.container_bytes).then_some(Exit::Killed(rss)))
    }

    /// The world closes the connections.
    pub fn stop(&mut self, exit: Exit) {
        // Redis will not stop cleanly during the AOF's first rewrite, so whoever restarts it has to wait for that.
        if matches!(exit, Exit::Clean(_)) {
            self.complete_first_rewrite();
        }
        self.abandon_first_rewrite();
        self.drop_backlog();
        self.kill_child(Purpose::Rdb);
        self.kill_child(Purpose::Aof);
        match (exit, &mut self.disk.aof) {
            (Exit::Clean(saves) | Exit::Forced(saves), _) if saves.unwrap_or(!self.config.save_rules.is_empty()) => {
                self.save()
            }
            (Exit::Crash, Some(aof)) => aof.lose_unsynced(),
            _ => {}
        }
        self.fsync();
        self.disk.last_stop = Some(Stop { exit, at_us: self.now_us, keys: self.key_count(), start: None });
        (self.disk.exit, self.disk.displaced, self.disk.counts) = (None, Some(self.snapshot()), Counts::default());
        self.dbs.fill(Db::new(self.config.version));
        for index in 0..self.subscribers.len() {
            if let Link::Up(client) = self.subscribers[index].link {
                self.disconnect(client);
            }
        }
        self.expiry.forget();
        take(&mut self.eviction);
        take(&mut self.lazyfree);
        take(&mut self.latency);
        take(&mut self.scripts);
        take(&mut self.clients.postponed);
        self.end_pause();
        self.pages = Pages::new(self.empty_bytes());
        self.shared_bits = Paged::filled(0, self.shared_bits.len());
        self.timers = Timers::new(self.now_us, self.config.hz);
        self.meter.take_spent_ns();
    }

    /// With `appendonly yes` in the config file only the AOF is read, even if there is none and the RDB file has every
    /// key. Loading keeps the thread busy.
    pub fn start(&mut self) {
        self.config = self.disk.config_file.settings.clone();
        self.disk.is_logging = self.config.append_only;
        self.reset_stats();
        self.timers = Timers::new(self.now_us, self.config.hz);
        (self.started_us, self.peak_memory) = (self.now_us, self.empty_bytes());
        self.disk.counts.last_save_s = self.now_s();
        let source = match &mut self.disk.aof {
            Some(aof) if self.config.append_only => {
                aof.reopen();
                self.load_aof();
                Source::Aof
            }
            None if self.config.append_only => {
                self.restart_aof();
                Source::Nothing
            }
            _ => [Source::Nothing, Source::Rdb][usize::from(self.load_rdb())],
        };
        let start = Some((self.now_us, source, self.key_count()));
        self.disk.last_stop = self.disk.last_stop.map(|stop| Stop { start, ..stop });
        let takes_ns = self.meter.take_spent_ns();
        self.occupy(takes_ns);
    }
}
