//! How far each figure has got in telling the latest line.
//!
//! The line has already run whole. Going from beat to beat moves a view, and is no part of the script.

use super::{Figure, Subject};

/// A place in a story, whatever beats the figure makes of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cue {
    /// The round of a cycle or the victim of a pass, from 0.
    pub step: usize,
    pub part: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playhead {
    pub cue: Cue,
    /// Whether it moves on by itself.
    pub is_running: bool,
}

impl Playhead {
    /// At rest on the last beat, which shows the present.
    pub const OVER: Self = Self::after_step(u32::MAX as usize);

    /// At rest on the last beat of a round or a victim.
    pub const fn after_step(step: usize) -> Self {
        Self { cue: Cue { step, part: usize::MAX }, is_running: false }
    }
}

#[derive(Clone, Default)]
pub struct Playheads {
    /// Counts the lines, so that a new story can be told from an old one at the same cue.
    pub take: u64,
    /// The reader has come here from another moment, so there is nothing to glide from.
    pub has_jumped: bool,
    /// An example's trial keeps its result back until the reader does something.
    pub awaits_press: bool,
    /// What the latest line has given the figures to tell.
    news: Vec<Subject>,
    runs_by_itself: bool,
    moved: Vec<(Figure, Playhead)>,
}

impl Playheads {
    pub fn of(&self, figure: Figure) -> Playhead {
        let start = Playhead { cue: Cue::default(), is_running: self.runs_by_itself };
        let unmoved = if self.news.contains(&figure.subject) { start } else { Playhead::OVER };
        self.moved.iter().find(|(moved, _)| *moved == figure).map_or(unmoved, |&(_, playhead)| playhead)
    }

    pub(super) fn set(&mut self, figure: Figure, playhead: Playhead) {
        self.moved.retain(|(moved, _)| *moved != figure);
        self.moved.push((figure, playhead));
        self.has_jumped = false;
    }

    /// Cuts the old stories short. The figures that have news start a new one.
    pub(super) fn begin(&mut self, news: Vec<Subject>, runs_by_itself: bool) {
        *self = Self { take: self.take + 1, news, runs_by_itself, ..Self::default() };
    }

    pub(super) fn jump_to_end(&mut self) {
        self.begin(Vec::new(), false);
        self.has_jumped = true;
    }
}
