//! Going back to a moment within a script.

use keyspace_lab::Lab;
use keyspace_lab::lab::{Run, Status};

fn lab_after(lines: &str) -> Lab {
    let mut lab = Lab::default();
    lines.lines().for_each(|line| drop(lab.exec(line)));
    lab
}

#[test]
fn every_stop_is_a_later_moment_and_travelling_there_equals_running_up_to_it() {
    let lab = lab_after("LAB FILL 50 TTL 20s JITTER 200%\nLAB ADVANCE 45s\nSET a 1\nLAB ADVANCE 15s\nGET a");
    let script = lab.script();
    let last = script.stop_of(script.end());
    assert_eq!(last, 5 + 240);
    assert!(script.until(script.place_at(0)).is_empty());
    assert_eq!(script.until(script.place_at(last)), *script);

    let mut run = Run::new(lab.clone());
    for stop in (1..=last).rev().step_by(7) {
        assert!(script.place_at(stop - 1) < script.place_at(stop));
        let earlier = script.until(script.place_at(stop));
        run.bookmark();
        run.travel_to(&earlier);
        while run.resume(u64::MAX) != Status::Idle {}
        assert!(run.lab().world() == lab_after(&earlier.to_string()).world(), "stop {stop}");
    }
}

#[test]
fn a_place_taken_before_two_advances_were_joined_still_means_its_moment() {
    let mut lab = lab_after("SET a 1\nLAB ADVANCE 2s");
    let place = lab.script().end();
    lab.exec("LAB ADVANCE 4s");
    assert_eq!(lab.script().until(place).to_string(), "SET a 1\nLAB ADVANCE 2s");
}
