//! What `LAB WHY` says of a key, as a caption.

use super::Look;
use super::units::name;
use super::words::Sentence;
use crate::engine::Bytes;
use crate::engine::commands::title;
use crate::engine::observe::journal::{Cause, What};
use crate::lab::cli;
use crate::lab::why::{Account, Teller};

pub fn account(look: Look, key: &Bytes) -> Account {
    Teller { node: look.node, translate: &|name| look.words.find(name).map(str::to_owned) }.account(key)
}

/// The summary, with the key's name in the colour of its state. A key that has lost its TTL is told how.
pub fn explain(look: Look, account: &Account, key: &Bytes) -> Sentence {
    let class = match account.state {
        "alive" | "evicted" => account.state,
        "dead" | "expired" => "dead",
        _ => "key",
    };
    let phrases = match account.summary.strip_prefix(&cli::word(&key[..key.len().min(300)])) {
        Some(rest) => vec![(Some(class.to_owned()), name(key)), (None, rest.to_owned())],
        None => vec![(None, account.summary.clone())],
    };
    let timing = account.steps.iter().rfind(|step| !matches!(step.what, What::Written(..)));
    let loss = timing.filter(|_| account.state == "alive").and_then(|step| match (step.what, step.cause) {
        (What::TtlLost { .. }, Cause::Command(command)) => {
            Some(sentence!(look.words, "why.wiped", command = title(command)))
        }
        _ => None,
    });
    Sentence { phrases, kind: account.state.to_owned() }.and(loss)
}
