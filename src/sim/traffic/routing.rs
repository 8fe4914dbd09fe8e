//! Traffic in a world of several servers.
//!
//! A command whose server depends on its key or its kind joins that server's own queue on arrival, so that a busy
//! server holds up nobody else's requests.

use super::request::{Request, Step};
use super::{Event, NEVER, REQUEST_WORK, Stream, Traffic};
use crate::engine::Server;
use crate::engine::basics::limits::Limit;
use crate::sim::World;
use crate::sim::shipping::Discrepancy;

impl Stream {
    fn is_routed(&self, servers: &[Server]) -> bool {
        let role = &servers[self.home].role;
        self.spec.each.is_none() && (self.reader != self.home || role.is_in_cluster || role.is_replica())
    }
}

impl Traffic {
    /// As `next_event`. Of the commands that a server could begin at one instant, the one that came first does.
    pub(super) fn next_event_among(&self, servers: &[Server]) -> (i64, Event, usize) {
        let (mut first, mut next) = ((self.next_at_origin_us(), NEVER), (Event::Origin, 0));
        let mut offer = |at_us: i64, ready_us: i64, event, node| {
            if (at_us, ready_us) < first {
                (first, next) = ((at_us, ready_us), (event, node));
            }
        };
        if let Some(request) = self.commands.first() {
            offer(request.at_us, 0, Event::Route(None), 0);
        }
        for (node, queue) in self.waiting.iter().enumerate() {
            if let Some(request) = queue.first() {
                let paused_us = servers[node].paused_until_us(request.step != Step::Read);
                offer(request.at_us.max(servers[node].free_at_us()).max(paused_us), request.at_us, Event::Resume, node);
            }
        }
        for (index, stream) in self.streams.iter().enumerate() {
            let (ready_us, home) = (stream.ready_us(), stream.home);
            if stream.is_routed(servers) {
                offer(ready_us, 0, Event::Route(Some(index)), home);
            } else {
                offer(
                    stream.start_us(&servers[home]).max(servers[home].free_at_us()),
                    ready_us,
                    Event::Serve(index),
                    home,
                );
                offer(stream.shed_us(), NEVER, Event::Shed(index), home);
            }
        }
        (first.0, next.0, next.1)
    }
}

impl World {
    /// Sends a stream's new request, or else the next one on its way, to the queue of the server that it is for.
    pub(super) fn route_request(&mut self, new_from: Option<usize>) {
        let traffic = &mut self.traffic;
        let Some(request) = new_from.map(|index| traffic.begin(index)).or_else(|| traffic.commands.pop()) else {
            return;
        };
        let index = traffic.index_of(request.client);
        let stream = &self.traffic.streams[index];
        let key = stream.key_of(&request);
        let node = match request.step {
            Step::Read | Step::ReadAgain if stream.spec.op != super::Op::Session => self.route(stream.reader, &key),
            _ => self.master_for(stream.home, &key),
        };
        self.servers[node].count_work(REQUEST_WORK / 2);
        let traffic = &mut self.traffic;
        while traffic.waiting.len() <= node {
            traffic.waiting.push(Default::default());
        }
        traffic.waiting[node].push(request);
        if let (Some(_), Err(limit)) = (new_from, Limit::InFlight.check(traffic.in_flight())) {
            traffic.streams[index].halt(limit);
        }
    }

    /// The command at the head of a server's queue has its turn.
    pub(super) fn resume_request(&mut self, node: usize, at_us: i64) {
        let Some(mut request) = self.traffic.waiting[node].pop() else { return };
        let stream = &self.traffic.streams[self.traffic.index_of(request.client)];
        if at_us >= self.last_chance_us(stream, &request) {
            self.traffic.time_out(&mut request);
            return self.traffic.release(request, at_us);
        }
        if matches!(request.step, Step::Read | Step::ReadAgain) && self.master_of(node).is_some() {
            let found = self.discrepancy(node, stream.db, &stream.key_of(&request));
            self.traffic.totals.stale_reads += u64::from(found == Some(Discrepancy::Stale));
            self.traffic.totals.false_misses += u64::from(found == Some(Discrepancy::FalseMiss));
        }
        self.traffic.turns[node] = self.traffic.turns[node].saturating_sub(1);
        self.traffic.serve(request, &mut self.servers[node]);
    }

    /// From when a command is shed, by the rules of a lone server.
    fn last_chance_us(&self, stream: &Stream, request: &Request) -> i64 {
        match request.step {
            Step::ReadAgain | Step::Lock => self.traffic.deadline_us(request),
            Step::Write if stream.spec.op != super::Op::Set => NEVER,
            Step::Unlock => NEVER,
            Step::Read | Step::Write => request.at_us + stream.patience_us + 1,
        }
    }

    /// Gives every stream a connection to each server that it may ask and that is up, as a client's pool would.
    pub(in crate::sim) fn connect_streams(&mut self) {
        for stream in &self.traffic.streams {
            for (node, server) in self.servers.iter_mut().enumerate() {
                let may_ask = node == stream.home
                    || node == stream.reader
                    || (server.role.is_in_cluster && stream.spec.each.is_none());
                if may_ask && !server.role.own.is_down && server.clients().get(stream.client).is_none() {
                    server.connect_stream(stream.client, &stream.name, stream.db);
                }
            }
        }
    }
}
