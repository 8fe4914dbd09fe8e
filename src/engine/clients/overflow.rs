//! Closing clients that take too much memory: each by `client-output-buffer-limit`, all by `maxmemory-clients`.

use super::requests::QUERY_BUFFER_BYTES;
use super::{Client, ClientId, Delivery, REPLY_BUFFER_BYTES};
use crate::engine::Server;

/// A connection's own record, without its buffers.
const RECORD_BYTES: u64 = 896;
const BUSY_CLIENT_BYTES: u64 = RECORD_BYTES + QUERY_BUFFER_BYTES + REPLY_BUFFER_BYTES;
/// After this long without a request, cron has freed the query buffer and shrunk an unused reply buffer.
const IDLE_AFTER_US: i64 = 2_000_000;
const SHRUNK_REPLY_BUFFER_BYTES: u64 = 1024;
/// Any lower `maxmemory-clients` would lock everybody out.
const LEAST_BOUND_BYTES: u64 = 128 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overflow {
    HardLimit,
    SoftLimit,
    AllClients,
}

impl Overflow {
    pub fn setting(self) -> &'static str {
        if self == Self::AllClients { "maxmemory-clients" } else { "client-output-buffer-limit" }
    }
}

impl Client {
    /// CLIENT LIST's `tot-mem`. Its fixed buffers are in here, although `used_memory` has them only once.
    pub fn total_bytes(&self, now_us: i64) -> u64 {
        let fixed = match (now_us - self.last_request_us > IDLE_AFTER_US, self.reply_bytes() > 0) {
            (false, _) => BUSY_CLIENT_BYTES,
            (true, true) => RECORD_BYTES + REPLY_BUFFER_BYTES,
            (true, false) => RECORD_BYTES + SHRUNK_REPLY_BUFFER_BYTES,
        };
        fixed + self.reply_bytes() + self.transaction.as_ref().map_or(0, |transaction| transaction.held_bytes)
    }
}

impl Server {
    /// INFO's `mem_clients_normal`.
    pub fn client_bytes(&self) -> u64 {
        self.clients.all().iter().map(|client| client.total_bytes(self.now_us)).sum()
    }

    /// The hard limit, the soft limit and its seconds.
    fn output_limits(&self, client: &Client) -> [u64; 3] {
        if client.is_subscribed() { self.config.buffer_limits.pubsub() } else { self.config.buffer_limits.normal() }
    }

    pub(super) fn enforce_output_limits(&mut self, id: ClientId) {
        let Some(client) = self.clients.get(id) else { return };
        let ([hard, soft, seconds], now_s) = (self.output_limits(client), self.now_us / 1_000_000);
        let Some(output) = self.clients.get_mut(id).and_then(|client| client.output.as_mut()) else { return };
        let reached = 1..=output.blocks.allocated_bytes();
        let since_s = reached.contains(&soft).then_some(output.over_soft_limit_since_s.unwrap_or(now_s));
        output.over_soft_limit_since_s = since_s;
        if reached.contains(&hard) {
            self.close(id, Delivery::Dropped(Overflow::HardLimit));
        } else if since_s.is_some_and(|since_s| now_s - since_s > seconds as i64) {
            self.close(id, Delivery::Dropped(Overflow::SoftLimit));
        }
    }

    /// Cron's part, since a limit can be lowered, and a soft one runs out with time.
    pub(in crate::engine) fn check_output_limits(&mut self) {
        self.meter.count(self.clients.backed_up.len() as u64);
        for id in self.clients.backed_up.clone() {
            self.enforce_output_limits(id);
        }
    }

    /// Whether `check_output_limits` might have something to do although nothing more is sent.
    pub(in crate::engine) fn has_client_at_risk(&self) -> bool {
        self.clients.backed_up.iter().filter_map(|&id| self.clients.get(id)).any(|client| {
            let ([hard, soft, _], reached) = (self.output_limits(client), 1..=client.reply_bytes());
            let is_timed = client.output.as_ref().is_some_and(|output| output.over_soft_limit_since_s.is_some());
            is_timed || reached.contains(&hard) || reached.contains(&soft)
        })
    }

    /// Closes the largest clients until the rest fit `maxmemory-clients`. `sender` is the one whose request is waiting.
    pub(in crate::engine) fn evict_clients(&mut self, sender: Option<ClientId>) {
        let bound = match self.config.maxmemory_clients {
            percent @ ..0 => (u128::from(self.config.maxmemory) * u128::from(percent.unsigned_abs()) / 100) as u64,
            bytes => bytes as u64,
        };
        if bound > 0 {
            self.evict_clients_down_to(bound.max(LEAST_BOUND_BYTES), sender);
        }
    }

    fn evict_clients_down_to(&mut self, bound: u64, sender: Option<ClientId>) {
        let held = self.clients.held;
        if self.clients.count() as u64 * BUSY_CLIENT_BYTES + held.replies + held.queues + held.arguments < bound {
            return;
        }
        loop {
            self.meter.count(self.clients.count() as u64);
            let arguments = |client: &Client| if Some(client.id) == sender { held.arguments } else { 0 };
            let bytes = |client: &&Client| client.total_bytes(self.now_us) + arguments(client);
            // A stream of traffic stands for a whole application, which would only connect again.
            let bounded = self.clients.all().iter().filter(|client| !client.is_stream);
            let is_over = bounded.clone().map(|client| bytes(&client)).sum::<u64>() >= bound;
            let largest = bounded.filter(|client| is_over && !client.no_evict).max_by_key(bytes);
            let Some(id) = largest.map(|client| client.id) else { return };
            self.stats.evicted_clients += 1;
            self.close(id, Delivery::Dropped(Overflow::AllClients));
            if Some(id) == sender {
                self.clients.held.arguments = 0;
            }
        }
    }
}
