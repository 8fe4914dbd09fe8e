//! Plays every lesson, incident and page. `node scripts/lesson.js ID` shows one in detail.

mod audit;
mod cheats;
mod checks;
mod learner;
mod mistakes;
mod saving;
mod slips;
mod wandering;
mod wording;

use keyspace_lab::course::Lesson;
use lessonc::compile::{self, Course};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::{env, thread};

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

static COURSE: LazyLock<Course> = LazyLock::new(|| compile::course(&project("static/lessons")).unwrap());

fn lesson(id: &str) -> &'static Lesson {
    COURSE.languages["en"]
        .iter()
        .find(|lesson| lesson.id == id)
        .unwrap_or_else(|| panic!("{id}: {:?}", COURSE.mistakes))
}

/// Runs a test on each lesson, or on those named in `LESSONS`, two at a time, and fails with all the mistakes.
fn on_every_lesson(test: impl Fn(&Lesson) -> Vec<String> + Sync) {
    let wanted = env::var("LESSONS").ok();
    let is_wanted = |lesson: &&Lesson| wanted.as_ref().is_none_or(|ids| ids.split(' ').any(|id| id == lesson.id));
    // From the end, because the incidents take longest.
    let waiting = Mutex::new(COURSE.languages["en"].iter().rev().filter(is_wanted));
    let work = || std::iter::from_fn(|| waiting.lock().unwrap().next()).flat_map(&test).collect::<Vec<_>>();
    let mistakes =
        thread::scope(|scope| [scope.spawn(work), scope.spawn(work)].map(|worker| worker.join().unwrap()).concat());
    assert!(mistakes.is_empty(), "\n{}\n", mistakes.join("\n"));
}

/// Everything that is wrong with one lesson, each with its file and line.
fn review(course: &Course, id: &str, source: &Path) -> Vec<String> {
    let lesson = course.languages.values().flatten().find(|lesson| lesson.id == id);
    [lesson.map(|lesson| audit::audit(lesson, source)).unwrap_or_default(), wording::mistakes(course, id, source)]
        .concat()
}

#[test]
fn the_course_is_what_the_engine_does() {
    assert!(COURSE.mistakes.is_empty(), "\n{}\n", COURSE.mistakes.join("\n"));
    for (language, lessons) in &COURSE.languages {
        assert!(lessons.iter().all(|other| lesson(&other.id).blocks == other.blocks), "{language}");
    }
    on_every_lesson(|lesson| review(&COURSE, &lesson.id, &project("static/lessons")));
}
