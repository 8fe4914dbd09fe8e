//! What JavaScript sees. Plain objects cross as serde types, from which `Tsify` writes the TypeScript declarations.

#[cfg(feature = "web")]
mod course;
#[cfg(feature = "web")]
mod diagnosis;
mod lab;
mod options;
#[cfg(feature = "web")]
mod page;
mod privacy;
mod shapes;
mod stage;

use serde::de::DeserializeOwned;
use tsify::{Ts, Tsify};
use wasm_bindgen::JsValue;

/// Unlike `Ts::to_rust`, this puts no Rust type's name in front of the error's message.
fn read<T: Tsify + DeserializeOwned>(given: Ts<T>) -> Result<T, JsValue> {
    Ok(serde_wasm_bindgen::from_value(given.into())?)
}
