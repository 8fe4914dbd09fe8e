//! The picture: each key on a row, from its bucket in the main dict along a link to its deadline in the expires dict.
//! On a newer server the deadline is in the key's own object, so the expires dict stands at the end and points back.

mod buckets;
mod row;

use super::rows::{Content, Row, Rows};
use super::wording::on_this_server;
use crate::engine::keyspace::db::Db;
use crate::engine::keyspace::dict::Dict;
use crate::engine::observe::inspect::{KeyView, place_in_walk};
use crate::engine::{Bytes, Server};
use crate::scene::Look;
use crate::scene::picture::{PILL_HEIGHT, Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::units::count;

const LINE: f64 = 16.0;
/// The room under the rows.
const FOOT: f64 = 2.0 * LINE + 2.0;
/// If TTLs differ more than this, their bars go to a logarithmic scale, so that seconds and days can share it.
const WIDEST_LINEAR_RATIO: i64 = 15;

/// The columns, left to right, and the rows.
pub struct Tables<'a> {
    look: Look<'a>,
    rows: Rows,
    bucket_width: f64,
    main_x: f64,
    key_x: (f64, f64),
    expires_x: f64,
    bars_x: (f64, f64),
    /// Where the room for a deadline ends.
    right: f64,
    is_joined: bool,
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
        let is_joined = look.node.server().version().joins_key_and_value() && look.shows("deadlines");
        let (key_right, expires_width) = (key_left + key_width, expires_arrays * (bucket_width + 3.0));
        let (expires_x, bars_left, right) = match is_joined {
            true => {
                let expires_x = look.width + 3.0 - expires_width.max(3.0);
                (expires_x, key_right + 4.0, expires_x - if shows_buckets { link.clamp(10.0, 24.0) } else { 0.0 } - 3.0)
            }
            false => (key_right + link, key_right + link + expires_width + 3.0, look.width),
        };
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
            key_x: (key_left, key_right),
            expires_x,
            bars_x: (bars_left, right - 46.0),
            right,
            is_joined,
            now_x: bars_left + (right - bars_left) * if look.is_wide() { 0.28 } else { 0.2 },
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
        let main_room = match look.shows("buckets") && !self.is_joined {
            true => self.expires_x - self.main_x - 4.0,
            false => self.key_x.1 - self.main_x,
        };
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
            if self.is_joined {
                self.joined_titles(&mut picture);
            } else {
                let room = look.width - self.expires_x;
                let text = title("dicts.expires_wide", "dicts.expires", room);
                picture.title("expires title", Spot::from(self.expires_x, self.title_y, room), &text);
            }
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

    fn joined_titles(&self, picture: &mut Picture) {
        let (words, left, mut right) = (self.look.words, self.bars_x.0, self.look.width);
        if self.look.shows("buckets") {
            let spot = Spot::until(right, self.title_y, right - left);
            right = picture.title("expires title", spot, &text!(words, "dicts.expires")).bounds().0.0 - 6.0;
        }
        let text = Font::Plain.longer_of(
            text!(words, "dicts.joined.title_wide"),
            text!(words, "dicts.joined.title"),
            right - left,
        );
        if Font::Plain.width_of(&text) <= right - left {
            picture.label("object title", "muted", Spot::from(left, self.title_y, right - left), &text);
        }
    }

    fn last_y(&self) -> f64 {
        self.rows.list.last().map_or(self.bottom, |row| row.bottom)
    }

    fn array_x(&self, left: f64, array: usize) -> f64 {
        left + array as f64 * (self.bucket_width + 3.0)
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
                &text!(words, on_this_server(look, "dicts.order")),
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
