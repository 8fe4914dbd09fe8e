//! Leaving the intended path: what must not be ticked, and the way back.

use crate::learner::Learner;
use keyspace_lab::session::{Action, Playhead};

/// A lesson, its task, lines that must not tick it, and whether they spoil the lesson.
const WRONG: &[(&str, &str, &str, bool)] = &[
    ("deadline", "give", "SET session:1 alice EX 3000", false),
    ("deadline", "outlive", "DEL session:1 ; TTL session:1", true),
    ("decay", "wait", "LAB ADVANCE 5m ; GET product:42 ; LAB ADVANCE 5m", true),
    ("decay", "wait", "LAB ADVANCE 1d", true),
    ("decay", "switch-off", "GET product:42 ; CONFIG SET lfu-decay-time 0", true),
    ("morris-counter", "start", "OBJECT FREQ nothing", false),
    ("morris-counter", "read", "100000 GET product:42", true),
    ("sampling-rounds", "first", "LAB ADVANCE 1s", true),
    ("time-budget", "cycle", "LAB ADVANCE 1s", true),
    ("approximate-lru", "one", "CONFIG SET maxmemory-samples 50 ; LAB FILL 3 PREFIX page: SIZE 28", true),
    ("lost-ttl", "keep", "SET cart:17 kettle", true),
    ("lost-ttl", "overwrite", "SET cart:17 kettle", true),
    ("lost-ttl", "unlock", "LAB ADVANCE 61s ; DEL tries:bob", true),
];

#[test]
fn a_wrong_answer_is_not_ticked_and_a_slip_can_be_taken_back() {
    for &(id, task, lines, is_slip) in WRONG {
        let mut learner = Learner::of(id).skip_to(task);
        let ticks = learner.ticks();
        learner.send(lines);
        assert_eq!((learner.ticks(), learner.play.slip().is_some()), (ticks, is_slip), "{id}: {lines}");
        if let Some(slip) = learner.play.slip() {
            assert!(slip.lines.len() == 1 && lines.contains(&slip.lines[0]), "{id}: {slip:?}");
            learner.go_back();
            assert_eq!((learner.ticks(), learner.play.slip()), (ticks, None), "{id}: {lines}");
        }
        assert_eq!(learner.skip_to("").play.current(), None, "{id}");
    }
}

#[test]
fn another_valid_way_counts_and_looking_around_does_no_harm() {
    let mut learner = Learner::of("deadline");
    learner.send("SET mine 1 ; KEYS * ; setex session:1 30 bob ; GETEX cart:17 PERSIST");
    assert_eq!((learner.ticks(), learner.play.slip()), (2, None));
}

#[test]
fn show_me_finishes_a_solution_that_the_learner_began() {
    let mut learner = Learner::of("logins-and-tokens");
    let task = learner.next_task().unwrap();
    learner.send("LAB ADVANCE 1m");
    learner.show_me(&task);
    assert_eq!(learner.ticks(), 1);
}

#[test]
fn a_tick_follows_undo_and_waits_for_the_story() {
    let mut learner = Learner::of("deadline");
    let (task, figure) = (learner.next_task().unwrap(), learner.session.page.figure);
    learner.session.watch(figure, true);
    learner.send("SET session:1 alice EX 30");
    assert!(learner.play.is_held(&task) && learner.ticks() == 0);
    learner.act(Action::Cue(figure, Playhead::OVER));
    assert_eq!(learner.ticks(), 1);
    learner.act(Action::Undo);
    assert_eq!(learner.ticks(), 0);
}

#[test]
fn a_presenter_steps_through_a_whole_incident() {
    let mut learner = Learner::of("vanishing-logins");
    for _ in learner.play.lesson.clone().steps() {
        learner.play.present_next(&learner.session);
        learner.wait();
    }
    assert_eq!(learner.play.current(), None);
}
