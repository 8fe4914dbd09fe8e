//! A MONITOR capture: each of its clients gets a connection, and the clock follows its timestamps.

use super::text::{Line, first_word, is_among};
use super::{BAD_QUOTING, Plan, Report, listing};
use crate::engine::db::DATABASES;
use crate::engine::limits::Limit;
use crate::engine::number::parse_integer;
use crate::engine::{Bytes, commands};
use crate::lab::duration::{self, MS, SECOND};
use crate::lab::script::client_line;
use crate::lab::{advance_line, cli};
use crate::sim::World;

/// A capture does not show disconnections. Past this many clients, the one that has been quiet longest is closed.
const OPEN_CLIENTS: usize = 500;
const ADDRESS_MAX_BYTES: usize = 48;

pub struct Entry<'a> {
    at_us: i64,
    db: i64,
    address: &'a str,
    request: &'a str,
}

/// `1700000000.123456 [0 127.0.0.1:50000] "GET" "k"`, with a `+` in front if it was read from a socket.
pub fn parse(code: &str) -> Option<Entry<'_>> {
    let (time, rest) = first_word(code.strip_prefix('+').unwrap_or(code));
    let at_us = duration::parse_scaled(time.as_bytes(), SECOND)?;
    Limit::Clock.check((at_us / MS) as u64).ok()?;
    let (db, rest) = first_word(rest.strip_prefix('[')?);
    let (address, request) = rest.split_at(rest.find('"')?);
    Some(Entry { at_us, db: parse_integer(db.as_bytes())?, address: address.trim_ascii().strip_suffix(']')?, request })
}

struct Client {
    address: String,
    name: String,
    db: i64,
}

#[derive(Default)]
pub struct Capture {
    /// The lab's clock less the capture's, in whole milliseconds.
    shift_ms: Option<i64>,
    /// The client that the console was on.
    home: String,
    /// The one that spoke last is last.
    clients: Vec<Client>,
    /// Where the latest script came from.
    caller: String,
}

impl Capture {
    pub fn read(&mut self, line: &Line, world: &World, plan: &mut Plan, report: &mut Report) {
        let Some(entry) = parse(&line.code) else {
            let is_chatter = is_among(first_word(&line.code).0, "ok +ok $ ^c monitor redis-cli");
            return match is_chatter || listing::command(&line.code).is_some() {
                true => report.count("Skipped, not commands", "", line),
                false => report.problem(line, "this is not a whole line of MONITOR output"),
            };
        };
        let Some(mut words) = cli::split(entry.request.as_bytes()) else { return report.problem(line, BAD_QUOTING) };
        if self.shift_ms.is_none() {
            self.home = world.client_name().to_owned();
        }
        let shift_ms = *self.shift_ms.get_or_insert((world.now_us() - entry.at_us + MS - 1).div_euclid(MS));
        match entry.at_us + shift_ms * MS - world.now_us() {
            0 => {}
            ..0 => report.count("Earlier than a line above, so taken without a wait", "", line),
            us => plan.helpers.push_back(advance_line(us)),
        }

        let name = cli::readable(&words[0][..words[0].len().min(32)]).to_ascii_uppercase();
        if is_among(&name, "eval evalsha eval_ro evalsha_ro fcall fcall_ro") {
            self.caller = entry.address.to_owned();
            return report.count("Skipped, as their lua lines run instead", &name, line);
        }
        if is_among(&name, "auth hello quit monitor") {
            return report.count("Skipped, about the connection", &name, line);
        }
        if commands::identify(&words).is_err() {
            return report.count("Skipped, not modelled", &name, line);
        }
        if entry.db as u64 >= DATABASES as u64 {
            return report.problem(line, "only databases 0 to 15 are modelled");
        }
        // A script's commands come from its caller, so that they keep their place in a transaction.
        let is_scripted = is_among(entry.address, "lua") && !self.caller.is_empty();
        let address = if is_scripted { self.caller.clone() } else { entry.address.to_owned() };
        let mut client = self.take_client(address, world, plan);
        if client.name != world.client_name() {
            plan.helpers.push_back(client_line(&client.name, ""));
        }
        // The line of a SELECT already shows the new database.
        if client.db != entry.db && name != "SELECT" {
            plan.helpers.push_back(format!("SELECT {}", entry.db));
        }
        client.db = if name == "RESET" { 0 } else { entry.db };
        self.clients.push(client);
        shift_deadline(&name, &mut words, shift_ms);
        plan.command = Some(cli::join(&words));
    }

    fn take_client(&mut self, address: String, world: &World, plan: &mut Plan) -> Client {
        if let Some(index) = self.clients.iter().rposition(|client| client.address == address) {
            let client = self.clients.remove(index);
            // The server may have closed it.
            let is_open = client.db == 0 || world.client_named(&client.name).is_some();
            return Client { db: if is_open { client.db } else { 0 }, ..client };
        }
        let is_full = world.server().clients().count() as u64 >= Limit::Clients.max();
        if self.clients.len() >= OPEN_CLIENTS || is_full && !self.clients.is_empty() {
            close(&self.clients.remove(0), world, plan);
        }
        let is_usable =
            (1..=ADDRESS_MAX_BYTES).contains(&address.len()) && address.bytes().all(|b| b.is_ascii_graphic());
        let stem = if is_usable { &address } else { "client" };
        let (mut name, mut number) = (stem.to_owned(), world.newest_client());
        while world.client_named(&name).is_some() {
            number += 1;
            name = format!("{stem}-{number}");
        }
        Client { address, name, db: 0 }
    }

    /// Closes the capture's connections, and goes back to the console's. It may be planned again.
    pub fn finish(&self, world: &World, plan: &mut Plan) {
        if self.shift_ms.is_some() {
            plan.helpers.clear();
            plan.helpers.push_back(client_line(&self.home, ""));
            for client in &self.clients {
                close(client, world, plan);
            }
        }
    }
}

fn close(client: &Client, world: &World, plan: &mut Plan) {
    if world.client_named(&client.name).is_some() {
        plan.helpers.push_back(client_line(&client.name, " CLOSE"));
    }
}

/// The shift is not whole seconds, so a deadline in seconds becomes one in milliseconds.
fn shift_deadline(name: &str, words: &mut [Bytes], shift_ms: i64) {
    let option_from = |first| (first..words.len()).find(|&at| words[at].is("exat") || words[at].is("pxat"));
    let (unit_at, number_at, in_ms) = match (name, option_from(if name == "SET" { 3 } else { 2 })) {
        ("EXPIREAT" | "PEXPIREAT", _) => (0, 2, "PEXPIREAT"),
        ("SET" | "GETEX", Some(at)) => (at, at + 1, "PXAT"),
        _ => return,
    };
    let scale = if words[unit_at].is(in_ms) { 1 } else { 1000 };
    // What Redis refuses, or takes as long past, stays as it is.
    let deadline =
        words.get(number_at).and_then(|word| parse_integer(word)).filter(|&n| n > 0 && n <= i64::MAX / scale);
    if let Some(deadline) = deadline {
        words[unit_at] = in_ms.into();
        words[number_at] = (deadline * scale).saturating_add(shift_ms).max(1).into();
    }
}
