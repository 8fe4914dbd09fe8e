//! A script as text, written so that importing it gives the same run.

use super::{format, parts};
use crate::lab::Script;
use std::fmt;

impl Script {
    /// As a file: a comment that gives the format's version and the options, then the lines.
    pub fn saved(&self) -> String {
        self.lines_from(0).fold(format::header(self.options()) + "\n", |text, line| text + &line + "\n")
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&parts::unmistakable(self.lines_from(0).collect::<Vec<_>>().join("\n")))
    }
}
