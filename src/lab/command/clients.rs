//! The options of CLIENT, STALL and SUBSCRIBER.

use super::words::{NAME_MAX_BYTES, read, read_name};
use super::{LabCommand, Problem};
use crate::engine::Bytes;
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::{parse_integer, parse_memory};
use crate::engine::clients::Stall;
use crate::engine::clients::subscribers::{KEEPS_UP, SubscriberSpec};
use crate::engine::commands::Args;

pub(super) fn parse_client(args: &mut Args) -> Result<LabCommand, Problem> {
    let name = read_name(args)?;
    Ok(if args.take("close") {
        LabCommand::CloseClient { name }
    } else {
        LabCommand::Client { name, is_resp: args.take("resp") }
    })
}

pub(super) fn parse_stall(args: &mut Args) -> Result<LabCommand, Problem> {
    let (name, mut stall) = (read_name(args)?, Stall::default());
    if args.take("off") {
        return Ok(LabCommand::Stall { name, stall: None });
    }
    let read_size =
        |args: &mut Args| read(args, "a size such as 64kb", |word| parse_memory(word).filter(|_| !word.is_empty()));
    loop {
        if args.take("after") {
            stall.after_bytes = read_size(args)?;
        } else if args.take("unread") {
            stall.unread_bytes = read_size(args)?;
            Limit::UnreadBytes.check(stall.unread_bytes)?;
        } else {
            return Ok(LabCommand::Stall { name, stall: Some(stall) });
        }
    }
}

pub(super) fn parse_subscriber(args: &mut Args) -> Result<LabCommand, Problem> {
    let short = |word: &Bytes| {
        ((1..=NAME_MAX_BYTES).contains(&word.len()) && word.iter().all(u8::is_ascii_graphic)).then(|| word.clone())
    };
    let name = read(args, "a name of up to 64 ASCII characters, without spaces", short)?;
    let mut spec = SubscriberSpec { name, ..SubscriberSpec::default() };
    while let Some(option) = args.optional() {
        if option.is("pattern") {
            let pattern = |word: &Bytes| (word.len() <= NAME_MAX_BYTES).then(|| word.clone());
            spec.pattern = Some(read(args, "a pattern of up to 64 bytes", pattern)?);
        } else if option.is("rate") {
            spec.rate = Some(read(args, "a whole number of messages a second, or MAX", |word| {
                if word.is("max") { Some(KEEPS_UP) } else { parse_integer(word)?.try_into().ok() }
            })?);
        } else if option.is("up") || option.is("down") {
            spec.is_up = Some(option.is("up"));
        } else if option.is("stop") {
            spec.stops = true;
        } else {
            return Err(Problem::Expected("one of SUBSCRIBER's options", Some(option.clone())));
        }
    }
    Ok(LabCommand::Subscriber(spec))
}
