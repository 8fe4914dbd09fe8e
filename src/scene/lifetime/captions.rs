//! What is said about keys that have a row each.

use super::fate::{account, explain};
use super::rows::Rows;
use super::track::{Moment, Track, command};
use crate::engine::Bytes;
use crate::engine::evict::Ranking;
use crate::engine::observe::journal::{Cause, What};
use crate::scene::Look;
use crate::scene::units::name;
use crate::scene::words::{Sentence, Words};
use crate::session::{Stage, Trial};
use crate::sim::lives::{Event, Step};

/// A step of a life, or with none, the passing of its deadline.
#[derive(Clone, Copy)]
pub struct News<'a> {
    pub track: &'a Track<'a>,
    pub step: Option<&'a Step>,
    pub moment: Moment,
    /// How many rows had the same news at that moment.
    pub keys: usize,
}

/// One piece of news for all that are alike and at the same time. Two variants have no order within a millisecond.
pub fn gathered<'a>(events: impl Iterator<Item = News<'a>>, is_pair: bool) -> Vec<News<'a>> {
    let mut gathered: Vec<News> = Vec::new();
    for mut news in events {
        if let Some(last) = gathered.last().copied().filter(|last| last.moment.ms == news.moment.ms) {
            let is_alike = last.kind() == news.kind();
            news.keys += if is_alike && last.track.id() != news.track.id() { last.keys } else { 0 };
            if is_alike || is_pair {
                gathered.pop();
            }
            // Of keys that die together, the first is the one whose death was foretold.
            if is_alike && news.step.is_none() {
                news.track = last.track;
            }
            // Of two things that the variants do at once, the first side's sets the question.
            if is_pair && !is_alike && last.track.side < news.track.side {
                news = last;
            }
        }
        gathered.push(news);
    }
    gathered
}

impl News<'_> {
    fn kind(&self) -> &'static str {
        let server = self.track.node.server();
        let Some(step) = self.step else {
            return if server.role.is_replica() { "lifetime.hidden" } else { "lifetime.died" };
        };
        let is_redis = command(step).is_empty();
        match (step.event, step.deadline_ms) {
            (Event::Born | Event::Timed(_), Some(ms)) if ms < self.moment.ms => "lifetime.stored_dead",
            (Event::Born | Event::Met, Some(_)) => "lifetime.born_ttl",
            (Event::Born | Event::Met, None) => "lifetime.born",
            (Event::Arrived, _) if is_redis => "lifetime.loaded",
            (Event::Arrived, _) => "lifetime.arrived",
            (Event::Read, Some(_)) => "lifetime.read_ttl",
            (Event::Read, None) => "lifetime.read",
            (Event::Written, Some(_)) => "lifetime.kept",
            (Event::Written, None) => "lifetime.written",
            (Event::Timed(None), _) => "lifetime.timed",
            (Event::Timed(before), after) if before < after => "lifetime.renewed",
            (Event::Timed(_), _) => "lifetime.retimed",
            (Event::Wiped(_), _) => "lifetime.wiped",
            (Event::Persisted(_), _) => "lifetime.persisted",
            (Event::Ended(What::Expired { .. }), _) if is_redis => "lifetime.cycle",
            (Event::Ended(What::Expired { .. }), _) if step.cause == Cause::Command("get") => "lifetime.lazy_get",
            (Event::Ended(What::Expired { .. }), _) => "lifetime.lazy",
            (Event::Ended(What::Evicted { .. }), Some(ms)) if ms > self.moment.ms => "lifetime.evicted_early",
            (Event::Ended(What::Evicted { policy, .. }), _) => match policy.ranking() {
                Some(Ranking::LongestIdle) if !policy.is_lrm() => "lifetime.evicted_lru",
                Some(Ranking::LowestCounter) => "lifetime.evicted_lfu",
                _ => "lifetime.evicted",
            },
            (Event::Ended(What::Lost), _)
                if self.step.is_some_and(|step| step.cause == Cause::FullSync { is_empty: true }) =>
            {
                "lifetime.synced_away"
            }
            (Event::Ended(What::Lost), _) => "lifetime.lost",
            (Event::Ended(What::Skipped { .. }), _) => "lifetime.skipped",
            (Event::Ended(What::Left(_)), _) => "lifetime.left",
            (Event::Ended(_), _) => "lifetime.deleted",
        }
    }

    /// For a picture of the time `shown_ms`.
    pub fn caption(&self, words: &Words, shown_ms: i64) -> Sentence {
        let span_ms = match self.step {
            Some(step) => step.deadline_ms.map_or(0, |ms| ms.saturating_sub(self.moment.ms).saturating_abs()),
            None => shown_ms - (self.moment.ms - 1),
        };
        let command = self.step.map(command).unwrap_or_default();
        sentence!(words, self.kind(), key = self.track.name(), command = command, span = words.span(span_ms))
    }
}

pub fn labelled(words: &Words, label: Option<&str>, sentence: Sentence) -> Sentence {
    match label {
        Some(label) => sentence!(words, "lifetime.side", label = label).and(sentence),
        None => sentence,
    }
}

/// How a key stands at a moment, in a few words.
pub fn fate(words: &Words, track: &Track, at: Moment) -> Sentence {
    let Some(last) = track.until(at).last() else {
        return sentence!(words, "lifetime.fate.unborn", key = track.name());
    };
    let (key, ms) = match (last.event, track.deadline_at(at)) {
        (Event::Ended(What::Expired { deadline_ms }), _) => {
            let key = if command(last).is_empty() { "lifetime.fate.cycle" } else { "lifetime.fate.lazy" };
            (key, track.ms(last).saturating_sub(deadline_ms))
        }
        (Event::Ended(What::Evicted { .. }), _) => ("lifetime.fate.evicted", 0),
        (Event::Ended(_), _) => ("lifetime.fate.gone", 0),
        _ if track.is_down_at(at.ms) => ("lifetime.fate.down", 0),
        (_, Some(deadline_ms)) if deadline_ms < at.ms => ("lifetime.fate.dead", at.ms.saturating_sub(deadline_ms)),
        (_, Some(deadline_ms)) => ("lifetime.fate.alive", deadline_ms - at.ms),
        (_, None) => ("lifetime.fate.permanent", 0),
    };
    sentence!(words, key, key = track.name(), command = command(last), span = words.span(ms))
}

/// When nothing has just happened, though so much time may have passed. With the key that it is about.
pub fn present(look: Look, rows: &Rows, passed_ms: i64) -> (Sentence, Option<Bytes>) {
    let (words, now) = (look.words, rows.now());
    if rows.sides.len() == 2 {
        let fates = |track: &Track| fates(words, rows, &track.life.key);
        let differing = rows.tracks.iter().map(fates).find(|[one, other]| one != other);
        return (differing.map_or_else(|| sentence!(words, "lifetime.alike"), |fates| both(words, rows, fates)), None);
    }
    let with_deadline = rows.tracks.iter().filter_map(|track| Some((track.deadline_at(now)?, track)));
    match (
        with_deadline.min_by_key(|&(ms, _)| ms),
        rows.tracks.iter().max_by_key(|track| track.life.steps.last().map(|step| track.moment(step))),
    ) {
        (Some((ms, track)), _) if ms < now.ms && !track.is_down_at(now.ms) => {
            let news = News { track, step: None, moment: Moment { ms: ms + 1, order: 0 }, keys: 1 };
            (news.caption(words, now.ms), Some(track.life.key.clone()))
        }
        (Some((_, track)), _) | (None, Some(track)) => {
            let opening = if passed_ms > 0 { "lifetime.passed" } else { "lifetime.bars" };
            let caption = sentence!(words, opening, span = words.span(passed_ms)).and(fate(words, track, now));
            (caption, Some(track.life.key.clone()))
        }
        (None, None) => (sentence!(words, "lifetime.empty"), None),
    }
}

fn fates(words: &Words, rows: &Rows, key: &Bytes) -> [Sentence; 2] {
    [0, 1].map(|side| match rows.tracks.iter().find(|track| track.side == side && track.life.key == *key) {
        Some(track) => fate(words, track, rows.now()),
        None => sentence!(words, "lifetime.fate.unborn", key = name(key)),
    })
}

fn both(words: &Words, rows: &Rows, [one, other]: [Sentence; 2]) -> Sentence {
    labelled(words, rows.sides[0].label, one).and(labelled(words, rows.sides[1].label, other))
}

/// For a key that the reader has pressed.
pub fn history(look: Look, rows: &Rows, key: &Bytes) -> Sentence {
    match rows.sides.len() {
        2 => both(look.words, rows, fates(look.words, rows, key)),
        _ => explain(look, &account(look, key), key),
    }
}

/// Why two variants cannot be shown, or not yet.
pub fn trouble(look: Look) -> Option<Sentence> {
    let (session, words) = (look.session, look.words);
    if session.trial_stage(Trial::Comparison) != Stage::Over {
        return Some(sentence!(
            words,
            if session.player.is_playing() { "lifetime.pair_waits" } else { "figure.setting_up" }
        ));
    }
    let problems = &session.trials.comparison.as_ref()?.problems;
    let (side, (_, line, why)) = (0..2).find_map(|side| Some((side, problems[side].first()?)))?;
    let problem = sentence!(words, "lifetime.pair_problem", line = line, why = words.retell(why));
    Some(labelled(words, Some(&session.page.variants.texts[2 * side]), problem))
}
