//! What a figure has to tell about the latest line: a few beats, and what to press next.

use super::picture::Picture;
use super::words::Sentence;
use crate::engine::Version;
use crate::session::{Action, Cue};

/// Time to read a caption: so much a character, within these bounds.
const READING_MS: f64 = 28.0;
const REST_MS: (f64, f64) = (1100.0, 4200.0);
/// A reader who has met a caption before needs only to see its new numbers.
const FAMILIAR_REST_MS: f64 = 900.0;

pub struct Story<'a> {
    /// Never empty. The last shows the server as it is now.
    pub beats: Vec<Beat<'a>>,
    /// The next thing worth watching.
    pub action: (String, Action),
    /// Whether that can be pressed again and again, so that Pause should not take its place.
    pub is_repeatable: bool,
    pub aside: Aside,
}

/// What stands beside the primary button.
pub enum Aside {
    /// At most two.
    Buttons(Vec<(String, Action)>),
    /// For a whole number among Redis's settings.
    Slider { label: String, setting: &'static str, value: u32, range: (u32, u32) },
}

pub struct Beat<'a> {
    pub cue: Cue,
    pub caption: Sentence,
    pub pace: Pace,
    /// The line of the figure's [`Listing`] that is at work, and the numbers to put beside its lines.
    pub lit: Option<usize>,
    pub values: Vec<(usize, String)>,
    /// Only the beat on show is ever drawn.
    draw: Box<dyn Fn() -> Picture + 'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Full,
    /// Many marks move, one after another.
    Sweep,
    /// For a round or a victim after the first.
    Brisk,
    Rush,
}

/// A figure's algorithm in a few lines of our own words, for the panel "Inside Redis".
pub struct Listing {
    /// The function and the file of Redis that it answers to.
    pub function: fn(Version) -> &'static str,
    /// Our own file, under `src/engine`.
    pub source: fn(Version) -> &'static str,
    /// The keys of its lines' texts, each with its depth.
    pub lines: &'static [(usize, &'static str)],
}

impl Pace {
    /// The further into a long series, the quicker.
    pub fn of_repeat(nth: usize) -> Self {
        if nth < 4 { Self::Brisk } else { Self::Rush }
    }
}

impl Beat<'_> {
    pub fn picture(&self) -> Picture {
        (self.draw)()
    }

    pub fn motion_ms(&self) -> f64 {
        match self.pace {
            Pace::Full => 600.0,
            Pace::Sweep => 1500.0,
            Pace::Brisk => 900.0,
            Pace::Rush => 250.0,
        }
    }

    pub fn rest_ms(&self, is_familiar: bool) -> f64 {
        match self.pace {
            Pace::Rush => 60.0,
            _ if is_familiar => FAMILIAR_REST_MS,
            _ => (self.caption.text().chars().count() as f64 * READING_MS).clamp(REST_MS.0, REST_MS.1),
        }
    }

    pub fn paced(&mut self, pace: Pace) -> &mut Self {
        self.pace = pace;
        self
    }

    pub fn lighting(&mut self, line: usize) -> &mut Self {
        self.lit = Some(line);
        self
    }

    pub fn with(&mut self, line: usize, value: impl ToString) -> &mut Self {
        self.values.push((line, value.to_string()));
        self
    }
}

/// Beats in the making.
#[derive(Default)]
pub struct Beats<'a> {
    list: Vec<Beat<'a>>,
    next: Cue,
}

impl<'a> Beats<'a> {
    /// The beats that follow are about this round or victim, counted from 0.
    pub fn begin_step(&mut self, step: usize) {
        self.next = self.next.max(Cue { step, part: 0 });
    }

    pub fn add(&mut self, caption: Sentence, draw: impl Fn() -> Picture + 'a) -> &mut Beat<'a> {
        let (cue, index) = (self.next, self.list.len());
        self.next.part += 1;
        self.list.push(Beat { cue, caption, pace: Pace::Full, lit: None, values: Vec::new(), draw: Box::new(draw) });
        &mut self.list[index]
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn offering(self, action: (String, Action), aside: Aside) -> Story<'a> {
        Story { beats: self.list, action, is_repeatable: false, aside }
    }
}

impl Story<'_> {
    /// Leaves only the picture of the present, under another caption.
    pub fn overrule(&mut self, caption: Sentence) {
        self.beats.drain(..self.beats.len() - 1);
        (self.beats[0].caption, self.beats[0].lit) = (caption, None);
    }

    /// The beat that is on show at a cue.
    pub fn index_at(&self, cue: Cue) -> usize {
        self.beats.partition_point(|beat| beat.cue <= cue).saturating_sub(1)
    }
}
