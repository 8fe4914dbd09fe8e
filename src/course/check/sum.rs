//! Arithmetic over numbers and the names in a check's answers.

use super::answer::{Answer, named};
use std::iter::Peekable;

pub enum Sum {
    Number(f64),
    Name(String),
    Both(Box<Sum>, char, Box<Sum>),
}

/// The loosest first.
const SIGNS: [[&str; 2]; 2] = [["+", "-"], ["*", "/"]];

impl Sum {
    pub fn parse(text: &str) -> Result<Self, String> {
        let spaced = ["(", ")", "+", "*", "/"]
            .iter()
            .fold(text.to_owned(), |text, sign| text.replace(sign, &format!(" {sign} ")));
        let mut tokens = spaced.split_whitespace().peekable();
        let sum = Self::read(&mut tokens, 0).filter(|_| tokens.next().is_none());
        sum.ok_or_else(|| format!("cannot read \"{text}\" as arithmetic"))
    }

    fn read<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>, level: usize) -> Option<Self> {
        if let Some(signs) = SIGNS.get(level) {
            let mut total = Self::read(tokens, level + 1)?;
            while let Some(sign) = tokens.next_if(|token| signs.contains(token)) {
                total = Self::Both(total.into(), sign.chars().next()?, Self::read(tokens, level + 1)?.into());
            }
            return Some(total);
        }
        match tokens.next()? {
            "(" => Self::read(tokens, 0).filter(|_| tokens.next() == Some(")")),
            number if number.starts_with(|ch: char| ch == '-' || ch.is_ascii_digit()) => {
                number.parse().ok().map(Self::Number)
            }
            name => name.chars().all(|ch| ch.is_alphanumeric() || ch == '_').then(|| Self::Name(name.to_owned())),
        }
    }

    /// None if a name is missing or is no number.
    pub fn value(&self, answers: &[Answer]) -> Option<f64> {
        let value = match self {
            Self::Number(number) => *number,
            Self::Name(name) => named(answers, name)?.number()?,
            Self::Both(left, sign, right) => match (left.value(answers)?, sign, right.value(answers)?) {
                (left, '+', right) => left + right,
                (left, '-', right) => left - right,
                (left, '*', right) => left * right,
                (left, _, right) => left / right,
            },
        };
        (!value.is_nan()).then_some(value)
    }
}
