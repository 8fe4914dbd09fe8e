//! The world at one instant of a story: the present, or one that the last line went through.

use super::Look;
use crate::lab::{LastLine, Rewind};
use crate::sim::World;
use std::ops::Deref;
use std::rc::Rc;

#[derive(Clone)]
pub enum Moment<'a> {
    Now(&'a World),
    Past(Rc<World>),
}

impl Deref for Moment<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        match self {
            Self::Now(world) => world,
            Self::Past(world) => world,
        }
    }
}

impl<'a> Look<'a> {
    pub(super) fn now(self) -> Moment<'a> {
        Moment::Now(self.node.world())
    }

    /// None in a big world, and after a line that added or replaced servers.
    pub(super) fn rewind(self, line: Option<&'a LastLine>) -> Option<&'a Rewind> {
        let roles = |world: &World| (world.servers().len(), world.server().role.is_in_cluster);
        line?.rewind.as_ref().filter(|rewind| roles(&rewind.before) == roles(self.node.world()))
    }
}
