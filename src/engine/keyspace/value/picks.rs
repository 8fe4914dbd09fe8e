//! Picking members at random, for SPOP, SRANDMEMBER and their relatives.

use super::order::Order;
use super::{Encoding, Members, Tools};
use crate::engine::keyspace::storage::Id;

impl Members {
    /// One member of a collection that is not empty.
    pub fn random(&mut self, tools: &mut Tools) -> Id {
        if self.encoding == Encoding::Table {
            return self.dict.fair_random_entry(tools.random, tools.meter).unwrap_or(0);
        }
        let rank = tools.random.below(self.dict.len()) as usize;
        self.slice(rank..rank + 1)[0]
    }

    /// `count` random members. If they are to be distinct there may be fewer.
    pub fn sample(&mut self, count: usize, distinct: bool, tools: &mut Tools) -> Vec<Id> {
        if count > self.len() / 8 {
            let mut ids = self.ids();
            let len = ids.len();
            tools.meter.count((len + count * usize::from(!distinct)) as u64);
            let mut draw = |bound: usize| tools.random.below(bound as u32) as usize;
            if !distinct {
                return (0..count).map(|_| ids[draw(len)]).collect();
            }
            let (mut unseen, mut wanted) = (len, count);
            ids.retain(|_| {
                let keep = draw(unseen) < wanted;
                (unseen, wanted) = (unseen - 1, wanted - usize::from(keep));
                keep
            });
            return ids;
        }
        let (mut picks, mut taken) = (Vec::new(), Order::default());
        while picks.len() < count {
            let id = self.random(tools);
            if distinct {
                let rank = taken.rank(|other| other < id);
                if taken.slice(rank..rank + 1) == [id] {
                    continue;
                }
                taken.insert(id, |other| other < id);
            }
            picks.push(id);
        }
        picks
    }
}
