//! The world as a line found it, and at any instant of the time that the line let pass.
//!
//! Time is virtual, so advancing a copy part of the way gives exactly what the run went through.

use super::command::LabCommand;
use super::line::Line;
use crate::engine::disk::Exit;
use crate::sim::World;
use std::cell::RefCell;
use std::rc::Rc;

/// A bigger world is not copied, and a line that took more steps is not gone through again.
const MOST_REAL_BYTES: u64 = 8 << 20;
const MOST_WORK: u64 = 2_000_000;
const INSTANTS_KEPT: usize = 24;

pub struct Rewind {
    pub before: Rc<World>,
    /// Whether `at` can go through the line again.
    is_wait: bool,
    /// How the console's server stopped before the wait, in a restart.
    exit: Option<Exit>,
    /// A figure asks for the same few instants each time that it is drawn.
    visited: RefCell<Vec<Rc<World>>>,
}

impl Rewind {
    pub(super) fn begin(line: &Line, world: &World) -> Option<Self> {
        let (is_wait, exit) = match line.lab_command {
            Some(LabCommand::Advance { .. }) => (true, None),
            Some(LabCommand::Restart { crashes, .. }) if line.repeat.is_none() => {
                (true, Some(if crashes { Exit::Crash } else { Exit::Clean(None) }))
            }
            _ => (false, None),
        };
        let is_small = world.real_bytes() <= MOST_REAL_BYTES;
        is_small.then(|| Self { before: Rc::new(world.clone()), is_wait, exit, visited: RefCell::default() })
    }

    pub(super) fn end(self, world: &World) -> Self {
        Self { is_wait: self.is_wait && world.work() - self.before.work() <= MOST_WORK, ..self }
    }

    pub fn is_restart(&self) -> bool {
        self.exit.is_some()
    }

    /// After all that was due by `at_us`. A server that the line restarts is down throughout.
    pub fn at(&self, at_us: i64) -> Option<Rc<World>> {
        if !self.is_wait {
            return None;
        }
        let mut visited = self.visited.borrow_mut();
        let nearest = visited.iter().filter(|world| world.now_us() <= at_us).max_by_key(|world| world.now_us());
        let mut world = match nearest {
            Some(world) if world.now_us() == at_us => return Some(world.clone()),
            Some(world) => World::clone(world),
            None => {
                let mut world = World::clone(&self.before);
                self.exit.into_iter().for_each(|exit| world.stop_node(world.node_index(), exit));
                world
            }
        };
        world.advance(at_us, u64::MAX);
        if visited.len() == INSTANTS_KEPT {
            visited.clear();
        }
        visited.push(Rc::new(world));
        visited.last().cloned()
    }
}
