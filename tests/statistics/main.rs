//! The experiments in `tests/measured`, replayed on the engine. Its README gives the tolerances.

mod bench;
mod buffers;
mod lru;
mod mass_expiry;
mod memory;
mod morris;
mod needle;
mod staleness;
mod table;
mod versions;
mod zipf;

use std::{env, fs};

const TABLES_START: &str = "<!-- The rest of this page is generated. -->\n";

#[test]
fn the_fidelity_page_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/fidelity.md");
    let page = fs::read_to_string(path).unwrap();
    let (prose, _) = page.split_once(TABLES_START).unwrap();
    let experiments = [
        &memory::TABLES,
        &buffers::TABLES,
        &morris::TABLES,
        &lru::TABLES,
        &staleness::TABLES,
        &needle::TABLES,
        &mass_expiry::TABLES,
        &zipf::TABLES,
        &versions::TABLES,
    ];
    let tables: String = experiments.iter().flat_map(|tables| tables.iter()).map(table::Table::markdown).collect();
    let fresh = format!("{prose}{TABLES_START}{tables}");
    if env::var_os("REGENERATE").is_some() {
        return fs::write(path, fresh).unwrap();
    }
    assert!(page == fresh, "docs/fidelity.md is stale: run REGENERATE=1 cargo test --test statistics");
}
