//! The picture: the table, the tray that holds a round's keys, and the rounds so far.

use super::field::Field;
use crate::engine::expire::{Algorithm, CLASSIC_TOLERATED_DEAD_KEYS, Ending, Rules, Tally};
use crate::engine::observe::inspect::{Excerpt, KeyView};
use crate::engine::observe::trace::{CycleTrace, RoundTrace};
use crate::scene::Look;
use crate::scene::mark::{Face, Point};
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::units::{count, name};

const TRAY_HEIGHT: f64 = 36.0;
const LEAST_PITCH_IN_ONE_ROW: f64 = 11.0;
const COPY_OPACITY: f64 = 0.55;
const LINE: f64 = 17.0;
const ROUNDS_WIDTH: f64 = 196.0;

/// How far a round has got.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Phase {
    Waiting,
    /// Its keys lie in the tray, as they came.
    Gathered,
    /// The dead ones have moved to the left, against the line.
    Counted,
    /// They are deleted, and the others are back in the table.
    Cleared,
    Over,
    /// While time flows: the table is the present one, and the tray holds copies of the latest round's keys.
    Echo,
}

pub struct Frame<'a> {
    pub table: Excerpt,
    pub now_ms: i64,
    pub rules: Rules,
    pub keys: u32,
    pub dead_keys: u32,
    pub cursor: Option<u64>,
    /// Whether the keys in the table show what Redis cannot see without looking.
    pub is_revealed: bool,
    /// With the index of a round.
    pub cycle: Option<(&'a CycleTrace, usize, Phase)>,
}

struct Stage<'a> {
    look: Look<'a>,
    frame: &'a Frame<'a>,
    picture: Picture,
    round: Option<&'a RoundTrace>,
    phase: Phase,
    tray_top: f64,
    tray_width: f64,
}

pub fn draw(look: Look, frame: &Frame) -> Picture {
    let (round, phase) =
        frame.cycle.map_or((None, Phase::Waiting), |(cycle, index, phase)| (Some(&cycle.rounds[index]), phase));
    let tray_top = if look.is_wide() { 190.0 } else { 212.0 };
    let tray_width = look.width - if look.is_wide() && look.shows("rounds") { ROUNDS_WIDTH + 16.0 } else { 0.0 };
    let mut stage = Stage { look, frame, picture: look.blank(), round, phase, tray_top, tray_width };
    let field = look.shows("table").then(|| stage.table());
    let (top, mut bottom) = (if field.is_some() { 0.0 } else { tray_top - 20.0 }, tray_top - 18.0);
    if look.shows("sample") {
        stage.tray(field.as_ref());
        bottom = tray_top + TRAY_HEIGHT + 23.0;
    }
    if look.shows("rounds") {
        let lift = if look.is_wide() || look.shows("sample") { 0.0 } else { TRAY_HEIGHT + 44.0 };
        bottom = look.height() - lift;
        stage.rounds(bottom);
    }
    stage.picture.crop(top, bottom);
    stage.picture
}

impl<'a> Stage<'a> {
    /// The keys that this round takes out of the table on show, each with whether it is dead.
    fn taken(&self) -> &'a [(KeyView, bool)] {
        self.round.filter(|_| self.phase != Phase::Echo).map_or(&[], |round| &round.keys)
    }

    fn is_in_tray(&self) -> bool {
        matches!(self.phase, Phase::Gathered | Phase::Counted)
    }

    fn table(&mut self) -> Field {
        let (look, frame, table) = (self.look, self.frame, &self.frame.table);
        self.heading();
        let top = if table.is_whole() { 19.0 } else { self.map() };
        // In a table that is shown whole, keys that earlier rounds deleted leave holes.
        let rounds = frame
            .cycle
            .filter(|_| table.is_whole() && self.phase != Phase::Echo)
            .map_or(&[][..], |(cycle, index, _)| &cycle.rounds[..index]);
        let earlier = rounds.iter().flat_map(|round| &round.keys).filter(|(_, is_dead)| *is_dead).map(|(key, _)| key);
        let all = table.keys.iter().chain(self.taken().iter().map(|(key, _)| key)).chain(earlier.clone());
        let field = Field::new(table, all, (0.0, top), (look.width, self.tray_top - 22.0 - top));
        self.columns(&field);

        for key in earlier {
            self.hole(&field, key);
        }
        let (taken, is_in_tray) = (self.taken(), self.is_in_tray());
        let deleted = taken.iter().filter(|(_, is_dead)| *is_dead).map(|(key, _)| key);
        let mut keys: Vec<&KeyView> = table.keys.iter().chain(taken.iter().map(|(key, _)| key)).collect();
        keys.sort_by_key(|key| key.id);
        keys.dedup_by_key(|key| key.id);
        for key in keys {
            let is_taken = taken.iter().any(|(seen, _)| seen.id == key.id);
            if self.phase > Phase::Counted && deleted.clone().any(|dead| dead.id == key.id) {
                self.hole(&field, key);
            } else if is_taken && is_in_tray && look.shows("sample") {
                if let Some((at, radius)) = field.seat(key) {
                    self.picture.glyph(format_args!("seat {}", key.id), "lent", at, radius, Face::Blank).ground();
                }
            } else if let Some((at, radius)) = field.seat(key) {
                let is_seen = frame.is_revealed || (is_taken && is_in_tray);
                let face = if is_seen { Face::of(key, frame.now_ms) } else { Face::Blank };
                self.picture.glyph(format_args!("key {}", key.id), "fog", at, radius, face).selecting(&key.name);
                if face == Face::Dead {
                    self.picture.tell(name(&key.name), text!(look.words, "sampling.fact_waiting"));
                }
            }
        }
        field
    }

    fn hole(&mut self, field: &Field, key: &KeyView) {
        if let Some((at, radius)) = field.seat(key) {
            self.picture.glyph(format_args!("hole {}", key.id), "was-dead", at, radius * 0.85, Face::Hole);
        }
    }

    fn heading(&mut self) {
        let (look, frame, words) = (self.look, self.frame, self.look.words);
        let keys = text!(words, "sampling.keys", n = count(frame.keys));
        let mut right =
            self.picture.label("keys", "ink", Spot::until(look.width, 7.0, 110.0), &keys).bounds().0.0 - 8.0;
        self.picture.tell(text!(words, "sampling.table"), keys);
        if frame.is_revealed {
            let dead = text!(words, "sampling.dead", n = count(frame.dead_keys));
            right += 4.0;
            right =
                self.picture.write("dead keys", "dead", Font::Bold, Spot::until(right, 7.0, 110.0), &dead).bounds().0.0
                    - 6.0;
            self.picture.tell(text!(words, "sampling.fact_truth"), count(frame.dead_keys));
        }
        let key = match (look.is_wide(), frame.is_revealed) {
            (true, false) => "sampling.table_in_fog",
            (true, true) => "sampling.table_revealed",
            (false, false) => "sampling.table_seen",
            (false, true) => "sampling.table_true",
        };
        self.picture.title("title", Spot::from(0.0, 7.0, right), &text!(words, key));
    }

    /// Where in the whole table the part on show is. Returns the top of that part.
    fn map(&mut self) -> f64 {
        let (look, table, y) = (self.look, &self.frame.table, 24.0);
        let key = if table.is_thinned { "sampling.thinned" } else { "sampling.part" };
        let shown = table.columns * table.per_column;
        let text = text!(look.words, key, n = count(shown), all = count(table.slots));
        let left = self.picture.label("part", "muted", Spot::from(0.0, y, look.width - 40.0), &text).bounds().1.0 + 8.0;
        let x =
            |slot: u32| left + (look.width - left - 3.0) * f64::from(slot.min(table.slots)) / f64::from(table.slots);
        self.picture.panel("map", "track", (left, y - 3.0), (look.width, y + 3.0));
        self.picture.panel("window", "window", (x(table.first), y - 5.0), (x(table.first + shown) + 3.0, y + 5.0));
        y + 11.0
    }

    fn columns(&mut self, field: &Field) {
        let (frame, table) = (self.frame, &self.frame.table);
        let is_lit = matches!(self.phase, Phase::Gathered | Phase::Counted | Phase::Cleared);
        let lit: Vec<u32> = match self.round.filter(|_| is_lit) {
            Some(round) if round.buckets.is_empty() => {
                round.keys.iter().filter_map(|(key, _)| table.column_of(key.hash)).collect()
            }
            Some(round) => round.buckets.iter().filter_map(|bucket| table.column_of(bucket.index)).collect(),
            None => Vec::new(),
        };
        for column in 0..table.columns {
            let ((from, to), turn) = (field.column(column), lit.iter().position(|&lit| lit == column));
            let panel = self.picture.panel(
                format_args!("column {column}"),
                if turn.is_some() { "bucket lit" } else { "bucket" },
                from,
                to,
            );
            if let Some(turn) = turn {
                panel.during(0.0, 0.05 + 1.2 * turn as f64 / lit.len() as f64 * 0.79);
            }
        }
        let Some(column) = frame.cursor.and_then(|cursor| table.column_of(cursor as u32)) else { return };
        let ((left, top), (right, bottom)) = field.column(column);
        // It does not glide across the table when it goes on to another row.
        let (id, x) = (format!("cursor {top}"), left.midpoint(right));
        self.picture.arrow(&id, "cursor", (x, bottom + 9.0), (x, bottom + 1.0), 0.0).during(0.0, 0.7);
        if field.names_cursor() {
            let (text, y) = (text!(self.look.words, "sampling.cursor"), bottom + 8.0);
            let spot =
                if x + 56.0 < self.look.width { Spot::from(x + 7.0, y, 48.0) } else { Spot::until(x - 7.0, y, 48.0) };
            self.picture.label(format_args!("{id} name"), "looked", spot, &text).during(0.0, 0.7);
        }
        self.picture.panel(id + " frame", "cursor-frame", (left, top), (right, bottom)).during(0.0, 0.7);
        self.picture.tell(text!(self.look.words, "sampling.cursor"), frame.cursor.unwrap_or(0).to_string());
    }

    fn tray(&mut self, field: Option<&Field>) {
        let seat = |key| field?.seat(key);
        let (look, frame, words, top) = (self.look, self.frame, self.look.words, self.tray_top);
        let round = self.round.filter(|_| self.phase != Phase::Waiting);
        let title = match round {
            Some(round) if self.phase != Phase::Echo => text!(words, "sampling.tray_of", n = count(round.number)),
            Some(_) => text!(words, "sampling.tray_latest"),
            None => text!(words, "sampling.tray"),
        };
        // Without the list of rounds, the tray gives its own count.
        let is_tallied = !look.shows("rounds") && (Phase::Counted..=Phase::Over).contains(&self.phase);
        let title = round.filter(|_| is_tallied).map_or(title, |round| {
            let tally = text!(words, "sampling.tally", dead = round.tally.dead, seen = round.tally.seen);
            format!("{}: {tally}", text!(words, "sampling.round", n = count(round.number)))
        });
        let room = self.tray_width - if is_tallied { 50.0 } else { 0.0 };
        self.picture.title("tray title", Spot::from(0.0, top - 11.0, room), &title);
        if let Some((_, index, _)) = frame.cycle.filter(|_| is_tallied) {
            let (class, verdict) = self.verdict(index);
            let spot = Spot::until(self.tray_width, top - 11.0, 48.0);
            self.picture.write("tray verdict", class, Font::Bold, spot, &verdict);
        }
        self.picture.panel("tray", "tray", (0.5, top), (self.tray_width - 0.5, top + TRAY_HEIGHT));

        let places = round.map_or(frame.rules.keys_per_round.min(frame.keys), |round| round.tally.seen);
        let room = self.tray_width - 10.0;
        let pitch_in = |rows: u32| {
            (room / f64::from(places.div_ceil(rows).max(1))).min((TRAY_HEIGHT - 4.0) / f64::from(rows)).min(22.0)
        };
        let roomiest = (1..=4).rev().max_by(|&a, &b| pitch_in(a).total_cmp(&pitch_in(b))).unwrap_or(1);
        let rows = if pitch_in(1) >= LEAST_PITCH_IN_ONE_ROW { 1 } else { roomiest };
        let (pitch, per_row) = (pitch_in(rows), places.div_ceil(rows).max(1) as usize);
        let place = |nth: usize| -> Point {
            let (column, row) = ((nth % per_row) as f64, (nth / per_row) as f64);
            (5.0 + pitch * (column + 0.5), top + TRAY_HEIGHT / 2.0 + pitch * (row + 0.5 - f64::from(rows) / 2.0))
        };

        let keys = round.map_or(&[][..], |round| &round.keys);
        let mut order: Vec<usize> = (0..keys.len()).collect();
        if self.phase != Phase::Gathered {
            order.sort_by_key(|&index| !keys[index].1);
        }
        for (nth, &index) in order.iter().enumerate() {
            let (key, is_dead) = &keys[index];
            // A classic round can draw one key twice.
            let is_repeat = keys[..index].iter().any(|(other, _)| other.id == key.id);
            let face =
                if *is_dead { Face::Dead } else { Face::of(key, frame.now_ms.min(key.deadline_ms.unwrap_or(0))) };
            let id = match self.phase {
                Phase::Gathered | Phase::Counted if !is_repeat => format!("key {}", key.id),
                Phase::Gathered | Phase::Counted => format!("repeat {index}"),
                Phase::Echo => format!("echo {nth}"),
                // The keys have left. A faint copy stays, so that the count can still be checked.
                _ => {
                    let copy = self.picture.glyph(format_args!("copy {nth}"), "copy", place(nth), pitch * 0.43, face);
                    copy.faded(COPY_OPACITY).during(0.5, 1.0);
                    continue;
                }
            };
            let mark = self.picture.glyph(id, "sampled", place(nth), pitch * 0.43, face);
            if self.phase == Phase::Gathered || round.is_some_and(|round| round.number > 1) {
                mark.in_turn(index, keys.len());
            }
            mark.enters_from = seat(key).map(|(at, _)| at).filter(|_| self.phase != Phase::Echo);
            if *is_dead {
                mark.falling();
            }
            self.picture.tell(
                name(&key.name),
                text!(words, if *is_dead { "sampling.fact_dead" } else { "sampling.fact_alive" }),
            );
        }
        if round.is_none() {
            for nth in 0..places as usize {
                self.picture.glyph(format_args!("place {nth}"), "vacant", place(nth), pitch * 0.38, Face::Blank);
            }
        }
        let first_seat = keys.first().filter(|_| self.phase == Phase::Gathered).and_then(|(key, _)| seat(key));
        if let Some(((x, y), radius)) = first_seat.filter(|_| look.session.reduces_motion) {
            let end = place(0).0.max(self.tray_width * if look.is_wide() { 0.45 } else { 0.7 });
            self.picture.arrow("trail", "trail", (x, y + radius), (end, top - 1.0), -8.0).during(0.0, 0.3);
        }

        if places > 0 {
            let tolerated = (0..=places)
                .take_while(|&dead| !frame.rules.calls_for_another_round(Tally { seen: places, dead }))
                .count()
                - 1;
            let x = 5.0 + pitch * tolerated as f64;
            // The dead fill the first row first, so the line is across that row alone.
            let end = if rows == 1 { top + TRAY_HEIGHT + 7.0 } else { place(0).1 + pitch / 2.0 };
            self.picture.line("limit", "limit", (x, top - 2.0), (x, end));
            let text = match frame.rules.algorithm {
                Algorithm::Modern => text!(words, "sampling.limit", percent = frame.rules.tolerated_dead_percent),
                Algorithm::Classic => text!(words, "sampling.limit_classic", keys = CLASSIC_TOLERATED_DEAD_KEYS),
            };
            let left = (x - 4.0).min(look.width - Font::Plain.width_of(&text)).max(0.0);
            self.picture.label(
                "limit label",
                "muted",
                Spot::from(left, top + TRAY_HEIGHT + 15.0, look.width - left),
                &text,
            );
        }
    }

    /// Whether another round followed this one, as a class and a word.
    fn verdict(&self, index: usize) -> (&'static str, String) {
        match self.frame.cycle.is_some_and(|(cycle, ..)| index + 1 == cycle.rounds.len()) {
            true => ("stop", text!(self.look.words, "sampling.row_stop")),
            false => ("dead", text!(self.look.words, "sampling.row_again")),
        }
    }

    /// The latest rounds with their verdicts, and the time that they took.
    fn rounds(&mut self, bottom: f64) {
        let (look, words) = (self.look, self.look.words);
        let (left, mut y, listed) =
            if look.is_wide() { (look.width - ROUNDS_WIDTH, self.tray_top - 11.0, 4) } else { (0.0, bottom - 27.0, 1) };
        let done = match self.frame.cycle {
            Some((cycle, index, phase)) => &cycle.rounds[..index + usize::from(phase >= Phase::Counted)],
            None => &[],
        };
        for (index, round) in done.iter().enumerate() {
            let tally = text!(words, "sampling.tally", dead = round.tally.dead, seen = round.tally.seen);
            let (class, verdict) = self.verdict(index);
            let number = text!(words, "sampling.round", n = count(round.number));
            self.picture.tell(&number, format!("{tally}, {verdict}"));
            if index + listed >= done.len() {
                let text = format!("{number}: {tally}");
                let right = self
                    .picture
                    .write(
                        format_args!("verdict {index}"),
                        class,
                        Font::Bold,
                        Spot::until(look.width, y, 48.0),
                        &verdict,
                    )
                    .bounds()
                    .0
                    .0;
                self.picture.label(
                    format_args!("tally {index}"),
                    "ink",
                    Spot::from(left, y, right - left - 2.0),
                    &text,
                );
                y += LINE;
            }
        }

        let (spent_ns, budget_ns) =
            (done.last().map_or(0, |round| round.spent_ns), u64::from(self.frame.rules.budget_us) * 1000);
        let is_used_up = self
            .frame
            .cycle
            .is_some_and(|(cycle, ..)| done.len() == cycle.rounds.len() && cycle.ending == Some(Ending::OutOfTime));
        let text =
            text!(words, "sampling.time", spent = words.modelled_ms(spent_ns), budget = words.modelled_ms(budget_ns));
        let (y, class) = (bottom - 7.0, if is_used_up { "dead" } else { "muted" });
        let track =
            self.picture.label("time", class, Spot::from(left, y, look.width - left - 24.0), &text).bounds().1.0 + 6.0;
        let used = (spent_ns as f64 / budget_ns as f64).min(1.0) * (look.width - track);
        self.picture.panel("budget", "track", (track, y - 3.0), (look.width, y + 3.0));
        self.picture.panel(
            "spent",
            if is_used_up { "over" } else { "left" },
            (track, y - 3.0),
            (track + used, y + 3.0),
        );
        self.picture.tell(text!(words, "sampling.fact_time"), text);
    }
}
