//! When a story plays, and what waits for it.

use super::{DICTS, Reader, SAMPLING, kinds};
use crate::session::{act, finish};
use keyspace_lab::session::{Action, Cue, Playhead};

const START: Playhead = Playhead { cue: Cue { step: 0, part: 0 }, is_running: true };

#[test]
fn a_line_starts_a_story_and_the_next_line_cuts_it_short() {
    let mut reader = Reader::of_example(&SAMPLING);
    reader.session.watch(&SAMPLING.0, true);
    assert!(!reader.session.is_telling());
    reader.presses();
    let script = reader.session.lab().script().clone();
    assert_eq!((reader.session.playhead(&SAMPLING.0), reader.session.is_telling()), (START, true));
    act(&mut reader.session, Action::Cue(&SAMPLING.0, Playhead::after_step(0)));
    assert!(reader.session.is_telling() && *reader.session.lab().script() == script);
    reader.types("DBSIZE");
    assert_eq!((reader.session.playhead(&SAMPLING.0), reader.session.playhead(&DICTS.0)), (Playhead::OVER, START));
}

#[test]
fn with_reduced_motion_a_story_waits_at_its_first_beat() {
    let mut reader = Reader::of_example(&DICTS);
    reader.session.reduces_motion = true;
    reader.presses();
    assert_eq!(reader.session.playhead(&DICTS.0), Playhead { is_running: false, ..START });
}

#[test]
fn play_slows_down_for_the_first_cycle_that_deletes_and_then_flows() {
    let mut reader = Reader::after(&SAMPLING, "LAB FILL 200 TTL 1s JITTER 900%");
    reader.session.watch(&SAMPLING.0, true);
    act(&mut reader.session, Action::Play(true));
    let mut frames = (1..).map(|frame| f64::from(frame) * 50.0);
    let mut play = |reader: &mut Reader, count| {
        for real_ms in frames.by_ref().take(count) {
            reader.session.frame(real_ms);
            finish(&mut reader.session);
        }
    };
    play(&mut reader, 100);
    let slowed_at_ms = reader.session.elapsed_ms();
    assert!((1000..3000).contains(&slowed_at_ms) && !reader.session.wants_frames());
    assert_eq!(reader.sees()[0].kind, "sampling.begins");
    reader.session.apply(Action::Cue(&SAMPLING.0, Playhead::OVER), 5000.0);
    play(&mut reader, 60);
    assert_eq!((reader.session.elapsed_ms(), kinds(&reader.sees())), (slowed_at_ms + 3000, vec!["sampling.flowing"]));
}

#[test]
fn a_presenters_line_plays_as_a_typed_one_does() {
    let mut reader = Reader::after(&DICTS, "SET k v EX 10; PERSIST k; GET k");
    act(&mut reader.session, Action::SetPresenting(true));
    for forward in [false, false, true] {
        act(&mut reader.session, Action::Present(forward));
    }
    assert_eq!(
        (reader.session.playhead(&DICTS.0), kinds(&reader.sees())),
        (START, vec!["dicts.reach", "dicts.check_alive", "dicts.ttl_removed"])
    );
}
