//! What is said about a crowd: how many die at once, and why.

use super::{Bin, Crowd, peak};
use crate::scene::Look;
use crate::scene::lifetime::captions::labelled;
use crate::scene::lifetime::track::Track;
use crate::scene::units::count;
use crate::scene::words::{Sentence, Words};
use crate::sim::lives::Event;

/// Two peaks that are closer than this share are alike.
const LEAST_DIFFERENCE: f64 = 0.1;

impl Crowd<'_> {
    fn bin_name(&self, words: &Words) -> String {
        if self.bin_ms == 1000 { text!(words, "lifetime.one_second") } else { words.span(self.bin_ms) }
    }

    /// Whether every key in the sample was last given one and the same TTL, within one bin of the others.
    fn were_written_together(&self, side: usize) -> bool {
        let given = |track: &Track| {
            let step = track.life.steps.iter().rfind(|step| matches!(step.event, Event::Born | Event::Timed(_)))?;
            Some((track.ms(step), step.deadline_ms?.saturating_sub(track.ms(step))))
        };
        let given: Vec<_> = self.tracks.iter().filter(|track| track.side == side).filter_map(given).collect();
        given.len() > 1
            && given.iter().all(|(ms, ttl_ms)| (ms - given[0].0).abs() <= self.bin_ms && *ttl_ms == given[0].1)
    }

    pub fn caption(&self, look: Look, ms: i64) -> Sentence {
        if self.sides.len() == 2 {
            return self.compare(look, ms);
        }
        let (words, node, bins) = (look.words, self.sides[0].node, self.bins_at(0, ms));
        let sum = |part: fn(Bin) -> u64| bins.iter().map(|&bin| part(bin)).sum::<u64>();
        let (died, evicted, due) = (sum(|bin| bin.died), sum(|bin| bin.evicted), sum(|bin| bin.due));
        let (most_died, most_due) = (peak(&bins, |bin| bin.died).1, peak(&bins, |bin| bin.due).1);
        let is_together = self.were_written_together(0);
        let (key, n, most) = match () {
            _ if evicted > died => ("lifetime.crowd.evicted", evicted, 0),
            _ if most_due > most_died && most_due * 2 > due && is_together => {
                ("lifetime.crowd.due_together", due, most_due)
            }
            _ if most_due > most_died && most_due * 2 > due => ("lifetime.crowd.due_at_once", due, most_due),
            _ if died == 0 && due > 0 => ("lifetime.crowd.due_apart", due, most_due),
            _ if died == 0 => ("lifetime.crowd.none", 0, 0),
            _ if most_died * 2 > died + due && is_together => ("lifetime.crowd.together", died, most_died),
            _ if most_died * 2 > died + due => ("lifetime.crowd.at_once", died, most_died),
            _ => ("lifetime.crowd.apart", died, most_died),
        };
        let dead = Some(node.db().dead_keys(node.now_ms())).filter(|&dead| dead > 0 && ms >= self.now_ms);
        sentence!(words, key, n = count(n), most = count(most), bin = self.bin_name(words))
            .and(dead.map(|dead| sentence!(words, "lifetime.crowd.lingering", n = count(dead))))
    }

    /// By the first thing in which the sides differ.
    fn compare(&self, look: Look, ms: i64) -> Sentence {
        let (words, bins) = (look.words, [0, 1].map(|side| self.bins_at(side, ms)));
        let died = bins.each_ref().map(|bins| peak(bins, |bin| bin.died).1);
        let due = bins.each_ref().map(|bins| peak(bins, |bin| bin.died + bin.due).1);
        let is_over = ms >= self.now_ms;
        let dead = [0, 1]
            .map(|side| self.sides[side].node)
            .map(|node| u64::from(is_over) * u64::from(node.db().dead_keys(node.now_ms())));
        let evicted = bins.each_ref().map(|bins| bins.iter().map(|bin| bin.evicted).sum());
        let measures = [
            (if due == died { "lifetime.pair.died" } else { "lifetime.pair.due" }, due),
            ("lifetime.pair.dead", dead),
            ("lifetime.pair.evicted", evicted),
        ];
        let differs = |(_, [a, b]): &(&str, [u64; 2])| a.abs_diff(*b) as f64 > LEAST_DIFFERENCE * *a.max(b) as f64;
        let Some((key, keys)) = measures.into_iter().find(differs) else {
            return sentence!(words, if is_over { "lifetime.alike" } else { "lifetime.crowd.none" });
        };
        let side = |side: usize| {
            let is_all_at_once = keys[side] > keys[1 - side] && self.were_written_together(side);
            let key = match key {
                "lifetime.pair.died" if is_all_at_once => "lifetime.pair.together",
                "lifetime.pair.due" if is_all_at_once => "lifetime.pair.due_together",
                key => key,
            };
            let said = sentence!(words, key, n = count(keys[side]), bin = self.bin_name(words));
            labelled(words, self.sides[side].label, said)
        };
        side(0).and(side(1))
    }
}
