//! The application's code: the commands that one request sends, and what it does with their replies.

use super::request::{Request, Step};
use super::watch::Leg;
use super::{Guard, Op, Stream, Traffic};
use crate::engine::commands::{self, Command};
use crate::engine::{Bytes, Error, Reply, Server};

const GET: Bytes = Bytes::word("GET");
const SET: Bytes = Bytes::word("SET");
const PX: Bytes = Bytes::word("PX");

/// One visit to the server, with as many commands as need no answer in between.
pub(super) struct Visit<'a> {
    pub server: &'a mut Server,
    pub stream: &'a mut Stream,
    pub ready_us: i64,
    pub has_failed: bool,
}

impl Visit<'_> {
    pub fn call(&mut self, args: &[Bytes]) -> Reply {
        let reply = self.server.serve(self.stream.client, args, self.stream.spec.pipeline as u64, self.ready_us);
        self.note(reply.error());
        reply
    }

    /// The same for GET or SET, with the right number of arguments. Returns whether the reply was nil.
    #[inline(always)]
    fn call_known(&mut self, command: &'static Command, args: &[Bytes]) -> bool {
        let (client, depth) = (self.stream.client, self.stream.spec.pipeline as u64);
        let result = self.server.serve_resolved(client, Ok(command), args, depth, self.ready_us);
        self.note(result.as_ref().err());
        matches!(result, Ok(Reply::Nil))
    }

    fn note(&mut self, error: Option<&Error>) {
        self.has_failed |= error.is_some();
        if let Some(Error::Limit(limit)) = error {
            self.stream.halt(*limit);
        }
    }

    /// When the last reply reaches the client.
    pub fn answered_us(&self) -> i64 {
        self.server.free_at_us() + self.stream.spec.rtt_us - self.stream.spec.rtt_us / 2
    }

    /// The deadline as a client with a wrong clock works it out, if this is one.
    fn deadline_ms(&self, request: &Request) -> Option<Bytes> {
        let spec = &self.stream.spec;
        Some(((self.ready_us - spec.rtt_us / 2 + spec.skew_us?) / 1000 + request.ttl_ms).max(1).into())
    }

    /// Returns whether it missed.
    fn read(&mut self, key: Bytes, request: &Request) -> bool {
        if self.stream.spec.op != Op::Session {
            return self.get(key);
        }
        let (form, time) = self.deadline_ms(request).map_or(("PX", request.ttl_ms.into()), |time| ("PXAT", time));
        matches!(self.call(&["GETEX".into(), key, form.into(), time]), Reply::Nil)
    }

    fn write(&mut self, key: Bytes, request: &Request) {
        let values = &self.stream.spec.values;
        if values.fields > 0 {
            let args = values.hash_write(&key, 0..values.fields, Some(request.ttl_ms).filter(|&ms| ms > 0));
            return drop(self.call(&args));
        }
        let Some(deadline_ms) = self.deadline_ms(request) else { return self.set(key, request.ttl_ms) };
        self.set(key.clone(), 0);
        self.call(&["PEXPIREAT".into(), key, deadline_ms]);
    }

    /// Returns whether it missed.
    #[inline(never)]
    pub fn get(&mut self, key: Bytes) -> bool {
        self.call_known(commands::GET, &[GET, key])
    }

    /// `ttl_ms` is 0 for none.
    #[inline(never)]
    pub fn set(&mut self, key: Bytes, ttl_ms: i64) {
        let value = self.stream.spec.values.value(&key);
        if ttl_ms > 0 {
            self.call_known(commands::SET, &[SET, key, value, PX, ttl_ms.into()]);
        } else {
            self.call_known(commands::SET, &[SET, key, value]);
        }
    }

    fn is_near_its_end(&mut self, key: Bytes, origin_us: i64) -> bool {
        let spec = &self.stream.spec;
        let fifth_us = spec.values.ttl_ms.map_or(0, |(least_ms, _)| least_ms * 1000 / 5);
        let ahead_ms = spec.ahead_us.unwrap_or(fifth_us + origin_us) / 1000;
        matches!(self.call(&["PTTL".into(), key]), Reply::Integer(left_ms) if (0..=ahead_ms).contains(&left_ms))
    }

    fn lock(&mut self, lock: Bytes, token: Bytes) -> Reply {
        let lease_ms = self.stream.spec.lease_us / 1000;
        self.call(&[SET, lock, token, "NX".into(), PX, lease_ms.into()])
    }

    /// The lease may have run out and the lock passed to another. Nothing comes between these two, as in a script.
    fn unlock(&mut self, lock: Bytes, token: Bytes) {
        if matches!(self.call(&[GET, lock.clone()]), Reply::Bulk(holder) if holder == token) {
            self.call(&["DEL".into(), lock]);
        }
    }
}

enum Next {
    Send(Step),
    Wait,
    AskOrigin,
    /// The client has its answer, and a refresh goes on without it.
    Refresh,
    Done,
}

impl Traffic {
    /// Runs the step of a request whose turn on the main thread has come.
    pub(super) fn serve(&mut self, mut request: Request, server: &mut Server) {
        let index = self.index_of(request.client);
        let (stream, totals) = (&mut self.streams[index], &mut self.totals);
        let (op, guard, retry_us) = (stream.spec.op, stream.spec.guard, stream.spec.retry_us);
        let key = stream.key_of(&request);
        let mut visit = Visit { server, stream, ready_us: request.at_us, has_failed: false };
        let next = match request.step {
            Step::Read | Step::ReadAgain => {
                let is_miss = visit.read(key.clone(), &request);
                if request.step == Step::Read {
                    totals.count_read(is_miss, visit.has_failed);
                    request.has_missed = is_miss;
                }
                match (is_miss, op, guard) {
                    (true, Op::Session, _) => Next::Send(Step::Write),
                    (true, Op::CacheAside, Guard::Mutex) => Next::Send(Step::Lock),
                    (true, Op::CacheAside, _) => Next::AskOrigin,
                    (false, _, Guard::Refresh) if visit.is_near_its_end(key, self.origin.latency_us) => Next::Refresh,
                    _ => Next::Done,
                }
            }
            Step::Lock => {
                let is_taken = matches!(visit.lock(key, request.serial.into()), Reply::Nil);
                request.holds_lock = !is_taken && !visit.has_failed;
                match (request.is_awaited, is_taken) {
                    (true, true) => Next::Wait,
                    (false, _) if !request.holds_lock => Next::Done,
                    // A client that is refused a lock for lack of memory still needs its answer.
                    _ => Next::AskOrigin,
                }
            }
            Step::Write => {
                visit.write(key, &request);
                Next::Done
            }
            Step::Unlock => {
                visit.unlock(key, request.serial.into());
                request.holds_lock = false;
                Next::Done
            }
        };
        let at_us = visit.answered_us();
        totals.errors += u64::from(visit.has_failed && !request.has_failed);
        request.has_failed |= visit.has_failed;
        match next {
            Next::Send(step) => self.send(request, step, at_us),
            Next::Wait => self.send(request, Step::ReadAgain, self.deadline_us(&request).min(at_us + retry_us)),
            Next::AskOrigin => self.ask_origin(request, at_us),
            Next::Refresh => {
                self.answer(&mut request, at_us);
                self.send(request, Step::Lock, at_us);
            }
            Next::Done => {
                self.answer(&mut request, at_us);
                self.release(request, at_us);
            }
        }
    }

    pub(super) fn deadline_us(&self, request: &Request) -> i64 {
        request.sent_us + self.streams[self.index_of(request.client)].spec.timeout_us
    }

    pub(super) fn send(&mut self, request: Request, step: Step, at_us: i64) {
        let one_way_us = self.streams[self.index_of(request.client)].spec.rtt_us / 2;
        self.commands.push(Request { at_us: at_us + one_way_us, step, ..request });
    }

    fn answer(&mut self, request: &mut Request, at_us: i64) {
        if std::mem::take(&mut request.is_awaited) {
            let timeout_us = self.deadline_us(request) - request.sent_us;
            let latency_us = self.totals.count_answer(at_us - request.sent_us, timeout_us);
            self.slowest_since_reset_us = self.slowest_since_reset_us.max(latency_us);
            self.watch.0.answered_after(latency_us);
            if at_us - request.sent_us <= timeout_us {
                self.note_leg(
                    if request.has_missed || request.has_failed { Leg::Missed } else { Leg::Served },
                    request,
                    at_us,
                );
            }
        }
    }

    pub(super) fn time_out(&mut self, request: &mut Request) {
        self.answer(request, super::NEVER);
    }

    /// Ends a request, once it has given back any lock.
    pub(super) fn release(&mut self, request: Request, at_us: i64) {
        if request.holds_lock {
            return self.send(request, Step::Unlock, at_us);
        }
        let index = self.index_of(request.client);
        self.streams[index].in_flight -= 1;
    }
}
