//! Whatever a line splits into can be written back as one line that splits the same way.
#![no_main]

use keyspace_lab::lab::cli;

libfuzzer_sys::fuzz_target!(|line: &[u8]| {
    let Some(words) = cli::split(line) else { return };
    let joined = cli::join(&words);
    assert!(!joined.contains(['\n', '\r']));
    assert_eq!(cli::split(joined.as_bytes()), Some(words));
});
