//! Remembering the entries that reading ahead has found, so that the commands which follow need not search again.

use super::chains::Batch;
use super::read_ahead::BATCH;
use crate::engine::Bytes;
use crate::engine::keyspace::db::Db;
use crate::engine::keyspace::dict::END;
use crate::engine::keyspace::storage::Id;

/// The entries that the coming commands will probably name, the first of them last.
/// Removing any key empties it, so each id is still that of a key, and its name is all there is to check.
#[derive(Clone, Debug, Default)]
pub(in crate::engine) struct Forecast(Vec<Id>);

impl Forecast {
    pub(in crate::engine) fn forget(&mut self) {
        self.0.clear();
    }

    pub(super) fn expect(&mut self, found: &Batch) {
        let mut in_order = [END; BATCH];
        for (&id, &origin) in found.ids().iter().zip(found.origins()) {
            in_order[origin as usize] = id;
        }
        self.forget();
        self.0.extend(in_order.into_iter().rev().filter(|&id| id != END));
    }
}

impl Db {
    /// The entry with this name, if it is the one that was expected next.
    #[inline(always)]
    pub(in crate::engine) fn recall(&mut self, name: &Bytes) -> Option<Id> {
        let expected = &mut self.forecast.0.0;
        let &id = expected.last()?;
        if self.entries[id].name == *name { expected.pop() } else { None }
    }
}
