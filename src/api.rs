//! What JavaScript sees.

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

/// A fraction or a huge number must not be rounded into somebody's id. No connection is 0.
fn connection(id: f64) -> u32 {
    if f64::from(id as u32) == id { id as u32 } else { 0 }
}

/// One run: an empty Redis server, a clock that moves only when told to, and the script so far.
#[wasm_bindgen]
pub struct Lab(crate::Lab);

#[wasm_bindgen]
impl Lab {
    #[wasm_bindgen(constructor)]
    pub fn new(options: Option<LabOptions>) -> Result<Lab, JsError> {
        crate::Lab::new(options.map_or_else(|| Ok(crate::Options::default()), |options| options.read())?)
            .map(Self)
            .map_err(|limit| JsError::new(&format!("startMs is past the limit of {limit}")))
    }

    /// Runs one console line, and returns what `redis-cli --no-raw` prints, less the last newline.
    pub fn exec(&mut self, line: &str) -> String {
        self.0.exec(line)
    }

    /// Runs a script, a console listing, a redis.conf or a MONITOR capture, and reports what was used and skipped.
    pub fn load(&mut self, text: &str) -> String {
        self.0.load(text).to_string()
    }

    /// Virtual Unix time.
    #[wasm_bindgen(js_name = nowMs)]
    pub fn now_ms(&self) -> f64 {
        self.0.now_ms() as f64
    }

    /// The run so far. Its lines give a new Lab with the same options the same state.
    pub fn script(&self) -> String {
        self.0.script().to_string()
    }

    /// Opens another client, which speaks RESP2, and returns its id.
    pub fn connect(&mut self) -> u32 {
        self.0.connect()
    }

    /// Takes any fragment of requests, and runs those that are now whole. An unknown or closed id is ignored.
    pub fn send(&mut self, id: f64, bytes: &[u8]) {
        self.0.send(connection(id), bytes);
    }

    /// The replies and Pub/Sub messages that are waiting.
    pub fn receive(&mut self, id: f64) -> Vec<u8> {
        self.0.receive(connection(id))
    }

    /// False after QUIT, a protocol error or an overfull buffer. The last replies can still be received.
    #[wasm_bindgen(js_name = isConnected)]
    pub fn is_connected(&self, id: f64) -> bool {
        self.0.is_connected(connection(id))
    }

    pub fn disconnect(&mut self, id: f64) {
        self.0.disconnect(connection(id));
    }
}
