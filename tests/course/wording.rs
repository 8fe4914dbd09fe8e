//! What can be checked in the prose without playing: its numbers, its links, and that the languages match.

use keyspace_lab::course::{Lesson, Word};
use lessonc::compile::Course;
use regex_lite::Regex;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

/// The first choice takes digits that are part of a name, such as `user:1` or p99.
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:[A-Za-z_.]|[A-Za-z][:-])\d[\d.]*|(\d+(?:,\d{3})*(?:\.\d+)?)").unwrap());
/// A link's address, a list's number, a fact's name and a version.
static NO_CLAIM: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\]\([^)]*\)|^ *\d+\. |\{[\w-]+\}|(?:Redis|Valkey) \d+(\.\d+)*").unwrap());
static LINK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\]\(#/learn/([^)?]+)").unwrap());

fn numbers_in(text: &str) -> Vec<f64> {
    NUMBER.captures_iter(text).filter_map(|found| found.get(1)?.as_str().replace(',', "").parse().ok()).collect()
}

/// The numbers that the plan runs, or has the test check. A wrong option's check vouches for nothing.
fn vouched_for(lesson: &Lesson) -> Vec<f64> {
    let items = lesson.blocks.iter().flat_map(|block| [block].into_iter().chain(&block.items));
    let texts = items.map(|item| match item.word {
        Word::Do | Word::Check | Word::Or | Word::Fact | Word::Proof | Word::Right => &item.text,
        Word::Source => item.name(),
        _ => "",
    });
    texts.flat_map(numbers_in).collect()
}

fn prose_mistakes(lesson: &Lesson, path: &Path, source: &Path) -> Vec<String> {
    let (known, mut mistakes) = (vouched_for(lesson), Vec::new());
    // A myth's claim and a wrong option's label are meant to be false.
    let mut falsehoods: Vec<_> = lesson.all(Word::Myth).map(|myth| myth.key()).collect();
    for block in &lesson.blocks {
        falsehoods.extend(block.all(Word::Wrong).map(|option| format!("{}/option {}", block.key(), option.name())));
    }
    let (text, mut parent, mut is_false, mut has_begun) = (fs::read_to_string(path).unwrap(), "", false, false);
    for (number, line) in (1..).zip(text.lines()) {
        let mut complain = |why: String| mistakes.push(format!("{}:{number}: {why}", path.display()));
        if let Some((level @ ("##" | "###"), name)) = line.trim_end().split_once(' ') {
            let key = if level == "##" { name.to_owned() } else { format!("{parent}/{name}") };
            parent = if level == "##" { name } else { parent };
            (is_false, has_begun) = (falsehoods.contains(&key), false);
            continue;
        }
        is_false &= !(has_begun && line.trim().is_empty());
        has_begun |= !line.trim().is_empty();
        for link in LINK.captures_iter(line).filter(|link| !source.join(format!("{}.plan", &link[1])).exists()) {
            complain(format!("there is no lesson {}", &link[1]));
        }
        for number in
            numbers_in(&NO_CLAIM.replace_all(line, " ")).iter().filter(|number| !is_false && !known.contains(number))
        {
            complain(format!("nothing in the plan runs or checks the number {number}"));
        }
    }
    mistakes
}

pub fn mistakes(course: &Course, id: &str, source: &Path) -> Vec<String> {
    let versions =
        course.languages.iter().map(|(language, lessons)| (language, lessons.iter().find(|lesson| lesson.id == id)));
    let parts: BTreeSet<_> =
        versions.clone().filter_map(|(_, lesson)| lesson).flat_map(|lesson| lesson.prose.keys()).collect();
    let of_version = |(language, lesson): (&String, Option<&Lesson>)| {
        let path = source.join(language).join(format!("{id}.md"));
        let Some(lesson) = lesson else {
            return vec![format!("{}:1: this file is missing, or does not compile", path.display())];
        };
        let missing = parts.iter().filter(|key| !lesson.prose.contains_key(**key));
        missing
            .map(|key| format!("{}:1: another language has `{key}`", path.display()))
            .chain(prose_mistakes(lesson, &path, source))
            .collect()
    };
    versions.flat_map(of_version).collect()
}
