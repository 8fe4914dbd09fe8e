//! An array in copy-on-write pages.
//!
//! Wasm memory never shrinks, so a `Vec` that doubles would strand every smaller copy of itself.

use super::growth::{LARGE_STEP, SMALL_STEP, Step, keep_ahead};
use std::ops::{Index, IndexMut};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Paged<T> {
    pages: Vec<Rc<[T]>>,
    len: usize,
    /// How far memory should grow if copying a shared page fills it.
    step_for_copies: Step,
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), len: 0, step_for_copies: LARGE_STEP }
    }
}

impl<T> Paged<T> {
    /// Every write reads its page's header, so there must be few enough pages for those to stay in the cache.
    const PAGE_ITEMS: usize = if size_of::<T>() <= 8 { 8192 } else { 1024 };

    pub(super) fn holders(&self, index: usize) -> usize {
        Rc::strong_count(&self.pages[index / Self::PAGE_ITEMS])
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn last(&self) -> Option<&T> {
        self.len.checked_sub(1).map(|index| &self[index])
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flat_map(|page| page.iter()).take(self.len)
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        // One spare page, so that pushing and popping at a boundary does not allocate each time.
        self.pages.truncate(self.len / Self::PAGE_ITEMS + 1);
    }
}

impl<T: Clone> Paged<T> {
    /// All pages start as one shared page, so a huge array costs nothing until it is written.
    /// Copies of that page are ordinary data, and no sign of a checkpoint.
    pub fn filled(item: T, len: usize) -> Self {
        let page: Rc<[T]> = vec![item; len.min(Self::PAGE_ITEMS)].into();
        Self { pages: vec![page; len.div_ceil(Self::PAGE_ITEMS)], len, step_for_copies: SMALL_STEP }
    }

    pub fn pop(&mut self) -> Option<T> {
        let item = self.last()?.clone();
        self.truncate(self.len - 1);
        Some(item)
    }
}

impl<T: Clone + Default> Paged<T> {
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        let index = self.len;
        self.grow_to(index + 1);
        self[index] = item;
    }

    /// Makes every index below `len` valid. The new items hold no particular value.
    pub fn grow_to(&mut self, len: usize) {
        if len > self.len {
            self.grow(len);
        }
    }

    fn grow(&mut self, len: usize) {
        self.len = len;
        // Only the first page may be short, which keeps small tables small.
        let first = self.pages.first().map_or(&[][..], |page| page);
        if first.len() < len.min(Self::PAGE_ITEMS) {
            let mut items = first.to_vec();
            items.resize(len.next_power_of_two().min(Self::PAGE_ITEMS), T::default());
            self.pages = vec![items.into()];
        }
        if self.pages.len() * Self::PAGE_ITEMS < len {
            keep_ahead(SMALL_STEP);
            self.pages.resize(len.div_ceil(Self::PAGE_ITEMS), vec![T::default(); Self::PAGE_ITEMS].into());
        }
    }
}

impl<T: PartialEq> PartialEq for Paged<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T> Index<usize> for Paged<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.pages[index / Self::PAGE_ITEMS][index % Self::PAGE_ITEMS]
    }
}

impl<T: Clone> IndexMut<usize> for Paged<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        let page = &mut self.pages[index / Self::PAGE_ITEMS];
        if Rc::get_mut(page).is_none() {
            unshare(page, self.step_for_copies);
        }
        &mut Rc::get_mut(page).expect("the page is not shared")[index % Self::PAGE_ITEMS]
    }
}

#[cold]
fn unshare<T: Clone>(page: &mut Rc<[T]>, step: Step) {
    keep_ahead(step);
    Rc::make_mut(page);
}
