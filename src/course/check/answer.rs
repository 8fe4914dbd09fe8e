//! What a check's question got back, and the values that an expectation can name in it.

use crate::engine::Reply;
use crate::lab::{Outcome, cli};
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Word(String),
}

impl Value {
    /// Redis sends many numbers as strings.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Word(word) => word.trim_end_matches('%').parse().ok(),
        }
    }

    fn of(reply: &Reply) -> Self {
        match reply {
            Reply::Integer(number) => Self::Number(*number as f64),
            Reply::Bulk(bytes) => Self::Word(String::from_utf8_lossy(bytes).into_owned()),
            Reply::Nil | Reply::NilArray => Self::Word("nil".to_owned()),
            other => Self::Word(cli::print(other).trim().to_owned()),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Word(word) => word.fmt(out),
        }
    }
}

/// One line's replies, or for `@view`, named facts.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// Each with how many times in a row it came. Messages for the client follow the line's own.
    pub replies: Vec<(Reply, u64)>,
    pub facts: Vec<(String, Value)>,
}

impl From<Outcome> for Answer {
    fn from(Outcome { mut replies, pushes, client, .. }: Outcome) -> Self {
        replies.extend(pushes.into_iter().filter(|(to, ..)| *to == client).map(|(_, push, times)| (push, times)));
        Self { replies, facts: Vec::new() }
    }
}

impl Answer {
    /// As redis-cli prints it, without the repeats.
    pub fn text(&self) -> String {
        let facts = self.facts.iter().map(|(name, value)| format!("{name}:{value}"));
        self.replies.iter().map(|(reply, _)| cli::print(reply)).chain(facts).collect::<Vec<_>>().join("\n")
    }

    /// The first word of the first error, such as OOM.
    pub fn error(&self) -> Option<String> {
        let error = self.replies.iter().find_map(|(reply, _)| reply.error())?;
        error.to_string().split(' ').next().map(str::to_owned)
    }

    fn value(&self) -> Value {
        match &self.replies[..] {
            [(reply, _)] => Value::of(reply),
            _ => Value::Word(self.text()),
        }
    }

    fn count(&self) -> usize {
        self.replies.iter().map(|(reply, _)| if let Reply::Array(items) = reply { items.len() } else { 0 }).sum()
    }

    /// One for each line that redis-cli would print.
    fn items(&self) -> Vec<Value> {
        fn leaves(reply: &Reply) -> Vec<Value> {
            match reply {
                Reply::Array(items) if !items.is_empty() => items.iter().flat_map(leaves).collect(),
                Reply::Text(text) => text.lines().map(|line| Value::Word(line.to_owned())).collect(),
                leaf => vec![Value::of(leaf)],
            }
        }
        self.replies.iter().flat_map(|(reply, _)| leaves(reply)).collect()
    }

    /// A fact, or the last `name:value` or `name=value` of a report such as INFO's.
    fn field(&self, name: &str) -> Option<Value> {
        let in_pair = |pair: &str| {
            let starts = [Some(pair), pair.split_once(':').map(|(_, inner)| inner)];
            let value =
                starts.into_iter().flatten().find_map(|start| start.strip_prefix(name)?.strip_prefix([':', '=']));
            value.map(|value| Value::Word(value.to_owned()))
        };
        let fact = self.facts.iter().find(|(fact, _)| fact == name).map(|(_, value)| value.clone());
        fact.or_else(|| {
            self.items().iter().rev().find_map(|item| item.to_string().rsplit([' ', ',', '\r', '\n']).find_map(in_pair))
        })
    }
}

pub fn named(answers: &[Answer], name: &str) -> Option<Value> {
    let last = answers.last()?;
    let place = |kind: &str| name.strip_prefix(kind)?.parse::<usize>().ok()?.checked_sub(1);
    match (name, place("reply"), place("item")) {
        ("reply", ..) => Some(last.value()),
        ("count", ..) => Some(Value::Number(last.count() as f64)),
        ("error", ..) => Some(Value::Word(last.error().unwrap_or_else(|| "none".to_owned()))),
        (_, Some(place), _) => answers.get(place).map(Answer::value),
        (_, _, Some(place)) => last.items().into_iter().nth(place),
        _ => answers.iter().rev().find_map(|answer| answer.field(name)),
    }
}
