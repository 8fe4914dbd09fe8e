//! Fields with deadlines of their own. The same run goes on Redis 8.8 and on Valkey, whose ways to expire them differ.

mod side;
mod stage;
mod told;

use super::Look;
use super::story::{Aside, Beats, Listing, Story};
use super::units::name;
use super::words::Sentence;
use crate::engine::Version;
use crate::engine::version::FieldExpiry;
use crate::lab::newer::version_line;
use crate::lab::{advance_line, cli};
use crate::session::Action;
use side::Side;
use stage::Frame;

pub const EXAMPLE: &str = "\
LAB VERSION redis-8.8
DEBUG SET-ACTIVE-EXPIRE 0
LAB FILL 40 PREFIX bag: FIELDS 2 TTL 10s JITTER 900%
LAB ADVANCE 18s
DEBUG SET-ACTIVE-EXPIRE 1";

pub const LAYERS: &[&str] = &["hashes", "fields"];

pub const LISTING: Listing = Listing {
    function: Version::field_expiry_function,
    source: |version| match version.field_expiry() {
        FieldExpiry::Sampled => "expire/fields/sampled.rs",
        _ => "expire/fields/ordered.rs",
    },
    lines: &[
        (0, "fields.inside.redis"),
        (1, "fields.inside.due"),
        (2, "fields.inside.delete"),
        (0, "fields.inside.valkey"),
        (1, "fields.inside.look"),
        (1, "fields.inside.delete_theirs"),
    ],
};
/// For each server, the line that looks at hashes. The next one deletes.
const LOOKS: [usize; 2] = [1, 4];

const DAY_MS: i64 = 86_400_000;

/// Redis, and then Valkey.
type Sides<'a> = [Side<'a>; 2];

pub fn tell(look: Look) -> Story {
    let (words, mut beats) = (look.words, Beats::default());
    let present = Frame::present(look, Side::both(look));
    let [Some(redis), Some(valkey)] = Side::both(look) else {
        let version = look.node.server().version();
        let key = if version.has_field_deadlines() { "fields.catching_up" } else { "fields.too_old" };
        beats.add(sentence!(words, key, server = version.title()), move || stage::draw(look, &present));
        return beats.offering(add_hashes(look), Aside::Buttons(Vec::new()));
    };
    let (sides, read) = ([redis, valkey], read_button(&present));
    told::tell(&mut beats, look, sides, &present);
    if beats.is_empty() {
        beats.add(about_present(look, sides), move || stage::draw(look, &present));
    }
    beats.offering(next_action(look, sides), Aside::Buttons(read.into_iter().collect()))
}

fn about_present(look: Look, sides: Sides) -> Sentence {
    let [redis, valkey] = sides.map(|side| side.dead_fields(side.now, side.now.now_ms()));
    let key = match (redis.is_zero(), valkey.is_zero()) {
        _ if sides.iter().all(|side| side.soonest_deadline_ms(side.now).is_none()) => "fields.none",
        (true, true) => "fields.all_alive",
        _ if redis == valkey => "fields.some_dead",
        _ => return told::about_what_is_left(look, sides),
    };
    sentence!(look.words, key, n = redis)
}

fn next_action(look: Look, sides: Sides) -> (String, Action) {
    let (server, words) = (look.node.server(), look.words);
    // The two timers drift a little apart.
    let tick = advance_line(sides.iter().fold(0, |us, side| us.max(side.now.next_tick_us() - server.now_us())));
    let soonest_ms = sides.iter().filter_map(|side| side.soonest_deadline_ms(side.now)).min();
    match soonest_ms.map(|deadline_ms| deadline_ms - server.now_ms()) {
        None | Some(DAY_MS..) => add_hashes(look),
        Some(_) if !server.active_expiry_is_on() && !server.keeps_dead_keys() => {
            (text!(words, "fields.switch_on"), Action::Run(vec!["DEBUG SET-ACTIVE-EXPIRE 1".to_owned(), tick]))
        }
        Some(..0) => look.button("fields.tick", tick),
        Some(left_ms) => {
            let waits = [(left_ms + 1) * 1000, server.tick_period_us()];
            (text!(words, "fields.wait"), Action::Run(waits.map(advance_line).into()))
        }
    }
}

pub fn add_hashes(look: Look) -> (String, Action) {
    let fill = format!("LAB FILL 40 PREFIX {}: FIELDS 2 TTL 2s JITTER 900%", look.fresh_name("cart"));
    match look.node.server().version().has_field_deadlines() {
        true => look.button("fields.add", fill),
        false => (text!(look.words, "fields.upgrade"), Action::Run(vec![version_line(Version::Redis88), fill])),
    }
}

/// Reads the field that is first in the close-up, on the server that has kept it longer.
fn read_button(frame: &Frame) -> Option<(String, Action)> {
    let key = frame.key.as_ref()?;
    let hash = frame.panes.iter().rev().flatten().find_map(|pane| pane.side.hash(pane.server, key))?;
    let field = &side::fields_on_show(hash, &[], 1).first()?.name;
    let line = format!("HGET {} {}", cli::word(key), cli::word(field));
    Some((format!("HGET {} {}", name(key), name(field)), Action::line(line))).filter(|(label, _)| label.len() <= 24)
}
