//! Play: turning real time into virtual time.

/// Virtual seconds for each real one.
pub const SPEEDS: [f64; 7] = [0.01, 0.1, 1.0, 10.0, 60.0, 600.0, 3600.0];
const NORMAL_SPEED: usize = 2;
/// After a longer gap, such as a hidden tab, play carries on rather than catching up.
const LONGEST_FRAME_MS: f64 = 250.0;
/// The real speed is measured over this long, and shown if it is under this share of the chosen one.
const MEASURED_MS: f64 = 1000.0;
const KEEPING_UP: f64 = 0.85;

pub struct Player {
    /// An index into `SPEEDS`.
    pub speed: usize,
    /// The virtual time played since the console last showed it.
    pub stretch_us: i64,
    pub is_visible: bool,
    /// Set while the browser cannot keep up. Then the clock runs slower; no event is skipped.
    pub real_speed: Option<f64>,
    last_frame_ms: Option<f64>,
    /// The real and the virtual time at which the present measurement began.
    measured_from: Option<(f64, i64)>,
}

impl Default for Player {
    fn default() -> Self {
        Self {
            speed: NORMAL_SPEED,
            stretch_us: 0,
            is_visible: true,
            real_speed: None,
            last_frame_ms: None,
            measured_from: None,
        }
    }
}

impl Player {
    pub fn is_playing(&self) -> bool {
        self.last_frame_ms.is_some()
    }

    pub fn play(&mut self, real_ms: f64) {
        self.last_frame_ms = Some(real_ms);
        self.set_speed(self.speed);
    }

    pub fn pause(&mut self) {
        self.last_frame_ms = None;
        self.set_speed(self.speed);
    }

    pub fn set_speed(&mut self, speed: usize) {
        (self.speed, self.real_speed, self.measured_from) = (speed, None, None);
    }

    /// Call it on each frame, before `due_us`.
    pub fn measure(&mut self, real_ms: f64, now_us: i64) {
        // A gap as long as a measurement means that nobody was watching.
        if !self.is_visible || self.last_frame_ms.is_none_or(|last_ms| real_ms - last_ms > MEASURED_MS) {
            return self.set_speed(self.speed);
        }
        let (from_ms, from_us) = *self.measured_from.get_or_insert((real_ms, now_us));
        if real_ms - from_ms >= MEASURED_MS {
            let speed = (now_us - from_us) as f64 / 1000.0 / (real_ms - from_ms);
            self.real_speed = (speed < KEEPING_UP * SPEEDS[self.speed]).then_some(speed);
            self.measured_from = Some((real_ms, now_us));
        }
    }

    /// The virtual time that has come due since this was last asked.
    pub fn due_us(&mut self, real_ms: f64) -> Option<i64> {
        let passed_ms = real_ms - self.last_frame_ms.filter(|_| self.is_visible)?;
        self.last_frame_ms = Some(real_ms);
        Some((passed_ms.min(LONGEST_FRAME_MS) * 1000.0 * SPEEDS[self.speed]) as i64)
    }
}
