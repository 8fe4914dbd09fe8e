//! The beats of one eviction pass: the first victim in full, the others faster, and then the command that waited.

use super::seats::Seats;
use super::stage::{self, Frame, Visitor};
use super::{EVICT, OVER, POOL, RUN, SAMPLE, about_present, by_ranking};
use crate::engine::commands::title;
use crate::engine::evict::pool::Candidate;
use crate::engine::evict::{Outcome, Policy};
use crate::engine::keyspace::memory::Outside;
use crate::engine::observe::inspect::Resident;
use crate::engine::observe::journal::What;
use crate::engine::observe::trace::{PassTrace, VictimTrace};
use crate::lab::notes::Note;
use crate::scene::Look;
use crate::scene::story::{Beat, Beats, Pace};
use crate::scene::units::{count, name};
use crate::scene::words::Sentence;

struct Telling<'a, 'b> {
    beats: &'b mut Beats<'a>,
    look: Look<'a>,
    pass: &'a PassTrace,
    /// How things stand between two victims.
    state: Frame,
    /// The beat of the latest victim.
    chosen: Option<Frame>,
}

pub fn tell<'a>(beats: &mut Beats<'a>, look: Look<'a>, pass: &'a PassTrace) {
    let typed = look.command().filter(|line| pass.command.is_some_and(|command| title(command) == line.title()));
    let label = typed.map(|line| line.label()).or_else(|| pass.command.map(title));
    let state = Frame {
        policy: pass.policy,
        now_ms: look.node.server().wall_ms(pass.at_us),
        limit: pass.limit,
        used: pass.used_before,
        keys: pass.keys,
        seats: Seats::of(&pass.roster),
        pool: pass.pool.clone(),
        visitor: label.map(|label| (label, Visitor::Waiting)),
        ..Frame::blank()
    };
    let mut telling = Telling { beats, look, pass, state, chosen: None };
    telling.state.seats.admit(pass.victims.first().map_or(&[], |victim| &victim.cast));
    telling.open();
    for (index, victim) in pass.victims.iter().enumerate() {
        telling.beats.begin_step(index);
        telling.evict(index, victim);
    }
    telling.close();
}

impl<'a> Telling<'a, '_> {
    fn add(&mut self, caption: Sentence, frame: Frame) -> &mut Beat<'a> {
        let (look, over) = (self.look, frame.used.saturating_sub(frame.limit));
        let over = text!(look.words, "eviction.inside.by", size = look.words.size(over));
        let is_over = frame.used > frame.limit;
        let beat = self.beats.add(caption, move || stage::draw(look, &frame));
        if is_over { beat.with(OVER, over) } else { beat }
    }

    fn command(&self) -> String {
        self.pass.command.map(title).unwrap_or_default()
    }

    fn open(&mut self) {
        let (words, pass) = (self.look.words, self.pass);
        let key = match (pass.command, pass.victims.is_empty()) {
            (None, _) => "eviction.over_timer",
            (_, true) => "eviction.over_stuck",
            (_, false) => "eviction.over",
        };
        self.add(sentence!(words, key, command = self.command()), self.state.clone()).lighting(OVER);
        let notes = self.look.line().into_iter().flat_map(|line| &line.notes);
        if let Some(crowding) =
            notes.into_iter().find_map(|note| if let Note::Crowded(crowding) = note { Some(crowding) } else { None })
        {
            let key = match crowding.by {
                Outside::Replies => "eviction.crowded_by_replies",
                Outside::Queues => "eviction.crowded_by_queues",
                Outside::Scripts => "eviction.crowded_by_scripts",
                Outside::Backlog => "eviction.crowded_by_backlog",
                Outside::Arguments => "eviction.crowded_by_arguments",
            };
            self.add(sentence!(words, key), self.state.clone()).lighting(OVER);
        }
        let eligible = if pass.victims.is_empty() { 0 } else { pass.lineup.population };
        let key = match pass.policy {
            Policy::NoEviction => "eviction.none_by_policy",
            policy if eligible == 0 && policy.is_volatile() => "eviction.none_with_ttl",
            _ if eligible == 0 => "eviction.none_at_all",
            _ if eligible < pass.keys => "eviction.only_with_ttl",
            _ => return,
        };
        let caption = sentence!(words, key, policy = pass.policy.name(), n = count(eligible));
        self.add(caption, Frame { dims_ineligible: true, ..self.state.clone() }).lighting(OVER);
    }

    fn evict(&mut self, index: usize, victim: &VictimTrace) {
        let (words, policy, search) = (self.look.words, self.pass.policy, &victim.search);
        let member = |db: usize, id| victim.cast.iter().find(|key| (key.db, key.id) == (db, id)).cloned();
        let Some(evicted) = member(victim.standing.db, victim.standing.id) else { return };
        let mut sampled: Vec<Resident> = Vec::new();
        for key in search.samples.iter().filter_map(|sample| member(sample.standing.db, sample.standing.id)) {
            if !sampled.iter().any(|other| other.is(&key)) {
                sampled.push(key);
            }
        }
        if policy.ranking().is_none() {
            sampled.push(evicted.clone());
        }
        self.state.seats.admit(&victim.cast);
        let looking = Frame { sampled: sampled.clone(), ..self.state.clone() };
        let joined = newcomers(&self.state.pool, &search.pool);
        let pooled = Frame { pool: search.pool.clone(), joined: joined.clone(), ..looking.clone() };

        if index == 0 {
            let looks = [
                "eviction.lru.looks",
                "eviction.lfu.looks",
                "eviction.ttl.looks",
                "eviction.random.looks",
                "eviction.lrm.looks",
            ];
            let caption = sentence!(words, by_ranking(policy, looks), n = sampled.len());
            self.add(caption, looking).paced(Pace::Sweep).lighting(SAMPLE).with(SAMPLE, sampled.len());
            if policy.ranking().is_some() && self.look.shows("pool") {
                let caption = self.about_pool(&search.pool, &joined, sampled.len());
                self.add(caption, pooled.clone())
                    .paced(Pace::Sweep)
                    .lighting(POOL)
                    .with(SAMPLE, sampled.len())
                    .with(POOL, search.pool.len());
            }
        }
        if let Some(top) = search.pool.last().filter(|_| search.missing > 0 && index < 4 && self.look.shows("pool")) {
            let caption = sentence!(words, "eviction.skips", key = name(&top.name), n = search.missing);
            self.add(caption, Frame { missing: search.missing, ..pooled }).lighting(EVICT);
        }

        let remaining = search.pool.len().saturating_sub(search.missing + 1);
        self.state.pool = search.pool[..remaining].to_vec();
        self.state.used = self.state.used.saturating_sub(victim.freed_bytes);
        self.state.keys -= 1;
        let seat = self.state.seats.position(&evicted);
        self.state.seats.vacate(&evicted);
        let exact = victim.exact_choice.as_ref().and_then(|(_, standing)| member(standing.db, standing.id));
        let caption = self.about_victim(index, victim, &evicted, search.pool.get(remaining));
        let frame = Frame {
            sampled: sampled.clone(),
            joined: if index == 0 { Vec::new() } else { joined },
            victim: Some((evicted, seat)),
            exact,
            ..self.state.clone()
        };
        self.chosen = Some(frame.clone());
        let beat = self.add(caption, frame).lighting(EVICT).with(SAMPLE, sampled.len()).with(EVICT, name(&victim.name));
        beat.paced(if index == 0 { Pace::Brisk } else { Pace::of_repeat(index) });
    }

    fn about_pool(&self, pool: &[Candidate], joined: &[usize], sampled: usize) -> Sentence {
        let words = self.look.words;
        let key = match joined.len() {
            0 => "eviction.pool_takes_none",
            _ if self.state.pool.is_empty() => "eviction.pool_begins",
            some if some < sampled => "eviction.pool_takes_some",
            _ => "eviction.pool_takes_all",
        };
        let is_twice = |entry: &&Candidate| {
            pool.iter().filter(|other| (other.db, &other.name) == (entry.db, &entry.name)).count() > 1
        };
        let repeated = joined.iter().map(|&place| &pool[place]).find(is_twice);
        let repeat = repeated.map(|entry| sentence!(words, "eviction.pool_repeats", key = name(&entry.name)));
        sentence!(words, key, n = joined.len()).and(repeat)
    }

    fn about_victim(
        &self,
        index: usize,
        victim: &VictimTrace,
        evicted: &Resident,
        entry: Option<&Candidate>,
    ) -> Sentence {
        let (words, pass, key) = (self.look.words, self.pass, name(&victim.name));
        if index > 0 {
            return sentence!(words, "eviction.another", key = key, nth = index + 1, n = count(pass.evicted));
        }
        let goes = match entry {
            None => "eviction.drawn_goes",
            Some(_) if self.look.shows("pool") => "eviction.top_goes",
            Some(_) => "eviction.best_seen_goes",
        };
        let goes = sentence!(words, goes, key = key);
        let judgement = match &victim.exact_choice {
            _ if entry.is_some_and(|entry| entry.score > evicted.score) => "eviction.stale_score",
            None if pass.lineup.is_sample() => "eviction.as_good_as_any",
            None => by_ranking(
                pass.policy,
                [
                    "eviction.lru.best",
                    "eviction.lfu.best",
                    "eviction.ttl.best",
                    "eviction.random.best",
                    "eviction.lrm.best",
                ],
            ),
            Some(_) => by_ranking(
                pass.policy,
                [
                    "eviction.lru.missed",
                    "eviction.lfu.missed",
                    "eviction.ttl.missed",
                    "eviction.random.missed",
                    "eviction.lrm.missed",
                ],
            ),
        };
        goes.and(sentence!(words, judgement))
    }

    /// The server as it is now.
    fn close(&mut self) {
        let (look, words, pass) = (self.look, self.look.words, self.pass);
        let mut frame = Frame::present(look);
        frame.least_seats = self.state.seats.0.len();
        let outcome = if pass.refused { Visitor::Refused } else { Visitor::Served };
        frame.visitor = self.state.visitor.clone().map(|(label, _)| (label, outcome));
        let since = look.line().map_or(u64::MAX, |line| line.changes_before);
        let created =
            look.node.changes_since(since).rfind(|change| change.what == What::Created).filter(|_| !pass.refused);
        frame.newcomer = created.and_then(|change| {
            Some(look.node.server().resident(change.db, look.node.server().peek(change.db, &change.key)?))
        });
        frame.seats.admit(frame.newcomer.as_slice());

        let by_line = look.line().into_iter().flat_map(|line| &line.notes).find_map(|note| match note {
            Note::Evicted { others, .. } => Some(others + 1),
            _ => None,
        });
        let evicted = by_line.unwrap_or(pass.evicted);
        // With no pool on show, nothing else would be left to say why that key went.
        let is_only_news = evicted == 1 && look.command().is_some() && !look.shows("pool");
        if let Some(chosen) = self.chosen.take().filter(|_| is_only_news) {
            let is_rewritten = |key: &Resident| frame.newcomer.as_ref().is_some_and(|new| new.name == key.name);
            frame.victim = chosen.victim.filter(|(key, _)| !is_rewritten(key)).map(|(key, _)| (key, None));
            (frame.sampled, frame.exact) = (chosen.sampled, chosen.exact);
        }
        let key = match pass.outcome {
            _ if pass.refused => "eviction.refused",
            Outcome::NothingToEvict if pass.command.is_some() => "eviction.needs_no_room",
            Outcome::OutOfTime if look.node.server().is_evicting() => "eviction.out_of_time",
            Outcome::Fits if pass.command.is_some() => "eviction.runs",
            _ => "",
        };
        let ending = if key.is_empty() { about_present(look) } else { sentence!(words, key, command = self.command()) };
        let is_over_again = key == "eviction.runs" && frame.used > frame.limit && evicted == 1;
        let more = match evicted {
            2.. => Some(sentence!(words, "eviction.in_all", n = count(evicted))),
            _ => is_over_again.then(|| sentence!(words, "eviction.over_again")),
        };
        self.add(ending.and(more), frame).lighting(RUN);
    }
}

/// The places in `after` of the entries that `before` did not have.
fn newcomers(before: &[Candidate], after: &[Candidate]) -> Vec<usize> {
    let copies = |pool: &[Candidate], entry: &Candidate| pool.iter().filter(|other| *other == entry).count();
    (0..after.len()).filter(|&place| copies(&after[place..], &after[place]) > copies(before, &after[place])).collect()
}
