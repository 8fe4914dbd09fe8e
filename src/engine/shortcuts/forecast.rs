//! Remembering the entries that reading ahead has found, so that the commands which follow need not search again.
//!
//! Removing any key empties the forecast. So each id in it is still that of a key, and the name is all there is to check.

use super::chains::Batch;
use super::read_ahead::BATCH;
use crate::engine::Bytes;
use crate::engine::keyspace::db::Db;
use crate::engine::keyspace::dict::END;
use crate::engine::keyspace::storage::Id;

impl Db {
    pub(super) fn expect(&mut self, found: &Batch) {
        let mut in_order = [END; BATCH];
        for (&id, &origin) in found.ids().iter().zip(found.origins()) {
            in_order[origin as usize] = id;
        }
        self.forecast.0.clear();
        self.forecast.0.extend(in_order.into_iter().rev().filter(|&id| id != END));
    }

    /// The entry with this name, if it is the one that was expected next.
    #[inline(always)]
    pub(in crate::engine) fn recall(&mut self, name: &Bytes) -> Option<Id> {
        self.forecast.0.pop_if(|id| self.entries[*id].name == *name)
    }
}
