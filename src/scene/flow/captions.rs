//! What to say of a moment. Every claim is read off that moment, whatever led to it.

use super::duration;
use super::trials::{Cure, common_deadline_ms};
use crate::engine::commands::title;
use crate::scene::Look;
use crate::scene::units::{count, name};
use crate::scene::words::Sentence;
use crate::sim::traffic::Guard;
use crate::sim::traffic::watch::{Highlight, Hold, Holder, Leg, Moment};
use std::rc::Rc;

/// A queue that the database clears in this many turns is a short one.
const SHORT_QUEUE_TURNS: u64 = 4;

/// Such as `DEL big`.
pub(super) fn command_label(command: &str, key: Option<&[u8]>) -> String {
    [title(command)].into_iter().chain(key.map(name)).collect::<Vec<_>>().join(" ")
}

pub(super) fn of_highlight(look: Look, highlight: Highlight, moment: &Moment) -> Sentence {
    let (words, score) = (look.words, look.session.page.views.flow.score_at(moment));
    let is_mostly_gone = moment.are_most_keys_gone();
    match (highlight, &moment.hold) {
        (Highlight::Start, _) => match look.node.main_stream().map(Cure::of) {
            Some(Cure::Jitter) => sentence!(words, "flow.with_jitter"),
            Some(Cure::Lock) => sentence!(words, "flow.with_lock"),
            Some(Cure::Refresh) => sentence!(words, "flow.with_refresh"),
            _ => of_state(look, moment),
        },
        (Highlight::FirstQuery, _) if is_mostly_gone => {
            let deleted = moment.keys.iter().filter(|key| key.is_none()).count();
            let has_just_died = score.counts.expired >= deleted as u64;
            sentence!(words, if has_just_died { "flow.died_together" } else { "flow.mostly_gone" })
        }
        (Highlight::FirstQuery, _) => sentence!(words, "flow.first_miss"),
        (Highlight::Rising, _) if !moment.is_refreshing() => of_queue(look, moment),
        (Highlight::Peak, _) if !moment.is_refreshing() && !look.session.player.is_playing() => match moment.queued {
            0 => sentence!(words, "flow.worst_none"),
            n if n <= SHORT_QUEUE_TURNS * moment.capacity && !is_mostly_gone => {
                sentence!(words, "flow.worst_short", n = count(n))
            }
            _ => of_state(look, moment),
        },
        (Highlight::Timeouts, _) => {
            let key = if moment.queued + moment.at_lock > 0 { "flow.timeouts" } else { "flow.timeouts_thread" };
            sentence!(words, key, n = count(score.counts.timeouts), limit = duration(look, moment.timeout_us))
        }
        (Highlight::HoldBegins, Some(hold)) => of_hold(look, hold),
        (Highlight::HoldEnds, Some(hold)) => {
            let (key, time) = (if moment.at_thread > 0 { "flow.held" } else { "flow.held_nobody" }, hold.lasts_us());
            let queue = sentence!(words, key, n = count(moment.at_thread), time = duration(look, time));
            // Play stops for this beat alone, so it has to name the cause.
            if look.session.player.is_playing() { of_hold(look, hold) } else { queue }
        }
        (Highlight::Pipeline, _) => of_walk(look, moment),
        _ => of_state(look, moment),
    }
}

fn of_hold(look: Look, hold: &Hold) -> Sentence {
    let (words, time) = (look.words, duration(look, hold.lasts_us()));
    match &hold.holder {
        Holder::Expiry(keys) => sentence!(words, "flow.hold_expiry", n = count(*keys), time = time),
        Holder::Eviction(keys) => sentence!(words, "flow.hold_eviction", n = count(*keys), time = time),
        Holder::Fork => sentence!(words, "flow.hold_fork", time = time),
        Holder::Request => sentence!(words, "flow.hold_request", time = time),
        Holder::Upkeep => sentence!(words, "flow.hold_upkeep", time = time),
        Holder::Command(command, _) => {
            let key = match (*command, hold.is_long()) {
                ("del", true) => "flow.hold_del",
                ("keys", true) => "flow.hold_keys",
                (_, true) => "flow.hold_command",
                ("unlink", false) => "flow.quick_unlink",
                (_, false) => "flow.quick_command",
            };
            sentence!(words, key, command = title(command), time = time)
        }
    }
}

fn of_queue(look: Look, moment: &Moment) -> Sentence {
    sentence!(look.words, "flow.queue", n = count(moment.queued), capacity = count(moment.capacity))
}

fn of_walk(look: Look, moment: &Moment) -> Sentence {
    match moment.walking.map_or(1, |walking| walking.fullest_trip) {
        0 => sentence!(look.words, "flow.walk_begins"),
        1 => sentence!(look.words, "flow.singly"),
        n => sentence!(look.words, "flow.pipelined", n = count(n)),
    }
}

/// Whatever is holding requests up, or else why nothing is.
fn of_state(look: Look, moment: &Moment) -> Sentence {
    let (words, queries) = (look.words, moment.running + moment.queued);
    // Under Play, numbers change too fast to be read, and the stage has them anyway.
    let is_flowing = look.session.is_flowing();
    if let Some(hold) = moment.hold.as_ref().filter(|hold| !is_flowing && (hold.is_long() || moment.at_thread == 0)) {
        return of_hold(look, hold);
    }
    let keys = moment.keys_queried.filter(|keys| keys * 2 <= queries && moment.queued > moment.capacity);
    match () {
        _ if moment.at_thread > moment.stride => sentence!(words, "flow.backlog"),
        _ if moment.is_refreshing() => sentence!(words, "flow.refreshing"),
        _ if moment.at_lock > 0 && is_flowing => sentence!(words, "flow.locked_flowing"),
        _ if moment.at_lock > 0 => sentence!(words, "flow.locked", n = count(moment.at_lock)),
        _ if moment.queued > 0 && is_flowing => sentence!(words, "flow.queue_flowing"),
        _ if moment.queued > 0 => match keys {
            Some(_)
                if moment.keys_asked_for == moment.keys.len() as u64 && moment.keys_gone() * 2 < moment.keys.len() =>
            {
                sentence!(words, "flow.stampede_lingers", n = count(moment.queued))
            }
            Some(keys) => sentence!(words, "flow.stampede", n = count(moment.queued), keys = count(keys)),
            None => of_queue(look, moment),
        },
        _ if moment.is_walking => of_walk(look, moment),
        _ if moment.running > 0 => sentence!(words, "flow.keeping_up"),
        _ => of_calm(look, moment),
    }
}

fn of_calm(look: Look, moment: &Moment) -> Sentence {
    let (words, recent) = (look.words, moment.trips.iter().filter(|trip| moment.counts.at_us - trip.at_us < 1_000_000));
    let on = |leg| recent.clone().filter(|trip| trip.leg == leg).count();
    match common_deadline_ms(moment).filter(|_| moment.uses_origin && moment.guard == Some(Guard::None)) {
        _ if look.node.world().streams().is_empty() => sentence!(words, "flow.no_traffic"),
        _ if on(Leg::Missed) > on(Leg::Served) && moment.uses_origin => sentence!(words, "flow.keeping_up"),
        _ if on(Leg::Missed) > on(Leg::Served) => sentence!(words, "flow.missing"),
        Some(wait_ms) => {
            let key = if moment.keys.len() == 1 { "flow.coming_one" } else { "flow.coming" };
            let wait_ms = if look.session.is_flowing() { (wait_ms / 1000 + 1) * 1000 } else { wait_ms };
            sentence!(words, key, wait = words.span(wait_ms))
        }
        None if moment.uses_origin && moment.keys_gone() == 0 => sentence!(words, "flow.hits"),
        None => sentence!(words, "flow.calm"),
    }
}

/// Once the trouble is over, the last beat sums it up.
pub(super) fn of_present(look: Look, told: &[(Highlight, Rc<Moment>)], now: &Moment) -> Sentence {
    let (words, view) = (look.words, &look.session.page.views.flow);
    let is_troubled = now.queued + now.at_lock > 0 || now.at_thread > 1 || now.hold.is_some() || now.is_walking;
    if is_troubled || look.session.player.is_playing() {
        return of_state(look, now);
    }
    let (score, had) = (view.score_at(now), |wanted| told.iter().any(|(highlight, _)| *highlight == wanted));
    let (queries, timeouts) = (count(score.counts.queries), score.counts.timeouts);
    let gave_up = match timeouts {
        0 => sentence!(words, "flow.nobody_gave_up"),
        n => sentence!(words, "flow.some_gave_up", n = count(n)),
    };
    let slowest = duration(look, score.slowest_us as i64);
    let stream = look.node.main_stream();
    if let Some(walking) = now.walking.filter(|_| had(Highlight::Pipeline)) {
        let time = duration(look, walking.answered_us - walking.began_us);
        sentence!(words, "flow.walked", n = count(walking.commands), trips = count(walking.trips), time = time)
    } else if let Some((stream, uncured)) = stream.and_then(|stream| Some((stream, view.uncured(&stream.spec)?))) {
        let key = match Cure::of(stream) {
            Cure::Lock => "flow.after_lock",
            Cure::Refresh => "flow.after_refresh",
            _ => "flow.after_jitter",
        };
        sentence!(words, key, n = queries, was = count(uncured.counts.queries)).and(gave_up)
    } else if had(Highlight::Peak) || had(Highlight::Locked) {
        sentence!(words, "flow.after_misses", n = queries).and(gave_up)
    } else if had(Highlight::HoldEnds) {
        sentence!(words, "flow.after_hold", time = slowest)
    } else if had(Highlight::HoldBegins) {
        sentence!(words, "flow.after_quick", time = slowest)
    } else {
        of_state(look, now)
    }
}
