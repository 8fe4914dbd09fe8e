//! The cursor with which every command reads its arguments.

use super::Command;
use crate::engine::basics::number::parse_integer;
use crate::engine::{Bytes, Error};

#[derive(Clone, Copy)]
pub struct Args<'a>(&'a [Bytes]);

impl<'a> Args<'a> {
    pub fn new(words: &'a [Bytes]) -> Self {
        Self(words)
    }

    pub fn after_name(command: &Command, words: &'a [Bytes]) -> Self {
        Self(&words[1 + usize::from(command.is_subcommand)..])
    }

    pub fn optional(&mut self) -> Option<&'a Bytes> {
        self.0.split_off_first()
    }

    #[inline(always)]
    pub fn word(&mut self) -> Result<&'a Bytes, Error> {
        // With `ok_or`, every word that is there would build an error and drop it.
        let Some(word) = self.optional() else { return Err(Error::Syntax) };
        Ok(word)
    }

    /// Any number that Redis would go on to compare with its count of databases.
    pub fn database_number(&mut self) -> Result<i64, Error> {
        let number = Some(self.integer()?).filter(|&number| i32::try_from(number).is_ok());
        number.ok_or_else(|| Error::said("value is out of range, value must between -2147483648 and 2147483647"))
    }

    pub fn integer(&mut self) -> Result<i64, Error> {
        integer(self.word()?)
    }

    /// Steps over the next argument if it is `keyword`, in any letter case.
    pub fn take(&mut self, keyword: &str) -> bool {
        self.0.first().is_some_and(|word| word.is(keyword)) && self.optional().is_some()
    }

    /// The next `count`, if there are so many.
    pub fn several(&mut self, count: usize) -> Option<&'a [Bytes]> {
        self.0.split_off(..count)
    }

    pub fn rest(&mut self) -> &'a [Bytes] {
        std::mem::take(&mut self.0)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Anything left over is a syntax error.
    pub fn end(&self) -> Result<(), Error> {
        if self.is_empty() { Ok(()) } else { Err(Error::Syntax) }
    }
}

pub fn integer(word: &[u8]) -> Result<i64, Error> {
    parse_integer(word).ok_or(Error::NotInteger)
}
