//! Makes a trace, by running commands on a server with no memory limit and noting what each does to the keys.

use super::cache::{execute_in, quiet_server};
use super::trace::{Stored, Trace};
use crate::engine::basics::limits::Limit;
use crate::engine::basics::random::{Random, Seed};
use crate::engine::commands::{self, Command};
use crate::engine::keyspace::allocation::OBJECT_HEADER_BYTES;
use crate::engine::keyspace::db::Entry;
use crate::engine::keyspace::object::Shape;
use crate::engine::keyspace::value::{StringValue, Value};
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Server, Version};
use crate::lab::Options;
use crate::sim::Values;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};

/// The smallest integer that Redis does not share between keys.
const UNSHARED_INTEGER: i64 = 10_000;
/// The shortest string that is allocated apart from its object.
const SHORTEST_RAW_BYTES: u64 = 45;
/// The longest header that a string has, and its closing NUL.
const STRING_OVERHEAD_BYTES: u64 = 10;

pub struct Recorder {
    pub trace: Trace,
    server: Server,
    numbers: HashMap<(usize, Vec<u8>), usize>,
    /// Every deadline given, with its key. Some have since been changed.
    deadlines: BinaryHeap<Reverse<(i64, usize)>>,
    ttls: Random,
    /// What is written now stands for keys from before a capture.
    pub is_inferring: bool,
}

fn stored(entry: &Entry, version: Version) -> Stored {
    let (real, deadline_ms) = (entry.value(), entry.deadline_ms());
    let value = match real.encoding() {
        "int" => UNSHARED_INTEGER.into(),
        "embstr" => Bytes::filler(real.length()),
        _ => {
            let len = real.allocated_bytes().saturating_sub(OBJECT_HEADER_BYTES + STRING_OVERHEAD_BYTES);
            Bytes::filler(len.clamp(SHORTEST_RAW_BYTES, Limit::StringBytes.max()) as usize)
        }
    };
    let stand_in = Value::String(match real.encoding() {
        "int" => StringValue::Integer(UNSHARED_INTEGER),
        "embstr" => StringValue::Embedded(value.clone()),
        _ => StringValue::raw(value.clone()),
    });
    let entries = 1 + u64::from(deadline_ms.is_some());
    let own_bytes = Shape { value: &stand_in, ..entry.shape() }.allocated_bytes(version);
    Stored { value, deadline_ms, bytes: own_bytes + entries * version.buckets().typical_entry_bytes() }
}

impl Recorder {
    pub fn new(options: Options, version: Version) -> Self {
        Self {
            trace: Trace::default(),
            server: quiet_server(options, version, None),
            numbers: HashMap::new(),
            deadlines: BinaryHeap::new(),
            ttls: Seed(options.seed).generator("race ttls"),
            is_inferring: false,
        }
    }

    pub fn now_us(&self) -> i64 {
        self.server.now_us()
    }

    /// In the meter's steps.
    pub fn work(&self) -> u64 {
        self.server.work()
    }

    /// A key goes as soon as its deadline has passed.
    pub fn advance_to(&mut self, at_us: i64) {
        while let Some(&Reverse((deadline_ms, key))) = self.deadlines.peek()
            && deadline_ms < at_us / 1000
        {
            self.deadlines.pop();
            if self.trace.keys[key].stored.as_ref().is_some_and(|it| it.deadline_ms == Some(deadline_ms)) {
                self.trace.change(key, self.now_us().max((deadline_ms + 1) * 1000), None, false);
            }
        }
        self.server.set_clock(at_us.max(self.now_us()));
    }

    fn number(&mut self, db: usize, name: &Bytes) -> usize {
        *self.numbers.entry((db, name.to_vec())).or_insert_with(|| self.trace.add_key(db, name.clone()))
    }

    /// Returns whether it found the key.
    pub fn read(&mut self, db: usize, name: &Bytes) -> bool {
        let key = self.number(db, name);
        self.trace.read(key, self.now_us());
        self.trace.keys[key].stored.is_some()
    }

    pub fn run(&mut self, db: usize, command: &'static Command, words: &[Bytes]) {
        if !command.is_on(self.server.version()) {
            return;
        }
        if command.reads_value() {
            command.keys(words).for_each(|name| _ = self.read(db, name));
        }
        if !command.has(commands::flag::READONLY) {
            self.execute(db, command, words);
        }
    }

    /// Writes a key as FILL or a stream would.
    pub fn write(&mut self, db: usize, name: &Bytes, values: &Values) {
        let mut words = vec!["SET".into(), name.clone(), values.value(name)];
        words.extend(values.draw_ttl_ms(&mut self.ttls).into_iter().flat_map(|ms| ["PX".into(), ms.into()]));
        self.execute(db, commands::SET, &words);
    }

    /// Gives a key its TTL afresh.
    pub fn renew(&mut self, db: usize, name: &Bytes, values: &Values) {
        if let (Some(ms), Some(command)) = (values.draw_ttl_ms(&mut self.ttls), commands::find(b"pexpire")) {
            self.execute(db, command, &["PEXPIRE".into(), name.clone(), ms.into()]);
        }
    }

    fn execute(&mut self, db: usize, command: &'static Command, words: &[Bytes]) {
        execute_in(&mut self.server, db, command, words);
        let changes: Vec<_> = self.server.drain_journal().filter(|change| change.what != What::Missed).collect();
        if changes.iter().any(|change| change.what.is_about_database()) {
            return self.note_every_key();
        }
        // A key can have several changes, and is noted once.
        let mut changed = BTreeMap::new();
        for change in &changes {
            let is_written = !matches!(change.what, What::TtlSet { .. } | What::TtlRemoved);
            *changed.entry(self.number(change.db, &change.key)).or_default() |= is_written;
        }
        changed.into_iter().for_each(|(key, is_written)| self.note(key, is_written));
    }

    fn note(&mut self, key: usize, is_written: bool) {
        let (server, state) = (&self.server, &mut self.trace.keys[key]);
        let entry = server.peek(state.db, &state.name).map(|id| server.dbs()[state.db].entry(id));
        let stored = entry.filter(|entry| !entry.is_dead(server.now_ms())).map(|entry| stored(entry, server.version()));
        let deadline_of = |stored: &Option<Stored>| stored.as_ref().and_then(|it| it.deadline_ms);
        if deadline_of(&stored) != deadline_of(&state.stored) {
            self.deadlines.extend(deadline_of(&stored).map(|deadline_ms| Reverse((deadline_ms, key))));
        }
        state.is_inferred |= self.is_inferring;
        self.trace.change(key, server.now_us(), stored, is_written);
    }

    fn note_every_key(&mut self) {
        for db in 0..self.server.dbs().len() {
            let keys = &self.server.dbs()[db];
            let names: Vec<_> = keys.main().ids().map(|id| keys.entry(id).name.clone()).collect();
            names.iter().for_each(|name| _ = self.number(db, name));
        }
        self.server.count_work(self.trace.keys.len() as u64);
        (0..self.trace.keys.len()).for_each(|key| self.note(key, false));
    }
}
