//! The engine through its console. One binary, because each costs a link.

mod access_bits;
mod collections;
mod console;
mod cycle;
mod determinism;
mod dict;
mod eviction;
mod fill_and_fit;
mod golden;
mod harness;
mod parsing;
mod scripts;
mod transcripts;
mod views;
