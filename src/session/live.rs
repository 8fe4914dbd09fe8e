//! Following a run that `keyspace-lab live` holds, by replaying its lines as they arrive.
//!
//! Pausing or going back only lets them wait. The run is never changed from here: what the reader asks for is sent off,
//! and comes back as lines like any others.

use super::{Action, Session, Source};
use crate::lab::newer::version_line;
use crate::lab::{duration, is_program, is_question};
use std::collections::VecDeque;
use std::rc::Rc;

/// So few commands at once, after a lull, are somebody typing, and the last is told as a story.
const MOST_COMMANDS_TOLD: usize = 4;
const LULL_MS: f64 = 700.0;
/// A story's ending stays this long before the clock catches up.
const ENDING_MS: f64 = 3000.0;
/// A shorter ADVANCE is the clock following real time.
const LEAST_TOLD_ADVANCE_US: i64 = 500_000;
const MOST_LINES_AT_ONCE: usize = 20_000;
/// Of a batch, the console shows this many of the programs' commands, and all that were typed.
const COMMANDS_LOGGED: usize = 4;

#[derive(Default)]
pub struct Live {
    pub may_type: bool,
    /// Its clock moves only by LAB ADVANCE.
    pub is_clock_paused: bool,
    /// Texts of whole lines, and how much of the first has been taken.
    arrived: VecDeque<Rc<str>>,
    taken_bytes: usize,
    pub lines_behind: usize,
    is_on_program: bool,
    last_command_ms: Option<f64>,
    holds_until_ms: f64,
    /// Whether the lines at work end in a story.
    pub(super) is_telling: bool,
    outbox: Vec<String>,
}

impl Live {
    pub(super) fn is_moving(&self) -> bool {
        !self.is_telling && !self.is_clock_paused
    }

    fn waiting(&self) -> impl Iterator<Item = &str> {
        let texts =
            self.arrived.iter().enumerate().map(|(nth, text)| &text[if nth == 0 { self.taken_bytes } else { 0 }..]);
        texts.flat_map(str::lines)
    }

    fn take(&mut self) -> Option<String> {
        let line = self.waiting().next()?.to_owned();
        (self.taken_bytes, self.lines_behind) = (self.taken_bytes + line.len() + 1, self.lines_behind - 1);
        if self.taken_bytes >= self.arrived[0].len() {
            self.arrived.pop_front();
            self.taken_bytes = 0;
        }
        if let Some(name) = line.strip_prefix("LAB CLIENT ").filter(|rest| !rest.ends_with(" CLOSE")) {
            self.is_on_program = is_program(name.split(' ').next().unwrap_or(name));
        }
        Some(line)
    }

    /// Whether somebody sent it, as opposed to its keeping the books.
    fn is_command(&self, line: &str) -> bool {
        match line.strip_prefix("LAB ADVANCE ") {
            Some(time) => self.is_clock_paused || duration::parse(time.as_bytes()) >= Some(LEAST_TOLD_ADVANCE_US),
            None => !(line.starts_with("LAB CLIENT ") || line.starts_with("LAB STALL resp-")),
        }
    }
}

/// What a client library sends of its own accord, which would otherwise take the stage from the program's command.
fn is_small_talk(line: &str) -> bool {
    let begins = |start: &&str| line.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    ["quit", "hello", "auth ", "ping", "command", "client set"].iter().any(begins)
}

impl Session {
    pub fn live(&self) -> Option<&Live> {
        self.live.as_ref()
    }

    /// What the reader has asked the live run to do since this was last called: lines, or whole texts to load.
    pub fn take_sent(&mut self) -> Vec<String> {
        self.live.as_mut().map(|live| std::mem::take(&mut live.outbox)).unwrap_or_default()
    }

    /// Call it on an empty run with the live one's seed and start.
    pub(super) fn begin_following(&mut self, may_type: bool, is_clock_paused: bool, real_ms: f64) {
        self.live = Some(Live { may_type, is_clock_paused, ..Live::default() });
        self.undo.clear();
        self.rejoin(real_ms);
    }

    pub(super) fn hear(&mut self, lines: Rc<str>) {
        if let Some(live) = self.live.as_mut().filter(|_| !lines.is_empty()) {
            live.lines_behind += lines.lines().count();
            live.arrived.push_back(lines);
        }
    }

    /// Gives the action back, unless a live run has another way of doing it.
    pub(super) fn divert(&mut self, action: Action, real_ms: f64) -> Option<Action> {
        let texts = match &action {
            _ if self.live.is_none() => return Some(action),
            Action::Type(line) => vec![line.clone()],
            Action::Run(lines) => lines.clone(),
            Action::Load(text) | Action::RunText(text) => vec![text.to_string()],
            Action::SetVersion(version) => vec![version_line(*version)],
            Action::Play(true) | Action::Autoplay => Vec::new(),
            Action::Undo | Action::Reset | Action::Reload(..) | Action::Stop => return None,
            _ => return Some(action),
        };
        if let [line] = &texts[..]
            && is_question(line)
        {
            self.enqueue(line.clone(), Source::Typed);
            return None;
        }
        if let Some(live) = self.live.as_mut() {
            live.last_command_ms = None;
            live.outbox.extend(texts);
        }
        self.rejoin(real_ms);
        None
    }

    fn rejoin(&mut self, real_ms: f64) {
        self.return_to_present();
        self.page.views.begin_play();
        self.player.play(real_ms);
    }

    pub(super) fn has_lines_to_follow(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.lines_behind > 0)
            && self.player.is_playing()
            && self.player.is_visible
    }

    /// Queues the lines that are due.
    pub(super) fn follow(&mut self, real_ms: f64) {
        let (is_telling, is_due) = (self.is_telling(), self.has_lines_to_follow() && !self.is_busy());
        let Some(mut live) = self.live.take_if(|_| is_due) else { return };
        let lines = live.waiting().take(MOST_LINES_AT_ONCE).enumerate();
        let commands: Vec<usize> =
            lines.filter(|(_, line)| live.is_command(line) && !is_small_talk(line)).map(|(place, _)| place).collect();
        if is_telling || (live.is_telling && live.holds_until_ms == 0.0) {
            live.holds_until_ms = real_ms + ENDING_MS;
        }
        if !commands.is_empty() || real_ms >= live.holds_until_ms {
            let is_after_lull = live.last_command_ms.is_none_or(|last_ms| real_ms - last_ms > LULL_MS);
            let told = commands.last().filter(|_| is_after_lull && commands.len() <= MOST_COMMANDS_TOLD);
            (live.is_telling, live.holds_until_ms) = (told.is_some(), 0.0);
            live.last_command_ms = if commands.is_empty() { live.last_command_ms } else { Some(real_ms) };
            let count = told.map_or(live.lines_behind.min(MOST_LINES_AT_ONCE), |place| place + 1);
            self.queue_lines(&mut live, count, &commands[commands.len().saturating_sub(COMMANDS_LOGGED)..]);
        }
        self.live = Some(live);
    }

    fn queue_lines(&mut self, live: &mut Live, count: usize, logged: &[usize]) {
        if live.is_telling {
            self.page.views.begin_action(self.run.lab().world());
            self.page.views.begin_play();
            self.page.has_picked = false;
        }
        self.page.playheads.jump_to_end();
        for place in 0..count {
            let Some(line) = live.take() else { break };
            match live.is_command(&line) {
                true if !live.is_on_program => self.enqueue(line, Source::Typed),
                true if logged.contains(&place) => self.enqueue(line, Source::Program),
                // The end of a request is what brings the figures up to date.
                _ if place + 1 == count => self.enqueue(line, Source::Play),
                _ => self.run.enqueue_unheard(line),
            }
        }
        self.run.keeps_rewind = live.is_telling;
    }
}
