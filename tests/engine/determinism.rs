//! A run is its options and its script. How it was sliced, watched, stopped or revisited makes no difference.

use crate::harness::{lab_after, seeded};
use crate::scripts::{Case, case};
use keyspace_lab::Lab;
use keyspace_lab::engine::keyspace::allocation::{BUCKET_BYTES, DICT_ENTRY_BYTES, string_bytes};
use keyspace_lab::lab::notes::Note;
use keyspace_lab::lab::{Run, Status, advance_line, duration};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

const REFUSED_LINES: &[&str] = &[
    "SET k \"open",
    "0 GET k",
    "1000001 INCR k",
    "LAB",
    "LAB ADVANCE 5",
    "LAB ADVANCE 99999999d",
    "1000000 LAB ADVANCE 1d",
    "LAB FILL 10 TTL",
    "LAB FILL 10 SIZE 1gb",
    "LAB FILL 99999999999",
    "LAB FIT -1",
    "LAB EXPIRY classic now",
    "HELP SET",
    "",
];

fn replayed(lab: &Lab) -> Lab {
    let lines = lab.script().to_string().lines().map(str::to_owned).collect();
    Case { options: lab.script().options(), lines }.run().0
}

/// Returns what each finished line printed.
fn drain(run: &mut Run, work: u64) -> Vec<String> {
    let mut replies = Vec::new();
    while run.is_busy() {
        if let Status::Finished(_, outcome) = run.resume(work) {
            replies.push(outcome.text());
        }
        assert!((0.0..=1.0).contains(&run.progress()));
    }
    replies
}

/// Stops the line after that many slices, and says whether that cut it short.
fn interrupt(run: &mut Run, line: &str, slices: usize, work: u64) -> bool {
    run.enqueue(line.to_owned());
    (0..slices).for_each(|_| _ = run.resume(work));
    matches!(run.stop(), Status::Finished(_, outcome) if outcome.notes.contains(&Note::Stopped))
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn running_totals_match_a_recount(case in case()) {
        let mut lab = case.new_lab();
        for line in &case.lines {
            lab.exec(line);
            for db in lab.world().server().dbs() {
                let entries = || db.main().ids().map(|id| db.entry(id));
                let deadlines: Vec<_> = entries().filter_map(|entry| entry.deadline_ms()).collect();
                for at_ms in [-40, 0, 200, 3000].map(|offset| lab.now_ms() + offset) {
                    prop_assert_eq!(db.dead_keys(at_ms) as usize, entries().filter(|entry| entry.is_dead(at_ms)).count());
                }
                prop_assert_eq!(db.earliest_deadline_ms(), deadlines.iter().copied().min());
                prop_assert_eq!(db.latest_deadline_ms(), deadlines.iter().copied().max());
                prop_assert_eq!(db.expires().ids().filter_map(|id| db.entry(id).deadline_ms()).count(), deadlines.len());
                prop_assert_eq!(db.expires().len() as usize, deadlines.len());

                let data: u64 = entries().map(|entry| string_bytes(entry.name.len()) + entry.value().allocated_bytes()).sum();
                let links = (entries().count() + deadlines.len()) as u64 * DICT_ENTRY_BYTES;
                let buckets = u64::from(db.main().slots() + db.expires().slots()) * BUCKET_BYTES;
                prop_assert_eq!(db.used_bytes(), data + links + buckets);
            }
        }
    }

    #[test]
    fn replaying_the_script_gives_the_same_world(case in case()) {
        let (lab, _) = case.run();
        let again = replayed(&lab);
        prop_assert!(again.world() == lab.world() && again.script() == lab.script());
    }

    #[test]
    fn splitting_an_advance_changes_nothing(case in case(), cuts in vec(prop_oneof![0..3000i64, 0..400_000i64], 1..30)) {
        let (mut whole, mut split) = (case.new_lab(), case.new_lab());
        for line in &case.lines {
            whole.exec(line);
            if let Some(word) = line.strip_prefix("LAB ADVANCE ") {
                let mut left = duration::parse(word.as_bytes()).unwrap();
                for &cut in cuts.iter().chain([&i64::MAX]) {
                    split.exec(&advance_line(cut.min(left)));
                    left -= cut.min(left);
                }
            } else {
                split.exec(line);
            }
            prop_assert!(whole.world() == split.world(), "after {}", line);
        }
        prop_assert_eq!(whole.script().to_string(), split.script().to_string());
    }

    #[test]
    fn tracing_changes_nothing(case in case()) {
        let (plain, replies) = case.run();
        let mut traced = case.new_lab();
        traced.set_tracing(true);
        prop_assert_eq!(case.lines.iter().map(|line| traced.exec(line)).collect::<Vec<_>>(), replies);
        prop_assert!(traced.world() == plain.world() && traced.world().work() == plain.world().work());
    }

    #[test]
    fn running_in_slices_changes_nothing(case in case(), work in 1..200u64) {
        let (whole, replies) = case.run();
        let mut run = Run::new(case.new_lab());
        case.lines.iter().for_each(|line| run.enqueue(line.clone()));
        prop_assert_eq!(drain(&mut run, work), replies);
        prop_assert!(run.lab().world() == whole.world() && run.lab().script() == whole.script());
    }

    #[test]
    fn stopping_anywhere_leaves_a_script_that_replays(case in case(), stops in vec((0..40usize, 1..2000u64), 1..9)) {
        let mut run = Run::new(case.new_lab());
        for (line, &(slices, work)) in case.lines.iter().zip(stops.iter().cycle()) {
            interrupt(&mut run, line, slices, work);
        }
        let again = replayed(run.lab());
        prop_assert!(again.world() == run.lab().world());
        prop_assert_eq!(again.script().to_string(), run.lab().script().to_string());
    }

    #[test]
    fn travel_reaches_any_bookmark(case in case(), slices in 1..60usize, visits in vec(any::<Index>(), 1..6)) {
        let (mut run, mut moments) = (Run::new(case.new_lab()), Vec::new());
        for (number, line) in case.lines.iter().enumerate() {
            // Only some moments get a checkpoint, and going back in between makes branches.
            let script = if number % 3 == 0 { run.bookmark() } else { run.lab().script().clone() };
            moments.push((script, run.lab().world().clone()));
            if number % 10 == 9 {
                run.travel_to(&visits[0].get(&moments).0);
                drain(&mut run, 5000);
            }
            interrupt(&mut run, line, slices, 1000);
        }
        for (script, world) in visits.iter().map(|index| index.get(&moments)) {
            run.enqueue("LAB FILL 100 PREFIX abandoned:".to_owned());
            run.resume(100);
            run.travel_to(script);
            prop_assert!(drain(&mut run, 5000).is_empty());
            prop_assert!(run.lab().world() == world && run.lab().script() == script);
        }
    }

    #[test]
    fn a_refused_line_changes_nothing(case in case(), line in select(REFUSED_LINES)) {
        let (before, _) = case.run();
        let mut after = before.clone();
        after.exec(line);
        prop_assert!(after.world() == before.world() && after.script() == before.script());
    }
}

#[test]
fn every_kind_of_long_line_can_be_stopped_at_every_slice() {
    let start = lab_after(
        "CONFIG SET maxmemory-policy allkeys-lru hz 500; LAB ADVANCE 1s; LAB FILL 900 TTL 9ms; LAB FILL 900 PREFIX p",
    );
    for line in [
        "LAB ADVANCE 40ms",
        "4 LAB ADVANCE 10ms",
        "LAB FILL 30 PREFIX n TTL 1s JITTER 50%",
        "3 LAB FILL 10 PREFIX n",
        "LAB FILL 6 PREFIX n OVER 30ms",
        "2 LAB FILL 6 OVER 30ms UPTO 4",
        "30 RANDOMKEY",
        "2 LAB FIT 20",
    ] {
        let mut stops = 0;
        loop {
            let mut run = Run::new(start.clone());
            if !interrupt(&mut run, line, stops + 1, 1) {
                break;
            }
            assert!(replayed(run.lab()).world() == run.lab().world(), "{}", run.lab().script());
            stops += 1;
        }
        assert!(stops >= 5, "{line} ran in {stops} slices");
    }
}

#[test]
fn an_advance_stopped_in_idle_time_has_skipped_no_later_tick() {
    for setup in ["LAB TRAFFIC t RATE 0.1", "LAB CLUSTER 2; SET bar v EX 50"] {
        for slices in 1..6 {
            let mut run = Run::new(lab_after(setup));
            assert!(interrupt(&mut run, "LAB ADVANCE 1m", slices, 1));
            assert!(replayed(run.lab()).world() == run.lab().world(), "{}", run.lab().script());
        }
    }
}

#[test]
fn idle_time_is_skipped_and_ticks_keep_their_beat() {
    let mut lab = lab_after("SET k v PX 150; LAB ADVANCE 1m");
    let (work, tick_us) = (lab.world().work(), lab.world().server().next_tick_us());
    lab.exec("LAB ADVANCE 365d");
    assert!(lab.world().work() - work < 100);
    assert_eq!(lab.world().server().next_tick_us(), tick_us + 365 * duration::DAY);
}
