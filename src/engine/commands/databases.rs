//! Commands for whole databases.

use super::{Call, NO_KEYS, table};
use crate::engine::basics::cost::EXPIRE_KEY_NS;
use crate::engine::keyspace::db::Db;
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Error, Reply};
use std::ops::Range;

table! {
    "dbsize" 1 READONLY|FAST, NO_KEYS, dbsize, "" "Counts the keys in memory, dead ones included.";
    "flushdb" -1 WRITE, NO_KEYS, |call| flush(call, call.db..call.db + 1), "[ASYNC|SYNC]" "Empties this database.";
    "flushall" -1 WRITE, NO_KEYS, flushall, "[ASYNC|SYNC]" "Empties every database.";
    "swapdb" 3 WRITE|FAST, NO_KEYS, swapdb, "index1 index2" "Exchanges two databases, deadlines and all.";
}

fn dbsize(call: &mut Call) -> Result<Reply, Error> {
    Ok(Reply::Integer(call.server.dbs[call.db].main.len().into()))
}

fn flushall(call: &mut Call) -> Result<Reply, Error> {
    flush(call, 0..call.server.dbs.len()).inspect(|_| call.server.flush_rdb())
}

fn flush(call: &mut Call, dbs: Range<usize>) -> Result<Reply, Error> {
    let lazy = call.args.take("async") || (!call.args.take("sync") && call.server.config.lazyfree_lazy_user_flush);
    call.args.end()?;
    for db in dbs {
        call.server.tell_watchers_of_database(db, None);
        let old = std::mem::replace(&mut call.server.dbs[db], Db::new(call.server.config.version));
        // Nothing measures a flush, so each key is priced as an expiry's deletion is.
        let takes_ns = old.main.ids().map(|id| EXPIRE_KEY_NS + old.entry(id).value().free_ns()).sum();
        call.server.meter.count(old.main.slots().into());
        call.server.disk.counts.changes_since_save += u64::from(old.main.len());
        if !lazy {
            call.server.meter.charge(takes_ns);
        } else if !old.main.is_empty() {
            call.server.free_in_background(old.used_bytes(), old.main.len().into(), takes_ns);
        }
        if !old.main.is_empty() {
            call.server.record(db, &Bytes::default(), What::Flushed);
        }
    }
    Ok(Reply::OK)
}

fn swapdb(call: &mut Call) -> Result<Reply, Error> {
    call.server.refuse_in_cluster("SWAPDB")?;
    let mut index = |which| {
        let number = call.args.integer().ok().filter(|&number| i32::try_from(number).is_ok());
        number.ok_or_else(|| Error::Said(format!("invalid {which} DB index")))
    };
    let (first, second) = (index("first")?, index("second")?);
    let (first, second) = (call.database(first)?, call.database(second)?);
    if first != second {
        call.server.tell_watchers_of_database(first, Some(second));
        call.server.tell_watchers_of_database(second, Some(first));
        call.server.record(first, &Bytes::default(), What::Swapped(second));
    }
    call.server.dbs.swap(first, second);
    call.server.note_new_databases();
    Ok(Reply::OK)
}
