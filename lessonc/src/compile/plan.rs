//! A `.plan` file: what a lesson does, stated once for all languages. Lines at the margin open blocks, and indented
//! lines belong to the block above. The player parses the checks, and the test reports those that are wrong.

use super::Mistake;
use crate::{Word, first_word};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

const SECTIONS: [&str; 6] = ["deadlines", "expiry", "eviction", "production", "incidents", "reference"];
/// Their indented lines are console lines.
const SCRIPTS: [&str; 4] = ["setup", "app", "then", "variant"];
/// Each has a part of the prose, under its kind and name.
pub const NAMED: [&str; 9] = ["task", "predict", "ask", "myth", "text", "goal", "fix", "variant", "case"];
const REPEATABLE: [&str; 2] = ["fact", "source"];

/// Each kind of block, the words that its lines may start with, and those that it must have.
const BLOCKS: &[(&str, &[&str], &[&str])] = &[
    ("section", &[], &[]),
    ("order", &[], &[]),
    ("minutes", &[], &[]),
    ("figures", &[], &[]),
    ("seed", &[], &[]),
    ("key", &[], &[]),
    ("series", &[], &[]),
    ("sealed", &[], &[]),
    ("sheet", &[], &[]),
    ("fact", &[], &[]),
    ("source", &[], &[]),
    ("setup", &[], &[]),
    ("app", &[], &[]),
    ("then", &[], &[]),
    ("variant", &[], &[]),
    ("case", &["do", "check"], &["do", "check"]),
    ("task", &["check", "or", "do", "fact", "proof"], &["check", "do"]),
    ("predict", &["right", "wrong"], &["right", "wrong"]),
    ("ask", &["right", "wrong", "cases", "do", "fact", "figures", "lesson"], &[]),
    ("myth", &["do", "check", "fact", "figures", "lesson"], &["do", "check"]),
    ("text", &["do", "fact", "proof"], &[]),
    ("goal", &["check", "or"], &["check"]),
    ("fix", &["do", "fact"], &["do"]),
];

/// A line as it was written, which may be wrong.
pub struct Item {
    pub word: String,
    pub text: String,
    pub line: usize,
}

pub struct Block {
    pub head: Item,
    pub items: Vec<Item>,
}

impl Block {
    pub fn kind(&self) -> &str {
        &self.head.word
    }

    pub fn name(&self) -> &str {
        first_word(&self.head.text).0
    }

    pub fn count(&self, word: &str) -> usize {
        self.items.iter().filter(|item| item.word == word).count()
    }
}

pub struct Plan {
    pub blocks: Vec<Block>,
}

impl Plan {
    pub fn parse(file: &str) -> Result<Self, Vec<Mistake>> {
        let (mut blocks, mut mistakes) = (Vec::<Block>::new(), Vec::new());
        for (line, raw) in (1..).zip(file.lines()) {
            let (word, text) = first_word(raw.trim());
            let item = Item { word: word.to_owned(), text: text.to_owned(), line };
            if word.is_empty() || word.starts_with('#') {
                continue;
            }
            match blocks.last_mut() {
                _ if !raw.starts_with([' ', '\t']) => blocks.push(Block { head: item, items: Vec::new() }),
                Some(block) if SCRIPTS.contains(&block.kind()) => {
                    block.items.push(Item { word: "do".to_owned(), text: raw.trim().to_owned(), line });
                }
                Some(block) => block.items.push(item),
                None => mistakes.push((line, "this indented line belongs to no block".to_owned())),
            }
        }
        let plan = Self { blocks };
        plan.check_whole(&mut mistakes);
        for (index, block) in plan.blocks.iter().enumerate() {
            plan.check_block(index, block, &mut mistakes);
        }
        if mistakes.is_empty() { Ok(plan) } else { Err(mistakes) }
    }

    pub fn compiled(&self) -> Vec<crate::Item> {
        let typed = |item: &Item, items| {
            let word = Word::deserialize(StrDeserializer::<Error>::new(&item.word)).expect("`parse` checks each word");
            crate::Item { word, text: item.text.clone(), line: item.line, items }
        };
        let items = |block: &Block| block.items.iter().map(|item| typed(item, Vec::new())).collect();
        self.blocks.iter().map(|block| typed(&block.head, items(block))).collect()
    }

    fn all(&self, kind: &str) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(move |block| block.kind() == kind)
    }

    pub fn has(&self, kind: &str) -> bool {
        self.all(kind).next().is_some()
    }

    fn setting(&self, kind: &str) -> &str {
        self.all(kind).next().map_or("", |block| &block.head.text)
    }

    pub fn section(&self) -> &str {
        self.setting("section")
    }

    /// A page has no run of its own.
    pub fn is_page(&self) -> bool {
        self.section() == "reference"
    }

    pub fn place(&self) -> (Option<usize>, Option<u32>) {
        (SECTIONS.iter().position(|name| *name == self.section()), self.setting("order").parse().ok())
    }

    /// The names of a question's options, in order.
    pub fn options<'a>(&'a self, question: &'a Block) -> Vec<&'a str> {
        if question.count("cases") > 0 {
            return self.all("case").map(Block::name).collect();
        }
        let options = question.items.iter().filter(|item| item.word == "right" || item.word == "wrong");
        options.map(|item| first_word(&item.text).0).collect()
    }

    /// The number that the fact of this name ends with.
    pub fn value(&self, name: &str) -> Option<&str> {
        let mut items = self.blocks.iter().flat_map(|block| [&block.head].into_iter().chain(&block.items));
        let fact = items.find(|item| {
            matches!(&*item.word, "fact" | "proof") && first_word(&item.text).0 == format!("{{{name}}}")
        })?;
        fact.text.rsplit(' ').next().filter(|number| number.parse::<f64>().is_ok())
    }

    fn check_whole(&self, mistakes: &mut Vec<Mistake>) {
        let mut needed = vec!["section", "order"];
        if !self.is_page() {
            needed.extend(["minutes", "figures"]);
        }
        if ["app", "goal", "fix"].iter().any(|kind| self.has(kind)) {
            needed.extend(["app", "goal", "fix"]);
        }
        for kind in needed.into_iter().filter(|kind| !self.has(kind)) {
            mistakes.push((1, format!("the plan needs `{kind}`")));
        }
        if !matches!(self.all("variant").count(), 0 | 2) {
            mistakes.push((1, "a comparison needs exactly two variants".to_owned()));
        }
    }

    fn check_block(&self, index: usize, block: &Block, mistakes: &mut Vec<Mistake>) {
        let (kind, text) = (block.kind(), block.head.text.as_str());
        let mut complain = |why: String| mistakes.push((block.head.line, why));
        let Some((_, allowed, needed)) = BLOCKS.iter().find(|(name, ..)| *name == kind) else {
            let kinds: Vec<_> = BLOCKS.iter().map(|(name, ..)| *name).collect();
            return complain(format!("`{kind}` is not one of: {}", kinds.join(", ")));
        };
        let is_named = NAMED.contains(&kind);
        let is_twin = |other: &Block| other.kind() == kind && (!is_named || other.name() == block.name());
        if !REPEATABLE.contains(&kind) && self.blocks[..index].iter().any(is_twin) {
            complain(format!("this `{kind}` is already there"));
        }
        match kind {
            _ if is_named && text.is_empty() => complain(format!("`{kind}` needs a name")),
            "section" if !SECTIONS.contains(&text) => complain(format!("choose from: {}", SECTIONS.join(", "))),
            "order" | "minutes" | "seed" if text.parse::<u32>().is_err() => complain("give a whole number".to_owned()),
            "fix" if !matches!(first_word(text).1, "passes" | "fails") => {
                complain("write `fix NAME passes` or `fix NAME fails`".to_owned());
            }
            "predict" | "ask" if block.count("right") + block.count("cases") != 1 || self.options(block).len() < 2 => {
                complain("a question needs one `right` and at least one `wrong`, or `cases`".to_owned());
            }
            "task" | "predict" | "goal" | "setup" if self.is_page() => complain(format!("a page cannot have `{kind}`")),
            "ask" if self.is_page() && block.count("do") == 0 => complain("add `do` lines that show it".to_owned()),
            _ => {}
        }
        for word in needed.iter().filter(|word| block.count(word) == 0) {
            complain(format!("`{kind}` needs a `{word}` line"));
        }
        for item in block.items.iter().filter(|_| !SCRIPTS.contains(&kind)) {
            if !allowed.contains(&item.word.as_str()) {
                mistakes.push((item.line, format!("`{kind}` takes [{}], not `{}`", allowed.join(", "), item.word)));
            } else if item.word == "right" && first_word(&item.text).1.is_empty() {
                mistakes.push((item.line, "write `right NAME CHECK`, with a check that proves it".to_owned()));
            }
        }
    }
}
