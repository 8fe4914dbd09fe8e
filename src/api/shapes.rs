//! The plain objects that a `Stage` and a `Language` take and give.

use super::options;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use tsify::Tsify;

/// A run to open. Without a script, it opens on the example of its first figure.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Opening {
    #[serde(default, deserialize_with = "options::seed")]
    #[tsify(optional)]
    pub seed: Option<i64>,
    #[serde(default, deserialize_with = "options::start_ms")]
    #[tsify(optional)]
    pub start_ms: Option<i64>,
    #[tsify(optional)]
    pub script: Option<String>,
    #[tsify(optional)]
    pub figure: Option<String>,
    #[tsify(optional)]
    pub key: Option<String>,
    #[tsify(optional)]
    pub node: Option<String>,
    #[tsify(optional)]
    pub series: Option<String>,
    #[tsify(optional)]
    pub autoplay: Option<bool>,
    #[tsify(optional)]
    pub variants: Option<Vec<Variant>>,
    #[tsify(optional)]
    pub view: Option<String>,
    /// Of an author's inputs, by name.
    #[tsify(optional)]
    pub values: Option<InputValues>,
    /// Only a lesson gives this, as true or false.
    #[tsify(optional)]
    pub sealed: Option<bool>,
    /// For a saved run: where Reset takes it.
    #[tsify(optional)]
    pub first: Option<Box<Opening>>,
}

/// Where Reset goes. An example has no script.
#[derive(Serialize, Tsify)]
pub struct Beginning {
    #[tsify(optional)]
    pub script: Option<String>,
    pub figure: String,
    #[tsify(optional)]
    pub key: Option<String>,
    pub series: String,
    pub variants: Vec<Variant>,
}

/// The run as it is now, and what is on show.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Moment {
    pub seed: f64,
    pub start_ms: f64,
    pub script: String,
    pub figure: String,
    #[tsify(optional)]
    pub key: Option<String>,
    #[tsify(optional)]
    pub series: Option<String>,
    pub view: String,
    pub is_own: bool,
    pub has_own_variants: bool,
    pub is_busy: bool,
    #[tsify(optional)]
    pub variants: Option<Vec<Variant>>,
}

/// One side of a comparison.
#[derive(Deserialize, Serialize, Tsify)]
pub struct Variant {
    pub label: String,
    pub lines: String,
}

/// What one embedded element shows of a run.
#[derive(Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Card {
    #[tsify(optional)]
    pub figure: Option<String>,
    #[tsify(optional)]
    pub key: Option<String>,
    #[tsify(optional)]
    pub node: Option<String>,
    #[tsify(optional)]
    pub series: Option<String>,
    #[tsify(optional)]
    pub buttons: Option<Vec<Button>>,
    #[tsify(optional)]
    pub show: Option<String>,
    #[tsify(optional)]
    pub rows: Option<u8>,
    #[tsify(optional)]
    pub caption: Option<String>,
    #[tsify(optional)]
    pub steps: Option<String>,
    pub is_bare: bool,
    pub has_inputs: bool,
    pub is_shared: bool,
}

#[derive(Default, Deserialize, Tsify)]
#[tsify(hashmap_as_object)]
pub struct InputValues(pub BTreeMap<String, String>);

/// An author's button, and the lines that it runs.
#[derive(Deserialize, Tsify)]
pub struct Button {
    pub label: String,
    pub lines: String,
}

/// What to put in place of each `{name}` in a text.
#[derive(Default, Deserialize, Tsify)]
#[tsify(hashmap_as_object)]
pub struct TextValues(pub BTreeMap<String, TextValue>);

#[derive(Deserialize, Tsify)]
#[serde(untagged, expecting = "a text's value must be a string or a number")]
pub enum TextValue {
    Text(String),
    Number(f64),
}

impl Display for TextValue {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(formatter),
            Self::Number(number) => number.fmt(formatter),
        }
    }
}
