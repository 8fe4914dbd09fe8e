//! What each command's reply becomes after HELLO 3. Handlers answer in RESP2, which has only strings and lists.

use super::{Command, flag};
use crate::engine::basics::resp3::Resp3;
use crate::engine::{Bytes, Reply};

#[inline(never)]
pub(in crate::engine) fn in_resp3(command: &Command, args: &[Bytes], reply: Reply) -> Reply {
    let has = |from: usize, option: &str| args.iter().skip(from).any(|word| word.is(option));
    let after_keys = if command.has(flag::MOVABLEKEYS) { 2 + command.keys(args).count() } else { 3 };
    let reply = reply.into_resp3();
    let Reply::Array(mut items) = reply else {
        return if matches!(command.name, "zscore" | "zincrby" | "zadd") { double(reply) } else { reply };
    };
    let paired = |items: Vec<Reply>| items.chunks(2).map(|pair| Reply::Array(pair.to_vec())).collect::<Vec<_>>();
    match command.name {
        "hgetall" | "config|get" | "hello" => return Resp3::Map(items).into(),
        "smembers" | "sunion" | "sinter" | "sdiff" | "spop" => return Resp3::Set(items).into(),
        name if name.ends_with("subscribe") => return Resp3::Push(items).into(),
        "zmscore" | "increx" => items = items.into_iter().map(double).collect(),
        "zpopmin" | "zpopmax" if args.len() > 2 => items = paired(items).into_iter().map(with_score).collect(),
        "zpopmin" | "zpopmax" | "bzpopmin" | "bzpopmax" | "zrank" | "zrevrank" => {
            return with_score(Reply::Array(items));
        }
        "zmpop" | "bzmpop" => {
            if let Some(Reply::Array(pairs)) = items.pop() {
                items.push(Reply::Array(pairs.into_iter().map(with_score).collect()));
            }
        }
        "hrandfield" if args.len() > 3 => items = paired(items),
        name if name.starts_with('z') && name != "zscan" && has(after_keys, "withscores") => {
            items = paired(items).into_iter().map(with_score).collect();
        }
        _ => {}
    }
    Reply::Array(items)
}

fn double(reply: Reply) -> Reply {
    if let Reply::Bulk(text) = reply { Resp3::Double(text).into() } else { reply }
}

/// For a list that ends in a score.
fn with_score(reply: Reply) -> Reply {
    let Reply::Array(mut items) = reply else { return reply };
    let score = items.pop().map(double);
    items.extend(score);
    Reply::Array(items)
}
