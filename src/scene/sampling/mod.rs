//! The active expiry cycle. The cursor sweeps a table in fog, keys turn over in a tray, and the dead count decides.

mod cycle;
mod field;
mod stage;

use super::Look;
use super::story::{Aside, Beats, Listing, Story};
use super::units::count;
use super::words::Sentence;
use crate::engine::Version;
use crate::engine::expire::{Algorithm, Pace, TOO_SPARSE_PERCENT};
use crate::engine::observe::inspect::Excerpt;
use crate::lab::advance_line;
use crate::session::Action;
use stage::Frame;

pub const EXAMPLE: &str = "\
DEBUG SET-ACTIVE-EXPIRE 0
LAB FILL 51 PREFIX user: TTL 12s JITTER 300%
LAB FILL 12 PREFIX otp: TTL 5s
LAB ADVANCE 10s
DEBUG SET-ACTIVE-EXPIRE 1";

pub const LAYERS: &[&str] = &["table", "sample", "rounds"];

pub const LISTING: Listing = Listing {
    function: Version::active_expiry_function,
    source: |_| "expire/active.rs",
    lines: &[
        (0, "sampling.inside.tick"),
        (1, "sampling.inside.repeat"),
        (2, "sampling.inside.look"),
        (2, "sampling.inside.delete"),
        (1, "sampling.inside.few"),
        (1, "sampling.inside.time"),
    ],
};
const TICK: usize = 0;
const LOOK: usize = 2;
const DELETE: usize = 3;
const FEW: usize = 4;
const TIME: usize = 5;

const DYING_KEYS: u32 = 20;

pub fn tell(look: Look) -> Story {
    let mut beats = Beats::default();
    match look.session.page.views.cycle.as_ref().filter(|_| look.node.has_the_console()) {
        Some(cycle) => cycle::tell(&mut beats, look, cycle),
        None => {
            let hz = text!(look.words, "sampling.inside.hz", n = look.node.server().effective_hz());
            beats.add(about_present(look), move || stage::draw(look, &present(look, false))).with(TICK, hz);
        }
    }
    let shows_truth = look.session.page.shows_truth;
    let fog = text!(look.words, if shows_truth { "sampling.hide_truth" } else { "sampling.show_truth" });
    beats.offering(next_action(look), Aside::Buttons(vec![(fog, Action::ShowTruth(!shows_truth))]))
}

fn next_action(look: Look) -> (String, Action) {
    let (server, db) = (look.node.server(), look.node.db());
    if server.role.is_replica() || server.pause().is_some() {
        look.button("sampling.wait", advance_line(1_000_000))
    } else if !server.active_expiry_is_on() {
        let lines = vec!["DEBUG SET-ACTIVE-EXPIRE 1".to_owned(), look.next_tick_line()];
        (text!(look.words, "sampling.switch_on"), Action::Run(lines))
    } else if db.expires().is_empty() || (look.session.page.views.cycle.is_some() && db.dead_keys(server.now_ms()) == 0)
    {
        add_dying_keys(look)
    } else {
        look.button("sampling.run", look.next_tick_line())
    }
}

/// Keys that are dead by the time the next cycle sees them, and that cycle.
pub fn add_dying_keys(look: Look) -> (String, Action) {
    let (server, words) = (look.node.server(), look.words);
    let until_tick_us = server.next_tick_us() - server.now_us();
    let wait_us = if until_tick_us < 3000 { until_tick_us + 3000 + server.tick_period_us() } else { until_tick_us };
    let company = look.node.db().expires().is_empty().then(|| "LAB FILL 40 PREFIX cart: TTL 1m JITTER 100%".to_owned());
    let label =
        text!(words, if company.is_some() { "sampling.add_first" } else { "sampling.add_dying" }, n = DYING_KEYS);
    let dying = format!("LAB FILL {DYING_KEYS} PREFIX {}: TTL 1ms", look.fresh_name("otp"));
    (label, Action::Run(company.into_iter().chain([dying, advance_line(wait_us)]).collect()))
}

/// The table as it is now. While time flows, the latest round stays in view.
fn present(look: Look<'_>, is_revealed: bool) -> Frame<'_> {
    let (server, db) = (look.node.server(), look.node.db());
    let rules = server.expiry_rules(Pace::Slow);
    let is_running = server.active_expiry_is_on();
    let latest =
        server.trace.latest_cycle().filter(|_| look.session.is_flowing() && is_running && !db.expires().is_empty());
    Frame {
        table: Excerpt::ahead_of(db, db.expire_cursor()),
        now_ms: server.now_ms(),
        rules,
        keys: db.expires().len(),
        dead_keys: db.dead_keys(server.now_ms()),
        cursor: Some(db.expire_cursor()).filter(|_| rules.algorithm == Algorithm::Modern && !server.role.is_replica()),
        is_revealed: is_revealed || look.session.page.shows_truth || !is_running,
        cycle: latest.map(|cycle| (&**cycle, cycle.rounds.len() - 1, stage::Phase::Echo)),
    }
}

fn about_present(look: Look) -> Sentence {
    let (server, db, words) = (look.node.server(), look.node.db(), look.words);
    let key = match db.dead_keys(server.now_ms()) {
        _ if server.role.is_replica() => "sampling.replica",
        _ if server.pause().is_some() => "sampling.paused",
        _ if !server.active_expiry_is_on() => "sampling.off",
        _ if db.expires().is_empty() => "sampling.no_deadlines",
        _ if db.expires().is_sparser_than(TOO_SPARSE_PERCENT) => "sampling.sparse",
        _ if look.session.is_flowing() => "sampling.flowing",
        0 => "sampling.none_dead",
        _ => "sampling.some_dead",
    };
    sentence!(words, key, hz = count(server.effective_hz()))
}
