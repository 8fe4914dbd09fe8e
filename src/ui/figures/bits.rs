//! A key's 24 bits, drawn as what the present policy takes them for.

use crate::engine::evict::lfu;
use crate::engine::evict::lru;
use crate::scene::units::count;
use crate::ui::Cx;
use crate::ui::controls::{div, group, span};
use yew::prelude::*;

impl Cx<'_> {
    pub(super) fn bits(self, bits: u32) -> Html {
        let (shown, words) = (self.node(), self.words);
        if !shown.server().config().maxmemory_policy.is_lfu() {
            let idle_ms = i64::from(lru::idle_seconds(bits, shown.now_ms(), shown.server().version())) * 1000;
            return div("bits", [field("field", bits, 24, say!(words, "bits.lru", idle = words.span(idle_ms)))]);
        }
        let stored = lfu::Field::from_bits(bits);
        div(
            "bits",
            [
                field(
                    "field minute",
                    stored.minute.into(),
                    16,
                    say!(words, "bits.minute", minute = count(stored.minute)),
                ),
                field("field counter", stored.counter.into(), 8, say!(words, "bits.counter", counter = stored.counter)),
            ],
        )
    }
}

fn field(class: &'static str, value: u32, width: u32, caption: Html) -> Html {
    let digit = |position: u32| if value >> position & 1 == 1 { span("one", "1") } else { span("", "0") };
    div(class, [group("div", "digits", (0..width).rev().map(digit).collect()), div("caption", [caption])])
}
