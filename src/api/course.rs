//! The course's pages, for the JavaScript that fetches lessons and stores progress.

use super::stage::Language;
use crate::course::{Lesson, Progress, Saved, Standing, Summary};
use crate::session::Action;
use crate::ui::course::{Attempt, LessonPage, LessonProps, Map, MapProps, Opened, Reference, ReferenceProps, Voice};
use crate::ui::{Recorder, next_beat};
use serde::Serialize;
use serde_wasm_bindgen::{Serializer, from_value};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::{BaseComponent, Callback, Renderer};

/// Enough to follow a link to another lesson and come back without a replay. An incident can hold a million keys.
const ATTEMPTS_IN_MEMORY: usize = 2;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** One language's lessons, as `lessonc` wrote them. */
export interface Shelf { lang: string; index: { id: string; title: string; section: string }[] }
export interface SavedAttempt { seed: number; isFinished: boolean }
export interface CourseProgress { done: string[]; answers: Record<string, string>; attempts: Record<string, SavedAttempt>; latest?: string; next?: string }
/** What is around the course: the page, or an element. */
export interface CourseHost {
  /** In an embed, the address of the site's page. */
  readonly home?: string;
  /** For a new attempt's run. */
  recorder(id: string): Recorder;
  /** Without an attempt, the stored one is to be forgotten. */
  save(id: string, attempt?: SavedAttempt): void;
  /** Without an option, the answer is to be forgotten. */
  answer(key: string, option?: string): void;
  /** The lesson on show has been given up. Show it again, with this seed. */
  restart(seed: number): void;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "CourseHost")]
    pub type CourseHost;

    #[wasm_bindgen(method, getter)]
    fn home(this: &CourseHost) -> Option<String>;
    #[wasm_bindgen(method)]
    fn recorder(this: &CourseHost, id: &str) -> Recorder;
    #[wasm_bindgen(method)]
    fn save(this: &CourseHost, id: &str, attempt: JsValue);
    #[wasm_bindgen(method)]
    fn answer(this: &CourseHost, key: &str, option: Option<String>);
    #[wasm_bindgen(method)]
    fn restart(this: &CourseHost, seed: f64);
}

#[derive(serde::Deserialize)]
struct Shelf {
    lang: String,
    index: Vec<Summary>,
}

/// Shows one page of the course at a time in an element, and keeps the latest attempts.
#[wasm_bindgen]
pub struct CoursePages {
    root: Element,
    host: CourseHost,
    /// The latest first.
    attempts: Rc<RefCell<Vec<Rc<Attempt>>>>,
    shown: Option<Rc<Attempt>>,
    /// For each page without a run, its open parts.
    opened: BTreeMap<String, Rc<Opened>>,
    unmount: Option<Box<dyn FnOnce()>>,
}

#[wasm_bindgen]
impl CoursePages {
    #[wasm_bindgen(constructor)]
    pub fn new(root: Element, host: CourseHost) -> Self {
        Self { root, host, attempts: Rc::default(), shown: None, opened: BTreeMap::new(), unmount: None }
    }

    /// Starts a lesson's run. Together with the first drawing, that would hold the page up, so call it in a task before `show`.
    pub fn prepare(
        &self,
        #[wasm_bindgen(unchecked_param_type = "CourseProgress")] progress: JsValue,
        #[wasm_bindgen(unchecked_param_type = "object")] lesson: JsValue,
        seed: Option<f64>,
    ) -> Result<(), JsValue> {
        let (lesson, progress): (Rc<Lesson>, Progress) = (Rc::new(from_value(lesson)?), from_value(progress)?);
        if !lesson.summary().is_page() {
            self.attempt_at(&lesson, seed.map(|seed| seed as i64), progress.attempts.get(&lesson.id))?;
        }
        Ok(())
    }

    /// Without a lesson, the map. Without a seed, that of the attempt in progress. If it throws, nothing has changed.
    pub fn show(
        &mut self,
        language: &Language,
        #[wasm_bindgen(unchecked_param_type = "Shelf")] shelf: JsValue,
        #[wasm_bindgen(unchecked_param_type = "CourseProgress")] progress: JsValue,
        #[wasm_bindgen(unchecked_param_type = "object | undefined")] lesson: JsValue,
        seed: Option<f64>,
    ) -> Result<(), JsValue> {
        let (Shelf { lang, index }, progress): (_, Progress) = (from_value(shelf)?, from_value(progress)?);
        let (voice, host) = (Voice { words: language.0.clone(), lang, home: self.host.home() }, self.host.clone());
        match from_value::<Option<Lesson>>(lesson)?.map(Rc::new) {
            None => self.mount::<Map>(MapProps { voice, index, progress }),
            Some(page) if page.summary().is_page() => {
                let opened = self.opened.entry(page.id.clone()).or_default().clone();
                let on_answer = Callback::from(move |(key, option): (String, _)| host.answer(&key, option));
                self.mount::<Reference>(ReferenceProps { voice, page, opened, answers: progress.answers, on_answer });
            }
            Some(lesson) => {
                let attempt =
                    self.attempt_at(&lesson, seed.map(|seed| seed as i64), progress.attempts.get(&lesson.id))?;
                let (was_finished, attempts) = (progress.standing(&lesson.id) == Standing::Done, self.attempts.clone());
                let restart = Callback::from(move |seed: i64| {
                    attempts
                        .borrow_mut()
                        .extract_if(.., |attempt| attempt.play().lesson.id == lesson.id)
                        .for_each(|attempt| attempt.abandon());
                    host.save(&lesson.id, JsValue::UNDEFINED);
                    host.restart(seed as f64);
                });
                self.mount::<LessonPage>(LessonProps { voice, attempt: attempt.clone(), index, was_finished, restart });
                self.shown = Some(attempt);
                self.set_visible(true);
            }
        }
        Ok(())
    }

    /// The attempts live on, and can be shown again.
    pub fn hide(&mut self) {
        self.set_visible(false);
        self.save();
        self.shown = None;
        self.unmount.take().into_iter().for_each(|unmount| unmount());
    }

    /// Saves at once what would be saved in a moment.
    pub fn save(&self) {
        self.shown.iter().for_each(|attempt| attempt.save());
    }

    /// Of the lesson on show.
    #[wasm_bindgen(getter)]
    pub fn seed(&self) -> Option<f64> {
        self.shown.as_ref().map(|attempt| attempt.play().seed as f64)
    }

    /// Play waits while the run is not visible.
    #[wasm_bindgen(js_name = setVisible)]
    pub fn set_visible(&self, visible: bool) {
        self.dispatch(Action::SetVisible(visible));
    }

    #[wasm_bindgen(js_name = setPresenting)]
    pub fn set_presenting(&self, on: bool) {
        self.dispatch(Action::SetPresenting(on));
    }

    /// One step on, or one line back.
    pub fn present(&self, #[wasm_bindgen(unchecked_param_type = "1 | -1")] step: i32) {
        match &self.shown {
            Some(attempt) if step > 0 => attempt.change(|play, session| play.present_next(session)),
            _ => self.dispatch(Action::Present(false)),
        }
    }

    /// One beat on or back, and at either end of a story, as `present`.
    #[wasm_bindgen(js_name = presentBeat)]
    pub fn present_beat(&self, #[wasm_bindgen(unchecked_param_type = "1 | -1")] step: i32, language: &Language) {
        self.dispatch(Action::HoldBeats(true));
        match self.shown.as_ref().and_then(|attempt| next_beat(&attempt.store, &language.0, step > 0)) {
            Some(beat) => self.dispatch(beat),
            None => self.present(step),
        }
    }
}

impl CoursePages {
    fn dispatch(&self, action: Action) {
        self.shown.iter().for_each(|attempt| attempt.store.dispatch(action.clone()));
    }

    fn mount<Page: BaseComponent>(&mut self, props: Page::Properties) {
        self.hide();
        let app = Renderer::<Page>::with_root_and_props(self.root.clone(), props).render();
        self.unmount = Some(Box::new(|| app.destroy()));
    }

    /// The attempt in memory, or else the stored one, or else a new one.
    fn attempt_at(
        &self,
        lesson: &Rc<Lesson>,
        seed: Option<i64>,
        saved: Option<&Saved>,
    ) -> Result<Rc<Attempt>, JsError> {
        let is_same = |attempt: &Rc<Attempt>| attempt.play().lesson.id == lesson.id;
        let is_wanted = |other: i64| seed.is_none_or(|seed| seed == other);
        let saved = saved.filter(|saved| is_wanted(saved.seed));
        let in_memory =
            self.attempts.borrow().iter().find(|attempt| is_same(attempt) && is_wanted(attempt.play().seed)).cloned();
        let is_up_to_date = in_memory.as_ref().is_some_and(|attempt| attempt.play().lesson == *lesson);
        let attempt = match in_memory {
            Some(attempt) => attempt,
            None => {
                let (host, id) = (self.host.clone(), lesson.id.clone());
                let on_save = Callback::from(move |saved: Saved| {
                    saved.serialize(&Serializer::json_compatible()).into_iter().for_each(|saved| host.save(&id, saved));
                });
                let seed = seed.or(saved.map(|saved| saved.seed)).unwrap_or(lesson.seed());
                Attempt::new(lesson.clone(), seed, saved.cloned(), self.host.recorder(&lesson.id), on_save)
                    .map_err(|why| JsError::new(&why))?
            }
        };
        // Any action also runs a slice of the set-up.
        if !is_up_to_date {
            attempt.translate(lesson.clone());
        }
        let mut attempts = self.attempts.borrow_mut();
        attempts.retain(|other| !is_same(other));
        attempts.insert(0, attempt.clone());
        attempts.truncate(ATTEMPTS_IN_MEMORY);
        Ok(attempt)
    }
}

impl Drop for CoursePages {
    fn drop(&mut self) {
        self.hide();
    }
}
