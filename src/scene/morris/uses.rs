//! The beats of a line that used the key: one spin in full, or many in a blur.

use super::stage::{self, Frame};
use super::{CHANCE, CLIMB, DECAY, ROLL, STORE, Subject};
use crate::engine::evict::lfu::{self, Roll};
use crate::scene::Look;
use crate::scene::story::{Beat, Beats, Pace};
use crate::scene::units::{brief, count, name};
use crate::scene::words::Sentence;

/// Of the steps that many uses climb, this many get a beat.
const CLIMBS_SHOWN: usize = 3;

pub fn tell<'a>(beats: &mut Beats<'a>, look: Look<'a>, subject: Subject<'a>) {
    let (Some(line), Some(before), Some(log)) = (look.command(), look.server_before(), subject.log) else { return };
    let earlier = before.peek(line.db, &subject.entry.name).map(|id| before.dbs()[line.db].entry(id));
    let uses_before = earlier.map_or(0, |entry| entry.truth.touches);
    let now = Frame::present(look, subject);
    match (now.uses.saturating_sub(uses_before), log.rolls.back()) {
        (1, Some(roll)) => tell_one(beats, look, &line.title(), roll, now),
        (uses @ 2.., _) => {
            let stored =
                earlier.map_or(lfu::INITIAL_COUNTER, |entry| lfu::Field::from_bits(before.access_bits(entry)).counter);
            let pairs = log.steps.iter().zip(log.steps.iter().skip(1));
            let climbs = pairs.filter(|(was, is)| is.0 > uses_before && is.1 > was.1).map(|(_, is)| *is);
            tell_many(beats, look, (uses, stored), &climbs.collect::<Vec<_>>(), now);
        }
        _ => {}
    }
}

fn add<'a, 'b>(beats: &'b mut Beats<'a>, look: Look<'a>, caption: Sentence, frame: Frame) -> &'b mut Beat<'a> {
    let chance = stage::chance_text(look, frame.slice_for);
    beats.add(caption, move || stage::draw(look, Some(&frame))).with(CHANCE, chance)
}

fn tell_one<'a>(beats: &mut Beats<'a>, look: Look<'a>, command: &str, roll: &Roll, now: Frame) {
    let (words, counter) = (look.words, roll.result.counter);
    let spinning = Frame { counter: roll.decayed, stored: roll.decayed, slice_for: roll.decayed, ..now.clone() };
    let (fall, rolled) = (format!("{} → {}", roll.stored, roll.decayed), brief(roll.rolled));
    if roll.decayed < roll.stored {
        let caption =
            sentence!(words, "morris.stores_decay", command = command, stored = roll.stored, counter = roll.decayed);
        let waiting =
            Frame { stored: roll.stored, uses: now.uses - 1, needle: None, misses: Vec::new(), ..spinning.clone() };
        add(beats, look, caption, waiting).lighting(DECAY).with(DECAY, fall);
    }
    let key = match roll.decayed {
        u8::MAX => "morris.spins_full",
        _ if roll.chance >= 1.0 => "morris.spins_certain",
        _ => "morris.spins",
    };
    let caption = sentence!(words, key, command = command, key = name(&now.key));
    add(beats, look, caption, spinning).paced(Pace::Brisk).lighting(ROLL).with(ROLL, &rolled);
    if counter == roll.decayed {
        let caption =
            sentence!(words, if counter == u8::MAX { "morris.full" } else { "morris.missed" }, counter = counter);
        add(beats, look, caption, now).lighting(STORE).with(ROLL, rolled).with(STORE, counter);
        return;
    }
    let hop = Frame { slice_for: roll.decayed, has_hopped: true, ..now.clone() };
    add(beats, look, sentence!(words, "morris.hit", counter = counter), hop)
        .lighting(CLIMB)
        .with(ROLL, &rolled)
        .with(CLIMB, counter);
    let factor = look.node.server().config().lfu_log_factor;
    let odds = lfu::odds(counter, factor);
    let key = match counter {
        u8::MAX => "morris.full",
        _ if odds > lfu::odds(roll.decayed, factor) => "morris.shrinks",
        _ => "morris.stays_whole",
    };
    add(beats, look, sentence!(words, key, odds = count(odds)), Frame { needle: None, ..now })
        .lighting(STORE)
        .with(STORE, counter);
}

/// `climbs` has the count of uses at which each new value was reached.
fn tell_many<'a>(beats: &mut Beats<'a>, look: Look<'a>, (uses, stored): (u32, u8), climbs: &[(u32, u8)], now: Frame) {
    let (words, log) = (look.words, look.node.server().trace.roll_logs().iter().rfind(|log| log.name == now.key));
    let stride = climbs.len().div_ceil(CLIMBS_SHOWN).max(1);
    for &(at_uses, counter) in climbs.iter().step_by(stride) {
        // The log keeps only the latest rolls. An older one is left out, not made up.
        let rolls = log.map(|log| log.rolls.range(..log.rolls.len().saturating_sub((now.uses - at_uses) as usize)));
        let frame = Frame {
            counter,
            stored: counter,
            slice_for: counter - 1,
            uses: at_uses,
            has_hopped: true,
            needle: rolls.clone().and_then(|mut rolls| rolls.next_back()).map(|roll| roll.rolled),
            misses: rolls.map(stage::misses).unwrap_or_default(),
            key: now.key.clone(),
        };
        add(beats, look, sentence!(words, "morris.climbs", n = count(at_uses), counter = counter), frame)
            .paced(Pace::Brisk)
            .lighting(CLIMB);
    }
    let key = match now.counter {
        u8::MAX => "morris.many_full",
        _ if climbs.is_empty() => "morris.many_missed",
        _ => "morris.many",
    };
    let counter = now.counter;
    add(beats, look, sentence!(words, key, n = count(uses), stored = stored, counter = counter), now)
        .lighting(STORE)
        .with(STORE, counter);
}
