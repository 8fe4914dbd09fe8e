//! Items addressed by a small number that stays the same for as long as the item lives.

use super::Paged;
use std::ops::{Index, IndexMut};

pub type Id = u32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slab<T> {
    items: Paged<T>,
    vacant: Paged<Id>,
}

impl<T: Clone + Default> Slab<T> {
    pub fn insert(&mut self, item: T) -> Id {
        if let Some(id) = self.vacant.pop() {
            self[id] = item;
            return id;
        }
        self.items.push(item);
        (self.items.len() - 1) as Id
    }

    pub fn remove(&mut self, id: Id) -> T {
        let item = std::mem::take(&mut self[id]);
        self.abandon(id);
        item
    }

    /// Frees the place but leaves the item in it, which spares copying a shared page.
    pub fn abandon(&mut self, id: Id) {
        self.vacant.push(id);
        if self.vacant.len() == self.items.len() {
            *self = Self::default();
        }
    }

    /// How many copies share the item's page. Every write asks.
    pub fn holders(&self, id: Id) -> usize {
        self.items.holders(id as usize)
    }

    /// Places in use or waiting for reuse.
    pub fn capacity(&self) -> usize {
        self.items.len()
    }
}

impl<T> Index<Id> for Slab<T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        &self.items[id as usize]
    }
}

impl<T: Clone> IndexMut<Id> for Slab<T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        &mut self.items[id as usize]
    }
}
