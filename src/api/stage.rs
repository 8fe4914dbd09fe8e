//! What the JavaScript of the page and of the element sees. Programs want `Lab` instead.

use super::options::LabOptions;
use super::read;
use super::shapes::{self, Button, Moment, TextValues, Variant};
use crate::lab::{Lab, import};
use crate::session::{Action, Lesson, Opening, Subject, Trial, TrialAction};
use crate::ui::{Card, CardProps, Part, Recorder, Store, Words, figures};
use std::fmt::Display;
use std::rc::Rc;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::{AppHandle, Renderer};

fn refusal(reason: impl Display) -> JsError {
    JsError::new(reason.to_string().trim_start_matches("ERR "))
}

/// The figures, and perhaps the console, that a list of names asks for.
fn parts(names: Option<&str>) -> Result<Vec<Part>, JsError> {
    let part = |name: &str| match figures::named(name) {
        Some(figure) => Ok(Part::Figure(figure)),
        None if name.eq_ignore_ascii_case("console") => Ok(Part::Console),
        None => Err(refusal(format!(
            "there is no figure \"{name}\"; choose from {}, console",
            figures::all().map(|figure| figure.name).collect::<Vec<_>>().join(", ")
        ))),
    };
    let names = names.filter(|names| !names.trim_ascii().is_empty()).unwrap_or("dicts");
    names.split([' ', ',', '+', '\n', '\t']).filter(|name| !name.is_empty()).map(part).collect()
}

/// The interface text of one language.
#[wasm_bindgen]
pub struct Language(pub(super) Rc<Words>);

#[wasm_bindgen]
impl Language {
    #[wasm_bindgen(constructor)]
    pub fn new(file: &str) -> Self {
        Self(Rc::new(Words::parse(file)))
    }

    pub fn text(&self, key: &str, values: Option<Ts<TextValues>>) -> Result<String, JsValue> {
        let TextValues(values) = values.map(read).transpose()?.unwrap_or_default();
        let values: Vec<_> = values.iter().map(|(name, value)| (name.as_str(), value as &dyn Display)).collect();
        Ok(self.0.sentence(key, &values).text())
    }
}

/// A card on show. Freeing it takes the card down.
#[wasm_bindgen]
pub struct Mounted(Option<AppHandle<Card>>);

impl Drop for Mounted {
    fn drop(&mut self) {
        if let Some(app) = self.0.take() {
            app.destroy();
        }
    }
}

/// One run, on which the playground or any number of cards can be mounted.
#[wasm_bindgen]
pub struct Stage(pub(super) Rc<Store>);

#[wasm_bindgen]
impl Stage {
    #[wasm_bindgen(constructor)]
    pub fn new(recorder: Recorder) -> Self {
        Self(Store::new(recorder))
    }

    /// Replaces the run. If it throws, nothing has changed.
    pub fn open(&self, opening: Ts<shapes::Opening>) -> Result<(), JsValue> {
        let opening = read(opening)?;
        let figure = |part| if let Part::Figure(figure) = part { Some(figure) } else { None };
        let figures: Vec<_> = parts(opening.figure.as_deref())?.into_iter().filter_map(figure).collect();
        let first = figures.first().copied();
        let text =
            opening.script.as_deref().unwrap_or(first.map_or(crate::scene::console::EXAMPLE, |figure| figure.example));
        let given = LabOptions { seed: opening.seed, start_ms: opening.start_ms };
        let options = import::check(text).map_err(refusal)?.unwrap_or_else(|| given.into());
        let start =
            Lab::new(options).map_err(|limit| refusal(format!("the start time is past the limit of {limit}")))?;
        let variants = opening.variants.unwrap_or_default();
        if !matches!(variants.len(), 0 | 2) {
            return Err(refusal(format!("a comparison needs two variants, not {}", variants.len())).into());
        }
        self.0.dispatch(Action::Open(Opening {
            variants: variants.into_iter().flat_map(|Variant { label, lines }| [label, lines]).collect(),
            lesson: opening.sealed.map(|is_sealed| Lesson { figures, is_sealed }),
            start: start.script().clone(),
            text: text.into(),
            is_example: opening.script.is_none(),
            figure: first.unwrap_or_else(figures::first),
            key: opening.key.map(Into::into),
            node: opening.node,
            series: opening.series.unwrap_or_default().into(),
        }));
        if opening.autoplay == Some(true) {
            self.0.dispatch(Action::Autoplay);
        }
        Ok(())
    }

    /// Adds a script, listing, redis.conf or MONITOR capture to the present run.
    pub fn load(&self, text: &str) {
        self.0.dispatch(Action::Load(text.into()));
    }

    pub fn moment(&self) -> Result<Ts<Moment>, JsError> {
        let session = self.0.session();
        let (script, page) = (session.lab().script(), &session.page);
        let variant = |texts: &[String]| Variant { label: texts[0].clone(), lines: texts[1].clone() };
        let has_variants = page.figure.subject == Subject::Trial(Trial::Comparison)
            || page.variants.pair > 0
            || !page.variants.is_ready_made();
        let moment = Moment {
            seed: script.options().seed.cast_signed() as f64,
            start_ms: script.options().start_ms as f64,
            script: script.to_string(),
            figure: page.figure.name.to_owned(),
            key: page.selected.as_ref().and_then(|key| str::from_utf8(key).ok()).map(str::to_owned),
            series: (!page.series.is_empty()).then(|| page.series.to_string()),
            is_own: page.is_own,
            has_own_variants: !page.variants.is_ready_made(),
            is_busy: session.is_busy(),
            variants: has_variants.then(|| page.variants.texts.chunks(2).map(variant).collect()),
        };
        Ok(moment.into_ts()?)
    }

    #[wasm_bindgen(js_name = savedScript)]
    pub fn saved_script(&self) -> String {
        self.0.session().lab().script().saved()
    }

    /// Play waits while the run is not visible.
    #[wasm_bindgen(js_name = setVisible)]
    pub fn set_visible(&self, visible: bool) {
        self.0.dispatch(Action::SetVisible(visible));
    }

    #[wasm_bindgen(js_name = mountCard)]
    pub fn mount_card(&self, root: Element, card: Ts<shapes::Card>, language: &Language) -> Result<Mounted, JsValue> {
        let card = read(card)?;
        let parts = parts(card.figure.as_deref())?;
        self.0.dispatch(Action::ForgoUndo);
        let button = |Button { label, lines }| (label, Action::RunText(lines.into()));
        let buttons = card.buttons.unwrap_or_default().into_iter().map(button).collect();
        if let Some(key) = card.key {
            self.0.dispatch(Action::Select(Some(key.into())));
        }
        if let Some(names) = card.series {
            self.0.dispatch(Action::SetSeries(names.into()));
        }
        for part in &parts {
            if let Part::Figure(figure) = part
                && let Subject::Trial(trial) = figure.subject
            {
                self.0.dispatch(Action::Trial(TrialAction::Pin(trial)));
            }
        }
        let props = CardProps { store: self.0.clone(), words: language.0.clone(), parts, node: card.node, buttons };
        Ok(Mounted(Some(Renderer::<Card>::with_root_and_props(root, props).render())))
    }
}
