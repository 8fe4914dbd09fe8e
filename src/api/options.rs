//! The seed and the start time, as JavaScript gives them.

use crate::Options;
use serde::de::{Deserialize, Deserializer, Error};
use tsify::Tsify;

/// The largest integer that a JavaScript number holds exactly.
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

#[derive(Default, serde::Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase")]
pub struct LabOptions {
    /// Decides every random choice. 1 unless given.
    #[serde(deserialize_with = "seed")]
    #[tsify(optional)]
    pub seed: Option<i64>,
    /// Unix time in milliseconds at which the clock starts. 1800000000000 unless given.
    #[serde(deserialize_with = "start_ms")]
    #[tsify(optional)]
    pub start_ms: Option<i64>,
}

impl From<LabOptions> for Options {
    fn from(given: LabOptions) -> Self {
        let defaults = Self::default();
        Self {
            seed: given.seed.map_or(defaults.seed, i64::cast_unsigned),
            start_ms: given.start_ms.unwrap_or(defaults.start_ms),
        }
    }
}

pub fn seed<'de, D: Deserializer<'de>>(given: D) -> Result<Option<i64>, D::Error> {
    whole_number("seed", given)
}

pub fn start_ms<'de, D: Deserializer<'de>>(given: D) -> Result<Option<i64>, D::Error> {
    whole_number("startMs", given)
}

/// Serde's own message would not say which option is wrong.
fn whole_number<'de, D: Deserializer<'de>>(name: &str, given: D) -> Result<Option<i64>, D::Error> {
    match Option::<f64>::deserialize(given) {
        Ok(None) => Ok(None),
        Ok(Some(number)) if number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER => Ok(Some(number as i64)),
        _ => Err(D::Error::custom(format!("{name} must be a whole number"))),
    }
}
