//! Which server of a cluster has a key.
//!
//! A key's name gives one of 16,384 slots, and each master serves a range of them. A server never passes a request
//! on: it tells the client where to go. A command's keys must share one slot, even if one server has them all, because
//! slots can move. A hash tag, the part of a name in braces, puts related keys in one slot.

use crate::engine::clients::ClientId;
use crate::engine::commands::{Command, flag};
use crate::engine::replication::role::{Peer, Role};
use crate::engine::{Bytes, Error, Server};
use crc::{CRC_16_XMODEM, Crc};
use std::ops::Range;

pub const SLOTS: u16 = 16_384;
static CRC16: Crc<u16> = Crc::<u16>::new(&CRC_16_XMODEM);

/// The bytes of a name that decide its slot: those in the first pair of braces, unless that is empty, or else all.
pub fn hashed_part(key: &[u8]) -> Range<usize> {
    let after = |from: usize, wanted| key[from..].iter().position(|&byte| byte == wanted).map(|at| from + at);
    let tag = after(0, b'{').and_then(|open| Some(open + 1..after(open, b'}')?));
    tag.filter(|tag| !tag.is_empty()).unwrap_or(0..key.len())
}

pub fn slot_of(key: &[u8]) -> u16 {
    CRC16.checksum(&key[hashed_part(key)]) % SLOTS
}

/// One master's even share, rounded as `redis-cli --cluster create` rounds it.
pub fn share(index: usize, masters: usize) -> Range<u16> {
    let start = |index: usize| ((2 * index * usize::from(SLOTS) + masters) / (2 * masters)) as u16;
    start(index)..start(index + 1)
}

impl Role {
    /// The peer that serves a slot. Outside a cluster there is none.
    pub fn owner(&self, slot: u16) -> Option<usize> {
        self.peers.iter().position(|peer: &Peer| peer.slots.contains(&slot))
    }
}

impl Server {
    pub fn join_cluster(&mut self, slots: Range<u16>) {
        (self.role.is_in_cluster, self.role.own.slots, self.config.databases) = (true, slots, 1);
    }

    pub(in crate::engine) fn check_slot(
        &mut self,
        id: ClientId,
        command: &Command,
        args: &[Bytes],
    ) -> Result<(), Error> {
        let (mut found, mut writes, mut bytes) = (None, false, 0);
        for (command, args) in self.commands_at_stake(id, command, args) {
            writes |= command.has(flag::WRITE);
            for key in command.keys(args) {
                let slot = slot_of(key);
                bytes += key.len() as u64;
                if found.replace(slot).is_some_and(|other| other != slot) {
                    return Err(Error::CrossSlot);
                }
            }
        }
        self.meter.count(bytes / 16);
        let Some((slot, owner)) = found.and_then(|slot| Some((slot, self.role.owner(slot)?))) else { return Ok(()) };
        let may_read_copy = !writes && self.clients.get(id).is_some_and(|client| client.reads_replicas);
        if owner == self.role.index || (may_read_copy && self.role.own.master == Some(owner)) {
            return Ok(());
        }
        Err(Error::Moved(slot, self.role.peers[owner].address()))
    }

    /// For what needs a second database, which a cluster does not have.
    pub(in crate::engine) fn refuse_in_cluster(&self, what: &str) -> Result<(), Error> {
        if self.role.is_in_cluster {
            Err(Error::Said(format!("{what} is not allowed in cluster mode")))
        } else {
            Ok(())
        }
    }
}
