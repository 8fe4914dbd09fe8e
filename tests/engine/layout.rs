//! Imports point one way. This reads the source's `crate::` and `super::` paths, so it sees wasm-only code too.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// From the top down.
const FLOORS: &[&str] = &["api", "ui", "course", "diagnosis", "share", "scene", "session", "lab", "sim", "engine"];

/// From the bottom up. Each may use only those before it, and so none knows of `Server`.
const LOW_ROOMS: &[&str] = &[
    "engine::basics",
    "engine::version",
    "engine::evict::policy",
    "engine::evict::lru",
    "engine::evict::lfu",
    "engine::config",
    "engine::keyspace::storage",
    "engine::keyspace::allocation",
    "engine::keyspace::dict",
    "engine::keyspace::value",
    "engine::keyspace::deadlines",
    "engine::keyspace::object",
    "engine::keyspace::timed_hashes",
    "engine::keyspace::db",
];

/// Structs to which many modules of their floor add methods.
const HUBS: &[&str] = &["sim::world::World", "sim::view::NodeView"];

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(path)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "rs")
}

/// Each module's name and code, without comments. The crate's root has an empty name.
fn modules(path: &Path) -> Vec<(String, String)> {
    if path.is_dir() {
        return entries(path).filter(|path| path.is_dir() || is_rust(path)).flat_map(|path| modules(&path)).collect();
    }
    let stem = path.strip_prefix(source("")).unwrap().with_extension("");
    let names: Vec<_> = stem.iter().map(|name| name.to_str().unwrap()).filter(|&name| name != "mod").collect();
    let text = fs::read_to_string(path).unwrap();
    let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    vec![(if names == ["lib"] { String::new() } else { names.join("::") }, code.join("\n"))]
}

/// Reads one path, such as `a::{b, c::d}`, off the front of `text`, and gives each whole path in it.
fn read_paths(text: &mut &str, prefix: &[&str]) -> Vec<String> {
    *text = text.trim_start();
    if text.starts_with('{') {
        let mut paths = Vec::new();
        while text.starts_with(['{', ',']) {
            *text = &text[1..];
            paths.extend(read_paths(text, prefix));
            *text = text.trim_start_matches(|ch| ch != ',' && ch != '}');
        }
        *text = &text[1..];
        return paths;
    }
    let name;
    (name, *text) = text.split_at(text.find(|ch: char| !ch.is_alphanumeric() && ch != '_').unwrap_or(text.len()));
    let path = match name {
        "" if !text.starts_with('*') => return Vec::new(),
        "crate" => Vec::new(),
        "super" => prefix[..prefix.len() - 1].to_vec(),
        "self" | "" => prefix.to_vec(),
        _ => [prefix, &[name]].concat(),
    };
    let Some(rest) = text.strip_prefix("::") else { return vec![path.join("::")] };
    *text = rest;
    read_paths(text, &path)
}

/// The paths that start where `code` has a `keyword`, less its first `skipped` bytes.
fn paths_at(module: &str, code: &str, keyword: &str, skipped: usize) -> Vec<String> {
    let prefix: Vec<_> = module.split_terminator("::").collect();
    let starts = code.match_indices(keyword).map(|(at, _)| at);
    let starts = starts.filter(|&at| !code[..at].ends_with("::") && !code[..at].ends_with("pub(in "));
    starts.flat_map(|at| read_paths(&mut &code[at + skipped..], &prefix)).collect()
}

/// Every module with every item that it names, followed through `pub use` to where it is defined.
fn imports() -> BTreeSet<(String, String)> {
    let modules = modules(&source(""));
    let mut homes = BTreeMap::new();
    for (module, code) in &modules {
        for path in paths_at(module, code, "pub use ", "pub use ".len()) {
            let name = path.rsplit("::").next().unwrap();
            homes.insert(format!("{module}::{name}").trim_start_matches("::").to_owned(), path);
        }
    }
    let mut imports = BTreeSet::new();
    for (module, code) in modules.iter().filter(|(module, _)| !module.is_empty()) {
        for path in ["crate::", "super::"].iter().flat_map(|keyword| paths_at(module, code, keyword, 0)) {
            let home = homes.iter().find(|(alias, _)| is_in(&path, alias)).map_or(&path, |(_, home)| home);
            imports.insert((module.clone(), home.clone()));
        }
    }
    imports
}

fn is_in(path: &str, module: &str) -> bool {
    path.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

fn place_among(modules: &[&str], path: &str) -> Option<usize> {
    modules.iter().position(|module| is_in(path, module))
}

#[test]
fn imports_are_read_through_braces_and_aliases() {
    let code = "use super::{a::{self, B as C}, d,\n}; pub(in crate::e) fn f() { super::super::g() }";
    assert_eq!(paths_at("x::y::z", code, "super::", 0), ["x::y::a", "x::y::a::B", "x::y::d", "x::g"]);
    assert!(paths_at("x::y::z", code, "crate::", 0).is_empty());
    assert!(imports().contains(&("engine::cron".into(), "engine::server::Server".into())));
}

#[test]
fn no_floor_imports_from_above() {
    for (module, path) in imports() {
        let floor = |path| place_among(FLOORS, path).unwrap_or_else(|| panic!("{path} in {module} is on no floor"));
        assert!(floor(&module) <= floor(&path), "{module} uses {path}");
    }
}

#[test]
fn the_low_rooms_use_only_lower_ones() {
    for room in LOW_ROOMS {
        let path = source(&room.replace("::", "/"));
        assert!(path.is_dir() || path.with_extension("rs").is_file(), "{room} has moved");
    }
    for (module, path) in imports() {
        if let Some(room) = place_among(LOW_ROOMS, &module) {
            assert!(place_among(LOW_ROOMS, &path).is_some_and(|other| other <= room), "{module} uses {path}");
        }
    }
}

#[test]
fn the_modules_of_a_floor_form_no_cycle() {
    let sibling = |path: &str| {
        let (floor, rest) = path.split_once("::")?;
        matches!(floor, "sim" | "lab" | "session" | "scene" | "share")
            .then(|| format!("{floor}::{}", rest.split("::").next().unwrap()))
    };
    let mut uses: BTreeSet<_> = imports()
        .iter()
        .filter(|(_, path)| place_among(HUBS, path).is_none())
        .filter_map(|(module, path)| sibling(module).zip(sibling(path)))
        .filter(|(user, used)| user != used)
        .collect();
    // A use can be part of a cycle only if another leads to it, and another leads on from it.
    while let Some(loose) = uses.iter().find(|(user, used)| {
        !(uses.iter().any(|(_, other)| other == user) && uses.iter().any(|(other, _)| other == used))
    }) {
        uses.remove(&loose.clone());
    }
    assert!(uses.is_empty(), "these form a cycle: {uses:?}");
}

#[test]
fn the_engine_has_few_loose_files() {
    let loose: Vec<_> = entries(&source("engine")).filter(|path| is_rust(path)).collect();
    assert!(loose.len() <= 12, "{loose:?}");
}

#[test]
fn no_feature_changes_the_model() {
    for (module, code) in ["engine", "sim", "lab"].iter().flat_map(|floor| modules(&source(floor))) {
        assert!(!code.contains("feature ="), "{module}");
    }
}
