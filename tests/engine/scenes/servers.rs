//! The layout sweep again, for the figures that need replicas, disks, subscribers and a cluster to have much to show.

use super::layout::{CAPTION_ROOM, WIDTHS, faults, pick, some_line};
use super::{ENGLISH, EVENTS, Figure, KOREAN, MEMORY, Reader, Seen, TOPOLOGY, events, memory, topology};
use crate::session::act;
use keyspace_lab::engine::basics::random::{Random, Seed};
use keyspace_lab::scene::typeset::Font;
use keyspace_lab::session::Action;
use std::collections::BTreeMap;

type Check = fn(&Reader, &[Seen]);

static CHECKS: [(&Figure, Check); 3] =
    [(&TOPOLOGY, topology::check), (&EVENTS, events::check), (&MEMORY, memory::check)];

const LINES: &str = "LAB REPLICA replica LAG 2s; LAB REPLICA r2 LAG 10s SKEW -1h; LAB REPLICA r3 OF replica; \
    LAB REPLICA replica CUT; LAB REPLICA replica MEND; LAB REPLICA replica SKEW 20m; LAB NODE replica; LAB NODE r2; \
    LAB NODE master; LAB NODE master; REPLICAOF NO ONE; LAB CRASH; LAB RESTART; LAB RESTART CRASH DOWN 1m; SAVE; BGSAVE; \
    LAB CONF appendonly yes; CONFIG SET appendonly yes; CONFIG SET appendonly no; LAB CLUSTER 3; LAB CLUSTER 9; \
    LAB FOLLOW ON; LAB CONTAINER 14mb; CONFIG SET notify-keyspace-events KEA; LAB SUBSCRIBER worker; \
    LAB SUBSCRIBER worker DOWN; LAB SUBSCRIBER worker RATE 1; LAB SUBSCRIBER s PATTERN * RATE 0; PUBLISH news hello; \
    3000 PUBLISH news hello; CONFIG SET maxmemory 1100kb maxmemory-policy allkeys-lru; CONFIG SET maxmemory 1; \
    CONFIG SET repl-backlog-size 16kb; CONFIG SET maxmemory-clients 128kb; FLUSHALL ASYNC";

fn do_something(reader: &mut Reader, random: &mut Random) {
    match random.below(10) {
        0..=1 => _ = reader.presses(),
        2 => _ = reader.presses_aside(random.below(2) as usize),
        3..=6 => act(&mut reader.session, Action::Type(pick(random, &Vec::from_iter(LINES.split("; "))).to_owned())),
        // Hours of ticks on several servers would only make this slow.
        _ => act(&mut reader.session, Action::Type(some_line(random).replace("2h", "20s"))),
    }
}

#[test]
fn no_beat_has_a_mark_out_of_place_or_counts_zero_of_something() {
    let mut report = BTreeMap::new();
    for seed in 0..36 {
        let own = CHECKS[seed % CHECKS.len()].0;
        let (mut random, mut reader) = (Seed(seed as u64).generator("reader"), Reader::of_example(own));
        for turn in 0..20 {
            reader.figure = own;
            do_something(&mut reader, &mut random);
            let (words, width) =
                (if (seed / 3 + turn) % 3 == 0 { &*KOREAN } else { &*ENGLISH }, WIDTHS[turn % WIDTHS.len()]);
            for (figure, check) in CHECKS {
                reader.figure = figure;
                let (name, seen) = (figure.0.name, reader.sees());
                check(&reader, &seen);
                let zeros = seen.iter().filter(|beat| beat.caption.split(' ').any(|word| word == "0"));
                let mut found: Vec<_> =
                    zeros.map(|beat| (format!("{} counts zero", beat.kind), beat.caption.clone())).collect();
                for beat in &reader.story(words, width).beats {
                    let (caption, mut faults) = (beat.caption.text(), faults(&beat.picture()));
                    let is_raw = beat.caption.kind.split(' ').any(|key| caption.contains(key)) || caption.contains('|');
                    let is_too_long = Font::Plain.width_of(&caption) > CAPTION_ROOM && !caption.contains('…');
                    faults.extend((is_raw || is_too_long).then(|| format!("{} is raw or too long", beat.caption.kind)));
                    found.extend(faults.into_iter().map(|fault| (fault, caption.clone())));
                }
                for (fault, caption) in found {
                    let line = format!("{name}, seed {seed}, turn {turn}, {width} px: {fault}, under “{caption}”");
                    report.entry((name, fault)).or_insert(line);
                }
            }
        }
    }
    assert!(report.is_empty(), "{}", Vec::from_iter(report.into_values()).join("\n"));
}

#[test]
fn a_big_world_takes_no_more_marks_than_a_small_one() {
    let set_up = "CONFIG SET notify-keyspace-events EA; LAB SUBSCRIBER worker RATE 10; LAB REPLICA replica LAG 5s";
    let mut reader = Reader::after(&TOPOLOGY, set_up);
    for lines in ["LAB FILL 100000 TTL 10s JITTER 100%", "LAB ADVANCE 12s", "LAB RESTART CRASH"] {
        reader.types(lines);
        for ((figure, _), width) in CHECKS.into_iter().flat_map(|check| WIDTHS.map(|width| (check, width))) {
            reader.figure = figure;
            for picture in reader.story(&ENGLISH, width).beats.iter().map(|beat| beat.picture()) {
                assert!(picture.marks.len() < 300, "{lines}: {} has {}", figure.0.name, picture.marks.len());
                assert_eq!(faults(&picture), [""; 0], "{lines}: {} at {width}", figure.0.name);
            }
        }
    }
}
