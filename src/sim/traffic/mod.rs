//! Live clients, and the order in which the one main thread gets to them.
//!
//! Commands are served in order of arrival, whenever the thread is free. As in Redis's loop, the commands that are
//! waiting and the timers that are due take turns, so neither starves the other.

mod app;
mod arrivals;
mod burst;
mod control;
mod each;
mod origin;
mod request;
mod routing;
mod spec;
mod totals;
pub mod watch;

pub use spec::{EachSpec, Guard, Op, Pattern, StreamSpec};
pub use totals::{Histogram, Totals};

use crate::engine::basics::aside::Aside;
use crate::engine::basics::limits::Limit;
use crate::engine::basics::random::{Random, Seed};
use crate::engine::clients::ClientId;
use crate::engine::{Bytes, Server};
use arrivals::Arrivals;
use each::Walk;
use origin::Origin;
use request::{Queue, Request, Step};
use watch::Watch;

/// Later than any clock, with room to add a duration.
const NEVER: i64 = i64::MAX / 2;
/// The most commands that are served while a timer waits. It stands for the number of connections.
const COMMANDS_PER_TURN: u32 = 256;
/// The least work that a request counts for, in the meter's steps, whether it is served or shed.
const REQUEST_WORK: u64 = 28;
const EVENT_WORK: u64 = 4;

/// One client of the server. After it has been stopped it stays until its requests have ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Stream {
    pub name: String,
    pub spec: StreamSpec,
    client: ClientId,
    pub db: usize,
    /// The servers that it writes to and reads from. In a cluster, a key's slot overrules them.
    home: usize,
    reader: usize,
    lock_prefix: Bytes,
    /// A request that has waited this long is shed, because no answer could be back in time.
    patience_us: i64,
    arrivals: Arrivals,
    ttls: Random,
    walk: Walk,
    in_flight: u64,
    is_stopped: bool,
    halted_at: Option<Limit>,
    has_complained: bool,
}

impl Stream {
    pub fn is_running(&self) -> bool {
        !self.is_stopped && self.ready_us() < NEVER
    }

    /// Whether it has reads still to send.
    pub fn reads(&self) -> bool {
        self.is_running() && self.spec.each.is_none() && self.spec.op != Op::Set
    }

    /// When its next new request reaches the server.
    fn ready_us(&self) -> i64 {
        if self.spec.each.is_some() { self.walk.ready_us } else { self.arrivals.next_us() + self.spec.rtt_us / 2 }
    }

    /// When a server that may be paused can begin that request.
    fn start_us(&self, server: &Server) -> i64 {
        let writes = self.spec.each.is_some() || matches!(self.spec.op, Op::Set | Op::Session);
        self.ready_us().max(server.paused_until_us(writes))
    }

    fn shed_us(&self) -> i64 {
        if self.spec.each.is_some() { NEVER } else { self.ready_us() + self.patience_us }
    }

    /// The key of the command that a request sends next.
    fn key_of(&self, request: &Request) -> Bytes {
        let is_about_lock = matches!(request.step, Step::Lock | Step::Unlock);
        if is_about_lock { &self.lock_prefix } else { &self.spec.values.prefix }.numbered(request.key)
    }

    fn warm_next_keys(&self, server: &mut Server) {
        if let Some(keys) = self.arrivals.batch_ahead(&self.spec)
            && let Some(client) = server.clients().get(self.client)
        {
            server.warm_keys(client.db, self.spec.op != Op::Get, keys.map(|key| self.spec.values.name(key)));
        }
    }

    /// Requests that left up to `at_us` are still served.
    fn stop(&mut self, at_us: i64) {
        (self.is_stopped, self.walk.ready_us) = (true, NEVER);
        self.arrivals.end_us = self.arrivals.end_us.min(at_us);
    }

    fn halt(&mut self, limit: Limit) {
        self.stop(-1);
        self.halted_at = Some(limit);
    }
}

#[derive(Clone, Copy)]
pub(super) enum Event {
    /// The next request of the stream at this index.
    Serve(usize),
    Shed(usize),
    /// A later command of a request that has begun.
    Continue,
    Origin,
    /// With several servers: that stream's next request, or else a later command, reaches its server's queue.
    Route(Option<usize>),
    /// The first command in that queue.
    Resume,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Traffic {
    seed: Seed,
    streams: Vec<Stream>,
    /// Requests whose next command is on its way to the server, or waiting there.
    commands: Queue,
    /// With several servers, those that wait are in a queue for each.
    waiting: Vec<Queue>,
    origin: Origin,
    /// For each server, how many more commands go before a timer that is due.
    turns: [u32; Limit::Nodes.max() as usize],
    totals: Totals,
    at_reset: Totals,
    slowest_since_reset_us: u64,
    /// The flow figure follows one request in this many.
    stride: i64,
    watch: Aside<Watch>,
}

impl Traffic {
    pub fn new(seed: Seed) -> Self {
        Self {
            seed,
            streams: Vec::new(),
            commands: Queue::default(),
            origin: Origin::default(),
            waiting: Vec::new(),
            turns: [COMMANDS_PER_TURN; _],
            totals: Totals::default(),
            at_reset: Totals::default(),
            slowest_since_reset_us: 0,
            stride: 1,
            watch: Aside::default(),
        }
    }

    fn index_of(&self, client: ClientId) -> usize {
        self.streams.iter().position(|stream| stream.client == client).unwrap_or(0)
    }

    fn in_flight(&self) -> u64 {
        let waiting: u64 = self.waiting.iter().map(Queue::len).sum();
        waiting + self.commands.len() + self.origin.running.len() + self.origin.waiting.len()
    }

    pub fn real_bytes(&self) -> u64 {
        self.in_flight() * size_of::<Request>() as u64
    }

    /// The next event, with its server and its time, which is in the past only after DEBUG SLEEP.
    pub fn next_event(&self, servers: &[Server]) -> (i64, Event, usize) {
        let [server] = servers else { return self.next_event_among(servers) };
        let continues_us = self.commands.first().map_or(NEVER, |request| request.at_us);
        let mut command = (continues_us.max(server.paused_until_us(true)), Event::Continue);
        let mut other = (self.next_at_origin_us(), Event::Origin);
        for (index, stream) in self.streams.iter().enumerate() {
            let (ready_us, start_us) = (stream.ready_us(), stream.start_us(server));
            if start_us < command.0 {
                command = (start_us, Event::Serve(index));
            }
            if ready_us + stream.patience_us < other.0 && stream.spec.each.is_none() {
                other = (ready_us + stream.patience_us, Event::Shed(index));
            }
        }
        command.0 = command.0.max(server.free_at_us());
        let (at_us, event) = if command.0 <= other.0 { command } else { other };
        (at_us, event, 0)
    }

    /// Whether an event goes before a timer that is due at the same instant.
    pub fn has_the_turn(&self, node: usize) -> bool {
        self.turns[node] > 0
    }

    pub fn after_timer(&mut self, node: usize, server: &Server) {
        self.turns[node] = if server.owes_a_timer() { 0 } else { COMMANDS_PER_TURN };
    }

    fn run(&mut self, at_us: i64, event: Event, server: &mut Server) {
        server.count_work(EVENT_WORK + self.streams.len() as u64 / 2);
        if matches!(event, Event::Serve(_) | Event::Continue) {
            let turn = &mut self.turns[server.role.index];
            *turn = turn.saturating_sub(1);
        }
        let mut request = match event {
            Event::Origin => return self.run_origin(at_us),
            Event::Serve(index) if self.streams[index].spec.each.is_some() => return self.walk(index, server),
            Event::Serve(index) => {
                self.streams[index].warm_next_keys(server);
                self.begin(index)
            }
            Event::Shed(index) => self.begin(index),
            _ => {
                let Some(request) = self.commands.pop() else { return };
                request
            }
        };
        let is_shed = match event {
            Event::Continue => {
                matches!(request.step, Step::ReadAgain | Step::Lock) && at_us >= self.deadline_us(&request)
            }
            _ => matches!(event, Event::Shed(_)),
        };
        if is_shed {
            server.count_work(REQUEST_WORK - EVENT_WORK);
            self.time_out(&mut request);
            return self.release(request, at_us);
        }
        self.serve(request, server);
        if let (Event::Serve(index), Err(limit)) = (event, Limit::InFlight.check(self.in_flight()))
            && self.streams[index].in_flight > 0
        {
            self.streams[index].halt(limit);
        }
    }

    /// Every request draws a key and a TTL, needed or not, so that what becomes of it changes no later one.
    fn begin(&mut self, index: usize) -> Request {
        let stream = &mut self.streams[index];
        self.totals.requests += 1;
        stream.in_flight += 1;
        Request {
            at_us: stream.ready_us(),
            sent_us: stream.arrivals.next_us(),
            serial: self.totals.requests as i64,
            is_followed: stream.arrivals.is_next_followed(self.stride),
            key: stream.arrivals.take(&stream.spec),
            ttl_ms: stream.spec.values.draw_ttl_ms(&mut stream.ttls).unwrap_or(0),
            client: stream.client,
            step: if stream.spec.op == Op::Set { Step::Write } else { Step::Read },
            holds_lock: false,
            is_awaited: true,
            has_missed: false,
            has_failed: false,
        }
    }
}
