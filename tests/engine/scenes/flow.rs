//! The flow figure: its queues are the simulator's, and each cure does what its caption says.

use super::layout::{CAPTION_ROOM, WIDTHS, faults};
use super::{ENGLISH, FLOW, KOREAN, Reader, Seen, kinds, numbers_in};
use crate::session::{act, finish};
use keyspace_lab::engine::basics::random::Seed;
use keyspace_lab::lab::Lab;
use keyspace_lab::scene::Look;
use keyspace_lab::scene::flow::trials::{Cure, try_cure, try_holds, try_pipelines};
use keyspace_lab::scene::flow::{EXAMPLE, LAYERS, tell};
use keyspace_lab::scene::typeset::Font;
use keyspace_lab::session::{Action, Playhead};

/// Stands for a label such as "12k waiting".
const ROUNDED: usize = usize::MAX;

impl Reader {
    fn look(&self) -> Look<'_> {
        Look {
            session: &self.session,
            node: self.session.world().here(),
            words: &ENGLISH,
            width: 660.0,
            layers: &[],
            rows: None,
        }
    }

    fn tries(&mut self, trial: impl Fn(Look) -> (String, Action)) -> Vec<Seen> {
        let (_, action) = trial(self.look());
        act(&mut self.session, action);
        check(self, &self.sees());
        assert_fits(self);
        self.sees()
    }
}

fn assert_fits(reader: &Reader) {
    for (words, width) in [&*ENGLISH, &*KOREAN].into_iter().flat_map(|words| WIDTHS.map(|width| (words, width))) {
        for beat in reader.story(words, width).beats {
            let caption = beat.caption.text();
            assert_eq!(faults(&beat.picture()), [""; 0], "{width} px, under “{caption}”");
            assert!(Font::Plain.width_of(&caption) <= CAPTION_ROOM && !caption.contains(['{', '|']), "{caption}");
        }
    }
}

/// The number over a queue, once its dots are found to come to that.
fn length(beat: &Seen, class: &str) -> usize {
    let label = beat.text(&format!("{class} count"));
    let Some((_, scale)) = beat.picture.facts.iter().find(|(name, _)| !label.is_empty() && label.starts_with(name))
    else {
        return 0;
    };
    let dots = beat.picture.marks.iter().filter(|mark| mark.id.starts_with(&format!("{class} dot"))).count();
    match numbers_in(label.split(' ').next().unwrap()).first() {
        Some(&length) => {
            assert_eq!(dots, length.div_ceil(numbers_in(scale)[0]), "{label}");
            length
        }
        None => ROUNDED,
    }
}

fn score(beat: &Seen, nth: usize) -> usize {
    numbers_in(beat.text(&format!("score {nth}")))[0]
}

pub fn check(reader: &Reader, beats: &[Seen]) {
    for beat in beats {
        let (class, number) = match beat.kind.as_str() {
            "flow.stampede" | "flow.stampede_lingers" | "flow.worst_short" => ("miss-dot", beat.numbers()[0]),
            "flow.queue" => ("miss-dot", beat.numbers()[1]),
            "flow.locked" => ("locked", beat.numbers()[0]),
            "flow.held" => ("request", *beat.numbers().last().unwrap()),
            "flow.pipelined" if beat.mark("bunch count").is_some() => ("bunch", beat.numbers()[0]),
            _ => continue,
        };
        assert!([number, ROUNDED].contains(&length(beat, class)), "{}", beat.caption);
    }
    let (last, queue) = (beats.last().unwrap(), reader.session.world().origin_queue() as usize);
    assert!([queue, ROUNDED].contains(&length(last, "miss-dot").max(length(last, "refreshing"))));
}

fn stat(lab: &mut Lab, name: &str) -> usize {
    let stats = lab.exec("LAB STATS");
    stats.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.parse().ok()).unwrap()
}

#[test]
fn the_first_press_shows_a_stampede_from_its_cause_to_its_end() {
    let mut reader = Reader::of_example(&FLOW);
    assert_eq!(kinds(&reader.sees()), ["flow.coming"]);
    let beats = reader.tries(|look| tell(look).action);
    let told = ["flow.died_together", "flow.queue", "flow.stampede_lingers", "flow.timeouts"];
    assert_eq!(kinds(&beats), [&told[..], &["flow.after_misses flow.some_gave_up"]].concat());

    // The same run, with nobody watching, in steps that are too short to step over the peak.
    let (mut lab, mut longest) = (Lab::default(), 0);
    lab.load(EXAMPLE);
    while lab.world().now_us() < reader.session.world().now_us() {
        lab.exec("LAB ADVANCE 1ms");
        longest = longest.max(lab.world().origin_queue() as usize);
    }
    assert_eq!(length(&beats[2], "miss-dot"), longest);
    assert_eq!(beats[4].numbers(), [stat(&mut lab, "origin_queries"), stat(&mut lab, "timeouts")]);
    assert_eq!(lab.exec("LAB STATS"), reader.session.world().stats_text());
}

#[test]
fn each_cure_changes_the_readers_own_stream_and_is_held_against_no_cure() {
    let mut reader = Reader::of_example(&FLOW);
    let uncured = score(reader.presses().last().unwrap(), 0);
    for (cure, shows, sums_up) in [
        (Cure::Jitter, "flow.first_miss", "flow.after_jitter"),
        (Cure::Lock, "flow.locked", "flow.after_lock"),
        (Cure::Refresh, "flow.refreshing", "flow.after_refresh"),
    ] {
        let beats = reader.tries(|look| try_cure(look, cure).unwrap());
        let last = beats.last().unwrap();
        assert!(kinds(&beats).contains(&shows), "{:?}", kinds(&beats));
        assert_eq!(last.kind, format!("{sums_up} flow.nobody_gave_up"));
        assert_eq!((last.numbers(), score(last, 2)), (vec![score(last, 0), uncured], 0));
        assert!(score(last, 0) < uncured, "{}", last.caption);
        assert_eq!(reader.session.world().streams().iter().filter(|stream| stream.is_running()).count(), 1);
    }
    let beats = reader.tries(|look| try_cure(look, Cure::None).unwrap());
    assert!(beats.iter().any(|beat| beat.kind.starts_with("flow.stampede")));
}

#[test]
fn whatever_holds_the_thread_is_named_with_the_requests_that_arrived_meanwhile() {
    for (nth, cause) in ["flow.hold_del", "", "flow.hold_keys", "flow.hold_expiry", "flow.hold_fork"].iter().enumerate()
    {
        let beats = Reader::after(&FLOW, "PING").tries(|look| try_holds(look).remove(nth));
        if cause.is_empty() {
            assert_eq!(kinds(&beats), ["flow.quick_unlink", "flow.after_quick"]);
            continue;
        }
        assert_eq!(kinds(&beats), [cause, "flow.held", "flow.after_hold"]);
        // One request arrives each millisecond.
        assert!(beats[1].numbers()[0].abs_diff(length(&beats[1], "request")) <= 1, "{}", beats[1].caption);
    }
}

#[test]
fn eviction_holds_the_thread_too() {
    let mut reader = Reader::after(&FLOW, "CONFIG SET maxmemory-policy allkeys-lru; LAB FILL 20000");
    let beats = reader.types("LAB TRAFFIC web RATE 10000; CONFIG SET maxmemory 1500kb; LAB ADVANCE 200ms");
    assert_eq!(kinds(&beats)[..2], ["flow.hold_eviction", "flow.held"]);
}

#[test]
fn a_typed_command_takes_the_thread_and_the_next_press_shows_its_queue() {
    let mut reader = Reader::after(&FLOW, "LAB FILL 100000 INTO big; LAB TRAFFIC web RATE 5000; LAB ADVANCE 1s");
    assert_eq!(kinds(&reader.types("DEL big")), ["flow.hold_del"]);
    assert_eq!(kinds(&reader.presses()), ["flow.held", "flow.after_hold"]);
}

#[test]
fn a_pipeline_travels_as_a_bunch_and_saves_round_trips() {
    let mut reader = Reader::of_example(&FLOW);
    let [singly, piped] = [0, 1].map(|nth| reader.tries(|look| try_pipelines(look).remove(nth)));
    assert_eq!([kinds(&singly), kinds(&piped)], [["flow.singly", "flow.walked"], ["flow.pipelined", "flow.walked"]]);
    assert_eq!([length(&singly[0], "bunch"), length(&piped[0], "bunch")], [1, 50]);
    assert_eq!(score(&singly[1], 0), score(&singly[1], 1));
    assert!(score(&piped[1], 0) > 500 && score(&piped[1], 1) < 30);
    assert_eq!(numbers_in(piped[1].text("score was 1")), [score(&singly[1], 1)]);
}

#[test]
fn play_slows_down_once_for_the_queue_and_once_for_the_timeouts() {
    let (mut reader, mut slowed_for) = (Reader::of_example(&FLOW), Vec::new());
    reader.session.watch(&FLOW.0, true);
    act(&mut reader.session, Action::Play(true));
    for real_ms in (1..300).map(|frame| f64::from(frame) * 50.0) {
        reader.session.frame(real_ms);
        finish(&mut reader.session);
        check(&reader, &reader.sees());
        if reader.session.is_telling() {
            slowed_for.push(reader.sees().remove(0).kind);
            reader.session.apply(Action::Cue(&FLOW.0, Playhead::OVER), real_ms);
        }
    }
    assert_eq!(slowed_for, ["flow.queue", "flow.timeouts"]);
    assert_eq!(score(&reader.sees()[0], 0) as u64, reader.session.world().totals().origin_queries);
}

#[test]
fn any_load_fits_the_stage_and_watching_it_changes_nothing() {
    let lines = [
        "LAB TRAFFIC web RATE 3000 KEYS 5000 OP cache-aside TTL 1s",
        "LAB TRAFFIC web RATE 900 KEYS 1 OP cache-aside TTL 300ms GUARD mutex TIMEOUT 200ms",
        "LAB TRAFFIC web RATE 500 KEYS 40 OP cache-aside TTL 500ms GUARD refresh RTT 30ms",
        "LAB TRAFFIC flood RATE 90000 OVER 100ms TIMEOUT 50ms",
        "LAB TRAFFIC slow RATE 0.5 OP set PATTERN fresh",
        "LAB TRAFFIC web STOP",
        "LAB ORIGIN LATENCY 900ms CAPACITY 1",
        "LAB ORIGIN LATENCY 50ms CAPACITY 20000",
        "LAB EACH * PIPELINE 300 RTT 200ms DO TOUCH {key}",
        "LAB FILL 3000 TTL 200ms",
        "LAB REPLICA copy",
        "LAB RESTART",
        "KEYS a-name-that-is-far-too-long*",
        "GET a-name-that-is-far-too-long-for-any-chip:12345",
        "DEBUG SLEEP 0.3",
        "FLUSHALL",
    ];
    for seed in 0..10 {
        let (mut random, mut reader) = (Seed(seed).generator("load"), Reader::of_example(&FLOW));
        for _ in 0..8 {
            for line in [
                lines[random.below(lines.len() as u32) as usize],
                ["LAB ADVANCE 40ms", "LAB ADVANCE 700ms"][random.below(2) as usize],
            ] {
                let beats = reader.types(line);
                check(&reader, &beats);
                assert_fits(&reader);
                assert!(beats.len() <= 10 && beats.iter().all(|beat| beat.picture.marks.len() < 500));
            }
        }
        let mut unwatched = Lab::default();
        unwatched.load(&reader.session.lab().script().to_string());
        assert_eq!(unwatched.world().totals(), reader.session.world().totals(), "seed {seed}");
    }
}

#[test]
fn a_layer_can_be_shown_alone() {
    let mut reader = Reader::of_example(&FLOW);
    reader.presses();
    for (layer, id) in LAYERS.iter().zip(["key 0", "database", "score 0"]) {
        for (other, width) in LAYERS.iter().flat_map(|other| WIDTHS.map(|width| (other, width))) {
            let layers = [(*other).to_owned()];
            for picture in
                tell(Look { layers: &layers, width, ..reader.look() }).beats.iter().map(|beat| beat.picture())
            {
                assert_eq!(picture.marks.iter().any(|mark| &*mark.id == id), layer == other);
                let has = |id| picture.marks.iter().any(|mark| &*mark.id == id);
                assert!(has("key 0") || has("work"), "Redis's box is empty");
                assert_eq!(faults(&picture), [""; 0]);
            }
        }
    }
}
