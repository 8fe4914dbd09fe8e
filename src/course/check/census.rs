//! Facts that no one Redis command gives: `@keys PATTERN` and `@traffic NAME`.

use super::{Answer, Value};
use crate::engine::Reply;
use crate::lab::{Lab, cli};

fn answer<const N: usize>(reply: Reply, facts: [(&str, f64); N]) -> Answer {
    Answer {
        replies: vec![(reply, 1)],
        facts: facts.map(|(name, number)| (name.to_owned(), Value::Number(number))).into(),
    }
}

/// Its reply is the number of keys that match. A key without a TTL counts as having an endless one.
pub fn keys(copy: &mut Lab, pattern: &str) -> Answer {
    let Some((Reply::Array(keys), _)) = copy.run_line(&format!("KEYS {}", cli::word(pattern.as_bytes()))).replies.pop()
    else {
        return Answer::default();
    };
    let (mut uses, mut bytes, mut ttls) = (0.0, 0.0, Vec::new());
    let node = copy.world().at(copy.world().node_index());
    for key in &keys {
        let Reply::Bulk(key) = key else { continue };
        let Some(entry) = node.find(key).map(|id| node.db().entry(id)) else { continue };
        uses += f64::from(entry.truth.touches);
        bytes += entry.value().as_string().map_or(0.0, |string| string.bytes().len() as f64);
        let seconds_until = |deadline_ms: i64| ((deadline_ms - node.server().now_ms()) as f64 / 1000.0).round();
        ttls.push(entry.deadline_ms().map_or(f64::INFINITY, seconds_until));
    }
    let facts = [
        ("uses", uses),
        ("bytes", bytes),
        ("without_ttl", ttls.iter().filter(|ttl| ttl.is_infinite()).count() as f64),
        ("shortest_ttl", ttls.iter().copied().reduce(f64::min).unwrap_or(0.0)),
        ("longest_ttl", ttls.iter().copied().fold(0.0, f64::max)),
    ];
    answer(keys.len().into(), facts)
}

/// Its reply is whether a client of that name is running. `ttl` is the lifetime that it means to give, in seconds.
pub fn traffic(lab: &Lab, name: &str) -> Answer {
    let spec = lab
        .world()
        .streams()
        .iter()
        .find(|stream| stream.name == name && stream.is_running())
        .map(|stream| &stream.spec);
    let ttl_ms = spec.and_then(|spec| spec.values.ttl_ms).map_or(0, |(_, longest)| longest);
    answer(spec.is_some().into(), [("ttl", ttl_ms as f64 / 1000.0)])
}
