//! Compiles `static/lessons/` into one JSON file for each lesson and language, and an index for each language.
//! With `--essay`, it compiles `static/essay/` into a site's pages instead.

use lessonc::Lesson;
use lessonc::compile::{self, essay};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let (source, outcome) = match &arguments[..] {
        [flag, source, site] if flag.as_os_str() == "--essay" => (source, essay::compile(source, site)),
        [source, output] => (source, write(source, output)),
        _ => {
            eprintln!("usage: lessonc SOURCE_FOLDER OUTPUT_FOLDER, or lessonc --essay SOURCE_FOLDER SITE");
            return ExitCode::FAILURE;
        }
    };
    let mistakes = outcome.unwrap_or_else(|error| vec![format!("{}: {error}", source.display())]);
    mistakes.iter().for_each(|mistake| eprintln!("{mistake}"));
    if mistakes.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Writes every lesson that is sound, and returns what is wrong with the others.
fn write(source: &Path, output: &Path) -> io::Result<Vec<String>> {
    let course = compile::course(source)?;
    for (language, lessons) in &course.languages {
        let target = output.join(language);
        fs::create_dir_all(&target)?;
        for lesson in lessons {
            fs::write(target.join(format!("{}.json", lesson.id)), serde_json::to_string(lesson)?)?;
        }
        let index: Vec<_> = lessons.iter().map(Lesson::summary).collect();
        fs::write(target.join("index.json"), serde_json::to_string(&index)?)?;
    }
    Ok(course.mistakes)
}
