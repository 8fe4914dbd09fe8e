//! A lesson in one language: its plan's lines, and its words.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What a line of a plan starts with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[rustfmt::skip]
pub enum Word {
    // Settings.
    Section, Order, Minutes, Figures, Seed, Key, Series, Sealed, Sheet, Source, Lesson,
    // Blocks.
    Setup, App, Then, Variant, Case, Task, Predict, Ask, Myth, Text, Goal, Fix,
    // Lines within a block.
    Do, Check, Or, Fact, Proof, Right, Wrong, Cases,
}

/// A line of a plan. One at the margin is a block, and has the indented lines below it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub word: Word,
    pub text: String,
    pub line: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Item>,
}

/// Markdown as a tree, so that the page never has to parse HTML.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Node {
    Text(String),
    Element(Element),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Element {
    pub tag: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub href: Option<String>,
    pub children: Vec<Node>,
}

/// What the course map needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub id: String,
    pub title: String,
    pub section: String,
    pub minutes: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub id: String,
    pub title: String,
    pub blocks: Vec<Item>,
    /// Under keys such as `task wait/hint`.
    pub prose: BTreeMap<String, Vec<Node>>,
}

pub fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

pub fn plain_text(nodes: &[Node]) -> String {
    let text = |node: &Node| match node {
        Node::Text(text) => text.clone(),
        Node::Element(element) => plain_text(&element.children),
    };
    nodes.iter().map(text).collect()
}

impl Item {
    pub fn name(&self) -> &str {
        first_word(&self.text).0
    }

    /// What follows the name.
    pub fn rest(&self) -> &str {
        first_word(&self.text).1
    }

    /// A block's part of the prose.
    pub fn key(&self) -> String {
        format!("{} {}", format!("{:?}", self.word).to_lowercase(), self.name()).trim_end().to_owned()
    }

    pub fn all(&self, word: Word) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.word == word)
    }

    /// A block's console lines.
    pub fn lines(&self) -> Vec<String> {
        self.all(Word::Do).map(|item| item.text.clone()).collect()
    }
}

impl Summary {
    /// A page has no run of its own.
    pub fn is_page(&self) -> bool {
        self.section == "reference"
    }

    pub fn is_incident(&self) -> bool {
        self.section == "incidents"
    }
}

impl Lesson {
    pub fn all(&self, word: Word) -> impl Iterator<Item = &Item> {
        self.blocks.iter().filter(move |block| block.word == word)
    }

    pub fn has(&self, word: Word) -> bool {
        self.all(word).next().is_some()
    }

    pub fn setting(&self, word: Word) -> Option<&str> {
        self.all(word).next().map(|block| block.text.as_str())
    }

    /// The console lines of the set-up, the application or what follows it.
    pub fn script(&self, word: Word) -> Vec<String> {
        self.all(word).flat_map(Item::lines).collect()
    }

    pub fn words(&self, key: &str) -> &[Node] {
        self.prose.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn summary(&self) -> Summary {
        Summary {
            id: self.id.clone(),
            title: self.title.clone(),
            section: self.setting(Word::Section).unwrap_or_default().to_owned(),
            minutes: self.setting(Word::Minutes).and_then(|minutes| minutes.parse().ok()),
        }
    }

    pub fn seed(&self) -> i64 {
        self.setting(Word::Seed).and_then(|seed| seed.parse().ok()).unwrap_or(1)
    }

    /// The seeds that the test plays: two for each case.
    pub fn seeds(&self) -> impl Iterator<Item = i64> {
        (self.seed()..).take((2 * self.all(Word::Case).count()).max(1))
    }

    /// The hidden cause that goes with a seed, if the lesson has any.
    pub fn case(&self, seed: i64) -> Option<&Item> {
        let place = seed.unsigned_abs().checked_rem(self.all(Word::Case).count() as u64)?;
        self.all(Word::Case).nth(place as usize)
    }

    pub fn is_sealed(&self) -> bool {
        [Word::Sealed, Word::Case, Word::App].into_iter().any(|word| self.has(word))
    }

    /// An incident's "Show me".
    pub fn shown_fix(&self) -> Option<&Item> {
        self.all(Word::Fix).find(|fix| fix.rest() == "passes")
    }

    /// Each option's name, and whether it is the right one.
    pub fn options<'a>(&'a self, question: &'a Item, seed: i64) -> Vec<(&'a str, bool)> {
        if question.all(Word::Cases).next().is_some() {
            return self.all(Word::Case).map(|case| (case.name(), Some(case) == self.case(seed))).collect();
        }
        let options = question.items.iter().filter(|item| matches!(item.word, Word::Right | Word::Wrong));
        options.map(|item| (item.name(), item.word == Word::Right)).collect()
    }

    pub fn right_option<'a>(&'a self, question: &'a Item, seed: i64) -> &'a str {
        self.options(question, seed).into_iter().find(|&(_, is_right)| is_right).map_or("", |(name, _)| name)
    }

    pub fn steps(&self) -> impl Iterator<Item = &Item> + Clone {
        let is_step =
            |block: &&Item| matches!(block.word, Word::Predict | Word::Task | Word::Ask | Word::App | Word::Text);
        self.blocks.iter().filter(is_step)
    }

    pub fn steps_after(&self, step: &Item) -> impl Iterator<Item = &Item> {
        let line = step.line;
        self.steps().filter(move |later| later.line > line)
    }

    /// The steps that answer a prediction: the first after it, and the tasks that follow that one directly.
    pub fn experiment(&self, prediction: &Item) -> Vec<&Item> {
        let mut later = self.steps_after(prediction).skip_while(|step| step.word == Word::Predict);
        later.next().into_iter().chain(later.take_while(|step| step.word == Word::Task)).collect()
    }

    /// The predictions whose answer is shown once this step is done.
    pub fn settled_by<'a>(&'a self, step: &'a Item) -> impl Iterator<Item = &'a Item> {
        self.all(Word::Predict)
            .filter(|prediction| self.experiment(prediction).last().unwrap_or(prediction).line == step.line)
    }
}
