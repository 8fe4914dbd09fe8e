//! The JavaScript `Lab`, for programs.

use super::LabOptions;
use wasm_bindgen::prelude::*;

/// A fraction or a huge number must not be rounded into somebody's id. No connection is 0.
fn connection(id: f64) -> u32 {
    if f64::from(id as u32) == id { id as u32 } else { 0 }
}

/// One run: an empty Redis server, a clock that moves only when told to, and the script so far.
#[wasm_bindgen]
pub struct Lab(pub(super) crate::Lab);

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

    /// An independent copy. It shares memory with this one until either changes.
    pub fn fork(&self) -> Lab {
        Self(self.0.clone())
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
