//! The picture: memory as a box of tiles, the pool under it, and a lane for whoever comes and goes.

use super::by_ranking;
use super::seats::{FEW_SEATS, Seats};
use crate::engine::evict::pool::{Candidate, POOL_SIZE};
use crate::engine::evict::{Policy, Ranking};
use crate::engine::observe::inspect::Resident;
use crate::scene::Look;
use crate::scene::mark::Point;
use crate::scene::picture::{PILL_HEIGHT, Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::units::{count, name};

const LANE_WIDTH: f64 = 168.0;
const SLOT_HEIGHT: f64 = 26.0;
const DIMMED: f64 = 0.35;
/// From the key that a policy would keep to the one that it would evict.
const SHADES: [&str; 4] = ["tile shade-3", "tile shade-2", "tile shade-1", "tile shade-0"];
/// How far along the gauge `maxmemory` lies.
const LIMIT_SHARE: f64 = 0.88;

#[derive(Clone, Copy, PartialEq)]
pub enum Visitor {
    Waiting,
    Served,
    Refused,
}

#[derive(Clone)]
pub struct Frame {
    pub policy: Policy,
    pub now_ms: i64,
    pub limit: u64,
    pub used: u64,
    pub keys: u64,
    pub seats: Seats,
    /// So that the tiles keep their size to the end of a story.
    pub least_seats: usize,
    pub dims_ineligible: bool,
    pub sampled: Vec<Resident>,
    pub pool: Vec<Candidate>,
    /// The places in the pool that have just been filled.
    pub joined: Vec<usize>,
    /// How many at the pool's top name keys that are gone.
    pub missing: usize,
    /// With the seat that it has left.
    pub victim: Option<(Resident, Option<usize>)>,
    pub exact: Option<Resident>,
    pub newcomer: Option<Resident>,
    /// The command that the pass holds up.
    pub visitor: Option<(String, Visitor)>,
}

impl Frame {
    pub fn blank() -> Self {
        Self {
            policy: Policy::NoEviction,
            now_ms: 0,
            limit: 0,
            used: 0,
            keys: 0,
            seats: Seats(Vec::new()),
            least_seats: 0,
            dims_ineligible: false,
            sampled: Vec::new(),
            pool: Vec::new(),
            joined: Vec::new(),
            missing: 0,
            victim: None,
            exact: None,
            newcomer: None,
            visitor: None,
        }
    }

    pub fn present(look: Look) -> Self {
        let server = look.node.server();
        Self {
            policy: server.config().maxmemory_policy,
            now_ms: server.now_ms(),
            limit: server.config().maxmemory,
            used: server.counted_memory(),
            keys: server.key_count(),
            seats: Seats::of(&server.roster()),
            pool: server.eviction_pool().candidates().to_vec(),
            ..Self::blank()
        }
    }

    fn is_eligible(&self, key: &Resident) -> bool {
        self.policy != Policy::NoEviction && (key.has_ttl || !self.policy.is_volatile())
    }
}

struct Stage<'a> {
    look: Look<'a>,
    frame: &'a Frame,
    picture: Picture,
    /// The corners of the box of tiles.
    memory: (Point, Point),
    /// Columns and rows.
    grid: (usize, usize),
    pool_top: f64,
    /// The lowest and the highest score in memory.
    scores: (u64, u64),
}

pub fn draw(look: Look, frame: &Frame) -> Picture {
    let is_few = frame.seats.0.len().max(frame.least_seats) <= FEW_SEATS;
    let (memory, grid) = match look.is_wide() {
        true => (((1.0, 19.0), (look.width - LANE_WIDTH, 153.0)), if is_few { (10, 4) } else { (12, 6) }),
        false => (((1.0, 48.0), (look.width - 1.0, 200.0)), if is_few { (8, 5) } else { (9, 8) }),
    };
    let gauge_bottom = memory.1.1 + if look.shows("memory") { 33.0 } else { 3.0 };
    let pool_top = gauge_bottom + if look.is_wide() { 23.0 } else { 21.0 };
    let scores =
        frame.seats.0.iter().flatten().filter(|key| key.has_ttl || !frame.policy.is_volatile()).map(|key| key.score);
    let scores = (scores.clone().min().unwrap_or(0), scores.max().unwrap_or(0));
    let mut stage = Stage { look, frame, picture: look.blank(), memory, grid, pool_top, scores };
    if look.shows("keys") {
        stage.tiles();
        stage.victim();
        stage.visitor();
    }
    if look.shows("memory") {
        stage.gauge();
    }
    if look.shows("pool") {
        stage.pool();
    }
    let top = if look.shows("keys") { 0.0 } else { memory.1.1 + 2.0 };
    let pool_bottom = pool_top + if look.is_wide() { 47.0 } else { 56.0 };
    stage.picture.crop(top, if look.shows("pool") { pool_bottom } else { gauge_bottom });
    stage.picture
}

fn tile_id(key: &Resident) -> String {
    format!("key {} {:?}", key.db, key.name)
}

impl Stage<'_> {
    fn pitch(&self) -> Point {
        let ((left, top), (right, bottom)) = self.memory;
        ((right - left - 8.0) / self.grid.0 as f64, (bottom - top - 8.0) / self.grid.1 as f64)
    }

    fn tile_size(&self) -> Point {
        let gap = if self.grid.0 * self.grid.1 > FEW_SEATS { 2.0 } else { 4.0 };
        (self.pitch().0 - gap, self.pitch().1 - gap)
    }

    fn seat(&self, seat: usize) -> Point {
        let (column, row) = ((seat % self.grid.0) as f64, (seat / self.grid.0) as f64);
        (self.memory.0.0 + 4.0 + self.pitch().0 * (column + 0.5), self.memory.0.1 + 4.0 + self.pitch().1 * (row + 0.5))
    }

    /// The best candidate has the slot at the top right, next to the way out.
    fn slot(&self, rank: usize) -> (Point, Point) {
        let per_row = if self.look.is_wide() { POOL_SIZE } else { POOL_SIZE / 2 };
        let (pitch, row) = (self.look.width / per_row as f64, (rank / per_row) as f64);
        let x = self.look.width - pitch * ((rank % per_row) as f64 + 0.5);
        let middle = (x, self.pool_top + (SLOT_HEIGHT + 3.0) * row + SLOT_HEIGHT / 2.0);
        (middle, (pitch - 3.0, SLOT_HEIGHT))
    }

    fn shade(&self, score: u64) -> &'static str {
        let (lowest, highest) = self.scores;
        let share = (score.clamp(lowest, highest) - lowest) as f64 / (highest - lowest).max(1) as f64;
        SHADES[((share * SHADES.len() as f64) as usize).min(SHADES.len() - 1)]
    }

    /// A score in the policy's terms. The pool can still hold scores that an earlier policy gave.
    fn score_text(&self, score: u64) -> String {
        let (words, is_deadline) = (self.look.words, score > i64::MAX as u64);
        let text = match self.frame.policy.ranking().unwrap_or(Ranking::LongestIdle) {
            Ranking::LongestIdle => (!is_deadline && score.is_multiple_of(1000)).then(|| words.terse(score as i64)),
            Ranking::LowestCounter => u8::try_from(score).ok().map(|score| (u8::MAX - score).to_string()),
            Ranking::NearestDeadline => is_deadline.then(|| words.terse((u64::MAX - score) as i64 - self.frame.now_ms)),
        };
        text.unwrap_or_else(|| text!(words, "eviction.old_score"))
    }

    /// A small tile has no room for a score's unit, or none for the score.
    fn on_tile(&self, score: &str) -> String {
        let (room, number) = (self.tile_size().0, score.trim_end_matches(char::is_alphabetic));
        Font::Plain.longer_of(score.to_owned(), Font::Plain.longer_of(number.to_owned(), String::new(), room), room)
    }

    fn tiles(&mut self) {
        let (frame, words, (from, to)) = (self.frame, self.look.words, self.memory);
        let shown = frame.seats.0.iter().flatten().count() as u64;
        let keys = text!(
            words,
            if shown < frame.keys { "eviction.some_keys" } else { "eviction.keys" },
            n = count(frame.keys),
            shown = shown
        );
        let (y, legends) = (
            from.1 - 12.0,
            [
                "eviction.lru.tiles",
                "eviction.lfu.tiles",
                "eviction.ttl.tiles",
                "eviction.lru.tiles",
                "eviction.lrm.tiles",
            ],
        );
        let title = text!(words, by_ranking(frame.policy, legends));
        let end = self.picture.title("title", Spot::from(0.0, y, self.look.width), &title).bounds().1.0 + 8.0;
        if self.look.is_wide() {
            let right = to.0.max(end + Font::Plain.width_of(&keys)).min(self.look.width);
            self.picture.label("keys", "muted", Spot::until(right, y, right - end + 1.0), &keys);
        } else if self.look.shows("memory") {
            self.picture.label("keys", "muted", Spot::from(0.0, to.1 + 25.0, 122.0), &keys);
        }
        self.picture.panel("memory", "vessel", from, to);

        for (seat, key) in frame.seats.0.iter().enumerate() {
            let Some(key) = key else { continue };
            let is = |other: &Resident| other.is(key);
            let (turn, is_safe) = (frame.sampled.iter().position(is), frame.policy.is_volatile() && !key.has_ttl);
            let (class, text) = match turn {
                _ if frame.newcomer.as_ref().is_some_and(is) => ("tile new", text!(words, "eviction.new")),
                _ if is_safe => ("tile safe", String::new()),
                _ if frame.exact.as_ref().is_some_and(is) => ("tile exact", self.score_text(key.score)),
                Some(_) => ("tile sampled", self.score_text(key.score)),
                None => (self.shade(key.score), self.score_text(key.score)),
            };
            let is_dimmed =
                (!frame.sampled.is_empty() && turn.is_none() && frame.victim.is_none() && frame.newcomer.is_none())
                    || (frame.dims_ineligible && !frame.is_eligible(key));
            let (at, size, door) = (self.seat(seat), self.tile_size(), self.door());
            let shown = self.on_tile(&text);
            let mark = self.picture.tile(tile_id(key), class, at, size, &shown).selecting(&key.name);
            match turn {
                Some(turn) => mark.in_turn(turn, frame.sampled.len()),
                None if is_dimmed => mark.faded(DIMMED).during(0.0, 0.3),
                None if class == "tile new" => mark.entering_from(door),
                None => mark,
            };
            let state = match class {
                "tile safe" => text!(words, "eviction.fact_safe"),
                "tile exact" => text!(words, "eviction.fact_exact", score = text),
                "tile sampled" => text!(words, "eviction.fact_sampled", score = text),
                _ => text,
            };
            match class {
                "tile exact" | "tile sampled" | "tile new" => self.picture.tell_first(name(&key.name), state),
                _ => self.picture.tell(name(&key.name), state),
            }
        }
    }

    /// Where a command waits.
    fn door(&self) -> Point {
        if self.look.is_wide() { (self.memory.1.0 + 60.0, 36.0) } else { (50.0, PILL_HEIGHT / 2.0) }
    }

    /// An empty server is many times a small keyspace, so the gauge starts where the keys do.
    fn gauge(&mut self) {
        let (look, frame, words) = (self.look, self.frame, self.look.words);
        let ((left, _), (right, bottom)) = self.memory;
        let (y, limit_x) = (bottom + 11.0, left + (right - left) * LIMIT_SHARE);
        let (class, text) = match frame.used.checked_sub(frame.limit) {
            _ if frame.limit == 0 => ("muted", text!(words, "eviction.unlimited")),
            Some(over @ 1..) => ("evicted", text!(words, "eviction.over_by", size = words.size(over))),
            _ => ("muted", text!(words, "eviction.under_by", size = words.size(frame.limit - frame.used))),
        };
        let room = if look.is_wide() { right } else { right - 124.0 };
        let sign = if frame.used > frame.limit { '+' } else { '−' };
        let shown = Font::Plain.longer_of(
            text.clone(),
            format!("{sign}{}", words.size(frame.used.abs_diff(frame.limit))),
            room,
        );
        self.picture.label("level", class, Spot::until(right, y + 14.0, room), &shown);
        self.picture.tell_first("maxmemory", text);
        self.picture.panel("gauge", "track", (left, y - 3.0), (right, y + 3.0));
        if frame.limit == 0 {
            return;
        }
        let empty_bytes = look.node.server().empty_bytes();
        let share =
            frame.used.saturating_sub(empty_bytes) as f64 / frame.limit.saturating_sub(empty_bytes).max(1) as f64;
        let used_x = left + (limit_x - left) * share;
        let used_x = if frame.used > frame.limit { used_x.clamp(limit_x + 5.0, right) } else { used_x.min(limit_x) };
        self.picture.panel("used", "left", (left, y - 3.0), (used_x.min(limit_x), y + 3.0));
        self.picture.panel("excess", "excess", (limit_x, y - 3.0), (used_x.max(limit_x), y + 3.0));
        self.picture.line("maxmemory", "now", (limit_x, y - 6.0), (limit_x, y + 6.0));
    }

    fn pool(&mut self) {
        let (look, frame, words) = (self.look, self.frame, self.look.words);
        let spot = Spot::from(0.0, self.pool_top - 11.0, look.width);
        if frame.policy.ranking().is_none() {
            let key = if frame.policy == Policy::NoEviction { "eviction.no_victims" } else { "eviction.no_pool" };
            self.picture.label("no pool", "muted", spot, &text!(words, key));
            return;
        }
        self.picture.title(
            "pool title",
            spot,
            &text!(words, if look.is_wide() { "eviction.pool_wide" } else { "eviction.pool" }),
        );
        for place in 0..POOL_SIZE {
            let (at, size) = self.slot(place);
            self.picture.tile(format_args!("slot {place}"), "bucket", at, size, "").ground();
        }
        for (place, entry) in frame.pool.iter().enumerate() {
            let (turn, is_missing) =
                (frame.joined.iter().position(|&joined| joined == place), place + frame.missing >= frame.pool.len());
            let (class, text) = match turn {
                _ if is_missing => ("pooled gone", text!(words, "eviction.gone")),
                Some(_) => ("pooled sampled", self.score_text(entry.score)),
                None => ("pooled", self.score_text(entry.score)),
            };
            let copy = frame.pool[place + 1..].iter().filter(|other| *other == entry).count();
            let source = frame
                .seats
                .0
                .iter()
                .position(|key| key.as_ref().is_some_and(|key| (key.db, &key.name) == (entry.db, &entry.name)));
            let ((at, size), source) = (
                self.slot(frame.pool.len() - place - usize::from(frame.victim.is_none())),
                source.filter(|_| look.shows("keys")).map(|seat| self.seat(seat)),
            );
            let id = format!("pooled {} {:?} {} {copy}", entry.db, entry.name, entry.score);
            let mark = self.picture.tile(id, class, at, size, &text).selecting(&entry.name);
            match turn {
                Some(turn) => mark.in_turn(turn, frame.joined.len()).enters_from = source,
                None => _ = mark.during(0.0, 0.4),
            }
            if let Some((x, y)) = source.filter(|_| {
                look.session.reduces_motion
                    && frame.joined.last() == Some(&place)
                    && frame.victim.is_none()
                    && frame.missing == 0
            }) {
                let from = (x, y + self.tile_size().1 / 2.0);
                self.picture.arrow("trail", "trail", from, (at.0, at.1 - SLOT_HEIGHT / 2.0), 6.0).during(0.4, 1.0);
            }
            self.picture.tell(
                text!(words, "eviction.fact_pool", n = frame.pool.len() - place),
                format!("{}, {text}", name(&entry.name)),
            );
        }
        if let Some((key, _)) = &frame.victim {
            let (at, size) = self.slot(0);
            self.picture.tile("top place", "pooled vacated", at, size, &self.score_text(key.score));
        } else if !frame.pool.is_empty() {
            let (key, y) =
                if look.is_wide() { ("eviction.top", SLOT_HEIGHT + 11.0) } else { ("eviction.top_above", -11.0) };
            self.picture.label(
                "top",
                "muted",
                Spot::until(look.width - 12.0, self.pool_top + y, 100.0),
                &text!(words, key),
            );
        }
    }

    fn victim(&mut self) {
        let (look, frame, words) = (self.look, self.frame, self.look.words);
        let Some((key, seat)) = &frame.victim else { return };
        let (size, lane_x, text) =
            (self.tile_size(), self.memory.1.0 + 12.0, text!(words, "eviction.evicted", key = name(&key.name)));
        let (at, spot) = match look.is_wide() {
            true => (
                (look.width - LANE_WIDTH / 2.0, 141.0),
                Spot::around(look.width - LANE_WIDTH / 2.0 + 4.0, 116.0, LANE_WIDTH - 10.0),
            ),
            false => (
                (look.width - size.0 / 2.0, 13.0),
                Spot::until(look.width - size.0 - 5.0, 13.0, look.width * 0.58 - size.0 - 8.0),
            ),
        };
        let (score, home) = (self.score_text(key.score), seat.map(|seat| self.seat(seat)));
        self.picture.tile(tile_id(key), "tile victim", at, size, &self.on_tile(&score)).enters_from = home;
        self.picture.write("victim", "evicted", Font::Bold, spot, &text).during(0.5, 1.0);
        self.picture.tell_first(name(&key.name), text!(words, "eviction.fact_evicted", score = score));
        if let Some(home) = home {
            self.picture.tile("vacated", "tile vacated", home, size, "").during(0.3, 1.0);
        }
        if frame.policy.ranking().is_some() && look.shows("pool") && look.is_wide() {
            let ((x, y), _) = self.slot(0);
            self.picture.arrow(
                "exit",
                "trail evicted",
                (x, y - SLOT_HEIGHT / 2.0),
                (at.0 + size.0 / 2.0 + 3.0, at.1 + 4.0),
                -8.0,
            );
        }
        if look.is_wide() && frame.exact.is_some() {
            let y = 88.0;
            self.picture.tile("exact key", "tile exact", (lane_x + 8.0, y), (16.0, 12.0), "").during(0.5, 1.0);
            let labels = [
                "eviction.lru.exact",
                "eviction.lfu.exact",
                "eviction.ttl.exact",
                "eviction.lru.exact",
                "eviction.lrm.exact",
            ];
            let spot = Spot::from(lane_x + 21.0, y, look.width - lane_x - 21.0);
            self.picture.label("exact", "ink", spot, &text!(words, by_ranking(frame.policy, labels))).during(0.5, 1.0);
        }
    }

    fn visitor(&mut self) {
        let (look, words) = (self.look, self.look.words);
        let Some((label, state)) = &self.frame.visitor else { return };
        let (wall, y) = (self.memory.1.0, self.door().1);
        let (class, note, tone) = match state {
            Visitor::Waiting => ("command", "eviction.waits", "muted"),
            Visitor::Served => ("command spent", "eviction.served", "alive"),
            Visitor::Refused => ("reply bad", "eviction.bounced", "dead"),
        };
        let note = text!(words, note);
        if look.is_wide() {
            let spot = if *state == Visitor::Refused {
                Spot::until(look.width, y, LANE_WIDTH - 36.0)
            } else {
                Spot::from(wall + 26.0, y, LANE_WIDTH - 26.0)
            };
            let pill = self.picture.pill("command", class, spot, label);
            let (middle, left) = (pill.at.0, pill.bounds().0.0);
            pill.entering_from((middle + 40.0, y));
            let (near, far) = ((wall + 3.0, y), (left - 2.0, y));
            let (id, from, to) =
                if *state == Visitor::Refused { ("way out", near, far) } else { ("way in", far, near) };
            self.picture.arrow(id, tone, from, to, 0.0);
            self.picture.label("visitor", tone, Spot::from(wall + 30.0, y + 24.0, LANE_WIDTH - 30.0), &note);
        } else {
            let pill = self.picture.pill("command", class, Spot::from(0.0, y, look.width * 0.42), label);
            let right = pill.entering_from((0.0, y)).bounds().1.0 + 8.0;
            if self.frame.victim.is_none() {
                self.picture.label("visitor", tone, Spot::from(right, y, look.width - right), &note);
            }
        }
    }
}
