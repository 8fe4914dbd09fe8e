//! Reading ahead, and skipping quiet ticks. They are for speed only, and change no result.

pub(super) mod quiet;
pub mod read_ahead;
