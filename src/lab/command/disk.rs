//! The parsers of the LAB commands about a server's files, its stops and its stream.

use super::words::{read, read_duration};
use super::{LabCommand, Problem};
use crate::engine::Bytes;
use crate::engine::basics::number::parse_memory;
use crate::engine::commands::Args;
use crate::engine::config::Setting;

pub(super) fn parse_restart(args: &mut Args) -> Result<LabCommand, Problem> {
    let (mut crashes, mut down_us) = (false, 0);
    loop {
        if args.take("crash") {
            crashes = true;
        } else if args.take("down") {
            down_us = read_duration(args)?;
        } else {
            return Ok(LabCommand::Restart { crashes, down_us });
        }
    }
}

pub(super) fn parse_conf(args: &mut Args) -> Result<LabCommand, Problem> {
    let mut directives = Vec::new();
    while !args.is_empty() {
        // A line that is refused here never reaches the script, and another directive's value may be a password.
        let name = read(args, "a setting that is modelled", |word| Setting::find(word).map(|_| word.clone()))?;
        directives.push([name, read(args, "a value", |word| Some(word.clone()))?]);
    }
    Ok(LabCommand::Conf { directives })
}

pub(super) fn parse_container(args: &mut Args) -> Result<LabCommand, Problem> {
    let size = |word: &Bytes| if word.is("off") { Some(0) } else { parse_memory(word).filter(|_| !word.is_empty()) };
    Ok(LabCommand::Container { bytes: read(args, "a size such as 64mb, or OFF", size)? })
}

pub(super) fn parse_propagate(args: &mut Args) -> Result<LabCommand, Problem> {
    let choice = |word: &Bytes| (word.is("relative") || word.is("absolute")).then(|| word.is("relative"));
    Ok(LabCommand::Propagate { is_relative: read(args, "absolute or relative", choice)? })
}
