//! Moments within a script, for going back to them.

use super::{Script, Step};

/// How many stops a scrubber has for all the time that passes, besides one for each line.
const STOPS_FOR_TIME: i64 = 240;

/// So many lines into a script, of which the last, if it is an ADVANCE, may be only partly done.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Place {
    lines: usize,
    pub(super) advanced_us: i64,
}

impl Script {
    pub fn end(&self) -> Place {
        self.place_after(self.len())
    }

    fn place_after(&self, lines: usize) -> Place {
        let advanced_us = lines.checked_sub(1).map(|last| &self.lines[last]).map_or(0, |line| match line.step {
            Step::Advance { us, .. } => line.advanced_before_us + us,
            Step::Text(_) => line.advanced_before_us,
        });
        Place { lines, advanced_us }
    }

    /// The script as it was at `place`.
    pub fn until(&self, place: Place) -> Self {
        let mut script = self.clone();
        script.lines.truncate(place.lines);
        if let Some(last) = script.len().checked_sub(1) {
            let line = &mut script.lines[last];
            if let Step::Advance { us, .. } = &mut line.step {
                *us = (place.advanced_us - line.advanced_before_us).clamp(0, *us);
            }
        }
        script
    }

    /// The script before the last `us` of the ADVANCE that it ends in, if it ends in so long a one.
    pub fn without_last(&self, us: i64) -> Option<Self> {
        let (end, Step::Advance { us: whole_us, .. }) = (self.end(), &self.lines.last()?.step) else { return None };
        let place = Place { lines: end.lines - usize::from(us == *whole_us), advanced_us: end.advanced_us - us };
        (1..=*whole_us).contains(&us).then(|| self.until(place))
    }

    /// A place's position on a scrubber. Every line has a stop, and an ADVANCE has more the longer it is.
    pub fn stop_of(&self, place: Place) -> usize {
        let share =
            i128::from(place.advanced_us) * i128::from(STOPS_FOR_TIME) / i128::from(self.end().advanced_us.max(1));
        place.lines + share as usize
    }

    pub fn place_at(&self, stop: usize) -> Place {
        let stop_after = |lines| self.stop_of(self.place_after(lines));
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if stop_after(middle) < stop { (middle + 1, high) } else { (low, middle) };
        }
        let (before, after) = (self.place_after(low.saturating_sub(1)), self.place_after(low));
        let (first, last) = (self.stop_of(before), self.stop_of(after));
        if stop >= last {
            return after;
        }
        let part_us =
            i128::from(after.advanced_us - before.advanced_us) * (stop - first) as i128 / (last - first) as i128;
        Place { advanced_us: before.advanced_us + part_us as i64, ..after }
    }
}
