//! Eviction: who may go, who is sampled, the pool, the victim, and the key that an exact policy would have taken.

mod pass;
mod seats;
mod stage;

use super::Look;
use super::story::{Aside, Beats, Listing, Story};
use super::units::count;
use super::words::Sentence;
use crate::engine::evict::{Policy, Ranking};
use crate::session::Action;
use stage::Frame;

pub const EXAMPLE: &str = "\
CONFIG SET maxmemory-policy allkeys-lru
LAB FILL 39 PREFIX item: SIZE 27 OVER 39s
LAB FILL 27 PREFIX item: SIZE 27 TTL 1h JITTER -80% OVER 27s
LAB TRAFFIC app RATE 1 KEYS 39 PREFIX item: OVER 70s
LAB ADVANCE 70s
LAB FIT 39
LAB ADVANCE 1s
LAB FILL 1 PREFIX page: SIZE 27";

pub const LAYERS: &[&str] = &["keys", "pool", "memory"];

pub const LISTING: Listing = Listing {
    function: |_| "performEvictions · evict.c",
    source: |_| "evict/pass.rs",
    lines: &[
        (0, "eviction.inside.when"),
        (1, "eviction.inside.over"),
        (2, "eviction.inside.sample"),
        (2, "eviction.inside.pool"),
        (2, "eviction.inside.evict"),
        (1, "eviction.inside.run"),
    ],
};
const OVER: usize = 1;
const SAMPLE: usize = 2;
const POOL: usize = 3;
const EVICT: usize = 4;
const RUN: usize = 5;

/// With its name and dict entry, a key written by the buttons takes about this much.
pub const NEW_KEY_BYTES: u64 = 80;
const NEW_VALUE: &str = "one-more-page-for-the-cache";
const MOST_KEYS_IN_A_PRESS: u64 = 100_000;
const MOST_SAMPLES_ON_SLIDER: u32 = 10;

pub fn tell(look: Look) -> Story {
    let mut beats = Beats::default();
    match look.session.page.views.pass.as_ref().filter(|_| look.node.has_the_console()) {
        Some(pass) => pass::tell(&mut beats, look, pass),
        None => _ = beats.add(about_present(look), move || stage::draw(look, &Frame::present(look))),
    }
    let config = look.node.server().config();
    let aside = match config.maxmemory_policy.ranking() {
        Some(_) => Aside::Slider {
            label: text!(look.words, "eviction.samples"),
            setting: "maxmemory-samples",
            value: config.maxmemory_samples,
            range: (1, MOST_SAMPLES_ON_SLIDER.max(config.maxmemory_samples)),
        },
        None => Aside::Buttons(Vec::new()),
    };
    beats.offering(next_action(look), aside)
}

fn next_action(look: Look) -> (String, Action) {
    let (server, words) = (look.node.server(), look.words);
    let (limit, keys) = (server.config().maxmemory, server.key_count());
    let room = limit.saturating_sub(server.counted_memory());
    if server.ignores_maxmemory() {
        write_one(look)
    } else if limit == 0 && keys == 0 {
        (text!(words, "eviction.start"), Action::RunText(EXAMPLE.into()))
    } else if limit == 0 {
        (text!(words, "eviction.set_limit", n = count(keys)), Action::line(format!("LAB FIT {keys}")))
    } else if server.is_evicting() && server.config().maxmemory_policy != Policy::NoEviction {
        look.button("eviction.let_timer_run", "LAB ADVANCE 1ms")
    } else if room > 2 * NEW_KEY_BYTES {
        look.button("eviction.fill_up", write_line(look, (room / NEW_KEY_BYTES + 2).min(MOST_KEYS_IN_A_PRESS)))
    } else {
        write_one(look)
    }
}

pub fn write_one(look: Look) -> (String, Action) {
    look.button("eviction.write", format!("SET {} {NEW_VALUE}", look.fresh_name("page:")))
}

pub fn write_line(look: Look, keys: u64) -> String {
    format!("LAB FILL {keys} PREFIX {}: SIZE {}", look.fresh_name("more"), NEW_VALUE.len())
}

/// Of a text that has a wording for each way of ranking, the one for this policy.
pub fn by_ranking(policy: Policy, [lru, lfu, ttl, random, lrm]: [&'static str; 5]) -> &'static str {
    match policy.ranking() {
        Some(Ranking::LongestIdle) if policy.is_lrm() => lrm,
        Some(Ranking::LongestIdle) => lru,
        Some(Ranking::LowestCounter) => lfu,
        Some(Ranking::NearestDeadline) => ttl,
        None => random,
    }
}

fn about_present(look: Look) -> Sentence {
    let (server, words) = (look.node.server(), look.words);
    let (policy, limit, over) =
        (server.config().maxmemory_policy, server.config().maxmemory, server.bytes_over_limit());
    let has_candidates = server.dbs().iter().any(|db| !db.candidates(policy).is_empty());
    let evicted = server.stats().evicted_keys.saturating_sub(look.session.page.views.evicted_before);
    let key = match policy {
        _ if server.ignores_maxmemory() => "eviction.replica",
        _ if limit == 0 => "eviction.no_limit",
        _ if look.session.is_flowing() && evicted > 0 && has_candidates => "eviction.flowing",
        _ if over == 0 => "eviction.fits",
        _ if server.pause().is_some() => "eviction.paused",
        Policy::NoEviction => "eviction.stuck_noeviction",
        _ if has_candidates && server.is_evicting() => "eviction.timer_at_work",
        _ if has_candidates => "eviction.overshot",
        _ if policy.is_volatile() => "eviction.stuck_volatile",
        _ => "eviction.stuck_empty",
    };
    sentence!(words, key, policy = policy.name(), n = count(evicted))
}
