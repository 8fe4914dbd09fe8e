//! The config file. A start reads its settings from there, so whatever CONFIG SET has changed since is forgotten.

use crate::engine::config::{Config, Setting};
use crate::engine::{Bytes, Error, Server};

/// What Redis does when its file has no `save` line.
const DEFAULT_SAVE_RULES: &str = "3600 1 300 100 60 10000";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ConfigFile {
    pub settings: Config,
    /// Its `replicaof` line, as the number of a peer.
    pub master: Option<usize>,
}

impl Server {
    /// CONFIG REWRITE.
    pub(in crate::engine) fn rewrite_config_file(&mut self) {
        self.disk.config_file = ConfigFile { settings: self.config.clone(), master: self.role.own.master };
    }

    /// Replaces the file's settings with these directives, which also take effect as if the server had started with them.
    pub fn adopt_config_file(&mut self, directives: &[[Bytes; 2]]) -> Result<(), Error> {
        let (mut file, mut running) = (Config::new(self.version()), self.config.clone());
        for [name, value] in [["save".into(), DEFAULT_SAVE_RULES.into()]].iter().chain(directives) {
            let refusal = |why: &str| Error::Said(format!("bad directive '{}': {why}", name.text()));
            let setting = Setting::find(name).ok_or_else(|| refusal("no setting here has that name"))?;
            // A server that has dropped a setting still takes it in a file.
            for config in [&mut file, &mut running].into_iter().filter(|_| setting.is_on(self.config.version)) {
                setting.set(config, value).map_err(|why| refusal(&why))?;
            }
        }
        self.disk.config_file.settings = file;
        if !self.role.own.is_down {
            self.reconfigure(running);
            self.follow_appendonly();
            if self.disk.config_file.settings.append_only {
                self.complete_first_rewrite();
            }
            // Nobody waited for any of this.
            self.meter.take_spent_ns();
        }
        Ok(())
    }

    /// Puts new settings into effect.
    pub(in crate::engine) fn reconfigure(&mut self, config: Config) {
        self.eviction.timer_running |= config.maxmemory != 0 && config.maxmemory != self.config.maxmemory;
        self.config = config;
        self.update_hz();
        self.trim_slow_log();
        self.trim_backlog();
    }
}
