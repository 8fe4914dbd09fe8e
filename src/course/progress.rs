//! How far a learner has got in the whole course.

use super::Saved;
use serde::Deserialize;
use std::collections::BTreeMap;

/// Lessons go by their ids, which may include some that this copy does not have.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub done: Vec<String>,
    /// The first answer to each of a page's questions, by `page/question`.
    pub answers: BTreeMap<String, String>,
    pub attempts: BTreeMap<String, Saved>,
    /// The lesson to offer.
    pub next: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    New,
    Begun,
    Done,
}

impl Progress {
    pub fn standing(&self, id: &str) -> Standing {
        match self.attempts.get(id) {
            _ if self.done.iter().any(|done| done == id) => Standing::Done,
            Some(_) => Standing::Begun,
            None => Standing::New,
        }
    }
}
