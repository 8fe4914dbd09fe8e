//! The eviction pool: the 16 best victims that sampling has come across so far.
//!
//! The best of five random keys is often a poor victim. Remembering the runners-up lets every eviction profit from the
//! samples before it. The pool holds names and scores, not keys, and nothing updates it: a name may no longer exist,
//! and a key that was read a moment ago can still be evicted on its old score.

use crate::engine::Bytes;

pub const POOL_SIZE: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub score: u64,
    pub db: usize,
    pub name: Bytes,
}

/// In ascending order of score, so the best victim is last.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pool(Vec<Candidate>);

impl Pool {
    pub fn candidates(&self) -> &[Candidate] {
        &self.0
    }

    /// Returns whether the key got in. Among equal scores, the earlier arrival stays nearer the exit.
    pub fn offer(&mut self, score: u64, db: usize, name: &Bytes) -> bool {
        let is_full = self.0.len() == POOL_SIZE;
        if is_full && score <= self.0[0].score {
            return false;
        }
        if is_full {
            self.0.remove(0);
        }
        let place = self.0.partition_point(|other| other.score < score);
        self.0.insert(place, Candidate { score, db, name: name.clone() });
        true
    }

    pub fn take_best(&mut self) -> Option<Candidate> {
        self.0.pop()
    }
}
