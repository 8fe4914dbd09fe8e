//! Play: turning real time into virtual time.

/// Virtual seconds for each real one.
pub const SPEEDS: [f64; 7] = [0.01, 0.1, 1.0, 10.0, 60.0, 600.0, 3600.0];
const NORMAL_SPEED: usize = 2;
/// After a longer gap, such as a hidden tab, play carries on rather than catching up.
const LONGEST_FRAME_MS: f64 = 250.0;

pub struct Player {
    /// An index into `SPEEDS`.
    pub speed: usize,
    /// The virtual time played since the console last showed it.
    pub stretch_us: i64,
    pub is_visible: bool,
    last_frame_ms: Option<f64>,
}

impl Default for Player {
    fn default() -> Self {
        Self { speed: NORMAL_SPEED, stretch_us: 0, is_visible: true, last_frame_ms: None }
    }
}

impl Player {
    pub fn is_playing(&self) -> bool {
        self.last_frame_ms.is_some()
    }

    pub fn wants_frames(&self) -> bool {
        self.is_playing() && self.is_visible
    }

    pub fn play(&mut self, real_ms: f64) {
        self.last_frame_ms = Some(real_ms);
    }

    pub fn pause(&mut self) {
        self.last_frame_ms = None;
    }

    /// The virtual time that has come due since this was last asked.
    pub fn due_us(&mut self, real_ms: f64) -> Option<i64> {
        let passed_ms = real_ms - self.last_frame_ms.filter(|_| self.is_visible)?;
        self.last_frame_ms = Some(real_ms);
        Some((passed_ms.min(LONGEST_FRAME_MS) * 1000.0 * SPEEDS[self.speed]) as i64)
    }
}
