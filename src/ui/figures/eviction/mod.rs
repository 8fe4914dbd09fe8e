//! Under the eviction scene: the settings, memory to the byte, and every candidate in its true order.

mod lineup;
mod memory;

use super::More;
use crate::engine::evict::{Policy, Ranking};
use crate::engine::observe::inspect::Standing;
use crate::engine::observe::trace::{PassTrace, VictimTrace};
use crate::scene::eviction::{write_line, write_one};
use crate::scene::units::{count, name};
use crate::ui::controls::{div, element, group, span, subtitle};
use crate::ui::{Action, Cx};
use yew::prelude::*;

pub fn more(cx: Cx) -> More {
    let (server, words) = (cx.node().server(), cx.words);
    let pass = cx.session.page.views.pass.as_deref().filter(|_| cx.node().has_the_console());
    let victims = pass
        .into_iter()
        .flat_map(|pass| (0..).zip(&pass.victims).map(move |(nth, victim)| about_victim(cx, pass, nth, victim)));
    let detail = [
        memory::bar(cx, server.counted_memory(), server.config().maxmemory),
        div(
            "column",
            [
                subtitle(say!(words, "eviction.lineup")),
                lineup::bars(cx, server.config().maxmemory_policy, &server.lineup()),
            ],
        ),
        group("div", "victims", victims.collect()),
    ];
    More {
        settings: vec![cx.setting("maxmemory-policy"), cx.setting("maxmemory-samples"), fit_field(cx)],
        actions: vec![
            write_one(cx.look()),
            (text!(words, "eviction.write_many"), Action::line(write_line(cx.look(), 20))),
        ],
        detail: div("eviction", detail),
    }
}

fn about_victim(cx: Cx, pass: &PassTrace, earlier: u64, victim: &VictimTrace) -> Html {
    let words = cx.words;
    let rank = if pass.lineup.is_sample() { "eviction.rank_sampled" } else { "eviction.rank" };
    let mut facts = vec![
        merit(cx, pass.policy, &victim.standing),
        text!(words, rank, rank = count(victim.rank), n = count(pass.lineup.population - earlier)),
        text!(words, "eviction.freed", size = words.size(victim.freed_bytes)),
    ];
    let unused_ms = victim.deadline_ms.map(|deadline_ms| deadline_ms - cx.node().server().wall_ms(pass.at_us));
    let unused_ms = unused_ms.filter(|&ms| ms > 0 && pass.policy != Policy::VolatileTtl);
    facts.extend(unused_ms.map(|ms| text!(words, "eviction.ttl_unused", left = words.span(ms))));
    element("div", "", say!(words, "eviction.victim", key = name(&victim.name), facts = facts.join(" · ")))
}

/// With no key to go by, it counts keys like those that the buttons write.
fn fit_field(cx: Cx) -> Html {
    let server = cx.node().server();
    let buckets: u64 = server.dbs().iter().map(|db| db.bucket_bytes()).sum();
    let key_bytes: u64 = server.dbs().iter().map(|db| db.key_bytes()).sum();
    let room = server.config().maxmemory.saturating_sub(server.empty_bytes() + buckets);
    let each = if key_bytes == 0 {
        crate::scene::eviction::NEW_KEY_BYTES as f64
    } else {
        key_bytes as f64 / server.key_count() as f64
    };
    let shown = match server.config().maxmemory {
        0 => text!(cx.words, "eviction.no_fit"),
        _ => (room as f64 / each).round().to_string(),
    };
    let no_limit = text!(cx.words, "eviction.no_fit");
    let fit = move |keys: &str| match keys.trim() {
        keys if keys.is_empty() || keys == no_limit => Action::line("CONFIG SET maxmemory 0"),
        keys => Action::line(format!("LAB FIT {}", crate::lab::cli::word(keys.as_bytes()))),
    };
    cx.field(span("", text!(cx.words, "eviction.fit")), "text", shown, Box::new(fit))
}

/// What the policy cares about in a key, such as "idle 53 s".
fn merit(cx: Cx, policy: Policy, standing: &Standing) -> String {
    let words = cx.words;
    match policy.ranking() {
        Some(Ranking::LowestCounter) => {
            text!(
                words,
                "eviction.counter",
                counter = -standing.merit,
                reads = count(standing.tie_break.unsigned_abs())
            )
        }
        Some(Ranking::NearestDeadline) if standing.merit > 0 => {
            text!(words, "table.died", ago = words.span(standing.merit))
        }
        Some(Ranking::NearestDeadline) => text!(words, "eviction.left", left = words.span(-standing.merit)),
        _ => text!(words, "eviction.idle", idle = words.span(standing.merit / 1000)),
    }
}
