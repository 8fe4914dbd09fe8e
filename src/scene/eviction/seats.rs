//! Where each key's tile sits in the picture of memory. A key keeps its seat, and a new key takes a victim's.

use crate::engine::observe::inspect::{ROSTER_KEYS, Resident};

/// Up to this many seats, the tiles are larger.
pub const FEW_SEATS: usize = 40;

#[derive(Clone)]
pub struct Seats(pub Vec<Option<Resident>>);

impl Seats {
    pub fn of(roster: &[Resident]) -> Self {
        let has_own_seat = |key: &Resident| key.db == roster[0].db && (key.id as usize) < ROSTER_KEYS;
        if !roster.iter().all(has_own_seat) {
            return Self(roster.iter().cloned().map(Some).collect());
        }
        let mut seats = vec![None; roster.last().map_or(0, |key| key.id as usize + 1)];
        roster.iter().for_each(|key| seats[key.id as usize] = Some(key.clone()));
        Self(seats)
    }

    pub fn position(&self, key: &Resident) -> Option<usize> {
        self.0.iter().position(|seated| seated.as_ref().is_some_and(|seated| seated.is(key)))
    }

    /// Seats each of `cast`. In a keyspace too big to show whole, they take the seats of keys that play no part.
    pub fn admit(&mut self, cast: &[Resident]) {
        for key in cast {
            let is_spare =
                |&seat: &usize| self.0[seat].as_ref().is_none_or(|seated| !cast.iter().any(|other| other.is(seated)));
            let mut seats = (0..self.0.len()).map(|nth| (key.id as usize + nth) % self.0.len());
            if let Some(seat) = self.position(key).or_else(|| seats.find(is_spare)) {
                self.0[seat] = Some(key.clone());
            }
        }
    }

    pub fn vacate(&mut self, key: &Resident) {
        if let Some(seat) = self.position(key) {
            self.0[seat] = None;
        }
    }
}
