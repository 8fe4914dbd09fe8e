//! One running command, with shorthands for the keyspace of its database.

use super::{Args, Command};
use crate::engine::clients::ClientId;
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::db::Entry;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::{StringValue, Value};
use crate::engine::observe::journal::What;
use crate::engine::version::Object;
use crate::engine::{Bytes, Error, Reply, Server};

pub struct Call<'a> {
    pub server: &'a mut Server,
    pub client: ClientId,
    pub db: usize,
    pub command: &'static Command,
    pub args: Args<'a>,
    /// All its words, as they came.
    pub request: &'a [Bytes],
}

impl Call<'_> {
    pub(super) fn lookup(&mut self, key: &Bytes, kind: Lookup) -> Option<Id> {
        self.server.lookup(self.db, key, kind)
    }

    pub(super) fn entry(&self, id: Id) -> &Entry {
        self.server.dbs[self.db].entry(id)
    }

    pub(super) fn string(&self, id: Id) -> Result<&StringValue, Error> {
        let Value::String(string) = self.entry(id).value() else { return Err(Error::WrongType) };
        Ok(string)
    }

    /// A string key's id and contents.
    #[inline(always)]
    pub(super) fn lookup_string(&mut self, key: &Bytes, kind: Lookup) -> Result<Option<(Id, Bytes)>, Error> {
        let Some(id) = self.lookup(key, kind) else { return Ok(None) };
        Ok(Some((id, self.string(id)?.bytes())))
    }

    pub(super) fn record(&mut self, key: &Bytes, what: What) {
        self.server.record(self.db, key, what);
    }

    /// Gives `key` this value, whether or not the lookup found it. A deadline stays.
    #[inline(always)]
    pub(super) fn store(&mut self, key: &Bytes, found: Option<Id>, value: Value) -> Id {
        let Some(id) = found else { return self.server.create(self.db, key, value) };
        self.server.replace_value(self.db, id, value);
        id
    }

    /// The same, but the deadline goes with the old value.
    #[inline(always)]
    pub(super) fn overwrite(&mut self, key: &Bytes, found: Option<Id>, value: Value) -> Id {
        // Redis 8.8 knows that the deadline goes when it makes a new object, and Valkey does not.
        let gives_room_back = self.server.version().object() == Object::WithName
            && found.is_some_and(|id| !self.server.keeps_object(self.db, id, &value));
        let id = self.replace(key, found, value);
        if let Some(deadline_ms) = self.server.clear_deadline(self.db, id) {
            if gives_room_back {
                self.server.dbs[self.db].set_deadline_room(id, false);
            }
            self.record(key, What::TtlLost { deadline_ms });
        }
        id
    }

    /// A command still holds the objects that it has made, so a key that it writes twice gets another.
    pub(super) fn renew_if_among(&mut self, id: Id, earlier: &[[Bytes; 2]]) {
        let entry = self.entry(id);
        let has_spare_room = self.server.version().joins_key_and_value() && entry.has_spare_deadline_room();
        if has_spare_room && earlier.iter().any(|[key, _]| *key == entry.name) {
            self.server.dbs[self.db].set_deadline_room(id, false);
        }
    }

    /// `store`, for a value that has nothing to do with the old one.
    #[inline(always)]
    pub(super) fn replace(&mut self, key: &Bytes, found: Option<Id>, value: Value) -> Id {
        if let Some(id) = found.filter(|_| self.server.announces_overwrites()) {
            let old_type = self.entry(id).value().type_name();
            self.server.announce_overwrite(self.db, key, old_type != value.type_name());
        }
        self.store(key, found, value)
    }

    /// INCR changes a number in place, which keeps the key's object as it is.
    pub(super) fn store_number(&mut self, key: &Bytes, found: Option<Id>, number: StringValue) -> Id {
        let is_integer = |string: &StringValue| matches!(string, StringValue::Integer(_));
        match found.filter(|&id| self.server.version().joins_key_and_value() && self.string(id).is_ok_and(is_integer)) {
            Some(id) if is_integer(&number) => {
                self.server.edit(self.db, id, |value, _| *value = Value::String(number));
                id
            }
            _ => self.store(key, found, Value::String(number)),
        }
    }

    /// Whether a deadline takes effect at once. A replica, and the AOF's loader, wait for the deletion that follows.
    pub(super) fn is_past(&self, deadline_ms: i64) -> bool {
        deadline_ms <= self.server.now_ms() && !self.server.is_replaying && !self.server.role.is_replica()
    }

    /// Deletes a key that was given a deadline in the past.
    pub(super) fn delete_as_overdue(&mut self, id: Id) {
        let entry = self.server.remove(self.db, id, self.server.config.lazyfree_lazy_expire);
        let is_expiry = self.server.version().past_deadline_is_expiry();
        self.server.stats.expired_keys += u64::from(is_expiry);
        let event = if is_expiry { (b'x', "expired") } else { (b'g', "del") };
        self.server.record_as(self.db, &entry.name, What::Deleted, Some(event));
    }

    /// In place of writing a value whose deadline is in the past.
    pub(super) fn store_nothing(&mut self, key: &Bytes, found: Option<Id>) {
        self.server.stats.expired_keys += u64::from(self.server.version().counts_keys_never_stored());
        if let Some(id) = found {
            self.delete_as_overdue(id);
            let name = if self.server.config.lazyfree_lazy_expire { "UNLINK" } else { "DEL" };
            self.did(1, || vec![name.into(), key.clone()]);
        }
    }

    /// For a write that the journal does not explain: how many changes it made, and the command that repeats them.
    pub(super) fn did(&mut self, changes: usize, command: impl FnOnce() -> Vec<Bytes>) {
        self.server.disk.own_count = Some(changes);
        if changes > 0 && self.server.is_streaming() {
            self.server.propagate_instead(command());
        }
    }

    pub(super) fn delete(&mut self, id: Id, lazy: bool) {
        let entry = self.server.remove(self.db, id, lazy);
        self.record(&entry.name, What::Deleted);
    }

    /// Checks a database number, and makes sure that `dbs` reaches it.
    pub(super) fn database(&mut self, number: i64) -> Result<usize, Error> {
        let db = usize::try_from(number).ok().filter(|&db| db < self.server.config.databases as usize);
        let db = db.ok_or_else(|| Error::said("DB index is out of range"))?;
        self.server.reach_db(db);
        Ok(db)
    }

    pub(super) fn database_argument(&mut self) -> Result<usize, Error> {
        let number = self.args.database_number()?;
        self.database(number)
    }

    /// For a reply that is built of RESP3's kinds.
    pub(super) fn in_own_protocol(&self, reply: Reply) -> Reply {
        if self.server.clients.speaks_resp3(self.client) { reply } else { reply.into_resp2() }
    }

    pub(super) fn wrong_arity(&self) -> Error {
        Error::Arity(self.command.name)
    }
}
