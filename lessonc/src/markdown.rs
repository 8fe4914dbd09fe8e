//! Markdown as a tree: a node is a string or `[tag, attributes, ...children]`. The page builds elements from it, so it
//! never has to parse HTML.

use crate::Mistake;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

/// `[phrase](:dead)` takes the figures' colour of that name.
const MARKS: [&str; 4] = ["alive", "dead", "evicted", "looked"];

pub fn render(text: &str, first_line: usize, mistakes: &mut Vec<Mistake>) -> Value {
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    let mut is_in_head = false;
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        let mut complain = |why: &str| {
            mistakes.push((first_line + text[..range.start].matches('\n').count(), why.to_owned()));
        };
        let node = match event {
            Event::Start(tag) => {
                is_in_head = matches!(tag, Tag::TableHead) || is_in_head && matches!(tag, Tag::TableCell);
                let (name, attributes) = element(&tag, is_in_head).unwrap_or_else(|why| {
                    complain(why);
                    ("span", json!({}))
                });
                open.push(vec![json!(name), attributes]);
                continue;
            }
            Event::End(_) => open.pop().into(),
            Event::Text(words) => {
                let is_code = open.last().and_then(|parent| parent.first()).is_some_and(|tag| tag == "pre");
                if words.contains('*') && words.trim_matches('*').is_empty() && !is_code {
                    complain("this * is not emphasis. Put it in backticks, or end the emphasis on a letter");
                }
                json!(*words)
            }
            Event::Code(code) => json!(["code", {}, *code]),
            Event::SoftBreak => json!(" "),
            Event::HardBreak => json!(["br", {}]),
            _ => {
                complain("HTML and rules are not supported. Put <angle brackets> in backticks");
                continue;
            }
        };
        open.last_mut().into_iter().for_each(|parent| parent.push(node.clone()));
    }
    open.pop().into()
}

fn element(tag: &Tag, is_in_head: bool) -> Result<(&'static str, Value), &'static str> {
    let name = match tag {
        Tag::Link { dest_url, .. } => {
            return match dest_url.strip_prefix(':') {
                Some(mark) if MARKS.contains(&mark) => Ok(("b", json!({ "class": mark }))),
                _ if dest_url.starts_with("#/") || dest_url.starts_with("https://") => {
                    Ok(("a", json!({ "href": **dest_url })))
                }
                _ => Err("a link goes to :alive, :dead, :evicted, :looked, #/learn/ID or https://…"),
            };
        }
        Tag::Paragraph => "p",
        Tag::Heading { .. } => "h3",
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) => "pre",
        Tag::List(Some(_)) => "ol",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell if is_in_head => "th",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        _ => return Err("images and HTML are not supported"),
    };
    Ok((name, json!({})))
}
