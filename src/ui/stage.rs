//! What the page's JavaScript sees: a run that components can be mounted on.

use super::playground::{Playground, PlaygroundProps};
use super::store::{Recorder, Store};
use super::{Action, Figure, Opening};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::Element;

/// The stylesheet for whatever a `Stage` mounts.
#[wasm_bindgen]
pub fn style() -> String {
    super::STYLE.to_owned()
}

/// One run on show. The playground uses it; programs want `Lab`.
#[wasm_bindgen]
pub struct Stage(Rc<Store>);

#[wasm_bindgen]
impl Stage {
    #[wasm_bindgen(constructor)]
    pub fn new(recorder: Recorder) -> Self {
        Self(Store::new(recorder))
    }

    #[wasm_bindgen(js_name = openEmpty)]
    pub fn open_empty(&self) {
        self.0.dispatch(Action::Open(Opening::empty()));
    }

    #[wasm_bindgen(js_name = openExample)]
    pub fn open_example(&self) {
        self.0.dispatch(Action::Open(Opening::example(Figure::Dicts)));
    }

    #[wasm_bindgen(js_name = mountPlayground)]
    pub fn mount_playground(&self, root: Element) {
        yew::Renderer::<Playground>::with_root_and_props(root, PlaygroundProps { store: self.0.clone() }).render();
    }
}
