//! Where everything goes. Requests run from left to right on a wide stage, and downwards on a narrow one.

use crate::scene::Look;
use crate::scene::mark::Point;
use crate::scene::picture::Spot;

/// From one waiting dot to the next.
const WIDE_PITCH: f64 = 10.0;
const NARROW_PITCH: f64 = 9.0;
const SCORE_HEIGHT: f64 = 58.0;

#[derive(Clone, Copy)]
pub struct Frame {
    pub from: Point,
    pub to: Point,
}

#[derive(Clone, Copy)]
pub struct Wire {
    pub from: Point,
    pub to: Point,
    pub label: Spot,
}

/// A place where dots wait, so many abreast.
#[derive(Clone, Copy)]
pub struct Pen {
    front: Point,
    across: Point,
    back: Point,
    abreast: usize,
    deep: usize,
    pub label: Spot,
}

pub struct Plan {
    pub is_wide: bool,
    pub height: f64,
    pub radius: f64,
    /// How long a dot takes over a wire. It is for the eye: the real trip is far shorter.
    pub travel_us: i64,
    pub clients: Frame,
    pub redis: Frame,
    pub database: Frame,
    pub requests: Wire,
    pub answers: Wire,
    pub queries: Wire,
    pub refills: Wire,
    pub at_thread: Pen,
    pub at_lock: Pen,
    pub at_database: Pen,
    pub gave_up: Pen,
    pub score_top: f64,
}

impl Frame {
    pub fn middle(self) -> Point {
        (self.from.0.midpoint(self.to.0), self.from.1.midpoint(self.to.1))
    }

    pub fn width(self) -> f64 {
        self.to.0 - self.from.0
    }
}

impl Wire {
    pub fn at(self, share: f64) -> Point {
        (self.from.0 + (self.to.0 - self.from.0) * share, self.from.1 + (self.to.1 - self.from.1) * share)
    }
}

impl Pen {
    pub fn room(self) -> u64 {
        (self.abreast * self.deep) as u64
    }

    /// The same for so many dots that ride the middle of a level wire.
    pub fn astride(self, wire: Wire, dots: usize) -> Self {
        let (abreast, (x, y)) = (self.abreast.min(dots), wire.at(0.5));
        let (across, back) = ((abreast - 1) as f64 / 2.0, (dots.div_ceil(abreast) - 1) as f64 / 2.0);
        let front = (x - back * self.back.0, y - across * self.across.1);
        Self { front, abreast, label: Spot::around(x, front.1 - 17.0, self.label.room()), ..self }
    }

    /// Two opposite corners of a box round its first dots.
    pub fn around(self, dots: usize, margin: f64) -> (Point, Point) {
        let last_row = (dots - 1) / self.abreast * self.abreast;
        let (one, other) = (self.place(0), self.place(last_row + self.abreast.min(dots) - 1));
        (
            (one.0.min(other.0) - margin, one.1.min(other.1) - margin),
            (one.0.max(other.0) + margin, one.1.max(other.1) + margin),
        )
    }

    pub fn place(self, nth: usize) -> Point {
        let (across, back) = ((nth % self.abreast) as f64, (nth / self.abreast) as f64);
        (
            self.front.0 + across * self.across.0 + back * self.back.0,
            self.front.1 + across * self.across.1 + back * self.back.1,
        )
    }
}

impl Plan {
    pub fn of(look: Look) -> Self {
        let mut plan = if look.is_wide() { Self::wide(look) } else { Self::narrow(look) };
        plan.height = plan.score_top + if look.shows("score") { SCORE_HEIGHT } else { 0.0 };
        plan
    }

    /// On a narrow stage, a pen whose neighbour is empty has the whole line for its label.
    pub fn beside(&self, mut pen: Pen, neighbours: u64) -> Pen {
        if !self.is_wide && neighbours == 0 {
            pen.label = pen.label.with_room(self.redis.width() - 60.0);
        }
        pen
    }

    fn wide(look: Look) -> Self {
        let (width, top, bottom, upper, lower) = (look.width, 22.0, 180.0, 74.0, 168.0);
        let (clients_end, redis_width, database_start) = (38.0, 136.0, width - 48.0);
        let redis_start = match look.shows("database") {
            true => (clients_end + (database_start - clients_end - redis_width) * 0.46).round(),
            false => width - redis_width - 1.0,
        };
        let redis_end = redis_start + redis_width;
        let frame = |left, right| Frame { from: (left, top), to: (right, bottom) };
        let wire = |from: f64, to: f64, y: f64, label_y: f64| Wire {
            from: (from, y),
            to: (to, y),
            label: Spot::around(from.midpoint(to), label_y, (to - from).abs() - 8.0),
        };
        let pen = |start: f64, end: f64, y: f64, abreast: usize| Pen {
            front: (end - 10.0, y),
            across: (0.0, WIDE_PITCH),
            back: (-WIDE_PITCH, 0.0),
            abreast,
            deep: ((end - start - 16.0) / WIDE_PITCH).clamp(1.0, 24.0) as usize,
            label: Spot::until(end - 6.0, y - 16.0, end - start - 8.0),
        };
        Self {
            is_wide: true,
            height: 0.0,
            radius: 4.2,
            travel_us: 700_000,
            clients: frame(0.0, clients_end),
            redis: frame(redis_start, redis_end),
            database: frame(database_start, width - 1.0),
            requests: wire(clients_end, redis_start, upper, upper - 16.0),
            answers: wire(redis_start, clients_end, lower, lower + 16.0),
            queries: wire(redis_end, database_start, upper, upper - 16.0),
            refills: wire(database_start, redis_end, lower, lower + 16.0),
            at_thread: pen(clients_end, redis_start, upper - 2.5 * WIDE_PITCH, 6),
            at_lock: pen(clients_end, redis_start, 126.0, 4),
            at_database: pen(redis_end, database_start, upper - 2.5 * WIDE_PITCH, 6),
            gave_up: pen(redis_end, database_start, 132.0, 3),
            score_top: look.height() - SCORE_HEIGHT,
        }
    }

    fn narrow(look: Look) -> Self {
        let (width, clients_end, redis_start, redis_end, database_start) = (look.width, 20.0, 86.0, 142.0, 220.0);
        let (down, up, has_database) = (14.0, width - 14.0, look.shows("database"));
        let frame = |top, bottom| Frame { from: (1.0, top), to: (width - 1.0, bottom) };
        let wire = |x: f64, from: f64, to: f64| {
            let (y, room) = (from.midpoint(to), width / 2.0 - 28.0);
            let label = if x == down { Spot::from(x + 12.0, y, room) } else { Spot::until(x - 12.0, y, room) };
            Wire { from: (x, from), to: (x, to), label }
        };
        // The left pen of a pair starts beside the wire that leads down, and the right one beside the wire that leads up.
        let pen = |is_left: bool, share: f64, top: f64, bottom: f64| {
            let room = ((width - 60.0) * share).min(24.0 * NARROW_PITCH);
            let (x, sign) = if is_left { (down + 12.0, 1.0) } else { (up - 12.0, -1.0) };
            Pen {
                front: (x + sign * 4.0, bottom - 8.0),
                across: (sign * NARROW_PITCH, 0.0),
                back: (0.0, -NARROW_PITCH),
                abreast: (room / NARROW_PITCH) as usize,
                deep: ((bottom - top - 21.0) / NARROW_PITCH) as usize,
                label: if is_left { Spot::from(x, top + 9.0, room) } else { Spot::until(x, top + 9.0, room) },
            }
        };
        Self {
            is_wide: false,
            height: 0.0,
            radius: 3.8,
            travel_us: 400_000,
            clients: frame(0.0, clients_end),
            redis: frame(redis_start, redis_end),
            database: frame(database_start, database_start + 26.0),
            requests: wire(down, clients_end, redis_start),
            answers: wire(up, redis_start, clients_end),
            queries: wire(down, redis_end, database_start),
            refills: wire(up, database_start, redis_end),
            at_thread: pen(true, 0.46, clients_end, redis_start),
            at_lock: pen(false, 0.54, clients_end, redis_start),
            at_database: pen(true, 0.6, redis_end, database_start),
            gave_up: pen(false, 0.4, redis_end, database_start),
            score_top: if has_database { look.height() - SCORE_HEIGHT } else { redis_end + 6.0 },
        }
    }
}
