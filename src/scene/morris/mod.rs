//! The LFU counter of one key: a spin for each use, a slice that shrinks, a staircase, and the slide back down with time.

mod stage;
mod uses;

use super::story::{Aside, Beats, Listing, Story};
use super::units::{count, name};
use super::words::Sentence;
use super::{Look, read_line};
use crate::engine::Version;
use crate::engine::evict::lfu::{self, Field};
use crate::engine::keyspace::db::Entry;
use crate::engine::observe::trace::RollLog;
use crate::session::Action;
use stage::Frame;

pub const EXAMPLE: &str = "\
CONFIG SET maxmemory-policy allkeys-lfu
SET product:42 teapot
20 GET product:42";

pub const LAYERS: &[&str] = &["wheel", "stairs"];

pub const LISTING: Listing = Listing {
    function: Version::lfu_function,
    source: |_| "evict/lfu.rs",
    lines: &[
        (0, "morris.inside.when"),
        (1, "morris.inside.decay"),
        (1, "morris.inside.chance"),
        (1, "morris.inside.roll"),
        (2, "morris.inside.climb"),
        (1, "morris.inside.store"),
    ],
};
const DECAY: usize = 1;
const CHANCE: usize = 2;
const ROLL: usize = 3;
const CLIMB: usize = 4;
const STORE: usize = 5;

/// The key on show.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub entry: &'a Entry,
    pub field: Field,
    /// The counter as OBJECT FREQ would give it now.
    pub computed: u8,
    /// Its rolls, unless something has touched it unobserved since.
    pub log: Option<&'a RollLog>,
}

impl<'a> Subject<'a> {
    /// The selected key, or else the last one touched, or else any. Only under an LFU policy does it have a counter.
    pub fn of(look: Look<'a>) -> Option<Self> {
        let (node, server) = (look.node, look.node.server());
        let logs = || server.trace.roll_logs().iter().rev().filter(|log| log.db == node.db_index());
        let mut names = look.session.page.selected.iter().chain(logs().map(|log| &log.name));
        let entry = node.db().entry(names.find_map(|key| node.find(key)).or_else(|| node.db().main().ids().next())?);
        let field = Field::from_bits(server.access_bits(entry));
        let is_current = |log: &&RollLog| {
            log.name == entry.name
                && log.touches == entry.truth.touches
                && log.rolls.back().is_some_and(|roll| roll.result == field)
        };
        let computed = field.decayed(node.now_ms(), server.config().decay());
        Some(Self { entry, field, computed, log: logs().find(is_current) })
            .filter(|_| server.config().maxmemory_policy.is_lfu())
    }
}

pub fn tell(look: Look) -> Story {
    let (words, config, mut beats) = (look.words, look.node.server().config(), Beats::default());
    let Some(subject) = Subject::of(look) else {
        let switch = (!config.maxmemory_policy.is_lfu()).then(|| "CONFIG SET maxmemory-policy allkeys-lfu".to_owned());
        let (caption, label) =
            if switch.is_some() { ("morris.not_lfu", "morris.switch") } else { ("morris.no_key", "morris.create") };
        beats.add(sentence!(words, caption, policy = config.maxmemory_policy.name()), move || stage::draw(look, None));
        let lines = switch.into_iter().chain([format!("SET {} teapot", look.fresh_name("product:"))]);
        return beats.offering((text!(words, label), Action::Run(lines.collect())), Aside::Buttons(Vec::new()));
    };

    uses::tell(&mut beats, look, subject);
    if beats.is_empty() || subject.computed < subject.field.counter {
        let frame = Frame::present(look, subject);
        let beat = beats.add(about_present(look, subject), move || stage::draw(look, Some(&frame)));
        if subject.computed < subject.field.counter {
            beat.lighting(DECAY).with(DECAY, format!("{} → {}", subject.field.counter, subject.computed));
        }
    }
    let minutes = config.lfu_decay_time.clamp(1, 1440);
    let wait = (text!(words, "morris.wait", n = count(minutes)), Action::line(format!("LAB ADVANCE {minutes}m")));
    let aside = Aside::Buttons(vec![read_times(look, subject, 100), wait]);
    Story { is_repeatable: true, ..beats.offering(look.button("morris.read_once", read_line(subject.entry)), aside) }
}

pub fn read_times(look: Look, subject: Subject, times: u32) -> (String, Action) {
    (
        text!(look.words, "morris.read_times", n = count(times)),
        Action::line(format!("{times} {}", read_line(subject.entry))),
    )
}

fn about_present(look: Look, subject: Subject) -> Sentence {
    let (server, truth, stored) = (look.node.server(), subject.entry.truth, subject.field.counter);
    let stores_by_looking = server.version().looking_stores_decay();
    let asked = look.command().filter(|line| line.title() == "OBJECT FREQ" && line.keys() == [&subject.entry.name]);
    let stored_before = asked.and_then(|line| {
        let before = look.server_before()?;
        let entry = before.dbs()[line.db].entry(before.peek(line.db, &subject.entry.name)?);
        Some(Field::from_bits(before.access_bits(entry)).counter)
    });
    let key = match subject.log {
        _ if stored_before > Some(stored) => "morris.asked_and_stored",
        _ if asked.is_some() && subject.computed < stored => "morris.asked_decayed",
        _ if asked.is_some() => "morris.asked",
        None if subject.entry.value().shared_integer().is_some() => "morris.shared",
        None if !stores_by_looking && subject.field.minute != lfu::minute(server.wall_ms(truth.last_used_us)) => {
            "morris.was_lru"
        }
        _ if subject.computed < stored && stores_by_looking => "morris.decayed_until_seen",
        _ if subject.computed < stored => "morris.decayed",
        _ if truth.touches == 0 && stored == lfu::INITIAL_COUNTER => "morris.new",
        _ if stored == u8::MAX => "morris.full",
        _ => "morris.resting",
    };
    let minutes = count(subject.field.idle_minutes(server.now_ms(), server.version()));
    sentence!(
        look.words,
        key,
        key = name(&subject.entry.name),
        stored = stored,
        counter = subject.computed,
        minutes = minutes
    )
}
