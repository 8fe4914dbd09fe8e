//! An author's values and steps, and the view that a link carries.

use super::{DICTS, ENGLISH, EVICTION, MORRIS, Reader, SAMPLING};
use crate::session::act;
use keyspace_lab::lab::cli::split;
use keyspace_lab::lab::import::{fill_in, steps};
use keyspace_lab::session::{Action, Opening, Playhead, Session, Steps, Vantage};
use proptest::prelude::*;
use std::collections::BTreeMap;

fn values(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect()
}

#[test]
fn a_name_is_replaced_whole_and_any_other_dollar_stays() {
    let values = values(&[("n", "5"), ("max", "1"), ("max-keys", "2"), ("text", "a b")]);
    for (written, filled) in [
        ("LAB FILL $n JITTER $n%  # $n of $text\r\n", "LAB FILL 5 JITTER 5%  # 5 of a b\r\n"),
        ("SET k:$n:x $name $n2 $ $$n ${n}", "SET k:5:x $name $n2 $ $5 ${n}"),
        ("  MSET $max-keys $max-x", "  MSET 2 1-x"),
        ("SET k \"say $text\" 'it\\'s $n'", "SET k \"say a b\" \"it's 5\""),
        ("$ redis-cli SET k \"$open", "$ redis-cli SET k \"$open"),
    ] {
        assert_eq!(fill_in(written, &values), filled);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_value_stays_one_word(value in "[ \n\r\t\"'\\\\#$;&/>“\u{a0}é가nx0]{0,8}") {
        let filled = fill_in("SET $n \"<$n>\" EX 5", &values(&[("n", &value)]));
        let [step] = &steps(&filled)[..] else { panic!("{filled}") };
        let words = ["SET", &value, &format!("<{value}>"), "EX", "5"].map(|word| word.into());
        prop_assert_eq!(split(step.line.as_bytes()), Some(words.to_vec()));
    }
}

#[test]
fn steps_run_one_at_a_time_and_back_takes_later_lines_with_it() {
    let steps: Steps = steps("# not a step\nredis> INCR n  # One more.\n(integer) 1\nredis> GET n\n\"1\"").into();
    let session = &mut Session::new(&DICTS.0);
    act(session, Action::ForgoUndo);
    let replies = |session: &Session| {
        session.taken(&steps).map(|entry| entry.unwrap().replies[0].text.clone()).collect::<Vec<_>>()
    };
    act(session, Action::Step(steps.clone(), true));
    assert_eq!(session.caption_of_step(&steps).as_deref(), Some("One more."));
    act(session, Action::RunText("INCR n".into()));
    assert_eq!(session.caption_of_step(&steps), None);
    (0..2).for_each(|_| act(session, Action::Step(steps.clone(), true)));
    assert_eq!(replies(session), ["(integer) 1", "\"2\""]);
    (0..3).for_each(|_| act(session, Action::Step(steps.clone(), false)));
    assert!(replies(session).is_empty() && session.lab().script().is_empty());
}

#[test]
fn a_link_opens_on_the_beat_that_its_author_saw() {
    let waits = "LAB FILL 200 TTL 1s..4s; LAB ADVANCE 2s; LAB ADVANCE 1s";
    for (figure, lines) in [(&DICTS, ""), (&SAMPLING, ""), (&SAMPLING, waits), (&EVICTION, ""), (&MORRIS, "")] {
        let mut author = Reader::of_example(figure);
        for presses in 0..3 {
            let cues: Vec<_> = author.story(&ENGLISH, 660.0).beats.iter().map(|beat| beat.cue).collect();
            for (index, &cue) in cues.iter().enumerate() {
                act(&mut author.session, Action::Cue(&figure.0, Playhead { cue, is_running: false }));
                let (text, view) = (author.session.lab().script().to_string(), author.session.vantage().to_string());
                let mut reader = Reader { session: Session::new(&figure.0), figure };
                let key = author.session.page.selected.clone();
                let opening =
                    Opening { text: text.into(), key, vantage: Vantage::parse(&view), ..Opening::empty(&figure.0) };
                act(&mut reader.session, Action::open(opening));
                let opened_at = reader.story(&ENGLISH, 660.0).index_at(reader.session.playhead(&figure.0).cue);
                let (seen, shared) = (&author.sees()[index], &reader.sees()[opened_at]);
                assert_eq!(seen.caption, shared.caption, "{} after {presses}, {view}", figure.0.name);
                assert!(seen.picture == shared.picture, "{} after {presses}, {view}", figure.0.name);
                assert_eq!(reader.session.lab().script().to_string(), author.session.lab().script().to_string());
            }
            if presses == 0 && !lines.is_empty() {
                author.types(lines)
            } else {
                author.presses()
            };
        }
    }
}
