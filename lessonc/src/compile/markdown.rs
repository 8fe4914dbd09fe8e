//! Markdown into [`Node`]s.

use super::Mistake;
use crate::{Element, Node};
use pulldown_cmark::{Event, Options, Parser, Tag};
use std::mem;

/// `[phrase](:dead)` takes the figures' colour of that name.
const MARKS: [&str; 4] = ["alive", "dead", "evicted", "looked"];

impl Element {
    fn new(tag: &str) -> Self {
        Self { tag: tag.to_owned(), ..Self::default() }
    }
}

pub fn render(text: &str, first_line: usize, mistakes: &mut Vec<Mistake>) -> Vec<Node> {
    let (mut current, mut ancestors) = (Element::default(), Vec::new());
    let mut is_in_head = false;
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        let mut complain = |why: &str| {
            mistakes.push((first_line + text[..range.start].matches('\n').count(), why.to_owned()));
        };
        let node = match event {
            Event::Start(tag) => {
                is_in_head = matches!(tag, Tag::TableHead) || is_in_head && matches!(tag, Tag::TableCell);
                let child = element(&tag, is_in_head).unwrap_or_else(|why| {
                    complain(why);
                    Element::new("span")
                });
                ancestors.push(mem::replace(&mut current, child));
                continue;
            }
            Event::End(_) => {
                let parent = ancestors.pop().expect("the parser ends only what it has started");
                Node::Element(mem::replace(&mut current, parent))
            }
            Event::Text(words) => {
                if words.contains('*') && words.trim_matches('*').is_empty() && current.tag != "pre" {
                    complain("this * is not emphasis. Put it in backticks, or end the emphasis on a letter");
                }
                Node::Text(words.into_string())
            }
            Event::Code(code) => {
                Node::Element(Element { children: vec![Node::Text(code.into_string())], ..Element::new("code") })
            }
            Event::SoftBreak => Node::Text(" ".to_owned()),
            Event::HardBreak => Node::Element(Element::new("br")),
            _ => {
                complain("HTML and rules are not supported. Put <angle brackets> in backticks");
                continue;
            }
        };
        current.children.push(node);
    }
    current.children
}

fn element(tag: &Tag, is_in_head: bool) -> Result<Element, &'static str> {
    let name = match tag {
        Tag::Link { dest_url, .. } => {
            return match dest_url.strip_prefix(':') {
                Some(mark) if MARKS.contains(&mark) => {
                    Ok(Element { class: Some(mark.to_owned()), ..Element::new("b") })
                }
                _ if dest_url.starts_with("#/") || dest_url.starts_with("https://") => {
                    Ok(Element { href: Some(dest_url.to_string()), ..Element::new("a") })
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
    Ok(Element::new(name))
}
