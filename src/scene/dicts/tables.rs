//! The picture: each key on a row, from its bucket in the main dict along a link to its deadline in the expires dict.

use super::rows::{Content, Row, Rows};
use crate::engine::keyspace::db::Db;
use crate::engine::keyspace::dict::{Bucket, Dict};
use crate::engine::observe::inspect::{KeyView, place_in_walk};
use crate::engine::{Bytes, Server};
use crate::scene::Look;
use crate::scene::mark::{Face, Shape};
use crate::scene::picture::{PILL_HEIGHT, Picture, Spot};
use crate::scene::svg::FACE_ROOM;
use crate::scene::typeset::Font;
use crate::scene::units::{count, name};

const BAR_HEIGHT: f64 = 9.0;
const LINE: f64 = 16.0;
/// The room under the rows.
const FOOT: f64 = 2.0 * LINE + 2.0;
/// If TTLs differ more than this, their bars go to a logarithmic scale, so that seconds and days can share it.
const WIDEST_LINEAR_RATIO: i64 = 15;
/// Up to about this long, that scale is nearly linear.
const LINEAR_MS: f64 = 10_000.0;

/// The columns, left to right, and the rows.
pub struct Tables<'a> {
    look: Look<'a>,
    rows: Rows,
    bucket_width: f64,
    main_x: f64,
    key_x: (f64, f64),
    expires_x: f64,
    bars_x: (f64, f64),
    now_x: f64,
    title_y: f64,
    bottom: f64,
    longest_ms: i64,
    is_to_scale: bool,
    /// The keys on show that had a deadline before the line.
    had_deadlines: Vec<Bytes>,
}

/// One state of the tables, and what to point out in it.
#[derive(Clone)]
pub struct Frame<'a> {
    pub server: &'a Server,
    pub now_ms: i64,
    /// Keys to draw as deleted, whether or not `server` still has them.
    pub gone: Vec<Bytes>,
    /// The keys that the command names, and how far it has got with them.
    pub named: Vec<Bytes>,
    pub stage: Stage,
    pub command: Option<String>,
    /// With whether it is bad news.
    pub reply: Option<(String, bool)>,
    /// RENAME's old name and its new one. They are one mark, which glides.
    pub renamed: Option<(Bytes, Bytes)>,
    /// SCAN's cursor when it began, and now.
    pub cursors: Option<(u32, u32)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    AtBucket,
    AtDeadline,
    Done,
    /// The arrays of a rehash are the point.
    Rehashing,
}

fn title_y(look: Look) -> f64 {
    if look.is_wide() { 7.0 } else { PILL_HEIGHT + 14.0 }
}

fn height(look: Look) -> f64 {
    look.height_for(|keys| title_y(look) + 11.0 + Rows::room_for(keys, look.shows("buckets")) + FOOT)
}

impl<'a> Frame<'a> {
    pub fn of(server: &'a Server) -> Self {
        Self {
            server,
            now_ms: server.now_ms(),
            gone: Vec::new(),
            named: Vec::new(),
            stage: Stage::Done,
            command: None,
            reply: None,
            renamed: None,
            cursors: None,
        }
    }
}

impl<'a> Tables<'a> {
    /// Room for all that any of `servers` has near the `focus` hashes.
    pub fn new(look: Look<'a>, servers: &[&Server], focus: &[u32], named: &[&Bytes]) -> Self {
        let dbs: Vec<&Db> = servers.iter().map(|server| &server.dbs()[look.node.db_index()]).collect();
        let shows_buckets = look.shows("buckets");
        let arrays = |dict: fn(&Db) -> &Dict| match dbs.iter().any(|db| dict(db).is_rehashing()) {
            _ if !shows_buckets => 0.0,
            true => 2.0,
            false => 1.0,
        };
        let (main_arrays, expires_arrays) = (arrays(Db::main), arrays(Db::expires));
        let is_rehashing = main_arrays + expires_arrays > 2.0;

        let title_y = title_y(look);
        let top = title_y + 11.0 + if is_rehashing { LINE - 2.0 } else { 0.0 };
        let bottom = height(look) - FOOT;
        let rows = Rows::new(&dbs, focus, named, (top, bottom), shows_buckets);

        let number_width = Font::Plain.width_of(&rows.slots.to_string()) + 6.0;
        let (main_x, bucket_width, key_width, link) = match (look.is_wide(), is_rehashing) {
            (true, false) => (look.width * 0.21, number_width.max(26.0), look.width * 0.19, look.width * 0.06),
            (true, true) => (look.width * 0.19, 28.0, look.width * 0.18, 20.0),
            (false, false) => (13.0, 22.0, look.width * 0.335, 14.0),
            (false, true) => (13.0, 17.0, look.width * 0.28, 8.0),
        };
        let key_width = if look.shows("deadlines") { key_width } else { 1.8 * key_width };
        let key_left = main_x + main_arrays * (bucket_width + 3.0) + if look.is_wide() { 9.0 } else { 3.0 };
        let expires_x = key_left + key_width + link;
        let bars_left = expires_x + expires_arrays * (bucket_width + 3.0) + 3.0;
        let ttls = rows.list.iter().flat_map(|row| servers.iter().filter_map(|server| key_in(look, server, row)));
        let ttls_ms: Vec<i64> =
            ttls.filter_map(|key| Some(key.deadline_ms?.saturating_sub(key.ttl_set_at_ms))).collect();
        let longest_ms = ttls_ms.iter().copied().max().unwrap_or(0);
        let at_first = rows.list.iter().filter_map(|row| key_in(look, servers[0], row));
        Self {
            had_deadlines: at_first.filter(|key| key.deadline_ms.is_some()).map(|key| key.name).collect(),
            look,
            rows,
            bucket_width,
            main_x,
            key_x: (key_left, key_left + key_width),
            expires_x,
            bars_x: (bars_left, look.width - 46.0),
            now_x: bars_left + (look.width - bars_left) * if look.is_wide() { 0.28 } else { 0.2 },
            title_y,
            bottom,
            longest_ms: longest_ms.max(1000),
            is_to_scale: ttls_ms.iter().all(|&ms| ms >= longest_ms / WIDEST_LINEAR_RATIO),
        }
    }

    pub fn draw(&self, frame: &Frame) -> Picture {
        let (look, mut picture) = (self.look, Picture::new(self.look.width, height(self.look)));
        let (words, db) = (look.words, &frame.server.dbs()[look.node.db_index()]);
        let title = |long, short, room| match look.is_wide() && look.shows("buckets") {
            true => Font::Bold.longer_of(text!(words, long), text!(words, short), room),
            false => text!(words, short),
        };
        let main_room =
            if look.shows("buckets") { self.expires_x - self.main_x - 4.0 } else { self.key_x.1 - self.main_x };
        picture.title(
            "main title",
            Spot::from(self.main_x, self.title_y, main_room),
            &title("dicts.main_wide", "dicts.main", main_room),
        );
        if look.shows("buckets") {
            self.buckets(&mut picture, frame, "main", db.main(), self.main_x, Stage::AtBucket);
        }
        for row in &self.rows.list {
            self.row(&mut picture, frame, db, row);
        }
        if look.shows("deadlines") {
            let spot = Spot::from(self.expires_x, self.title_y, look.width - self.expires_x);
            picture.title(
                "expires title",
                spot,
                &title("dicts.expires_wide", "dicts.expires", look.width - self.expires_x),
            );
            if look.shows("buckets") {
                self.buckets(&mut picture, frame, "expires", db.expires(), self.expires_x, Stage::AtDeadline);
            }
            if db.expires().widest() > 0 && !self.rows.list.is_empty() {
                let (top, bottom) = (self.rows.list[0].top, self.last_y() + 2.0);
                picture.line("now", "now", (self.now_x, top), (self.now_x, bottom));
                picture.title("now label", Spot::around(self.now_x, bottom + 9.0, 40.0), &text!(words, "dicts.now"));
            }
        }
        self.foot(&mut picture, frame, db);
        self.visitor(&mut picture, frame);
        picture
    }

    fn last_y(&self) -> f64 {
        self.rows.list.last().map_or(self.bottom, |row| row.bottom)
    }

    fn array_x(&self, left: f64, array: usize) -> f64 {
        left + array as f64 * (self.bucket_width + 3.0)
    }

    fn buckets(&self, picture: &mut Picture, frame: &Frame, table: &str, dict: &Dict, left: f64, lit_at: Stage) {
        let (words, slots) = (self.look.words, self.rows.slots);
        if dict.widest() == 0 {
            let spot = Spot::from(
                left,
                self.title_y + 30.0,
                if left < self.expires_x { self.expires_x } else { self.look.width } - left - 4.0,
            );
            picture.label(format_args!("{table} unused"), "muted", spot, &text!(words, "dicts.unused")).ground();
        }
        for array in (0..2).filter(|&array| dict.array_len(array) > 0) {
            let (buckets, x) = (dict.array_len(array), self.array_x(left, array));
            let index_of = |row: &Row| place_in_walk(row.slot, slots) & (buckets - 1);
            let rows = &self.rows.list;
            for chain in rows.chunk_by(|one, next| index_of(one) == index_of(next) && next.slot <= one.slot + 1) {
                let (first, last, index) = (&chain[0], &chain[chain.len() - 1], index_of(&chain[0]));
                let holds = |key: &Bytes| frame.server.hash(key) & (buckets - 1) == index;
                let is_swept = frame.cursors.is_some_and(|(from, to)| {
                    let end = if to == 0 && frame.stage == Stage::Done { slots } else { place_in_walk(to, slots) };
                    lit_at == Stage::AtBucket && (place_in_walk(from, slots)..end).contains(&first.slot)
                });
                let class = match dict.rehash_index() {
                    Some(moved_below) if array == 0 && index < moved_below => "bucket moved",
                    Some(_) if array == 1 && frame.stage == Stage::Rehashing => "bucket lit",
                    _ if is_swept || (frame.stage == lit_at && frame.named.iter().any(holds)) => "bucket lit",
                    _ => "bucket",
                };
                let number = Some(index.to_string()).filter(|number| Font::Plain.width_of(number) <= self.bucket_width);
                let (at, height) =
                    ((x + self.bucket_width / 2.0, first.top.midpoint(last.bottom)), last.bottom - first.top);
                // A bucket that spans a gap between rows is drawn in pieces.
                let piece =
                    rows.iter().any(|row| row.slot < first.slot && index_of(row) == index).then_some(first.slot);
                let size = (self.bucket_width, height - (height * 0.12).min(5.0));
                let id = format!("{table} bucket {index} of {buckets} {piece:?}");
                picture.tile(id, class, at, size, &number.unwrap_or_default()).ground().during(0.4, 1.0);
            }
            if dict.is_rehashing() {
                let (middle, y) = (x + self.bucket_width, self.title_y + LINE - 1.0);
                let (spot, key) = match array {
                    0 => (Spot::until(middle, y, 40.0), "dicts.old"),
                    _ => (Spot::from(x, y, 40.0), "dicts.new"),
                };
                picture.label(format_args!("{table} array {array}"), "looked", spot, &text!(words, key));
            }
        }
    }

    fn row(&self, picture: &mut Picture, frame: &Frame, db: &Db, row: &Row) {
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
        let (middle, later_room) = ((left.midpoint(right), y), self.look.width - self.now_x - 6.0);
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
        let face = Face::of(&view, frame.now_ms);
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

        let is_checked = is_named && frame.stage == Stage::AtDeadline;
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
            1 if self.look.shows("buckets") => ((right - 4.0, y + 8.0), (self.array_x(self.expires_x, 1), y + 8.0)),
            _ if self.look.shows("buckets") => ((right, y), (self.expires_x, y)),
            _ => ((right, y), (self.x(view.ttl_set_at_ms.min(deadline_ms), frame.now_ms) - 3.0, y)),
        };
        if is_checked {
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
        let room = self.look.width - label_x;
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
                .label(
                    format_args!("gone deadline {key:?}"),
                    "dead",
                    Spot::from(left, y, self.look.width - left),
                    &text,
                )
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

    fn foot(&self, picture: &mut Picture, frame: &Frame, db: &Db) {
        let (look, words, y) = (self.look, self.look.words, self.last_y() + 11.0);
        let found = frame.gone.iter().filter_map(|key| frame.server.peek(look.node.db_index(), key));
        let (deleted, deleted_dead) =
            found.fold((0, 0), |(all, dead), id| (all + 1, dead + u32::from(db.entry(id).is_dead(frame.now_ms))));
        let (keys, dead) = (db.main().len() - deleted, db.dead_keys(frame.now_ms) - deleted_dead);
        let left = if look.is_wide() { self.main_x } else { 0.0 };
        let size = format!("DBSIZE {}", count(keys));
        let dead_x = picture.write("dbsize", "ink", Font::Mono, Spot::from(left, y, 130.0), &size).bounds().1.0 + 8.0;
        picture.tell("DBSIZE", count(keys));
        if dead > 0 {
            let (text, room) = (text!(words, "dicts.of_them_dead", n = count(dead)), self.now_x - 22.0 - dead_x);
            if Font::Plain.width_of(&text) <= room {
                picture.label("dead count", "dead", Spot::from(dead_x, y, room), &text);
            }
            picture.tell(text!(words, "dicts.fact_dead"), count(dead));
        }

        let Rows { slots, shown_slots, .. } = self.rows;
        if shown_slots < slots {
            let (y, text) = (picture.height - 7.0, text!(words, "dicts.part", n = shown_slots, all = count(slots)));
            let map_x = picture.label("part", "muted", Spot::from(left, y, 200.0), &text).bounds().1.0 + 8.0;
            picture.panel("map", "track", (map_x, y - 3.0), (look.width, y + 3.0));
            let x = |slot: u32| map_x + (look.width - map_x - 3.0) * f64::from(slot) / f64::from(slots);
            for (nth, run) in self.rows.list.chunk_by(|one, next| next.slot <= one.slot + 1).enumerate() {
                let (from, to) = (x(run[0].slot), x(run[run.len() - 1].slot + 1) + 3.0);
                picture.panel(format_args!("window {nth}"), "window", (from, y - 5.0), (to, y + 5.0));
            }
        } else if slots > 0 && look.shows("buckets") {
            picture.label(
                "order",
                "muted",
                Spot::from(left, y + LINE, look.width - left),
                &text!(words, "dicts.order"),
            );
        }
    }

    /// The command and its reply: beside its row, or on a narrow stage, above the tables.
    fn visitor(&self, picture: &mut Picture, frame: &Frame) {
        let Some(command) = &frame.command else { return };
        let by_key = frame.named.last().and_then(|key| self.rows.find(key, frame.server.hash(key)));
        let by_cursor = frame.cursors.filter(|_| self.rows.slots > 0).and_then(|(_, cursor)| {
            let slot = place_in_walk(cursor, self.rows.slots);
            if cursor == 0 && frame.stage == Stage::Done {
                self.rows.list.last()
            } else {
                self.rows.list.iter().find(|row| row.slot == slot)
            }
        });
        let target_y = by_key.or(by_cursor).map(Row::y);
        let (width, lane) = (self.look.width, self.main_x - 20.0);
        let y = target_y.unwrap_or(self.title_y + 30.0);
        let command_spot = if self.look.is_wide() {
            Spot::until(lane, y, lane)
        } else {
            Spot::from(0.0, PILL_HEIGHT / 2.0, width * 0.56)
        };
        let pill = picture.pill(
            "command",
            if frame.reply.is_some() { "command spent" } else { "command" },
            command_spot,
            command,
        );
        let (start, end) = (pill.at, pill.bounds().1.0 + 8.0);
        let reply_spot = if self.look.is_wide() {
            Spot::until(lane, if y > 150.0 { y - 30.0 } else { y + 30.0 }, lane)
        } else {
            Spot::from(end, start.1, width - end)
        };
        pill.entering_from((start.0 - 40.0, start.1)).during(0.0, 0.6);
        if let Some(y) = target_y {
            let from = if self.look.is_wide() { (lane + 2.0, y) } else { (2.0, y) };
            picture.arrow("way in", "looked", from, (self.main_x, y), 0.0).during(0.3, 0.9);
            if !self.look.is_wide() {
                picture.line("way down", "looked", (2.0, PILL_HEIGHT), from);
            }
        }
        if let Some((reply, is_bad)) = &frame.reply {
            let pill = picture.pill("reply", if *is_bad { "reply bad" } else { "reply" }, reply_spot, reply);
            pill.entering_from((self.key_x.0, y)).during(0.3, 1.0);
        }
    }
}

fn key_in(look: Look, server: &Server, row: &Row) -> Option<KeyView> {
    let (Content::Key(name), db) = (&row.content, look.node.db_index()) else { return None };
    Some(KeyView::of(&server.dbs()[db], server.peek(db, name)?))
}
