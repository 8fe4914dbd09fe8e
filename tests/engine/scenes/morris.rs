use super::{MORRIS, Reader, Seen, kinds};
use keyspace_lab::scene::mark::Shape;

const LFU: &str = "CONFIG SET maxmemory-policy allkeys-lfu";

/// The step that the marker stands on.
fn step(beat: &Seen) -> usize {
    let x = beat.mark("marker").unwrap().at.0;
    beat.picture
        .marks
        .iter()
        .find(|mark| mark.id.starts_with("number ") && (mark.at.0 - x).abs() < 0.1)
        .unwrap()
        .text()
        .parse()
        .unwrap()
}

fn is_in_slice(beat: &Seen) -> bool {
    match (&beat.mark("needle").unwrap().shape, &beat.mark("slice").unwrap().shape) {
        (Shape::Needle { turn, .. }, Shape::Slice { share, .. }) => turn < share,
        _ => unreachable!(),
    }
}

/// The needle and the marker are where the caption says, and the last beat is what OBJECT FREQ would answer.
pub fn check(reader: &Reader, beats: &[Seen]) {
    for beat in beats.iter().filter(|beat| beat.mark("marker").is_some()) {
        assert_eq!(beat.text("counter"), step(beat).to_string());
        if matches!(beat.kind.as_str(), "morris.hit" | "morris.missed") {
            assert_eq!((is_in_slice(beat), beat.numbers()), (beat.kind == "morris.hit", vec![step(beat)]));
        }
        if let (Shape::Needle { turn, .. }, Shape::Slice { share, .. }, "morris.missed") =
            (&beat.mark("needle").unwrap().shape, &beat.mark("slice").unwrap().shape, beat.kind.as_str())
        {
            assert!((share + 0.03..0.97).contains(turn), "a miss at {turn} touches a slice of {share}");
        }
    }
    let (last, selected) = (beats.last().unwrap(), reader.session.page.selected.as_ref());
    if let Some(key) =
        selected.filter(|key| last.mark("marker").is_some() && reader.session.world().here().find(key).is_some())
    {
        let answer = reader.session.lab().clone().exec(&format!("OBJECT FREQ {}", keyspace_lab::lab::cli::word(key)));
        assert!(answer == "(nil)" || answer == format!("(integer) {}", step(last)), "{answer} beside {}", step(last));
    }
}

#[test]
fn the_first_press_spins_hits_climbs_and_shrinks_the_slice() {
    let mut reader = Reader::of_example(&MORRIS);
    let beats = reader.presses();
    assert_eq!(kinds(&beats), ["morris.spins", "morris.hit", "morris.shrinks"]);
    assert_eq!(beats.iter().map(step).collect::<Vec<_>>(), [6, 7, 7]);
    assert_eq!((beats[1].text("chance"), beats[2].text("chance")), ("chance of +1: 1 in 11", "chance of +1: 1 in 21"));
    (0..30).for_each(|_| {
        let beats = reader.presses();
        check(&reader, &beats)
    });
}

#[test]
fn a_new_key_starts_at_five_and_a_write_is_a_use_not_a_read() {
    let mut reader = Reader::after(&MORRIS, &format!("{LFU}; SET k v"));
    assert_eq!((kinds(&reader.sees()), step(&reader.sees()[0])), (vec!["morris.new"], 5));
    let beats = reader.types("APPEND k w");
    assert!(beats[0].caption.starts_with("APPEND uses k") && beats.iter().all(|beat| !beat.caption.contains("read")));
}

#[test]
fn many_uses_climb_in_a_few_beats_up_to_saturation() {
    let mut reader = Reader::after(&MORRIS, &format!("{LFU}; SET k v"));
    let beats = reader.types("100000 GET k");
    assert!(beats.len() == 4 && beats.iter().map(step).is_sorted());
    assert_eq!(beats[3].numbers(), [100_000, 5, step(&beats[3])]);
    assert_eq!(reader.types("CONFIG SET lfu-log-factor 0; 300 GET k").last().unwrap().kind, "morris.many_full");
    assert_eq!(kinds(&reader.types("GET k")), ["morris.spins_full", "morris.full"]);
}

#[test]
fn object_freq_sees_decay_but_only_a_use_stores_it() {
    let mut reader = Reader::after(&MORRIS, &format!("{LFU}; CONFIG SET lfu-log-factor 0; SET k v; 5 GET k"));
    for (line, kind) in [("LAB ADVANCE 3m", "morris.decayed"), ("OBJECT FREQ k", "morris.asked_decayed")] {
        let beat = reader.types(line).pop().unwrap();
        assert_eq!(
            (beat.kind.as_str(), step(&beat), beat.count("ghost"), beat.text("stored")),
            (kind, 7, 3, "stored: 10")
        );
    }
    let beats = reader.types("GET k");
    assert_eq!((beats[0].kind.as_str(), beats[0].numbers()), ("morris.stores_decay", vec![10, 7]));
    assert_eq!((step(beats.last().unwrap()), beats.last().unwrap().count("ghost")), (8, 0));
}
