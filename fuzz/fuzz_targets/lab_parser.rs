//! A LAB line is refused and changes nothing, or else starts work whose script replays to the same world.
#![no_main]

use keyspace_lab::Lab;
use keyspace_lab::lab::{Run, cli, command};

/// Enough to get a long line going before it is stopped.
const WORK: u64 = 500;

libfuzzer_sys::fuzz_target!(|words: &str| {
    let mut run = Run::new(Lab::default());
    run.enqueue(format!("LAB {words}"));
    run.resume(WORK);
    run.stop();
    if cli::split(words.as_bytes()).is_none_or(|words| command::parse(&words).is_err()) {
        assert!(run.lab().script().is_empty());
    }
    let mut again = Lab::default();
    run.lab().script().lines_from(0).for_each(|line| _ = again.exec(&line));
    assert!(again.world() == run.lab().world());
});
