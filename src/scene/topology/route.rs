//! In a cluster: from a key's name, through its hash tag and its slot, to a master.

use super::{Phase, Shot};
use crate::engine::replication::slots::{SLOTS, hashed_part, slot_of};
use crate::scene::area::Area;
use crate::scene::mark::{Face, Point};
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::units::{count, name};

pub const ROUTE_HEIGHT: f64 = 90.0;
const BAR_HEIGHT: f64 = 22.0;

impl Shot<'_> {
    /// Returns the foot of the key's slot, once that has led to a master.
    pub(super) fn draw_route(&self, picture: &mut Picture, area: Area) -> Option<Point> {
        let (words, slot, y) = (self.look.words, slot_of(&self.key), area.top + 12.0);
        let place = ((area.left, y), 0.36 * area.width());
        let chip = picture.named_key("routed", "key lit", place, &name(&self.key), Face::Blank).selecting(&self.key);
        let left = chip.bounds().1.0 + 8.0;
        let room = area.right - left - Font::Mono.width_of("CRC16() mod 16384");
        let formula = format!("CRC16({}) mod {SLOTS}", Font::Mono.fit(&name(&self.key[hashed_part(&self.key)]), room));
        let spot = Spot::from(left, y, area.right - left + 1.0);
        let start = picture.write("name hashed", "muted", Font::Mono, spot, &formula).bounds().1;

        let bar = Area::new(area.left, area.top + ROUTE_HEIGHT - BAR_HEIGHT - 4.0, area.width(), BAR_HEIGHT);
        let across = |slot: u16| bar.left + bar.width() * f64::from(slot) / f64::from(SLOTS);
        let x = across(slot);
        for node in self.nodes().filter(|&node| !self.server(node).role.own.slots.is_empty()) {
            let slots = &self.server(node).role.own.slots;
            let part = Area { left: across(slots.start), right: across(slots.end) - 2.0, ..bar };
            let range = format!("{}: {}–{}", self.name(node), count(slots.start), count(slots.end - 1));
            let fits = |text: &&str| Font::Plain.width_of(text) + 8.0 <= part.width();
            let text = [&range, self.name(node)].into_iter().find(fits).unwrap_or("");
            let class = if node == self.master && self.phase != Phase::Hashed { "bucket lit" } else { "bucket" };
            picture.tile(format!("slots {node}"), class, part.middle(), (part.width(), BAR_HEIGHT), text);
        }
        let title = text!(words, "topology.slot", n = count(slot));
        let middle = x.clamp(area.left + 52.0, area.right - 52.0);
        let pill = picture.pill(format!("slot {slot}"), "command", Spot::around(middle, bar.top - 22.0, 104.0), &title);
        pill.entering_from((start.0 - 50.0, y));
        picture.arrow(format!("pointer {slot}"), "now", (x, bar.top - 11.0), (x, bar.top + 2.0), 0.0).during(0.7, 1.0);
        picture.tell(name(&self.key), format!("{formula} → {title} → {}", self.name(self.master)));
        (self.phase != Phase::Hashed).then_some((x, bar.bottom + 1.0))
    }
}
