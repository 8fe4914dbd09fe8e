//! Reads a folder of plans and Markdown.

pub mod essay;
mod markdown;
mod plan;
mod prose;

use crate::Lesson;
use plan::Plan;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A line number, from 1, and what is wrong there.
type Mistake = (usize, String);

#[derive(Default)]
pub struct Course {
    /// For each language, the lessons that are sound, in order.
    pub languages: BTreeMap<String, Vec<Lesson>>,
    /// What is wrong with the others, each with its file and line.
    pub mistakes: Vec<String>,
}

pub fn course(source: &Path) -> io::Result<Course> {
    let (mut course, mut plans) = (Course::default(), Vec::new());
    for path in listing(source, Some("plan"))? {
        match Plan::parse(&fs::read_to_string(&path)?) {
            Ok(plan) => plans.push((stem(&path), plan)),
            Err(mistakes) => course.mistakes.extend(located(&path, mistakes)),
        }
    }
    plans.sort_by_key(|(_, plan)| plan.place());

    for folder in listing(source, None)? {
        for path in listing(&folder, Some("md"))? {
            if !source.join(stem(&path) + ".plan").exists() {
                course.mistakes.extend(located(&path, vec![(1, format!("there is no {}.plan", stem(&path)))]));
            }
        }
        let lessons = course.languages.entry(stem(&folder)).or_default();
        for (id, plan) in &plans {
            let path = folder.join(format!("{id}.md"));
            if !path.exists() {
                continue;
            }
            match prose::parse(&fs::read_to_string(&path)?, plan) {
                Ok((title, prose)) => lessons.push(Lesson { id: id.clone(), title, blocks: plan.compiled(), prose }),
                Err(mistakes) => course.mistakes.extend(located(&path, mistakes)),
            }
        }
    }
    Ok(course)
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
