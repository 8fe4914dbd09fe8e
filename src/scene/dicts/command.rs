//! The beats of one Redis command: to the bucket, on to the deadline, and what became of the entries.

use super::tables::{Frame, Stage, Tables};
use super::wording::on_this_server;
use super::{CHECK, DELETE, FIND, RUN, departed, focus, news};
use crate::engine::basics::number::parse_integer;
use crate::engine::keyspace::dict::Dict;
use crate::engine::observe::journal::{Cause, Change, What};
use crate::engine::{Bytes, Reply, Server};
use crate::lab::{LastLine, cli};
use crate::scene::Look;
use crate::scene::story::{Beat, Beats};
use crate::scene::units::{count, name};
use crate::scene::words::{Sentence, Words};

/// The stage follows this many of a command's keys.
pub const KEYS_FOLLOWED: usize = 3;
const STATUS_LETTERS: usize = 24;

struct Telling<'a, 'b> {
    beats: &'b mut Beats<'a>,
    look: Look<'a>,
    line: &'a LastLine,
    before: &'a Server,
    named: Vec<&'a Bytes>,
    /// The hashes that a big table is shown around.
    focus: Vec<u32>,
}

pub fn tell<'a>(beats: &mut Beats<'a>, look: Look<'a>, line: &'a LastLine, before: &'a Server) {
    let now = look.node.server();
    let is_postponed = line.reply == Reply::Later && now.pause().is_some();
    let was_turned_away = line.reply.error().is_some() || line.reply == Reply::status("QUEUED") || is_postponed;
    let mut named = line.keys();
    named.dedup();
    named.truncate(KEYS_FOLLOWED);
    let cursors = scan_cursors(line);
    let focus = match cursors {
        Some((from, to)) => vec![from, if to == 0 { u32::MAX } else { to }],
        None if named.is_empty() => vec![focus(look, news::latest(look).map(|change| &change.key))],
        None => named.iter().map(|key| now.hash(key)).collect(),
    };
    let mut telling = Telling { beats, look, line, before, named, focus };
    telling.wait();
    match (cursors, telling.named.first().filter(|_| !was_turned_away)) {
        (Some(cursors), _) => telling.scan(cursors),
        (None, Some(&key)) => telling.visit(key),
        (None, None) => telling.answer(),
    }
    if look.shows("buckets") {
        telling.rehash();
    }
}

/// A reply in a few letters, and whether it is bad news.
pub fn chip(words: &Words, reply: &Reply) -> (String, bool) {
    let reply = reply.clone().into_resp2();
    let text = match &reply {
        Reply::Array(items) => text!(words, "dicts.items", n = count(items.len() as u64)),
        Reply::Error(error) => error.to_string().split(' ').next().unwrap_or_default().to_owned(),
        Reply::Integer(number) => number.to_string(),
        Reply::Bulk(bytes) => format!("\"{}\"", name(bytes).trim_start_matches("\"\"")),
        Reply::Text(_) => "…".to_owned(),
        Reply::Status(text) => text.chars().take(STATUS_LETTERS).collect(),
        reply => cli::print(reply),
    };
    (text, matches!(reply, Reply::Nil | Reply::NilArray | Reply::Error(_)))
}

/// The cursor that SCAN was given, and the one that it answered with.
fn scan_cursors(line: &LastLine) -> Option<(u32, u32)> {
    let (Reply::Array(parts), [command, given, ..]) = (&line.reply, &line.words[..]) else { return None };
    let Some(Reply::Bulk(next)) = parts.first().filter(|_| command.is("scan")) else { return None };
    Some((parse_integer(given)? as u32, parse_integer(next)? as u32))
}

impl<'a> Telling<'a, '_> {
    fn add(&mut self, caption: Sentence, frame: Frame<'a>) -> &mut Beat<'a> {
        let (look, before, focus, named) = (self.look, self.before, self.focus.clone(), self.named.clone());
        self.beats.add(caption, move || Tables::new(look, &[before, look.node.server()], &focus, &named).draw(&frame))
    }

    /// The tables as the command found them, with the command at its first key.
    fn arriving(&self, stage: Stage) -> Frame<'a> {
        let named = self.named.iter().take(1).map(|&key| key.clone()).collect();
        Frame { named, stage, command: Some(self.line.label()), ..Frame::of(self.before) }
    }

    fn finished(&self) -> Frame<'a> {
        let look = self.look;
        let arrival = news::changes(look).find(|change| matches!(change.what, What::Arrived(_)));
        let departure = news::changes(look).find(|change| matches!(change.what, What::Left(_)));
        let renamed = departure.zip(arrival).map(|(old, new)| (old.key.clone(), new.key.clone()));
        let (reply, is_bad) = chip(look.words, &self.line.reply);
        Frame {
            gone: departed(look, news::changes(look)),
            // Only a command with a key can have read its reply out of the tables.
            reply: Some((reply, is_bad))
                .filter(|_| is_bad || !self.named.is_empty() || matches!(self.line.reply, Reply::Integer(_))),
            renamed: renamed.filter(|(old, _)| look.node.find(old).is_none()),
            named: self.arriving(Stage::Done).named,
            command: Some(self.line.label()),
            ..Frame::of(look.node.server())
        }
    }

    fn own_changes(&self) -> impl DoubleEndedIterator<Item = &'a Change> + use<'a> {
        news::changes(self.look).filter(|change| !matches!(change.what, What::Evicted { .. }))
    }

    /// One button can wait and then send the command.
    fn wait(&mut self) {
        let (look, words) = (self.look, self.look.words);
        let waited_ms = look.session.waited_before_last_line_us() / 1000;
        let found = self.named.first().and_then(|key| self.before.peek(self.line.db, key));
        let entry = found.map(|id| self.before.dbs()[self.line.db].entry(id));
        if let Some(entry) = entry.filter(|entry| waited_ms > 0 && entry.is_dead(self.before.now_ms())) {
            let caption = sentence!(words, "dicts.waited", span = words.span(waited_ms), key = name(&entry.name));
            self.add(caption, Frame::of(self.before));
        }
    }

    fn visit(&mut self, key: &'a Bytes) {
        let (words, db, now_ms) = (self.look.words, &self.before.dbs()[self.line.db], self.before.now_ms());
        let (command, found) = (self.line.title(), self.before.peek(self.line.db, key));
        let home = found.and_then(|id| db.main().bucket_of(id)).or_else(|| db.main().bucket_for(self.before.hash(key)));
        let neighbours = home.map_or(0, |bucket| db.main().chain(bucket).count());
        let template = match found {
            None if !self.look.shows("buckets") => "dicts.look_up_missing",
            Some(_) if !self.look.shows("buckets") => "dicts.look_up",
            _ if home.is_none() => "dicts.reach_nothing",
            None => "dicts.reach_missing",
            Some(_) if neighbours > 1 => "dicts.reach_chain",
            Some(_) => "dicts.reach",
        };
        let bucket = home.map_or(0, |bucket| bucket.index);
        let caption = sentence!(
            words,
            on_this_server(self.look, template),
            command = command,
            key = name(key),
            bucket = bucket,
            n = count(neighbours as u64)
        );
        let place = text!(words, "dicts.inside.bucket", n = bucket);
        self.add(caption, self.arriving(Stage::AtBucket)).lighting(FIND).with(FIND, &place);

        let mut deadline = String::new();
        // MEMORY USAGE reads the main dict alone.
        if let Some(entry) =
            found.map(|id| db.entry(id)).filter(|_| command != "MEMORY USAGE" && self.look.shows("deadlines"))
        {
            let (template, ms) = match entry.deadline_ms() {
                None => ("dicts.check_none", 0),
                Some(deadline_ms) if entry.is_dead(now_ms) => ("dicts.check_dead", now_ms - deadline_ms),
                Some(deadline_ms) => ("dicts.check_alive", deadline_ms - now_ms),
            };
            deadline =
                entry.deadline_ms().map_or_else(|| text!(words, "dicts.no_entry"), |ms| words.time_left(ms, now_ms));
            let caption = sentence!(words, on_this_server(self.look, template), span = words.span(ms));
            self.add(caption, self.arriving(Stage::AtDeadline))
                .lighting(CHECK)
                .with(FIND, &place)
                .with(CHECK, &deadline);
        }

        let is_expiry = |change: &&Change| matches!(change.what, What::Expired { .. });
        let was_deleted = self.own_changes().filter(is_expiry).any(|change| change.key == *key);
        let effect = news::latest(self.look).filter(|change| !is_expiry(change) && change.cause != Cause::Eviction);
        let effect = effect.or_else(|| self.own_changes().rfind(|change| !is_expiry(change)));
        if was_deleted && effect.is_some() {
            let frame = Frame { gone: vec![key.clone()], ..self.arriving(Stage::Done) };
            self.add(sentence!(words, "dicts.lazy_first", command = command), frame).lighting(DELETE);
        }
        let is_dead_still = self.look.node.find(key).is_some_and(|id| self.look.node.db().entry(id).is_dead(now_ms));
        let (caption, lit) = match effect {
            Some(change) => (news::about_change(self.look, change), RUN),
            None if was_deleted => (sentence!(words, "dicts.lazy", command = command), DELETE),
            None => {
                let template = match found {
                    _ if self.line.reply == Reply::Later => "dicts.blocked",
                    _ if self.own_changes().next().is_some() => "dicts.lazy_others",
                    Some(_) if self.look.node.find(key).is_none() => "dicts.evicted",
                    Some(_) if is_dead_still && self.before.role.is_replica() => "dicts.hidden",
                    Some(_) if is_dead_still && self.before.pause().is_some() => "dicts.hidden_in_pause",
                    Some(_) if is_dead_still => "dicts.left_dead",
                    Some(_) => "dicts.unchanged",
                    None if command == "SET" && self.line.reply == Reply::OK => "dicts.never_stored",
                    None => "dicts.missed",
                };
                (sentence!(words, template, command = command, key = name(key)), RUN)
            }
        };
        self.add(caption, self.finished()).lighting(lit).with(FIND, place).with(CHECK, deadline);
    }

    fn scan(&mut self, (from, to): (u32, u32)) {
        let words = self.look.words;
        let start = Frame { cursors: Some((from, from)), ..self.arriving(Stage::AtBucket) };
        self.add(sentence!(words, "dicts.scan_start", cursor = from), start);
        let deleted = news::expired_in(self.line).map(|keys| sentence!(words, "dicts.scan_deleted", n = count(keys)));
        let caption = sentence!(words, if to == 0 { "dicts.scan_end" } else { "dicts.scan_stop" }, cursor = to);
        let lit = if deleted.is_some() { DELETE } else { RUN };
        self.add(caption.and(deleted), Frame { cursors: Some((from, to)), ..self.finished() }).lighting(lit);
    }

    /// A command that names no key, or was turned away before it reached one.
    fn answer(&mut self) {
        let (look, command) = (self.look, self.line.title());
        let caption = match news::latest(look).filter(|change| change.cause != Cause::Eviction || self.named.is_empty())
        {
            Some(change) => {
                self.add(sentence!(look.words, "dicts.arrives", command = command), self.arriving(Stage::Done));
                news::about_change(look, change)
            }
            None if self.line.reply.error().is_some() => sentence!(look.words, "dicts.refused", command = command),
            None if self.line.reply == Reply::Later => sentence!(look.words, "dicts.postponed", command = command),
            None if !self.named.is_empty() => sentence!(look.words, "dicts.queued", command = command),
            None => news::about_state(look),
        };
        self.add(caption, Frame { named: Vec::new(), ..self.finished() });
    }

    fn rehash(&mut self) {
        let (was, is) = (&self.before.dbs()[self.line.db], self.look.node.db());
        let news = |was: &Dict, is: &Dict| match (was.rehash_index(), is.rehash_index()) {
            (None, Some(_)) if is.array_len(1) > is.array_len(0) => Some("dicts.growing"),
            (None, Some(_)) => Some("dicts.shrinking"),
            (Some(before), Some(now)) if before != now => Some("dicts.rehash_step"),
            (Some(_), None) if is.widest() > 0 => Some("dicts.rehash_done"),
            _ => None,
        };
        let tables = [("dicts.main", was.main(), is.main()), ("dicts.expires", was.expires(), is.expires())];
        if let Some((table, template)) = tables.into_iter().find_map(|(table, was, is)| Some((table, news(was, is)?))) {
            let caption = sentence!(self.look.words, template, table = text!(self.look.words, table));
            self.add(caption, Frame { stage: Stage::Rehashing, ..self.finished() });
        }
    }
}
