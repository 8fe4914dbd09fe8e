//! The world's named connections, and which of them the next line comes from.

use super::World;
use super::mail::cut_off;
use crate::engine::Error;
use crate::engine::clients::{Client, ClientId, Delivery};
use crate::engine::limits::Limit;
use crate::engine::subscribers::SubscriberSpec;

/// The connection that a run starts on. There is always one of this name.
pub const CONSOLE: &str = "console";

impl World {
    /// The connection that the next line comes from.
    pub fn client(&self) -> Option<&Client> {
        self.server().clients().get(self.client)
    }

    pub fn client_name(&self) -> &str {
        self.name_of(self.client).unwrap_or(CONSOLE)
    }

    /// Oldest first.
    pub fn client_names(&self) -> impl Iterator<Item = &str> {
        self.connections.iter().map(|(_, name)| name.as_str())
    }

    fn connection_index(&self, client: ClientId) -> Option<usize> {
        self.connections.binary_search_by_key(&client, |&(id, _)| id).ok()
    }

    pub fn name_of(&self, client: ClientId) -> Option<&str> {
        self.connection_index(client).map(|index| self.connections[index].1.as_str())
    }

    pub fn client_named(&self, name: &str) -> Option<ClientId> {
        self.connections.iter().find(|(_, other)| other == name).map(|&(id, _)| id)
    }

    /// As redis-cli's, with a name in place of the address.
    pub fn prompt(&self) -> String {
        let mut prompt = String::from(Some(self.client_name()).filter(|&name| name != CONSOLE).unwrap_or("redis"));
        if self.db_index() != 0 {
            prompt += &format!("[{}]", self.db_index());
        }
        prompt + if self.client().is_some_and(Client::is_in_transaction) { "(TX)> " } else { "> " }
    }

    /// Moves to the connection of this name. If there is none it is opened, under RESP's rules if `is_resp`.
    pub(crate) fn use_client(&mut self, name: &str, is_resp: bool) -> Result<ClientId, Limit> {
        self.server_mut().count_search_of_clients();
        self.client = match self.client_named(name) {
            Some(client) => client,
            None => {
                Limit::Clients.check(self.connections.len() as u64 + 1)?;
                self.open(name.to_owned(), is_resp)
            }
        };
        Ok(self.client)
    }

    pub(super) fn open(&mut self, name: String, is_resp: bool) -> ClientId {
        let server = self.server_mut();
        let client = if is_resp { server.connect() } else { server.connect_console() };
        self.connections.push((client, name));
        client
    }

    pub(crate) fn close_client(&mut self, name: &str) -> Result<(), Error> {
        self.server_mut().count_search_of_clients();
        let client = self.client_named(name).ok_or_else(|| Error::Said(format!("no client is named '{name}'")))?;
        self.server_mut().disconnect(client);
        self.collect_deliveries(self.node);
        Ok(())
    }

    pub(crate) fn set_subscriber(&mut self, spec: &SubscriberSpec) -> Result<(), Error> {
        self.server_mut().set_subscriber(spec)?;
        self.collect_deliveries(self.node);
        Ok(())
    }

    pub(super) fn collect_deliveries(&mut self, node: usize) {
        for (client, delivery) in self.servers[node].take_deliveries() {
            let Some(index) = self.connection_index(client) else { continue };
            let (name, has_socket) = (&self.connections[index].1, self.mail.has_socket(client));
            match delivery {
                Delivery::Message(message) if has_socket => self.mail.write_message(client, &message),
                Delivery::Message(message) => self.mail.show(name, message),
                Delivery::Closed => self.forget(index),
                Delivery::CutOff(limit) => {
                    if has_socket {
                        self.mail.overflow(client, limit);
                    } else {
                        // Lines that came from this client now come from the console, which is where to say so.
                        self.mail.show(if client == self.client { CONSOLE } else { name }, cut_off(limit));
                    }
                    self.forget(index);
                }
            }
        }
    }

    fn forget(&mut self, index: usize) {
        let (client, name) = self.connections.remove(index);
        self.history.remember_client(client, &name);
        if name == CONSOLE {
            self.open(name, false);
        }
        if client == self.client {
            self.client = self.client_named(CONSOLE).unwrap_or(client);
        }
    }
}
