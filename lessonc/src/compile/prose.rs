//! A `.md` file: one language's words for a plan, cut at its headings into parts such as `task wait/hint`.

use super::plan::{NAMED, Plan};
use super::{Mistake, markdown};
use crate::Node;
use std::collections::BTreeMap;

/// Each part's nodes, under its key.
pub type Prose = BTreeMap<String, Vec<Node>>;

struct Part {
    key: String,
    line: usize,
    text: String,
}

/// The title and the parts.
pub fn parse(file: &str, plan: &Plan) -> Result<(String, Prose), Vec<Mistake>> {
    let Some(title) = file.lines().next().and_then(|line| line.strip_prefix("# ")) else {
        return Err(vec![(1, "the first line must be `# Title`".to_owned())]);
    };
    let (parts, expected) = (cut(file), expected_parts(plan));
    let (mut rendered, mut mistakes) = (Prose::new(), Vec::new());
    for part in &parts {
        if !expected.iter().any(|(key, _)| *key == part.key) {
            mistakes.push((part.line, format!("the plan has no place for `{}`", part.key)));
        } else if part.text.trim().is_empty() {
            mistakes.push((part.line, format!("`{}` is empty", part.key)));
        }
        let text = fill(part, plan, &mut mistakes);
        if rendered.insert(part.key.clone(), markdown::render(&text, part.line + 1, &mut mistakes)).is_some() {
            mistakes.push((part.line, format!("`{}` is already there", part.key)));
        }
    }
    for (key, _) in expected.iter().filter(|(key, is_needed)| *is_needed && !rendered.contains_key(key)) {
        let parent = parts.iter().find(|part| key.split('/').next() == Some(&part.key));
        let heading = key.split_once('/').map_or(format!("## {key}"), |(_, child)| format!("### {child}"));
        if parent.is_some() || !key.contains('/') {
            mistakes.push((parent.map_or(1, |part| part.line), format!("`{heading}` is missing")));
        }
    }
    if mistakes.is_empty() { Ok((title.trim().to_owned(), rendered)) } else { Err(mistakes) }
}

fn cut(file: &str) -> Vec<Part> {
    let mut parts = vec![Part { key: "intro".to_owned(), line: 1, text: String::new() }];
    let (mut parent, mut is_in_code) = ("intro", false);
    for (line, text) in (1..).zip(file.lines()).skip(1) {
        is_in_code ^= text.starts_with("```");
        let key = match text.split_once(' ').filter(|_| !is_in_code) {
            Some(("##", name)) => {
                parent = name.trim();
                Some(parent.to_owned())
            }
            Some(("###", name)) => Some(format!("{parent}/{}", name.trim())),
            _ => None,
        };
        match (key, parts.last_mut()) {
            (None, Some(part)) => part.text.extend([text, "\n"]),
            (key, _) => parts.push(Part { key: key.unwrap_or_default(), line, text: String::new() }),
        }
    }
    parts
}

/// Each key, and whether it must be there.
fn expected_parts(plan: &Plan) -> Vec<(String, bool)> {
    let mut keys = vec![("intro".to_owned(), true), ("explain".to_owned(), !plan.is_page())];
    if plan.has("app") {
        keys.extend(["app", "app/hint"].map(|key| (key.to_owned(), true)));
    }
    for block in plan.blocks.iter().filter(|block| NAMED.contains(&block.kind()) && block.kind() != "case") {
        let (kind, key) = (block.kind(), format!("{} {}", block.kind(), block.name()));
        let mut add = |child: &str, is_needed| keys.push((format!("{key}{child}"), is_needed));
        add("", true);
        if matches!(kind, "task" | "ask") {
            add("/hint", kind == "task");
        }
        if matches!(kind, "task" | "predict" | "ask" | "myth" | "fix") {
            add("/after", matches!(kind, "myth" | "fix"));
        }
        plan.options(block).iter().for_each(|option| add(&format!("/option {option}"), true));
    }
    keys
}

/// Replaces each `{name}` outside code with that fact's number.
fn fill(part: &Part, plan: &Plan, mistakes: &mut Vec<Mistake>) -> String {
    let (mut filled, mut rest) = (String::new(), part.text.as_str());
    while let Some((before, after)) = rest.split_once('{') {
        filled += before;
        let name = after.split_once('}').map_or("", |(name, _)| name);
        let is_in_code = filled.matches('`').count() % 2 == 1;
        if let Some(number) = plan.value(name) {
            filled += &if is_in_code { number.to_owned() } else { grouped(number) };
            rest = &after[name.len() + 1..];
            continue;
        }
        if !is_in_code {
            let line = part.line + 1 + filled.matches('\n').count();
            mistakes.push((line, format!("the plan has no `fact {{{name}}} …` that ends in a number")));
        }
        filled.push('{');
        rest = after;
    }
    filled + rest
}

fn grouped(number: &str) -> String {
    let (mut text, first) = (number.to_owned(), usize::from(number.starts_with('-')));
    let mut at = number.find('.').unwrap_or(number.len());
    while at > first + 3 {
        at -= 3;
        text.insert(at, ',');
    }
    text
}
