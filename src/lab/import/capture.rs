//! A MONITOR capture: each of its clients gets a connection, and the clock follows its timestamps.

use super::infer::{GUESSED_BYTES, Survey};
use super::text::{Cursor, Line, first_word, is_among};
use super::{BAD_QUOTING, Plan, Planned, Report, listing};
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::parse_integer;
use crate::engine::config::DATABASES;
use crate::engine::{Bytes, commands};
use crate::lab::compose::{client_line, is_capture_client};
use crate::lab::duration::{self, MS, SECOND};
use crate::lab::{advance_line, cli, newer};
use crate::sim::World;

/// A capture does not show disconnections. Past this many clients, the one that has been quiet longest is closed.
const OPEN_CLIENTS: usize = 500;
const ADDRESS_MAX_BYTES: usize = 48;
const LINES_SURVEYED_PER_STEP: usize = 4;
/// The connection that writes the keys that were there before the capture.
pub const INFERRED_CLIENT: &str = "capture-inferred";

/// A quick test, which nearly every line of a capture passes.
pub fn begins_like_entry(raw: &str) -> bool {
    raw.starts_with(|ch: char| ch.is_ascii_digit()) && raw.ends_with('"')
}

/// What a terminal shows around a capture or a redis.conf.
pub fn is_chatter(code: &str) -> bool {
    is_among(first_word(code).0, "ok +ok ^c monitor") || listing::is_marked(code)
}

pub struct Entry<'a> {
    pub at_us: i64,
    pub db: i64,
    pub address: &'a str,
    pub request: &'a str,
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
    /// The first pass over the lines, and where it has got to, until the keys that it inferred are written.
    survey: Option<(Survey, Cursor)>,
    /// The lab's clock less the capture's, in whole milliseconds.
    shift_ms: Option<i64>,
    /// The client that the console was on.
    home: Option<String>,
    /// The one that spoke last is last.
    clients: Vec<Client>,
    /// Where the latest script came from.
    caller: String,
}

impl Capture {
    pub fn new(start: Cursor) -> Self {
        Self { survey: Some((Survey::default(), start)), ..Self::default() }
    }

    /// Does a little of what comes before the first line. Returns whether there was anything left of that.
    #[inline(never)]
    pub fn prepare(&mut self, text: &str, world: &World, plan: &mut Plan, report: &mut Report) -> bool {
        let Some((survey, cursor)) = &mut self.survey else { return false };
        if cursor.at < text.len() {
            std::iter::from_fn(|| cursor.next(text)).take(LINES_SURVEYED_PER_STEP).for_each(|line| survey.read(&line));
        } else if let Some((db, lines)) = survey.next_key(world) {
            self.speak_as(INFERRED_CLIENT.to_owned(), db, true, world, plan);
            plan.later.extend(lines.into_iter().map(Planned::Inferred));
        } else {
            report.remarks += &remark(survey);
            self.survey = None;
        }
        true
    }

    /// Moves to the connection of that address, and if `selects`, to that database.
    fn speak_as(&mut self, address: String, db: i64, selects: bool, world: &World, plan: &mut Plan) {
        self.home.get_or_insert_with(|| world.client_name().to_owned());
        let client = self.take_client(address, world, plan);
        if client.name != world.client_name() {
            plan.helpers.push_back(client_line(&client.name, ""));
        }
        if client.db != db && selects {
            plan.helpers.push_back(format!("SELECT {db}"));
        }
        self.clients.push(Client { db, ..client });
    }

    #[inline(never)]
    pub fn read(&mut self, line: &Line, world: &World, plan: &mut Plan, report: &mut Report) {
        let Some(entry) = parse(&line.code) else {
            return match is_chatter(&line.code) {
                true => report.count("Skipped, not commands", "", line),
                false => report.problem(line, "this is not a whole line of MONITOR output"),
            };
        };
        let Some(mut words) = cli::split(entry.request.as_bytes()) else { return report.problem(line, BAD_QUOTING) };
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
        let others = newer::servers_for(&words, world.version());
        if !others.is_empty() {
            report.need(&others, world.version());
            return report.count("Skipped, not in this version", &name, line);
        }
        if entry.db as u64 >= DATABASES as u64 {
            return report.problem(line, "only databases 0 to 15 are modelled");
        }
        // A script's commands come from its caller, so that they keep their place in a transaction.
        let is_scripted = is_among(entry.address, "lua") && !self.caller.is_empty();
        let address = if is_scripted { self.caller.clone() } else { entry.address.to_owned() };
        // The line of a SELECT already shows the new database.
        self.speak_as(address, entry.db, name != "SELECT", world, plan);
        if let Some(client) = self.clients.last_mut().filter(|_| name == "RESET") {
            client.db = 0;
        }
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
        let stem = if is_usable && is_capture_client(&address) { &address } else { "capture" };
        let (mut name, mut number) = (stem.to_owned(), world.newest_client());
        while world.client_named(&name).is_some() {
            number += 1;
            name = format!("{stem}-{number}");
        }
        Client { address, name, db: 0 }
    }

    /// Closes the capture's connections, and goes back to the console's. It may be planned again.
    #[inline(never)]
    pub fn finish(&self, world: &World, plan: &mut Plan) {
        if let Some(home) = &self.home {
            plan.helpers.clear();
            plan.helpers.push_back(client_line(home, ""));
            for client in &self.clients {
                close(client, world, plan);
            }
        }
    }
}

fn remark(survey: &Survey) -> String {
    let mut remark = match survey.inferred {
        0 => return String::new(),
        1 => "\nInferred: 1 key was".to_owned(),
        keys => format!("\nInferred: {keys} keys were"),
    };
    remark += " read and not then written, so taken to be there from the start. Their values are made up, with the \
        sizes and TTLs of similar keys.";
    if survey.guessed > 0 {
        remark +=
            &format!(" For {}, the capture has no write to go by: {GUESSED_BYTES} bytes, no TTL.", survey.guessed);
    }
    remark + " Keys that the capture never reads are still missing."
}

fn close(client: &Client, world: &World, plan: &mut Plan) {
    if world.client_named(&client.name).is_some() {
        plan.helpers.push_back(client_line(&client.name, " CLOSE"));
    }
}

/// The shift is not whole seconds, so a deadline in seconds becomes one in milliseconds.
fn shift_deadline(name: &str, words: &mut [Bytes], shift_ms: i64) {
    let number = |at: usize| words.get(at).and_then(|word| parse_integer(word)).and_then(|n| usize::try_from(n).ok());
    let fields_at = (2..words.len()).find(|&at| words[at].is("fields")).unwrap_or(words.len());
    let width = if name == "HSETEX" { 2 } else { 1 };
    // Keys, fields and values may be called EXAT too.
    let data = match name {
        "SET" => 1..3,
        "MSETEX" => 1..number(1).unwrap_or(0).saturating_mul(2).saturating_add(2),
        "HSETEX" | "HGETEX" => {
            fields_at..number(fields_at + 1).unwrap_or(0).saturating_mul(width).saturating_add(fields_at + 2)
        }
        _ => 1..2,
    };
    let option = (2..words.len()).find(|at| !data.contains(at) && (words[*at].is("exat") || words[*at].is("pxat")));
    if name == "RESTORE" && words.iter().skip(4).any(|word| word.is("absttl")) {
        let deadline = parse_integer(&words[2]).filter(|&ms| ms > 0);
        return deadline.into_iter().for_each(|ms| words[2] = ms.saturating_add(shift_ms).max(1).into());
    }
    let (unit_at, number_at, in_ms) = match (name, option) {
        ("EXPIREAT" | "PEXPIREAT", _) => (0, 2, "PEXPIREAT"),
        ("HEXPIREAT" | "HPEXPIREAT", _) => (0, 2, "HPEXPIREAT"),
        ("SET" | "GETEX" | "MSETEX" | "INCREX" | "HSETEX" | "HGETEX", Some(at)) => (at, at + 1, "PXAT"),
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
