//! The table of LAB commands, which act on the world around Redis, and their parser.

use super::duration::{self, MS};
use crate::engine::commands::Args;
use crate::engine::error::echo;
use crate::engine::expire::Algorithm;
use crate::engine::limits::Limit;
use crate::engine::number::parse_memory;
use crate::engine::{Bytes, Error};
use crate::sim::{FillSpec, Jitter};

const ECHO_BYTES: usize = 40;
const NAME_MAX_BYTES: usize = 64;
/// In millionths.
const WHOLE: i64 = 1_000_000;

#[derive(Clone, Debug, PartialEq)]
pub enum LabCommand {
    Advance { us: i64 },
    Client { name: String, is_resp: bool },
    CloseClient { name: String },
    Expiry(Algorithm),
    Fill(FillSpec),
    Fit { keys: u64 },
}

pub struct Entry {
    pub name: &'static str,
    pub hint: &'static str,
    pub summary: &'static str,
    parse: fn(&mut Args) -> Result<LabCommand, Problem>,
}

pub static COMMANDS: &[Entry] = &[
    Entry {
        name: "ADVANCE",
        hint: "duration",
        summary: "Lets time pass, with all background work. A duration is like 250ms, 1.5s, 5m, 2h or 2d.",
        parse: |args| Ok(LabCommand::Advance { us: read_duration(args)? }),
    },
    Entry {
        name: "CLIENT",
        hint: "name [CLOSE|RESP]",
        summary: "Later lines come from that connection, at first console. RESP opens one under a real client's rules.",
        parse: parse_client,
    },
    Entry {
        name: "EXPIRY",
        hint: "MODERN|CLASSIC",
        summary: "Chooses the active cycle: 7.2's cursor and 10% rule, or 5.0's random draws and 25% rule.",
        parse: parse_expiry,
    },
    Entry {
        name: "FILL",
        hint: "count [PREFIX prefix] [SIZE bytes] [TTL duration] [JITTER percent%] [OVER duration] [UPTO count]",
        summary: "Writes that many numbered keys, at once or spread over a time. They can evict, and stop at OOM.",
        parse: parse_fill,
    },
    Entry {
        name: "FIT",
        hint: "count",
        summary: "Sets maxmemory to hold about that many keys like the present ones.",
        parse: |args| Ok(LabCommand::Fit { keys: read_key_count(args)? }),
    },
];

enum Problem {
    /// What was wanted, and what stood there.
    Expected(&'static str, Option<Bytes>),
    Limit(Limit),
}

impl From<Limit> for Problem {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

pub fn find(name: &Bytes) -> Option<&'static Entry> {
    COMMANDS.iter().find(|entry| name.is(entry.name))
}

/// Parses the words that follow `LAB`.
pub fn parse(words: &[Bytes]) -> Result<LabCommand, Error> {
    let mut args = Args::new(words);
    let Some(entry) = args.optional().and_then(find) else {
        let names: Vec<_> = COMMANDS.iter().map(|entry| entry.name).collect();
        let problem = Problem::Expected("a LAB command", words.first().cloned());
        return Err(explain(problem, &format!("{} ... (or HELP LAB)", names.join("|"))));
    };
    let parsed = (entry.parse)(&mut args).and_then(|command| match args.optional() {
        None => Ok(command),
        extra => Err(Problem::Expected("the end of the line", extra.cloned())),
    });
    parsed.map_err(|problem| explain(problem, &format!("{} {}", entry.name, entry.hint)))
}

fn explain(problem: Problem, usage: &str) -> Error {
    match problem {
        Problem::Limit(limit) => limit.into(),
        Problem::Expected(wanted, found) => {
            let found = found.map_or(String::new(), |word| format!(", not '{}'", echo(&word, ECHO_BYTES)));
            Error::Said(format!("expected {wanted}{found}. Usage: LAB {usage}"))
        }
    }
}

fn read<T>(args: &mut Args, wanted: &'static str, parse: impl Fn(&Bytes) -> Option<T>) -> Result<T, Problem> {
    let word = args.optional();
    word.and_then(parse).ok_or_else(|| Problem::Expected(wanted, word.cloned()))
}

fn read_duration(args: &mut Args) -> Result<i64, Problem> {
    let us = read(args, "a duration with a unit, such as 250ms, 1.5s, 5m, 2h or 2d", |word| duration::parse(word))?;
    Limit::Clock.check((us / MS) as u64)?;
    Ok(us)
}

fn read_key_count(args: &mut Args) -> Result<u64, Problem> {
    let count =
        read(args, "a whole number of keys", |word| duration::parse_scaled(word, 1).filter(|_| !word.contains(&b'.')))?;
    Limit::Keys.check(count as u64)?;
    Ok(count as u64)
}

fn parse_client(args: &mut Args) -> Result<LabCommand, Problem> {
    let name = read(args, "a name of up to 64 bytes, without spaces", |word| {
        let name = str::from_utf8(word).ok().filter(|name| (1..=NAME_MAX_BYTES).contains(&name.len()))?;
        (!name.contains(|ch: char| ch == ' ' || ch.is_control())).then(|| name.to_owned())
    })?;
    Ok(if args.take("close") {
        LabCommand::CloseClient { name }
    } else {
        LabCommand::Client { name, is_resp: args.take("resp") }
    })
}

fn parse_expiry(args: &mut Args) -> Result<LabCommand, Problem> {
    let algorithms = [("modern", Algorithm::Modern), ("classic", Algorithm::Classic)];
    let named = |word: &Bytes| algorithms.into_iter().find(|(name, _)| word.is(name));
    Ok(LabCommand::Expiry(read(args, "modern or classic", named)?.1))
}

fn parse_fill(args: &mut Args) -> Result<LabCommand, Problem> {
    let count = read_key_count(args)?;
    let mut spec = FillSpec {
        count,
        prefix: "key:".into(),
        size: 16,
        ttl_ms: None,
        jitter: Jitter::default(),
        over_us: None,
        up_to: None,
    };
    while let Some(option) = args.optional() {
        match &option.to_ascii_lowercase()[..] {
            b"prefix" => spec.prefix = read(args, "a prefix", |word| Some(word.clone()))?,
            b"size" => spec.size = read_size(args)?,
            b"ttl" => spec.ttl_ms = Some(read_duration(args)? / MS),
            b"jitter" => {
                spec.jitter = read(args, "a percentage such as 20%, -20% or +-20%", |word| parse_jitter(word))?
            }
            b"over" => spec.over_us = Some(read_duration(args)?),
            b"upto" => spec.up_to = Some(read_key_count(args)?),
            _ => return Err(Problem::Expected("one of FILL's options", Some(option.clone()))),
        }
    }
    match spec.ttl_ms {
        Some(0) => Err(Problem::Expected("a TTL of at least 1ms", None)),
        None if spec.jitter != Jitter::default() => Err(Problem::Expected("a TTL for the jitter to vary", None)),
        _ => Ok(LabCommand::Fill(spec)),
    }
}

fn read_size(args: &mut Args) -> Result<usize, Problem> {
    let size = read(args, "a size such as 100 or 4kb", |word| {
        parse_memory(word).filter(|_| word.first().is_some_and(u8::is_ascii_digit))
    })?;
    Limit::StringBytes.check(size)?;
    Ok(size as usize)
}

fn parse_jitter(word: &[u8]) -> Option<Jitter> {
    let (below, above, number) = match word.strip_suffix(b"%")? {
        [b'+', b'-', number @ ..] | [0xc2, 0xb1, number @ ..] => (1, 1, number),
        [b'-', number @ ..] => (1, 0, number),
        [b'+', number @ ..] | number => (0, 1, number),
    };
    let most = if below == 1 { WHOLE } else { 1000 * WHOLE };
    let millionths = duration::parse_scaled(number, WHOLE / 100).filter(|&share| share <= most)?;
    Some(Jitter { below: below * millionths, above: above * millionths })
}
