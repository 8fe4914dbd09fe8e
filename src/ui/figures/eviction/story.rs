//! The sentence: why a key went, or why none has.

use super::{by_ranking, merit};
use crate::engine::commands::title;
use crate::engine::evict::{Outcome, Policy};
use crate::engine::observe::trace::{PassTrace, VictimTrace};
use crate::ui::Cx;
use crate::ui::units::{count, name};
use yew::prelude::*;

pub fn victim_sentence(cx: Cx, pass: &PassTrace, step: usize, victim: &VictimTrace) -> Html {
    let (words, policy) = (cx.words, pass.policy);
    let why = match (pass.evicted, pass.command) {
        (1, Some(command)) => say!(words, "eviction.before_command", command = title(command)),
        (1, None) => say!(words, "eviction.by_timer"),
        (all, _) => say!(words, "eviction.one_of_many", step = step + 1, n = count(all)),
    };
    let what = say!(
        words,
        &by_ranking(policy, "victim"),
        key = name(&victim.name),
        merit = merit(cx, policy, &victim.standing)
    );
    let then = match pass.outcome {
        Outcome::NothingToEvict if pass.refused => say!(words, "eviction.then_refused"),
        Outcome::OutOfTime => say!(words, "eviction.then_timer"),
        _ => Html::default(),
    };
    [why, " ".into(), what, " ".into(), then].into_iter().collect()
}

/// `pass` is one that has just found nothing to evict.
pub fn present_sentence(cx: Cx, pass: Option<&PassTrace>) -> Html {
    let (server, words) = (cx.node().server(), cx.words);
    let (policy, limit, over) =
        (server.config().maxmemory_policy, server.config().maxmemory, server.bytes_over_limit());
    if server.ignores_maxmemory() {
        return say!(words, "eviction.replica");
    }
    if limit == 0 {
        return say!(words, "eviction.no_limit");
    }
    if over == 0 {
        return say!(words, "eviction.fits", room = words.size(limit - server.counted_memory()));
    }
    let cause = match policy {
        Policy::NoEviction => "eviction.stuck_noeviction",
        _ if server.dbs().iter().any(|db| !db.candidates(policy).is_empty()) => {
            return say!(words, "eviction.overshot", over = words.size(over));
        }
        _ if policy.is_volatile() => "eviction.stuck_volatile",
        _ => "eviction.stuck_empty",
    };
    let effect = match pass.filter(|pass| pass.refused).and_then(|pass| pass.command) {
        Some(command) => say!(words, "eviction.refused", command = title(command)),
        None => say!(words, "eviction.will_refuse"),
    };
    [say!(words, cause, over = words.size(over), policy = policy.name()), " ".into(), effect].into_iter().collect()
}
