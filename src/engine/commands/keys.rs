//! Commands for a key of any type: finding, deleting, renaming and copying.

use super::{ALL_KEYS, Call, ONE_KEY, TWO_KEYS, table};
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::Value;
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Error, Reply};

table! {
    "del" -2 WRITE, ALL_KEYS, |call| delete(call, call.server.config.lazyfree_lazy_user_del),
        "key [key ...]" "Deletes keys, freeing their values before it answers.";
    "unlink" -2 WRITE|FAST, ALL_KEYS, |call| delete(call, true),
        "key [key ...]" "Deletes keys, freeing big values in the background.";
    "exists" -2 READONLY|FAST, ALL_KEYS, |call| count(call, Lookup::Inspect),
        "key [key ...]" "Counts the keys that are alive, without touching them.";
    "touch" -2 READONLY|FAST, ALL_KEYS, |call| count(call, Lookup::Read),
        "key [key ...]" "Counts as a use of the keys, for LRU and LFU.";
    "type" 2 READONLY|FAST, ONE_KEY, type_of, "key" "Names the kind of value that a key holds.";
    "rename" 3 WRITE, TWO_KEYS, |call| rename(call, true).map(|_| Reply::OK),
        "key newkey" "Renames a key. Its deadline, or its lack of one, goes along.";
    "renamenx" 3 WRITE|FAST, TWO_KEYS, |call| rename(call, false).map(Reply::from),
        "key newkey" "Renames a key if the new name is free.";
    "move" 3 WRITE|FAST, ONE_KEY, move_key, "key db" "Moves a key and its deadline to another database.";
    "copy" -3 WRITE|DENYOOM, TWO_KEYS, copy, "source destination [DB destination-db] [REPLACE]" "Copies a key and its deadline.";
}

pub(super) fn delete(call: &mut Call, lazy: bool) -> Result<Reply, Error> {
    let mut deleted = 0usize;
    for key in call.args.rest() {
        // A writable replica deletes a dead key as it would any other.
        let is_replica = call.server.role.is_replica();
        if let Some(id) =
            call.server.find(call.db, key).filter(|&id| !call.server.hide_if_dead(call.db, id) || is_replica)
        {
            call.delete(id, lazy);
            deleted += 1;
        }
    }
    Ok(deleted.into())
}

fn count(call: &mut Call, kind: Lookup) -> Result<Reply, Error> {
    Ok(call.args.rest().iter().filter(|key| call.lookup(key, kind).is_some()).count().into())
}

fn type_of(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    Ok(Reply::status(call.lookup(key, Lookup::Inspect).map_or("none", |id| call.entry(id).value().type_name())))
}

/// The type of the key that has this name, if one has. With `replace`, that key goes.
fn make_way(call: &mut Call, db: usize, key: &Bytes, replace: bool) -> Option<&'static str> {
    let id = call.server.lookup(db, key, Lookup::Write)?;
    let old_type = call.server.dbs[db].entry(id).value().type_name();
    if replace {
        call.server.remove(db, id, call.server.config.lazyfree_lazy_server_del);
    }
    Some(old_type)
}

pub(super) fn announce_overwrite(call: &mut Call, db: usize, key: &Bytes, old_type: Option<&str>, new_type: &str) {
    if let Some(old_type) = old_type.filter(|_| call.server.announces_overwrites()) {
        call.server.announce_overwrite(db, key, old_type != new_type);
    }
}

/// The key arrives with fresh LRU or LFU bits.
fn place(call: &mut Call, db: usize, key: &Bytes, value: Value, deadline_ms: Option<i64>) {
    let id = call.server.create(db, key, value);
    if let Some(deadline_ms) = deadline_ms {
        call.server.set_deadline(db, id, deadline_ms);
    }
}

fn relocate(call: &mut Call, id: Id, db: usize, to: &Bytes, [left, arrived]: [&'static str; 2]) {
    let entry = call.server.dbs[call.db].remove(id, &mut call.server.meter);
    let (from, deadline_ms) = (entry.name.clone(), entry.deadline_ms());
    place(call, db, to, entry.into_value(), deadline_ms);
    call.record(&from, What::Left(left));
    call.server.record(db, to, What::Arrived(arrived));
}

fn rename(call: &mut Call, replace: bool) -> Result<bool, Error> {
    let (from, to) = (call.args.word()?, call.args.word()?);
    let id = call.lookup(from, Lookup::Write).ok_or(Error::NoSuchKey)?;
    if from == to {
        return Ok(false);
    }
    let (old_type, new_type) = (make_way(call, call.db, to, replace), call.entry(id).value().type_name());
    let renames = replace || old_type.is_none();
    if renames {
        relocate(call, id, call.db, to, ["rename_from", "rename_to"]);
        announce_overwrite(call, call.db, to, old_type, new_type);
    }
    Ok(renames)
}

fn same_object() -> Error {
    Error::said("source and destination objects are the same")
}

fn move_key(call: &mut Call) -> Result<Reply, Error> {
    call.server.refuse_in_cluster("MOVE")?;
    let (key, db) = (call.args.word()?, call.database_argument()?);
    if db == call.db {
        return Err(same_object());
    }
    let Some(id) = call.lookup(key, Lookup::Write).filter(|_| make_way(call, db, key, false).is_none()) else {
        return Ok(false.into());
    };
    relocate(call, id, db, key, ["move_from", "move_to"]);
    Ok(true.into())
}

fn copy(call: &mut Call) -> Result<Reply, Error> {
    let (from, to) = (call.args.word()?, call.args.word()?);
    let (mut db, mut replace) = (call.db, false);
    while !call.args.is_empty() {
        if call.args.take("db") {
            db = call.database_argument()?;
        } else if call.args.word()?.is("replace") {
            replace = true;
        } else {
            return Err(Error::Syntax);
        }
    }
    if db == call.db && from == to {
        return Err(same_object());
    }
    let Some(id) = call.lookup(from, Lookup::Read) else { return Ok(false.into()) };
    let (value, deadline_ms) = (call.entry(id).value().duplicate(), call.entry(id).deadline_ms());
    call.server.meter.count(value.real_bytes() / 64);
    call.server.ensure_room(1, value.real_bytes())?;
    if value.as_string().is_none() {
        call.server.meter.charge_elements(value.length());
    }
    let (old_type, new_type) = (make_way(call, db, to, replace), value.type_name());
    let copies = replace || old_type.is_none();
    if copies {
        place(call, db, to, call.server.without_hidden_fields(value), deadline_ms);
        call.server.record(db, to, What::Arrived("copy_to"));
        announce_overwrite(call, db, to, old_type, new_type);
    }
    Ok(copies.into())
}
