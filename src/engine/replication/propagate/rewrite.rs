//! What a command becomes in the stream: relative times turn into deadlines, and anything random or rounded into its
//! result. A command that changed nothing becomes nothing.

use crate::engine::config::Config;
use crate::engine::observe::journal::{Change, What};
use crate::engine::{Bytes, Reply};
use std::rc::Rc;

/// SPOP's members go out in SREMs of at most this many.
const MEMBERS_PER_SREM: usize = 1024;

/// A command that has just succeeded.
pub(super) struct Done<'a> {
    pub name: &'static str,
    pub args: &'a [Bytes],
    pub reply: &'a Reply,
    pub changes: &'a [Change],
    pub config: &'a Config,
}

pub(super) fn deletion(key: &Bytes, lazy: bool) -> [Bytes; 2] {
    [if lazy { "UNLINK" } else { "DEL" }.into(), key.clone()]
}

fn command(name: &str, first: &[Bytes], rest: &[Bytes]) -> Rc<[Bytes]> {
    [&[name.into()], first, rest].concat().into()
}

impl Done<'_> {
    /// The last thing that the command itself did. A dead key that it came across is not its doing.
    fn last_change(&self) -> Option<What> {
        let is_own = |change: &&Change| {
            !matches!(change.what, What::Missed | What::Expired { .. }) && !change.what.is_field_expiry()
        };
        self.changes.iter().rfind(is_own).map(|change| change.what)
    }

    /// Each word after the key and any value, with whether it is an option and not what one compares with.
    fn options(&self) -> impl Iterator<Item = (&Bytes, bool)> {
        let words = &self.args[self.args.len().min(if self.name == "set" { 3 } else { 2 })..];
        words.iter().scan(false, |is_operand, word| {
            let is_option = !*is_operand;
            *is_operand = is_option && self.config.version.comparisons().iter().any(|name| word.is(name));
            Some((word, is_option))
        })
    }

    fn has_option(&self, option: &str) -> bool {
        self.options().any(|(word, is_option)| is_option && word.is(option))
    }

    pub fn as_propagated(&self) -> Vec<Rc<[Bytes]>> {
        let args = self.args;
        let Some(last) = self.last_change() else {
            let always = matches!(self.name, "flushdb" | "flushall" | "swapdb" | "publish");
            return if always { vec![args.into()] } else { Vec::new() };
        };
        let needs_answer = self.name.ends_with("incrbyfloat") || self.name.contains("pop");
        let mut answer = if needs_answer { self.reply.strings() } else { Vec::new() };
        vec![match (self.name, last) {
            ("set" | "setex" | "psetex", What::TtlSet { deadline_ms })
                if !(self.name == "set" && self.has_option("pxat")) =>
            {
                let value = args[if self.name == "set" { 2 } else { 3 }].clone();
                // The newer servers change a plain SET's two last words in place.
                let is_in_place = self.name == "set" && args.len() == 5 && self.config.version.rewrites_set_in_place();
                let name = if is_in_place { args[0].clone() } else { "SET".into() };
                [name, args[1].clone(), value, "PXAT".into(), deadline_ms.into()].into()
            }
            ("set", What::Written(..)) if args.len() > 3 => {
                let mut words = args[..3].to_vec();
                let kept = self.options().filter(|(word, is_option)| !(*is_option && word.is("get")));
                words.extend(kept.map(|(word, _)| word.clone()));
                words.into()
            }
            ("getset", _) => command("SET", &args[1..], &[]),
            ("expire" | "pexpire" | "expireat" | "getex", What::TtlSet { deadline_ms }) => {
                let conditions = if self.name == "getex" { &[] } else { &args[3..] };
                command("PEXPIREAT", &[args[1].clone(), deadline_ms.into()], conditions)
            }
            ("expire" | "pexpire" | "expireat" | "pexpireat" | "getex", What::Deleted) => {
                deletion(&args[1], self.config.lazyfree_lazy_expire).into()
            }
            ("getex", _) => command("PERSIST", &args[1..2], &[]),
            ("getdel", _) => deletion(&args[1], false).into(),
            ("incrbyfloat", _) => command("SET", &[args[1].clone(), answer.remove(0)], &["KEEPTTL".into()]),
            ("hincrbyfloat", _) => command("HSET", &args[1..3], &answer),
            ("spop", What::Deleted) if args.len() > 2 => {
                deletion(&args[1], self.config.lazyfree_lazy_server_del).into()
            }
            ("spop", _) => {
                return answer.chunks(MEMBERS_PER_SREM).map(|members| command("SREM", &args[1..2], members)).collect();
            }
            ("blpop" | "brpop" | "bzpopmin" | "bzpopmax", _) => {
                command(&self.name[1..].to_ascii_uppercase(), &answer[..1], &[])
            }
            ("blmove" | "brpoplpush", _) => {
                command(&self.name[1..].to_ascii_uppercase(), &args[1..3], &args[3..args.len() - 1])
            }
            ("lmpop" | "zmpop" | "blmpop" | "bzmpop", _) => {
                let event = self.changes.iter().find_map(|change| match change.what {
                    What::Written(_, event) => Some(event),
                    _ => None,
                });
                // A sorted set's members come with their scores.
                let count = (answer.len() - 1) / if self.name.ends_with("zmpop") { 2 } else { 1 };
                command(&event.unwrap_or_default().to_ascii_uppercase(), &answer[..1], &[(count as i64).into()])
            }
            _ => args.into(),
        }]
    }

    /// What Redis 6.2 sent to replicas in place of `absolute`, if that differs.
    pub fn with_relative_ttl(&self, absolute: &[Bytes], now_us: i64) -> Option<Rc<[Bytes]>> {
        let What::TtlSet { deadline_ms } = self.last_change()? else { return None };
        let ttl = Bytes::from(deadline_ms - now_us / 1000);
        match self.name {
            "expire" | "pexpire" | "expireat" => Some(self.args.into()),
            "set" | "getex" if !(self.has_option("ex") || self.has_option("px")) => None,
            "set" | "setex" | "psetex" => Some(command("SET", &absolute[1..3], &["PX".into(), ttl])),
            "getex" => Some(command("PEXPIRE", &absolute[1..2], &[ttl])),
            _ => None,
        }
    }
}
