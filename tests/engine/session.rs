//! What a reader does to a run: typing, Undo, the scrubber, Play, and changing figure.

use keyspace_lab::engine::Version;
use keyspace_lab::session::{About, Action, Opening, Retry, Session, Source, Stage, Subject, Trial, TrialAction};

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
    // Other trials are left for the tests that are about them.
    while session.twin_is_due() {
        session.resume_trials(10_000);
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

#[test]
fn picking_a_version_replays_the_run_there_and_undo_and_reset_keep_their_meaning() {
    let last_reply = |session: &Session| session.page.log.lines().last().unwrap().replies[0].text.clone();
    let mut session = Session::new(&KEYS);
    act(&mut session, Action::open(Opening::example(&KEYS)));
    let example = session.lab().script().to_string();
    for line in ["SET past v EXAT 1", "HSET h f v", "HEXPIRE h 10 FIELDS 1 f"] {
        act(&mut session, Action::Type(line.into()));
    }
    let (on_72, refusal) = (session.lab().script().to_string(), last_reply(&session));
    for version in [Version::Redis88, Version::Valkey91] {
        act(&mut session, Action::SetVersion(version));
        assert_eq!(session.lab().script().to_string(), format!("LAB VERSION {}\n{on_72}", version.name()));
        assert_eq!((last_reply(&session).as_str(), session.world().here().find(b"past")), ("1) (integer) 1", None));
        assert!(session.page.is_own);
    }
    act(&mut session, Action::Reset);
    assert_eq!(session.lab().script().to_string(), format!("LAB VERSION valkey-9.1\n{example}"));
    (0..3).for_each(|_| act(&mut session, Action::Undo));
    assert_eq!((session.lab().script().to_string(), last_reply(&session)), (on_72, refusal));
}

#[test]
fn a_picked_version_stays_for_the_next_example_and_for_an_empty_run() {
    let mut session = Session::new(&KEYS);
    act(&mut session, Action::open(Opening::example(&KEYS)));
    act(&mut session, Action::SetVersion(Version::Valkey91));
    act(&mut session, Action::Show(&OTHER));
    assert_eq!(session.lab().script().to_string().trim_end(), format!("LAB VERSION valkey-9.1\n{}", OTHER.example));
    let empty = session.empty_run();
    act(&mut session, Action::open(empty));
    assert_eq!((session.world().version(), session.lab().script().len()), (Version::Valkey91, 1));
    act(&mut session, Action::SetVersion(Version::Redis72));
    assert!(session.lab().script().is_empty());
}

#[test]
fn a_text_that_needs_a_newer_server_is_offered_it_and_then_runs_only_once() {
    let mut session = Session::new(&KEYS);
    act(&mut session, Action::Load("INCR n\nDELIFEQ lock me".into()));
    let offers = session.page.log.entries().last().unwrap().1.offers.clone();
    assert_eq!(offers.iter().map(|(_, retry)| *retry).collect::<Vec<_>>(), [Retry::On(Version::Valkey91)]);
    act(&mut session, Action::Reload(offers[0].0.clone(), offers[0].1));
    assert_eq!(session.lab().script().to_string().trim_end(), "LAB VERSION valkey-9.1\nINCR n\nDELIFEQ lock me");
}
