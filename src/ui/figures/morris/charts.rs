//! The counter against real reads, and against time left alone.

use super::Subject;
use crate::engine::evict::lfu::INITIAL_COUNTER;
use crate::engine::observe::inspect::{Band, Level};
use crate::scene::units::count;
use crate::ui::Cx;
use crate::ui::controls::{div, span, subtitle};
use crate::ui::figures::svg::{anchored_label, chart, dot, label, line, rect, stairs};
use std::cell::RefCell;
use std::rc::Rc;
use yew::prelude::*;

const HEIGHT: f64 = 190.0;
const TOP: f64 = 14.0;
const BASELINE: f64 = 168.0;
/// The share of the width that the counter's scale takes.
const GUTTER: f64 = 0.085;

/// Working a band out takes a few milliseconds, so the last one is kept.
fn band(log_factor: u32) -> Rc<Band> {
    thread_local!(static LAST: RefCell<Option<(u32, Rc<Band>)>> = const { RefCell::new(None) });
    LAST.with_borrow_mut(|last| {
        last.take_if(|(factor, _)| *factor != log_factor);
        last.get_or_insert_with(|| (log_factor, Rc::new(Band::new(log_factor)))).1.clone()
    })
}

/// The vertical scale, which ends at a round number above the highest counter shown.
#[derive(Clone, Copy)]
struct Scale(u8);

impl Scale {
    fn up_to(highest: u8) -> Self {
        Self([10, 20, 30, 60, 100, 160, 200].into_iter().find(|&top| top > highest).unwrap_or(u8::MAX))
    }

    fn y(self, counter: u8) -> f64 {
        BASELINE - (BASELINE - TOP) * f64::from(counter.min(self.0)) / f64::from(self.0)
    }

    fn axes(self) -> Vec<Html> {
        let tick = |counter: u8| {
            let y = self.y(counter);
            [
                line("rule", (GUTTER, y), (1.0, y)),
                anchored_label("", "end", (GUTTER - 0.015, y + 4.0), counter.to_string()),
            ]
        };
        [0, self.0 / 2, self.0].into_iter().flat_map(tick).collect()
    }
}

fn across(share: f64) -> f64 {
    GUTTER + (1.0 - GUTTER) * share.min(1.0)
}

fn titled(title: Html, note: Html, chart: Html) -> Html {
    div("column", [subtitle(title), chart, span("muted caption", note)])
}

pub(super) fn growth(cx: Cx, subject: Option<&Subject>) -> Html {
    let words = cx.words;
    let band = band(cx.node().server().config().lfu_log_factor);
    let reads = subject.map_or(50_000, |subject| u64::from(subject.entry.truth.touches));
    let decades = reads.max(10).ilog10() + 1;
    let most_reads = 10u64.pow(decades);
    // Reads go on a log scale, with 0 and 1 a little apart at its start.
    let x =
        |reads: u64| across(if reads == 0 { 0.0 } else { 0.04 + 0.96 * (reads as f64).log10() / f64::from(decades) });
    let steps = subject.and_then(|subject| subject.log).into_iter().flat_map(|log| &log.steps);
    let highest = steps.clone().map(|&(_, counter)| counter).chain(subject.map(|subject| subject.field.counter)).max();
    let scale = Scale::up_to(highest.unwrap_or(0).max(band.range_after(most_reads).1));

    let edge = |needs: fn(&Level) -> u64| {
        let levels = band.0.iter().take_while(move |level| needs(level) <= most_reads);
        let start = std::iter::once((x(0), scale.y(INITIAL_COUNTER)));
        start.chain(levels.map(|level| (x(needs(level)), scale.y(level.counter)))).collect::<Vec<_>>()
    };
    let (mut outline, lower) = (edge(|level| level.few), edge(|level| level.nearly_all));
    // Down the right-hand side, then back along the lower edge, where each step comes before its level.
    let lower_levels = lower.iter().rev().map(|&(_, y)| y);
    outline.extend(
        std::iter::once(1.0)
            .chain(lower.iter().rev().map(|&(x, _)| x))
            .zip(lower_levels.chain([scale.y(INITIAL_COUNTER)])),
    );

    let mut shapes = scale.axes();
    shapes.push(stairs("band", HEIGHT, &outline));
    let labelled = (0..=decades).filter(|decade| decades < 5 || decade % 2 == decades % 2);
    shapes.extend(labelled.map(|decade| label("", (x(10u64.pow(decade)), HEIGHT - 5.0), count(10u64.pow(decade)))));
    let (low, high) = band.range_after(reads);
    let mut note = text!(words, "morris.band", reads = count(reads), low = low, high = high);
    if let Some(subject) = subject {
        let now = (x(reads), scale.y(subject.field.counter));
        let path: Vec<_> = steps.map(|&(reads, counter)| (x(reads.into()), scale.y(counter))).chain([now]).collect();
        shapes.extend([stairs("curve", HEIGHT, &path), dot("now", now, 4.5)]);
        note = text!(words, "morris.this_key", counter = subject.field.counter, reads = count(reads)) + " " + &note;
    }
    titled(say!(words, "morris.growth"), (&note).into(), chart("", HEIGHT, note, shapes))
}

pub(super) fn decay(cx: Cx, subject: &Subject) -> Html {
    let (words, shown, stored) = (cx.words, cx.node(), subject.field.counter);
    let period = u64::from(shown.server().config().lfu_decay_time);
    let idle = u64::from(subject.field.idle_minutes(shown.now_ms(), shown.server().version()));
    let minutes = (u64::from(stored) * period * 5 / 4).max(idle * 5 / 4).max(10).next_multiple_of(2);
    let (scale, x) = (Scale::up_to(stored), |minute: u64| across(minute as f64 / minutes as f64));

    let periods = if period == 0 { 0 } else { stored };
    let fall = (0..=periods).map(|lost| (x(u64::from(lost) * period), scale.y(stored - lost)));
    let path: Vec<_> = fall.chain([(1.0, scale.y(stored - periods))]).collect();
    let now = (x(idle), scale.y(subject.computed));
    let mut shapes = vec![rect("future", (now.0, 1.0), TOP, BASELINE - TOP)];
    shapes.extend(scale.axes());
    shapes.extend([
        line("stored", (GUTTER, scale.y(stored)), (1.0, scale.y(stored))),
        anchored_label("", "end", (0.99, scale.y(stored) - 5.0), text!(words, "morris.stored", counter = stored)),
        stairs("curve dashed", HEIGHT, &path),
        dot("now", now, 4.5),
    ]);
    shapes.extend(
        [0, minutes / 2, minutes]
            .map(|minute| label("", (x(minute), HEIGHT - 5.0), text!(words, "unit.min", n = count(minute)))),
    );
    let key = if period == 0 { "morris.decay_off" } else { "morris.decay_note" };
    let note = text!(words, key, stored = stored, computed = subject.computed, period = count(period));
    titled(say!(words, "morris.decay"), (&note).into(), chart("", HEIGHT, note, shapes))
}
