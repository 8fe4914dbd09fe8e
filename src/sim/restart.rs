//! Stopping and starting a server, and telling each key's history what a load did to it.

use super::{CONSOLE, World};
use crate::engine::disk::Exit;
use crate::engine::{Bytes, Error};

impl World {
    /// It stays down until `start_node`.
    pub(crate) fn stop_node(&mut self, node: usize, exit: Exit) {
        if !self.servers[node].role.own.is_down {
            if matches!(exit, Exit::Clean(_) | Exit::Forced(_)) {
                self.wait_for_replicas_of(node);
            }
            self.servers[node].stop(exit);
            self.set_down(node, true);
        }
    }

    pub(crate) fn start_node(&mut self, node: usize) {
        // A cluster remembers its own roles. Elsewhere REPLICAOF is forgotten like any other setting.
        let (master, role) = (self.servers[node].disk.config_file.master, &mut self.servers[node].role);
        let is_possible = master.is_none_or(|master| role.check_may_follow(master).is_ok());
        if !role.is_in_cluster && is_possible && role.own.master != master {
            role.own.master = master;
            self.change_master(node);
        }
        self.servers[node].start();
        self.set_down(node, false);
        self.collect_changes(node);
    }

    pub(crate) fn adopt_config_file(&mut self, directives: &[[Bytes; 2]]) -> Result<(), Error> {
        self.server_mut().adopt_config_file(directives)?;
        self.collect_changes(self.node);
        Ok(())
    }

    pub(crate) fn set_container(&mut self, bytes: u64) {
        self.server_mut().disk.container_bytes = bytes;
        self.collect_changes(self.node);
    }

    #[cold]
    pub(super) fn hear_disk_news(&mut self, node: usize) {
        let server = &mut self.servers[node];
        server.report_load(|change| self.nodes[node].remember(&[change], &mut self.change_count));
        self.nodes[node].lives.ask_for_deadlines(server);
        let Some(exit) = server.due_exit() else { return };
        let (name, limit) = (server.role.own.name.clone(), server.disk.container_bytes);
        self.stop_node(node, exit);
        if let Exit::Killed(rss) = exit {
            let text = format!(
                "{name} was killed: its modelled RSS of {rss} bytes passed the container's {limit}. LAB RESTART starts it"
            );
            self.mail.show(CONSOLE, Error::Said(text).into());
        }
    }
}
