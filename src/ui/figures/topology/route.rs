//! In a cluster: from a key's name, through its hash tag and its slot, to a master.

use super::Subject;
use crate::engine::replication::slots::{SLOTS, hashed_part, slot_of};
use crate::scene::units::{count, name};
use crate::ui::controls::{div, element, group, span};
use crate::ui::figures::svg;
use yew::prelude::*;

const BAR_TOP: f64 = 20.0;
const BAR_HEIGHT: f64 = 22.0;
/// With more masters than this, only the key's own is named.
const NAMES_THAT_FIT: usize = 5;

impl Subject<'_> {
    pub(super) fn route(&self) -> Html {
        if !self.servers[0].role.is_in_cluster {
            return Html::default();
        }
        let (key, words, hashed, slot) = (&self.key, self.cx.words, hashed_part(&self.key), slot_of(&self.key));
        let part = |bytes: &[u8]| Html::from(if bytes.is_empty() { String::new() } else { name(bytes) });
        let tag = element("mark", "", part(&key[hashed.clone()]));
        let steps = [
            group("code", "", vec![part(&key[..hashed.start]), tag, part(&key[hashed.end..])]),
            span("muted", "CRC16 mod 16384"),
            span("", say!(words, "topology.slot", n = count(slot))),
            element("b", "", self.name(self.master).into()),
        ];

        let (share, mut shapes) = (|slot: u16| f64::from(slot) / f64::from(SLOTS), Vec::new());
        for (node, server) in self.servers.iter().enumerate() {
            let slots = &server.role.own.slots;
            let (left, right, is_owner) = (share(slots.start), share(slots.end), node == self.master);
            if !slots.is_empty() {
                shapes.push(svg::rect(
                    if is_owner { "pale" } else { "track" },
                    (left, right - 0.004),
                    BAR_TOP,
                    BAR_HEIGHT,
                ));
                if is_owner || usize::from(slots.end - slots.start) * NAMES_THAT_FIT >= usize::from(SLOTS) {
                    let at = ((left + right) / 2.0, BAR_TOP + BAR_HEIGHT + 14.0);
                    shapes.push(svg::label(if is_owner { "strong" } else { "" }, at, self.name(node).to_owned()));
                }
            }
        }
        let title = text!(words, "topology.slot", n = count(slot));
        shapes.push(svg::line("mark", (share(slot), BAR_TOP - 4.0), (share(slot), BAR_TOP + BAR_HEIGHT)));
        shapes.push(svg::label("strong", (share(slot), BAR_TOP - 8.0), title.clone()));
        div("route", [div("steps", steps), svg::chart("", BAR_TOP + BAR_HEIGHT + 18.0, title, shapes)])
    }
}
