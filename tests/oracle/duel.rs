//! One command at a time to both servers, followed by a look at the keys that it touched.
//!
//! Real time passes for Redis, by any amount on a busy machine, so no comparison has a tolerance. The test notes the
//! clock before and after each request, and the engine must match exactly at some millisecond between the two.

use crate::redis::{Frame, Words, typed, words};
use crate::rules::{Rule, has, name, rule};
use crate::sides::{INSPECTOR, LISTENER, Model, Real, SUBSCRIBER, Side, timed_fields};
use keyspace_lab::engine::commands;
use keyspace_lab::engine::keyspace::value::Value;
use keyspace_lab::engine::{Bytes, Version};
use std::collections::BTreeSet;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// A deadline this close is waited out before anything looks at the key.
const WAIT_MAX_MS: i64 = 5;
/// One that is further off, but nearer than this, might or might not pass during the run.
const SAFELY_FAR_MS: i64 = 3_600_000;
const MEMORY_MAX_BYTES: u64 = 4 << 20;
/// Marks the end of what a listening connection has been sent.
const MARK: &str = "end-of-step";

#[derive(Clone)]
pub struct Step {
    pub connection: usize,
    pub request: Words,
}

pub enum Verdict {
    /// Both gave this reply.
    Agreed(Frame),
    /// Not sent, because no exact answer can be expected.
    Skipped,
}

/// All that is sent for one step. It is the same for both servers.
struct Plan<'a> {
    step: &'a Step,
    rule: Rule,
    wait_ms: i64,
    probes: Vec<(Words, Rule)>,
    syncs_subscriber: bool,
}

#[derive(Default)]
struct Observed {
    /// The step's, unless the subscriber sent it, then those of the probes.
    replies: Vec<Frame>,
    notifications: Vec<Frame>,
    subscriber_frames: Vec<Frame>,
}

pub struct Duel {
    real: Real,
    model: Model,
    queues: [Vec<Words>; 2],
}

fn now_ms() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64
}

/// Redis 8.8 stops evicting when a sample happens to be empty, so chance decides how many keys are left.
fn may_evict_by_luck(model: &Model) -> bool {
    let (server, policy) = (&model.server, model.server.config().maxmemory_policy);
    let has_candidates = server.dbs().iter().any(|db| !db.candidates(policy).is_empty());
    server.version().gives_up_on_empty_sample()
        && server.bytes_over_limit() > 0
        && policy.ranking().is_some()
        && has_candidates
}

fn read_to_mark(side: &mut dyn Side, connection: usize) -> Vec<Frame> {
    let is_mark = |frame: &Frame| frame.items().last().is_some_and(|last| last.text() == MARK);
    std::iter::from_fn(|| side.read(connection)).take_while(|frame| !is_mark(frame)).collect()
}

impl Plan<'_> {
    fn act(&self, side: &mut dyn Side) -> Observed {
        let Step { connection, request } = self.step;
        side.send(*connection, std::slice::from_ref(request));
        if *connection != SUBSCRIBER {
            return Observed { replies: side.read(*connection).into_iter().collect(), ..Observed::default() };
        }
        side.send(SUBSCRIBER, &[words(&format!("ping {MARK}"))]);
        Observed { subscriber_frames: read_to_mark(side, SUBSCRIBER), ..Observed::default() }
    }

    fn inspect(&self, side: &mut dyn Side, mut observed: Observed) -> Observed {
        side.send(INSPECTOR, &self.probes.iter().map(|(request, _)| request.clone()).collect::<Vec<_>>());
        observed.replies.extend(self.probes.iter().filter_map(|_| side.read(INSPECTOR)));
        observed.notifications = read_to_mark(side, LISTENER);
        if self.syncs_subscriber {
            side.send(SUBSCRIBER, &[words(&format!("ping {MARK}"))]);
            observed.subscriber_frames.extend(read_to_mark(side, SUBSCRIBER));
        }
        self.settle(observed)
    }

    /// Puts what comes in a hash table's order into one order, and drops MONITOR's time and address.
    fn settle(&self, mut observed: Observed) -> Observed {
        let walks_keys = matches!(name(&self.step.request), "scan" | "randomkey");
        let is_eviction = |frame: &Frame| frame.items().iter().any(|part| part.text().ends_with("evicted"));
        for run in observed.notifications.chunk_by_mut(|a, b| walks_keys || (is_eviction(a) && is_eviction(b))) {
            run.sort();
        }
        let is_unsubscription = |kind: &Frame| kind.text().ends_with("unsubscribe");
        for frame in &mut observed.subscriber_frames {
            match frame {
                Frame::Status(line) if line.contains("] ") => {
                    let parts: Vec<_> = line.splitn(4, ' ').collect();
                    *line = format!("{} {}", parts[1], parts[3]);
                }
                _ if self.step.request.len() == 1 && frame.items().first().is_some_and(is_unsubscription) => {
                    let has_name = !frame.items()[1].items().is_empty();
                    *frame = Frame::Array(vec![
                        frame.items()[0].clone(),
                        Frame::Integer(has_name.into()),
                        frame.items()[2].clone(),
                    ]);
                }
                _ => {}
            }
        }
        observed
    }

    fn difference(&self, real: &Observed, ours: &Observed) -> Option<String> {
        let own = (self.step.connection != SUBSCRIBER).then_some((&self.step.request, &self.rule));
        let requests = own.into_iter().chain(self.probes.iter().map(|(request, rule)| (request, rule)));
        for ((request, rule), (real, ours)) in requests.zip(real.replies.iter().zip(&ours.replies)) {
            if !rule.holds(real, ours) {
                return Some(format!("{}\n  Redis: {real:?}\n  here:  {ours:?}", typed(request)));
            }
        }
        let heard = [
            ("notifications", &real.notifications, &ours.notifications),
            ("the subscriber", &real.subscriber_frames, &ours.subscriber_frames),
        ];
        let (what, real, ours) = heard.into_iter().find(|(_, real, ours)| real != ours)?;
        Some(format!("{what}\n  Redis: {real:?}\n  here:  {ours:?}"))
    }
}

impl Duel {
    pub fn start(version: Version) -> Self {
        let (mut real, mut model) = (Real::start(version), Model::of_version(version, now_ms()));
        // Nothing may happen in the background or by chance: no expiry cycle, no time limit on eviction, no LFU dice.
        let settings = "maxmemory-eviction-tenacity 100 lfu-log-factor 0 lfu-decay-time 0 notify-keyspace-events KEAmn";
        for (connection, line) in [
            (INSPECTOR, "config resetstat"),
            (INSPECTOR, "debug set-active-expire 0"),
            (INSPECTOR, &format!("config set {settings}")),
            (LISTENER, "psubscribe __key*"),
        ] {
            for side in [&mut real as &mut dyn Side, &mut model] {
                side.send(connection, &[words(line)]);
                assert!(!matches!(side.read(connection), None | Some(Frame::Error(_))), "{line}");
            }
        }
        Self { real, model, queues: Default::default() }
    }

    pub fn step(&mut self, step: &Step) -> Result<Verdict, String> {
        if self.is_unpredictable(step) {
            return Ok(Verdict::Skipped);
        }
        // A trial on the engine shows which keys are worth a look, and keeps what it declines away from Redis.
        let (earliest_ms, mut trial) = (now_ms(), self.model.clone());
        trial.server.set_clock(earliest_ms * 1000);
        let mut plan =
            Plan { step, rule: self.rule_for(step), wait_ms: 0, probes: Vec::new(), syncs_subscriber: false };
        let tried = plan.act(&mut trial);
        let soon = trial.deadlines_ms().into_iter().map(|ms| ms.saturating_sub(earliest_ms));
        plan.wait_ms = soon.filter(|left| (0..SAFELY_FAR_MS).contains(left)).max().map_or(0, |left| left + 1);
        if trial.declined
            || may_evict_by_luck(&trial)
            || plan.wait_ms > WAIT_MAX_MS
            || trial.server.used_memory() > MEMORY_MAX_BYTES
        {
            if name(&step.request) == "exec" {
                self.step(&Step { request: words("discard"), ..*step })?;
            }
            return Ok(Verdict::Skipped);
        }
        trial.server.set_clock((earliest_ms + plan.wait_ms) * 1000);
        plan.probes = self.probes(step, &mut trial);
        plan.syncs_subscriber = trial.is_listening(SUBSCRIBER);

        let real = plan.act(&mut self.real);
        let latest_ms = now_ms();
        while now_ms() < latest_ms + plan.wait_ms {
            std::thread::sleep(Duration::from_micros(250));
        }
        let real = plan.inspect(&mut self.real, real);

        let mut difference = plan.difference(&real, &plan.inspect(&mut trial, tried));
        for instant_ms in earliest_ms + 1..=latest_ms {
            if difference.is_none() {
                break;
            }
            trial = self.model.clone();
            trial.server.set_clock(instant_ms * 1000);
            let ours = plan.act(&mut trial);
            trial.server.set_clock((instant_ms + plan.wait_ms) * 1000);
            difference = plan.difference(&real, &plan.inspect(&mut trial, ours));
        }
        if let Some(difference) = difference {
            return Err(difference);
        }
        let reply =
            real.subscriber_frames.first().filter(|_| step.connection == SUBSCRIBER).unwrap_or(&real.replies[0]);
        self.adopt(trial, step, reply);
        Ok(Verdict::Agreed(reply.clone()))
    }

    fn adopt(&mut self, model: Model, step: &Step, reply: &Frame) {
        self.model = model;
        self.model.server.drain_journal().count();
        if let Some(queue) = self.queues.get_mut(step.connection) {
            if !self.model.is_in_transaction(step.connection) {
                queue.clear();
            } else if reply.text() == "QUEUED" {
                queue.push(step.request.clone());
            }
        }
        if !self.model.is_open(step.connection) {
            self.model.reconnect(step.connection);
            self.real.reconnect(step.connection);
            // Redis has not accepted the connection until it answers on it.
            for side in [&mut self.real as &mut dyn Side, &mut self.model] {
                side.send(step.connection, &[words("ping")]);
                side.read(step.connection);
            }
        }
    }

    /// Reads every key whole, and the counters.
    pub fn finish(&mut self) -> Result<(), String> {
        let mut requests = vec![words("reset"), words("info")];
        for (db, entry) in self.model.entries() {
            let (command, options) = match entry.value().type_name() {
                "string" => ("get", vec![]),
                "list" => ("lrange", words("0 -1")),
                "hash" => ("hgetall", vec![]),
                "set" => ("smembers", vec![]),
                _ => ("zrange", words("0 -1 withscores")),
            };
            requests.extend([
                words(&format!("select {db}")),
                [words(command), vec![entry.name.to_vec()], options].concat(),
            ]);
        }
        requests.into_iter().try_for_each(|request| self.step(&Step { connection: 0, request }).map(drop))
    }

    fn rule_for(&self, Step { connection, request }: &Step) -> Rule {
        match self.queues.get(*connection) {
            Some(queue) if name(request) == "exec" => {
                Rule::Each(queue.iter().map(|queued| rule(self.model.server.version(), queued, None)).collect())
            }
            _ => {
                rule(self.model.server.version(), request, Some((&self.model, *connection, self.model.db(*connection))))
            }
        }
    }

    fn value(&self, step: &Step, key: &[u8]) -> Option<&Value> {
        self.model.entry(self.model.db(step.connection), key).map(|entry| entry.value())
    }

    fn is_unpredictable(&self, step: &Step) -> bool {
        let name = name(&step.request);
        let has_bad_digest = |pair: &[Vec<u8>]| pair[0].to_ascii_lowercase().starts_with(b"ifd") && pair[1].len() != 16;
        // Redis 8.8 answers this twice: with the old value, and then with the error.
        if name == "set" && has(&step.request, "get") && step.request.windows(2).any(has_bad_digest) {
            return true;
        }
        // Valkey takes a key of this name for the keyword.
        if matches!(name, "hgetex" | "hsetex") && step.request.get(1).is_some_and(|key| key == b"fields") {
            return true;
        }
        // Valkey's copy of a hash of only dead fields is an empty hash, which no other command can make.
        if name == "copy" && self.model.server.version() == Version::Valkey91 {
            let source = step.request.get(1).and_then(|key| self.value(step, key)?.as_members());
            if source.is_some_and(|hash| hash.dead_len(now_ms()) == hash.len()) {
                return true;
            }
        }
        let by_name = name.contains("lex") || has(&step.request, "bylex");
        if self.model.is_in_transaction(step.connection) {
            // What these leave to chance is cleared up after them, and there is no room for that inside EXEC.
            let by_chance = name.contains("rand") || name.ends_with("scan") || name == "spop";
            // Redis leaves a failed login's error out of EXEC's reply, which then never ends.
            return by_name || by_chance || name == "script|flush" || stores_a_set(name) || has(&step.request, "auth");
        }
        // Redis gives no reply at all to a second MONITOR.
        if name == "monitor" {
            return self.model.server.clients().all().iter().any(|client| client.is_monitor);
        }
        // Redis leaves a range by name unspecified unless all the scores are equal.
        by_name
            && step.request.iter().skip(1).take(2).any(|key| match self.value(step, key) {
                Some(Value::Members(members)) if members.kind().name() == "zset" => {
                    members.ids().windows(2).any(|pair| members[pair[0]].score != members[pair[1]].score)
                }
                _ => false,
            })
    }

    fn probes(&self, step: &Step, after: &mut Model) -> Vec<(Words, Rule)> {
        let (name, db) = (name(&step.request), self.model.db(step.connection));
        let args: Vec<_> = step.request.iter().map(|word| Bytes::new(word)).collect();
        let mut keys: BTreeSet<_> =
            after.server.drain_journal().map(|change| (change.db, change.key.to_vec())).collect();
        if let Ok(command) = commands::resolve(&args) {
            keys.extend(command.keys(&args).map(|key| (db, key.to_vec())));
        }
        if matches!(name, "exec" | "swapdb") {
            keys.extend(after.entries().map(|(db, entry)| (db, entry.name.to_vec())));
        }

        let with_key = |command: &str, key: &[u8]| [words(command), vec![key.to_vec()]].concat();
        let mut probes = Vec::new();
        let mut exactly = |line: &str| probes.push((words(line), Rule::Exact));
        exactly(&format!("select {db}"));
        if matches!(name, "scan" | "randomkey") {
            // Which dead keys they met, and how many live ones, was chance. A full pass deletes the rest.
            probes.push((words("scan 0 count 100000"), Rule::Scan { pool: Frame::Nil, width: 1, from_start: true }));
            if has(&step.request, "type") && !step.request.starts_with(&words("scan 0 count 100000")) {
                probes.push((words("config resetstat"), Rule::Exact));
            }
        } else if name == "script|flush" && after.server.version() == Version::Valkey91 {
            // Its Lua module starts again, and asks the server a question of its own.
            probes.push((words("config resetstat"), Rule::Exact));
        } else if self.leaves_a_key_to_chance(step, after) {
            let key = &step.request[1];
            probes.push(if name == "spop" {
                (with_key("scard", key), Rule::Exact)
            } else {
                (with_key("smembers", key), Rule::Unordered(1))
            });
            probes.push((with_key("del", key), Rule::Exact));
        }
        let mut selected = db;
        for (db, key) in keys {
            if std::mem::replace(&mut selected, db) != db {
                probes.push((words(&format!("select {db}")), Rule::Exact));
            }
            let mut commands = vec!["memory usage"];
            // The others would delete a dead key.
            if after.entry(db, &key).is_some_and(|entry| !entry.is_dead(after.server.now_ms())) {
                commands.extend(["debug digest-value", "object encoding", "object refcount", "pexpiretime"]);
                commands.extend(after.server.config().maxmemory_policy.is_lfu().then_some("object freq"));
            }
            for request in commands.into_iter().map(|command| with_key(command, &key)) {
                let rule = rule(self.model.server.version(), &request, Some((after, INSPECTOR, db)));
                probes.push((request, rule));
            }
            let live = after.entry(db, &key).filter(|entry| !entry.is_dead(after.server.now_ms()));
            if let fields @ [_, ..] = &live.map(timed_fields).unwrap_or_default()[..] {
                let names = fields.iter().map(|(name, _)| name.clone()).collect();
                let request = [with_key("hpexpiretime", &key), words(&format!("fields {}", fields.len())), names];
                probes.push((request.concat(), Rule::Exact));
            }
        }
        probes.push((words(&format!("publish __key {MARK}")), Rule::Exact));
        probes
    }

    /// SPOP leaves a random remainder, and a small set built from a hash table's members keeps their random order.
    fn leaves_a_key_to_chance(&self, step: &Step, after: &Model) -> bool {
        let (name, [_, key, sources @ ..]) = (name(&step.request), &step.request[..]) else { return false };
        let Some(result) = after.entry(self.model.db(step.connection), key).map(|entry| entry.value()) else {
            return false;
        };
        let is_small =
            result.encoding() != "intset" && result.length() as u64 <= after.server.config().set_max_listpack_entries;
        let is_table = |key: &Vec<u8>| self.value(step, key).is_some_and(|value| value.encoding() == "hashtable");
        result.type_name() == "set"
            && (name == "spop" || (stores_a_set(name) && is_small && sources.iter().any(is_table)))
    }
}

fn stores_a_set(name: &str) -> bool {
    name.starts_with('s') && name.ends_with("store")
}
