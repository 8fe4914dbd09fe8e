//! The vessel, in which every cell is the same number of bytes, and RSS as a bar under it.

use super::{Gauge, Loss};
use crate::scene::Look;
use crate::scene::area::Area;
use crate::scene::mark::{Face, Point};
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::units::count;

const PITCH: f64 = 14.0;
const CELL: Point = (12.0, 12.0);
/// One row in so many is above the rim, for what does not fit.
const HEADROOM_ONE_IN: usize = 4;
/// What an empty Redis uses is to scale only within these bounds, or it would leave a small server's keys no room.
const LEAST_BASE: f64 = 16.0;
const MOST_BASE_SHARE: f64 = 0.25;
const LINE: f64 = 15.0;

#[derive(Clone, Copy)]
pub struct Frame {
    pub gauge: Gauge,
    /// The keys' bytes: alive with a TTL, dead, and without a TTL.
    pub by_ttl: [u64; 3],
    pub(super) loss: Option<Loss>,
    /// The evicted keys are drawn where they would be if they had stayed.
    pub is_leaving: bool,
    /// Whether RSS has a part in the story. If not, the vessel takes its room.
    pub is_about_rss: bool,
}

struct Vessel {
    /// Its cells, up to the rim.
    inside: Area,
    columns: usize,
    rows: usize,
    headroom: usize,
    bytes_per_cell: f64,
}

impl Vessel {
    fn cell(&self, nth: usize) -> Point {
        let (column, row) = ((nth % self.columns) as f64, (nth / self.columns) as f64);
        (self.inside.left + (column + 0.5) * PITCH, self.inside.bottom - (row + 0.5) * PITCH)
    }

    fn cells(&self, bytes: u64) -> usize {
        (bytes as f64 / self.bytes_per_cell).round() as usize
    }

    fn most_cells(&self) -> usize {
        self.columns * (self.rows + self.headroom)
    }

    fn level(&self, cells: f64) -> f64 {
        self.inside.bottom - cells / self.columns as f64 * PITCH
    }
}

pub fn draw(look: Look, frame: Frame) -> Picture {
    let mut picture = look.blank();
    let rss_height = if look.is_wide() { 69.0 } else { 82.0 };
    let has_rss = look.shows("rss") && (frame.is_about_rss || !look.layers.is_empty());
    picture.height =
        f64::from(look.shows("used")) * (look.height() - rss_height) + f64::from(look.shows("rss")) * rss_height;
    let vessel_height = picture.height - f64::from(has_rss) * rss_height;
    if look.shows("used") {
        draw_vessel(&mut picture, look, frame, Area::new(0.0, 0.0, look.width, vessel_height));
    }
    if has_rss {
        draw_rss(&mut picture, look, frame.gauge, Area::new(0.0, vessel_height + 8.0, look.width, rss_height - 8.0));
    }
    if look.shows("rss") {
        let whole = [("", "memory.whole_process", frame.gauge.rss), ("", "memory.container", frame.gauge.container)];
        for (_, key, bytes) in rss_parts(frame.gauge).into_iter().chain(whole).filter(|&(.., bytes)| bytes > 0) {
            picture.tell(text!(look.words, key), look.words.size(bytes));
        }
    }
    picture
}

fn draw_vessel(picture: &mut Picture, look: Look, frame: Frame, area: Area) {
    let (words, gauge) = (look.words, frame.gauge);
    let headroom = (area.height() / PITCH) as usize / HEADROOM_ONE_IN;
    let depth = area.height() - 3.0 - headroom as f64 * PITCH;
    let base_share =
        if gauge.limit > 0 { (gauge.start_up as f64 / gauge.limit as f64).min(MOST_BASE_SHARE) } else { 0.0 };
    let rows = ((depth - (base_share * depth).max(LEAST_BASE)) / PITCH) as usize;
    let base = (rows as f64 * PITCH * base_share / (1.0 - base_share)).max(LEAST_BASE);
    let columns = (if look.is_wide() { 0.38 * area.width() } else { area.width() - 164.0 } / PITCH).min(18.0) as usize;
    let bottom = area.bottom - base - 3.0;
    let inside = Area::new(3.0, bottom - rows as f64 * PITCH, columns as f64 * PITCH, rows as f64 * PITCH);
    // The rim is `maxmemory`, unless the contents would not fit under the top of the stage.
    let (held, room) = (gauge.used - gauge.start_up, gauge.limit.saturating_sub(gauge.start_up));
    let least = held as f64 * rows as f64 / (rows + headroom) as f64;
    let unlimited = (held + gauge.holes + gauge.returning).next_power_of_two().max(16 << 10);
    let whole = if gauge.limit > 0 { least.max(room as f64).max(1000.0) } else { unlimited as f64 };
    let vessel = Vessel { inside, columns, rows, headroom, bytes_per_cell: whole / (rows * columns) as f64 };

    let (left, right, foot) = (inside.left - 2.0, inside.right + 2.0, area.bottom - 1.0);
    picture.line("left wall", "now", (left, inside.top), (left, foot));
    picture.line("right wall", "now", (right, inside.top), (right, foot));
    picture.line("bottom", "now", (left, foot), (right, foot));
    picture.panel("base", "bucket", (inside.left + 1.0, bottom + 1.0), (inside.right - 1.0, foot - 2.0));

    let sized = |key, bytes| text!(words, key, size = words.size(bytes), n = count(gauge.key_count));
    let mut labels = Vec::new();
    if gauge.used > 0 {
        labels.push((bottom + base / 2.0, "muted", "memory.label_start_up", gauge.start_up));
    }
    // A replica that keeps up always has a block or so on its way, which is no part of the story.
    let uncounted = if gauge.uncounted as f64 >= whole / 50.0 { gauge.uncounted } else { 0 };
    let layers = [
        ("outside backlog", "looked", "memory.label_backlog", gauge.outside[0]),
        ("outside queues", "looked", "memory.label_queues", gauge.outside[1]),
        ("outside", "looked", "memory.label_replies", gauge.outside[2]),
        ("outside scripts", "looked", "memory.label_scripts", gauge.outside[3]),
        ("miss", "muted", "memory.label_pending", gauge.pending),
        ("held", "alive", if gauge.key_count == 0 { "memory.label_tables" } else { "memory.label_keys" }, gauge.keys),
        ("outside uncounted", "looked", "memory.label_uncounted", uncounted),
    ];
    let (mut next, mut so_far) = (0, 0);
    for (class, ink, label, bytes) in layers.into_iter().filter(|&(.., bytes)| bytes > 0) {
        so_far += bytes;
        let least = usize::from(class == "held" && gauge.key_count > 0);
        let cells = next..vessel.cells(so_far).max(next + least).min(vessel.most_cells());
        for (rank, nth) in cells.clone().enumerate() {
            // A cell keeps its column, and so rises straight up on whatever grows under it.
            let (id, at) = (format!("{label} {} {}", nth % columns, rank / columns), vessel.cell(nth));
            if class == "held" {
                picture.glyph(id, class, at, 6.0, face(frame.by_ttl, rank, cells.len()));
            } else {
                picture.tile(id, class, at, CELL, "").entering_from((at.0, bottom));
            }
        }
        if !cells.is_empty() {
            labels.push((vessel.level((cells.start + cells.end) as f64 / 2.0), ink, label, bytes));
        }
        next = cells.end;
    }
    let rim = if gauge.limit > 0 { vessel.level(room as f64 / vessel.bytes_per_cell) } else { inside.top };
    if gauge.limit > 0 {
        picture.line("limit", "limit", (left, rim), (right + 7.0, rim));
    }
    if rim < inside.top + LINE {
        // There is no room above the limit's label, and it has to stay at its line.
        labels.iter_mut().for_each(|label| label.0 = label.0.max(rim + 1.0));
    }
    labels.push((rim, "title", if gauge.limit > 0 { "memory.limit" } else { "memory.no_limit" }, gauge.limit));

    // Each label is beside its layer, or as near as the others let it be.
    labels.sort_by(|one, other| other.0.total_cmp(&one.0));
    let (column, mut lowest) = (right + 11.0, area.bottom - 7.0);
    for (nth, &(y, class, key, bytes)) in labels.iter().enumerate() {
        let y = y.max(inside.top + LINE * (labels.len() - 1 - nth) as f64).min(lowest);
        let (font, text) = (if class == "muted" { Font::Plain } else { Font::Bold }, sized(key, bytes));
        let font = if font.width_of(&text) <= area.right - column { font } else { Font::Plain };
        picture.write(key, class, font, Spot::from(column, y, area.right - column), &text);
        let (name, fact) = text.split_once(": ").unwrap_or((&text, ""));
        picture.tell(name, fact);
        lowest = y - LINE;
    }
    let heap = match look.is_wide() {
        true => Area { left: (column + 176.0).max(area.right - 190.0), top: inside.top, ..area },
        false => Area { left: column, bottom: inside.top - 15.0, ..area },
    };
    if look.is_wide() || frame.loss.is_none() {
        let unit = text!(words, "memory.unit", size = words.size(vessel.bytes_per_cell.round() as u64));
        picture.label("unit", "muted", Spot::until(area.right, 7.0, area.width()), &unit);
    }
    if let Some(loss) = frame.loss {
        draw_loss(picture, look, (loss, frame.is_leaving), (&vessel, next), heap);
    }
}

/// The `rank`th of the keys' cells. Those without a TTL are at the bottom, and the dead on top.
fn face([alive, dead, permanent]: [u64; 3], rank: usize, cells: usize) -> Face {
    let bytes = ((alive + dead + permanent) as f64 * (rank as f64 + 0.5) / cells as f64) as u64;
    match bytes {
        _ if bytes < permanent || alive + dead == 0 => Face::Permanent,
        _ if bytes < permanent + alive => Face::Alive(1.0),
        _ => Face::Dead,
    }
}

/// The evicted keys: on top of the `filled` cells, or in a heap beside the vessel.
fn draw_loss(
    picture: &mut Picture,
    look: Look,
    (loss, is_leaving): (Loss, bool),
    (vessel, filled): (&Vessel, usize),
    heap: Area,
) {
    let pitch = if look.is_wide() { PITCH } else { 9.0 };
    let (columns, rows) = ((heap.width() / pitch) as usize, ((heap.height() - LINE) / pitch) as usize);
    let cells = vessel.cells(loss.bytes).max(1).min(vessel.headroom * vessel.columns);
    let cells = cells.min(if is_leaving { vessel.most_cells() - filled } else { columns * rows });
    for nth in 0..cells {
        let (id, over) = (format!("evicted {nth}"), vessel.cell((filled + nth).min(vessel.most_cells() - 1)));
        let (across, up) = (((nth % columns) as f64 + 0.5) * pitch, ((nth / columns) as f64 + 0.5) * pitch);
        let (at, radius) =
            if is_leaving { (over, 6.0) } else { ((heap.left + across, heap.bottom - up), pitch / 2.0 - 1.0) };
        let mark = picture.glyph(id, "victim", at, radius, Face::Blank);
        if is_leaving {
            mark.entering_from((over.0, over.1 + (cells as f64 / vessel.columns as f64).ceil() * PITCH));
        } else {
            mark.entering_from(over).in_turn(cells - 1 - nth, cells);
        }
    }
    let key = if is_leaving { "memory.label_no_room" } else { "memory.label_evicted" };
    let text = text!(look.words, key, n = count(loss.keys));
    let spot = match is_leaving {
        true => Spot::from(vessel.inside.right + 13.0, vessel.inside.top - 24.0, 160.0),
        false => Spot::from(heap.left, heap.bottom - cells.div_ceil(columns) as f64 * pitch - 8.0, heap.width()),
    };
    picture.write(key, "evicted", Font::Bold, spot, &text).during(0.6, 1.0);
    if !is_leaving && look.is_wide() {
        let from = (vessel.inside.right - 40.0, vessel.inside.top - 5.0);
        let to = (heap.left + 50.0, heap.bottom - cells.div_ceil(columns) as f64 * pitch - 19.0);
        // It rises as far as the stage allows, to clear the limit's label.
        let rise = (from.1 - 6.0).clamp(0.0, 42.0);
        let bend = (rise.sqrt() + (rise + to.1 - from.1).max(0.0).sqrt()).powi(2) / 4.0;
        picture.arrow("out", "evicted falling", from, to, bend);
    }
    picture.tell(text!(look.words, "memory.evicted"), count(loss.keys));
}

fn rss_parts(gauge: Gauge) -> [(&'static str, &'static str, u64); 5] {
    [
        ("left", "memory.in_use", gauge.used),
        ("holes", "memory.holes", gauge.holes),
        ("lived", "memory.returning", gauge.returning),
        ("fog", "memory.process", gauge.process),
        ("over", "memory.copied", gauge.copied),
    ]
}

fn draw_rss(picture: &mut Picture, look: Look, gauge: Gauge, area: Area) {
    let (words, whole) = (look.words, gauge.rss.max(gauge.container).max(1) as f64);
    let across = |bytes: u64| area.left + 1.0 + (area.width() - 2.0) * bytes as f64 / whole;
    let title =
        text!(words, if gauge.rss > 0 { "memory.rss" } else { "memory.no_process" }, size = words.size(gauge.rss));
    picture.title("rss", Spot::from(area.left, area.top + 7.0, area.width()), &title);
    let (top, bottom) = (area.top + 17.0, area.top + 29.0);
    picture.panel("rss track", "bucket", (across(0), top), (area.right - 1.0, bottom));
    let mut parts = Vec::from(rss_parts(gauge));
    let mut so_far = 0;
    for &(class, key, bytes) in &parts {
        picture.panel(format!("part {key}"), class, (across(so_far), top), (across(so_far + bytes), bottom));
        so_far += bytes;
    }
    if gauge.container > 0 {
        let x = across(gauge.container);
        picture.line("container", "now", (x, top - 3.0), (x, bottom + 3.0));
        parts.insert(1, ("deadline", "memory.container", gauge.container));
    }
    // The key to the colours, in lines. What is too small to change the sum is only in the table.
    let mut at = (area.left, bottom + 11.0);
    for (class, key, bytes) in parts.into_iter().filter(|&(.., bytes)| bytes > 0) {
        let text = format!("{} {}", text!(words, key), words.size(bytes));
        let width = 13.0 + Font::Plain.width_of(&text);
        let place = if at.0 + width > area.right { (area.left, at.1 + 13.0) } else { at };
        if bytes as f64 >= whole / 500.0 && place.1 + 6.0 <= area.bottom {
            let size = if class == "deadline" { (2.0, 11.0) } else { (9.0, 9.0) };
            picture.tile(format!("swatch {key}"), class, (place.0 + 5.0, place.1), size, "");
            picture.label(format!("legend {key}"), "muted", Spot::from(place.0 + 13.0, place.1, area.width()), &text);
            at = (place.0 + width + if look.is_wide() { 10.0 } else { 4.0 }, place.1);
        }
    }
    let (note, y) = (text!(words, "memory.limits_used"), at.1 + 13.0);
    if gauge.limit > 0 && gauge.rss > 0 && y + 6.0 <= area.bottom {
        picture.label("what is limited", "alive", Spot::from(area.left, y, area.width()), &note);
    }
}
