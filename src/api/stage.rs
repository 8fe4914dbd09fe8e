//! What the JavaScript of the page and of the element sees. Programs want `Lab` instead.

use super::LabOptions;
use crate::lab::{Lab, import};
use crate::session::{Action, Lesson, Opening, Subject, Trial, TrialAction};
use crate::ui::{CONSOLE_EXAMPLE, Card, CardProps, Part, Recorder, Store, Words, figures};
use std::fmt::Display;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use web_sys::js_sys::{Array, Object, Reflect};
use yew::{AppHandle, Renderer};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** Without a script, a run opens on the example of its first figure. Only a lesson gives `sealed`, true or false. */
export interface Opening extends LabOptions { script?: string; figure?: string; key?: string; node?: string; series?: string; autoplay?: boolean; variants?: Variant[]; sealed?: boolean }
export interface Moment { seed: number; startMs: number; script: string; figure: string; key?: string; series?: string; isOwn: boolean; hasOwnVariants: boolean; isBusy: boolean; variants?: Variant[] }
export interface Variant { label: string; lines: string }
export interface Card { figure: string; key?: string; node?: string; series?: string; buttons?: { label: string; lines: string }[] }
"#;

// Read through getters and written with `object`, because serde would add kilobytes to an embedded figure.
#[wasm_bindgen]
extern "C" {
    /// An `Opening` or a `Card`.
    #[wasm_bindgen(extends = LabOptions)]
    pub type Given;
    #[wasm_bindgen(method, getter)]
    fn script(this: &Given) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn figure(this: &Given) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn key(this: &Given) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn node(this: &Given) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn series(this: &Given) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn autoplay(this: &Given) -> Option<bool>;
    #[wasm_bindgen(method, getter)]
    fn sealed(this: &Given) -> Option<bool>;
    #[wasm_bindgen(method, getter)]
    fn buttons(this: &Given) -> Option<Vec<GivenButton>>;
    #[wasm_bindgen(method, getter)]
    fn variants(this: &Given) -> Option<Vec<GivenButton>>;

    /// A button or a variant.
    type GivenButton;
    #[wasm_bindgen(method, getter)]
    fn label(this: &GivenButton) -> String;
    #[wasm_bindgen(method, getter)]
    fn lines(this: &GivenButton) -> String;
}

fn object(fields: &[(&str, JsValue)]) -> JsValue {
    let object = Object::new();
    for (name, value) in fields {
        let _ = Reflect::set(&object, &(*name).into(), value);
    }
    object.into()
}

fn refusal(reason: impl Display) -> JsError {
    JsError::new(reason.to_string().trim_start_matches("ERR "))
}

impl Given {
    fn parts(&self) -> Result<Vec<Part>, JsError> {
        let part = |name: &str| match figures::named(name) {
            Some(figure) => Ok(Part::Figure(figure)),
            None if name.eq_ignore_ascii_case("console") => Ok(Part::Console),
            None => Err(refusal(format!(
                "there is no figure \"{name}\"; choose from {}, console",
                figures::all().map(|figure| figure.name).collect::<Vec<_>>().join(", ")
            ))),
        };
        let names = self.figure().filter(|names| !names.trim_ascii().is_empty()).unwrap_or_else(|| "dicts".to_owned());
        names.split([' ', ',', '+', '\n', '\t']).filter(|name| !name.is_empty()).map(part).collect()
    }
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

    pub fn text(
        &self,
        key: &str,
        #[wasm_bindgen(unchecked_optional_param_type = "Record<string, string | number>")] values: Option<Object>,
    ) -> String {
        let entries = values.map_or_else(Array::new, |values| Object::entries(&values));
        let as_text = |value: JsValue| String::from(Array::of1(&value).join(""));
        let pair = |entry: JsValue| [0, 1].map(|index| as_text(entry.unchecked_ref::<Array>().get(index)));
        let pairs: Vec<[String; 2]> = entries.iter().map(pair).collect();
        self.0.text(key, &pairs.iter().map(|[name, value]| (name.as_str(), value as &dyn Display)).collect::<Vec<_>>())
    }
}

/// A card on show. Freeing it takes the card down.
#[wasm_bindgen]
pub struct Mounted(Option<AppHandle<Card>>);

impl Drop for Mounted {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(AppHandle::destroy);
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
    pub fn open(&self, #[wasm_bindgen(unchecked_param_type = "Opening")] opening: &Given) -> Result<(), JsError> {
        let script = opening.script();
        let figure = |part| if let Part::Figure(figure) = part { Some(figure) } else { None };
        let figures: Vec<_> = opening.parts()?.into_iter().filter_map(figure).collect();
        let first = figures.first().copied();
        let text = script.as_deref().unwrap_or(first.map_or(CONSOLE_EXAMPLE, |figure| figure.example));
        let options = import::check(text).map_err(refusal)?.map_or_else(|| opening.read(), Ok)?;
        let start =
            Lab::new(options).map_err(|limit| refusal(format!("the start time is past the limit of {limit}")))?;
        let mut variants = Vec::new();
        for variant in opening.variants().unwrap_or_default() {
            variants.push(variant.label());
            variants.push(variant.lines());
        }
        if !matches!(variants.len(), 0 | 4) {
            return Err(refusal(format!("a comparison needs two variants, not {}", variants.len() / 2)));
        }
        self.0.dispatch(Action::Open(Opening {
            variants,
            lesson: opening.sealed().map(|is_sealed| Lesson { figures, is_sealed }),
            start: start.script().clone(),
            text: text.into(),
            is_example: script.is_none(),
            figure: first.unwrap_or_else(figures::first),
            key: opening.key().map(Into::into),
            node: opening.node(),
            series: opening.series().unwrap_or_default().into(),
        }));
        if opening.autoplay() == Some(true) {
            self.0.dispatch(Action::Autoplay);
        }
        Ok(())
    }

    /// Adds a script, listing, redis.conf or MONITOR capture to the present run.
    pub fn load(&self, text: &str) {
        self.0.dispatch(Action::Load(text.into()));
    }

    #[wasm_bindgen(unchecked_return_type = "Moment")]
    pub fn moment(&self) -> JsValue {
        let session = self.0.session();
        let (script, page) = (session.lab().script(), &session.page);
        let texts = &page.variants.texts;
        let variant = |at: usize| object(&[("label", (&texts[at]).into()), ("lines", (&texts[at + 1]).into())]);
        let has_variants = page.figure.subject == Subject::Trial(Trial::Comparison)
            || page.variants.pair > 0
            || !page.variants.is_ready_made();
        object(&[
            ("seed", (script.options().seed as i64 as f64).into()),
            ("startMs", (script.options().start_ms as f64).into()),
            ("script", script.to_string().into()),
            ("figure", page.figure.name.into()),
            ("key", page.selected.as_ref().and_then(|key| str::from_utf8(key).ok()).into()),
            ("series", Some(&*page.series).filter(|names| !names.is_empty()).into()),
            ("isOwn", page.is_own.into()),
            ("hasOwnVariants", (!page.variants.is_ready_made()).into()),
            ("isBusy", session.is_busy().into()),
            ("variants", has_variants.then(|| Array::of2(&variant(0), &variant(2))).into()),
        ])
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
    pub fn mount_card(
        &self,
        root: Element,
        #[wasm_bindgen(unchecked_param_type = "Card")] card: &Given,
        language: &Language,
    ) -> Result<Mounted, JsError> {
        let parts = card.parts()?;
        self.0.dispatch(Action::ForgoUndo);
        let button = |button: GivenButton| (button.label(), Action::RunText(button.lines().into()));
        let buttons = card.buttons().unwrap_or_default().into_iter().map(button).collect();
        if let Some(key) = card.key() {
            self.0.dispatch(Action::Select(Some(key.into())));
        }
        if let Some(names) = card.series() {
            self.0.dispatch(Action::SetSeries(names.into()));
        }
        for part in &parts {
            if let Part::Figure(figure) = part
                && let Subject::Trial(trial) = figure.subject
            {
                self.0.dispatch(Action::Trial(TrialAction::Pin(trial)));
            }
        }
        let props = CardProps { store: self.0.clone(), words: language.0.clone(), parts, node: card.node(), buttons };
        Ok(Mounted(Some(Renderer::<Card>::with_root_and_props(root, props).render())))
    }
}
