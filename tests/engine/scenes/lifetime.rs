//! The lifetime and why figures, and the lives that they are drawn from.

use super::{LIFETIME, Reader, Seen, WHY, kinds};
use crate::session::act;
use keyspace_lab::scene::lifetime::JITTER_VARIANTS;
use keyspace_lab::scene::mark::Mark;
use keyspace_lab::scene::motion::between;
use keyspace_lab::session::{Action, Opening};
use keyspace_lab::sim::lives::{KEYS_SAMPLED, SPANS_MS};

/// Every life that is kept ends as the server has it, and the last beat has a bar for each row's key that exists.
pub fn check(reader: &Reader, beats: &[Seen]) {
    let node = reader.session.world().here();
    for life in node.lives().sample(node.db_index()).chain(node.lives().named(node.db_index())) {
        let deadline_ms = node.find(&life.key).map(|id| node.db().entry(id).deadline_ms());
        assert_eq!(life.exists().then(|| life.deadline_ms()), deadline_ms, "{life:?}");
    }
    let last = beats.last().unwrap();
    for lane in last.all("lane").into_iter().filter(|lane| node.find(lane.key.as_ref().unwrap()).is_some()) {
        let own = format!("stretch{} ", &lane.id["lane".len()..]);
        let end = last.picture.marks.iter().rfind(|mark| mark.id.starts_with(&own)).unwrap();
        let entry = node.db().entry(node.find(lane.key.as_ref().unwrap()).unwrap());
        let class = match entry.deadline_ms() {
            _ if entry.is_dead(node.now_ms()) => "stretch dead",
            Some(_) => "stretch left",
            None => "stretch miss",
        };
        assert!(end.class.starts_with(class), "{:?} is drawn as {}", entry.name, end.class);
    }
    if last.kind.ends_with("lifetime.crowd.lingering") {
        assert_eq!(last.numbers().last(), Some(&(node.db().dead_keys(node.now_ms()) as usize)));
    }
}

fn run(reader: &mut Reader, lines: &str) -> Vec<Seen> {
    act(&mut reader.session, Action::Run(lines.split("; ").map(str::to_owned).collect()));
    reader.sees()
}

fn pair(set_up: &str, variants: [&str; 4]) -> Reader {
    let mut reader = Reader::of_example(&LIFETIME);
    let variants = variants.map(|text| text.replace("; ", "\n")).into();
    act(&mut reader.session, Action::open(Opening { text: set_up.into(), variants, ..Opening::empty(&LIFETIME.0) }));
    while reader.session.resume_trials(100_000) {}
    reader
}

fn notes(seen: &Seen) -> Vec<&str> {
    let is_note = |mark: &&Mark| mark.id.starts_with("note ") || mark.id.starts_with("verdict ");
    seen.picture.marks.iter().filter(is_note).map(Mark::text).collect()
}

fn width(mark: &Mark) -> f64 {
    mark.bounds().1.0 - mark.bounds().0.0
}

#[test]
fn two_presses_of_the_example_give_five_keys_five_fates() {
    let mut reader = Reader::of_example(&LIFETIME);
    assert_eq!(kinds(&reader.presses()), ["lifetime.died", "lifetime.cycle"]);
    let beats = reader.presses();
    assert_eq!(kinds(&beats), ["lifetime.lazy"]);
    for note in
        ["evicted with 25 s left", "SET wiped its TTL", "GETEX renewed its TTL", "GET found it", "the cycle found it"]
    {
        assert!(notes(&beats[0]).contains(&note), "{note} is not among {:?}", notes(&beats[0]));
    }
}

#[test]
fn getex_moves_the_deadline_and_get_does_not() {
    let mut reader = Reader::after(&LIFETIME, "SET s v EX 10");
    let beats = run(&mut reader, "LAB ADVANCE 6s; GETEX s EX 10; LAB ADVANCE 4s; GET s; TTL s; LAB ADVANCE 9s");
    assert_eq!(kinds(&beats), ["lifetime.renewed", "lifetime.read_ttl", "lifetime.cycle"]);
    assert_eq!(beats[1].numbers(), [6]);
    let deadlines: Vec<f64> = beats.iter().map(|beat| beat.all("due")[0].at.0).collect();
    assert_eq!(deadlines, [deadlines[0]; 3]);
    assert!(beats[0].all("former-deadline")[0].at.0 < deadlines[0]);
    assert_eq!(beats.iter().map(|beat| beat.count("use")).collect::<Vec<_>>(), [1, 2, 2]);
}

#[test]
fn set_wipes_a_ttl_that_keepttl_keeps() {
    let mut reader = Reader::after(&LIFETIME, "SET a 1 EX 10; SET b 1 EX 10");
    let beats = run(&mut reader, "LAB ADVANCE 4s; SET a 2; SET b 2 KEEPTTL; LAB ADVANCE 9s");
    assert_eq!(kinds(&beats), ["lifetime.wiped", "lifetime.kept", "lifetime.cycle"]);
    let is_noted = |beat: &Seen| notes(beat).contains(&"SET KEEPTTL kept its TTL");
    assert_eq!(beats.iter().map(is_noted).collect::<Vec<_>>(), [false, true, true]);
    assert_eq!((beats[2].count("stretch miss"), beats[2].count("stretch dead")), (1, 1));
}

#[test]
fn a_bar_is_as_long_as_its_time_and_grows_with_the_line_of_the_present() {
    let mut reader = Reader::after(&LIFETIME, "DEBUG SET-ACTIVE-EXPIRE 0; SET k v EX 10; LAB ADVANCE 9.5s");
    let before = reader.sees().pop().unwrap();
    let after = run(&mut reader, "LAB ADVANCE 1.5s").pop().unwrap();
    assert!((width(after.all("stretch left")[0]) / width(after.all("stretch dead")[0]) - 10.0).abs() < 1e-6);
    for progress in [0.2, 0.5, 0.8] {
        let marks = between(&before.picture.marks, &after.picture, progress);
        let bars = marks.iter().filter(|mark| mark.id.starts_with("stretch") && mark.opacity > 0.0);
        let now = marks.iter().find(|mark| &*mark.id == "present 0").unwrap();
        assert!((bars.map(|mark| mark.bounds().1.0).fold(0.0, f64::max) - now.at.0).abs() < 0.01, "at {progress}");
    }
}

#[test]
fn two_variants_of_one_key_get_a_row_each() {
    let wait = "LAB ADVANCE 18s; GET k";
    let reader = pair("SET k v EX 10", ["lazy", &format!("DEBUG SET-ACTIVE-EXPIRE 0; {wait}"), "active", wait]);
    let last = reader.sees().pop().unwrap();
    assert_eq!(
        last.caption,
        "lazy: k expired, and GET deleted it 8 s later. active: k expired, and the cycle deleted it 100 ms later."
    );
    assert_eq!(pair("SET k v EX 10", ["a", wait, "b", wait]).sees().pop().unwrap().kind, "lifetime.alike");
    assert!(pair("", ["a", "LAB NOPE", "b", wait]).sees()[0].caption.starts_with("a: LAB NOPE did not run."));
}

#[test]
fn jitter_spreads_the_deaths_and_the_peak_is_the_engines() {
    let last = pair("", JITTER_VARIANTS).sees().pop().unwrap();
    let alone = Reader::after(&LIFETIME, "LAB FILL 500 TTL 30s JITTER 30%");
    let node = alone.session.world().here();
    let by = |second: i64| node.db().dead_keys(node.now_ms() + 1000 * second);
    let most = (0..45).map(|second| by(second + 1) - by(second)).max().unwrap().to_string();
    assert_eq!((last.text("peak 0"), last.text("peak 1")), ("500", &*most));
    assert!(last.caption.contains("500 keys died") && last.caption.contains(&format!("{most} keys died")));
    assert_eq!(last.count("lane"), 2 * KEYS_SAMPLED);
}

#[test]
fn the_sample_is_drawn_from_a_whole_fill_and_outlasts_the_history() {
    let reader = Reader::after(&LIFETIME, "LAB FILL 50000 TTL 1s OVER 10s; LAB ADVANCE 1m");
    let node = reader.session.world().here();
    let start_us = node.metrics().start_us();
    let early = node.lives().sample(0).filter(|life| life.steps[0].at_us < start_us + 5_000_000).count();
    assert!((8..=24).contains(&early), "{early} of {KEYS_SAMPLED}");
    assert!(node.lives().sample(0).all(|life| life.steps.len() == 2));
    let expired = node.lives().toll.between(0, start_us / 1000, node.now_ms())[0];
    assert_eq!(expired, node.server().stats().expired_keys);
}

#[test]
fn wider_bins_lose_no_death() {
    let reader = Reader::after(&LIFETIME, "LAB FILL 3000 TTL 1ms OVER 3000s; LAB ADVANCE 10s");
    let (node, toll) = (reader.session.world().here(), &reader.session.world().here().lives().toll);
    assert_eq!(toll.span_ms(), SPANS_MS[2]);
    assert_eq!(toll.between(0, toll.start_ms, toll.start_ms + 60_000), [60, 0]);
    assert_eq!(toll.between(0, toll.start_ms, node.now_ms()), [3000, 0]);
}

#[test]
fn lives_follow_renames_swaps_and_restarts() {
    let mut reader = Reader::after(&LIFETIME, "SET a 1 EX 100; SET b 1; SAVE");
    for lines in ["RENAME a c", "SWAPDB 0 1", "SELECT 1", "SELECT 0; LAB RESTART CRASH", "LAB ADVANCE 1s; FLUSHALL"] {
        let beats = reader.types(lines);
        check(&reader, &beats);
    }
}

#[test]
fn a_busy_key_keeps_its_birth_and_is_never_drawn_dead() {
    let mut reader = Reader::after(&LIFETIME, "SET s v EX 2");
    (0..100).for_each(|_| _ = run(&mut reader, "LAB ADVANCE 1s; GETEX s EX 2"));
    let last = reader.sees().pop().unwrap();
    assert_eq!((last.count("stretch"), last.count("stretch left")), (1, 1));
    assert_eq!(last.all("stretch")[0].bounds().0.0.round(), last.mark("axis 0").unwrap().at.0.round());
}

#[test]
fn pressing_a_bar_of_a_crowd_gives_its_history_and_a_way_back() {
    let mut reader = Reader::after(&LIFETIME, "LAB FILL 500 TTL 5s; LAB ADVANCE 8s");
    let key = reader.sees().pop().unwrap().all("lane")[3].key.clone().unwrap();
    act(&mut reader.session, Action::Select(Some(key.clone())));
    let seen = reader.sees().pop().unwrap();
    assert!(seen.caption.starts_with(&format!("{} expired", key.text())), "{}", seen.caption);
    assert_eq!(seen.count("lane"), 1);
    act(&mut reader.session, Action::Select(None));
    assert_eq!(reader.sees().pop().unwrap().count("lane"), KEYS_SAMPLED);
}

#[test]
fn why_shows_the_ending_and_the_counter_that_it_moved() {
    let seen = Reader::of_example(&WHY).presses().pop().unwrap();
    assert_eq!(seen.caption, "cart:17 expired 80ms after its deadline, when the active cycle found it.");
    assert!(notes(&seen).contains(&"SET from checkout wiped its TTL"), "{:?}", notes(&seen));
    assert_eq!((seen.text("expired_keys"), seen.text("moved")), ("expired_keys:1", "+1 for this key"));
}
