//! Eviction: memory against its limit, the sample, the pool, and the victim beside the one an exact policy would take.

mod lineup;
mod memory;
mod pool;
mod story;

use super::Drawing;
use crate::engine::evict::{Policy, Ranking};
use crate::engine::keyspace::memory::EMPTY_SERVER_BYTES;
use crate::engine::observe::inspect::Standing;
use crate::engine::observe::trace::{PassTrace, VictimTrace};
use crate::ui::controls::{div, element, group, span, subtitle};
use crate::ui::units::{count, name};
use crate::ui::{Action, Cx};
use story::{present_sentence, victim_sentence};
use yew::prelude::*;

pub const EXAMPLE: &str = "\
CONFIG SET maxmemory-policy allkeys-lru
LAB FILL 40 PREFIX cart: TTL 1h JITTER -80% OVER 40s
LAB FILL 20 PREFIX user: OVER 20s
LAB FIT 60
LAB FILL 6 PREFIX page: SIZE 28 OVER 6s";

/// With its name and dict entry, a key written by the buttons takes about this much.
const NEW_KEY_BYTES: u64 = 80;
const NEW_VALUE: &str = "one-more-page-for-the-cache";
const MOST_KEYS_IN_A_STEP: u64 = 100_000;

pub fn draw(cx: Cx) -> Drawing {
    let (server, words) = (cx.node().server(), cx.words);
    let view = cx.session.page.views.pass.as_ref().filter(|_| cx.node().has_the_console());
    let victim =
        view.and_then(|view| view.trace.victims.get(view.step).map(|victim| (&*view.trace, view.step, victim)));
    let (sentence, body) = match victim {
        Some((pass, step, victim)) => (victim_sentence(cx, pass, step, victim), replay(cx, pass, step, victim)),
        None => (present_sentence(cx, view.map(|view| &*view.trace)), present(cx)),
    };

    let write_one =
        (text!(words, "eviction.write"), Action::line(format!("SET {} {NEW_VALUE}", cx.fresh_name("page:"))));
    let write = |keys: u64| format!("LAB FILL {keys} PREFIX {}: SIZE {}", cx.fresh_name("more"), NEW_VALUE.len());
    let write_many = (text!(words, "eviction.write_many"), Action::line(write(20)));
    let room = server.config().maxmemory.checked_sub(server.counted_memory());
    let mut actions = vec![write_one, write_many];
    let mut step = room.map_or_else(
        || actions[0].1.clone(),
        |room| Action::line(write((room / NEW_KEY_BYTES + 2).min(MOST_KEYS_IN_A_STEP))),
    );
    let first = if server.ignores_maxmemory() {
        None
    } else if server.config().maxmemory == 0 && server.key_count() == 0 {
        Some((text!(words, "eviction.start"), Action::RunText(EXAMPLE.into())))
    } else if server.config().maxmemory == 0 {
        let keys = server.key_count();
        Some((text!(words, "eviction.set_limit", n = count(keys)), Action::line(format!("LAB FIT {keys}"))))
    } else {
        let next = victim.filter(|(pass, step, _)| step + 1 < pass.victims.len());
        next.map(|(_, step, _)| {
            (
                text!(words, "eviction.next_victim"),
                Action::View(super::named("eviction").unwrap_or(cx.session.page.figure), Some(step + 1)),
            )
        })
    };
    if let Some(first) = first {
        step = first.1.clone();
        actions.insert(0, first);
    }
    let settings = vec![cx.setting("maxmemory-policy"), cx.setting("maxmemory-samples"), fit_field(cx)];
    Drawing { sentence, body, actions, settings, step: Some(step) }
}

fn fit_field(cx: Cx) -> Html {
    let server = cx.node().server();
    let buckets: u64 = server.dbs().iter().map(|db| db.bucket_bytes()).sum();
    let key_bytes: u64 = server.dbs().iter().map(|db| db.key_bytes()).sum();
    let room = server.config().maxmemory.saturating_sub(EMPTY_SERVER_BYTES + buckets);
    let fits = (room as f64 * server.key_count() as f64 / key_bytes as f64).round() as u64;
    let shown = if server.config().maxmemory == 0 || key_bytes == 0 { String::new() } else { fits.to_string() };
    let fit = |keys: &str| {
        Action::line(if keys.is_empty() { "CONFIG SET maxmemory 0".to_owned() } else { format!("LAB FIT {keys}") })
    };
    cx.field(span("", text!(cx.words, "eviction.fit")), "number", shown, Box::new(fit))
}

/// The key of a text that has a wording for each way of ranking.
fn by_ranking(policy: Policy, text: &str) -> String {
    let ranking = match policy.ranking() {
        Some(Ranking::LongestIdle) => "lru",
        Some(Ranking::LowestCounter) => "lfu",
        Some(Ranking::NearestDeadline) => "ttl",
        None => "random",
    };
    format!("eviction.{ranking}.{text}")
}

/// What the policy cares about in a key, such as "idle 53 s".
fn merit(cx: Cx, policy: Policy, standing: &Standing) -> String {
    let words = cx.words;
    match policy.ranking() {
        Some(Ranking::LowestCounter) => text!(
            words,
            "eviction.counter",
            counter = -standing.merit,
            reads = count(standing.tie_break.unsigned_abs())
        ),
        Some(Ranking::NearestDeadline) if standing.merit > 0 => {
            text!(words, "table.died", ago = words.span(standing.merit))
        }
        Some(Ranking::NearestDeadline) => text!(words, "eviction.left", left = words.span(-standing.merit)),
        _ => text!(words, "eviction.idle", idle = words.span(standing.merit / 1000)),
    }
}

fn stage(title: Html, content: Html) -> Html {
    div("stage-of-pass", [subtitle(title), content])
}

fn sample_title(cx: Cx, policy: Policy, population: u64) -> Html {
    let samples = u64::from(cx.node().server().config().maxmemory_samples).min(population);
    let key = match (policy.ranking().is_some(), policy.is_volatile()) {
        (true, false) => "eviction.sample_all",
        (true, true) => "eviction.sample_volatile",
        (false, false) => "eviction.draw_all",
        (false, true) => "eviction.draw_volatile",
    };
    say!(cx.words, key, samples = count(samples), n = count(population))
}

fn replay(cx: Cx, pass: &PassTrace, step: usize, victim: &VictimTrace) -> Html {
    let (words, policy, earlier) = (cx.words, pass.policy, &pass.victims[..step]);
    let used = pass.used_before - earlier.iter().map(|victim| victim.freed_bytes).sum::<u64>();
    let population = pass.lineup.population - step as u64;
    let standings: Vec<_> = pass.lineup.without(earlier).copied().collect();

    let about = if pass.lineup.is_sample() { text!(words, "eviction.about") + " " } else { String::new() };
    let mut facts = vec![
        merit(cx, policy, &victim.standing),
        text!(words, &by_ranking(policy, "rank"), rank = about + &count(victim.rank), n = count(population)),
        text!(words, "eviction.freed", size = words.size(victim.freed_bytes)),
    ];
    let unused_ms = victim.deadline_ms.map(|deadline_ms| deadline_ms - cx.wall_ms(pass.at_us)).filter(|&ms| ms > 0);
    facts.extend(
        unused_ms
            .filter(|_| policy != Policy::VolatileTtl)
            .map(|ms| text!(words, "eviction.ttl_unused", left = words.span(ms))),
    );
    let exact = match &victim.exact_choice {
        Some((key, standing)) => vec![element("code", "", name(key).into()), span("", merit(cx, policy, standing))],
        None => vec![span("", text!(words, "eviction.no_better"))],
    };
    let exact_title =
        if pass.lineup.is_sample() { "eviction.exact_sampled".to_owned() } else { by_ranking(policy, "exact") };
    let verdict = div(
        "verdict",
        [
            div(
                "choice victim",
                [
                    span("muted", text!(words, "eviction.evicted")),
                    element("code", "", name(&victim.name).into()),
                    span("", facts.join(" · ")),
                ],
            ),
            group("div", "choice", [span("muted", text!(words, &exact_title))].into_iter().chain(exact).collect()),
        ],
    );
    div(
        "eviction",
        [
            memory::bar(cx, used, pass.limit),
            stage(
                sample_title(cx, policy, population),
                lineup::bars(cx, policy, &standings, pass.lineup.is_sample(), Some(victim)),
            ),
            stage(
                pool::title(cx, policy),
                pool::slots(cx, policy, cx.wall_ms(pass.at_us), &victim.search.pool, Some(&victim.search)),
            ),
            stage(say!(words, &by_ranking(policy, "evict")), verdict),
        ],
    )
}

fn present(cx: Cx) -> Html {
    let (server, words) = (cx.node().server(), cx.words);
    let (policy, memory) =
        (server.config().maxmemory_policy, memory::bar(cx, server.counted_memory(), server.config().maxmemory));
    let lineup = server.lineup();
    let bars = lineup::bars(cx, policy, &lineup.standings, lineup.is_sample(), None);
    if policy == Policy::NoEviction {
        let title = say!(words, "eviction.all_stay", n = count(lineup.population));
        return div("eviction", [memory, stage(title, bars), div("placeholder", [say!(words, "eviction.no_stages")])]);
    }
    div(
        "eviction",
        [
            memory,
            stage(sample_title(cx, policy, lineup.population), bars),
            stage(
                pool::title(cx, policy),
                pool::slots(cx, policy, server.now_ms(), server.eviction_pool().candidates(), None),
            ),
            stage(
                say!(words, &by_ranking(policy, "evict")),
                div("placeholder", [say!(words, "eviction.no_victim_yet")]),
            ),
        ],
    )
}
