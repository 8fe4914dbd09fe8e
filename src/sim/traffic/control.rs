//! The world's side of traffic: starting it, stopping it and asking about it.

use super::arrivals::Arrivals;
use super::each::Walk;
use super::{Event, NEVER, Op, Pattern, REQUEST_WORK, Stream, StreamSpec, Totals};
use crate::engine::basics::cost::slowest_plain_command_us;
use crate::engine::basics::limits::Limit;
use crate::engine::basics::random::Seed;
use crate::engine::{Bytes, Error};
use crate::sim::{CONSOLE, World};

/// No key takes less of `maxmemory`.
const SMALLEST_KEY_BYTES: u64 = 40;

impl World {
    /// Since the run began. `LAB STATS RESET` does not touch them.
    pub fn totals(&self) -> &Totals {
        &self.traffic.totals
    }

    /// The queries that wait for the origin to have room.
    pub fn origin_queue(&self) -> u64 {
        let origin = &self.traffic.origin;
        (origin.running.len() + origin.waiting.len()).saturating_sub(origin.capacity).min(origin.waiting.len())
    }

    /// The most that the origin can answer. One that takes no time has no such limit.
    pub fn origin_queries_per_second(&self) -> Option<f64> {
        let origin = &self.traffic.origin;
        (origin.latency_us > 0).then(|| origin.capacity as f64 * 1e6 / origin.latency_us as f64)
    }

    /// Oldest first, with those that have been stopped but still have requests under way.
    pub fn streams(&self) -> &[Stream] {
        &self.traffic.streams
    }

    pub(crate) fn set_origin(&mut self, latency_us: Option<i64>, capacity: Option<u64>) {
        let origin = &mut self.traffic.origin;
        origin.latency_us = latency_us.unwrap_or(origin.latency_us);
        origin.capacity = capacity.unwrap_or(origin.capacity);
        self.traffic.start_queries(self.now_us());
    }

    /// Starts a stream in the console's database, in place of any of that name. An EACH replaces none.
    #[inline(never)]
    pub(crate) fn start_stream(&mut self, name: &str, spec: &StreamSpec) -> Result<(), Error> {
        let (mut name, now_us, db) = (name.to_owned(), self.now_us(), self.db_index());
        let reader = spec.reader.as_ref().map_or(Ok(self.node), |name| self.node_named(name))?;
        let mut home = if spec.reader.is_some() { reader } else { self.node };
        while let Some(master) = self.master_of(home).filter(|_| spec.reader.is_some()) {
            home = master;
        }
        let is_taken = self.streams().iter().any(|stream| stream.name == name && stream.is_running());
        if spec.each.is_some() && is_taken {
            name = format!("{name}-{}", self.newest_client() + 1);
        }
        // A stream that is replaced gives up its place at once, unless it has requests under way.
        let makes_way = |stream: &Stream| {
            stream.name == name && stream.in_flight == 0 && stream.ready_us() > now_us + stream.spec.rtt_us / 2
        };
        Limit::Streams.check(self.streams().len() as u64 + u64::from(!self.streams().iter().any(makes_way)))?;
        if is_taken && spec.each.is_none() {
            self.stop_stream(&name)?;
        }
        // The time is part of the seed, or a replaced stream would ask for the same keys all over again.
        let seed = Seed(self.traffic.seed.0 ^ now_us as u64).child(&name);
        let mut walk = Walk::default();
        walk.ready_us = now_us + spec.rtt_us / 2;
        let client = self.newest_client() + 1;
        self.last_client = client;
        let stream = Stream {
            client,
            db,
            home,
            reader,
            name,
            spec: spec.clone(),
            lock_prefix: [b"lock:", &spec.values.prefix[..]].concat().into(),
            patience_us: (spec.timeout_us - spec.rtt_us - slowest_plain_command_us(spec.pipeline as u64)).max(0),
            arrivals: Arrivals::new(spec, now_us, seed.generator("keys")),
            ttls: seed.generator("ttls"),
            walk,
            in_flight: 0,
            is_stopped: false,
            halted_at: None,
            has_complained: false,
        };
        self.traffic.streams.push(stream);
        self.traffic.choose_stride();
        self.traffic.watch.0.stream_started(spec.each.as_ref().map(|_| spec.pipeline), now_us);
        self.connect_streams();
        self.retire_streams();
        Ok(())
    }

    pub(crate) fn stop_stream(&mut self, name: &str) -> Result<(), Error> {
        let now_us = self.now_us();
        let stream = self.traffic.streams.iter_mut().find(|stream| stream.name == name && stream.is_running());
        stream.ok_or_else(|| Error::Said(format!("no running traffic is named '{name}'")))?.stop(now_us);
        self.retire_streams();
        Ok(())
    }

    #[inline(never)]
    pub(in crate::sim) fn run_traffic(&mut self, at_us: i64, event: Event, node: usize) {
        let now_us = self.now_us();
        self.servers[node].set_clock(now_us);
        match event {
            Event::Route(new_from) => self.route_request(new_from),
            Event::Resume => self.resume_request(node, at_us),
            _ => self.traffic.run(at_us, event, &mut self.servers[node]),
        }
        self.retire_streams();
    }

    /// Disconnects the streams that have nothing left to do.
    pub(super) fn retire_streams(&mut self) {
        if self.streams().iter().any(|stream| stream.is_stopped || stream.ready_us() >= NEVER) {
            self.retire_ended_streams();
        }
    }

    fn retire_ended_streams(&mut self) {
        let is_over = |stream: &Stream| stream.in_flight == 0 && stream.ready_us() >= NEVER;
        for stream in &mut self.traffic.streams {
            if let Some(limit) = stream.halted_at.filter(|_| !stream.has_complained) {
                let text = format!("traffic '{}' stopped at Keyspace Lab's limit of {limit}", stream.name);
                self.mail.show(CONSOLE, Error::Said(text).into());
                stream.has_complained = true;
            }
        }
        while let Some(index) = self.streams().iter().position(is_over) {
            let client = self.traffic.streams.remove(index).client;
            self.traffic.choose_stride();
            for node in 0..self.servers.len() {
                self.servers[node].disconnect(client);
                self.collect_deliveries(node);
            }
        }
    }

    pub(crate) fn reset_stats(&mut self) {
        (self.traffic.at_reset, self.traffic.slowest_since_reset_us) = (self.totals().clone(), 0);
    }

    /// `LAB STATS`.
    pub fn stats_text(&self) -> String {
        let (now, then, slowest_us) = (self.totals(), &self.traffic.at_reset, self.traffic.slowest_since_reset_us);
        let mut dead_keys = 0;
        for db in self.server().dbs() {
            dead_keys += u64::from(db.dead_keys(self.now_ms()));
        }
        let mut text = String::new();
        for (name, value) in &[
            ("dead_keys", dead_keys),
            ("requests", now.requests - then.requests),
            ("hits", now.hits - then.hits),
            ("misses", now.misses - then.misses),
            ("errors", now.errors - then.errors),
            ("timeouts", now.timeouts - then.timeouts),
            ("origin_queries", now.origin_queries - then.origin_queries),
            ("latency_p99_us", now.latency.since(&then.latency).percentile_us(99).min(slowest_us)),
            ("latency_max_us", slowest_us),
            ("origin_queue", self.origin_queue()),
        ] {
            text += &format!("{name}:{value}\n");
        }
        if self.servers.len() > 1 {
            let (stale, missed) = (now.stale_reads - then.stale_reads, now.false_misses - then.false_misses);
            text += &format!("stale_reads:{stale}\nfalse_misses:{missed}\n");
        }
        text.pop();
        text
    }

    /// A lower bound on the work that the streams bring before `until_us`.
    pub fn least_traffic_work_until(&self, until_us: i64) -> u64 {
        let (mut reads, mut writes, mut new_keys, mut new_bytes) = (0u64, 0u64, 0, 0);
        for Stream { spec, arrivals, .. } in self.streams() {
            let count = arrivals.count_until(spec, until_us - spec.timeout_us - spec.rtt_us).min(Limit::Work.max());
            if spec.each.is_some() {
                continue;
            } else if spec.op == Op::Get {
                reads += count;
                continue;
            }
            writes += count;
            let keys = match (spec.pattern, spec.values.ttl_ms) {
                // Twice the living, to allow for jitter and for the dead.
                (Pattern::Fresh, Some((_, ms))) => (ms as u64).saturating_mul(spec.milli_rate as u64) / 500_000,
                (Pattern::Fresh, None) => count,
                _ => spec.keys as u64,
            };
            new_keys += keys.min(count);
            new_bytes += keys.min(count) * spec.values.prefix.len() as u64;
        }
        // Writers that may be stopped by a limit are not certain to go on.
        let is_capped = (1..Limit::Keys.max() * SMALLEST_KEY_BYTES).contains(&self.server().config().maxmemory);
        let goes_on = is_capped || self.server().ensure_room(new_keys, new_bytes).is_ok();
        (reads + if goes_on { writes } else { 0 }) * REQUEST_WORK
    }

    /// The requests that the streams will send next, EACH's aside: the stream's index, the key and the time. Looking
    /// changes nothing.
    pub fn stream_requests(&self) -> impl Iterator<Item = (usize, Bytes, i64)> {
        self.requests_of(|stream| stream.is_running() && stream.spec.each.is_none())
    }

    fn requests_of(&self, is_wanted: fn(&Stream) -> bool) -> impl Iterator<Item = (usize, Bytes, i64)> {
        let streams = self.streams().iter().enumerate().filter(|(_, stream)| is_wanted(stream));
        let mut sources: Vec<_> = streams.map(|(index, stream)| (index, stream.arrivals.clone())).collect();
        std::iter::from_fn(move || {
            let (index, source) = sources.iter_mut().min_by_key(|(_, source)| source.next_us())?;
            let (spec, at_us) = (&self.streams()[*index].spec, source.next_us());
            (at_us < NEVER).then(|| (*index, spec.values.name(source.take(spec)), at_us))
        })
    }

    /// The keys of the next `count` reads, numbered from 0 in order of first appearance.
    pub fn stream_keys(&self, count: usize) -> Vec<u32> {
        let (mut numbers, mut keys) = (std::collections::BTreeMap::new(), Vec::new());
        for (_, name, _) in self.requests_of(Stream::reads).take(count) {
            let unused = numbers.len() as u32;
            keys.push(*numbers.entry(name.to_vec()).or_insert(unused));
        }
        keys
    }
}
