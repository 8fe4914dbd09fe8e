//! How many keys have each deadline. Redis has no such index, which is why it must sample; we keep one to show the
//! truth beside what Redis knows, and nothing that models Redis may read it.

use std::rc::Rc;

const LEAF_DEADLINES: usize = 256;

/// A run of distinct deadlines in order, each with its number of keys.
#[derive(Clone, Debug, PartialEq)]
struct Leaf {
    counts: Rc<Vec<(i64, u32)>>,
    /// No deadline here is below this, and none in the leaf before is as high.
    floor: i64,
    keys: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Deadlines {
    leaves: Vec<Leaf>,
}

impl Deadlines {
    pub fn add(&mut self, deadline: i64) {
        if self.leaves.is_empty() {
            self.leaves.push(Leaf { counts: Rc::default(), floor: deadline, keys: 0 });
        }
        let at = self.leaf_for(deadline);
        let leaf = &mut self.leaves[at];
        leaf.floor = leaf.floor.min(deadline);
        leaf.keys += 1;
        let counts = Rc::make_mut(&mut leaf.counts);
        match counts.binary_search_by_key(&deadline, |&(deadline, _)| deadline) {
            Ok(index) => counts[index].1 += 1,
            Err(index) => counts.insert(index, (deadline, 1)),
        }
        if counts.len() == LEAF_DEADLINES {
            let upper = counts.split_off(LEAF_DEADLINES / 2);
            counts.shrink_to_fit();
            let keys = upper.iter().map(|&(_, keys)| keys).sum();
            leaf.keys -= keys;
            self.leaves.insert(at + 1, Leaf { floor: upper[0].0, counts: Rc::new(upper), keys });
        }
    }

    pub fn remove(&mut self, deadline: i64) {
        let at = self.leaf_for(deadline);
        let leaf = &mut self.leaves[at];
        let counts = Rc::make_mut(&mut leaf.counts);
        let index = counts.partition_point(|&(other, _)| other < deadline);
        counts[index].1 -= 1;
        if counts[index].1 == 0 {
            counts.remove(index);
            counts.shrink_to(counts.len().next_power_of_two() * 2);
        }
        leaf.keys -= 1;
        if leaf.keys == 0 {
            self.leaves.remove(at);
        }
    }

    /// Keys whose deadline is before `instant`.
    pub fn count_before(&self, instant: i64) -> u32 {
        let at = self.leaf_for(instant);
        let Some(leaf) = self.leaves.get(at) else { return 0 };
        let partial = leaf.counts.iter().take_while(|&&(deadline, _)| deadline < instant).map(|&(_, keys)| keys);
        self.leaves[..at].iter().map(|leaf| leaf.keys).chain(partial).sum()
    }

    pub fn earliest(&self) -> Option<i64> {
        Some(self.leaves.first()?.counts.first()?.0)
    }

    pub fn latest(&self) -> Option<i64> {
        Some(self.leaves.last()?.counts.last()?.0)
    }

    fn leaf_for(&self, deadline: i64) -> usize {
        self.leaves.partition_point(|leaf| leaf.floor <= deadline).saturating_sub(1)
    }
}
