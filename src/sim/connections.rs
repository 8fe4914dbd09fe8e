//! The world's named connections, and which of them the next line comes from.
//!
//! Ids are unique across all servers, so that a connection can keep its id when it moves to another.

use super::World;
use super::mail::{cut_off, dropped};
use crate::engine::basics::limits::Limit;
use crate::engine::clients::subscribers::SubscriberSpec;
use crate::engine::clients::{Client, ClientId, Delivery, Stall};
use crate::engine::{Error, Reply};

/// The connection that a run starts on. Every node always has one of this name, and all other names are unique.
pub const CONSOLE: &str = "console";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Connection {
    id: ClientId,
    name: String,
    node: usize,
}

impl World {
    /// The connection that the next line comes from.
    pub fn client(&self) -> Option<&Client> {
        self.server().clients().get(self.client)
    }

    pub fn client_name(&self) -> &str {
        self.name_of(self.client).unwrap_or(CONSOLE)
    }

    /// Oldest first, with only this node's console.
    pub fn client_names(&self) -> impl Iterator<Item = &str> {
        self.connections.iter().filter(|open| open.name != CONSOLE || open.node == self.node).map(|open| &*open.name)
    }

    fn connection_index(&self, client: ClientId) -> Option<usize> {
        self.connections.binary_search_by_key(&client, |open| open.id).ok()
    }

    pub fn name_of(&self, client: ClientId) -> Option<&str> {
        self.connection_index(client).map(|index| self.connections[index].name.as_str())
    }

    pub fn node_of(&self, client: ClientId) -> Option<usize> {
        self.connection_index(client).map(|index| self.connections[index].node)
    }

    pub fn client_named(&self, name: &str) -> Option<ClientId> {
        self.find_client(name, self.node)
    }

    fn find_client(&self, name: &str, node: usize) -> Option<ClientId> {
        let named = self.by_name[self.place_of(name)..].iter().take_while(|&&id| self.name_of(id) == Some(name));
        named.copied().find(|&id| name != CONSOLE || self.node_of(id) == Some(node))
    }

    fn place_of(&self, name: &str) -> usize {
        self.by_name.partition_point(|&id| self.name_of(id) < Some(name))
    }

    fn enrol(&mut self, connection: Connection) {
        self.by_name.insert(self.place_of(&connection.name), connection.id);
        self.connections.push(connection);
    }

    pub(super) fn console_of(&self, node: usize) -> ClientId {
        self.find_client(CONSOLE, node).unwrap_or_default()
    }

    /// As redis-cli's, with names in place of the address. The node's shows once there are several.
    pub fn prompt(&self) -> String {
        let node = self.node_name(self.node_index());
        let mut prompt = match (self.client_name(), self.servers.len()) {
            (CONSOLE, 1) => "redis".to_owned(),
            (CONSOLE, _) => node.to_owned(),
            (client, 1) => client.to_owned(),
            (client, _) => format!("{client}@{node}"),
        };
        if self.db_index() != 0 {
            prompt += &format!("[{}]", self.db_index());
        }
        prompt + if self.client().is_some_and(Client::is_in_transaction) { "(TX)> " } else { "> " }
    }

    /// Moves to the connection of this name, and so to its node. If there is none it is opened on the present node,
    /// under RESP's rules if `is_resp`.
    pub(crate) fn use_client(&mut self, name: &str, is_resp: bool) -> Result<ClientId, Error> {
        self.client = match self.client_named(name) {
            Some(client) => client,
            None if self.server().role.own.is_down => return Err(self.server().down_error()),
            None => {
                Limit::Clients.check(self.connections.len() as u64 + 1)?;
                self.open(name.to_owned(), self.node, is_resp)
            }
        };
        self.node = self.node_of(self.client).unwrap_or(self.node);
        Ok(self.client)
    }

    /// `LAB NODE`. A program has only its one connection, so that moves. Anyone else goes to the node's console.
    pub(crate) fn use_node(&mut self, name: &str) -> Result<(), Error> {
        let node = self.node_named(name)?;
        if self.client().is_none_or(|client| client.is_console) {
            self.use_console(node);
        } else if self.servers[node].role.own.is_down {
            return Err(self.servers[node].down_error());
        } else if node != self.node {
            self.reconnect(node);
        }
        Ok(())
    }

    pub(crate) fn use_console(&mut self, node: usize) {
        (self.node, self.client) = (node, self.console_of(node));
    }

    /// Takes the present client to another node. As with any new connection, what it had begun is over.
    pub(super) fn reconnect(&mut self, node: usize) {
        let (id, old) = (self.client, self.node);
        let is_console = self.client().is_some_and(|client| client.is_console);
        match self.connection_index(id) {
            Some(index) if self.connections[index].name != CONSOLE && !self.servers[node].role.own.is_down => {
                (self.connections[index].node, self.node) = (node, node);
                self.servers[old].disconnect(id);
                self.servers[node].connect_as(id, is_console);
                self.collect_deliveries(old);
            }
            _ => {
                self.servers[old].reset_client(id);
                self.use_console(node);
            }
        }
    }

    /// No server has given out a higher id.
    pub fn newest_client(&self) -> ClientId {
        self.servers.iter().fold(self.last_client, |newest, server| newest.max(server.clients().last_id()))
    }

    pub(super) fn open(&mut self, name: String, node: usize, is_resp: bool) -> ClientId {
        let id = self.newest_client() + 1;
        self.servers[node].connect_as(id, !is_resp);
        self.enrol(Connection { id, name, node });
        id
    }

    /// Connects the programs of a world that is being replaced to this one's first node.
    pub(super) fn inherit_programs(&mut self, old: &mut Self) {
        let consoles = std::mem::take(&mut self.connections);
        self.by_name.clear();
        for open in std::mem::take(&mut old.connections) {
            if old.servers[open.node].clients().get(open.id).is_some_and(|client| !client.is_console) {
                self.servers[0].connect_as(open.id, false);
                self.client = if open.id == old.client { open.id } else { self.client };
                self.enrol(Connection { node: 0, ..open });
            }
        }
        consoles.into_iter().for_each(|console| self.enrol(console));
        self.mail = std::mem::take(&mut old.mail);
    }

    /// The client of this name, and its node.
    fn locate(&self, name: &str) -> Result<(ClientId, usize), Error> {
        let client = self.client_named(name).ok_or_else(|| Error::Said(format!("no client is named '{name}'")))?;
        Ok((client, self.node_of(client).unwrap_or(self.node)))
    }

    /// `LAB STALL`.
    pub(crate) fn stall_client(&mut self, name: &str, stall: Option<Stall>) -> Result<(), Error> {
        let (client, node) = self.locate(name)?;
        self.servers[node].set_stall(client, stall);
        self.collect_changes(node);
        Ok(())
    }

    pub(crate) fn close_client(&mut self, name: &str) -> Result<(), Error> {
        let (client, node) = self.locate(name)?;
        self.servers[node].disconnect(client);
        self.collect_deliveries(node);
        Ok(())
    }

    pub(super) fn close_connections(&mut self, node: usize) {
        for open in &self.connections {
            if open.node == node {
                self.servers[node].disconnect(open.id);
            }
        }
        self.collect_deliveries(node);
    }

    pub(crate) fn set_subscriber(&mut self, spec: &SubscriberSpec) -> Result<(), Error> {
        let newest = self.newest_client();
        self.server_mut().skip_client_ids(newest);
        self.server_mut().set_subscriber(spec)?;
        self.collect_deliveries(self.node);
        Ok(())
    }

    pub(super) fn collect_deliveries(&mut self, node: usize) {
        for (client, delivery) in self.servers[node].take_deliveries() {
            let index = self.connection_index(client).filter(|&index| self.connections[index].node == node);
            let Some(index) = index else { continue };
            let (name, has_socket) = (&self.connections[index].name, self.mail.has_socket(client));
            match delivery {
                Delivery::Message(message) if has_socket => self.mail.write_message(client, &message),
                Delivery::Message(message) if name == CONSOLE && node != self.node => {
                    self.mail.show(&self.servers[node].role.own.name, message);
                }
                Delivery::Message(message) => self.mail.show(name, message),
                Delivery::Closed => self.forget(index),
                Delivery::CutOff(limit) => self.hang_up(index, cut_off(limit)),
                Delivery::Dropped(why) => self.hang_up(index, dropped(why)),
            }
        }
    }

    /// Forgets a connection that the server has closed, and tells it why.
    fn hang_up(&mut self, index: usize, reason: Reply) {
        let Connection { id, name, .. } = &self.connections[index];
        if self.mail.has_socket(*id) {
            self.mail.overflow(*id, &reason);
        } else {
            // Lines that came from this client now come from the console, which is where to say so.
            self.mail.show(if *id == self.client { CONSOLE } else { name }, reason);
        }
        self.forget(index);
    }

    fn forget(&mut self, index: usize) {
        let Connection { id, name, node } = self.connections.remove(index);
        self.by_name.retain(|&other| other != id);
        self.mail.flag(id);
        self.nodes[node].history.remember_client(id, &name);
        if name == CONSOLE {
            self.open(name, node, false);
        }
        if id == self.client {
            self.client = self.console_of(node);
        }
    }
}
