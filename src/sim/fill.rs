//! `LAB FILL`: many keys, or one collection's members, at once or spread over time, in slices.

use super::{Values, World};
use crate::engine::commands::{self, Command};
use crate::engine::shortcuts::read_ahead::BATCH;
use crate::engine::{Bytes, Error};

/// The last keys' eviction passes are traced in full, so that the figure shows how the fill ended.
const TRACED_LAST_KEYS: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Collection {
    Set,
    Hash,
    List,
    SortedSet,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FillSpec {
    pub count: u64,
    pub values: Values,
    /// The one key whose members are written, in place of many keys.
    pub into: Option<(Bytes, Collection)>,
    pub over_us: Option<i64>,
    /// Stop right after this many keys, at the pace of the whole `count`.
    pub up_to: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Fill {
    spec: FillSpec,
    command: &'static Command,
    name: Bytes,
    start_us: i64,
    written: u64,
    last_write_us: i64,
    waited_since_write: bool,
}

impl Fill {
    pub fn new(spec: FillSpec, world: &World) -> Result<Self, Error> {
        spec.values.check_on(world.version())?;
        let name = Bytes::from(match spec.into {
            None => "SET",
            Some((_, Collection::Set)) => "SADD",
            Some((_, Collection::Hash)) => "HSET",
            Some((_, Collection::List)) => "RPUSH",
            Some((_, Collection::SortedSet)) => "ZADD",
        });
        let (command, start_us) = (commands::identify(std::slice::from_ref(&name))?, world.now_us());
        Ok(Self { spec, command, name, start_us, written: 0, last_write_us: start_us, waited_since_write: false })
    }

    pub fn spec(&self) -> &FillSpec {
        &self.spec
    }

    pub fn written(&self) -> u64 {
        self.written
    }

    /// The time that has passed since the last key, if the loop has run at all since then.
    pub fn waited_us(&self, world: &World) -> Option<i64> {
        self.waited_since_write.then(|| world.now_us() - self.last_write_us)
    }

    /// Returns whether it has finished, or the error of the SET that ended it.
    pub fn resume(&mut self, world: &mut World, pause_at_work: u64) -> Result<bool, Error> {
        while self.spec.up_to != Some(self.written) {
            if let Some(over_us) = self.spec.over_us.filter(|_| self.written > 0) {
                let due_us = i128::from(over_us) * i128::from(self.written) / i128::from(self.spec.count);
                self.waited_since_write = true;
                if !world.advance(self.start_us + due_us as i64, pause_at_work) {
                    return Ok(false);
                }
            }
            if self.written == self.spec.count {
                break;
            }
            if world.work() >= pause_at_work {
                return Ok(false);
            }
            self.write_next(world)?;
        }
        Ok(true)
    }

    fn write_next(&mut self, world: &mut World) -> Result<(), Error> {
        if self.spec.count - self.written <= TRACED_LAST_KEYS {
            let now_us = world.now_us();
            world.steer_traces(|server| server.trace.watch_next(now_us));
        }
        match self.spec.values.fields {
            0 => self.write_value(world)?,
            _ => self.write_hash(world)?,
        }
        (self.written, self.last_write_us, self.waited_since_write) = (self.written + 1, world.now_us(), false);
        Ok(())
    }

    /// One command for each field, so that each draws a TTL of its own.
    fn write_hash(&self, world: &mut World) -> Result<(), Error> {
        let (values, name) = (&self.spec.values, self.spec.values.name(self.written as i64));
        (0..values.fields).try_for_each(|field| {
            let args = values.hash_write(&name, field..field + 1, values.draw_ttl_ms(&mut world.jitter));
            let reply = world.execute_uncharged(commands::identify(&args)?, &args);
            reply.error().cloned().map_or(Ok(()), Err)
        })
    }

    fn write_value(&self, world: &mut World) -> Result<(), Error> {
        let (values, number) = (&self.spec.values, self.written as i64);
        if self.written.is_multiple_of(BATCH as u64) && self.spec.into.is_none() {
            let db = world.db_index();
            world.server_mut().warm_keys(db, true, (number..).map(|number| values.name(number)));
        }
        let name = values.name(number);
        // A collection gets its TTL with its first member.
        let needs_ttl = self.spec.into.is_none() || number == 0;
        let ttl = if needs_ttl { values.draw_ttl_ms(&mut world.jitter).map(Bytes::from) } else { None };
        let mut args =
            [self.name.clone(), name.clone(), values.value(&name), const { Bytes::word("PX") }, Bytes::default()];
        let mut words = 3;
        if let Some((key, kind)) = &self.spec.into {
            args[1] = key.clone();
            (words, args[2], args[3]) = match kind {
                Collection::Hash => (4, name, args[2].clone()),
                Collection::SortedSet => (4, number.into(), name),
                _ => (3, name, Bytes::default()),
            };
        } else if let Some(ttl) = &ttl {
            (words, args[4]) = (5, ttl.clone());
        }
        if let Some(error) = world.execute_uncharged(self.command, &args[..words]).error() {
            return Err(error.clone());
        }
        if let (Some((key, _)), Some(ttl)) = (&self.spec.into, ttl) {
            let args = ["PEXPIRE".into(), key.clone(), ttl];
            world.execute_uncharged(commands::identify(&args)?, &args);
        }
        Ok(())
    }
}
