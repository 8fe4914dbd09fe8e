//! Charts that fit any width without being measured: positions across are shares of the width, and down are pixels.

use crate::scene::units::{decimal, percent};
use yew::prelude::*;

/// The width of the space in which paths are drawn before being stretched.
const PATH_WIDTH: f64 = 1000.0;

fn pixels(y: f64) -> String {
    decimal(y, 1)
}

/// One whose whole meaning is in the text beside it has no description, and is hidden from screen readers.
pub fn chart(class: &'static str, height: f64, description: String, shapes: Vec<Html>) -> Html {
    let hidden = description.is_empty().then_some("true");
    html!(<svg {class} width="100%" height={pixels(height)} role="img" aria-hidden={hidden} aria-label={description}>{for shapes}</svg>)
}

pub fn rect(class: &'static str, (left, right): (f64, f64), top: f64, height: f64) -> Html {
    html!(<rect {class} x={percent(left)} width={percent(right - left)} y={pixels(top)} height={pixels(height)} rx="2" />)
}

pub fn line(class: &'static str, (x1, y1): (f64, f64), (x2, y2): (f64, f64)) -> Html {
    html!(<line {class} x1={percent(x1)} y1={pixels(y1)} x2={percent(x2)} y2={pixels(y2)} />)
}

pub fn dot(class: &'static str, (x, y): (f64, f64), radius: f64) -> Html {
    html!(<circle {class} cx={percent(x)} cy={pixels(y)} r={pixels(radius)} />)
}

/// Text that leans away from whichever edge is near, so that it is never cut off.
pub fn label(class: &'static str, (x, y): (f64, f64), text: String) -> Html {
    let anchor = if x < 0.15 {
        "start"
    } else if x > 0.85 {
        "end"
    } else {
        "middle"
    };
    anchored_label(class, anchor, (x, y), text)
}

pub fn anchored_label(class: &'static str, anchor: &'static str, (x, y): (f64, f64), text: String) -> Html {
    html!(<text {class} text-anchor={anchor} x={percent(x)} y={pixels(y)}>{text}</text>)
}

/// A staircase: level from each point to the next one's x, then straight up or down.
pub fn stairs(class: &'static str, height: f64, points: &[(f64, f64)]) -> Html {
    let mut d = String::new();
    for &(x, y) in points {
        let (x, y) = (decimal(x.clamp(0.0, 1.0) * PATH_WIDTH, 1), pixels(y));
        d += &if d.is_empty() { format!("M{x} {y}") } else { format!("H{x}V{y}") };
    }
    html!(<svg viewBox={format!("0 0 {} {}", pixels(PATH_WIDTH), pixels(height))} preserveAspectRatio="none"><path {class} {d} /></svg>)
}
