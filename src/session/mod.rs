//! What one reader is doing: the run, Undo, Play and the selection. [`Session::apply`] is the one place where that changes.
//!
//! It drives a [`Run`], and is told the real time by its caller. It knows nothing of Yew or the DOM.

mod figure;
mod flow;
mod lesson;
mod live;
mod log;
pub mod pairs;
mod player;
mod playheads;
mod steps;
mod telling;
mod travel;
mod trials;
mod vantage;
mod variants;
mod versions;
mod views;
mod work;

pub use figure::{About, Figure, Subject, Trial};
pub use flow::{FlowView, Score};
pub use lesson::Lesson;
pub use live::Live;
pub use log::{Entry, Log, Printed, Reload, Retry, Source};
pub use player::{Player, SPEEDS};
pub use playheads::{Cue, Playhead, Playheads};
pub use steps::Steps;
pub use travel::Opening;
pub use trials::{Stage, TrialAction, Trials};
pub use vantage::Vantage;
pub use variants::Variants;
pub use views::Views;

use crate::engine::{Bytes, Version};
use crate::lab::newer::version_line;
use crate::lab::{Lab, Run, Script};
use crate::sim::World;
use std::collections::BTreeMap;
use std::rc::Rc;
use travel::Future;
use work::Work;

#[derive(Clone)]
pub enum Action {
    /// A line from the console.
    Type(String),
    Load(Rc<str>),
    /// Takes a loaded text back, and runs it again as its report offered to.
    Reload(Rc<Reload>, Retry),
    /// Lines from a control.
    Run(Vec<String>),
    /// The same from an author's button, which may have comments.
    RunText(Rc<str>),
    /// The values of an author's inputs, by name.
    SetValues(BTreeMap<String, String>),
    /// Runs the next of an author's steps, or with false, takes the last one back.
    Step(Steps, bool),
    Open(Box<Opening>),
    /// Replays the run on that server.
    SetVersion(Version),
    Show(Figure),
    Select(Option<Bytes>),
    /// Shows a key in a figure. Unlike `Show`, it keeps even an example's run, which becomes the learner's own.
    Follow(Figure, Bytes),
    /// Goes to a beat of a figure's story.
    Cue(Figure, Playhead),
    /// Plays a story from its start.
    Retell(Subject),
    /// Lifts the fog from the keys that Redis has not looked at.
    ShowTruth(bool),
    /// The names of the series to chart. With none, a figure picks its own.
    SetSeries(Rc<str>),
    /// One of the timeline's choices of how far back to show.
    SetSpan(usize),
    /// The bucket of the timeline to read out, or with None, the latest.
    Point(Option<usize>),
    Trial(TrialAction),
    Play(bool),
    /// Play that a link or an author asked for, which leaves an example an example.
    Autoplay,
    SetSpeed(usize),
    SetVisible(bool),
    /// Changes one option in the traffic form.
    DraftTraffic(usize, String),
    Stop,
    Undo,
    /// A card has no Undo, so it need not keep the memory that going back would take.
    ForgoUndo,
    Reset,
    /// Goes to a stop of the scrubber.
    Scrub(usize),
    SetPresenting(bool),
    /// Goes one line on, or with false, one back.
    Present(bool),
    /// Whether new stories wait at their first beat for the presenter.
    HoldBeats(bool),
    /// Makes the run that has just been opened follow a live one.
    BeginLive {
        may_type: bool,
        is_clock_paused: bool,
    },
    /// That run's next lines, each with its end.
    Hear(Rc<str>),
}

impl Action {
    pub fn open(opening: Opening) -> Self {
        Self::Open(Box::new(opening))
    }

    pub fn line(line: impl Into<String>) -> Self {
        Self::Run(vec![line.into()])
    }
}

/// The page's side of a moment in the run. Undo brings it back along with the world.
#[derive(Clone)]
pub struct Page {
    pub opening: Opening,
    /// The script when the opening's lines had run.
    opened: Script,
    /// The learner has done something, so changing figure must not replace the run.
    pub is_own: bool,
    /// Stop was pressed while the opening's lines ran.
    pub is_cut_short: bool,
    /// Nothing has been done since the opening.
    pub is_fresh: bool,
    /// The latest action was one of an author's steps.
    is_at_step: bool,
    /// The end of the opening's lines, while it waits its turn.
    last_wait: Option<String>,
    pub figure: Figure,
    pub selected: Option<Bytes>,
    /// The reader has chosen that key since the last line, and not merely named it in one.
    pub has_picked: bool,
    /// The reader has let go of it, to see all the keys.
    pub shows_all_keys: bool,
    pub series: Rc<str>,
    pub log: Log,
    pub views: Views,
    pub playheads: Playheads,
    pub shows_truth: bool,
    pub variants: Variants,
    /// What was wrong with the opening's lines.
    pub problems: Rc<[(usize, String, String)]>,
    /// A presenter's lines that an improvised command has cut off from the run, last first.
    postponed: Vec<String>,
}

impl Page {
    fn new(opening: Opening) -> Self {
        Self {
            is_own: !opening.is_example,
            is_cut_short: false,
            // A lesson is presented from where its set-up ends.
            is_fresh: opening.lesson.is_none(),
            is_at_step: false,
            last_wait: None,
            figure: opening.figure,
            selected: opening.key.clone(),
            has_picked: false,
            shows_all_keys: false,
            series: opening.series.clone(),
            variants: Variants::new(&opening.variants),
            opened: opening.start.clone(),
            opening,
            log: Log::default(),
            views: Views::default(),
            playheads: Playheads::default(),
            shows_truth: false,
            problems: Rc::default(),
            postponed: Vec::new(),
        }
    }
}

pub struct Session {
    run: Run,
    pub page: Page,
    pub player: Player,
    pub trials: Trials,
    pub is_presenting: bool,
    /// Stories wait for the reader at each beat, and Play does not slow down for them.
    pub reduces_motion: bool,
    holds_beats: bool,
    /// The scenes that are on the page, once for each time that they are.
    watched: Vec<Figure>,
    pub span: usize,
    pub pointer: Option<usize>,
    /// What has been entered in the traffic form. It is no part of the run until its line is.
    pub traffic_draft: BTreeMap<usize, String>,
    values: BTreeMap<String, String>,
    taken: Vec<steps::Taken>,
    has_undo: bool,
    undo: Vec<(Script, Page)>,
    /// Set while the learner looks at an earlier moment.
    future: Option<Future>,
    /// Where a replay is heading. Until it arrives, the run holds only the start of this.
    destination: Option<Script>,
    work: Work,
    live: Option<Live>,
}

impl Session {
    /// An empty server, in a figure.
    pub fn new(figure: Figure) -> Self {
        Self {
            run: Run::new(Lab::default()),
            page: Page::new(Opening::empty(figure)),
            player: Player::default(),
            trials: Trials::default(),
            is_presenting: false,
            reduces_motion: false,
            holds_beats: false,
            watched: Vec::new(),
            span: 0,
            pointer: None,
            traffic_draft: BTreeMap::new(),
            values: BTreeMap::new(),
            taken: Vec::new(),
            has_undo: true,
            undo: Vec::new(),
            future: None,
            destination: None,
            work: Work::default(),
            live: None,
        }
    }

    pub fn lab(&self) -> &Lab {
        self.run.lab()
    }

    pub fn world(&self) -> &World {
        self.lab().world()
    }

    /// Virtual time since the run began.
    pub fn elapsed_ms(&self) -> i64 {
        self.lab().now_ms() - self.lab().script().options().start_ms
    }

    /// The lines that an action brings to a run that is open, if it brings any.
    pub fn lines_of(&self, action: &Action) -> Option<String> {
        match action {
            Action::Type(text) | Action::Trial(TrialAction::Edit(_, text)) => Some(text.clone()),
            Action::Trial(TrialAction::Pair(pair)) if *pair < pairs::ALL.len() => Some(pairs::texts(*pair).join("\n")),
            Action::Load(text) => Some(text.to_string()),
            Action::Reload(_, Retry::On(version)) => Some(version_line(*version)),
            Action::Run(lines) => Some(lines.join("\n")),
            Action::RunText(text) => Some(self.filled_in(text)),
            Action::Step(steps, _) => Some(steps.iter().map(|step| self.filled_in(&step.line) + "\n").collect()),
            _ => None,
        }
    }

    pub fn apply(&mut self, action: Action, real_ms: f64) {
        self.note_real_time(real_ms);
        let Some(action) = self.divert(action, real_ms) else { return };
        match action {
            Action::BeginLive { may_type, is_clock_paused } => self.begin_following(may_type, is_clock_paused, real_ms),
            Action::Hear(lines) => self.hear(lines),
            Action::Type(line) => {
                self.begin_action();
                self.enqueue(line, Source::Typed);
            }
            Action::Load(text) => {
                self.begin_action();
                self.load(text, Source::Typed);
            }
            Action::Reload(reload, retry) => self.reload(&reload, retry),
            Action::Run(lines) => {
                self.begin_action();
                lines.into_iter().for_each(|line| self.enqueue(line, Source::Control));
            }
            Action::RunText(text) => {
                self.begin_action();
                self.load(self.filled_in(&text).into(), Source::Control);
            }
            Action::SetValues(values) => self.values = values,
            Action::Step(steps, true) => self.take_step(steps),
            Action::Step(steps, false) => self.take_step_back(&steps),
            Action::Open(opening) => {
                self.open(*opening);
                // A replay's pass marks would not describe the run before it.
                if self.lesson().is_some() {
                    self.undo.clear();
                }
            }
            Action::Reset => self.reset(),
            Action::SetVersion(version) => self.replay_on(version),
            Action::Show(figure) if self.page.is_own || self.page.figure == figure => {
                self.page.figure = figure;
                self.page.playheads.jump_to_end();
            }
            Action::Show(figure) => self.open(self.example(figure)),
            Action::Follow(figure, key) => {
                (self.page.figure, self.page.selected, self.page.is_own) = (figure, Some(key), true)
            }
            Action::Select(key) => {
                (self.page.has_picked, self.page.shows_all_keys) = (key.is_some(), key.is_none());
                (self.page.selected, self.page.playheads.has_jumped) = (key, false);
            }
            Action::Retell(subject) => {
                self.page.has_picked = false;
                self.page.playheads.begin(vec![subject], self.plays_by_itself());
            }
            Action::Cue(figure, playhead) => self.cue(figure, playhead, real_ms),
            Action::ShowTruth(shows) => (self.page.shows_truth, self.page.playheads.has_jumped) = (shows, false),
            Action::SetSeries(names) => self.page.series = names,
            Action::SetSpan(span) => (self.span, self.pointer) = (span, None),
            Action::Point(bucket) => (self.pointer, self.page.playheads.has_jumped) = (bucket, true),
            Action::Trial(action) => {
                self.page.is_own |= matches!(action, TrialAction::Edit(..) | TrialAction::SetAlone(_));
                self.apply_to_trials(action);
            }
            Action::Autoplay => {
                let was_own = self.page.is_own;
                self.apply(Action::Play(true), real_ms);
                self.page.is_own = was_own;
            }
            Action::Play(true) => {
                self.begin_action();
                self.page.views.begin_play();
                self.player.play(real_ms);
            }
            Action::Play(false) => self.pause(),
            Action::SetSpeed(speed) => self.player.set_speed(speed),
            Action::SetVisible(is_visible) => self.player.is_visible = is_visible,
            Action::Stop => {
                self.keep_destination();
                self.stop();
                self.pause();
            }
            Action::DraftTraffic(option, value) => _ = self.traffic_draft.insert(option, value),
            Action::Undo => self.undo(),
            Action::ForgoUndo => (self.has_undo, self.undo) = (false, Vec::new()),
            Action::Scrub(stop) => self.scrub(stop),
            Action::SetPresenting(is_presenting) => self.set_presenting(is_presenting),
            Action::HoldBeats(holds) => self.holds_beats = holds,
            Action::Present(forward) => self.present(forward),
        }
    }
}
