//! What the JavaScript of the page and of the element sees. Programs want `Lab` instead.

use super::options::LabOptions;
use super::read;
use super::shapes::{self, Beginning, Button, InputValues, Moment, TextValues, Variant};
use crate::engine::Bytes;
use crate::lab::{Lab, import};
use crate::session::{Action, Lesson, Opening, Subject, Trial, TrialAction, Vantage};
use crate::ui::{Authored, Card, CardProps, Part, Recorder, Store, Words, figures};
use std::collections::BTreeMap;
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
    let mut parts = words_of(names.unwrap_or_default()).map(part).collect::<Result<Vec<_>, _>>()?;
    parts.dedup();
    Ok(if parts.is_empty() { vec![Part::Figure(figures::first())] } else { parts })
}

/// The layers that a list of names asks for, each of which one of the figures must have.
fn layers(names: Option<&str>, parts: &[Part]) -> Result<Vec<String>, JsError> {
    let own = |part: &Part| if let Part::Figure(figure) = part { figures::layers_of(figure) } else { &[] };
    let known: Vec<&str> = parts.iter().flat_map(own).copied().collect();
    let layer = |name: &str| match name.to_ascii_lowercase() {
        name if known.contains(&name.as_str()) => Ok(name),
        _ if known.is_empty() => Err(refusal(format!("there is no layer \"{name}\"; this figure has none"))),
        _ => Err(refusal(format!("there is no layer \"{name}\"; choose from {}", known.join(", ")))),
    };
    words_of(names.unwrap_or_default()).map(layer).collect()
}

fn words_of(list: &str) -> impl Iterator<Item = &str> {
    list.split([' ', ',', '+', '\n', '\t']).filter(|name| !name.is_empty())
}

/// The names of a figure's layers, for `show`.
#[wasm_bindgen(js_name = layersOf)]
pub fn layers_of(figure: &str) -> Vec<String> {
    figures::named(figure).map_or(&[][..], figures::layers_of).iter().map(|&layer| layer.to_owned()).collect()
}

/// Puts the value of each of an author's inputs in place of its `$name`.
#[wasm_bindgen(js_name = fillIn)]
pub fn fill_in(text: &str, values: Ts<InputValues>) -> Result<String, JsValue> {
    Ok(import::fill_in(text, &read(values)?.0))
}

pub(super) fn checked(opening: shapes::Opening, values: &BTreeMap<String, String>) -> Result<Opening, JsError> {
    let figure = |part| if let Part::Figure(figure) = part { Some(figure) } else { None };
    let figures: Vec<_> = parts(opening.figure.as_deref())?.into_iter().filter_map(figure).collect();
    let first = figures.first().copied();
    let text =
        opening.script.as_deref().unwrap_or(first.map_or(crate::scene::console::EXAMPLE, |figure| figure.example));
    let text = &import::fill_in(text, values);
    let given = LabOptions { seed: opening.seed, start_ms: opening.start_ms };
    let options = import::check(text).map_err(refusal)?.unwrap_or_else(|| given.into());
    let start = Lab::new(options).map_err(|limit| refusal(format!("the start time is past the limit of {limit}")))?;
    let variants = opening.variants.unwrap_or_default();
    if !matches!(variants.len(), 0 | 2) {
        return Err(refusal(format!("a comparison needs two variants, not {}", variants.len())));
    }
    let variants = variants
        .into_iter()
        .flat_map(|Variant { label, lines }| [import::fill_in_prose(&label, values), import::fill_in(&lines, values)])
        .collect();
    Ok(Opening {
        variants,
        vantage: Vantage::parse(&opening.view.unwrap_or_default()),
        lesson: opening.sealed.map(|is_sealed| Lesson { figures, is_sealed }),
        start: start.script().clone(),
        text: text.as_str().into(),
        is_example: opening.script.is_none(),
        figure: first.unwrap_or_else(figures::first),
        key: opening.key.map(Into::into),
        node: opening.node,
        series: opening.series.unwrap_or_default().into(),
        first: opening.first.map(|first| checked(*first, values)).transpose()?.map(Rc::new),
        picked: Default::default(),
    })
}

fn variants(texts: &[String]) -> Vec<Variant> {
    texts.chunks(2).map(|texts| Variant { label: texts[0].clone(), lines: texts[1].clone() }).collect()
}

fn key_text(key: Option<&Bytes>) -> Option<String> {
    str::from_utf8(key?).ok().map(str::to_owned)
}

/// The parts that an embed must fetch before it opens on this text.
#[wasm_bindgen(js_name = partsFor)]
pub fn parts_for(text: &str) -> Vec<String> {
    crate::lab::parts::parts_for(text).into_iter().map(str::to_owned).collect()
}

/// The script that a list of figures opens on when it is given none.
#[wasm_bindgen(js_name = exampleOf)]
pub fn example_of(names: &str) -> String {
    words_of(names).find_map(figures::named).map_or("", |figure| figure.example).to_owned()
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
        let mut opening = read(opening)?;
        let (InputValues(values), autoplay) = (opening.values.take().unwrap_or_default(), opening.autoplay);
        let opening = checked(opening, &values)?;
        self.0.dispatch(Action::SetValues(values));
        self.0.dispatch(Action::open(opening));
        if autoplay == Some(true) {
            self.0.dispatch(Action::Autoplay);
        }
        Ok(())
    }

    /// Adds a script, listing, redis.conf or MONITOR capture to the present run.
    pub fn load(&self, text: &str) {
        self.0.dispatch(Action::Load(text.into()));
    }

    /// Runs the lines of an author's button.
    pub fn run(&self, lines: &str) {
        self.0.dispatch(Action::RunText(lines.into()));
    }

    /// For a run that only cards will show. It keeps nothing for Undo, and does not report on its set-up.
    #[wasm_bindgen(js_name = forCards)]
    pub fn for_cards(&self) {
        self.0.dispatch(Action::ForgoUndo);
    }

    pub fn moment(&self) -> Result<Ts<Moment>, JsError> {
        let session = self.0.session();
        let (script, page) = (session.lab().script(), &session.page);
        let has_variants = page.figure.subject == Subject::Trial(Trial::Comparison)
            || page.variants.pair > 0
            || !page.variants.is_ready_made();
        let moment = Moment {
            seed: script.options().seed.cast_signed() as f64,
            start_ms: script.options().start_ms as f64,
            script: script.to_string(),
            figure: page.figure.name.to_owned(),
            key: key_text(page.selected.as_ref()),
            series: (!page.series.is_empty()).then(|| page.series.to_string()),
            view: session.vantage().to_string(),
            is_own: page.is_own,
            has_own_variants: !page.variants.is_ready_made(),
            is_busy: session.is_busy(),
            variants: has_variants.then(|| variants(&page.variants.texts)),
        };
        Ok(moment.into_ts()?)
    }

    pub fn beginning(&self) -> Result<Ts<Beginning>, JsError> {
        let session = self.0.session();
        let (opening, script) = session.beginning();
        let beginning = Beginning {
            script,
            figure: opening.figure.name.to_owned(),
            key: key_text(opening.key.as_ref()),
            series: opening.series.to_string(),
            variants: variants(&opening.variants),
        };
        Ok(beginning.into_ts()?)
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
        let button = |Button { label, lines }| (label, Action::RunText(lines.into()));
        let authored = Rc::new(Authored {
            layers: layers(card.show.as_deref(), &parts)?,
            rows: card.rows,
            is_bare: card.is_bare,
            caption: card.caption,
            steps: import::steps(&card.steps.unwrap_or_default()).into(),
            buttons: card.buttons.unwrap_or_default().into_iter().map(button).collect(),
            has_inputs: card.has_inputs,
            is_shared: card.is_shared,
        });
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
        let props = CardProps { store: self.0.clone(), words: language.0.clone(), parts, node: card.node, authored };
        Ok(Mounted(Some(Renderer::<Card>::with_root_and_props(root, props).render())))
    }
}
