//! What a lesson does for the learner: opening, "Show me", a replay and going back. Each part waits for the run to rest.

use super::Play;
use super::ticks::{Tick, entry_count, leads_to};
use crate::lab::Script;
use crate::lab::notes::Note;
use crate::session::{Action, Playhead, Session, TrialAction};
use lessonc::{Item, Word, first_word};

#[derive(Clone)]
pub(super) enum Chore {
    Open,
    Act(Action),
    /// Goes to the end of the figure's story.
    Skip,
    /// The solution of the task with this key has run.
    Solved(String),
    /// A saved run has got to where the task with this key was ticked.
    Tick(String),
    UndoTo(Script),
}

impl Play {
    /// Call it whenever the session has changed, and send what it returns, until that is None. The ticks are then up to date.
    pub fn next_action(&mut self, session: &Session) -> Option<Action> {
        loop {
            if matches!(self.agenda.front(), Some(Chore::Open)) {
                self.agenda.pop_front();
                return Some(self.begin_opening());
            } else if session.is_busy() {
                return None;
            } else if session.page.is_cut_short {
                // Reset runs the opening again. Until then only a saved run is worth waiting with.
                self.agenda.retain(|chore| self.start.is_none() && !matches!(chore, Chore::Solved(_)));
                return None;
            } else if self.start.is_none() {
                self.finish_opening(session);
            }
            match self.agenda.pop_front() {
                None => break,
                Some(Chore::Open) => unreachable!("it does not wait"),
                Some(Chore::Act(action)) => return Some(action),
                Some(Chore::Skip) => return Some(Action::Cue(session.page.figure, Playhead::OVER)),
                // A comparison or a race may be what the task is about.
                Some(solved @ Chore::Solved(_)) if session.has_work() => {
                    self.agenda.push_front(solved);
                    return None;
                }
                Some(Chore::Solved(key)) => {
                    self.judge(session);
                    if self.open_tasks().any(|task| task.key() == key) {
                        self.agenda.clear();
                        self.lookout.give_up(session);
                    }
                }
                Some(Chore::Tick(_)) if was_stopped(session) => self.agenda.clear(),
                Some(Chore::Tick(key)) => {
                    self.ticks.catch_up(session);
                    let (script, first_entry) =
                        (session.lab().script().clone(), entry_count(session).saturating_sub(1));
                    self.ticks.moments.insert(key, Tick { script, first_entry, story: None });
                }
                Some(Chore::UndoTo(script)) if session.can_undo() && !leads_to(session.lab().script(), &script) => {
                    self.agenda.push_front(Chore::UndoTo(script));
                    return Some(Action::Undo);
                }
                Some(Chore::UndoTo(_)) => {}
            }
        }
        self.judge(session);
        None
    }

    /// Whether it is in the middle of doing something for the learner.
    pub fn is_acting(&self) -> bool {
        !self.agenda.is_empty()
    }

    /// The actions that do these lines of a solution as the learner would. A line with @ works one of the figure's controls.
    pub fn actions(&self, lines: &[String]) -> Result<Vec<Action>, String> {
        let action = |lines: &[String]| {
            let Some((control, text)) = lines[0].strip_prefix('@').map(first_word) else {
                return Ok(Action::Run(lines.to_vec()));
            };
            let playhead =
                text.parse::<usize>().map_or(Playhead::OVER, |step| Playhead::after_step(step.saturating_sub(1)));
            Ok(match control {
                "figure" => Action::Show(self.figure(text)?),
                "key" => Action::Select(Some(text.to_owned().into())),
                "series" => Action::SetSeries(text.into()),
                "round" => Action::Cue(self.figure("sampling")?, playhead),
                "victim" => Action::Cue(self.figure("eviction")?, playhead),
                "variant" => {
                    let (side, lines) = first_word(text);
                    let lines: Vec<_> = lines.split(" ; ").map(str::trim).collect();
                    Action::Trial(TrialAction::Edit(if side == "b" { 3 } else { 1 }, lines.join("\n")))
                }
                _ => return Err(format!("@{control} is not @figure, @key, @series, @round, @victim or @variant")),
            })
        };
        lines.chunk_by(|one, next| !one.starts_with('@') && !next.starts_with('@')).map(action).collect()
    }

    /// Queues a task's solution, less its first `skipped` lines.
    pub(super) fn solve(&mut self, task: &Item, skipped: usize) {
        let actions = self.actions(&task.lines()[skipped..]).unwrap_or_default();
        self.agenda.extend(actions.into_iter().map(Chore::Act).chain([Chore::Solved(task.key())]));
    }

    /// Does what is left of a task's solution.
    pub fn show_me(&mut self, task: &Item, session: &Session) {
        if !self.is_acting() && !self.is_held(task) {
            self.solve(task, self.lines_done(task, session));
        }
    }

    /// Runs everything from the start, with these as the application's lines.
    pub fn replay(&mut self, app: String) {
        (self.draft, self.app, self.marks, self.agenda) = (app.clone(), app, None, [Chore::Open].into());
    }

    /// Undoes a slip. If there is no good moment to return to, starts again and does the tasks that were done.
    pub fn go_back(&mut self) {
        if let Some(script) = self.lookout.way_back() {
            self.agenda = [Chore::UndoTo(script)].into();
            return;
        }
        let lesson = self.lesson.clone();
        let done: Vec<_> = lesson
            .all(Word::Task)
            .filter(|task| self.is_done(task) && !self.ticks.kept.contains(&task.key()))
            .collect();
        (self.ticks.shown, self.agenda) = (self.ticks.kept.clone(), [Chore::Open].into());
        done.into_iter().for_each(|task| self.solve(task, 0));
        self.agenda.push_back(Chore::Skip);
    }

    /// A presenter's "next": the end of the story, a line that was taken back, or else the next step's solution.
    pub fn present_next(&mut self, session: &Session) {
        let lesson = self.lesson.clone();
        let next = lesson.steps().find(|step| step.word != Word::Predict && !self.is_done(step));
        match next {
            _ if self.is_acting() => {}
            _ if !self.ticks.held.is_empty() => self.agenda.push_back(Chore::Skip),
            _ if session.deck().next.is_some() => self.agenda.push_back(Chore::Act(Action::Present(true))),
            Some(task) if task.word == Word::Task => self.show_me(task, session),
            Some(question) if question.word == Word::Ask => self.answer_rightly(question),
            Some(app) if self.marks.is_some() => self.replay(lesson.shown_fix().unwrap_or(app).lines().join("\n")),
            _ => {}
        }
    }
}

fn was_stopped(session: &Session) -> bool {
    session.page.log.lines().last().is_some_and(|entry| entry.notes.contains(&Note::Stopped))
}
