//! Error replies, worded as Redis words them.

use crate::engine::basics::limits::Limit;
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    Syntax,
    NotInteger,
    WrongType,
    NoSuchKey,
    OutOfMemory,
    CrossSlot,
    /// The slot, and the address of the server that has it.
    Moved(u16, String),
    Arity(&'static str),
    InvalidExpireTime(&'static str),
    /// The name as typed, and the start of the arguments as Redis quotes them, if it does.
    UnknownCommand(String, Option<String>),
    /// The container command, and the subcommand as typed.
    UnknownSubcommand(&'static str, String),
    /// Something that a real server has and this one does not.
    NotModelled(String),
    Limit(Limit),
    /// An error that only one command gives and nothing inspects: the text that follows `ERR`.
    Said(String),
    /// The same, for errors with a code of their own: the whole text.
    Coded(String),
}

impl Error {
    pub fn said(text: &str) -> Self {
        Self::Said(text.to_owned())
    }

    #[cold]
    pub(in crate::engine) fn printed_bytes(&self) -> u64 {
        self.to_string().len() as u64
    }

    pub fn replica_of_itself(name: &str) -> Self {
        Self::Said(format!("{name} cannot be a replica of itself, or of one of its own replicas"))
    }

    /// For work that reached a limit midway.
    pub fn stopped_at(limit: Limit) -> Self {
        Self::Said(format!("stopped at Keyspace Lab's limit of {limit}; what was done stays"))
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Syntax => f.write_str("ERR syntax error"),
            Self::NotInteger => f.write_str("ERR value is not an integer or out of range"),
            Self::WrongType => f.write_str("WRONGTYPE Operation against a key holding the wrong kind of value"),
            Self::NoSuchKey => f.write_str("ERR no such key"),
            Self::OutOfMemory => f.write_str("OOM command not allowed when used memory > 'maxmemory'."),
            Self::CrossSlot => f.write_str("CROSSSLOT Keys in request don't hash to the same slot"),
            Self::Moved(slot, address) => write!(f, "MOVED {slot} {address}"),
            Self::Arity(name) => write!(f, "ERR wrong number of arguments for '{name}' command"),
            Self::InvalidExpireTime(name) => write!(f, "ERR invalid expire time in '{name}' command"),
            Self::UnknownCommand(name, None) => write!(f, "ERR unknown command '{name}'"),
            Self::UnknownCommand(name, Some(args)) => {
                write!(f, "ERR unknown command '{name}', with args beginning with: {args}")
            }
            Self::UnknownSubcommand(container, name) => {
                write!(f, "ERR unknown subcommand '{name}'. Try {} HELP.", container.to_ascii_uppercase())
            }
            Self::NotModelled(what) => write!(f, "ERR {what} is real Redis, but not modelled here"),
            Self::Limit(limit) => write!(f, "ERR past Keyspace Lab's limit of {limit}"),
            Self::Said(text) => write!(f, "ERR {text}"),
            Self::Coded(text) => f.write_str(text),
        }
    }
}

impl std::error::Error for Error {}

/// A user's bytes as Redis shows them inside an error: cut at a NUL or at `max_bytes`, and on one line.
pub fn echo(bytes: &[u8], max_bytes: usize) -> String {
    let shown = bytes.iter().take(max_bytes).take_while(|&&byte| byte != 0);
    let flat: Vec<u8> = shown.map(|&byte| if matches!(byte, b'\r' | b'\n') { b' ' } else { byte }).collect();
    String::from_utf8_lossy(&flat).into_owned()
}
