use super::{Reader, SAMPLING, Seen, kinds, numbers_in};
use crate::session::act;
use keyspace_lab::lab::notes::Note;
use keyspace_lab::session::Action;

/// The heading counts the keys on the stage, the caption those in the tray, and the last beat is the server as it is.
pub fn check(reader: &Reader, beats: &[Seen]) {
    for beat in beats {
        let (tray, dead) = (beat.count("sampled"), beat.dead("sampled"));
        let counted = match beat.kind.split(' ').next().unwrap() {
            "sampling.looks" | "sampling.draws" | "sampling.found_none" => vec![tray],
            "sampling.found" => vec![dead, tray],
            "sampling.round_found" => vec![beat.numbers()[0], dead, tray],
            "sampling.round_found_none" => vec![beat.numbers()[0], tray],
            _ => Vec::new(),
        };
        assert!(beat.numbers().starts_with(&counted), "{} beside {counted:?}", beat.caption);
        if beat.mark("part").is_none() {
            let keys = beat.picture.marks.iter().filter(|mark| mark.id.starts_with("key ")).count();
            assert_eq!(numbers_in(beat.text("keys")), [keys], "{}", beat.caption);
            if beat.kind == "sampling.ends" {
                assert_eq!(beat.numbers()[1], beat.dead("fog"));
            }
        }
    }
    let (node, last) = (reader.session.world().here(), beats.last().unwrap());
    assert_eq!(numbers_in(last.text("keys")), [node.db().expires().len() as usize]);
    if last.mark("dead keys").is_some() {
        assert_eq!(numbers_in(last.text("dead keys")), [node.db().dead_keys(node.now_ms()) as usize]);
    }
}

#[test]
fn the_first_press_goes_again_then_stops_and_lifts_the_fog_on_what_it_missed() {
    let mut reader = Reader::of_example(&SAMPLING);
    assert_eq!((kinds(&reader.sees()), reader.sees()[0].dead("fog")), (vec!["sampling.some_dead"], 0));
    let beats = reader.presses();
    let story = ["begins", "looks", "found sampling.again", "deletes", "round_found sampling.stop", "ends"];
    assert_eq!(kinds(&beats), story.map(|kind| format!("sampling.{kind}")));
    assert!(beats[..5].iter().all(|beat| beat.dead("fog") == 0) && beats[5].dead("fog") > 0);
    assert_eq!((beats[5].dead("copy"), beats[5].count("copy")), (beats[4].dead("sampled"), beats[4].count("sampled")));
    check(&reader, &beats);
}

#[test]
fn the_cursor_sweeps_neighbouring_columns_from_left_to_right() {
    let beats = Reader::of_example(&SAMPLING).presses();
    let lit: Vec<_> = beats[1].all("bucket lit").iter().map(|column| numbers_in(&column.id)[0]).collect();
    assert!(lit.len() > 10 && lit.iter().copied().eq(0..lit.len()), "{lit:?}");
}

#[test]
fn the_dead_reach_past_the_line_exactly_when_another_round_is_called_for() {
    for rule in ["modern", "classic"] {
        let mut reader = Reader::after(
            &SAMPLING,
            &format!("LAB EXPIRY {rule}; LAB FILL 400 PREFIX a: TTL 1h; LAB FILL 110 TTL 1ms"),
        );
        let counts =
            (0..20).flat_map(|_| reader.types("LAB ADVANCE 101ms")).filter(|beat| beat.kind.contains("found "));
        for beat in counts {
            let last_dead = beat.all("sampled")[beat.dead("sampled") - 1].at.0;
            assert_eq!(last_dead > beat.mark("limit").unwrap().at.0, beat.kind.contains("again"), "{}", beat.caption);
        }
    }
}

#[test]
fn a_share_that_redis_rounds_down_is_said_to_be() {
    let beats =
        Reader::after(&SAMPLING, "LAB FILL 17 PREFIX cart: TTL 1h; LAB FILL 2 TTL 1ms; LAB ADVANCE 100ms").sees();
    assert_eq!(
        beats[2].caption,
        "2 of 19 are dead. Redis rounds that down to 10%, which is not over its limit, so it stops."
    );
}

#[test]
fn the_classic_rule_plays_on_the_example_before_and_after_its_first_cycle() {
    let mut reader = Reader::of_example(&SAMPLING);
    for _ in 0..2 {
        act(&mut reader.session, Action::line("LAB EXPIRY classic"));
        let beats = reader.presses();
        assert_eq!(
            (beats[1].kind.as_str(), beats[1].count("sampled"), beats[1].count("cursor")),
            ("sampling.draws", 20, 0)
        );
    }
}

#[test]
fn after_many_cycles_the_story_ends_on_the_consoles_count_and_the_present_table() {
    let reader = Reader::after(&SAMPLING, "LAB FILL 500 PREFIX cart: TTL 1h; LAB FILL 45 TTL 10s; LAB ADVANCE 1m");
    let beats = reader.sees();
    assert_eq!(reader.session.page.log.lines().last().unwrap().notes, [Note::CycleExpired { keys: 45 }]);
    assert!(beats.last().unwrap().caption.ends_with("All the cycles together deleted 45 keys. Now no key is dead."));
    check(&reader, &beats);
}

#[test]
fn the_time_cap_a_fast_cycle_and_a_sparse_table_are_each_named() {
    let mut reader = Reader::after(&SAMPLING, "LAB FILL 60000 TTL 1ms");
    let beats = reader.types("LAB ADVANCE 100ms");
    assert!(beats.iter().any(|beat| beat.kind.ends_with("out_of_time") && beat.count("over") == 1));
    assert_eq!(reader.types("LAB ADVANCE 26ms")[0].kind, "sampling.fast_begins");
    let sparse = Reader::after(&SAMPLING, "LAB FILL 1000 TTL 1h; LAB FILL 995").sees();
    assert_eq!(kinds(&sparse), ["sampling.sparse"]);
}
