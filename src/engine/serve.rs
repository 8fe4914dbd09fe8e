//! Commands from live clients, which wait for the thread and pay for their own trip through the network stack.

use crate::engine::basics::cost::at_pipeline_depth;
use crate::engine::clients::ClientId;
use crate::engine::commands::{self, Command, flag};
use crate::engine::{Bytes, Error, Reply, Server};

impl Server {
    /// A connection for one of the world's streams, which MONITOR shows by name.
    pub fn connect_stream(&mut self, id: ClientId, name: &str, db: usize) {
        self.reach_db(db);
        self.connect_as(id, false);
        if let Some(client) = self.clients.get_mut(id) {
            (client.name, client.db, client.is_stream, client.reads_replicas) = (name.into(), db, true, true);
        }
    }

    /// Runs a command that has waited since `ready_us` in a pipeline of that depth, and keeps the thread for its price.
    pub fn serve(&mut self, client: ClientId, args: &[Bytes], depth: u64, ready_us: i64) -> Reply {
        self.serve_resolved(client, commands::resolve_on(self.version(), args), args, depth, ready_us)
            .unwrap_or_else(Reply::from)
    }

    /// The same, for a caller that knows its command. If that is a constant, most of the gates compile to nothing.
    #[inline(always)]
    pub(crate) fn serve_resolved(
        &mut self,
        client: ClientId,
        command: Result<&'static Command, Error>,
        args: &[Bytes],
        depth: u64,
        ready_us: i64,
    ) -> Result<Reply, Error> {
        let is_write = match &command {
            Ok(command) => command.has(flag::WRITE),
            Err(_) => commands::find(&args[0]).is_some_and(|command| command.has(flag::WRITE)),
        };
        let result = self.execute_resolved(client, command, args);
        let cost_ns = self.conclude(&result);
        // Nobody prints a stream's values, so filler is no work however long it is.
        if let Ok(Reply::Bulk(value)) = &result
            && value.is_filler()
        {
            self.meter.discount(value.len() as u64 / 16);
        }
        self.occupy_since(ready_us, at_pipeline_depth(cost_ns, is_write, depth));
        result
    }

    /// For work that the world does on a server's behalf.
    pub fn count_work(&mut self, steps: u64) {
        self.meter.count(steps);
    }
}
