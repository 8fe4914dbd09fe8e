//! An author's mistake must be caught, and must name its file and line.

use crate::{audit, lesson, project, review};
use keyspace_lab::course::Word;
use std::fs;
use std::path::Path;

const PLAN: &str = "section deadlines
order 1
minutes 4
figures dicts
setup
  SET theme dark
  SET cart teapot EX 90
fact {keys} DBSIZE => 2
predict after
  wrong zero TTL cart => 0
  right none TTL cart => != 0
task persist
  check TTL cart => -1
  do PERSIST cart
  fact EXISTS theme => 1
";
const PROSE: &str = "# Title
Of {keys} keys, one [lasts](:alive) 90 seconds.
## predict after
What then?
### option zero
0
### option none
-1
## task persist
Take it off.
### hint
PERSIST.
## explain
So.
";

/// Each is one edit to that lesson: the file, the text, its replacement, and what must be said of that line.
const MISTAKES: &[(&str, &str, &str, &str)] = &[
    ("x.plan", "minutes 4", "minuets 4", "`minuets` is not one of"),
    ("x.plan", "figures dicts", "figures dice", "no figure \"dice\""),
    ("x.plan", "check TTL cart => -1", "check TTL cart => minus one", "is not a number"),
    ("x.plan", "SET theme dark", "SETT theme dark", "unknown command"),
    ("x.plan", "right none TTL cart => != 0", "right none TTL cart => -3", "does not hold: measured -1"),
    ("x.plan", "fact EXISTS theme => 1", "proof EXISTS theme => 0", "does not hold: measured 1"),
    ("x.plan", "task persist\n  check TTL cart => -1", "task persist\n  check TTL cart => -2", "does not tick"),
    ("x.plan", "task persist\n  check TTL cart", "task persist\n  check TTL theme", "ticked before its solution"),
    ("x.plan", "minutes 4", "source 4 docs/lessons.md minutes\nminutes 4", "Rust in src/ or JSON in tests/measured/"),
    (
        "x.plan",
        "minutes 4",
        "source 1 src/../lessonc/src/main.rs 1\nminutes 4",
        "Rust in src/ or JSON in tests/measured/",
    ),
    ("x.plan", "minutes 4", "source 20 src/engine/expire/active.rs looks at about\nminutes 4", "outside a comment"),
    ("en/x.md", "90 seconds", "91 seconds", "the number 91"),
    ("ko/x.md", "{keys}", "{right}", "no `fact {right}"),
    ("en/x.md", "(:alive)", "(#/learn/nowhere)", "no lesson nowhere"),
];

/// What is said of the lesson with one edit, without the folder's name.
fn said(edited: &str, from: &str, to: &str) -> Vec<String> {
    let source = Path::new(env!("CARGO_TARGET_TMPDIR")).join("lesson-mistakes");
    for (file, text) in [("x.plan", PLAN), ("en/x.md", PROSE), ("ko/x.md", PROSE)] {
        fs::create_dir_all(source.join(file).parent().unwrap()).unwrap();
        fs::write(source.join(file), if file == edited { text.replacen(from, to, 1) } else { text.to_owned() })
            .unwrap();
    }
    let course = lessonc::compile::course(&source).unwrap();
    let mistakes = course.mistakes.iter().cloned().chain(review(&course, "x", &source));
    mistakes.map(|mistake| mistake.replace(&format!("{}/", source.display()), "")).collect()
}

#[test]
fn each_mistake_is_reported_at_its_line() {
    assert_eq!(said("", "", ""), [""; 0]);
    for (file, from, to, message) in MISTAKES {
        let before = if *file == "x.plan" { PLAN } else { PROSE }.split(from).next().unwrap();
        let (place, said) = (format!("{file}:{}: ", before.split('\n').count()), said(file, from, to));
        assert!(
            said.iter().any(|line| line.starts_with(&place) && line.contains(message)),
            "{place}{message} in {said:#?}"
        );
    }
}

#[test]
fn a_fix_that_is_listed_as_failing_but_passes_is_caught() {
    let mut incident = lesson("vanishing-logins").clone();
    let passing = incident.shown_fix().unwrap().items.clone();
    let failing = incident.blocks.iter_mut().find(|block| block.word == Word::Fix && block.rest() == "fails").unwrap();
    failing.items = passing;
    let source = project("static/lessons");
    let expected = format!("{}/vanishing-logins.plan:{}: this fix passes", source.display(), failing.line);
    assert_eq!(audit::audit(&incident, &source), [expected]);
}
