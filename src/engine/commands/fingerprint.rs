//! DEBUG DIGEST and DIGEST-VALUE, by which tools check a copy. They see whether a key has a deadline, but not which.

use super::Call;
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::fewest_digits;
use crate::engine::basics::sha::{self, Sha};
use crate::engine::keyspace::db::Entry;
use crate::engine::keyspace::value::{Kind, Value};
use crate::engine::version::Dialect;
use crate::engine::{Bytes, Error, Reply, Server};

/// Redis's numbers for the types.
const TYPES: [&str; 5] = ["string", "list", "set", "zset", "hash"];

#[derive(Default)]
struct Digest(Sha);

impl Digest {
    /// For things whose order does not matter.
    fn add(&mut self, bytes: &[u8]) {
        std::iter::zip(&mut self.0, sha::of(bytes)).for_each(|(own, other)| *own ^= other);
    }

    fn append(&mut self, bytes: &[u8]) {
        self.add(bytes);
        self.0 = sha::of(&self.0);
    }

    fn append_entry(&mut self, entry: &Entry, now_ms: i64) {
        let number = TYPES.iter().position(|&name| name == entry.value().type_name()).unwrap_or(0);
        self.append(&(number as u32).to_be_bytes());
        match entry.value() {
            Value::String(string) => self.append(&string.bytes()),
            Value::List(list) => list.iter().for_each(|element| self.append(element)),
            Value::Members(members) => {
                let is_valkey = members.version().dialect() == Dialect::Valkey;
                for member in
                    members.ids().into_iter().map(|id| &members[id]).filter(|it| !(is_valkey && it.is_dead(now_ms)))
                {
                    if members.kind() == Kind::Set {
                        self.add(&member.name);
                        continue;
                    }
                    let mut pair = Self::default();
                    pair.append(&member.name);
                    pair.append(&if members.kind() == Kind::Hash {
                        member.value.clone()
                    } else {
                        fewest_digits(member.score)
                    });
                    if member.deadline_ms().is_some() && !is_valkey {
                        pair.add(b"!!hexpire!!");
                    }
                    self.add(&pair.0);
                }
            }
        }
        if entry.deadline_ms().is_some() {
            self.add(b"!!expire!!");
        }
    }

    fn reply(&self) -> Reply {
        Reply::Status(sha::hex(&self.0).into())
    }
}

/// Hashing is about this many of the meter's steps.
fn work(entry: &Entry) -> u64 {
    let length = entry.value().length() as u64;
    64 + if entry.value().as_string().is_some() { length / 8 } else { 64 * length }
}

/// A dead key is read, and left where it is.
#[inline(never)]
pub(super) fn digest_values(call: &mut Call, keys: &[Bytes]) -> Result<Reply, Error> {
    let (server, mut replies, mut spent) = (&mut *call.server, Vec::new(), 0);
    for key in keys {
        let mut digest = Digest::default();
        if let Some(entry) = server.find(call.db, key).map(|id| server.dbs[call.db].entry(id)) {
            spent += work(entry);
            Limit::CommandWork.check(spent)?;
            digest.append_entry(entry, server.now_ms());
        }
        replies.push(digest.reply());
    }
    server.meter.count(spent);
    Ok(Reply::Array(replies))
}

#[inline(never)]
pub(super) fn digest_all(server: &mut Server) -> Result<Reply, Error> {
    let spent = server.dbs.iter().flat_map(|db| db.main.ids().map(|id| work(db.entry(id)))).sum();
    Limit::CommandWork.check(spent)?;
    server.meter.count(spent);
    let mut all = Digest::default();
    for (number, db) in server.dbs.iter().enumerate().filter(|(_, db)| !db.main.is_empty()) {
        all.append(&(number as u32).to_be_bytes());
        for entry in db.main.ids().map(|id| db.entry(id)) {
            let mut digest = Digest::default();
            digest.append(&entry.name);
            digest.append_entry(entry, server.now_ms());
            all.add(&digest.0);
        }
    }
    Ok(all.reply())
}
