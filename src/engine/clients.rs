//! Connections and what each one remembers.

use super::{Bytes, Server};

pub type ClientId = u32;

#[derive(Clone, Debug, PartialEq)]
pub struct Client {
    pub id: ClientId,
    pub name: Bytes,
    pub db: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clients {
    /// In order of id.
    open: Vec<Client>,
    last_id: ClientId,
}

impl Clients {
    pub fn get(&self, id: ClientId) -> Option<&Client> {
        self.open.binary_search_by_key(&id, |client| client.id).ok().map(|index| &self.open[index])
    }

    pub(super) fn get_mut(&mut self, id: ClientId) -> Option<&mut Client> {
        self.open.binary_search_by_key(&id, |client| client.id).ok().map(|index| &mut self.open[index])
    }

    pub fn count(&self) -> usize {
        self.open.len()
    }
}

impl Server {
    pub fn connect(&mut self) -> ClientId {
        self.stats.connections += 1;
        self.clients.last_id += 1;
        let id = self.clients.last_id;
        self.clients.open.push(Client { id, name: Bytes::default(), db: 0 });
        id
    }
}
