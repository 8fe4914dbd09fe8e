//! Everything the page knows about one run, and the one place where it changes.

mod log;
mod player;
mod views;

pub use log::{Entry, Log, Source};
pub use player::{Player, SPEEDS};
pub use views::{Replay, Views};

use super::Figure;
use crate::engine::{Bytes, commands};
use crate::lab::{Lab, Outcome, Run, Script, Status, advance_line, cli};
use crate::sim::World;
use std::collections::VecDeque;
use std::rc::Rc;

const UNDO_STEPS: usize = 200;
/// Work that is over sooner needs no progress bar.
const PROGRESS_AFTER_MS: f64 = 150.0;
/// In a longer queue, the script is copied out once a slice rather than once a line.
const SHORT_QUEUE: usize = 32;

#[derive(Clone)]
pub enum Action {
    /// Lines from the console. They make the run the learner's own.
    Type(Vec<String>),
    /// Lines from a control.
    Run(Vec<String>),
    Open(Opening),
    Show(Figure),
    Select(Option<Bytes>),
    /// Moves a figure's view through the cycle or pass that it shows, or with None, to the present.
    View(Figure, Option<usize>),
    Play(bool),
    SetSpeed(usize),
    Stop,
    Undo,
    Reset,
}

impl Action {
    pub fn line(line: impl Into<String>) -> Self {
        Self::Run(vec![line.into()])
    }
}

/// Where a run starts, and where Reset takes it.
#[derive(Clone)]
pub struct Opening {
    /// An empty server with the run's seed and start time.
    pub start: Script,
    pub lines: Rc<[String]>,
    /// The figure whose example this is.
    pub example: Option<Figure>,
}

impl Opening {
    pub fn empty() -> Self {
        Self { start: Lab::default().script().clone(), lines: Rc::default(), example: None }
    }

    pub fn example(figure: Figure) -> Self {
        Self {
            lines: figure.example().iter().map(|&line| line.to_owned()).collect(),
            example: Some(figure),
            ..Self::empty()
        }
    }
}

/// The page's side of a moment in the run. Undo brings it back along with the world.
#[derive(Clone)]
pub struct Scene {
    pub opening: Opening,
    /// The learner has typed, so changing figure must not replace the run.
    pub is_own: bool,
    pub figure: Figure,
    pub selected: Option<Bytes>,
    pub log: Log,
    pub views: Views,
}

pub struct Session {
    run: Run,
    pub scene: Scene,
    pub player: Player,
    undo: Vec<(Script, Scene)>,
    /// Who asked for each queued line. Replayed lines are not here.
    sources: VecDeque<Source>,
    /// The prompt and the clock when the line in front began.
    prompt: String,
    line_start_us: i64,
    busy_since_ms: f64,
    real_ms: f64,
}

impl Default for Session {
    fn default() -> Self {
        let (opening, figure) = (Opening::empty(), Figure::Dicts);
        Self {
            run: Run::new(Lab::default()),
            scene: Scene {
                opening,
                is_own: false,
                figure,
                selected: None,
                log: Log::default(),
                views: Views::default(),
            },
            player: Player::default(),
            undo: Vec::new(),
            sources: VecDeque::new(),
            prompt: String::new(),
            line_start_us: 0,
            busy_since_ms: 0.0,
            real_ms: 0.0,
        }
    }
}

impl Session {
    pub fn lab(&self) -> &Lab {
        self.run.lab()
    }

    pub fn world(&self) -> &World {
        self.lab().world()
    }

    /// Virtual time since the run began.
    pub fn elapsed_ms(&self, at_us: i64) -> i64 {
        at_us / 1000 - self.lab().script().options().start_ms
    }

    pub fn is_busy(&self) -> bool {
        self.run.is_busy()
    }

    pub fn current_line(&self) -> Option<&str> {
        self.run.current_line()
    }

    /// From 0 to 1, once work has gone on long enough to notice.
    pub fn progress(&self) -> Option<f64> {
        (self.is_busy() && self.real_ms - self.busy_since_ms > PROGRESS_AFTER_MS).then(|| self.run.progress())
    }

    pub fn can_undo(&self) -> bool {
        self.undo.iter().any(|(script, _)| self.is_busy() || script != self.lab().script())
    }

    pub fn apply(&mut self, action: Action, real_ms: f64) {
        self.real_ms = real_ms;
        if !self.is_busy() {
            self.busy_since_ms = real_ms;
        }
        match action {
            Action::Type(lines) => {
                self.begin(lines, Source::Typed);
                self.scene.is_own = true;
            }
            Action::Run(lines) => self.begin(lines, Source::Control),
            Action::Open(opening) => self.open(opening),
            Action::Reset => self.open(self.scene.opening.clone()),
            Action::Show(figure) if self.scene.is_own || self.scene.figure == figure => self.scene.figure = figure,
            Action::Show(figure) => self.open(Opening::example(figure)),
            Action::Select(key) => self.scene.selected = key,
            Action::View(figure, step) => self.scene.views.go_to(figure, step, real_ms),
            Action::Play(true) => {
                self.remember();
                self.player.play(real_ms);
            }
            Action::Play(false) => self.pause(),
            Action::SetSpeed(speed) => self.player.speed = speed,
            Action::Stop => {
                self.stop();
                self.pause();
            }
            Action::Undo => self.undo(),
        }
    }

    /// Lets play move on by the real time since the last frame.
    pub fn frame(&mut self, real_ms: f64) {
        self.real_ms = real_ms;
        if let Some(us) = self.player.due_us(real_ms).filter(|_| !self.is_busy()) {
            self.busy_since_ms = real_ms;
            self.enqueue(advance_line(us), Source::Play);
        }
    }

    /// Does a little of the queued work. Returns whether it is worth copying the script out now.
    pub fn resume(&mut self, work: u64, real_ms: f64) -> bool {
        self.real_ms = real_ms;
        let status = self.run.resume(work);
        self.absorb(status) && self.sources.len() < SHORT_QUEUE
    }

    fn begin(&mut self, lines: Vec<String>, source: Source) {
        self.end_played_stretch();
        self.remember();
        self.scene.views.begin_action(self.run.lab().world());
        lines.into_iter().for_each(|line| self.enqueue(line, source));
    }

    fn enqueue(&mut self, line: String, source: Source) {
        if self.sources.is_empty() {
            self.mark_line_start();
        }
        self.sources.push_back(source);
        self.run.enqueue(line);
    }

    fn mark_line_start(&mut self) {
        (self.prompt, self.line_start_us) = (self.world().prompt(), self.world().now_us());
    }

    /// Returns whether a line has finished.
    fn absorb(&mut self, status: Status) -> bool {
        let Status::Finished(line, outcome) = status else { return false };
        let source = self.sources.pop_front().unwrap_or(Source::Control);
        let failed = outcome.replies.iter().any(|(reply, _)| reply.error().is_some());
        if source == Source::Play && !failed {
            self.player.stretch_us += self.world().now_us() - self.line_start_us;
        } else {
            self.log(&line, &outcome, source);
        }
        Entry::messages(&outcome).into_iter().for_each(|entry| self.scene.log.push(entry));
        if source == Source::Play && failed {
            self.pause();
        }
        if !self.is_busy() {
            self.scene.views.end_action(self.run.lab().world(), source, self.real_ms);
        }
        self.mark_line_start();
        true
    }

    fn log(&mut self, line: &str, outcome: &Outcome, source: Source) {
        let words = cli::split(line.as_bytes()).unwrap_or_default();
        if matches!(&words[..], [word] if word.is("clear")) {
            self.scene.log = Log::default();
            return;
        }
        let entry = Entry::new(&self.prompt, line, outcome, source, self.player.is_playing());
        self.scene.log.push(entry);
        if source != Source::Setup {
            self.scene.selected = first_key(&words).or(self.scene.selected.take());
        }
    }

    fn stop(&mut self) {
        let status = self.run.stop();
        self.absorb(status);
        self.sources.clear();
    }

    fn pause(&mut self) {
        self.end_played_stretch();
        self.player.pause();
    }

    /// Playing is many tiny ADVANCEs. The console shows them as one, as the script does.
    fn end_played_stretch(&mut self) {
        if self.sources.front() == Some(&Source::Play) {
            self.stop();
        }
        let us = std::mem::take(&mut self.player.stretch_us);
        if us > 0 {
            self.scene.log.push(Entry::played(&self.world().prompt(), us));
        }
    }

    fn remember(&mut self) {
        if self.undo.len() == UNDO_STEPS {
            self.undo.remove(0);
        }
        self.undo.push((self.run.bookmark(), self.scene.clone()));
    }

    fn open(&mut self, opening: Opening) {
        self.pause();
        if !self.lab().script().is_empty() {
            self.remember();
        }
        self.travel_to(&opening.start);
        let (is_own, figure) = (opening.example.is_none(), opening.example.unwrap_or(self.scene.figure));
        opening.lines.iter().for_each(|line| self.enqueue(line.clone(), Source::Setup));
        self.scene = Scene { opening, is_own, figure, selected: None, log: Log::default(), views: Views::default() };
    }

    fn undo(&mut self) {
        self.pause();
        // Lines such as HELP changed nothing, so undoing them would seem to do nothing.
        while let Some((script, scene)) = self.undo.pop() {
            if self.is_busy() || script != *self.lab().script() {
                self.travel_to(&script);
                self.scene = scene;
                return;
            }
        }
    }

    fn travel_to(&mut self, script: &Script) {
        self.sources.clear();
        self.run.travel_to(script);
    }
}

/// The key that a line is about, which the figures then follow.
fn first_key(words: &[Bytes]) -> Option<Bytes> {
    let words = &words[usize::from(words.first()?.iter().all(u8::is_ascii_digit))..];
    commands::resolve(words).ok()?.keys(words).next().cloned()
}
