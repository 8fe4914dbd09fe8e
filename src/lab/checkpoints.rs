//! Copies of the world at earlier moments, so that going back replays only a little.

use super::{Lab, Script};

const MOST_KEPT: usize = 48;
/// Counted as if no copy shared a page with another, which is the worst case.
const BUDGET_BYTES: u64 = 256 << 20;
/// These are the ones that Undo wants, so they go last.
const LATEST_SPARED: usize = 4;

#[derive(Default)]
pub struct Checkpoints(Vec<Lab>);

impl Checkpoints {
    pub fn keep(&mut self, lab: &Lab) {
        self.0.retain(|kept| kept.script != lab.script);
        self.0.push(lab.clone());
        while self.0.len() > MOST_KEPT || self.0.iter().map(|kept| kept.world.real_bytes()).sum::<u64>() > BUDGET_BYTES
        {
            // The least useful one is the quickest to reach from the one before.
            let work = |index: usize| self.0[index].world.work();
            let gap = |&index: &usize| work(index).abs_diff(index.checked_sub(1).map_or(0, work));
            self.0.remove((0..self.0.len().saturating_sub(LATEST_SPARED)).min_by_key(gap).unwrap_or(0));
        }
    }

    /// The latest kept moment on the way to `target`, which may have to be short of it.
    pub fn nearest(&self, target: &Script, stops_short: bool) -> Option<&Lab> {
        let on_the_way = self.0.iter().filter(|kept| kept.script.way_to(target).is_some());
        let on_the_way = on_the_way.filter(|kept| !stops_short || kept.script != *target);
        on_the_way.max_by_key(|kept| (kept.script.len(), kept.world.now_us()))
    }

    pub fn latest_work(&self) -> u64 {
        self.0.last().map_or(0, |kept| kept.world.work())
    }
}
