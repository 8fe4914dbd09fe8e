//! The instants of the last line that are worth stopping at.

use super::{Phase, Shot, stage};
use crate::engine::observe::journal::What;
use crate::scene::moment::Moment;
use crate::scene::story::{Beats, Pace};
use crate::scene::words::Sentence;

const MOST_INSTANTS: usize = 8;

pub fn tell(now: Shot) -> Beats {
    let mut shots = past(&now);
    let mut last = Shot { earlier: shots.last().map(|shot| shot.world.clone()).or(now.earlier.clone()), ..now };
    let step = |phase| Shot { phase, ..last.clone() };
    if last.has_just_restarted(last.master) && last.followers().iter().any(|&node| last.has_just_synced(node)) {
        shots.push(step(Phase::Started));
    }
    if !last.was_promoted() && last.followers().iter().any(|&node| last.has_just_synced(node)) {
        shots.push(step(Phase::Syncing));
    }
    if let Some(before) = last.earlier.clone().filter(|_| last.is_routed()) {
        shots.push(Shot { world: before, earlier: None, ..step(Phase::Hashed) });
    }

    let mut told: Vec<(Sentence, Shot)> = shots.into_iter().map(|shot| (shot.caption(), shot)).collect();
    if let Some((_, same)) = told.pop_if(|(caption, _)| caption.kind == last.caption().kind) {
        last.earlier = same.earlier;
    }
    told.push((last.caption(), last));
    let mut beats = Beats::default();
    for (caption, shot) in told {
        let is_travelling = shot.phase == Phase::Syncing || caption.kind == "topology.say_del_coming";
        let pace =
            if is_travelling || shot.nodes().any(|node| shot.sync(node).is_some()) { Pace::Sweep } else { Pace::Full };
        beats.add(caption, move || stage::draw(&shot)).paced(pace);
    }
    beats
}

/// Those that have something new to say.
fn past<'a>(now: &Shot<'a>) -> Vec<Shot<'a>> {
    let Some(rewind) = now.look.rewind(now.line()) else { return Vec::new() };
    let mut previous = Shot { world: Moment::Past(rewind.before.clone()), earlier: None, ..now.clone() };
    let (began_us, now_us) = (previous.world.now_us(), now.world.now_us());
    let instants = if rewind.is_restart() { vec![now_us] } else { instants(&previous, now, began_us + 1..now_us) };
    let mut shots = Vec::new();
    for world in instants.into_iter().filter_map(|at_us| rewind.at(at_us)) {
        let shot = Shot { world: Moment::Past(world), earlier: Some(previous.world.clone()), ..now.clone() };
        if shot.caption().kind != previous.caption().kind {
            previous = shot.clone();
            shots.push(shot);
        }
    }
    shots
}

/// When the key dies by each clock, when each server changes it, and when a change is half way along a link.
fn instants(before: &Shot, now: &Shot, within: std::ops::Range<i64>) -> Vec<i64> {
    let mut instants = Vec::new();
    for node in now.followers().into_iter().chain([now.master]) {
        let mut deadlines = Vec::from_iter(before.entry(node).and_then(|entry| entry.deadline_ms()));
        for change in now.changes(node) {
            instants.push(change.at_us);
            instants.extend(now.link(node).map(|link| change.at_us - link.lag_us / 2));
            if let What::TtlSet { deadline_ms } = change.what {
                deadlines.push(deadline_ms);
            }
        }
        let skew_us = now.server(node).role.skew_us;
        instants.extend(deadlines.iter().map(|ms| ms.saturating_add(1).saturating_mul(1000).saturating_sub(skew_us)));
    }
    instants.retain(|at_us| within.contains(at_us));
    instants.sort_unstable();
    instants.dedup();
    instants.truncate(MOST_INSTANTS);
    instants
}
