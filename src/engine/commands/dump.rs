//! DUMP and RESTORE, with which migrations copy keys. A payload has no deadline in it.

use super::args::integer;
use super::keys::announce_overwrite;
use super::{Call, ONE_KEY, table};
use crate::engine::disk::payload::{self, Contents, Reader};
use crate::engine::evict::{lfu, lru};
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::{Encoding, End, Kind, List, Value};
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Error, Reply};
use std::rc::Rc;

table! {
    "dump" 2 READONLY, ONE_KEY, dump, "key" "Packs a value for RESTORE, without its deadline.";
    "restore" -4 WRITE|DENYOOM, ONE_KEY, restore, "key milliseconds payload [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ counter]" "Makes a key from DUMP's payload. A TTL of 0 means none.";
}

#[derive(Default)]
struct Options {
    replaces: bool,
    is_absolute: bool,
    idle_seconds: Option<i64>,
    counter: Option<u8>,
}

fn dump(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let Some(id) = call.lookup(key, Lookup::Read) else { return Ok(Reply::Nil) };
    let value = call.entry(id).value().clone();
    let payload = payload::write(&value, call.server.version());
    count_work(call, &value, payload.len());
    Ok(Reply::bulk(payload))
}

/// Compressing a string begins by clearing a table.
fn count_work(call: &mut Call, value: &Value, payload_bytes: usize) {
    let elements = if value.as_string().is_some() { 1 } else { value.length() };
    call.server.meter.count((payload_bytes + value.length() + 256 * elements) as u64);
    call.server.meter.charge_elements(elements - 1);
}

fn options(call: &mut Call) -> Result<Options, Error> {
    let (args, mut options) = (&mut call.args, Options::default());
    while let Some(option) = args.optional() {
        if option.is("replace") {
            options.replaces = true;
        } else if option.is("absttl") {
            options.is_absolute = true;
        } else if option.is("idletime") && options.counter.is_none() {
            let seconds = Some(args.integer()?).filter(|&seconds| seconds >= 0);
            options.idle_seconds = Some(seconds.ok_or_else(|| Error::said("Invalid IDLETIME value, must be >= 0"))?);
        } else if option.is("freq") && options.idle_seconds.is_none() {
            let counter = u8::try_from(args.integer()?);
            options.counter = Some(counter.map_err(|_| Error::said("Invalid FREQ value, must be >= 0 and <= 255"))?);
        } else {
            return Err(Error::Syntax);
        }
    }
    Ok(options)
}

fn restore(call: &mut Call) -> Result<Reply, Error> {
    let (key, ttl, payload) = (call.args.word()?, call.args.word()?, call.args.word()?);
    let options = options(call)?;
    let looks = !options.replaces || call.server.version().restore_always_looks();
    if looks && call.lookup(key, Lookup::Write).is_some() && !options.replaces {
        return Err(Error::Coded("BUSYKEY Target key name already exists.".into()));
    }
    let ttl_ms = Some(integer(ttl)?).filter(|&ms| ms >= 0);
    let ttl_ms = ttl_ms.ok_or_else(|| Error::said("Invalid TTL value, must be >= 0"))?;
    let value = unpack(call, payload)?;
    let base_ms = if options.is_absolute { 0 } else { call.server.now_ms() };
    let deadline_ms = (ttl_ms > 0).then_some(ttl_ms.wrapping_add(base_ms));

    // Quirk: on some servers REPLACE has not asked whether the old key is dead.
    let found = call.server.find(call.db, key);
    if deadline_ms.is_some_and(|ms| call.is_past(ms)) {
        call.server.stats.expired_keys += u64::from(call.server.version().counts_keys_never_stored());
        let lazy = call.server.config.lazyfree_lazy_server_del;
        if let Some(id) = found {
            call.delete(id, lazy);
            call.did(1, || vec![if lazy { "UNLINK" } else { "DEL" }.into(), key.clone()]);
        }
        return Ok(Reply::OK);
    }
    let (lazy, new_type) = (call.server.config.lazyfree_lazy_server_del, value.type_name());
    let old = found.map(|id| call.server.remove(call.db, id, lazy));
    let id = call.server.create(call.db, key, value);
    set_age(call, id, &options);
    call.record(key, What::Written(b'g', "restore"));
    announce_overwrite(call, call.db, key, old.map(|old| old.value().type_name()), new_type);
    if let Some(deadline_ms) = deadline_ms {
        call.server.set_deadline(call.db, id, deadline_ms);
        call.server.record_as(call.db, key, What::TtlSet { deadline_ms }, None);
    }
    let mut words = call.request.to_vec();
    if let Some(deadline_ms) = deadline_ms.filter(|_| !options.is_absolute) {
        words[2] = deadline_ms.into();
        words.push("ABSTTL".into());
    }
    call.did(1, || words);
    Ok(Reply::OK)
}

/// Each option counts only under a policy that keeps that kind of number.
fn set_age(call: &mut Call, id: Id, options: &Options) {
    let (now_ms, server) = (call.server.now_ms(), &mut *call.server);
    let bits = match (server.config.maxmemory_policy.is_lfu(), options.counter, options.idle_seconds) {
        (true, Some(counter), _) => lfu::Field { counter, ..lfu::Field::new(now_ms) }.bits(),
        (false, _, Some(seconds)) => {
            server.dbs[call.db].entries[id].truth.last_used_us -= seconds.min(now_ms / 1000) * 1_000_000;
            lru::stamp_before(seconds, now_ms, server.version())
        }
        _ => return,
    };
    server.set_access_bits(call.db, id, bits);
}

fn unpack(call: &mut Call, payload: &Bytes) -> Result<Value, Error> {
    let version = call.server.version();
    let body = payload::verified(payload, version);
    let mut reader = Reader::new(body.ok_or_else(|| Error::said("DUMP payload version or checksum are wrong"))?);
    let value = reader.contents(version, call.server.now_ms()).and_then(|contents| build(call, contents));
    let value = value.ok_or_else(|| reader.passed.map_or_else(|| Error::said("Bad data format"), Error::from))?;
    count_work(call, &value, payload.len());
    call.server.ensure_room(1, value.real_bytes())?;
    Ok(value)
}

/// None for what no key could hold: an empty collection, a member twice, or a score that is not a number.
fn build(call: &mut Call, contents: Contents) -> Option<Value> {
    let (kind, members) = match contents {
        Contents::String(bytes) => return Some(call.server.encode(&bytes)),
        Contents::List(elements) => {
            let mut list = List::default();
            list.expect(&elements, &call.server.config);
            elements.iter().for_each(|element| list.push(End::Right, element));
            list.settle(&call.server.config);
            return (!list.is_empty()).then(|| Value::List(Rc::new(list)));
        }
        Contents::Members(kind, members) => (kind, members),
    };
    let (count, latest_ms) = (members.len(), call.server.version().latest_field_deadline_ms());
    if count == 0 || members.iter().any(|member| member.score.is_nan() || member.deadline_ms() > Some(latest_ms)) {
        return None;
    }
    let built =
        call.build(kind, if kind == Kind::Set { Encoding::Intset } else { Encoding::Listpack }, |new, tools| {
            if members.iter().any(|member| member.deadline_ms().is_some()) {
                new.allow_deadlines(tools);
            }
            new.expect(count, 0, tools);
            members.into_iter().for_each(|member| _ = new.put(member, tools));
        });
    (built.len() == count).then(|| call.server.without_hidden_fields(Value::Members(Rc::new(built))))
}
