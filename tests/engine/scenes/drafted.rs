//! The editor's logic: what it offers, and the snippet that a draft becomes.

use super::exported::{moment, rehearse, review};
use super::{DICTS, EVICTION, MORRIS, Reader, SAMPLING};
use keyspace_lab::lab::privacy::StandIns;
use keyspace_lab::session::Opening;
use keyspace_lab::share::draft::{Draft, Edits};
use keyspace_lab::share::numbers;

fn opening(text: &str) -> Opening {
    Opening { text: text.into(), ..Opening::empty(&DICTS.0) }
}

fn with_all_sliders(opening: &Opening) -> Draft {
    let mut draft = Draft::default();
    numbers::in_script(&opening.text).iter().for_each(|number| draft.toggle_slider(number));
    draft
}

fn edits(draft: &Draft, opening: &Opening) -> Edits {
    draft.edits(opening, &["keys", "pool"], &StandIns::default())
}

#[test]
fn settings_counts_and_times_are_offered_but_never_data() {
    let script = "SET 7 481516 EX 15\nSET ex 5\nHSET h ex 5\nCONFIG SET active-expire-effort 5 requirepass 1234\n\
                  LAB CLIENT 5\nLAB FILL 40 TTL 12s JITTER 20%\n20 GET 9\nEXPIRE 3 0\nLAB ADVANCE 1.5s";
    let offer =
        |number: &numbers::Number| format!("{} {}{} {:?}", number.keyword, number.value, number.unit, number.range);
    assert_eq!(
        numbers::in_script(script).iter().map(offer).collect::<Vec<_>>(),
        [
            "EX 15 (1, 60)",
            "active-expire-effort 5 (1, 10)",
            "FILL 40 (1, 160)",
            "TTL 12s (1, 48)",
            "JITTER 20% (0, 100)",
            "times 20 (1, 80)",
            "EXPIRE 0 (0, 10)"
        ]
    );
    assert_eq!(numbers::in_script(&"SET k v EX 5\n".repeat(10_000)).len(), 24);
}

#[test]
fn an_empty_draft_changes_nothing_and_one_layer_always_stays() {
    let mut draft = Draft { caption: "  ".to_owned(), ..Draft::default() };
    assert_eq!(edits(&draft, &opening("PING")), Edits::default());
    ["pool", "keys"].into_iter().for_each(|layer| draft.toggle_layer(layer, &["keys", "pool"]));
    assert_eq!(edits(&draft, &opening("PING")).show.as_deref(), Some("keys"));
}

#[test]
fn sliders_get_names_of_their_own_and_steps_their_captions() {
    let opening = opening("SET \"a b\" $ex EX 10\nSET b \"#\" EX 20\nGET b");
    let mut draft = with_all_sliders(&opening);
    draft.toggle_step(2);
    draft.step_captions.extend([(0, "No step.".to_owned()), (2, "Read\nit.".to_owned())]);
    draft.sliders.values_mut().for_each(|slider| (slider.min, slider.max) = ("15".to_owned(), "many".to_owned()));
    let edits = edits(&draft, &opening);
    assert_eq!(edits.script.as_deref(), Some("SET \"a b\" $ex EX $ex2"));
    assert_eq!(edits.steps.as_deref(), Some("SET b \"#\" EX $ex3\nGET b # Read it."));
    let ranges: Vec<_> = edits.inputs.iter().flatten().map(|input| format!("{}-{}", input.min, input.max)).collect();
    assert_eq!(ranges, ["10-40", "15-80"]);
}

#[test]
fn untouched_sliders_give_the_authors_own_run() {
    for figure in [&DICTS, &SAMPLING, &EVICTION, &MORRIS] {
        let mut reader = Reader::of_example(figure);
        reader.presses();
        let opening = moment(&reader);
        let edits = edits(&with_all_sliders(&opening), &opening);
        assert!(edits.inputs.is_some());
        assert_eq!(rehearse(edits.plan(&opening)).session.lab().script().to_string(), *opening.text);
    }
}

#[test]
fn the_review_has_the_set_ups_problems_and_the_steps_errors() {
    let (bad, draft) = (opening("SETT a 1\nSET a x\nGET a\nINCR a"), Draft { steps: 2, ..Draft::default() });
    let found = review(edits(&draft, &bad).plan(&bad));
    assert!(found.report.unwrap().contains("Problem on line 1"));
    assert_eq!(found.failed_steps, [(2, "(error) ERR value is not an integer or out of range".to_owned())]);
    assert_eq!(review(Edits::default().plan(&opening("SET a 1"))), Default::default());
}

#[test]
fn an_authors_own_words_leak_no_password_and_no_capture() {
    let capture =
        "1700000000.000001 [0 203.0.113.77:50000] \"SET\" \"session:ann@example.com\" \"SECRET 1\" \"EX\" \"600\"";
    let (stand_ins, opening) = (StandIns::new([capture]), opening("SET k v EX 5"));
    let prose = "(session:ann@example.com)은 \"SECRET 1\", from 203.0.113.77:50000. Then AUTH hunter2";
    let mut draft = Draft { caption: prose.to_owned(), steps: 1, ..with_all_sliders(&opening) };
    draft.step_captions.insert(0, prose.to_owned());
    draft.sliders.values_mut().for_each(|slider| prose.clone_into(&mut slider.label));
    let all = format!("{:?}", draft.edits(&opening, &[], &stand_ins));
    assert!(["ann@", "SECRET", "203.0.113", "hunter2"].iter().all(|real| !all.contains(real)), "{all}");
    let stand_in = String::from_utf8(stand_ins.key(b"session:ann@example.com")).unwrap();
    assert_eq!(all.matches(&format!("({stand_in})은")).count(), 3, "{all}");
}

#[test]
fn ordinary_prose_is_not_taken_for_a_password() {
    for caption in ["Hello! The auth token's TTL is <10 s, not \">1 h\".", "<b>키</b>는  그대로 # 1"] {
        let draft = Draft { caption: caption.to_owned(), ..Draft::default() };
        assert_eq!(edits(&draft, &opening("")).caption.as_deref(), Some(caption));
    }
}
