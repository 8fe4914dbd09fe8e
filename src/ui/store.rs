//! Holds a session for the components that show it, and gives it time slices while it has work.

use crate::lab::Script;
use crate::lab::parts::parts_for;
use crate::lab::privacy::passwords;
use crate::session::{Action, Figure, Session};
use gloo_render::{AnimationFrame, request_animation_frame};
use gloo_timers::callback::Timeout;
use std::cell::{Cell, Ref, RefCell};
use std::rc::{Rc, Weak};
use wasm_bindgen::prelude::*;
use web_sys::MediaQueryList;
use yew::prelude::*;

/// Leaves the rest of a frame for drawing.
pub(super) const SLICE_MS: f64 = 10.0;
/// About a fifth of a millisecond, after which the clock is read.
const WORK_BETWEEN_CLOCK_READS: u64 = 10_000;
/// Drawing every slice would slow long work down.
const BUSY_REDRAW_MS: f64 = 200.0;

#[wasm_bindgen(typescript_custom_section)]
const RECORDER: &str = r#"
/** Keeps a copy of the script outside the wasm, where it survives a trap. */
export interface Recorder {
  /** Keep the first `kept` lines and add `added`. `running` is about to run, and is not in the script yet. */
  update(kept: number, added: string[], running?: string): void;
  /** Something has changed, and no work is left. Unlike `update`, this may call the stage. */
  settled(): void;
  /** Only an embed has this, since its wasm comes in parts. It calls `then` once those are there, in the order of asking. */
  withParts?(parts: string[], then: () => void): void;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Recorder")]
    pub type Recorder;

    #[wasm_bindgen(method)]
    fn update(this: &Recorder, kept: usize, added: Vec<String>, running: Option<&str>);

    #[wasm_bindgen(method)]
    fn settled(this: &Recorder);

    #[wasm_bindgen(method, getter, js_name = withParts)]
    fn has_parts(this: &Recorder) -> JsValue;

    #[wasm_bindgen(method, js_name = withParts)]
    fn with_parts(this: &Recorder, parts: Vec<String>, then: JsValue);

    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    pub(super) fn real_ms() -> f64;
}

pub struct Store {
    session: RefCell<Session>,
    listeners: RefCell<Vec<Weak<UseForceUpdateHandle>>>,
    /// Hears of each change, whether or not anything is on the page.
    pub(super) on_change: RefCell<Callback<()>>,
    /// Takes what the reader asks a live run to do.
    pub(crate) to_live_run: RefCell<Callback<Vec<String>>>,
    recorder: Recorder,
    recorded: RefCell<Script>,
    /// Dropping it cancels it.
    alarm: RefCell<Option<Alarm>>,
    drawn_at_ms: Cell<f64>,
    /// None outside a browser.
    motion_query: Option<MediaQueryList>,
}

/// A hidden tab gets no animation frames, so it stops playing but finishes its work.
enum Alarm {
    Work { _timer: Timeout },
    Play { _frame: AnimationFrame },
}

impl PartialEq for Store {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Store {
    pub fn new(recorder: Recorder) -> Rc<Self> {
        let session = Session::new(super::figures::first());
        Rc::new(Self {
            recorded: RefCell::new(session.lab().script().clone()),
            session: RefCell::new(session),
            listeners: RefCell::default(),
            on_change: RefCell::default(),
            to_live_run: RefCell::default(),
            recorder,
            alarm: RefCell::default(),
            drawn_at_ms: Cell::new(0.0),
            motion_query: web_sys::window()
                .and_then(|window| window.match_media("(prefers-reduced-motion: reduce)").ok()?),
        })
    }

    pub fn session(&self) -> Ref<'_, Session> {
        self.session.borrow()
    }

    /// Runs `then` once some parts of an embed's wasm have arrived, which may be at once.
    pub(super) fn with_parts(&self, parts: &[&str], then: impl FnOnce() + 'static) {
        match self.recorder.has_parts().is_undefined() {
            true => then(),
            false => self
                .recorder
                .with_parts(parts.iter().map(|&part| part.to_owned()).collect(), Closure::once_into_js(then)),
        }
    }

    pub fn dispatch(self: &Rc<Self>, action: Action) {
        let lines = self.session().lines_of(&action);
        let Some(lines) = lines.filter(|_| !self.recorder.has_parts().is_undefined()) else {
            return self.apply(action);
        };
        // A line that needs no part still waits for those before it.
        let store = Rc::downgrade(self);
        let apply = move || store.upgrade().into_iter().for_each(|store| store.apply(action.clone()));
        self.with_parts(&parts_for(&lines), apply);
    }

    fn apply(self: &Rc<Self>, action: Action) {
        self.session.borrow_mut().reduces_motion = self.motion_query.as_ref().is_some_and(MediaQueryList::matches);
        let is_news = matches!(action, Action::Hear(_)) && self.session().player.is_playing();
        self.session.borrow_mut().apply(action, real_ms());
        if is_news {
            return self.schedule(&self.session());
        }
        let sent = self.session.borrow_mut().take_sent();
        if !sent.is_empty() {
            self.to_live_run.borrow().emit(sent);
        }
        self.work();
        self.redraw();
    }

    /// A scene has come onto the page, or has left it. If Play was waiting for its story, it goes on.
    pub(super) fn watch(self: &Rc<Self>, figure: Figure, is_on_page: bool) {
        self.session.borrow_mut().watch(figure, is_on_page);
        self.schedule(&self.session());
    }

    /// A handler that sends the same action for any event.
    pub(super) fn sender(self: &Rc<Self>, action: Action) -> Callback<MouseEvent> {
        let store = self.clone();
        Callback::from(move |_| store.dispatch(action.clone()))
    }

    fn work(self: &Rc<Self>) {
        let mut session = self.session.borrow_mut();
        let started_ms = real_ms();
        self.record(&session);
        while session.is_busy() && real_ms() - started_ms < SLICE_MS {
            if session.resume(WORK_BETWEEN_CLOCK_READS) {
                self.record(&session);
            }
        }
        self.record(&session);
        while real_ms() - started_ms < SLICE_MS && session.resume_trials(WORK_BETWEEN_CLOCK_READS) {}
        self.schedule(&session);
    }

    fn schedule(self: &Rc<Self>, session: &Session) {
        if (session.has_work() || session.wants_frames()) && self.alarm.borrow().is_none() {
            let store = Rc::downgrade(self);
            let wake = move || store.upgrade().into_iter().for_each(|store| store.wake());
            self.alarm.replace(Some(match session.has_work() {
                true => Alarm::Work { _timer: Timeout::new(0, wake) },
                false => Alarm::Play { _frame: request_animation_frame(move |_| wake()) },
            }));
        }
    }

    fn wake(self: &Rc<Self>) {
        self.alarm.take();
        self.session.borrow_mut().frame(real_ms());
        let is_waiting = self.session().live().is_some() && !self.session().has_work();
        self.work();
        if !(is_waiting || self.session().has_work()) || real_ms() - self.drawn_at_ms.get() > BUSY_REDRAW_MS {
            self.redraw();
        }
    }

    fn record(&self, session: &Session) {
        // The server that holds a live run has all its lines.
        if session.live().is_some() {
            return;
        }
        let script = session.whole_script();
        let kept = self.recorded.borrow().shared_lines(script);
        let running = session.current_line().map(passwords::hide_in_script);
        self.recorder.update(kept, script.lines_from(kept).collect(), running.as_deref());
        self.recorded.replace(script.clone());
    }

    fn redraw(&self) {
        self.drawn_at_ms.set(real_ms());
        self.listeners.borrow_mut().retain(|listener| listener.strong_count() > 0);
        let listeners = self.listeners.borrow().clone();
        listeners.iter().filter_map(Weak::upgrade).for_each(|listener| listener.force_update());
        self.on_change.borrow().emit(());
        if !self.session().is_busy() {
            self.recorder.settled();
        }
    }
}

/// Redraws the calling component whenever the session changes.
#[hook]
pub fn use_redraws(store: &Rc<Store>) {
    let (handle, store) = (use_force_update(), store.clone());
    use_effect_with((), move |()| {
        let listener = Rc::new(handle);
        store.listeners.borrow_mut().push(Rc::downgrade(&listener));
        // The session may have moved on between the first drawing and now.
        listener.force_update();
        move || drop(listener)
    });
}
