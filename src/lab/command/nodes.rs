//! The options of the commands that are about several servers.

use super::words::{read, read_duration, read_skew};
use super::{LabCommand, Problem};
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::parse_integer;
use crate::engine::commands::Args;
use crate::sim::ReplicaSpec;

const NODE_NAME_MAX_BYTES: usize = 32;

/// A node's name is also its host name.
pub(super) fn read_node(args: &mut Args) -> Result<String, Problem> {
    read(args, "a node's name, of up to 32 letters, digits, dots, dashes or underscores", |word| {
        let is_plain = word.iter().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(byte));
        (is_plain && (1..=NODE_NAME_MAX_BYTES).contains(&word.len())).then(|| word.text())
    })
}

pub(super) fn parse_cluster(args: &mut Args) -> Result<LabCommand, Problem> {
    let masters = read(args, "a number of masters above zero", |word| parse_integer(word).filter(|&count| count > 0))?;
    Limit::Nodes.check(masters as u64)?;
    Ok(LabCommand::Cluster { masters: masters as usize })
}

pub(super) fn parse_replica(args: &mut Args) -> Result<LabCommand, Problem> {
    let mut spec = ReplicaSpec { name: read_node(args)?, ..ReplicaSpec::default() };
    while let Some(option) = args.optional() {
        match &option.to_ascii_lowercase()[..] {
            b"of" => spec.of = Some(read_node(args)?),
            b"lag" => spec.lag_us = Some(read_duration(args)?),
            b"skew" => spec.skew_us = Some(read_skew(args)?),
            b"cut" | b"mend" => spec.is_cut = Some(option.is("cut")),
            _ => return Err(Problem::Expected("one of REPLICA's options", Some(option.clone()))),
        }
    }
    Ok(LabCommand::Replica(spec))
}

pub(super) fn parse_follow(args: &mut Args) -> Result<LabCommand, Problem> {
    let follows = read(args, "ON or OFF", |word| (word.is("on") || word.is("off")).then(|| word.is("on")))?;
    Ok(LabCommand::Follow(follows))
}

pub(super) fn parse_mget(args: &mut Args) -> Result<LabCommand, Problem> {
    match args.rest() {
        [] => Err(Problem::Expected("a key", None)),
        keys => Ok(LabCommand::Mget { keys: keys.to_vec() }),
    }
}
