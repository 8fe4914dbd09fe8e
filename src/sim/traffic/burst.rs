//! Serving one stream's requests back to back, for as long as the event loop would choose nothing else.
//!
//! It is only a shortcut. The world ends up as if the loop had come round for each request.

use super::app::Visit;
use super::watch::{HOLD_US, Leg};
use super::{EVENT_WORK, Guard, Op, Stream, Traffic};
use crate::engine::Server;
use crate::engine::basics::limits::Limit;
use crate::sim::World;

/// The journal is emptied only afterwards, and should stay in the cache.
const MOST_REQUESTS: u32 = 512;

impl Stream {
    /// Whether a request is over with its one command.
    fn is_plain(&self) -> bool {
        let spec = &self.spec;
        matches!(spec.op, Op::Get | Op::Set)
            && spec.guard == Guard::None
            && spec.each.is_none()
            && spec.skew_us.is_none()
            && spec.values.fields == 0
    }
}

impl Traffic {
    /// The first instant at which anything but that stream may want the thread.
    fn rival_us(&self, index: usize) -> i64 {
        let mut rival_us = self.next_at_origin_us();
        for (other, stream) in self.streams.iter().enumerate() {
            if other != index {
                rival_us = rival_us.min(stream.ready_us());
            }
        }
        self.commands.first().map_or(rival_us, |request| rival_us.min(request.at_us))
    }

    /// Serves the requests that begin before `end_us`, until the server's work reaches `pause_at_work`.
    fn burst(&mut self, index: usize, server: &mut Server, end_us: i64, pause_at_work: u64) {
        let event_work = EVENT_WORK + self.streams.len() as u64 / 2;
        let (stream, totals) = (&mut self.streams[index], &mut self.totals);
        for _ in 0..MOST_REQUESTS {
            let (ready_us, sent_us) = (stream.ready_us(), stream.arrivals.next_us());
            let at_us = ready_us.max(server.free_at_us()).max(server.now_us());
            if at_us >= end_us || at_us > ready_us + stream.patience_us || server.work() >= pause_at_work {
                break;
            }
            // Whatever has held the thread is seen by the world before the next request hides it.
            if server.wants_attention() || server.free_at_us() - server.now_us() >= HOLD_US {
                break;
            }
            server.set_clock(at_us);
            server.count_work(event_work);
            self.turns[0] = self.turns[0].saturating_sub(1);
            stream.warm_next_keys(server);
            let is_followed = stream.arrivals.is_next_followed(self.stride);
            let key = stream.spec.values.name(stream.arrivals.take(&stream.spec));
            let ttl_ms = stream.spec.values.draw_ttl_ms(&mut stream.ttls).unwrap_or(0);
            let mut visit = Visit { server, stream, ready_us, has_failed: false };
            let mut is_miss = false;
            if visit.stream.spec.op == Op::Get {
                is_miss = visit.get(key);
                totals.count_read(is_miss, visit.has_failed);
            } else {
                visit.set(key, ttl_ms);
            }
            totals.requests += 1;
            totals.errors += u64::from(visit.has_failed);
            let (answered_us, has_failed) = (visit.answered_us(), visit.has_failed);
            let latency_us = totals.count_answer(answered_us - sent_us, stream.spec.timeout_us);
            self.slowest_since_reset_us = self.slowest_since_reset_us.max(latency_us);
            self.watch.0.answered_after(latency_us);
            if is_followed && answered_us - sent_us <= stream.spec.timeout_us {
                let leg = if is_miss || has_failed { Leg::Missed } else { Leg::Served };
                self.watch.0.follow(leg, answered_us, totals.requests as i64);
            }
        }
    }
}

impl World {
    /// Follows a request of the stream at `index` with as many more as nothing comes between, up to `until_us`.
    #[inline(never)]
    pub(in crate::sim) fn continue_stream(&mut self, index: usize, until_us: i64, pause_at_work: u64) {
        let (next_reading_us, traffic) = (self.next_reading_us(), &mut self.traffic);
        let [server] = &mut self.servers[..] else { return };
        if !server.takes_shortcuts()
            || !traffic.streams.get(index).is_some_and(Stream::is_plain)
            || Limit::InFlight.check(traffic.in_flight()).is_err()
        {
            return;
        }
        let end_us = traffic.rival_us(index).min(server.next_timer_us()).min(next_reading_us).min(until_us + 1);
        let requests = traffic.totals.requests;
        traffic.burst(index, server, end_us, pause_at_work.saturating_sub(self.earlier_work.work()));
        if traffic.totals.requests > requests {
            self.now_us = server.now_us();
            self.retire_streams();
            self.collect_changes(0);
        }
    }
}
