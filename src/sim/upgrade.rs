//! `LAB VERSION`: every server becomes that version at the same instant.

use super::World;
use crate::engine::{Error, Version};

impl World {
    pub fn version(&self) -> Version {
        self.server().version()
    }

    /// If any server cannot be that version, none changes.
    #[inline(never)]
    pub(crate) fn set_version(&mut self, version: Version) -> Result<(), Error> {
        if version == self.version() {
            return Ok(());
        }
        self.servers.iter().try_for_each(|server| server.check_upgrade(version))?;
        self.servers.iter_mut().for_each(|server| server.upgrade(version));
        for node in 0..self.servers.len() {
            // What is on its way to a replica may be in commands that it no longer has.
            if !self.nodes[node].link.can_be_read_by(version) {
                self.demand_full_sync(node);
            }
        }
        self.update_links();
        Ok(())
    }
}
