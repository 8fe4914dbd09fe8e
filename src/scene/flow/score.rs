//! The three numbers under the stage, with what they were before a cure.

use super::plan::Plan;
use crate::scene::Look;
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::units::{count, rough};
use crate::session::Score;
use crate::sim::traffic::watch::{Highlight, Moment, Walking};

/// A title's key, the number, and whether it is bad news.
type Cells = [(&'static str, String, bool); 3];

/// A wait that a person would notice.
const SLOW_US: u64 = 10_000;
const CELLS_WIDTH: f64 = 350.0;
/// Where the three cells begin and end. A time needs the most room.
const TRAFFIC_EDGES: [f64; 4] = [0.0, 0.385, 0.745, 1.0];
const WALK_EDGES: [f64; 4] = [0.0, 0.3, 0.6, 1.0];

fn number(n: u64) -> String {
    if n < 100_000 { count(n) } else { rough(n) }
}

fn wait(look: Look, us: i64) -> String {
    if us < 1000 { format!("<{}", look.words.span(1)) } else { look.words.span((us + 500) / 1000) }
}

fn of_traffic(look: Look, Score { counts, slowest_us }: Score, uses_origin: bool) -> Cells {
    let slowest = if counts.requests == 0 { "–".to_owned() } else { wait(look, slowest_us as i64) };
    [
        match uses_origin {
            true => ("flow.score_queries", number(counts.queries), false),
            false => ("flow.score_requests", number(counts.requests), false),
        },
        ("flow.score_slowest", slowest, slowest_us >= SLOW_US),
        ("flow.score_timeouts", number(counts.timeouts), counts.timeouts > 0),
    ]
}

fn of_walk(look: Look, walking: Walking) -> Cells {
    [
        ("flow.score_commands", number(walking.commands), false),
        ("flow.score_trips", number(walking.trips), false),
        ("flow.score_time", wait(look, walking.answered_us - walking.began_us), false),
    ]
}

pub fn draw(picture: &mut Picture, look: Look, plan: &Plan, moment: &Moment) {
    let (words, view) = (look.words, &look.session.page.views.flow);
    let is_about_walk = moment.is_walking || view.highlights.iter().any(|(told, _)| *told == Highlight::Pipeline);
    let walking = moment.walking.filter(|_| is_about_walk);
    let (cells, earlier, was) = match walking {
        Some(walking) => {
            (of_walk(look, walking), view.earlier_walk().map(|walk| of_walk(look, walk)), "flow.last_time")
        }
        None => {
            let uncured = look.node.main_stream().and_then(|stream| view.uncured(&stream.spec));
            let cells = |score| of_traffic(look, score, moment.uses_origin);
            (
                cells(view.score_at(moment)),
                uncured.or(view.earlier_hold()).map(cells),
                if uncured.is_some() { "flow.without_cure" } else { "flow.last_time" },
            )
        }
    };
    let edges = if walking.is_some() { WALK_EDGES } else { TRAFFIC_EDGES };
    let (top, width) = (plan.score_top, look.width.min(CELLS_WIDTH));
    for (nth, (key, value, is_bad)) in cells.iter().enumerate() {
        let (left, room) = (width * edges[nth], width * (edges[nth + 1] - edges[nth]) - 2.0);
        let (spot, title) = (|y| Spot::from(left, top + y, room), text!(words, key));
        let font = if Font::Large.width_of(value) < room { Font::Large } else { Font::Bold };
        picture.label(format!("score title {nth}"), "muted", spot(10.0), &title);
        picture.write(format!("score {nth}"), if *is_bad { "dead" } else { "" }, font, spot(30.0), value);
        if let Some(earlier) = &earlier {
            let [long, short] = [was, "flow.last_time"].map(|key| text!(words, key, n = earlier[nth].1));
            let was = if Font::Plain.width_of(&long) <= room { long } else { short };
            picture.label(format!("score was {nth}"), "muted", spot(51.0), &was);
        }
        picture.tell(title, value);
    }
    let (sample, modelled) = (text!(words, "flow.stride", n = count(moment.stride)), text!(words, "flow.modelled"));
    let sample = Some(sample).filter(|_| moment.stride > 1);
    if plan.is_wide {
        for (nth, note) in [modelled].into_iter().chain(sample).enumerate() {
            let spot = Spot::until(look.width, top + 51.0 - 16.0 * nth as f64, look.width - width);
            picture.label(format!("note {nth}"), "muted", spot, &note);
        }
    } else if earlier.is_none() {
        let both = sample.map(|sample| format!("{sample} · {modelled}"));
        let note = both.filter(|both| Font::Plain.width_of(both) <= look.width).unwrap_or(modelled);
        picture.label("note 0", "muted", Spot::from(0.0, top + 51.0, look.width), &note);
    }
}
