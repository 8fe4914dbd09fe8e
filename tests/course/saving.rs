//! An attempt that is stored and opened again is the same attempt.

use crate::learner::Learner;
use crate::{lesson, project};
use keyspace_lab::course::{Progress, Saved, Standing};
use keyspace_lab::session::Action;
use std::fs;

pub fn reloaded(learner: &Learner) -> Learner {
    let stored = serde_json::to_string(&learner.play.saved(&learner.session).unwrap()).unwrap();
    let saved: Saved = serde_json::from_str(&stored).unwrap();
    let again = Learner::open(&learner.play.lesson, saved.seed, Some(saved.clone())).unwrap();
    assert_eq!(again.play.saved(&again.session), Some(saved));
    assert!(again.session.lab().script() == learner.session.whole_script(), "{stored}");
    again
}

#[test]
fn a_half_done_task_and_a_prediction_survive() {
    let mut learner = Learner::of("dead-but-there");
    assert!(learner.play.saved(&learner.session).unwrap().is_untouched());
    learner.next_task();
    learner.send("DBSIZE");
    let mut learner = reloaded(&learner);
    assert_eq!((learner.ticks(), learner.play.current().unwrap().name()), (0, "wait"));
    learner.send("LAB ADVANCE 1m");
    let mut learner = reloaded(&learner);
    assert_eq!(learner.ticks(), 1);
    learner.act(Action::Reset);
    assert_eq!(reloaded(&learner).ticks(), 0);
}

#[test]
fn an_incidents_edits_and_a_variants_survive() {
    let mut learner = Learner::of("vanishing-logins").skip_to("");
    learner.replay(&["SET a 1".to_owned()]);
    learner.play.draft = "SET b".to_owned();
    let again = reloaded(&learner);
    assert_eq!((again.ticks(), &*again.play.app, &*again.play.draft), (3, "SET a 1", "SET b"));
    assert_eq!(again.play.marks, learner.play.marks);

    let learner = Learner::of("mass-expiry").skip_to("");
    let again = reloaded(&learner);
    assert_eq!(
        (again.play.current(), &again.session.page.variants.texts),
        (None, &learner.session.page.variants.texts)
    );
}

#[test]
fn no_password_is_stored() {
    let mut learner = Learner::of("vanishing-logins");
    learner.replay(&["AUTH hunter2".to_owned()]);
    learner.send("AUTH ann hunter2 ; CONFIG SET requirepass hunter2");
    learner.play.draft = "redis-cli -a hunter2 PING".to_owned();
    let stored = serde_json::to_string(&learner.play.saved(&learner.session)).unwrap();
    assert!(stored.contains("AUTH *******") && !stored.contains("hunter2"), "{stored}");
}

fn sample(name: &str) -> Progress {
    let storage: serde_json::Value =
        serde_json::from_str(&fs::read_to_string(project(&format!("tests/formats/{name}"))).unwrap()).unwrap();
    serde_json::from_str(storage["keyspace-lab.progress"].as_str().unwrap()).unwrap()
}

#[test]
fn each_released_version_of_the_progress_opens() {
    assert_eq!(sample("progress-v1.json").standing("deadline"), Standing::Done);
    let second = sample("progress-v2.json");
    assert_eq!(
        ["deadline", "lost-ttl", "decay"].map(|id| second.standing(id)),
        [Standing::Done, Standing::Begun, Standing::New]
    );
    let open = |id| Learner::open(lesson(id), second.attempts[id].seed, Some(second.attempts[id].clone())).unwrap();
    assert_eq!(open("lost-ttl").play.current().unwrap().name(), "keep");
    let incident = open("vanishing-logins");
    assert_eq!((incident.ticks(), &*incident.play.app, &*incident.play.draft), (3, "SET a 1", "SET b"));
}
