//! What JavaScript sees.

mod lab;
#[cfg(feature = "web")]
mod lesson;
#[cfg(feature = "web")]
mod page;
mod privacy;
mod stage;

use wasm_bindgen::prelude::*;

/// The largest integer that a JavaScript number holds exactly.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export interface LabOptions {
  /** Decides every random choice. 1 unless given. */
  seed?: number;
  /** Unix time in milliseconds at which the clock starts. 1800000000000 unless given. */
  startMs?: number;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "LabOptions")]
    pub type LabOptions;

    #[wasm_bindgen(method, getter)]
    fn seed(this: &LabOptions) -> JsValue;

    #[wasm_bindgen(method, getter, js_name = startMs)]
    fn start_ms(this: &LabOptions) -> JsValue;
}

impl LabOptions {
    fn read(&self) -> Result<crate::Options, JsError> {
        if !self.is_object() {
            return Err(JsError::new("the options must be an object, such as { seed: 7 }"));
        }
        let defaults = crate::Options::default();
        Ok(crate::Options {
            seed: whole_number("seed", &self.seed())?.map_or(defaults.seed, |seed| seed as u64),
            start_ms: whole_number("startMs", &self.start_ms())?.unwrap_or(defaults.start_ms),
        })
    }
}

fn whole_number(name: &str, given: &JsValue) -> Result<Option<i64>, JsError> {
    match given.as_f64() {
        Some(number) if number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER => Ok(Some(number as i64)),
        None if given.is_null_or_undefined() => Ok(None),
        _ => Err(JsError::new(&format!("{name} must be a whole number"))),
    }
}
