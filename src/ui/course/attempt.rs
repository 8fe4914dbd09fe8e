//! A learner's visit to a lesson: its play and its run, kept in step. It holds no words, so it outlives a change of language.

use super::parts::{Folds, Opened};
use crate::course::{Lesson, Play, Rehearsal, Saved};
use crate::session::Session;
use crate::ui::store::{SLICE_MS, real_ms};
use crate::ui::{Recorder, Store, figures};
use gloo_timers::callback::Timeout;
use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;
use yew::prelude::*;

/// While time plays the run changes on every frame, which is more often than checks need to run.
const JUDGE_EVERY_MS: f64 = 120.0;
/// Meanwhile a dear check waits this many times as long as it took.
const IDLE_PER_JUDGING: f64 = 4.0;

pub struct Attempt {
    pub store: Rc<Store>,
    play: RefCell<Play>,
    opened: Rc<Opened>,
    /// The page that shows it, if any.
    pub(super) redraw: RefCell<Callback<()>>,
    on_save: RefCell<Callback<Saved>>,
    /// So that a tab in which nothing happens never writes over another's work.
    saved: RefCell<Option<Saved>>,
    timer: RefCell<Option<Timeout>>,
    due_at_ms: Cell<f64>,
    /// The timer for the next slice of a rehearsal, which holds it. Dropping it gives the rehearsal up.
    rehearsing: RefCell<Option<Timeout>>,
}

impl PartialEq for Attempt {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Attempt {
    pub fn new(
        lesson: Rc<Lesson>,
        seed: i64,
        saved: Option<Saved>,
        recorder: Recorder,
        on_save: Callback<Saved>,
    ) -> Result<Rc<Self>, String> {
        let mut play = Play::new(lesson, seed, figures::all().collect())?;
        saved.iter().for_each(|saved| play.restore(saved.clone()));
        let attempt = Rc::new(Self {
            store: Store::new(recorder),
            play: RefCell::new(play),
            opened: Rc::default(),
            redraw: RefCell::default(),
            on_save: RefCell::new(on_save),
            saved: RefCell::new(saved),
            timer: RefCell::default(),
            due_at_ms: Cell::new(0.0),
            rehearsing: RefCell::default(),
        });
        let weak = Rc::downgrade(&attempt);
        attempt.store.on_change.replace(Callback::from(move |()| weak.upgrade().iter().for_each(Self::refresh_soon)));
        attempt.take_turn();
        Ok(attempt)
    }

    pub fn play(&self) -> Ref<'_, Play> {
        self.play.borrow()
    }

    pub(super) fn folds(&self) -> Folds {
        Folds { opened: self.opened.clone(), redraw: self.redraw.borrow().clone() }
    }

    pub fn translate(&self, lesson: Rc<Lesson>) {
        let actions = self.play.borrow_mut().translate(lesson);
        actions.into_iter().for_each(|action| self.store.dispatch(action));
    }

    /// Does something that the learner has asked for.
    pub fn change(self: &Rc<Self>, change: impl FnOnce(&mut Play, &Session)) {
        self.rehearsing.take();
        change(&mut self.play.borrow_mut(), &self.store.session());
        self.redraw.borrow().emit(());
        self.refresh_in(0.0);
    }

    pub(super) fn changer<Event>(self: &Rc<Self>, change: impl Fn(&mut Play, &Session) + 'static) -> Callback<Event> {
        let attempt = self.clone();
        Callback::from(move |_| attempt.change(&change))
    }

    fn refresh_soon(self: &Rc<Self>) {
        if self.timer.borrow().is_none() {
            let is_urgent = self.play().is_acting() && !self.store.session().has_work();
            self.refresh_in(if is_urgent { 0.0 } else { self.due_at_ms.get() - real_ms() });
        }
    }

    /// Work and drawing take turns, so that together they never hold the page up.
    fn refresh_in(self: &Rc<Self>, ms: f64) {
        let weak = Rc::downgrade(self);
        self.timer.replace(Some(Timeout::new(ms as u32, move || weak.upgrade().iter().for_each(Self::refresh))));
    }

    fn refresh(self: &Rc<Self>) {
        self.timer.take();
        let started_ms = real_ms();
        if !self.take_turn() {
            self.look_out(started_ms);
            let idle = if self.store.session().player.is_playing() { IDLE_PER_JUDGING } else { 0.0 };
            self.due_at_ms.set(real_ms() + JUDGE_EVERY_MS.max(idle * (real_ms() - started_ms)));
            self.save();
        }
        self.redraw.borrow().emit(());
    }

    fn look_out(self: &Rc<Self>, started_ms: f64) {
        if self.rehearsing.borrow().is_none() {
            let rehearsal = self.play.borrow_mut().look_out(&self.store.session());
            rehearsal.into_iter().for_each(|rehearsal| self.rehearse(rehearsal, started_ms));
        }
    }

    /// Does what fits in the slice that began at `started_ms`, and leaves the rest for later ones.
    fn rehearse(self: &Rc<Self>, mut rehearsal: Rehearsal, started_ms: f64) {
        while real_ms() - started_ms < SLICE_MS {
            if rehearsal.resume() {
                self.play.borrow_mut().learn_from(&rehearsal);
                // If it took several slices, the page has yet to hear, and the run may have moved on.
                return self.rehearsing.take().into_iter().for_each(|_| self.refresh_in(0.0));
            }
        }
        let weak = Rc::downgrade(self);
        let carry_on = move || {
            if let Some(attempt) = weak.upgrade() {
                attempt.rehearse(rehearsal, real_ms());
            }
        };
        self.rehearsing.replace(Some(Timeout::new(0, carry_on)));
    }

    /// Returns whether there was anything to send to the run.
    fn take_turn(&self) -> bool {
        let action = self.play.borrow_mut().next_action(&self.store.session());
        action.map(|action| self.store.dispatch(action)).is_some()
    }

    /// Nothing more of it is saved.
    pub fn abandon(&self) {
        self.on_save.take();
    }

    pub fn save(&self) {
        let Some(saved) = self.play().saved(&self.store.session()) else { return };
        let is_news = self.saved.borrow().as_ref().map_or(!saved.is_untouched(), |earlier| *earlier != saved);
        if is_news {
            self.saved.replace(Some(saved.clone()));
            self.on_save.borrow().emit(saved);
        }
    }
}
