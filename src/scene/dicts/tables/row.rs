//! One key's row: its chip, its deadline on a bar, and the links between them and the buckets.

use super::{Frame, Stage, Tables, key_in};
use crate::engine::Bytes;
use crate::engine::keyspace::db::Db;
use crate::engine::keyspace::dict::Bucket;
use crate::scene::area::Area;
use crate::scene::dicts::rows::{Content, Row};
use crate::scene::mark::{Face, Shape};
use crate::scene::picture::{Picture, Spot};
use crate::scene::svg::FACE_ROOM;
use crate::scene::typeset::Font;
use crate::scene::units::{count, name};

const BAR_HEIGHT: f64 = 9.0;
/// Up to about this long, the logarithmic scale is nearly linear.
const LINEAR_MS: f64 = 10_000.0;

impl Tables<'_> {
    pub(super) fn row(&self, picture: &mut Picture, frame: &Frame, db: &Db, row: &Row) {
        let (words, (left, right), y) = (self.look.words, self.key_x, row.y());
        let key = match &row.content {
            Content::Key(key) => key,
            Content::Empty => return,
            Content::More(keys) => {
                let text = text!(words, "dicts.more", n = count(*keys as u64));
                picture.label(format_args!("more {}", row.slot), "muted", Spot::from(left, y, right - left), &text);
                return;
            }
        };
        let chip = |face| Shape::Tile {
            size: (right - left, (row.bottom - row.top - 3.0).min(28.0)),
            corner: 14.0,
            text: Font::Mono.fit(&name(key), right - left - FACE_ROOM - 4.0),
            font: Font::Mono,
            face: Some(face),
        };
        let (middle, later_room) = ((left.midpoint(right), y), self.right - self.now_x - 6.0);
        if frame.gone.contains(key) {
            picture.add(format_args!("gone {key:?}"), "key gone", middle, chip(Face::Hole)).during(0.5, 1.0);
            picture.tell(name(key), text!(words, "dicts.fact_gone"));
            self.deleted_deadline(picture, key, y);
            return;
        }
        let Some(view) = key_in(self.look, frame.server, row) else { return };
        let identity = frame.renamed.as_ref().filter(|(_, new)| new == key).map_or(key, |(old, _)| old);
        let id = |part: &str| format!("{part} {identity:?}");
        let is_named = frame.named.contains(key);
        let class = match frame.stage {
            Stage::AtBucket if is_named => "key lit",
            _ if self.look.session.page.selected.as_ref() == Some(key) => "key selected",
            _ => "key",
        };
        let (face, is_checked) = (Face::of(&view, frame.now_ms), is_named && frame.stage == Stage::AtDeadline);
        if self.is_joined && view.deadline_ms.is_some() {
            let height = (row.bottom - row.top - 3.0).min(28.0);
            let object = Area::new(left, y - height / 2.0, self.right + 3.0 - left, height);
            let shape = Shape::Tile {
                size: (object.width(), height),
                corner: 14.0,
                text: String::new(),
                font: Font::Plain,
                face: None,
            };
            picture
                .add(id("object"), if is_checked { "key lit" } else { "key object" }, object.middle(), shape)
                .ground()
                .falling();
        }
        let mark = picture.add(id("key"), class, middle, chip(face)).selecting(key).falling().during(0.2, 1.0);
        mark.entering_from((middle.0 - 30.0, y));

        // A key in the old array of a rehash is reached from the left, past the new array.
        let home = db.main().bucket_of(view.id).unwrap_or(Bucket { array: 0, index: 0 });
        let is_passing = home.array == 0 && db.main().is_rehashing();
        let hook_y = if is_passing { y + 8.0 } else { y };
        let from = (self.array_x(self.main_x, home.array) + self.bucket_width, hook_y);
        if self.look.shows("buckets") {
            picture.line(id("hook"), "hook", from, (left + if is_passing { 4.0 } else { 0.0 }, hook_y));
        }
        if !self.look.shows("deadlines") {
            return picture.tell(name(key), text!(words, "dicts.inside.bucket", n = home.index));
        }

        let Some((deadline_ms, entry)) = view.deadline_ms.and_then(|ms| Some((ms, db.expires().bucket_of(view.id)?)))
        else {
            let class = if is_checked { "looked" } else { "muted" };
            let text =
                Font::Plain.longer_of(text!(words, "dicts.no_entry_wide"), text!(words, "dicts.no_entry"), later_room);
            if !self.deleted_deadline(picture, key, y) && db.expires().widest() > 0 {
                picture.label(id("no entry"), class, Spot::from(self.now_x + 6.0, y, later_room), &text);
            }
            picture.tell(name(key), text!(words, "dicts.fact_permanent", bucket = home.index));
            return;
        };
        let ends = match entry.array {
            _ if self.is_joined => ((self.array_x(self.expires_x, entry.array), y), (self.right + 3.0, y)),
            1 if self.look.shows("buckets") => ((right - 4.0, y + 8.0), (self.array_x(self.expires_x, 1), y + 8.0)),
            _ if self.look.shows("buckets") => ((right, y), (self.expires_x, y)),
            _ => ((right, y), (self.x(view.ttl_set_at_ms.min(deadline_ms), frame.now_ms) - 3.0, y)),
        };
        if self.is_joined {
            self.look.shows("buckets").then(|| picture.arrow(id("pointer"), "hook", ends.0, ends.1, 0.0).falling());
        } else if is_checked {
            picture.arrow(id("check"), "looked", ends.0, ends.1, 0.0);
        } else {
            picture.line(id("link"), "link", ends.0, ends.1);
        }

        let (set_x, deadline_x) = (self.x(view.ttl_set_at_ms, frame.now_ms), self.x(deadline_ms, frame.now_ms));
        let (top, bottom) = (y - BAR_HEIGHT / 2.0, y + BAR_HEIGHT / 2.0);
        picture
            .panel(id("lived"), "lived", (set_x.min(deadline_x), top), (deadline_x.min(self.now_x), bottom))
            .falling();
        picture.panel(id("left"), "left", (self.now_x, top), (deadline_x.max(self.now_x), bottom)).falling();
        let overdue = (self.now_x - deadline_x).max(0.0);
        let shape = Shape::Hatched { size: (overdue, BAR_HEIGHT) };
        let hatching = picture.add(id("overdue"), "overdue", (self.now_x - overdue / 2.0, y), shape).ground().falling();
        hatching.faded(f64::from(face == Face::Dead));
        picture.panel(id("deadline"), "deadline", (deadline_x - 1.0, y - 9.0), (deadline_x + 1.0, y + 9.0)).falling();

        let (text, label_x) = (words.time_left(deadline_ms, frame.now_ms), deadline_x.max(self.now_x) + 6.0);
        let (class, font) = match (face == Face::Dead, is_checked) {
            (true, _) => ("dead", Font::Bold),
            (false, true) => ("alive", Font::Bold),
            (false, false) => ("muted", Font::Plain),
        };
        let room = self.right - label_x;
        let short =
            if face == Face::Dead { text!(words, "dicts.dead") } else { words.terse(deadline_ms - frame.now_ms) };
        let shown = font.longer_of(text.clone(), short, room);
        picture.write(id("time"), class, font, Spot::from(label_x, y, room), &shown).falling();
        picture.tell(
            name(key),
            text!(words, "dicts.fact_deadline", bucket = home.index, expires = entry.index, left = text),
        );
    }

    /// An outline where the key's entry in the expires dict was, if it had one.
    fn deleted_deadline(&self, picture: &mut Picture, key: &Bytes, y: f64) -> bool {
        let had_one = self.had_deadlines.contains(key) && self.look.shows("deadlines");
        if had_one {
            let (left, text) = (self.now_x + 6.0, text!(self.look.words, "dicts.entry_deleted"));
            let (from, to) = ((self.bars_x.0, y - BAR_HEIGHT / 2.0), (self.now_x - 3.0, y + BAR_HEIGHT / 2.0));
            picture.panel(format_args!("gone bar {key:?}"), "gone", from, to).during(0.5, 1.0);
            picture
                .label(format_args!("gone deadline {key:?}"), "dead", Spot::from(left, y, self.right - left), &text)
                .during(0.5, 1.0);
        }
        had_one
    }

    fn x(&self, instant_ms: i64, now_ms: i64) -> f64 {
        let reach = |ms: i64| {
            let ms = ms.unsigned_abs() as f64;
            if self.is_to_scale { ms } else { (ms / LINEAR_MS).ln_1p() }
        };
        let from_now_ms = instant_ms.saturating_sub(now_ms);
        let length = reach(from_now_ms) / reach(self.longest_ms) * (self.bars_x.1 - self.now_x);
        // Even a key that has only just died shows some hatching.
        if from_now_ms < 0 {
            (self.now_x - length.max(8.0)).max(self.bars_x.0)
        } else {
            (self.now_x + length).min(self.bars_x.1)
        }
    }
}
