//! What follows a check's `=>`.

use super::Verdict;
use super::answer::{Answer, Value, named};
use super::sum::Sum;
use regex_lite::Regex;

/// How far from the stated number `about` reaches.
const ABOUT: f64 = 0.1;
type Comparison = fn(f64, f64) -> bool;
const COMPARISONS: [(&str, Comparison); 7] = [
    ("=", |a, b| a == b),
    ("!=", |a, b| a != b),
    ("<", |a, b| a < b),
    ("<=", |a, b| a <= b),
    (">", |a, b| a > b),
    (">=", |a, b| a >= b),
    ("about", |a, b| (a - b).abs() <= ABOUT * b.abs()),
];

pub enum Expectation {
    Compares(Sum, Comparison, Sum),
    Is { name: String, word: String, is_wanted: bool },
    Matches { pattern: Regex, is_wanted: bool },
}

fn without_not(text: &str) -> (&str, bool) {
    text.strip_prefix("not ").map_or((text, true), |rest| (rest, false))
}

fn unquoted(text: &str) -> Option<&str> {
    text.strip_prefix('"')?.strip_suffix('"')
}

impl Expectation {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (positive, is_wanted) = without_not(text);
        if let Some((pattern, flags)) = positive.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')) {
            // `[^]` is how JavaScript says "any character".
            let pattern = Regex::new(&format!("(?m{flags}){}", pattern.replace("[^]", r"[\s\S]")));
            return Ok(Self::Matches {
                pattern: pattern.map_err(|error| format!("cannot read {text}: {error}"))?,
                is_wanted,
            });
        }
        let is_word = matches!(text, "nil" | "OK") || unquoted(text).is_some();
        let word = is_word.then_some(text).or(text.strip_prefix("is ")).map(|word| ("reply", word));
        if let Some((name, word)) = word.or(text.split_once(" is ")) {
            let (word, is_wanted) = without_not(word);
            return Ok(Self::Is { name: name.to_owned(), word: unquoted(word).unwrap_or(word).to_owned(), is_wanted });
        }
        let padded = if text.parse::<f64>().is_ok() { format!(" = {text}") } else { format!(" {text}") };
        let split = |&(sign, compare): &(&str, Comparison)| Some((padded.split_once(&format!(" {sign} "))?, compare));
        let Some(((left, right), compare)) = COMPARISONS.iter().find_map(split) else {
            return Err(format!(
                "\"{text}\" is not a number, a comparison, nil, OK, \"text\", NAME is WORD or /pattern/"
            ));
        };
        Ok(Self::Compares(Sum::parse(if left.is_empty() { "reply" } else { left })?, compare, Sum::parse(right)?))
    }

    pub fn judge(&self, answers: &[Answer]) -> Verdict {
        let last = || answers.last().map(Answer::text).unwrap_or_default();
        let (holds, measured) = match self {
            Self::Compares(left, compare, right) => match left.value(answers).zip(right.value(answers)) {
                Some((measured, wanted)) => (compare(measured, wanted), Some(Value::Number(measured))),
                None => (false, Some(Value::Word(last()))),
            },
            Self::Is { name, word, is_wanted } => {
                let measured = named(answers, name);
                (measured.as_ref().is_some_and(|value| (value.to_string() == *word) == *is_wanted), measured)
            }
            Self::Matches { pattern, is_wanted } => {
                (pattern.is_match(&last()) == *is_wanted, Some(Value::Word(last())))
            }
        };
        Verdict { holds, measured }
    }
}
