//! The lifetime and why figures, and the lives that they are drawn from.

use super::layout::{WIDTHS, faults};
use super::{DICTS, ENGLISH, KOREAN, LIFETIME, Reader, Seen, WHY, kinds};
use crate::session::act;
use keyspace_lab::scene::lifetime::JITTER_VARIANTS;
use keyspace_lab::scene::mark::Mark;
use keyspace_lab::scene::motion::between;
use keyspace_lab::scene::units::quantities;
use keyspace_lab::scene::{Look, console};
use keyspace_lab::session::{About, Action, Opening, Subject, Vantage};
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
    assert_eq!(kinds(&beats), ["lifetime.lazy_get"]);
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
fn why_leads_with_the_cause_and_shows_the_counter_that_it_moved() {
    let [due, seen] = &Reader::of_example(&WHY).presses()[..] else { panic!("two beats") };
    assert_eq!((&*due.kind, due.text("expired_keys")), ("why.due", "expired_keys:0"));
    assert_eq!(
        seen.caption,
        "cart:17 expired early, because EXPIRE from the client “checkout” cut its TTL from 60 min to 10 s. \
         Redis deleted it 80 ms after the deadline."
    );
    assert!(notes(seen).contains(&"EXPIRE from checkout, TTL 10 s"), "{:?}", notes(seen));
    assert_eq!((seen.text("expired_keys"), seen.text("moved")), ("expired_keys:1", "← includes this key"));
}

#[test]
fn a_renewed_key_did_not_expire_early() {
    let seen = Reader::after(&WHY, "SET k v EX 5; LAB ADVANCE 3s; EXPIRE k 4; LAB ADVANCE 9s").sees().pop().unwrap();
    assert_eq!((&*seen.kind, seen.numbers()[0]), ("why.ran_out why.cycle", 4));
}

#[test]
fn each_caption_of_the_example_leads_to_one_row() {
    let mut reader = Reader::of_example(&LIFETIME);
    let beats: Vec<Seen> = [reader.sees(), reader.presses(), reader.presses()].into_iter().flatten().collect();
    for (beat, key) in beats.iter().zip(["otp:7", "otp:7", "otp:8", "otp:7"]) {
        let names = beat.picture.marks.iter().filter(|mark| mark.id.starts_with("name ") && mark.class != "muted");
        assert_eq!(names.map(Mark::text).collect::<Vec<_>>(), [key]);
        assert!(beat.caption.contains(key), "{}", beat.caption);
    }
}

#[test]
fn a_phone_still_says_that_a_dead_key_is_in_memory() {
    let mut reader = Reader::of_example(&LIFETIME);
    reader.presses();
    let picture = reader.story(&ENGLISH, WIDTHS[0]).beats[0].picture();
    assert_eq!(picture.marks.iter().filter(|mark| mark.text() == "dead, still in memory").count(), 2);
}

#[test]
fn a_bar_stops_while_its_server_is_down() {
    let mut reader = Reader::after(&LIFETIME, "SET k v; SAVE; LAB ADVANCE 4s; SHUTDOWN NOSAVE; LAB ADVANCE 4s");
    let down = reader.sees().pop().unwrap();
    let elapsed = down.mark("present 0").unwrap().at.0 - down.mark("axis 0").unwrap().at.0;
    assert!((elapsed / width(down.all("stretch")[0]) - 2.0).abs() < 0.01);
    let up = reader.types("LAB RESTART; LAB ADVANCE 2s").pop().unwrap();
    let [before, after] = up.all("stretch")[..] else { panic!("a gap between two stretches") };
    assert!((width(before) / width(after) - 2.0).abs() < 0.01);
}

#[test]
fn a_link_carries_show_all_keys() {
    let mut reader = Reader::of_example(&LIFETIME);
    act(&mut reader.session, Action::Select(None));
    let (seen, vantage) = (reader.sees().pop().unwrap(), Vantage::parse(&reader.session.vantage().to_string()));
    act(&mut reader.session, Action::open(Opening { vantage, ..Opening::example(&LIFETIME.0) }));
    assert_eq!(reader.sees().pop().unwrap().caption, seen.caption);
    assert!(seen.count("lane") > 7);
}

#[test]
fn the_consoles_first_press_ends_on_a_nil() {
    static CONSOLE: super::Figure = super::Figure(
        About { name: console::NAME, example: console::EXAMPLE, subject: Subject::Commands },
        console::tell,
    );
    let mut reader = Reader::of_example(&CONSOLE);
    assert_eq!(kinds(&reader.presses()), ["why.ran_out console.gone"]);
    assert_eq!(reader.session.world().server().stats().misses, 1);
}

#[test]
fn few_rows_make_a_short_stage_that_keeps_its_height_whatever_comes() {
    let lines = "SET a 1 EX 5; SET b 1 EX 9; SET a 2; LAB ADVANCE 12s; MSET c 1 d 1 e 1 f 1 g 1; GET c; SCAN 0; \
                 LAB FILL 300 TTL 5s; LAB ADVANCE 9s";
    for (figure, layers) in [(&LIFETIME, vec![]), (&DICTS, vec![]), (&DICTS, vec!["deadlines".to_owned()])] {
        let (mut reader, mut heights) = (Reader::after(figure, "PING"), std::collections::HashMap::new());
        for line in lines.split("; ") {
            reader.types(line);
            for (rows, width, words) in
                [(1, 302.0, &*ENGLISH), (2, 302.0, &*KOREAN), (1, 660.0, &*KOREAN), (2, 660.0, &*ENGLISH)]
            {
                let (session, node) = (&reader.session, reader.session.world().here());
                let look = Look { session, node, words, width, layers: &layers, rows: Some(rows) };
                for picture in figure.1(look).beats.iter().map(|beat| beat.picture()) {
                    assert_eq!(faults(&picture), [""; 0], "{} after {line}, {rows} rows at {width}", figure.0.name);
                    assert_eq!(*heights.entry((rows, width as u32)).or_insert(picture.height), picture.height);
                    assert!(picture.height < 0.75 * look.height());
                }
            }
        }
    }
}

#[test]
fn a_number_stays_with_its_unit() {
    let parts = quantities("키 2.5 s, 3 sets and 1,200 MB");
    assert_eq!(parts[..4], [("키 ", false), ("2.5 s", true), (", 3 sets and ", false), ("1,200 MB", true)]);
}
