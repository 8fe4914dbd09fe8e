//! Two variants of a run on one chart. The first is drawn, then the second over it.

mod stage;

use super::Look;
use super::chart::series::{self, Track};
use super::story::{Aside, Beats, Pace, Story};
use super::words::{Sentence, Words};
use crate::lab::compare::Comparison;
use crate::session::{Action, Stage, Subject, Trial, TrialAction, pairs};
use crate::sim::Series;
use std::rc::Rc;

/// The ready-made experiments bring all that they need, so this only matters to other variants.
pub const EXAMPLE: &str = "LAB ORIGIN LATENCY 20ms CAPACITY 5";

pub const LAYERS: &[&str] = &["variants", "series"];

/// As a share of the higher side.
const LEAST_DIFFERENCE: f64 = 0.02;
/// Unless asked for others, the chart has the first of these in which the sides differ.
const TELLING: [Series; 8] = [
    Series::Refused,
    Series::Origin,
    Series::HitRatio,
    Series::Worst,
    Series::Evicted,
    Series::Dead,
    Series::Keys,
    Series::Memory,
];

/// One series of both sides.
struct Both {
    series: Series,
    tracks: [Track; 2],
    /// A ratio is summed up by its mean, and anything else by its peak.
    summaries: [f64; 2],
}

impl Both {
    fn of(comparison: &Comparison, series: Series) -> Self {
        let nodes = [0, 1].map(|side| comparison.world(side).here());
        let spans_us = nodes.map(|node| node.now_us() - comparison.common().world().now_us());
        let tracks = [0, 1].map(|side| Track::new(nodes[side], series, nodes[side].window(spans_us[side])));
        let summary = |side: usize| match series {
            Series::HitRatio => nodes[side].mean(series, spans_us[side]),
            _ => tracks[side].peak(),
        };
        Self { series, summaries: [0, 1].map(summary), tracks }
    }

    /// A lone query is called that, since as a rate it would only tell how wide a bucket is.
    fn summary(&self, words: &Words, side: usize) -> String {
        let track = &self.tracks[side];
        match track.extreme(0..track.values.len()) {
            Some(peak) if self.series == Series::Origin && track.total(peak..peak + 1) == 1 && self.differ() => {
                text!(words, "compare.one_query")
            }
            _ => words.series_value(self.series, self.summaries[side]),
        }
    }

    fn differ(&self) -> bool {
        let [a, b] = self.summaries;
        (a - b).abs() > LEAST_DIFFERENCE * a.max(b) || a.is_nan() != b.is_nan()
    }
}

pub fn tell(look: Look) -> Story {
    let (session, mut beats) = (look.session, Beats::default());
    let comparison = session.trials.comparison.as_deref();
    let charted: Rc<[Both]> = comparison.map_or_else(Vec::new, |comparison| charted(look, comparison)).into();
    let variants = &session.page.variants;
    let is_before = session.page.playheads.awaits_press && variants.is_ready_made() && variants.pair == 0;
    let mut add = |caption, sides| {
        let charted = charted.clone();
        beats.add(caption, move || stage::draw(look, comparison, &charted, sides)).paced(Pace::Sweep);
    };
    match (look.trial_caption(Trial::Comparison, "compare.working"), comparison) {
        (None, Some(comparison)) => match problem(look, comparison) {
            Some(problem) => add(problem, 2),
            None if is_before => add(sentence!(look.words, "compare.before"), 0),
            None => {
                let [first, second] = captions(look, &charted);
                add(first, 1);
                add(second, 2);
            }
        },
        // Lines that are about to be drawn one after the other are not given away first.
        (caption, _) => add(caption.unwrap_or_default(), if session.will_tell(Trial::Comparison) { 0 } else { 2 }),
    }

    let action = match session.trial_stage(Trial::Comparison) {
        Stage::Over if is_before => {
            (text!(look.words, "compare.run"), Action::Retell(Subject::Trial(Trial::Comparison)))
        }
        _ if is_before => look.restart_button(Trial::Comparison, "compare.run"),
        Stage::Working | Stage::Over if variants.is_ready_made() => {
            let next = (variants.pair + 1) % pairs::ALL.len();
            let label = text!(look.words, "compare.next", pair = text!(look.words, pairs::ALL[next].words[0]));
            (label, Action::Trial(TrialAction::Pair(next)))
        }
        _ => look.restart_button(Trial::Comparison, "compare.run"),
    };
    beats.offering(action, Aside::Buttons(look.stop_button(Trial::Comparison).into_iter().collect()))
}

/// The series on show.
pub fn shown(look: Look) -> Vec<Series> {
    let comparison = look.session.trials.comparison.iter();
    comparison.flat_map(|comparison| charted(look, comparison)).map(|both| both.series).collect()
}

fn charted(look: Look, comparison: &Comparison) -> Vec<Both> {
    let (asked, variants) = (series::named(&look.session.page.series), &look.session.page.variants);
    let both = |series| Both::of(comparison, series);
    let usual = variants.pair_at_heart().map(|pair| pair.series);
    if !asked.is_empty() {
        return asked.into_iter().map(both).collect();
    } else if let Some(series) = usual.filter(|_| variants.is_ready_made() || !comparison.is_over()) {
        return vec![both(series)];
    }
    let candidates = || usual.into_iter().chain(TELLING).map(both);
    let telling = candidates().find(Both::differ).or_else(|| candidates().find(|both| both.summaries[0] > 0.0));
    vec![telling.unwrap_or_else(|| both(Series::Keys))]
}

/// A ready-made label is English in links, and translated on screen.
pub fn label<'a>(look: Look<'a>, side: usize) -> &'a str {
    let label = &look.session.page.variants.texts[2 * side];
    look.words.find(&format!("variant.{label}")).unwrap_or(label)
}

/// What was wrong with a side's lines.
pub fn problems<'a>(look: Look<'a>, comparison: &'a Comparison, side: usize) -> impl Iterator<Item = Sentence> + 'a {
    comparison.problems[side].iter().map(move |(number, line, why)| {
        let key = if *number == 0 { "compare.refused" } else { "compare.problem" };
        // The usage that follows the reason is for the console.
        let why = look.words.retell(why.split(". Usage").next().unwrap_or(why));
        sentence!(look.words, key, side = label(look, side), number = number, line = line, why = why)
    })
}

fn problem(look: Look, comparison: &Comparison) -> Option<Sentence> {
    (0..2).find_map(|side| problems(look, comparison, side).next())
}

/// About the first series in which the sides differ. A ready-made explanation is given only if the numbers bear it out.
fn captions(look: Look, charted: &[Both]) -> [Sentence; 2] {
    let (words, variants) = (look.words, &look.session.page.variants);
    let both = charted.iter().find(|both| both.differ()).unwrap_or(&charted[0]);
    let (pair, series, [a, b]) = (&pairs::ALL[variants.pair], both.series, both.summaries);
    let is_as_told = variants.is_ready_made() && series == pair.series && (b > a) == pair.is_second_higher;
    let keys = match (both.differ(), series) {
        (true, _) if is_as_told => [pair.words[1], pair.words[2]],
        (true, Series::HitRatio) => ["compare.mean", "compare.means"],
        (true, _) => ["compare.peak", "compare.peaks"],
        (false, Series::HitRatio) => ["compare.mean", "compare.alike_means"],
        (false, _) => ["compare.peak", "compare.alike_peaks"],
    };
    let (title, [a, b]) = (words.series_title(series), [0, 1].map(|side| both.summary(words, side)));
    keys.map(|key| sentence!(words, key, series = title, a = a, b = b, first = label(look, 0), second = label(look, 1)))
}
