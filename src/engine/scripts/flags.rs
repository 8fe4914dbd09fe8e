//! A script's first line, such as `#!lua flags=no-writes`.

use crate::engine::Error;
use crate::engine::basics::error::echo;
use crate::engine::version::{Dialect, Version};

#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub no_writes: bool,
    pub allow_oom: bool,
    pub no_cluster: bool,
    pub allow_cross_slot_keys: bool,
}

/// The line's end stays, so that errors count lines as the author does.
pub fn without_shebang(text: &[u8]) -> &[u8] {
    let line_end = text.iter().position(|&byte| byte == b'\n').filter(|_| text.starts_with(b"#!"));
    &text[line_end.unwrap_or(0)..]
}

impl Flags {
    /// None for a script with no such line, which has looser rules than one that declares nothing.
    pub fn of(text: &[u8], version: Version) -> Result<Option<Self>, Error> {
        if !text.starts_with(b"#!") {
            return Ok(None);
        }
        let line = echo(&text[..text.len() - without_shebang(text).len()], usize::MAX);
        let (mut words, mut flags) = (line.split_ascii_whitespace(), Self::default());
        match words.next().ok_or_else(|| Error::said("Invalid script shebang"))? {
            "#!lua" => {}
            other if version.dialect() == Dialect::Valkey && other.eq_ignore_ascii_case("#!lua") => {}
            other if version.dialect() == Dialect::Valkey => {
                return Err(Error::Said(format!("Could not find scripting engine '{}'", &other[2..])));
            }
            other => return Err(Error::Said(format!("Unexpected engine in script shebang: {other}"))),
        }
        for option in words {
            let list = option.strip_prefix("flags=");
            let list = list.ok_or_else(|| Error::Said(format!("Unknown lua shebang option: {option}")))?;
            for name in list.split(',').filter(|_| !list.is_empty()) {
                match name {
                    "no-writes" => flags.no_writes = true,
                    "allow-oom" => flags.allow_oom = true,
                    "no-cluster" => flags.no_cluster = true,
                    "allow-cross-slot-keys" => flags.allow_cross_slot_keys = true,
                    "allow-stale" => {}
                    _ => return Err(Error::Said(format!("Unexpected flag in script shebang: {name}"))),
                }
            }
        }
        Ok(Some(flags))
    }
}
