//! Something that a server keeps, but that is no part of its state.

/// A cache or a switch that changes no result. Two servers that differ only in this are equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Aside<T>(pub T);

impl<T> PartialEq for Aside<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
