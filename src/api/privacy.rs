//! Taking passwords and a capture's data out of what is stored or passed on. See `lab::privacy`.

use crate::lab::privacy::{self, passwords};
use wasm_bindgen::prelude::*;

/// For any text that could be loaded.
#[wasm_bindgen(js_name = hidePasswords)]
pub fn hide_passwords(text: &str) -> String {
    passwords::hide_in_text(text)
}

/// For a script that was recorded with its passwords. It gives what would be recorded now.
#[wasm_bindgen(js_name = hideRecordedPasswords)]
pub fn hide_recorded_passwords(script: &str) -> String {
    passwords::hide_in_script(script)
}

/// Made-up names, values and addresses for the captures in some texts.
#[wasm_bindgen]
pub struct StandIns(pub(super) privacy::StandIns);

#[wasm_bindgen]
impl StandIns {
    #[wasm_bindgen(constructor)]
    pub fn new(texts: Vec<String>) -> Self {
        Self(privacy::StandIns::new(texts.iter().map(String::as_str)))
    }

    #[wasm_bindgen(getter, js_name = isEmpty)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn text(&self, text: &str) -> String {
        self.0.text(text)
    }

    pub fn key(&self, name: &str) -> String {
        String::from_utf8_lossy(&self.0.key(name.as_bytes())).into_owned()
    }
}
