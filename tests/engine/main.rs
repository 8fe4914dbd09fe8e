//! The engine through its console. One binary, because each costs a link.

mod access_bits;
mod clients;
mod collections;
mod console;
mod cycle;
mod determinism;
mod dialogue;
mod dict;
mod eviction;
mod fill_and_fit;
mod golden;
mod harness;
mod import;
mod import_capture;
mod latency;
mod limits;
mod metrics;
mod parsing;
mod places;
mod pubsub;
mod reference;
mod resp;
mod scripts;
mod transactions;
mod transcripts;
mod views;
