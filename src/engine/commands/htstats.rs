//! DEBUG HTSTATS, which describes a database's two hash tables.

use super::Call;
use super::args::integer;
use crate::engine::basics::number::two_decimals;
use crate::engine::config::DATABASES;
use crate::engine::keyspace::db::Db;
use crate::engine::keyspace::dict::slots::{SLOTS_PER_BUCKET, children_for};
use crate::engine::keyspace::dict::{Bucket, Dict};
use crate::engine::version::Buckets;
use crate::engine::{Bytes, Error, Reply};

/// Chains of this length and longer share the last row.
const LONGEST_CHAIN_LISTED: usize = 49;

pub(super) fn report(call: &mut Call, db: &Bytes, full: bool) -> Result<Reply, Error> {
    let db = usize::try_from(integer(db)?).ok().filter(|&db| db < DATABASES);
    let unused = Db::new(call.server.version());
    let db = call.server.dbs.get(db.ok_or_else(|| Error::said("Out of range database"))?).unwrap_or(&unused);
    let mut text = String::new();
    for (title, dict) in [("Dictionary", &db.main), ("Expires", &db.expires)] {
        text += &format!("[{title} HT]\n");
        call.server.meter.count(if full { u64::from(dict.slots() + dict.len()) } else { 0 });
        let describe = if dict.kind() == Buckets::Slots { slot_stats } else { array_stats };
        for (array, role) in ["main hash table", "rehashing target"].into_iter().enumerate() {
            // The newer servers say nothing of an empty table.
            if (array == 0 || dict.is_rehashing()) && (dict.kind() == Buckets::Chains || !dict.is_empty()) {
                text += &format!("Hash table {array} stats ({role}):\n{}", describe(dict, array, full));
            }
        }
    }
    Ok(Reply::Text(text))
}

/// How many buckets have a chain of each length.
fn chain_lengths(dict: &Dict, array: usize, length_for: fn(u32) -> u32) -> Vec<(usize, u64)> {
    let mut counts = Vec::new();
    for index in 0..dict.array_len(array) {
        let length = length_for(dict.chain_len(Bucket { array, index })) as usize;
        counts.resize(counts.len().max(length + 1), 0);
        counts[length] += 1;
    }
    counts.into_iter().enumerate().filter(|&(_, count)| count > 0).collect()
}

fn distribution(chains: &[(usize, u64)], buckets: u64) -> String {
    let rows = chains.chunk_by(|one, _| one.0 >= LONGEST_CHAIN_LISTED);
    let row = |lengths: &[(usize, u64)]| {
        let count: u64 = lengths.iter().map(|&(_, count)| count).sum();
        format!("   {}: {count} ({}%)\n", lengths[0].0.min(LONGEST_CHAIN_LISTED), two_decimals(count * 100, buckets))
    };
    rows.map(row).collect()
}

fn array_stats(dict: &Dict, array: usize, full: bool) -> String {
    let (buckets, entries) = (u64::from(dict.array_len(array)), u64::from(dict.entries_in(array)));
    if entries == 0 {
        return "No stats available for empty dictionaries\n".into();
    }
    let text = format!(" table size: {buckets}\n number of elements: {entries}\n");
    if !full {
        return text;
    }
    let chains = chain_lengths(dict, array, |keys| keys);
    let used = chains.iter().filter(|&&(length, _)| length > 0).map(|&(_, count)| count).sum();
    let (longest, mean) = (chains[chains.len() - 1].0, two_decimals(entries, used));
    format!(
        "{text} different slots: {used}\n max chain length: {longest}\n avg chain length (counted): {mean}\n \
         avg chain length (computed): {mean}\n Chain length distribution:\n{}",
        distribution(&chains, buckets)
    )
}

/// To Valkey, a chain is a bucket's children.
fn slot_stats(dict: &Dict, array: usize, full: bool) -> String {
    let buckets = u64::from(dict.array_len(array));
    let size = buckets * u64::from(SLOTS_PER_BUCKET);
    let mut text = format!(" table size: {size}\n number of entries: {}\n", dict.entries_in(array));
    if array == 0 {
        text += &format!(" rehashing index: {}\n", dict.rehash_index().map_or(-1, i64::from));
    }
    if !full {
        return text;
    }
    let chains = chain_lengths(dict, array, children_for);
    let children: u64 = chains.iter().map(|&(length, count)| length as u64 * count).sum();
    let mean = (children * 1_000_000 + buckets / 2) / buckets;
    format!(
        "{text} top-level buckets: {buckets}\n child buckets: {children}\n max chain length: {}\n \
         avg chain length: {}.{:06}\n chain length distribution:\n{}",
        chains[chains.len() - 1].0,
        mean / 1_000_000,
        mean % 1_000_000,
        distribution(&chains, buckets)
    )
}
