//! A hash as one command sees it: without its dead fields.
//!
//! Redis 8.8 deletes a dead field that a command asks for by name, as it would a dead key. Valkey only hides it.

use crate::engine::basics::cost::Meter;
use crate::engine::commands::Call;
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::{Encoding, Kind, Member, Value};
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Error, Server};
use std::rc::Rc;

pub struct Hash<'k> {
    pub key: &'k Bytes,
    pub id: Option<Id>,
    /// The dead fields that this command has removed, and not yet announced.
    expired: Vec<Bytes>,
}

impl Server {
    /// Commands from a master or from the AOF must find the fields that they found the first time.
    pub(in crate::engine) fn hides(&self, field: &Member) -> bool {
        field.is_dead(self.now_ms()) && !self.is_replaying
    }

    /// For COPY. Valkey leaves dead fields out. Where that would make an empty hash, we keep them.
    pub(in crate::engine) fn without_hidden_fields(&self, mut value: Value) -> Value {
        if let Value::Members(hash) = &mut value
            && !(self.version().loads_dead_fields() || self.is_replaying)
        {
            let dead = hash.dead(self.now_ms(), usize::MAX);
            if dead.len() < hash.len() {
                Rc::make_mut(hash).remove(&dead, &mut Meter::default());
            }
        }
        value
    }

    fn deletes_dead_fields(&self) -> bool {
        self.version().reads_delete_dead_fields() && !self.keeps_dead_keys() && !self.is_replaying
    }
}

impl<'k> Hash<'k> {
    pub fn open(call: &mut Call, key: &'k Bytes, lookup: Lookup) -> Result<Self, Error> {
        Ok(Self { key, id: call.lookup_members(key, lookup, Kind::Hash)?, expired: Vec::new() })
    }

    /// A live field. A dead one stays where it is.
    pub fn peek(&self, call: &mut Call, name: &Bytes) -> Option<(Id, Member)> {
        call.search(self.id, name).filter(|(_, field)| !call.server.hides(field))
    }

    /// A field to change or delete. Quirk: Redis 8.8 does not check its deadline, so HEXPIRE can revive a dead one.
    pub fn find(&self, call: &mut Call, name: &Bytes) -> Option<(Id, Member)> {
        match call.server.version().reads_delete_dead_fields() {
            true => call.search(self.id, name),
            false => self.peek(call, name),
        }
    }

    /// A live field. Call `settle` afterwards, since a dead one may have been deleted.
    pub fn read(&mut self, call: &mut Call, name: &Bytes) -> Option<(Id, Member)> {
        let (place, field) = call.search(self.id, name)?;
        if !call.server.hides(&field) {
            return Some((place, field));
        }
        if call.server.deletes_dead_fields() {
            let names = call.server.remove_fields(call.db, self.id?, &[place]);
            call.server.stats.expired_fields += 1;
            self.note_expiry(call, names);
        }
        None
    }

    /// Before a command that picks fields at random.
    pub fn sweep(&mut self, call: &mut Call) {
        if let Some(id) = self.id.filter(|_| call.server.deletes_dead_fields()) {
            let names = call.server.remove_dead_fields(call.db, id, usize::MAX);
            if !names.is_empty() {
                call.server.refile(call.db, id);
            }
            self.note_expiry(call, names);
        }
    }

    pub fn retime(&self, call: &mut Call, place: Id, deadline_ms: Option<i64>) {
        let now_ms = call.server.now_ms();
        let Some(id) = self.id else { return };
        call.edit_members(id, |fields, tools| fields.retime(place, deadline_ms, now_ms, tools));
    }

    /// After a change to deadlines of which this was the earliest. A later one cannot be what the hash is filed under.
    pub fn refile_if_it_was_due_by(&self, call: &mut Call, earliest_ms: Option<i64>) {
        let is_affected = |&id: &Id| earliest_ms.is_some() && earliest_ms <= call.entry(id).value().filed_under_ms();
        self.id.filter(is_affected).into_iter().for_each(|id| call.server.refile(call.db, id));
    }

    /// After deleting fields by name.
    pub fn unfile_if_untimed(&self, call: &mut Call) {
        self.id.filter(|_| !self.is_timed(call)).into_iter().for_each(|id| call.server.refile(call.db, id));
    }

    pub fn is_timed(&self, call: &Call) -> bool {
        self.id.is_some_and(|id| call.entry(id).value().earliest_deadline_ms().is_some())
    }

    fn note_expiry(&mut self, call: &mut Call, names: Vec<Bytes>) {
        call.server.propagate_field_deletions(call.db, self.key, &names);
        self.expired.extend(names);
    }

    /// For fields that a deadline in the past has removed. Redis sends them one by one.
    pub fn propagate_removal(&self, call: &mut Call, names: &[Bytes]) {
        let together = if call.server.version().reads_delete_dead_fields() { 1 } else { names.len() };
        let (earlier, last) = names.split_at(names.len().saturating_sub(together));
        call.server.propagate_field_deletions(call.db, self.key, earlier);
        call.did(names.len(), || super::command("HDEL", self.key, &[], last));
    }

    pub fn announce_expiry(&mut self, call: &mut Call) {
        let names = std::mem::take(&mut self.expired);
        self.announce(call, (b'h', "hexpired"), &names);
    }

    /// The same, and deletes the key if it is empty. Quirk: then these commands announce only the deletion.
    pub fn settle(&mut self, call: &mut Call) {
        if !self.expired.is_empty() && self.is_empty(call) {
            self.expired.clear();
            call.server.record_as(call.db, self.key, What::Written(b'h', "hexpired"), None);
            self.delete_if_empty(call);
        }
        self.announce_expiry(call);
    }

    /// Records an event, unless it is about no field.
    pub fn announce(&self, call: &mut Call, (class, event): (u8, &'static str), names: &[Bytes]) {
        if !names.is_empty() {
            call.server.record_fields(call.db, self.key, What::Written(class, event), names);
        }
    }

    fn is_empty(&self, call: &Call) -> bool {
        self.id.is_some_and(|id| call.entry(id).value().length() == 0)
    }

    pub fn delete_if_empty(&mut self, call: &mut Call) {
        if let Some(id) = self.id.filter(|_| self.is_empty(call)) {
            call.delete(id, false);
            self.id = None;
        }
    }

    pub fn remove(&self, call: &mut Call, place: Id) {
        self.id.into_iter().for_each(|id| _ = call.server.remove_fields(call.db, id, &[place]));
    }

    pub fn allow_deadlines(&self, call: &mut Call) {
        self.id.into_iter().for_each(|id| call.edit_members(id, |fields, tools| fields.allow_deadlines(tools)));
    }

    /// Creates the key if need be, in an encoding that has room for these fields and values.
    pub fn make_room_for(&mut self, call: &mut Call, pairs: &[[Bytes; 2]]) {
        let id = *self.id.insert(call.or_create(self.id, self.key, Kind::Hash, Encoding::Listpack));
        let longest = pairs.as_flattened().iter().fold(0, |len, text| text.len().max(len));
        call.edit_members(id, |fields, tools| fields.expect(pairs.len(), longest, tools));
    }

    /// Stores a field, and says whether it is new. To Valkey one that replaces a dead field is, and that one has expired.
    pub fn put(&mut self, call: &mut Call, field: Member) -> bool {
        let Some(id) = self.id else { return false };
        let replaces_dead = self.is_timed(call)
            && call.search(self.id, &field.name).is_some()
            && self.find(call, &field.name).is_none();
        if replaces_dead {
            call.server.stats.expired_fields += 1;
            self.expired.push(field.name.clone());
        }
        let mut is_new = false;
        call.edit_members(id, |fields, tools| {
            if field.deadline_ms().is_some() {
                fields.allow_deadlines(tools);
            }
            is_new = fields.put(field, tools);
        });
        is_new || replaces_dead
    }

    /// The fields that `put` found dead.
    pub fn expired(&self) -> &[Bytes] {
        &self.expired
    }
}
