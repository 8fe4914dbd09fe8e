//! The JavaScript `Lab`, for programs.

use super::options::LabOptions;
use super::read;
use tsify::Ts;
use wasm_bindgen::prelude::*;
use web_sys::js_sys::{Array, ArrayBuffer, Uint8Array};

/// A fraction or a huge number must not be rounded into somebody's id. No connection is 0.
fn connection(id: f64) -> u32 {
    if f64::from(id as u32) == id { id as u32 } else { 0 }
}

pub(super) fn bytes_of(given: &JsValue, method: &str) -> Result<Vec<u8>, JsError> {
    // `instanceof` would miss a Uint8Array from another realm, such as a test runner's.
    let view: &Uint8Array = given.unchecked_ref();
    let is_byte_view = || ArrayBuffer::is_view(given) && view.byte_length() == view.length();
    let is_byte = |item: JsValue| item.as_f64().is_some_and(|number| f64::from(number as u8) == number);
    let is_byte_array = || given.dyn_ref::<Array>().is_some_and(|items| items.iter().all(is_byte));
    match given.as_string() {
        Some(text) => Ok(text.into_bytes()),
        None if is_byte_view() || given.is_instance_of::<ArrayBuffer>() || is_byte_array() => {
            Ok(Uint8Array::new(given).to_vec())
        }
        None => Err(JsError::new(&format!("{method} takes a string or a Uint8Array"))),
    }
}

/// One run: an empty Redis server, a clock that moves only when told to, and the script so far.
#[wasm_bindgen]
pub struct Lab(pub(super) crate::Lab);

#[wasm_bindgen]
impl Lab {
    #[wasm_bindgen(constructor)]
    pub fn new(options: Option<Ts<LabOptions>>) -> Result<Lab, JsValue> {
        if options.as_ref().is_some_and(|options| !options.js_value().is_object()) {
            return Err(JsError::new("the options must be an object, such as { seed: 7 }").into());
        }
        let options = options.map(read).transpose()?.unwrap_or_default();
        let lab = crate::Lab::new(options.into())
            .map_err(|limit| JsError::new(&format!("startMs is past the limit of {limit}")))?;
        Ok(Self(lab))
    }

    /// Runs one console line, and returns what `redis-cli --no-raw` prints, less the last newline.
    pub fn exec(&mut self, line: &str) -> String {
        self.0.exec(line)
    }

    /// Runs a script, a console listing, a redis.conf or a MONITOR capture, and reports what was used and skipped.
    /// A file's bytes must be UTF-8.
    pub fn load(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "string | Uint8Array")] text: JsValue,
    ) -> Result<String, JsError> {
        Ok(self.0.load_file(&bytes_of(&text, "load")?).to_string())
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

    /// Opens another client, which speaks RESP, and returns its id.
    pub fn connect(&mut self) -> u32 {
        self.0.connect()
    }

    /// Takes any fragment of requests, and runs those that are now whole. An unknown or closed id is ignored.
    /// A string is sent as UTF-8.
    pub fn send(
        &mut self,
        id: f64,
        #[wasm_bindgen(unchecked_param_type = "Uint8Array | string")] bytes: JsValue,
    ) -> Result<(), JsError> {
        self.0.send(connection(id), &bytes_of(&bytes, "send")?);
        Ok(())
    }

    /// The replies and Pub/Sub messages that are waiting.
    pub fn receive(&mut self, id: f64) -> Vec<u8> {
        self.0.receive(connection(id))
    }

    /// The connections that have something new to receive, or have been closed, since this was last called.
    #[wasm_bindgen(js_name = takeReady)]
    pub fn take_ready(&mut self) -> Vec<u32> {
        self.0.take_ready()
    }

    /// The lines since this was last called. `script` no longer has them, so a long run need not fill the memory.
    #[wasm_bindgen(js_name = takeScript)]
    pub fn take_script(&mut self) -> String {
        self.0.take_script()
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
