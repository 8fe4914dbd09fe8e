//! The beats of one cycle, round by round.

use super::stage::{self, Frame, Phase};
use super::{DELETE, FEW, LOOK, TICK, TIME, present};
use crate::engine::expire::{Algorithm, CLASSIC_TOLERATED_DEAD_KEYS, Ending, Pace as CyclePace};
use crate::engine::observe::trace::{CycleTrace, RoundTrace};
use crate::lab::notes::Note;
use crate::scene::Look;
use crate::scene::story::{Beat, Beats, Pace};
use crate::scene::units::count;
use crate::scene::words::Sentence;

pub fn tell<'a>(beats: &mut Beats<'a>, look: Look<'a>, cycle: &'a CycleTrace) {
    let (words, last) = (look.words, cycle.rounds.len() - 1);
    let is_modern = cycle.rules.algorithm == Algorithm::Modern;
    let opening = if cycle.pace == CyclePace::Fast { "sampling.fast_begins" } else { "sampling.begins" };
    add(beats, look, cycle, 0, Phase::Waiting, sentence!(words, opening)).lighting(TICK);

    for (index, round) in cycle.rounds.iter().enumerate() {
        beats.begin_step(index);
        let (seen, dead) = (round.tally.seen, round.tally.dead);
        if index == 0 {
            let key = match seen {
                0 => "sampling.finds_nothing",
                _ if is_modern => "sampling.looks",
                _ => "sampling.draws",
            };
            add(beats, look, cycle, 0, Phase::Gathered, sentence!(words, key, n = seen))
                .paced(Pace::Sweep)
                .lighting(LOOK);
        }
        let key = match (index, dead) {
            (0, 0) => "sampling.found_none",
            (0, _) => "sampling.found",
            (_, 0) => "sampling.round_found_none",
            _ => "sampling.round_found",
        };
        let found = sentence!(words, key, round = count(round.number), seen = seen, dead = dead);
        let ending = cycle.ending.filter(|_| index == last);
        let counted = add(beats, look, cycle, index, Phase::Counted, found.and(verdict(look, cycle, round, ending)));
        counted.lighting(if ending == Some(Ending::OutOfTime) { TIME } else { FEW });
        if index > 0 && index < last {
            counted.paced(Pace::of_repeat(index));
        } else if index > 0 {
            counted.paced(Pace::Brisk);
        } else if index < last && dead > 0 {
            add(beats, look, cycle, 0, Phase::Cleared, sentence!(words, "sampling.deletes", n = dead)).lighting(DELETE);
        }
    }

    let (deleted, missed) = (cycle.total.dead, cycle.rounds[last].dead_keys);
    let key = match (deleted, missed) {
        (0, 0) => "sampling.ends_idle",
        (0, _) => "sampling.ends_unlucky",
        (_, 0) => "sampling.ends_clean",
        _ => "sampling.ends",
    };
    add(beats, look, cycle, last, Phase::Over, sentence!(words, key, deleted = count(deleted), missed = count(missed)));
    tell_since(beats, look, cycle);
}

fn add<'a, 'b>(
    beats: &'b mut Beats<'a>,
    look: Look<'a>,
    cycle: &'a CycleTrace,
    index: usize,
    phase: Phase,
    caption: Sentence,
) -> &'b mut Beat<'a> {
    let (words, round) = (look.words, &cycle.rounds[index]);
    let still_there = if phase < Phase::Cleared { round.tally.dead } else { 0 };
    let draw = move || {
        let frame = Frame {
            table: round.table.clone(),
            now_ms: look.node.server().wall_ms(cycle.at_us),
            rules: cycle.rules,
            keys: round.keys_with_ttl + still_there,
            dead_keys: round.dead_keys + still_there,
            cursor: Some(if phase == Phase::Waiting { round.from_cursor } else { round.cursor })
                .filter(|_| cycle.rules.algorithm == Algorithm::Modern),
            is_revealed: phase == Phase::Over || look.session.page.shows_truth,
            cycle: Some((cycle, index, phase)),
        };
        stage::draw(look, &frame)
    };
    let beat = beats.add(caption, draw);
    beat.with(TICK, text!(words, "sampling.inside.hz", n = look.node.server().effective_hz()));
    if phase >= Phase::Gathered {
        beat.with(LOOK, round.tally.seen);
    }
    if phase >= Phase::Counted {
        beat.with(DELETE, round.tally.dead).with(TIME, words.modelled_ms(round.spent_ns));
        beat.with(FEW, text!(words, "sampling.inside.share", dead = round.tally.dead, seen = round.tally.seen));
    }
    beat
}

/// Why another round follows, or none does.
fn verdict(look: Look, cycle: &CycleTrace, round: &RoundTrace, ending: Option<Ending>) -> Sentence {
    let (rules, tally) = (cycle.rules, round.tally);
    let is_modern = rules.algorithm == Algorithm::Modern;
    let key = match ending {
        None if tally.seen == 0 => "sampling.again_empty",
        None if is_modern => "sampling.again",
        None => "sampling.again_classic",
        Some(Ending::FewDead) if tally.dead == 0 => "sampling.stop_none",
        Some(Ending::FewDead) if !is_modern => "sampling.stop_classic",
        // Redis divides whole numbers, so a share just over the limit can pass for the limit.
        Some(Ending::FewDead) if tally.dead * 100 > tally.seen * rules.tolerated_dead_percent => {
            "sampling.stop_rounded"
        }
        Some(Ending::FewDead) => "sampling.stop",
        Some(Ending::OutOfTime) => "sampling.out_of_time",
        Some(Ending::NoDeadlines) => "sampling.none_left",
        Some(Ending::EndOfTable) => "sampling.end_of_table",
        Some(Ending::TooSparse) => "sampling.too_sparse",
    };
    let budget = look.words.modelled_ms(u64::from(rules.budget_us) * 1000);
    sentence!(
        look.words,
        key,
        percent = rules.tolerated_dead_percent,
        keys = CLASSIC_TOLERATED_DEAD_KEYS,
        budget = budget
    )
}

/// A line can run many cycles. After the one that was told, this brings the picture up to date.
fn tell_since<'a>(beats: &mut Beats<'a>, look: Look<'a>, cycle: &CycleTrace) {
    let (node, words, db) = (look.node, look.words, look.node.db());
    let Some(end) = cycle.rounds.last() else { return };
    let (keys, dead) = (db.expires().len(), db.dead_keys(node.now_ms()));
    let by_line = look.line().into_iter().flat_map(|line| &line.notes).find_map(|note| match note {
        Note::CycleExpired { keys } if *keys != u64::from(cycle.total.dead) => Some(*keys),
        _ => None,
    });
    if (keys, dead, db.expire_cursor(), by_line) == (end.keys_with_ttl, end.dead_keys, end.cursor, None) {
        return;
    }
    let ago = sentence!(words, "sampling.since", span = words.span((node.now_us() - cycle.at_us) / 1000));
    let in_all = by_line.map(|keys| sentence!(words, "sampling.in_all", n = count(keys)));
    let left = sentence!(words, if dead == 0 { "sampling.now_none" } else { "sampling.now_dead" }, n = count(dead));
    beats.add(ago.and(in_all).and(left), move || stage::draw(look, &present(look, true)));
}
