//! Ids in sorted order, in runs short enough to insert into and to copy on write.
//!
//! The order is the caller's: `before` says whether an id comes before the place that is sought.

use crate::engine::keyspace::storage::Id;
use std::ops::Range;
use std::rc::Rc;

const RUN_MAX: usize = 2048;

/// No run is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Order(Vec<Rc<Vec<Id>>>);

impl Order {
    /// The run and the place within it.
    fn locate(&self, before: impl Fn(Id) -> bool) -> (usize, usize) {
        let Some((_, earlier)) = self.0.split_last() else { return (0, 0) };
        let run = earlier.partition_point(|run| before(run[run.len() - 1]));
        (run, self.0[run].partition_point(|&id| before(id)))
    }

    pub fn rank(&self, before: impl Fn(Id) -> bool) -> usize {
        let (run, place) = self.locate(before);
        self.0[..run].iter().map(|run| run.len()).sum::<usize>() + place
    }

    pub fn insert(&mut self, id: Id, before: impl Fn(Id) -> bool) {
        let (index, place) = self.locate(before);
        let Some(run) = self.0.get_mut(index).map(Rc::make_mut) else { return self.0.push(Rc::new(vec![id])) };
        run.insert(place, id);
        if run.len() == RUN_MAX {
            let upper = run.split_off(RUN_MAX / 2);
            self.0.insert(index + 1, Rc::new(upper));
        }
    }

    /// Removes the first id that is not `before`, which must exist.
    pub fn remove(&mut self, before: impl Fn(Id) -> bool) {
        let (index, place) = self.locate(before);
        Rc::make_mut(&mut self.0[index]).remove(place);
        if self.0[index].is_empty() {
            self.0.remove(index);
        }
    }

    pub fn first(&self) -> Option<Id> {
        self.0.first().map(|run| run[0])
    }

    pub fn slice(&self, ranks: Range<usize>) -> Vec<Id> {
        let (mut ids, mut skip) = (Vec::new(), ranks.start);
        for run in &self.0 {
            if ids.len() == ranks.len() {
                break;
            }
            let rest = run.get(skip..).unwrap_or_default();
            ids.extend_from_slice(&rest[..rest.len().min(ranks.len() - ids.len())]);
            skip = skip.saturating_sub(run.len());
        }
        ids
    }
}
