//! Under the counter's scene: the key's 24 bits, and charts of its rise with uses and its fall with time.

mod charts;

use super::More;
use crate::scene::morris::{Subject, read_times};
use crate::scene::units::name;
use crate::ui::Cx;
use crate::ui::controls::{div, subtitle};

pub fn more(cx: Cx) -> More {
    let subject = Subject::of(cx.look());
    let detail = match &subject {
        None => div("charts", [charts::growth(cx, None)]),
        Some(subject) => {
            let title = subtitle(say!(cx.words, "morris.bits_of", key = name(&subject.entry.name)));
            let charts = div("charts", [charts::growth(cx, Some(subject)), charts::decay(cx, subject)]);
            div("morris", [div("column", [title, cx.bits(subject.field.bits())]), charts])
        }
    };
    More {
        settings: vec![
            cx.key_field(subject.map(|subject| &subject.entry.name)),
            cx.setting("lfu-log-factor"),
            cx.setting("lfu-decay-time"),
        ],
        actions: subject.map(|subject| read_times(cx.look(), subject, 100_000)).into_iter().collect(),
        detail,
    }
}
