//! The picture: a pane for each server, with its hashes in its own order, and one of them close up.

use super::side::{Side, as_hash, fields_on_show};
use crate::engine::keyspace::db::Entry;
use crate::engine::keyspace::value::Member;
use crate::engine::{Bytes, Server, Version};
use crate::scene::Look;
use crate::scene::area::Area;
use crate::scene::mark::Face;
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::units::{count, name};

const COLUMNS: usize = 10;
const ROWS: usize = 4;
const FIELDS_IN_A_CELL: usize = 2;
const FIELDS_CLOSE_UP: usize = 3;
/// Each pane's server, and the long and the short of how it keeps its hashes.
const PANES: [(Version, [&str; 2]); 2] = [
    (Version::Redis88, ["fields.queue_wide", "fields.queue"]),
    (Version::Valkey91, ["fields.table_wide", "fields.table"]),
];

#[derive(Clone)]
pub struct Frame<'a> {
    pub panes: [Option<Pane<'a>>; 2],
    /// The hash in the close-up, and the fields of it that a command names.
    pub key: Option<Bytes>,
    pub named: Vec<Bytes>,
    pub now_ms: i64,
}

#[derive(Clone)]
pub struct Pane<'a> {
    pub side: Side<'a>,
    /// The moment of that side to draw.
    pub server: &'a Server,
    /// The hashes that a tick has looked at.
    pub looked: Vec<Bytes>,
}

impl<'a> Frame<'a> {
    /// Close up is the selected hash, or else the one whose field has waited longest for Valkey.
    pub fn present(look: Look<'a>, sides: [Option<Side<'a>>; 2]) -> Self {
        let has = |key: &&Bytes| {
            sides
                .iter()
                .flatten()
                .any(|side| side.before.into_iter().chain([side.now]).any(|it| side.hash(it, key).is_some()))
        };
        let soonest = || sides.iter().rev().flatten().find_map(|side| side.soonest(side.now, 1).pop());
        let key = look.session.page.selected.as_ref().filter(has).or_else(|| Some(&soonest()?.name)).cloned();
        let pane = |side: Side<'a>| Pane { side, server: side.now, looked: Vec::new() };
        Self { panes: sides.map(|side| side.map(pane)), key, named: Vec::new(), now_ms: look.node.now_ms() }
    }
}

/// The heights of a pane's three bands.
struct Bands {
    head: f64,
    hashes: f64,
    close_up: f64,
}

pub fn draw(look: Look, frame: &Frame) -> Picture {
    let band = |layer, wide, narrow| f64::from(look.shows(layer)) * if look.is_wide() { wide } else { narrow };
    let head = if look.is_wide() && look.shows("hashes") { 36.0 } else { 18.0 };
    let bands = Bands { head, hashes: band("hashes", 136.0, 82.0), close_up: band("fields", 84.0, 51.0) };
    let height = bands.head + bands.hashes + bands.close_up;
    let mut picture = Picture::new(look.width, if look.is_wide() { height } else { 2.0 * height + 8.0 });
    let whole = Area::new(0.0, 0.0, picture.width, picture.height);
    for (nth, pane) in frame.panes.iter().enumerate() {
        let area = if look.is_wide() { whole.column(nth, 2, 24.0) } else { whole.row(nth, 2, 8.0) };
        let mut drawing = Drawing { picture: &mut picture, look, frame, nth, area };
        drawing.head(pane.as_ref());
        let Some(pane) = pane else { continue };
        if look.shows("hashes") {
            drawing.hashes(pane, Area::new(area.left, area.top + bands.head, area.width(), bands.hashes));
        }
        if look.shows("fields") {
            drawing.close_up(pane, Area { top: area.bottom - bands.close_up, ..area });
        }
    }
    picture
}

struct Drawing<'a> {
    picture: &'a mut Picture,
    look: Look<'a>,
    frame: &'a Frame<'a>,
    nth: usize,
    area: Area,
}

impl<'a> Drawing<'a> {
    fn id(&self, part: &str) -> String {
        format!("{part} {}", self.nth)
    }

    fn face(&self, field: &Member) -> Face {
        Face::of_deadline(field.deadline_ms(), field.ttl_set_at_ms, self.frame.now_ms)
    }

    fn head(&mut self, pane: Option<&Pane<'a>>) {
        let (words, area, (version, [long, short])) = (self.look.words, self.area, PANES[self.nth]);
        let y = area.top + 7.0;
        let mut left =
            self.picture.title(self.id("title"), Spot::from(area.left, y, 90.0), version.title()).bounds().1.0 + 7.0;
        let Some(pane) = pane else { return };
        let (dead, mut right) = (pane.side.dead_fields(pane.server, self.frame.now_ms), area.right);
        self.picture.tell(version.title(), text!(words, "fields.dead_wide", n = dead));
        if !dead.is_zero() {
            let text = text!(words, if self.look.is_wide() { "fields.dead_wide" } else { "fields.dead" }, n = dead);
            let mark =
                self.picture.write(self.id("dead count"), "dead", Font::Bold, Spot::until(right, y, 150.0), &text);
            right = mark.bounds().0.0 - 6.0;
        }
        if self.look.shows("hashes") && self.look.is_wide() {
            let spot = Spot::from(area.left, y + 17.0, area.width());
            let text = Font::Plain.longer_of(text!(words, long), text!(words, short), area.width());
            self.picture.label(self.id("order"), "muted", spot, &text);
        } else if self.look.shows("hashes") {
            let spot = Spot::from(left, y, right - left);
            left = self.picture.label(self.id("order"), "muted", spot, &text!(words, short)).bounds().1.0 + 7.0;
        }
        let whose = text!(words, if pane.side.is_own { "fields.own" } else { "fields.twin" });
        if self.look.is_wide() && Font::Plain.width_of(&whose) <= right - left {
            self.picture.label(self.id("whose"), "muted", Spot::from(left, y, right - left), &whose);
        }
    }

    fn hashes(&mut self, pane: &Pane<'a>, band: Area) {
        let (words, is_wide) = (self.look.words, self.look.is_wide());
        let grid = Area { bottom: band.bottom - if is_wide { 20.0 } else { 2.0 }, ..band };
        let start = pane.side.before.filter(|_| !self.look.session.is_flowing()).unwrap_or(pane.server);
        let (hashes, begins) = pane.side.in_order(pane.server, start, COLUMNS * ROWS);
        let cell = |place: usize| grid.row(place / COLUMNS, ROWS, 0.0).column(place % COLUMNS, COLUMNS, 0.0);
        for (place, entry) in hashes.iter().enumerate() {
            self.hash(pane, entry, cell(place).inset(2.0, if is_wide { 3.5 } else { 2.5 }));
        }
        let begins = begins.filter(|&place| place < hashes.len());
        if let Some(place) = begins {
            let at = cell(place);
            self.picture.panel(
                self.id("cursor"),
                "deadline",
                (at.left, at.top + 1.0),
                (at.left + 2.0, at.bottom - 1.0),
            );
        }
        let (all, y) = (pane.side.timed_hashes(pane.server), band.bottom - 11.0);
        if is_wide && all > 0 {
            let key = if all as usize > hashes.len() { "fields.some_hashes" } else { "fields.hashes" };
            let text = text!(words, key, n = hashes.len(), all = count(all));
            let end = self
                .picture
                .label(self.id("count"), "muted", Spot::until(band.right, y, band.width()), &text)
                .bounds()
                .0
                .0;
            let (legend, room) = (text!(words, "fields.begins"), end - band.left - 14.0);
            if begins.is_some() && Font::Plain.width_of(&legend) <= room {
                self.picture.panel(self.id("legend bar"), "deadline", (band.left, y - 6.0), (band.left + 2.0, y + 6.0));
                self.picture.label(self.id("legend"), "muted", Spot::from(band.left + 7.0, y, room), &legend);
            }
        }
    }

    fn hash(&mut self, pane: &Pane, entry: &Entry, cell: Area) {
        let id = |part: &str| format!("{part} {} {:?}", self.nth, entry.name);
        let turn = pane.looked.iter().position(|looked| *looked == entry.name);
        let class = match turn {
            Some(_) => "key tile sampled",
            None if self.frame.key.as_ref() == Some(&entry.name) && self.look.shows("fields") => "key close",
            None => "key",
        };
        let mark = self.picture.card(id("hash"), class, cell).selecting(&entry.name).falling();
        turn.map(|turn| mark.in_turn(turn, pane.looked.len()));
        let fields = as_hash(entry).map_or_else(Vec::new, |hash| fields_on_show(hash, &[], FIELDS_IN_A_CELL));
        let radius = ((cell.width() - 3.0) / 4.0).min(cell.height() / 2.0 - 2.0).min(7.0);
        for (nth, field) in fields.iter().enumerate() {
            let x = cell.middle().0 + radius * (2.0 * nth as f64 + 1.0 - fields.len() as f64);
            let (id, face) = (format!("{} {:?}", id("field"), field.name), self.face(field));
            self.picture.glyph(id, "field", (x, cell.middle().1), radius - 0.3, face).selecting(&entry.name).falling();
        }
    }

    fn close_up(&mut self, pane: &Pane<'a>, band: Area) {
        let (words, is_wide, now_ms) = (self.look.words, self.look.is_wide(), self.frame.now_ms);
        let Some(key) = &self.frame.key else { return };
        self.picture.card(self.id("card"), "tray", band);
        let (inside, y) = (band.inset(8.0, 0.0), band.top + if is_wide { 14.0 } else { 11.0 });
        let hash = pane.side.hash(pane.server, key);
        let length =
            hash.map_or_else(|| text!(words, "fields.no_key"), |hash| format!("HLEN {}", count(hash.len() as u64)));
        let end = self
            .picture
            .write(self.id("length"), "ink", Font::Mono, Spot::until(inside.right, y, 130.0), &length)
            .bounds()
            .0
            .0;
        let spot = Spot::from(inside.left, y, end - inside.left - 8.0);
        self.picture.write(self.id("name"), "title", Font::Bold, spot, &text!(words, "fields.hash", key = name(key)));
        let server = PANES[self.nth].0.title();
        self.picture.tell(format!("{server}, {}", name(key)), length);

        let fields = hash.map_or_else(Vec::new, |hash| fields_on_show(hash, &self.frame.named, FIELDS_CLOSE_UP));
        for (nth, field) in fields.iter().enumerate() {
            let (column, y) = (inside.column(nth, fields.len().max(2), 4.0), y + if is_wide { 26.0 } else { 23.0 });
            let id = |part: &str| format!("{part} {} {key:?} {:?}", self.nth, field.name);
            let (face, class) =
                (self.face(field), if self.frame.named.contains(&field.name) { "key lit" } else { "key" });
            let chip = self.picture.named_key(
                id("name of field"),
                class,
                ((column.left, y), column.width()),
                &name(&field.name),
                face,
            );
            let end = chip.falling().bounds().1.0 + 5.0;
            let (class, short, long) = match field.deadline_ms() {
                None => ("muted", text!(words, "fields.no_ttl"), text!(words, "fields.no_ttl")),
                Some(ms) if face == Face::Dead => ("dead", text!(words, "fields.is_dead"), words.time_left(ms, now_ms)),
                Some(ms) => ("muted", words.terse(ms - now_ms), words.time_left(ms, now_ms)),
            };
            let spot = if is_wide {
                Spot::from(column.left + 2.0, y + 25.0, column.width())
            } else {
                Spot::from(end, y, column.right - end)
            };
            let text = Font::Plain.longer_of(long.clone(), short, spot.room());
            if Font::Plain.width_of(&text) <= spot.room() {
                self.picture.label(id("time"), class, spot, &text).falling();
            }
            self.picture.tell(format!("{server}, {}", name(&field.name)), long);
        }
    }
}
