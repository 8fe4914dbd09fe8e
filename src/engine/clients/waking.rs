//! Replies that come late or never: the timer that ends a wait, and CLIENT REPLY.

use super::{ClientId, Replies};
use crate::engine::{Reply, Server};

impl Server {
    pub(in crate::engine) fn set_alarm(&mut self) {
        let first_timeout_us = self.clients.blocking.timeouts.last().map(|&(until_us, _)| until_us);
        self.clients.alarm_us = first_timeout_us.into_iter().chain(self.pause().map(|pause| pause.until_us)).min();
    }

    /// When a wait or a pause next ends by itself.
    pub fn alarm_us(&self) -> i64 {
        self.clients.alarm_us.unwrap_or(i64::MAX)
    }

    /// Redis notices when its loop next comes round, which on an idle server can be a tick later.
    #[inline(never)]
    pub(in crate::engine) fn sound_alarm(&mut self) {
        while let Some(&(_, id)) = self.clients.blocking.timeouts.last().filter(|timeout| timeout.0 <= self.now_us) {
            self.give_up_waiting(id, Reply::NilArray);
        }
        if self.pause().is_some_and(|pause| pause.until_us <= self.now_us) {
            self.end_pause();
            self.run_postponed();
        }
    }

    /// Whoever the last command has given reason to go on, does so now.
    #[inline(always)]
    pub(in crate::engine) fn wake_clients(&mut self) {
        if !self.clients.blocking.ready.is_empty() {
            self.serve_blocked_clients();
        }
        if !self.clients.postponed.requests.is_empty() && self.pause().is_none() {
            self.run_postponed();
        }
    }

    pub(in crate::engine) fn answer_late(&mut self, id: ClientId, reply: Reply) {
        match self.unless_silenced(id, reply) {
            Reply::Later | Reply::Unsaid => {}
            reply => self.send(id, reply),
        }
    }

    /// Call it once for each reply. What confirms a subscription counts as a message, and is never left out.
    pub(in crate::engine) fn unless_silenced(&mut self, id: ClientId, reply: Reply) -> Reply {
        let client = self.clients.get_mut(id).filter(|client| client.replies != Replies::On && reply != Reply::Later);
        let Some(client) = client else { return reply };
        client.replies = match client.replies {
            Replies::SkipNext => Replies::SkipThis,
            Replies::SkipThis => Replies::On,
            lasting => lasting,
        };
        let is_message = client.last_command.is_some_and(|name| name.ends_with("subscribe")) && reply.error().is_none();
        if is_message { reply } else { Reply::Unsaid }
    }
}
