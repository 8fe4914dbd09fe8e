//! What the figure says: the cause of the latest evictions if there is one, or else where most of the memory is.

use super::stage::Frame;
use super::{Gauge, Loss, OUTSIDE};
use crate::engine::keyspace::memory::Outside;
use crate::engine::observe::inspect::Usage;
use crate::scene::Look;
use crate::scene::down::why_down;
use crate::scene::units::{count, name};
use crate::scene::words::Sentence;

fn name_of(look: Look, part: Outside) -> String {
    let key = match part {
        Outside::Replies => "memory.by_replies",
        Outside::Queues => "memory.by_queues",
        Outside::Scripts => "memory.by_scripts",
        Outside::Backlog => "memory.by_backlog",
        Outside::Arguments => "memory.by_arguments",
    };
    text!(look.words, key)
}

pub fn about_room(look: Look, gauge: Gauge) -> Sentence {
    let words = look.words;
    sentence!(words, "memory.say_room", used = words.size(gauge.used), limit = words.size(gauge.limit))
}

pub fn about_growth(look: Look, frame: Frame) -> Sentence {
    let part = frame.loss.and_then(|loss| loss.also.or(loss.to)).map_or(Outside::Replies, |(part, _)| part);
    let bytes = frame.gauge.held_by(part).unwrap_or(0);
    let key = match part {
        Outside::Backlog => "memory.say_backlog_grows",
        Outside::Scripts => "memory.say_scripts_grow",
        Outside::Queues => "memory.say_queues_grow",
        _ => "memory.say_replies_grow",
    };
    sentence!(look.words, key, size = look.words.size(bytes))
}

pub fn is_about_rss(caption: &Sentence) -> bool {
    let kinds = ["say_empty", "say_used", "say_holes", "say_returning", "say_child", "say_copied", "down."];
    kinds.iter().any(|kind| caption.kind.contains(kind))
}

pub fn about_present(look: Look, frame: Frame, usage: &Usage) -> Sentence {
    let (words, gauge, has_child) = (look.words, frame.gauge, look.node.server().disk.child.is_some());
    let say = |key, what: String, bytes| {
        let (used, rss, keys) = (words.size(gauge.used), words.size(gauge.rss), frame.loss.map_or(0, |loss| loss.keys));
        sentence!(words, key, what = what, size = words.size(bytes), used = used, rss = rss, n = count(keys))
    };
    let plain = |key, bytes| say(key, String::new(), bytes);
    let (outside, part) =
        gauge.outside.into_iter().zip(OUTSIDE).max_by_key(|&(bytes, _)| bytes).unwrap_or((0, OUTSIDE[0]));
    let largest = usage
        .prefixes
        .iter()
        .zip(&usage.prefix_bytes)
        .max_by_key(|&(_, bytes)| bytes)
        .filter(|_| usage.prefixes.len() > 1);
    match frame.loss {
        _ if look.node.server().role.own.is_down => why_down(words, look.node.server()),
        _ if gauge.copied > 0 => plain("memory.say_copied", gauge.copied),
        _ if has_child => plain("memory.say_child", 0),
        Some(Loss { to: Some((part, bytes)), also, .. }) => {
            let is_free = gauge.held_by(part) == Some(0);
            let also = also.map(|(part, bytes)| say("memory.say_also", name_of(look, part), bytes));
            say("memory.say_squeezed", name_of(look, part), bytes)
                .and(also.or(is_free.then(|| plain("memory.say_too_late", 0))))
        }
        _ if gauge.uncounted * 4 > gauge.used => plain("memory.say_behind", gauge.uncounted),
        _ if outside * 4 > gauge.used => say("memory.say_outside", name_of(look, part), outside),
        Some(_) => plain("memory.say_full", gauge.limit),
        _ if gauge.pending > 0 => plain("memory.say_pending", 0),
        _ if gauge.returning * 10 > gauge.used && gauge.returning > gauge.holes => plain("memory.say_returning", 0),
        _ if gauge.holes * 10 > gauge.used => plain("memory.say_holes", 0),
        _ if gauge.key_count == 0 => plain("memory.say_empty", 0),
        _ => {
            let whole = if gauge.used <= gauge.limit { about_room(look, gauge) } else { plain("memory.say_used", 0) };
            whole.and(largest.map(|(prefix, _)| say("memory.say_largest", name(prefix), 0)))
        }
    }
}
