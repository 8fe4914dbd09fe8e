//! The policy race: one trace of requests through every policy, at several sizes of memory.
//!
//! The requests first run on a server with no limit, which gives the trace. Redis's eight policies then run it on the
//! engine under one `maxmemory`. Exact LRU and LFU get as many bytes for keys as their `allkeys` namesake ever held,
//! and Belady as many as any policy did.

mod advice;
mod cache;
mod exact;
mod recorder;
mod source;
mod trace;

pub use advice::{Advice, Doubt, FEWEST_READS, SHORTEST_US};
pub use cache::RedisCache;
pub use exact::{Exact, ExactCache};
pub use source::{Contents, Source};
pub use trace::{Act, Event, MOST_READS, Trace};

use super::{Lab, Options};
use crate::engine::evict::Policy;
use recorder::Recorder;
use source::Feed;

/// `Policy::ALL`, then the three below.
pub const RUNNERS: usize = 11;
pub const EXACT_LRU: usize = 8;
pub const EXACT_LFU: usize = 9;
pub const BELADY: usize = 10;
/// The sizes, in percent of the memory that holds every key.
pub const SIZES: [u64; 6] = [2, 5, 10, 20, 35, 50];
/// How many of the streams' reads are raced, unless more are asked for.
pub const FEW_READS: usize = 20_000;

/// In the meter's steps.
const RECORDING_WORK: u64 = 200;
const EXACT_EVENT_WORK: u64 = 40;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    pub hits: u64,
    /// The most keys that it held.
    pub keys: u64,
    /// The most that they took, or for an exact policy, could take.
    pub bytes: u64,
    /// Writes that were refused for lack of memory.
    pub refused: u64,
}

enum Runner {
    Redis(Box<RedisCache>),
    Exact(ExactCache),
}

pub struct Race {
    lab: Lab,
    pub source: Source,
    pub has_capture: bool,
    /// None once the trace is whole.
    feed: Option<Feed>,
    recorder: Recorder,
    scores: [[Score; RUNNERS]; SIZES.len()],
    /// How many scores are final.
    heats_run: usize,
    runner: Option<Runner>,
    position: usize,
}

impl Race {
    pub fn new(lab: &Lab, source: Source) -> Self {
        Self::of(lab, Some(source), &Contents::of(lab.script()))
    }

    /// With no source given, it is a capture or the streams, whichever came last, and failing those the script.
    pub fn of(lab: &Lab, source: Option<Source>, contents: &Contents) -> Self {
        let has_streams = lab.world().streams().iter().any(|stream| stream.reads());
        let source = source.unwrap_or(match contents.capture {
            Some(_) if contents.is_capture_latest || !has_streams => Source::Capture,
            _ if has_streams => Source::Streams(FEW_READS),
            _ => Source::Script,
        });
        Self {
            lab: lab.clone(),
            source,
            has_capture: contents.capture.is_some(),
            feed: Some(Feed::new(lab, source, contents)),
            recorder: Recorder::new(lab.script().options(), lab.world().version()),
            scores: Default::default(),
            heats_run: 0,
            runner: None,
            position: 0,
        }
    }

    /// The run that the race is about.
    pub fn lab(&self) -> &Lab {
        &self.lab
    }

    pub fn trace(&self) -> &Trace {
        &self.recorder.trace
    }

    /// Whether the trace is whole, and some policy could score a hit on it.
    pub fn can_be_won(&self) -> bool {
        self.feed.is_none() && self.trace().possible_hits() > 0
    }

    pub fn is_over(&self) -> bool {
        self.feed.is_none() && (!self.can_be_won() || self.heats_run == RUNNERS * SIZES.len())
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        let heat = self.position as f64 / self.trace().events.len().max(1) as f64;
        (self.heats_run as f64 + heat) / (RUNNERS * SIZES.len()) as f64
    }

    /// The scores at each size that every runner has finished, smallest first.
    pub fn scores(&self) -> &[[Score; RUNNERS]] {
        &self.scores[..self.heats_run / RUNNERS]
    }

    /// The bytes that `percent` of the data take at their peak, tables included.
    pub fn room(&self, percent: u64) -> u64 {
        let buckets = self.lab.world().version().buckets();
        let tables = self.trace().peak_entries.iter().map(|&entries| buckets.typical_table_bytes(entries));
        (self.trace().peak_bytes + tables.sum::<u64>()) * percent / 100
    }

    pub fn maxmemory(&self, percent: u64) -> u64 {
        self.lab.world().version().empty_bytes() + self.room(percent)
    }

    /// Does about `work` steps.
    pub fn resume(&mut self, work: u64) {
        let mut done = 0;
        while done < work && !self.is_over() {
            done += if self.feed.is_some() { self.record() } else { self.run_event() };
        }
    }

    fn record(&mut self) -> u64 {
        let work_before = self.recorder.work();
        if !self.feed.as_mut().is_some_and(|feed| feed.step(&self.lab, &mut self.recorder)) || self.trace().is_full() {
            self.feed = None;
        }
        RECORDING_WORK + self.recorder.work() - work_before
    }

    fn next_runner(&mut self, size: usize, index: usize) -> Runner {
        let scores = &self.scores[size];
        let (policy, bytes) = match index {
            EXACT_LRU => (Exact::Lru, scores[Policy::AllKeysLru as usize].bytes),
            EXACT_LFU => (Exact::Lfu, scores[Policy::AllKeysLfu as usize].bytes),
            BELADY => (Exact::Belady, scores.iter().fold(0, |most, score| score.bytes.max(most))),
            _ => {
                let (options, config) = (self.lab.script().options(), self.lab.world().server().config());
                // One capture gets one answer, whichever run it is loaded into.
                let seed = if self.source == Source::Capture { Options::default().seed } else { options.seed };
                let options = Options { seed, ..options };
                let cache = RedisCache::new(options, config, Policy::ALL[index], self.maxmemory(SIZES[size]));
                return Runner::Redis(Box::new(cache));
            }
        };
        self.scores[size][index].bytes = bytes;
        Runner::Exact(ExactCache::new(policy, bytes, self.trace().keys.len()))
    }

    fn run_event(&mut self) -> u64 {
        let (size, index) = (self.heats_run / RUNNERS, self.heats_run % RUNNERS);
        let Some(runner) = &mut self.runner else {
            self.runner = Some(self.next_runner(size, index));
            return self.trace().keys.len() as u64;
        };
        let (trace, score) = (&self.recorder.trace, &mut self.scores[size][index]);
        let work = runner.run(trace, self.position, score);
        self.position += 1;
        if self.position == trace.events.len() {
            (self.runner, self.position, self.heats_run) = (None, 0, self.heats_run + 1);
        }
        work
    }
}

impl Runner {
    /// Takes one event, and returns the work that it was.
    fn run(&mut self, trace: &Trace, position: usize, score: &mut Score) -> u64 {
        let event = &trace.events[position];
        match self {
            Self::Exact(cache) => {
                match &event.act {
                    Act::Read(it) => score.hits += u64::from(cache.touch(event.key, it.bytes, position, event.next)),
                    Act::Write(it) => _ = cache.touch(event.key, it.bytes, position, event.next),
                    Act::Delete => _ = cache.remove(event.key),
                    Act::Miss | Act::Retime(_) => {}
                }
                score.keys = cache.most_keys;
                EXACT_EVENT_WORK
            }
            Self::Redis(cache) => {
                let (db, name, work_before) =
                    (trace.keys[event.key].db, &trace.keys[event.key].name, cache.server.work());
                cache.advance_to(event.at_us);
                match &event.act {
                    Act::Read(_) if cache.read(db, name) => score.hits += 1,
                    Act::Read(it) | Act::Write(it) => cache.write(db, name, &it.value, it.deadline_ms),
                    Act::Miss => _ = cache.read(db, name),
                    Act::Retime(it) => cache.retime(db, name, it.deadline_ms),
                    Act::Delete => cache.delete(db, name),
                }
                (score.keys, score.bytes, score.refused) = (cache.most_keys, cache.most_bytes, cache.refused);
                cache.server.work() - work_before
            }
        }
    }
}
