//! Writing or deleting a string only if it still has a known value, which is how a lock is released safely.

use super::{Args, Call, ONE_KEY, table};
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::{Bytes, Error, Reply};
use xxhash_rust::xxh3::xxh3_64;

const DIGEST_DIGITS: usize = 16;

table! {
    "delex" -2 WRITE|FAST|NEWER, ONE_KEY, delex,
        "key [IFEQ value|IFNE value|IFDEQ digest|IFDNE digest]" "Deletes a key if its value, or that value's digest, is or is not the one given.";
    "delifeq" 3 WRITE|FAST|NEWER, ONE_KEY, delifeq, "key value" "Deletes a string if it has this value.";
    "digest" 2 READONLY|FAST|NEWER, ONE_KEY, digest, "key" "Gives a short hash of a string, for IFDEQ and IFDNE.";
}

#[derive(Clone, Copy)]
pub(super) struct Comparison<'a> {
    /// IFEQ, IFNE, IFDEQ or IFDNE, in lower case.
    pub name: &'static str,
    pub operand: &'a Bytes,
}

impl<'a> Comparison<'a> {
    /// Reads one, if the next word is among `names`.
    pub fn take(args: &mut Args<'a>, names: &[&'static str]) -> Result<Option<Self>, Error> {
        let name = names.iter().find(|name| args.take(name));
        name.map(|&name| Ok(Self { name, operand: args.word()? })).transpose()
    }

    /// A missing key is unequal to everything.
    #[inline(never)]
    pub fn holds(self, call: &mut Call, found: Option<Id>) -> Result<bool, Error> {
        let wants_equal = self.name.ends_with("eq");
        let Some(id) = found else { return Ok(!wants_equal) };
        let value = call.string(id)?.bytes();
        call.server.meter.count(value.len() as u64 / 64);
        if !self.name.starts_with("ifd") {
            return Ok((value == *self.operand) == wants_equal);
        }
        if self.operand.len() != DIGEST_DIGITS {
            return Err(Error::said("must be exactly 16 hexadecimal characters"));
        }
        Ok(self.operand.is(&digest_of(&value)) == wants_equal)
    }
}

fn digest_of(value: &[u8]) -> String {
    format!("{:016x}", xxh3_64(value))
}

fn digest(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let Some((_, value)) = call.lookup_string(key, Lookup::Read)? else { return Ok(Reply::Nil) };
    call.server.meter.count(value.len() as u64 / 64);
    Ok(Reply::bulk(digest_of(&value)))
}

fn delex(call: &mut Call) -> Result<Reply, Error> {
    match call.args.len() {
        1 => return super::keys::delete(call, call.server.config.lazyfree_lazy_server_del),
        3 => {}
        _ => return Err(call.wrong_arity()),
    }
    let key = call.args.word()?;
    let Some(id) = call.lookup(key, Lookup::Read) else { return Ok(false.into()) };
    call.string(id).map_err(|_| Error::said("Key should be of string type if conditions are specified"))?;
    let comparison = Comparison::take(&mut call.args, call.server.version().comparisons())?;
    let comparison = comparison.ok_or_else(|| Error::said("Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE"))?;
    delete_if(call, key, Some(id), comparison)
}

fn delifeq(call: &mut Call) -> Result<Reply, Error> {
    let (key, operand) = (call.args.word()?, call.args.word()?);
    let found = call.lookup(key, Lookup::Write);
    delete_if(call, key, found, Comparison { name: "ifeq", operand })
}

fn delete_if(call: &mut Call, key: &Bytes, found: Option<Id>, comparison: Comparison) -> Result<Reply, Error> {
    let holds = comparison.holds(call, found)?;
    if let Some(id) = found.filter(|_| holds) {
        call.delete(id, false);
        call.did(1, || vec!["DEL".into(), key.clone()]);
    }
    Ok(holds.into())
}
