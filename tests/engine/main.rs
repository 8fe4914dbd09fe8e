//! The engine through its console. One binary, because each costs a link.

mod transcripts;
