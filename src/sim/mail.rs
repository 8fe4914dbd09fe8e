//! Replies and messages that have left a server and that nobody has read yet.

use crate::engine::basics::limits::Limit;
use crate::engine::clients::{ClientId, Overflow};
use crate::engine::{Error, Reply};
use std::collections::VecDeque;

/// The client's name, what it heard, and how many times in a row.
pub type Push = (String, Reply, u64);

/// The bytes waiting for a program at the other end of a RESP connection.
#[derive(Clone, Debug)]
struct Socket {
    client: ClientId,
    /// What the program calls it.
    number: u32,
    is_flagged: bool,
    unread: Vec<u8>,
    is_overfull: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Mail {
    /// In order of client.
    sockets: Vec<Socket>,
    unread_bytes: u64,
    /// The sockets that have been written to or closed since `take_flagged`.
    flagged: Vec<ClientId>,
    /// Clients that must now be closed for not reading.
    overfull: Vec<ClientId>,
    /// For the clients that have no socket, oldest first.
    console: VecDeque<Push>,
    console_bytes: u64,
    /// How many messages each client has lost, in order of name.
    dropped: Vec<(String, u64)>,
}

/// The script has only what a stalled client costs its server, so the unread bytes are no part of the world's state.
impl PartialEq for Mail {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Mail {
    fn index(&self, client: ClientId) -> Option<usize> {
        self.sockets.binary_search_by_key(&client, |socket| socket.client).ok()
    }

    /// Call it for the newest client only.
    pub fn attach(&mut self, client: ClientId, number: u32) {
        self.sockets.push(Socket { client, number, is_flagged: false, unread: Vec::new(), is_overfull: false });
    }

    pub fn detach(&mut self, client: ClientId) {
        self.read(client);
        self.sockets.retain(|socket| socket.client != client);
        self.flagged.retain(|&other| other != client);
    }

    pub(super) fn flag(&mut self, client: ClientId) {
        if self.index(client).is_some_and(|index| !std::mem::replace(&mut self.sockets[index].is_flagged, true)) {
            self.flagged.push(client);
        }
    }

    /// Their numbers.
    pub fn take_flagged(&mut self) -> Vec<u32> {
        let unflag = |client| {
            let index = self.sockets.binary_search_by_key(&client, |socket| socket.client).ok()?;
            self.sockets[index].is_flagged = false;
            Some(self.sockets[index].number)
        };
        std::mem::take(&mut self.flagged).into_iter().filter_map(unflag).collect()
    }

    pub fn has_socket(&self, client: ClientId) -> bool {
        self.index(client).is_some()
    }

    pub fn unread_len(&self, client: ClientId) -> usize {
        self.index(client).map_or(0, |index| self.sockets[index].unread.len())
    }

    pub fn read(&mut self, client: ClientId) -> Vec<u8> {
        let unread =
            self.index(client).map(|index| std::mem::take(&mut self.sockets[index].unread)).unwrap_or_default();
        self.unread_bytes -= unread.len() as u64;
        unread
    }

    /// Puts `reply` after the first `at` unread bytes: a command's reply goes before the messages that it caused.
    pub fn write(&mut self, client: ClientId, at: usize, reply: &Reply) {
        let Some(index) = self.index(client).filter(|&index| !self.sockets[index].is_overfull) else { return };
        self.flag(client);
        let unread = &mut self.sockets[index].unread;
        let before = unread.len();
        let later = unread.split_off(at.min(before));
        reply.encode(unread);
        unread.extend_from_slice(&later);
        self.unread_bytes += (unread.len() - before) as u64;
        while let Err(limit) = Limit::UnreadBytes.check(self.unread_bytes)
            && let Some(fullest) = self.sockets.iter().max_by_key(|socket| socket.unread.len())
        {
            self.overflow(fullest.client, &cut_off(limit));
        }
    }

    pub(super) fn write_message(&mut self, client: ClientId, message: &Reply) {
        self.write(client, usize::MAX, message);
        if let Err(limit) = Limit::ListenerBytes.check(self.unread_len(client) as u64) {
            self.overflow(client, &cut_off(limit));
        }
    }

    /// As in Redis, what the client had not read is lost. Unlike in Redis, it is told why.
    pub(super) fn overflow(&mut self, client: ClientId, reason: &Reply) {
        let Some(index) = self.index(client) else { return };
        self.read(client);
        let socket = &mut self.sockets[index];
        reason.encode(&mut socket.unread);
        socket.is_overfull = true;
        self.unread_bytes += socket.unread.len() as u64;
        self.overfull.push(client);
    }

    pub fn take_overfull(&mut self) -> Vec<ClientId> {
        std::mem::take(&mut self.overfull)
    }

    /// The console is never cut off for being slow. Its oldest messages make way instead.
    pub(super) fn show(&mut self, name: &str, message: Reply) {
        self.console_bytes += message.weight();
        match self.console.back_mut() {
            Some((to, last, times)) if to == name && *last == message => *times += 1,
            _ => self.console.push_back((name.to_owned(), message, 1)),
        }
        loop {
            let too_many = self.console.len() as u64 > Limit::ConsoleMessages.max();
            let too_big = self.console_bytes > Limit::ListenerBytes.max();
            let Some((name, oldest, times)) = self.console.front_mut().filter(|_| too_many || too_big) else { return };
            let count = if too_many { *times } else { 1 };
            self.console_bytes -= oldest.weight() * count;
            match self.dropped.binary_search_by(|(to, _)| to.cmp(name)) {
                Ok(index) => self.dropped[index].1 += count,
                Err(index) => self.dropped.insert(index, (name.clone(), count)),
            }
            *times -= count;
            if *times == 0 {
                self.console.pop_front();
            }
        }
    }

    /// The console's messages: those of one client, or all of them.
    pub fn take_pushes(&mut self, only: Option<&str>) -> Vec<Push> {
        let is_wanted = |name: &str| only.is_none_or(|only| only == name);
        let notice = |(name, count)| (name, Reply::Text(format!("({count} earlier messages are not shown)")), 1);
        let mut pushes: Vec<Push> = self.dropped.extract_if(.., |(name, _)| is_wanted(name)).map(notice).collect();
        self.console.retain_mut(|(name, message, times)| {
            let taken = is_wanted(name);
            if taken {
                self.console_bytes -= message.weight() * *times;
                pushes.push((std::mem::take(name), std::mem::replace(message, Reply::Nil), *times));
            }
            !taken
        });
        pushes
    }
}

pub(super) fn cut_off(limit: Limit) -> Reply {
    Error::Said(format!("connection closed at Keyspace Lab's limit of {limit}")).into()
}

pub(super) fn dropped(why: Overflow) -> Reply {
    Error::Said(format!("connection closed, because it took more memory than {} allows", why.setting())).into()
}
