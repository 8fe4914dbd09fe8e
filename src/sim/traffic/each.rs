//! `LAB EACH`: a client that walks the keyspace with SCAN, and waits for each pipeline's replies before the next.

use super::app::Visit;
use super::{NEVER, Traffic};
use crate::engine::basics::limits::Limit;
use crate::engine::{Bytes, Reply, Server};

const LEAST_SCAN_COUNT: i64 = 100;
const PLACEHOLDER: &[u8] = b"{key}";

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Walk {
    /// When the next command reaches the server.
    pub ready_us: i64,
    /// Empty before the first SCAN.
    cursor: Bytes,
    /// Keys whose TTL is yet to be asked for, and keys that await the command.
    found: Vec<Bytes>,
    chosen: Vec<Bytes>,
    in_pipeline: i64,
}

impl Traffic {
    /// Runs the walk's next command.
    pub(super) fn walk(&mut self, index: usize, server: &mut Server) {
        let stream = &mut self.streams[index];
        let (Some(each), mut walk) = (stream.spec.each.take(), std::mem::take(&mut stream.walk)) else { return };
        let (pipeline, rtt_us) = (stream.spec.pipeline, stream.spec.rtt_us);
        let mut visit = Visit { server, stream, ready_us: walk.ready_us, has_failed: false };
        let needs_replies = if let Some(key) = walk.found.pop() {
            if matches!(visit.call(&["TTL".into(), key.clone()]), Reply::Integer(-1)) {
                walk.chosen.push(key);
            }
            walk.found.is_empty()
        } else if let Some(key) = walk.chosen.pop() {
            match substitute(&each.command, &key) {
                Ok(args) => drop(visit.call(&args)),
                Err(limit) => visit.stream.halt(limit),
            }
            walk.chosen.is_empty()
        } else {
            let cursor = if walk.cursor.is_empty() { 0.into() } else { walk.cursor.clone() };
            let (pattern, count) = (each.pattern.clone(), pipeline.max(LEAST_SCAN_COUNT).into());
            let reply = visit.call(&["SCAN".into(), cursor, "MATCH".into(), pattern, "COUNT".into(), count]);
            walk.cursor = 0.into();
            if let Reply::Array(parts) = &reply
                && let [Reply::Bulk(cursor), Reply::Array(keys)] = &parts[..]
            {
                walk.cursor = cursor.clone();
                for key in keys {
                    let Reply::Bulk(key) = key else { continue };
                    if each.only_without_ttl { &mut walk.found } else { &mut walk.chosen }.push(key.clone());
                }
            }
            true
        };
        walk.in_pipeline += 1;
        let ends_trip = needs_replies || walk.in_pipeline == pipeline;
        self.watch.0.walked(ends_trip, visit.answered_us());
        if ends_trip {
            (walk.in_pipeline, walk.ready_us) = (0, visit.answered_us() + rtt_us / 2);
        }
        self.totals.errors += u64::from(visit.has_failed);
        if stream.halted_at.is_some() || (walk.cursor.is("0") && walk.found.is_empty() && walk.chosen.is_empty()) {
            walk.ready_us = NEVER;
        }
        (stream.spec.each, stream.walk) = (Some(each), walk);
    }
}

fn substitute(command: &[Bytes], key: &[u8]) -> Result<Vec<Bytes>, Limit> {
    let (mut args, mut text, mut total) = (Vec::new(), Vec::new(), 0);
    for word in command {
        let mut rest = &word[..];
        while !rest.is_empty() {
            let (part, used) = if rest.starts_with(PLACEHOLDER) { (key, PLACEHOLDER.len()) } else { (&rest[..1], 1) };
            total += part.len() as u64;
            Limit::RequestBytes.check(total)?;
            text.extend_from_slice(part);
            rest = &rest[used..];
        }
        args.push(Bytes::new(&text));
        text.clear();
    }
    Ok(args)
}
