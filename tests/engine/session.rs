//! What a reader does to a run: typing, Undo, the scrubber, Play, and changing figure.

use keyspace_lab::session::{About, Action, Opening, Session, Source, Stage, Subject, Trial, TrialAction};

static KEYS: About = About { name: "keys", example: "SET a 1", subject: Subject::Commands };
static OTHER: About = About { name: "other", example: "SET b 2", subject: Subject::Commands };
static COMPARISON: About = About { name: "both", example: "", subject: Subject::Trial(Trial::Comparison) };

pub fn act(session: &mut Session, action: Action) {
    session.apply(action, 0.0);
    finish(session);
}

pub fn finish(session: &mut Session) {
    while session.is_busy() {
        session.resume(10_000);
    }
}

fn typed(lines: &[&str]) -> Session {
    let mut session = Session::new(&KEYS);
    lines.iter().for_each(|&line| act(&mut session, Action::Type(line.to_owned())));
    session
}

fn script(session: &Session) -> String {
    session.lab().script().to_string()
}

#[test]
fn a_typed_line_is_run_logged_and_followed() {
    let session = typed(&["SET k v", "GET missing"]);
    let log: Vec<_> = session.page.log.lines().map(|entry| (&*entry.line, &*entry.replies[0].text)).collect();
    assert_eq!(log, [("SET k v", "OK"), ("GET missing", "(nil)")]);
    assert_eq!(session.page.selected, Some("missing".into()));
}

#[test]
fn changing_figure_replaces_an_example_but_not_work() {
    let mut session = Session::new(&KEYS);
    act(&mut session, Action::open(Opening::example(&KEYS)));
    act(&mut session, Action::Show(&OTHER));
    assert_eq!(script(&session), "SET b 2");
    act(&mut session, Action::line("DEL b"));
    act(&mut session, Action::Show(&KEYS));
    assert_eq!((script(&session), session.page.figure.name), ("SET b 2\nDEL b".to_owned(), "keys"));
}

#[test]
fn undo_passes_over_lines_that_changed_nothing_and_brings_back_a_replaced_run() {
    let mut session = typed(&["SET k v", "SET j w", "HELP"]);
    act(&mut session, Action::Undo);
    assert_eq!((script(&session), session.page.log.lines().count()), ("SET k v".to_owned(), 1));
    act(&mut session, Action::open(Opening::example(&OTHER)));
    act(&mut session, Action::Undo);
    assert_eq!((script(&session), session.page.figure.name), ("SET k v".to_owned(), "keys"));
}

#[test]
fn a_card_keeps_nothing_to_go_back_to() {
    let mut session = typed(&["SET k v"]);
    act(&mut session, Action::ForgoUndo);
    act(&mut session, Action::line("DEL k"));
    assert!(!session.can_undo());
}

#[test]
fn acting_at_an_earlier_moment_starts_a_new_future_and_undo_brings_the_old_one_back() {
    let mut session = typed(&["SET a 1", "SET b 2", "SET c 3"]);
    let whole = script(&session);
    act(&mut session, Action::Scrub(0));
    assert_eq!((session.world().server().key_count(), session.whole_script().to_string()), (0, whole.clone()));
    act(&mut session, Action::Type("SET z 9".to_owned()));
    assert_eq!(session.whole_script().to_string(), "SET z 9");
    act(&mut session, Action::Undo);
    assert_eq!(script(&session), whole);
}

#[test]
fn play_turns_real_time_into_one_advance_and_waits_while_unseen() {
    let mut session = typed(&[]);
    session.apply(Action::Play(true), 0.0);
    for frame in 1..=10 {
        session.apply(Action::SetVisible(frame <= 5), f64::from(frame) * 100.0);
        session.frame(f64::from(frame) * 100.0);
        finish(&mut session);
    }
    act(&mut session, Action::Play(false));
    assert_eq!(script(&session), "LAB ADVANCE 500ms");
    assert!(session.page.log.lines().map(|entry| entry.source).eq([Source::Play]));
}

#[test]
fn stop_keeps_what_long_work_has_done() {
    let mut session = typed(&[]);
    session.apply(Action::line("LAB FILL 100000"), 0.0);
    session.resume(10_000);
    act(&mut session, Action::Stop);
    let keys = session.world().server().key_count();
    assert!((1..100_000).contains(&keys));
    assert_eq!(script(&session), format!("LAB FILL {keys}"));
}

#[test]
fn a_comparison_runs_on_copies_while_its_figure_is_on_show() {
    let mut session = typed(&["SET k v"]);
    assert!(!session.has_work());
    act(&mut session, Action::Show(&COMPARISON));
    act(&mut session, Action::Trial(TrialAction::SetAlone(false)));
    while session.resume_trials(1_000_000) {}
    assert!(session.trial_stage(Trial::Comparison) == Stage::Over);
    assert_eq!(script(&session), "SET k v");
    act(&mut session, Action::line("DEL k"));
    assert!(session.trial_stage(Trial::Comparison) == Stage::Outdated);
}
