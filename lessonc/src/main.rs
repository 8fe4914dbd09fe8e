//! Compiles `static/lessons/` into one JSON file for each lesson and language, and an index for each language.
//! docs/lessons.md describes the input, and static/js/course/lesson.js the output.
//! With `--essay`, it compiles `static/essay/` into a site's pages instead.

mod essay;
mod markdown;
mod plan;
mod prose;

use plan::{Block, Plan};
use prose::Prose;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

/// A line number, from 1, and what is wrong there.
pub type Mistake = (usize, String);

/// What the course map needs.
#[derive(Serialize)]
struct Summary<'a> {
    id: &'a str,
    title: String,
    section: &'a str,
    minutes: Option<u32>,
}

#[derive(Serialize)]
struct Lesson<'a> {
    #[serde(flatten)]
    summary: Summary<'a>,
    blocks: &'a [Block],
    prose: Prose,
}

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let (source, outcome) = match &arguments[..] {
        [flag, source, site] if flag.as_os_str() == "--essay" => (source, essay::compile(source, site)),
        [source, output] => (source, compile(source, output)),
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
fn compile(source: &Path, output: &Path) -> io::Result<Vec<String>> {
    let mut report = Vec::new();
    let mut plans = Vec::new();
    for path in listing(source, Some("plan"))? {
        match Plan::parse(&fs::read_to_string(&path)?) {
            Ok(plan) => plans.push((stem(&path), plan)),
            Err(mistakes) => report.extend(located(&path, mistakes)),
        }
    }
    plans.sort_by_key(|(_, plan)| plan.place());

    for folder in listing(source, None)? {
        let target = output.join(stem(&folder));
        fs::create_dir_all(&target)?;
        for path in listing(&folder, Some("md"))? {
            if !source.join(stem(&path) + ".plan").exists() {
                report.extend(located(&path, vec![(1, format!("there is no {}.plan", stem(&path)))]));
            }
        }
        let mut index = Vec::new();
        for (id, plan) in &plans {
            let path = folder.join(format!("{id}.md"));
            if !path.exists() {
                continue;
            }
            match prose::parse(&fs::read_to_string(&path)?, plan) {
                Ok((title, prose)) => {
                    let summary = Summary { id, title, section: plan.section(), minutes: plan.minutes() };
                    let lesson = Lesson { summary, blocks: &plan.blocks, prose };
                    fs::write(target.join(format!("{id}.json")), serde_json::to_string(&lesson)?)?;
                    index.push(lesson.summary);
                }
                Err(mistakes) => report.extend(located(&path, mistakes)),
            }
        }
        fs::write(target.join("index.json"), serde_json::to_string(&index)?)?;
    }
    Ok(report)
}

/// The files with that extension, or with None, the folders.
fn listing(folder: &Path, extension: Option<&str>) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| extension.map_or(path.is_dir(), |wanted| path.extension().is_some_and(|it| it == wanted)));
    paths.sort();
    Ok(paths)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn located(path: &Path, mut mistakes: Vec<Mistake>) -> impl Iterator<Item = String> {
    mistakes.sort();
    mistakes.into_iter().map(move |(line, why)| format!("{}:{line}: {why}", path.display()))
}
