//! The beats of the last line: a tick on both servers, a longer wait, or a command that names some fields.

use super::stage::{self, Frame, Pane};
use super::{LOOKS, Sides};
use crate::engine::{Bytes, Server};
use crate::lab::LastLine;
use crate::scene::Look;
use crate::scene::story::{Beat, Beats, Pace};
use crate::scene::units::{count, name};
use crate::scene::words::Sentence;

/// Of a command's words, this many are tried as the names of fields.
const WORDS_READ: usize = 64;

struct Telling<'a, 'b> {
    beats: &'b mut Beats<'a>,
    look: Look<'a>,
    sides: Sides<'a>,
    before: [&'a Server; 2],
    present: Frame<'a>,
}

pub fn tell<'a>(beats: &mut Beats<'a>, look: Look<'a>, sides: Sides<'a>, present: &Frame<'a>) {
    let (Some(line), [Some(redis), Some(valkey)]) = (look.line(), sides.map(|side| side.before)) else { return };
    let mut telling = Telling { beats, look, sides, before: [redis, valkey], present: present.clone() };
    match (look.command(), look.node.now_us() - line.began_us) {
        (Some(line), _) => telling.command(line),
        (None, waited_us @ 1..) => telling.wait(waited_us),
        _ => {}
    }
}

pub fn about_what_is_left(look: Look, sides: Sides) -> Sentence {
    let [redis, valkey] = sides.map(|side| side.dead_fields(side.now, side.now.now_ms()));
    let key = match (redis.is_zero(), valkey.is_zero()) {
        (true, true) => "fields.left_none",
        (true, false) => "fields.left_on_valkey",
        _ => "fields.left",
    };
    sentence!(look.words, key, redis = redis, valkey = valkey)
}

impl<'a> Telling<'a, '_> {
    fn add(&mut self, caption: Sentence, frame: Frame<'a>) -> &mut Beat<'a> {
        let look = self.look;
        self.beats.add(caption, move || stage::draw(look, &frame))
    }

    /// Both servers as the line found them, but by the present clock.
    fn found(&self) -> Frame<'a> {
        let pane = |nth: usize| Some(Pane { server: self.before[nth], ..self.present.panes[nth].clone()? });
        Frame { panes: [0, 1].map(pane), ..self.present.clone() }
    }

    /// The first instant of a wait at which a field is dead. No tick can have deleted one before then.
    fn at_first_death(&self) -> Frame<'a> {
        let deadlines = (0..2).filter_map(|nth| self.sides[nth].soonest_deadline_ms(self.before[nth]));
        let now_ms = deadlines.min().map_or(0, |ms| ms + 1).max(self.before[0].now_ms()).min(self.present.now_ms);
        Frame { now_ms, ..self.found() }
    }

    fn wait(&mut self, waited_us: i64) {
        let (words, sides, before) = (self.look.words, self.sides, self.before);
        let deleted =
            [0, 1].map(|nth| sides[nth].now.stats().expired_fields.saturating_sub(before[nth].stats().expired_fields));
        let visits = [0, 1].map(|nth| sides[nth].now.trace.hashes_visited_since(&before[nth].trace));
        let is_one_tick =
            before.iter().all(|server| server.next_tick_us() + server.tick_period_us() > self.look.node.now_us());
        let ([Some(redis), Some(valkey @ [_, ..])], true) = (visits.each_ref().map(Option::as_deref), is_one_tick)
        else {
            if deleted != [0, 0] {
                self.add(sentence!(words, "fields.lingers"), self.at_first_death());
                let (span, [redis, valkey]) = (words.span(waited_us / 1000), deleted.map(count));
                let caption = sentence!(words, "fields.in_all", span = span, redis = redis, valkey = valkey);
                self.add(caption.and(about_what_is_left(self.look, sides)), self.present.clone());
            }
            return;
        };
        let mut frame = self.found();
        self.add(sentence!(words, "fields.ticks"), frame.clone());
        for (nth, looked) in [redis, valkey].into_iter().enumerate() {
            let key = match (nth, deleted[nth]) {
                (0, 0) => "fields.front_not_due",
                (0, _) => "fields.takes_front",
                (_, 0) => "fields.samples_none",
                _ => "fields.samples",
            };
            frame.panes[nth].iter_mut().for_each(|pane| pane.looked = looked.to_vec());
            let caption = sentence!(words, key, n = looked.len(), dead = count(deleted[nth]));
            let beat = self.add(caption, frame.clone()).paced(Pace::Sweep).lighting(LOOKS[nth]);
            beat.with(LOOKS[nth], looked.len()).with(LOOKS[nth] + 1, deleted[nth]);
        }
        let caption = sentence!(words, "fields.both_delete").and(about_what_is_left(self.look, sides));
        self.add(caption, self.present.clone());
    }

    fn command(&mut self, line: &'a LastLine) {
        let Some(&key) = line.keys().first().filter(|key| self.present.key.as_ref() == Some(key)) else { return };
        let mut named: Vec<Bytes> = Vec::new();
        for word in line.words.iter().skip(2).take(WORDS_READ) {
            let is_field = (0..2).any(|nth| self.deadlines(nth, key, word) != [None, None]);
            named.extend((is_field && !named.contains(word)).then(|| word.clone()));
        }
        let Some((template, fields)) = self.outcome(key, &named).filter(|_| line.reply.error().is_none()) else {
            return;
        };
        let say = |template| sentence!(self.look.words, template, command = line.title(), key = name(key), n = fields);
        let (arrives, outcome) = (say("fields.arrives"), say(template));
        self.add(arrives, Frame { named: named.clone(), ..self.found() });
        self.add(outcome, Frame { named, ..self.present.clone() });
    }

    /// On one server, before the command and after it: whether the field is there, and its deadline if it has one.
    fn deadlines(&self, nth: usize, key: &Bytes, field: &Bytes) -> [Option<Option<i64>>; 2] {
        [self.before[nth], self.sides[nth].now].map(|server| {
            let hash = self.sides[nth].hash(server, key)?;
            Some(hash[hash.find(field)?].deadline_ms())
        })
    }

    /// What teaches most of all that the command did, and to how many fields.
    fn outcome(&self, key: &Bytes, named: &[Bytes]) -> Option<(&'static str, usize)> {
        let (now_ms, own) = (self.look.node.now_ms(), usize::from(self.sides[1].is_own));
        let is_dead = |deadline: Option<Option<i64>>| deadline.flatten().is_some_and(|ms| ms < now_ms);
        let fate = |field| {
            let [redis, valkey] = [0, 1].map(|nth| self.deadlines(nth, key, field));
            Some(match (redis, [redis, valkey][own]) {
                ([was, None], _) if is_dead(was) && is_dead(valkey[1]) => (0, "fields.deleted_or_hidden"),
                ([was, is], _) if is_dead(was) && !is_dead(is) && is_dead(valkey[1]) => (0, "fields.revived"),
                ([None, None], _) if is_dead(valkey[1]) => (1, "fields.hidden"),
                (_, [was, Some(Some(ms))]) if was != Some(Some(ms)) => (2, "fields.given"),
                (_, [was @ Some(Some(_)), Some(None)]) if !is_dead(was) => (3, "fields.cleared"),
                (_, [Some(_), None]) => (4, "fields.removed"),
                _ => return None,
            })
        };
        let fates: Vec<_> = named.iter().filter_map(fate).collect();
        let first = fates.iter().min()?;
        Some((first.1, fates.iter().filter(|fate| *fate == first).count()))
    }
}
