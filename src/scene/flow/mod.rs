//! Requests on their way: they queue at one thread, their misses queue at the database, and something stalls each.

mod captions;
mod plan;
mod score;
mod stage;
pub mod trials;

use super::Look;
use super::story::{Beats, Pace, Story};
use crate::sim::traffic::watch::Highlight;

pub const EXAMPLE: &str = "\
LAB ORIGIN LATENCY 400ms CAPACITY 4
LAB FILL 12 PREFIX page: TTL 30s
LAB TRAFFIC web RATE 100 KEYS 12 PREFIX page: OP cache-aside TTL 30s TIMEOUT 2s
LAB ADVANCE 25s";

pub const LAYERS: &[&str] = &["keys", "database", "score"];

pub fn tell(look: Look) -> Story {
    let (mut beats, now) = (Beats::default(), look.node.moment());
    let told = if look.node.has_the_console() { &look.session.page.views.flow.highlights[..] } else { &[] };
    // A dot stands for as many requests in every beat, so that a queue is seen to grow.
    let moments = told.iter().map(|(_, moment)| &**moment).chain([&now]);
    let scales = stage::Scales::fitting(look, moments);
    // A command after which no time has passed is the present.
    let is_past = |highlight, at_us| highlight != Highlight::HoldBegins || at_us < now.counts.at_us;
    for (highlight, moment) in told.iter().filter(|(highlight, moment)| is_past(*highlight, moment.counts.at_us)) {
        let caption = captions::of_highlight(look, *highlight, moment);
        beats.add(caption, move || stage::draw(look, moment, scales)).paced(Pace::Sweep);
    }
    let (caption, action, aside) =
        (captions::of_present(look, told, &now), trials::next_action(look, &now), trials::aside(look, told));
    let pace = if told.is_empty() { Pace::Full } else { Pace::Sweep };
    beats.add(caption, move || stage::draw(look, &now, scales)).paced(pace);
    beats.offering(action, aside)
}

/// A modelled time, which may be far less than a millisecond.
fn duration(look: Look, us: i64) -> String {
    if us < 10_000 { look.words.modelled_ms(us.max(0) as u64 * 1000) } else { look.words.span((us + 500) / 1000) }
}
