//! What holds for every beat of every story, whatever the reader has done.

use super::{COMPARE, Figure, RACE, TIMELINE, charts};
use super::{DICTS, ENGLISH, EVICTION, KOREAN, MORRIS, Reader, SAMPLING, Seen, dicts, eviction, morris, sampling};
use super::{FIELDS, LIFETIME, WHY, fields, lifetime};
use crate::session::act;
use keyspace_lab::engine::Version;
use keyspace_lab::engine::basics::random::{Random, Seed};
use keyspace_lab::scene::mark::Mark;
use keyspace_lab::scene::motion::between;
use keyspace_lab::scene::picture::Picture;
use keyspace_lab::scene::typeset::Font;
use keyspace_lab::scene::{self, Look};
use keyspace_lab::session::Action;
use std::collections::{BTreeSet, HashSet};

/// A 360 px phone, the narrowest and the usual wide stage, and a lesson's bench.
pub const WIDTHS: [f64; 5] = [302.0, 420.0, 540.0, 660.0, 940.0];
/// Four lines of a phone's caption, measured in type of 12 px where it has 14.
pub const CAPTION_ROOM: f64 = 4.0 * 302.0 * 12.0 / 14.0;

pub fn fits(caption: &str) -> bool {
    Font::Plain.width_of(caption) <= CAPTION_ROOM || caption.contains('…')
}

type Bounds = ((f64, f64), (f64, f64));

fn overlap((a, b): Bounds, (c, d): Bounds) -> bool {
    a.0.max(c.0) + 0.6 < b.0.min(d.0) && a.1.max(c.1) + 0.6 < b.1.min(d.1)
}

/// Each fault is named without its particulars, so that one of each kind is reported.
pub fn faults(picture: &Picture) -> Vec<String> {
    let kind = |mark: &Mark| {
        mark.id.split(|letter: char| !letter.is_ascii_lowercase() && letter != ' ').next().unwrap().to_owned()
    };
    let (mut ids, mut solids, mut faults) = (HashSet::new(), Vec::new(), Vec::new());
    for mark in &picture.marks {
        let (from, to) = mark.bounds();
        if !(from.0 >= -0.6 && from.1 >= -0.6 && to.0 <= picture.width + 0.6 && to.1 <= picture.height + 0.6) {
            faults.push(format!("{} leaves the stage", kind(mark)));
        }
        if !ids.insert(&mark.id) {
            faults.push(format!("{} is there twice", kind(mark)));
        }
        let may_hold_a_name = mark.key.is_some()
            || ["gone ", "command", "reply", "victim", "stairs title", "name"].iter().any(|id| mark.id.starts_with(id));
        if mark.text().contains('…')
            && (!may_hold_a_name || mark.class.starts_with("tile") || mark.class.starts_with("pooled"))
        {
            faults.push(format!("{} is cut short", kind(mark)));
        }
        if mark.is_solid() {
            let others = solids.iter().filter(|&&(_, bounds)| overlap((from, to), bounds));
            faults.extend(others.map(|&(other, _)| format!("{} overlaps {}", kind(mark), kind(other))));
            solids.push((mark, (from, to)));
        }
    }
    faults
}

pub fn pick<'a>(random: &mut Random, choices: &[&'a str]) -> &'a str {
    choices[random.below(choices.len() as u32) as usize]
}

pub fn some_line(random: &mut Random) -> String {
    let names =
        ["key:0", "key:1", "key:2", "key:3", "otp:7", "k", "세션:1", "a-name-that-is-far-too-long-for-any-chip:12345"];
    let (key, other) = (pick(random, &names), pick(random, &names));
    let keys = pick(random, &["1", "3", "5", "9", "17", "40", "70", "130", "600", "5000"]);
    let time = pick(random, &["1ms", "100ms", "250ms", "2s", "11s", "3m", "2h"]);
    let commands = [
        "SET K v",
        "SET K v EX 10",
        "SET K v PX 50",
        "SET K v KEEPTTL",
        "SET K v EXAT 1",
        "SET K v EX 999999999",
        "GET K",
        "GET K",
        "100 GET K",
        "GETEX K PERSIST",
        "GETEX K EX 5",
        "GETDEL K",
        "EXPIRE K 3",
        "EXPIRE K -1",
        "PERSIST K",
        "TTL K",
        "DEL K O",
        "MSET K 1 O 2",
        "MGET K O",
        "RENAME K O",
        "COPY K O REPLACE",
        "MOVE K 1",
        "INCR K",
        "RPUSH K a",
        "OBJECT FREQ K",
        "MEMORY USAGE K",
        "SCAN 0",
        "SCAN 2 COUNT 3",
        "KEYS *",
        "RANDOMKEY",
        "DBSIZE",
        "GTE K",
        "GET",
    ];
    match random.below(22) {
        0..=2 => format!("LAB FILL {keys} TTL {time} JITTER {}", pick(random, &["0%", "300%"])),
        3 => format!("LAB FILL {keys} PREFIX {}", pick(random, &["key:", "p:"])),
        4..=7 => format!("LAB ADVANCE {time}"),
        8 => format!("LAB FIT {keys}"),
        9 | 10 => format!("CONFIG SET maxmemory-policy {}", pick(random, Version::Redis72.policies())),
        11 => pick(
            random,
            &[
                "LAB EXPIRY classic",
                "LAB EXPIRY modern",
                "DEBUG SET-ACTIVE-EXPIRE 0",
                "DEBUG SET-ACTIVE-EXPIRE 1",
                "FLUSHALL",
                "SELECT 1",
                "SELECT 0",
            ],
        )
        .to_owned(),
        12 => format!(
            "CONFIG SET {}",
            pick(
                random,
                &[
                    "active-expire-effort 10",
                    "hz 500",
                    "maxmemory-samples 60",
                    "maxmemory 0",
                    "lfu-log-factor 0",
                    "lfu-log-factor 1000",
                    "activerehashing no"
                ]
            )
        ),
        _ => {
            let word = |word| match word {
                "K" => key,
                "O" => other,
                word => word,
            };
            pick(random, &commands).split(' ').map(word).collect::<Vec<_>>().join(" ")
        }
    }
}

/// What only the newer servers take.
fn some_newer_line(random: &mut Random) -> String {
    let (hash, field) =
        (pick(random, &["cart:1", "h", "세션:2"]), pick(random, &["f0", "f1", "a-field-with-a-very-long-name"]));
    let lines = [
        "HSET H F v other w",
        "HSETEX H PX 300 FIELDS 1 F v",
        "HEXPIRE H 5 FIELDS 2 F other",
        "HEXPIRE H 99999999 FIELDS 1 F",
        "HPERSIST H FIELDS 1 F",
        "HGET H F",
        "HDEL H F",
        "LAB FILL 30 PREFIX cart: FIELDS 3 TTL 100ms JITTER 900%",
        "LAB FILL 1200 PREFIX cart: FIELDS 1 TTL 1s",
        "CONFIG SET maxmemory-policy allkeys-lrm",
        "LAB VERSION valkey-9.1",
        "LAB VERSION redis-8.8",
    ];
    let word = |word| match word {
        "H" => hash,
        "F" => field,
        word => word,
    };
    pick(random, &lines).split(' ').map(word).collect::<Vec<_>>().join(" ")
}

type Check = fn(&Reader, &[Seen]);

static CHECKS: [(&Figure, Check); 8] = [
    (&DICTS, dicts::check),
    (&SAMPLING, sampling::check),
    (&EVICTION, eviction::check),
    (&MORRIS, morris::check),
    (&TIMELINE, charts::check),
    (&LIFETIME, lifetime::check),
    (&WHY, lifetime::check),
    (&FIELDS, fields::check),
];
/// The first walks are on the server that the example has. The rest take turns on the newer ones.
const USUAL_WALKS: usize = 12;
const NEWER_WALKS: usize = 6;

/// Walks at random from one figure's example. Running the lines is what takes long, so every figure looks at each turn.
fn sweep(start: &'static Figure) {
    let nth = CHECKS.iter().position(|(figure, _)| std::ptr::eq(*figure, start)).unwrap();
    let (mut found, mut report) = (BTreeSet::new(), Vec::new());
    for walk in 0..USUAL_WALKS + NEWER_WALKS {
        let seed = (walk * CHECKS.len() + nth) as u64;
        let (mut random, mut reader) = (Seed(seed).generator("reader"), Reader::of_example(start));
        if walk >= USUAL_WALKS {
            act(&mut reader.session, Action::SetVersion(Version::ALL[1 + walk % 2]));
        }
        reader.session.watch(&FIELDS.0, true);
        for turn in 0..20 {
            reader.figure = start;
            let action = match random.below(5) {
                0 => reader.story(&ENGLISH, 660.0).action.1,
                1 if reader.session.world().version() != Version::Redis72 => Action::Type(some_newer_line(&mut random)),
                _ => Action::Type(some_line(&mut random)),
            };
            act(&mut reader.session, action);
            let words = if (walk + turn).is_multiple_of(3) { &*KOREAN } else { &*ENGLISH };
            let width = WIDTHS[turn % WIDTHS.len()];
            for (figure, check) in CHECKS {
                reader.figure = figure;
                check(&reader, &reader.sees());
                let (story, name) = (reader.story(words, width), figure.0.name);
                assert!(story.beats.is_sorted_by(|one, next| one.cue < next.cue));
                for beat in &story.beats {
                    let (caption, mut faults) = (beat.caption.text(), faults(&beat.picture()));
                    let is_key =
                        |word: &str| word.split_once(&format!("{name}.")).is_some_and(|(_, rest)| !rest.is_empty());
                    assert!(!caption.contains(['{', '}', '|']) && !caption.split(' ').any(is_key), "{caption}");
                    faults.extend((!fits(&caption)).then(|| format!("{} is too long", beat.caption.kind)));
                    for fault in faults.into_iter().filter(|fault| found.insert((name, fault.clone()))) {
                        report
                            .push(format!("{name}, seed {seed}, turn {turn}, {width} px: {fault}, under “{caption}”"));
                    }
                }
            }
        }
    }
    assert!(report.is_empty(), "{}", report.join("\n"));
}

mod no_beat_has_a_mark_out_of_place_or_a_caption_that_is_false {
    use super::*;

    #[test]
    fn from_dicts() {
        sweep(&DICTS);
    }

    #[test]
    fn from_sampling() {
        sweep(&SAMPLING);
    }

    #[test]
    fn from_eviction() {
        sweep(&EVICTION);
    }

    #[test]
    fn from_morris() {
        sweep(&MORRIS);
    }

    #[test]
    fn from_timeline() {
        sweep(&TIMELINE);
    }

    #[test]
    fn from_lifetime() {
        sweep(&LIFETIME);
    }

    #[test]
    fn from_why() {
        sweep(&WHY);
    }

    #[test]
    fn from_fields() {
        sweep(&FIELDS);
    }
}

#[test]
fn any_choice_of_layers_is_laid_out_and_keeps_one_height() {
    let figures = [
        (&DICTS, scene::dicts::LAYERS),
        (&SAMPLING, scene::sampling::LAYERS),
        (&EVICTION, scene::eviction::LAYERS),
        (&MORRIS, scene::morris::LAYERS),
        (&TIMELINE, scene::timeline::LAYERS),
        (&COMPARE, scene::compare::LAYERS),
        (&RACE, scene::race::LAYERS),
        (&LIFETIME, scene::lifetime::LAYERS),
        (&WHY, scene::why::LAYERS),
        (&FIELDS, scene::fields::LAYERS),
        (&super::MEMORY, scene::memory::LAYERS),
        (&super::EVENTS, scene::events::LAYERS),
        (&super::TOPOLOGY, scene::topology::LAYERS),
    ];
    let newer = [Version::Redis88, Version::Valkey91].map(|version| ((&DICTS, scene::dicts::LAYERS), Some(version)));
    for ((figure, all), version) in figures.map(|figure| (figure, None)).into_iter().chain(newer) {
        let mut reader = Reader::of_example(figure);
        version.into_iter().for_each(|version| act(&mut reader.session, Action::SetVersion(version)));
        reader.presses();
        while reader.session.resume_trials(1_000_000) {}
        for (choice, width) in (1..1 << all.len()).flat_map(|choice| WIDTHS.map(|width| (choice, width))) {
            let chosen = all.iter().enumerate().filter(|(nth, _)| choice >> nth & 1 == 1);
            let layers: Vec<String> = chosen.map(|(_, &layer)| layer.to_owned()).collect();
            let (session, name) = (&reader.session, figure.0.name);
            let look =
                Look { session, node: session.world().here(), words: &ENGLISH, width, layers: &layers, rows: None };
            let pictures: Vec<Picture> = figure.1(look).beats.iter().map(|beat| beat.picture()).collect();
            for picture in &pictures {
                assert_eq!(faults(picture), [""; 0], "{name} with {layers:?} at {width}");
                assert_eq!(picture.height, pictures[0].height, "{name} with {layers:?} at {width}");
                assert!(picture.height <= look.height() && !picture.marks.is_empty(), "{name} with {layers:?}");
            }
        }
    }
}

#[test]
fn every_example_runs_on_every_server_that_has_its_commands_and_the_first_press_tells_a_story() {
    for figure in [
        &DICTS,
        &SAMPLING,
        &EVICTION,
        &MORRIS,
        &LIFETIME,
        &super::FLOW,
        &super::MEMORY,
        &super::EVENTS,
        &super::TOPOLOGY,
        &FIELDS,
    ] {
        for version in [Version::Redis88, Version::Valkey91] {
            let (mut reader, place) = (Reader::of_example(figure), format!("{} on {version:?}", figure.0.name));
            act(&mut reader.session, Action::SetVersion(version));
            assert_eq!(
                (&*reader.session.page.problems, reader.session.world().version()),
                (&[][..], version),
                "{place}"
            );
            let beats = reader.presses();
            assert!(beats.len() > 1, "{place}: {}", beats[0].caption);
            beats.iter().for_each(|beat| assert_eq!(faults(&beat.picture), [""; 0], "{place}"));
        }
    }
}

#[test]
fn a_million_keys_take_no_more_marks_than_a_thousand() {
    let mut reader = Reader::after(
        &DICTS,
        "CONFIG SET maxmemory-policy allkeys-lfu; LAB FILL 1000000 TTL 10s JITTER 100%; LAB FIT 1000000",
    );
    for lines in ["SET one more EX 5; GET key:7", "SCAN 0", "LAB ADVANCE 12s", "LAB EXPIRY classic; LAB ADVANCE 130ms"]
    {
        reader.types(lines);
        for figure in [&DICTS, &SAMPLING, &EVICTION, &MORRIS, &LIFETIME, &WHY] {
            reader.figure = figure;
            for width in WIDTHS {
                for picture in reader.story(&ENGLISH, width).beats.iter().map(|beat| beat.picture()) {
                    assert!(picture.marks.len() < 300, "{lines}: {} has {}", figure.0.name, picture.marks.len());
                    assert_eq!(faults(&picture), [""; 0], "{lines}: {} at {width}", figure.0.name);
                }
            }
        }
    }
}

#[test]
fn a_mark_glides_from_its_old_place_to_its_new_one_and_the_others_fade() {
    let beats = Reader::of_example(&SAMPLING).presses();
    let (before, after) = (&beats[0], &beats[1]);
    let key = &after.all("sampled")[0].id;
    let place = |progress| {
        between(&before.picture.marks, &after.picture, progress).into_iter().find(|mark| mark.id == *key).unwrap().at
    };
    assert_eq!((place(0.0), place(1.0)), (before.mark(key).unwrap().at, after.mark(key).unwrap().at));
    assert!(place(0.0).1 < place(0.2).1 && place(0.2).1 < place(1.0).1);
    let opacity = |progress, id: &str| {
        between(&before.picture.marks, &after.picture, progress)
            .into_iter()
            .find(|mark| &*mark.id == id)
            .map(|mark| mark.opacity)
    };
    assert_eq!([0.0, 0.9, 1.0].map(|progress| opacity(progress, "place 0")), [Some(1.0), Some(0.0), None]);
    assert_eq!([0.0, 1.0].map(|progress| opacity(progress, &after.all("lent")[0].id)), [Some(0.0), Some(1.0)]);
}
