//! The course's pages: the map, a lesson beside its bench, and the pages that have no run.

mod attempt;
mod demo;
mod lesson;
mod map;
mod page;
mod parts;
mod question;
mod reference;
mod repair;
mod steps;

pub use attempt::Attempt;
pub use lesson::{LessonPage, LessonProps};
pub use map::{Map, MapProps};
pub use parts::{Opened, Voice};
pub use reference::{Reference, ReferenceProps};

use crate::course::Summary;

/// Lessons are numbered through the course, and incidents among themselves.
fn number_of(index: &[Summary], lesson: &Summary) -> usize {
    let peers = index.iter().filter(|other| other.is_incident() == lesson.is_incident());
    1 + peers.take_while(|other| other.id != lesson.id).count()
}
