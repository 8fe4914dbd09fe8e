//! One running command, with shorthands for the keyspace of its database.

use super::{Args, Command};
use crate::engine::clients::ClientId;
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::db::Entry;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::{StringValue, Value};
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Error, Server};

pub struct Call<'a> {
    pub server: &'a mut Server,
    pub client: ClientId,
    pub db: usize,
    pub command: &'static Command,
    pub args: Args<'a>,
}

impl Call<'_> {
    pub(super) fn lookup(&mut self, key: &Bytes, kind: Lookup) -> Option<Id> {
        self.server.lookup(self.db, key, kind)
    }

    pub(super) fn entry(&self, id: Id) -> &Entry {
        self.server.dbs[self.db].entry(id)
    }

    pub(super) fn string(&self, id: Id) -> Result<&StringValue, Error> {
        self.entry(id).value().as_string().ok_or(Error::WrongType)
    }

    /// A string key's id and contents.
    #[inline(always)]
    pub(super) fn lookup_string(&mut self, key: &Bytes, kind: Lookup) -> Result<Option<(Id, Bytes)>, Error> {
        self.lookup(key, kind).map(|id| Ok((id, self.string(id)?.bytes()))).transpose()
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
        let id = self.store(key, found, value);
        if let Some(deadline_ms) = self.server.clear_deadline(self.db, id) {
            self.record(key, What::TtlLost { deadline_ms });
        }
        id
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

    pub(super) fn wrong_arity(&self) -> Error {
        Error::Arity(self.command.name)
    }
}
