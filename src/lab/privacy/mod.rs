//! What must not be passed on. Passwords never reach a script. A capture's data does, but leaves only as stand-ins.

mod invent;
mod lua;
pub mod passwords;
mod roles;
mod stand_ins;
mod words;

pub use stand_ins::StandIns;
