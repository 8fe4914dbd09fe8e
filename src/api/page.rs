//! What only the playground's JavaScript needs, and so an embedded figure does not download.

use super::privacy::StandIns;
use super::stage::{Language, Stage, checked};
use super::{read, shapes};
use crate::engine::basics::limits::Limit;
use crate::session::{Action, Figure, Opening};
use crate::share::draft::Draft;
use crate::ui::dialog::{Holder, HolderProps, OpenDialog, OpenHost};
use crate::ui::share::{Host, QrDialog, ShareDialog, Shared};
use crate::ui::{Playground, PlaygroundProps, figures, next_beat};
use std::cell::RefCell;
use std::rc::Rc;
use tsify::Ts;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use web_sys::js_sys::Function;
use yew::{AppHandle, Callback, Html, Renderer, html};

/// It stays up until `close`, whether or not this is kept.
#[wasm_bindgen]
pub struct MountedPlayground(Option<AppHandle<Playground>>);

#[wasm_bindgen]
impl MountedPlayground {
    pub fn close(&mut self) {
        if let Some(app) = self.0.take() {
            app.destroy();
        }
    }
}

/// Shows one dialog at a time. It lasts as long as the page, because Yew never lets go of the listeners on an app's root.
#[wasm_bindgen]
pub struct Dialogs {
    app: AppHandle<Holder>,
    /// The editor's draft, with the figure and the script that it fits.
    draft: Rc<RefCell<Draft>>,
    drafted_for: Option<(Figure, Rc<str>)>,
}

#[wasm_bindgen]
impl Dialogs {
    #[wasm_bindgen(constructor)]
    pub fn new(root: Element) -> Self {
        Self { app: Renderer::<Holder>::with_root(root).render(), draft: Rc::default(), drafted_for: None }
    }

    #[wasm_bindgen(js_name = showOpen)]
    pub fn show_open(&mut self, host: OpenHost, language: &Language) {
        self.show(html!(<OpenDialog {host} words={language.0.clone()} />));
    }

    /// `moments` is empty for a lesson. Otherwise it has the real one, and then any copy of it that has had `stand_ins`.
    #[wasm_bindgen(js_name = showShare)]
    pub fn show_share(
        &mut self,
        stage: &Stage,
        host: Host,
        language: &Language,
        moments: Vec<Ts<shapes::Opening>>,
        stand_ins: StandIns,
        as_qr_code: bool,
    ) -> Result<(), JsValue> {
        let is_lesson = moments.is_empty();
        let opening = |moment| Ok(checked(read(moment)?, &Default::default())?);
        let mut openings = moments.into_iter().map(opening).collect::<Result<Vec<_>, JsValue>>()?.into_iter();
        let real = openings.next().unwrap_or_else(|| Opening::empty(figures::first()));
        let (store, words) = (stage.0.clone(), language.0.clone());
        let moment = Some((real.figure, real.text.clone()));
        if self.drafted_for != moment {
            (self.draft, self.drafted_for) = (Rc::default(), moment);
        }
        let (disguised, stand_ins, kept_draft) = (openings.next(), stand_ins.0, self.draft.clone());
        let shared = Rc::new(Shared { host, store, words, is_lesson, real, disguised, stand_ins, kept_draft });
        self.show(if as_qr_code { html!(<QrDialog {shared} />) } else { html!(<ShareDialog {shared} />) });
        Ok(())
    }

    /// Takes down the dialog that has closed, with all that it holds.
    pub fn clear(&mut self) {
        self.show(Html::default());
    }

    fn show(&mut self, dialog: Html) {
        self.app.update(HolderProps { dialog });
    }
}

#[wasm_bindgen]
impl Stage {
    #[wasm_bindgen(js_name = setPresenting)]
    pub fn set_presenting(&self, on: bool) {
        self.0.dispatch(Action::SetPresenting(on));
    }

    /// Makes the empty run that has just been opened follow a live one. `send` takes what the reader asks that run to do.
    pub fn follow(&self, may_type: bool, is_clock_paused: bool, send: Function) {
        self.0
            .to_live_run
            .replace(Callback::from(move |texts: Vec<String>| _ = send.call1(&JsValue::NULL, &texts.into())));
        self.0.dispatch(Action::BeginLive { may_type, is_clock_paused });
    }

    /// The live run's next lines, each with its end.
    pub fn hear(&self, lines: &str) {
        self.0.dispatch(Action::Hear(lines.into()));
    }

    pub fn figure(&self) -> String {
        self.0.session().page.figure.name.to_owned()
    }

    /// One line on, or one back.
    pub fn present(&self, #[wasm_bindgen(unchecked_param_type = "1 | -1")] step: i32) {
        self.0.dispatch(Action::HoldBeats(false));
        self.0.dispatch(Action::Present(step > 0));
    }

    /// One beat on or back, and at either end of a story, one line.
    #[wasm_bindgen(js_name = presentBeat)]
    pub fn present_beat(&self, #[wasm_bindgen(unchecked_param_type = "1 | -1")] step: i32, language: &Language) {
        self.0.dispatch(Action::HoldBeats(true));
        self.0.dispatch(next_beat(&self.0, &language.0, step > 0).unwrap_or(Action::Present(step > 0)));
    }

    #[wasm_bindgen(js_name = mountPlayground)]
    pub fn mount_playground(&self, root: Element, language: &Language) -> MountedPlayground {
        let props = PlaygroundProps { store: self.0.clone(), words: language.0.clone() };
        MountedPlayground(Some(Renderer::<Playground>::with_root_and_props(root, props).render()))
    }
}

#[wasm_bindgen(js_name = importLimitBytes)]
pub fn import_limit_bytes() -> f64 {
    Limit::ImportBytes.max() as f64
}
