//! Connections for programs that speak RESP.
//!
//! Each request becomes a console line behind a `LAB CLIENT`, and is run as one, so a replay cannot differ from it.
//! Replies that a program leaves unread take the server's memory, so that is recorded too, as `LAB STALL`.

use super::cli::repeat_count;
use super::command::{self, LabCommand};
use super::compose::client_line;
use super::job::Job;
use super::resp::Reader;
use super::{Lab, Script, cli};
use crate::engine::basics::limits::Limit;
use crate::engine::clients::{Client, ClientId, REPLY_BUFFER_BYTES, Stall};
use crate::engine::{Bytes, Error, Reply};
use crate::sim::CONSOLE;

/// Never 0, and never used twice.
pub type ConnectionId = u32;

#[derive(Clone, Debug)]
struct Wire {
    id: ConnectionId,
    /// None if the server had no room for it.
    client: Option<ClientId>,
    reader: Reader,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Wires {
    /// In order of id.
    open: Vec<Wire>,
    last_id: ConnectionId,
    /// Those that have sent more while they wait for a reply.
    held: Vec<ConnectionId>,
    /// The script's length just after it last went back to the console's client, and the client that it came from.
    last_return: Option<(usize, ClientId)>,
}

impl Wires {
    fn index(&self, id: ConnectionId) -> Option<usize> {
        self.open.binary_search_by_key(&id, |wire| wire.id).ok()
    }
}

/// A web page can make a browser send these to any port, with commands in the body. Redis hangs up at them too.
fn is_http(first_word: &Bytes) -> bool {
    first_word.is("post") || first_word.is("host:")
}

impl Lab {
    /// Opens another client. Past the limit of connections it is closed at once, with an error to receive.
    pub fn connect(&mut self) -> ConnectionId {
        self.wires.last_id += 1;
        let id = self.wires.last_id;
        // A replayed script may have left connections with such names.
        let mut names = (self.world.newest_client() + 1..).map(|number| format!("resp-{number}"));
        let name = names.find(|name| self.world.client_named(name).is_none()).unwrap_or_default();
        let home = self.home();
        let client = self.world.use_client(&name, true).ok();
        if let Some(client) = client {
            self.world.mail.attach(client, id);
            // A new connection opens on the node that the script is on.
            if self.wires.last_return.is_some_and(|(_, from)| self.world.node_of(from) == Some(home.1)) {
                self.take_back_return();
            }
            self.script.push(&client_line(&name, " RESP"));
            self.return_to(&home);
        }
        self.wires.open.push(Wire { id, client, reader: Reader::default() });
        id
    }

    /// False once the connection has been closed from either end. Its last replies can still be received.
    pub fn is_connected(&self, id: ConnectionId) -> bool {
        self.live_client(id).is_some()
    }

    fn live_client(&self, id: ConnectionId) -> Option<ClientId> {
        self.wires.open[self.wires.index(id)?].client.filter(|&client| self.world.name_of(client).is_some())
    }

    /// Takes any fragment of requests, and runs those that are now whole. Any behind a request that waits, wait too.
    pub fn send(&mut self, id: ConnectionId, bytes: &[u8]) {
        if let Some(index) = self.wires.index(id).filter(|_| self.is_connected(id)) {
            self.wires.open[index].reader.feed(bytes);
            self.run_requests(id);
            self.resume_wires();
        }
    }

    fn run_requests(&mut self, id: ConnectionId) {
        while let Some((index, client)) = self.wires.index(id).zip(self.live_client(id)) {
            let (is_waiting, reader) = (self.is_waiting(id), &mut self.wires.open[index].reader);
            let request = match is_waiting {
                true => Limit::PostponedBytes.check(reader.unread_bytes()).map(|()| None).map_err(Error::from),
                false => reader.next_request(),
            };
            match request {
                Ok(Some(words)) if is_http(&words[0]) => self.close(client),
                Ok(Some(words)) => self.answer(client, &words),
                Ok(None) => {
                    let is_newly_held = is_waiting && reader.unread_bytes() > 0 && !self.wires.held.contains(&id);
                    return self.wires.held.extend(is_newly_held.then_some(id));
                }
                Err(error) => {
                    *reader = Reader::default();
                    self.world.mail.write(client, usize::MAX, &error.into());
                    self.close(client);
                }
            }
            self.close_overfull();
            self.note_unread(client, false);
        }
    }

    fn is_waiting(&self, id: ConnectionId) -> bool {
        self.live_client(id).and_then(|client| self.client_state(client)).is_some_and(Client::is_waiting)
    }

    fn client_state(&self, id: ClientId) -> Option<&Client> {
        self.world.servers()[self.world.node_of(id)?].clients().get(id)
    }

    /// Call it after anything that may have ended a wait.
    pub(super) fn resume_wires(&mut self) {
        while let Some(place) = self.wires.held.iter().position(|&id| !self.is_waiting(id)) {
            let id = self.wires.held.remove(place);
            self.run_requests(id);
        }
    }

    /// The connections that have been sent something, or have been closed, since this was last called.
    pub fn take_ready(&mut self) -> Vec<ConnectionId> {
        self.world.mail.take_flagged()
    }

    /// Hands over the lines so far, and forgets them.
    pub fn take_script(&mut self) -> String {
        self.wires.last_return = None;
        let empty = Script::new(self.script.options());
        std::mem::replace(&mut self.script, empty).lines_from(0).map(|line| line + "\n").collect()
    }

    /// The replies and messages that are waiting.
    pub fn receive(&mut self, id: ConnectionId) -> Vec<u8> {
        let Some(index) = self.wires.index(id) else { return Vec::new() };
        if let Some(client) = self.wires.open[index].client {
            let bytes = self.world.mail.read(client);
            self.note_unread(client, !bytes.is_empty());
            return bytes;
        }
        self.wires.open.remove(index);
        let server = self.world.server();
        let reason =
            if server.role.own.is_down { server.down_error() } else { Error::said("max number of clients reached") };
        format!("-{reason}\r\n").into_bytes()
    }

    pub fn disconnect(&mut self, id: ConnectionId) {
        if let Some(client) = self.wires.index(id).and_then(|index| self.wires.open.remove(index).client) {
            self.close(client);
            self.world.mail.detach(client);
        }
    }

    /// Tells the server, and the script, what a program has left unread. A few replies fit the connection's own buffer
    /// and need no line. A listener counts as stalled between its reads, since anybody's line can send it any amount.
    fn note_unread(&mut self, id: ClientId, has_read: bool) {
        let (client, Some(name)) = (self.client_state(id), self.world.name_of(id)) else { return };
        let (is_stalled, unread_bytes) =
            (client.is_some_and(Client::is_stalled), self.world.mail.unread_len(id) as u64);
        let is_listening = client.is_some_and(|client| client.is_subscribed() || client.is_monitor);
        let stall =
            (is_listening || unread_bytes > REPLY_BUFFER_BYTES).then_some(Stall { unread_bytes, after_bytes: 0 });
        let is_news = if is_stalled { has_read } else { stall.is_some() };
        if !is_news {
            return;
        }
        let name = name.to_owned();
        if self.world.stall_client(&name, stall).is_ok() {
            let option = stall.map_or("OFF".to_owned(), |_| format!("UNREAD {unread_bytes}"));
            self.script.push(&format!("LAB STALL {} {option}", cli::word(name.as_bytes())));
        }
    }

    /// The unread bytes themselves are not in the script, so the script has to say who was closed for not reading.
    pub(super) fn close_overfull(&mut self) {
        for client in self.world.mail.take_overfull() {
            self.close(client);
        }
    }

    fn close(&mut self, client: ClientId) {
        if let Some(name) = self.world.name_of(client).map(str::to_owned)
            && self.world.close_client(&name).is_ok()
        {
            self.script.push(&client_line(&name, " CLOSE"));
        }
    }

    fn answer(&mut self, client: ClientId, words: &[Bytes]) {
        let reply_at = self.world.mail.unread_len(client);
        let reply = match words {
            [lab, rest @ ..] if lab.is("lab") && matches!(command::parse(rest), Ok(LabCommand::Client { .. })) => {
                Error::said("over RESP, LAB CLIENT can only CLOSE. Open another connection instead").into()
            }
            _ => self.run_as(client, words),
        };
        let speaks_resp3 = self.client_state(client).is_some_and(|client| client.speaks_resp3);
        let reply = if speaks_resp3 && words[0].is("lab") { reply.into_resp3() } else { reply };
        // A server that shuts down just hangs up.
        if !(words.first().is_some_and(|name| name.is("shutdown")) && reply == Reply::OK) {
            self.world.mail.write(client, reply_at, &reply);
        }
    }

    fn run_as(&mut self, client: ClientId, words: &[Bytes]) -> Reply {
        let home = self.home();
        let name = self.world.name_of(client).unwrap_or_default().to_owned();
        if name != home.0 && self.world.use_client(&name, true).is_ok() && self.take_back_return() != Some(client) {
            self.script.push(&client_line(&name, ""));
        }
        // A number would be taken for a repeat count, unless it follows one.
        let line = if repeat_count(words).is_some() { "1 " } else { "" }.to_owned() + &cli::join(words);
        let mut job = Job::new(&line, self);
        job.resume(self, u64::MAX);
        let reply = job.record(self).replies.pop().map_or(Reply::Nil, |(reply, _)| reply);
        self.return_to(&home);
        reply
    }

    /// The console's client and node.
    fn home(&self) -> (String, usize) {
        (self.world.client_name().to_owned(), self.world.node_index())
    }

    fn return_to(&mut self, (home, node): &(String, usize)) {
        let home = if self.world.client_named(home).is_some() { home } else { CONSOLE };
        let from = self.world.client().map_or(0, |client| client.id);
        if self.world.client_name() != home && self.world.use_client(home, false).is_ok() {
            self.script.push(&client_line(home, ""));
            self.wires.last_return = Some((self.script.len(), from));
        }
        if home == CONSOLE && *node != self.world.node_index() && *node < self.world.servers().len() {
            self.world.use_console(*node);
            self.script.push(&format!("LAB NODE {}", self.world.node_name(*node)));
        }
    }

    /// Drops the script's last line if it is such a return, so that a run of requests needs only one. Gives the
    /// client that the script is then on.
    fn take_back_return(&mut self) -> Option<ClientId> {
        let (_, from) = self.wires.last_return.take().filter(|&(len, _)| len == self.script.len())?;
        self.script.pop();
        Some(from)
    }
}
