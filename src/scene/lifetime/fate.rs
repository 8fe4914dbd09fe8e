//! What became of a key, as a caption that leads with the cause.

use super::{Moment, Track, command};
use crate::engine::Bytes;
use crate::engine::commands::title;
use crate::engine::observe::journal::{Cause, What};
use crate::lab::cli;
use crate::lab::why::{Account, Teller};
use crate::scene::Look;
use crate::scene::units::name;
use crate::scene::words::Sentence;
use crate::sim::lives::{Event, Step};

pub fn account(look: Look, key: &Bytes) -> Account {
    Teller { node: look.node, translate: &|name| look.words.find(name).map(str::to_owned) }.account(key)
}

/// Which command's TTL ran out, and whether it took the place of a longer one. None if that is not remembered.
pub fn cause_of_expiry(look: Look, key: &Bytes) -> Option<Sentence> {
    let (words, track) = (look.words, Track::of(look.node, key)?);
    let life = &track.life.steps[track.latest_birth(Moment::end_of(look.node.now_ms()))..];
    let Event::Ended(What::Expired { deadline_ms }) = life.last()?.event else { return None };
    let mut timings = life.iter().rev().filter(|step| matches!(step.event, Event::Born | Event::Timed(_)));
    let is_known = |step: &&Step| step.deadline_ms == Some(deadline_ms) && !command(step).is_empty();
    let last = timings.next().filter(is_known).filter(|step| track.ms(step) < deadline_ms)?;
    let ttl = |step: &Step| words.span(step.deadline_ms.unwrap_or(0).saturating_sub(track.ms(step)));
    let who = match track.client_of(last) {
        Some(client) => text!(words, "why.who", command = command(last), client = name(client.as_bytes())),
        None => command(last),
    };
    Some(match timings.next().filter(|earlier| earlier.deadline_ms > Some(deadline_ms)) {
        Some(longer) => sentence!(words, "why.cut", key = name(key), who = who, old = ttl(longer), new = ttl(last)),
        None => sentence!(words, "why.ran_out", key = name(key), who = who, span = ttl(last)),
    })
}

pub fn explain(look: Look, account: &Account, key: &Bytes) -> Sentence {
    let (words, node) = (look.words, look.node);
    let deadline_ms = node.find(key).and_then(|id| node.db().entry(id).deadline_ms());
    let told = match (account.state, account.steps.last().map(|step| (step, step.what))) {
        ("alive", _) => {
            deadline_ms.map(|ms| sentence!(words, "why.alive", key = name(key), span = words.span(ms - node.now_ms())))
        }
        ("dead", _) => deadline_ms.map(|ms| {
            let text = if node.server().role.is_replica() { "lifetime.hidden" } else { "lifetime.died" };
            sentence!(words, text, key = name(key), span = words.span(node.now_ms().saturating_sub(ms)))
        }),
        ("expired", Some((step, What::Expired { deadline_ms }))) => cause_of_expiry(look, key).map(|cause| {
            let span = words.span(node.server().wall_ms(step.at_us).saturating_sub(deadline_ms));
            cause.and(match step.cause {
                Cause::Command(command) => sentence!(words, "why.lazy", command = title(command), span = span),
                _ => sentence!(words, "why.cycle", span = span),
            })
        }),
        ("evicted", Some((_, What::Evicted { crowding: None, .. }))) => {
            Some(sentence!(words, "why.full").and(summary(look, account, key)))
        }
        _ => None,
    };
    told.unwrap_or_else(|| summary(look, account, key))
}

/// What `LAB WHY` says, with the key's name in the colour of its state. A key that has lost its TTL is told how.
fn summary(look: Look, account: &Account, key: &Bytes) -> Sentence {
    let class = match account.state {
        "alive" | "evicted" => account.state,
        "dead" | "expired" => "dead",
        _ => "key",
    };
    let phrases = match account.summary.strip_prefix(&cli::word(&key[..key.len().min(300)])) {
        Some(rest) => vec![(Some(class.to_owned()), name(key)), (None, rest.to_owned())],
        None => vec![(None, account.summary.clone())],
    };
    let timing = account.steps.iter().rfind(|step| !matches!(step.what, What::Written(..)));
    let loss = timing.filter(|_| account.state == "alive").and_then(|step| match (step.what, step.cause) {
        (What::TtlLost { .. }, Cause::Command(command)) => {
            Some(sentence!(look.words, "why.wiped", command = title(command)))
        }
        _ => None,
    });
    Sentence { phrases, kind: account.state.to_owned() }.and(loss)
}
