//! One run whose replies depend on every random stream. The wasm build must give the same ones.

use keyspace_lab::Lab;
use std::{env, fs};

#[test]
fn the_golden_run_has_not_changed() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden/run.txt");
    let (recorded, mut lab, mut fresh) = (fs::read_to_string(path).unwrap(), Lab::default(), String::new());
    for line in recorded.lines() {
        if let Some(command) = line.strip_prefix("> ") {
            fresh += &format!("{line}\n{}\n", lab.exec(command));
        } else if line.starts_with("# ") {
            fresh += &format!("{line}\n");
        }
    }
    if env::var_os("REGENERATE").is_some() {
        return fs::write(path, fresh).unwrap();
    }
    let difference = (1..).zip(recorded.lines().zip(fresh.lines())).find(|(_, (old, new))| old != new);
    assert!(recorded == fresh, "line, recorded and now: {difference:?}");
}
