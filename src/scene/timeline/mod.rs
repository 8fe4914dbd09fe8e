//! The run against time: one or two series, with what set them off marked on the same axis.

mod events;
mod headline;
mod stage;

pub use events::{Range, SPANS_US, WHOLE_RUN_US, acts};

use super::Look;
use super::chart::series::{self, Track};
use super::story::{Aside, Beats, Pace, Story};
use super::units::count;
use super::words::Sentence;
use crate::lab::advance_line;
use crate::lab::duration::SECOND;
use crate::session::Action;
use crate::sim::Series;
use events::BUCKETS_AFTER;
use headline::{Headline, STAMPEDE_QUEUE};
use stage::Chart;
use std::rc::Rc;

pub const EXAMPLE: &str = "\
LAB ORIGIN LATENCY 20ms CAPACITY 10
LAB FILL 3600 PREFIX page: TTL 15s
LAB FILL 600 PREFIX page: TTL 3s
LAB TRAFFIC web RATE 1000 KEYS 3600 PREFIX page: OP cache-aside TTL 1m JITTER 100%
LAB ADVANCE 12s";

pub const LAYERS: &[&str] = &["series", "deadlines", "commands"];

/// How long the primary button lets a mass expiry play out.
const AFTERMATH_US: i64 = 8 * SECOND;

pub fn tell(look: Look) -> Story {
    let range = Range::of(look);
    let headline = Headline::of(look, &range);
    let tracks = choose(look, &range, &headline).into_iter().map(|series| range.track(series)).collect();
    let (caption, last) = match look.session.working_since_us().filter(|&us| us < range.window.to_us) {
        // The beats to come will draw the rest, which must not be seen first and then taken back.
        Some(us) => (sentence!(look.words, "timeline.working"), range.window.bucket_at(us)),
        None => (headline.sentence(look, &range), range.window.buckets - 1),
    };
    let (action, aside) = offer(look, &range, &headline);
    let moments = moments(look, &range);
    let chart = Rc::new(Chart { range, headline, tracks });

    let mut beats = Beats::default();
    for (bucket, caption) in moments.into_iter().filter(|&(bucket, _)| bucket < last).chain([(last, caption)]) {
        let chart = chart.clone();
        beats.add(caption, move || stage::draw(look, &chart, bucket)).paced(Pace::Sweep);
    }
    beats.offering(action, Aside::Buttons(aside))
}

/// The series on show.
pub fn shown(look: Look) -> Vec<Series> {
    let range = Range::of(look);
    choose(look, &range, &Headline::of(look, &range))
}

/// Those that were asked for, or else a cause and the effect that the headline is about.
fn choose(look: Look, range: &Range, headline: &Headline) -> Vec<Series> {
    let asked = series::named(&look.session.page.series);
    let happened = |series| range.track(series).peak() > 0.0;
    let (cause, effects): (_, &[_]) = match headline.series {
        _ if !asked.is_empty() => return asked,
        Series::Refused => (Series::Memory, &[]),
        Series::Evicted if happened(Series::HitRatio) => (Series::HitRatio, &[]),
        Series::Evicted => (Series::Memory, &[]),
        _ if happened(Series::Origin) => (Series::Origin, &[Series::Queue]),
        Series::Worst => return vec![Series::Worst],
        _ if series::limit(look.node, Series::Memory).is_some() => (Series::Memory, &[Series::Dead, Series::Expired]),
        _ => (Series::Keys, &[Series::Dead, Series::Expired]),
    };
    let effect = match headline.series {
        Series::OnExpiry => Some(Series::Dead),
        // The queue's lane is there before it fills, so that the chart does not split as the keys expire.
        _ if headline.is_about_spike() && cause == Series::Origin && series::limit(look.node, cause).is_some() => {
            Some(Series::Queue)
        }
        Series::Keys | Series::Origin => effects.iter().copied().find(|&effect| happened(effect)),
        series => Some(series),
    };
    [cause].into_iter().chain(effect).collect()
}

/// What the latest action let happen on the way to the present, each with the bucket up to which it is drawn.
fn moments(look: Look, range: &Range) -> Vec<(usize, Sentence)> {
    let (words, window, mut moments) = (look.words, range.window, Vec::new());
    let began_us = look.session.told_since_us().filter(|&us| us < window.to_us && !look.session.is_sealed());
    let Some(first) = began_us.map(|us| window.bucket_at(us)) else { return moments };
    let queue = range.track(Series::Queue);

    if let Some(burst) = range.bursts.iter().filter(|burst| burst.first >= first).max_by_key(|burst| burst.keys) {
        let until = (burst.last + BUCKETS_AFTER).min(window.buckets - 1);
        let key = match burst.is_missed {
            true if burst.keys == 1 => "timeline.hot_key",
            true => "timeline.burst_missed",
            false => "timeline.burst",
        };
        moments.push((until, sentence!(words, key, n = count(burst.keys))));
    }
    if let Some(worst) = queue.extreme(first..window.buckets).filter(|&worst| queue.values[worst] >= STAMPEDE_QUEUE)
        && let Some(limit) = series::limit(look.node, Series::Origin)
    {
        let (limit, n) = (words.series_value(Series::Origin, limit), count(queue.values[worst] as u64));
        moments.push((worst, sentence!(words, "timeline.piling_up", limit = limit, n = n)));
    }
    for (series, key) in [(Series::Evicted, "timeline.first_eviction"), (Series::Refused, "timeline.first_refusal")] {
        let Track { values, .. } = range.track(series);
        let onset = values.iter().position(|&value| value > 0.0).filter(|&onset| onset >= first && onset > 0);
        moments.extend(onset.map(|onset| (onset + BUCKETS_AFTER, sentence!(words, key))));
    }
    moments.sort_by_key(|&(bucket, _)| bucket);
    moments
}

fn offer(look: Look, range: &Range, headline: &Headline) -> ((String, Action), Vec<(String, Action)>) {
    let (node, wait) = (look.node, look.button("timeline.wait", advance_line(5 * SECOND)));
    let skip = |key, at_us: i64| look.button(key, advance_line((at_us - node.now_us()) / 1000 * 1000 + AFTERMATH_US));
    match range.spike {
        Some((at_us, _)) if headline.is_about_spike() => (skip("timeline.let_expire", at_us), vec![wait]),
        Some((at_us, _)) => (wait, vec![skip("timeline.next_spike", at_us)]),
        None if node.server().key_count() == 0 && node.world().streams().is_empty() => {
            ((text!(look.words, "timeline.start"), Action::RunText(EXAMPLE.into())), vec![wait])
        }
        None => (wait, Vec::new()),
    }
}
