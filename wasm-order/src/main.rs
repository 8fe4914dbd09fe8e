//! gzip sees only the last 32 KB, so a module is 2% smaller when like functions are neighbours.
//!
//! This gives each function of a module without names its place as a name, for wasm-opt's `--reorder-functions-by-name`.

use std::collections::{HashMap, VecDeque};
use std::error::Error;
use wasm_encoder::{NameMap, NameSection, Section};
use wasmparser::{Parser, Payload, TypeRef};

const PHRASE_BYTES: usize = 6;
/// How much of what is already placed counts as near.
const WINDOW_BYTES: usize = 24_000;
/// A phrase in more functions than this is near wherever they go.
const MOST_SHARERS: usize = 60;
/// Keeps the tiniest functions from always winning.
const LENGTH_HANDICAP: f64 = 20.0;

/// Each next function is the one with the largest share of its rare phrases in the window.
fn order(bodies: &[&[u8]]) -> Vec<usize> {
    let mut phrases: Vec<Vec<&[u8]>> = bodies.iter().map(|body| body.windows(PHRASE_BYTES).collect()).collect();
    // For each phrase, the functions that have it, and how many of those are in the window.
    let mut sharers: HashMap<&[u8], (Vec<usize>, i32)> = HashMap::new();
    for (function, own) in phrases.iter_mut().enumerate() {
        own.sort_unstable();
        own.dedup();
        own.iter().for_each(|phrase| sharers.entry(phrase).or_default().0.push(function));
    }
    let mut count = |function: usize, change: i32, scores: &mut [f64]| {
        for phrase in &phrases[function] {
            let (functions, in_window) = sharers.entry(phrase).or_default();
            *in_window += change;
            if functions.len() <= MOST_SHARERS && *in_window == change.max(0) {
                let worth = f64::from(change) / (functions.len() as f64).sqrt();
                functions.iter().for_each(|&other| scores[other] += worth);
            }
        }
    };

    let (mut scores, mut left) = (vec![0.0; bodies.len()], Vec::from_iter(0..bodies.len()));
    let (mut placed, mut window, mut window_bytes) = (Vec::new(), VecDeque::new(), 0);
    while !left.is_empty() {
        let share = |at: &usize| scores[left[*at]] / (phrases[left[*at]].len() as f64 + LENGTH_HANDICAP);
        let next = left.remove((0..left.len()).max_by(|a, b| share(a).total_cmp(&share(b))).unwrap_or(0));
        placed.push(next);
        count(next, 1, &mut scores);
        window.push_back(next);
        window_bytes += bodies[next].len();
        while window_bytes > WINDOW_BYTES {
            let Some(oldest) = window.pop_front() else { break };
            window_bytes -= bodies[oldest].len();
            count(oldest, -1, &mut scores);
        }
    }
    placed
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: wasm-order FILE.wasm")?;
    let mut module = std::fs::read(&path)?;
    let (mut imported, mut bodies) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(&module) {
        match payload? {
            Payload::ImportSection(imports) => {
                imported =
                    imports.into_imports().flatten().filter(|import| matches!(import.ty, TypeRef::Func(_))).count();
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
            _ => {}
        }
    }

    let mut places = vec![0; bodies.len()];
    order(&bodies).into_iter().enumerate().for_each(|(place, function)| places[function] = place);
    let mut names = NameMap::new();
    for (function, place) in places.iter().enumerate() {
        names.append(u32::try_from(imported + function)?, &format!("f{place:06}"));
    }
    let mut section = NameSection::new();
    section.functions(&names);
    section.append_to(&mut module);
    Ok(std::fs::write(path, module)?)
}
