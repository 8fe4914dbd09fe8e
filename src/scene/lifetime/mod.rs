//! A bar for each key on a time axis: written, used, renewed, dead, and how it ended.
//!
//! A few keys get a row each, with notes. Many are shown by a sample, above the deaths in each second. Every picture is
//! drawn from whole lives, so it can be of any earlier moment, and a line that lets time pass plays as a sweep.

mod axis;
mod bar;
mod captions;
mod crowd;
pub mod fate;
mod notes;
mod rows;
mod track;

pub(super) use axis::Sweep;
pub(super) use rows::Rows;

use super::picture::Picture;
use super::story::{Aside, Beats, Story};
use super::units::name;
use super::{Look, read_command, read_line};
use crate::engine::Bytes;
use crate::lab::{advance_line, cli};
use crate::session::{Action, Stage, Subject, Trial};
use crate::sim::NodeView;
use crate::sim::lives::KEYS_NAMED;
pub(super) use track::{Moment, Track, command};

/// Among so many other keys, the cycle takes a while to come to any one of them.
pub const EXAMPLE: &str = "\
SET cart:17 teapot EX 30
LAB ADVANCE 1s
SET profile:3 alice EX 35
LAB ADVANCE 4s
CONFIG SET maxmemory-policy volatile-ttl
LAB FIT 1
CONFIG SET maxmemory 0
LAB FILL 2000 PREFIX page: TTL 1h
SET session:1 bob EX 15
LAB ADVANCE 3s
SET profile:3 alicia
SET otp:7 481516 EX 10
SET otp:8 234200 EX 10
LAB ADVANCE 3s
GETEX session:1 EX 15
LAB ADVANCE 5s
GETEX session:1 EX 15
LAB ADVANCE 1s";

/// Each one's label and lines.
pub const JITTER_VARIANTS: [&str; 4] = [
    "same TTL",
    "LAB FILL 500 TTL 30s\nLAB ADVANCE 45s",
    "30% jitter",
    "LAB FILL 500 TTL 30s JITTER 30%\nLAB ADVANCE 45s",
];

pub const LAYERS: &[&str] = &["bars", "notes", "deaths"];

/// More keys than this, written one by one, are a crowd like any other.
const MOST_WRITTEN_BY_NAME: u64 = 16;

/// The server on show, or one of the two that an author's variants have made of it.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub node: NodeView<'a>,
    pub label: Option<&'a str>,
}

pub fn tell(look: Look) -> Story {
    let (session, words) = (look.session, look.words);
    let (sides, mut beats) = (sides(look), Beats::default());
    let keys = keys_with_rows(look, &sides).filter(|_| look.shows("bars") || !look.shows("deaths"));
    let is_pair = sides.len() == 2;
    let mut buttons = Vec::new();
    let action = match &keys {
        Some(keys) => {
            let rows = Rows::of(look, &sides, keys);
            buttons.extend(
                (rows.others > KEYS_NAMED as u64 || rows.others > 0 && look.rows.is_none())
                    .then(|| (text!(words, "lifetime.show_all"), Action::Select(None))),
            );
            let action = next_for(look, &rows.tracks);
            rows::tell(&mut beats, look, rows);
            action
        }
        None => {
            crowd::tell(&mut beats, look, &sides);
            crowd::next_action(look)
        }
    };
    if !is_pair && !session.player.is_playing() {
        buttons.insert(0, (text!(words, "lifetime.run"), Action::Play(true)));
    }
    let replay = (text!(words, "transport.play"), Action::Retell(Subject::Lives));
    let mut story = beats.offering(if is_pair { replay } else { action }, Aside::Buttons(buttons));
    if let Some(trouble) = session.has_own_pair().then(|| captions::trouble(look)).flatten() {
        story.overrule(trouble);
    }
    story
}

fn blank(look: Look) -> Picture {
    let sides = if look.session.has_own_pair() { 2.0 } else { 1.0 };
    Picture::new(look.width, look.height_for(|keys| rows::room_for(keys, sides)))
}

fn sides(look: Look<'_>) -> Vec<Side<'_>> {
    let session = look.session;
    let is_current = session.has_own_pair() && session.trial_stage(Trial::Comparison) != Stage::Outdated;
    let Some(both) = session.trials.comparison.as_ref().filter(|_| is_current) else {
        return vec![Side { node: look.node, label: None }];
    };
    let side = |side: usize| {
        let label = &session.page.variants.texts[2 * side];
        Side { node: both.world(side).here(), label: look.words.find(&format!("variant.{label}")).or(Some(label)) }
    };
    vec![side(0), side(1)]
}

/// None if the keys are a crowd.
fn keys_with_rows(look: Look, sides: &[Side]) -> Option<Vec<Bytes>> {
    let page = &look.session.page;
    let most = if sides.len() == 2 { KEYS_NAMED / 2 } else { KEYS_NAMED };
    let (mut all, mut named, mut is_by_name) = (Vec::new(), Vec::new(), false);
    let add = |keys: &mut Vec<Bytes>, key: &Bytes| keys.extend((!keys.contains(key)).then(|| key.clone()));
    named.extend(page.selected.clone().filter(|key| sides.iter().any(|side| Track::of(side.node, key).is_some())));
    let is_selected = !named.is_empty();
    for Side { node, .. } in sides {
        let (lives, db) = (node.lives(), node.db_index());
        lives.named(db).for_each(|life| add(&mut named, &life.key));
        lives.named(db).chain(lives.sample(db)).for_each(|life| add(&mut all, &life.key));
        is_by_name |= (1..=MOST_WRITTEN_BY_NAME).contains(&lives.created_by_name);
    }
    named.iter().for_each(|key| add(&mut all, key));
    let room = look.rows.map_or(most, usize::from).min(most);
    if (room + 1..=most).contains(&all.len()) {
        all.iter().for_each(|key| add(&mut named, key));
    }
    named.truncate(room);
    match all.len() <= most {
        true => Some(if all.len() <= room { all } else { named }),
        false => (is_selected || is_by_name && !named.is_empty() && !page.shows_all_keys).then_some(named),
    }
}

/// Reads a key that lies dead, or waits for the next to die, or writes one that will.
pub(super) fn next_for(look: Look, tracks: &[Track]) -> (String, Action) {
    let (node, words) = (look.node, look.words);
    let entries = || tracks.iter().filter_map(|track| Some(node.db().entry(node.find(&track.life.key)?)));
    if let Some(entry) = entries().find(|entry| entry.is_dead(node.now_ms()) && !node.server().role.is_replica()) {
        return (format!("{} {}", read_command(entry), name(&entry.name)), Action::line(read_line(entry)));
    }
    let coming = entries().filter_map(|entry| Some((entry.deadline_ms()?, entry.truth.ttl_set_at_ms)));
    let next = coming.filter(|&(deadline_ms, _)| deadline_ms >= node.now_ms()).min();
    next.and_then(|(deadline_ms, set_at_ms)| wait_past(look, deadline_ms, set_at_ms)).unwrap_or_else(|| {
        let (label, key) = match tracks {
            [only] if !only.life.exists() => ("lifetime.write_again", only.life.key.clone()),
            _ => ("lifetime.write", Bytes::from(look.fresh_name("otp:").as_str())),
        };
        (text!(words, label), Action::line(format!("SET {} hello EX 10", cli::word(&key))))
    })
}

/// Until a while after a deadline, so that what comes of it can be seen. None if that is more than a month away.
fn wait_past(look: Look, deadline_ms: i64, since_ms: i64) -> Option<(String, Action)> {
    let left_ms = Some(deadline_ms.saturating_sub(look.node.now_ms())).filter(|&ms| ms < 30 * 86_400_000)?;
    let wait_ms = left_ms + ((deadline_ms - since_ms) * 2 / 5).clamp(200, 4000.max(left_ms / 10));
    let unit_ms = match wait_ms {
        ..1000 => 100,
        1000..600_000 => 1000,
        600_000..7_200_000 => 60_000,
        7_200_000..172_800_000 => 3_600_000,
        _ => 86_400_000,
    };
    let wait_ms = (wait_ms + unit_ms - 1) / unit_ms * unit_ms;
    Some((
        text!(look.words, "figure.wait", span = look.words.span(wait_ms)),
        Action::line(advance_line(wait_ms * 1000)),
    ))
}

/// When the story on show began, by a side's clock. None if the picture is only of the present.
fn began_ms(look: Look, side: Side) -> Option<i64> {
    let session = look.session;
    let began_us = match &session.trials.comparison {
        Some(both) if side.label.is_some() => both.common().world().now_us(),
        _ => session.last_line()?.began_us.min(session.page.views.began_us),
    };
    Some(side.node.server().wall_ms(began_us.max(side.node.metrics().start_us())))
}
