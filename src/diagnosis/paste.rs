//! Reads what people paste: INFO, CONFIG GET, SLOWLOG GET, redis.conf and MONITOR, in any mix, at a prompt or piped.
//!
//! Only numbers, known names and modelled settings are kept. So no password, host or key can be repeated later.

use super::info::Info;
use crate::engine::basics::limits::Limit;
use crate::engine::config::Setting;
use crate::lab::import::{captured_entry, code_lines, first_word, is_command, is_directive, prompted_command};
use std::collections::BTreeMap;
use std::net::SocketAddr;

/// Besides a capture's lines. Two INFOs and every setting take about a thousand.
pub const MOST_LINES: usize = 50_000;
/// The slow log cuts a command short at 32 words, and the client's address follows them.
const MOST_SLOW_WORDS: usize = 33;
/// What someone types to gather a report. Any other command makes the text an example to run.
const GATHERING: [&str; 12] =
    ["info", "config", "slowlog", "monitor", "auth", "hello", "ping", "dbsize", "client", "memory", "exit", "quit"];

pub struct SlowEntry {
    pub at_s: f64,
    pub us: f64,
    /// In lower case, and without its arguments.
    pub command: String,
}

#[derive(Default)]
pub struct Paste {
    pub infos: Vec<Info>,
    pub from_conf: BTreeMap<&'static str, String>,
    pub from_config_get: BTreeMap<&'static str, String>,
    pub is_config_refused: bool,
    /// None if it was not asked for, as far as the text shows.
    pub slow_log: Option<Vec<SlowEntry>>,
    /// How often a capture has each command.
    pub captured: BTreeMap<String, u64>,
    has_other_commands: bool,
}

impl Paste {
    /// None if it is too long.
    pub fn read(text: &str) -> Option<Self> {
        Limit::ImportBytes.check(text.len() as u64).ok()?;
        let (mut paste, mut items) = (Self::default(), Vec::new());
        // A client library prints INFO as one quoted string.
        for line in code_lines(&text.replace("\\r\\n", "\n")) {
            match captured_entry(&line) {
                Some(entry) => paste.count_captured(entry.request),
                // RESP3 has a setting's name and value on one line.
                None => items.extend(line.splitn(2, " => ").map(|item| bare(item).to_owned())),
            }
            if items.len() > MOST_LINES {
                return None;
            }
        }
        let mut rest = &items[..];
        while !rest.is_empty() {
            let used = paste.read_slow_entry(rest).or_else(|| paste.read_setting(rest));
            rest = &rest[used.unwrap_or_else(|| paste.read_line(&rest[0]))..];
        }
        Some(paste)
    }

    /// Whether it is a server's account of itself, and not something to run.
    pub fn is_report(&self) -> bool {
        let has_slow_entries = self.slow_log.as_ref().is_some_and(|entries| !entries.is_empty());
        // SAVE is a command as well as a setting.
        let has_settings = self.from_config_get.keys().any(|&name| name != "save");
        let has_replies = !self.infos.is_empty() || has_settings || has_slow_entries;
        has_replies && !self.has_other_commands
    }

    pub fn has_settings(&self) -> bool {
        !self.from_conf.is_empty() || !self.from_config_get.is_empty()
    }

    fn count_captured(&mut self, request: &str) {
        let name = request.split('"').nth(1).unwrap_or_default().to_ascii_lowercase();
        if self.captured.contains_key(&name) || is_command(&name) {
            *self.captured.entry(name).or_default() += 1;
        }
    }

    /// An id, a Unix time, microseconds, the command's words and an address. These readers return how many items they used.
    fn read_slow_entry(&mut self, items: &[String]) -> Option<usize> {
        let [id, at_s, us, command, after @ ..] = items else { return None };
        let [Ok(_id), Ok(at_s), Ok(us)] = [id, at_s, us].map(|item| item.parse::<u64>()) else { return None };
        let (at_s, us) = (Some(at_s as f64).filter(|at_s| (1e9..1e10).contains(at_s))?, us as f64);
        if is_command(command) {
            self.slow_log.get_or_insert_default().push(SlowEntry { at_s, us, command: command.to_ascii_lowercase() });
        }
        let is_address = |item: &String| item.parse::<SocketAddr>().is_ok() || item.ends_with(":0");
        Some(4 + after.iter().take(MOST_SLOW_WORDS).position(is_address).unwrap_or(0))
    }

    fn read_setting(&mut self, items: &[String]) -> Option<usize> {
        let [name, value, ..] = items else { return None };
        // An empty value is an empty line, which a chat or a ticket may have dropped.
        if !is_directive(name) || is_directive(value) {
            return None;
        }
        self.from_config_get.extend(Setting::find(name.as_bytes()).map(|setting| (setting.name, value.clone())));
        Some(2)
    }

    fn read_line(&mut self, line: &str) -> usize {
        let words: Vec<String> = line.split_whitespace().map(str::to_ascii_lowercase).collect();
        let has = |name: &str| words.iter().any(|word| word.trim_matches(['\'', '`', ',']) == name);
        if let Some((field, value)) = Info::field(line) {
            if self.infos.last().is_none_or(|info| info.has(field)) {
                self.infos.push(Info::default());
            }
            self.infos.last_mut().into_iter().for_each(|info| info.add(field, value));
        } else if let Some(setting) = Setting::find(first_word(line).0.as_bytes()).filter(|_| words.len() > 1) {
            self.from_conf.insert(setting.name, words[1..].join(" ").trim_matches(['"', '\'']).to_owned());
        } else if has("err") || has("noperm") {
            self.is_config_refused |= has("config") || has("config|get");
        } else if prompted_command(line).is_some() || words.iter().any(|word| word.ends_with("-cli")) {
            let is_gathering = GATHERING.into_iter().any(has) && !has("set");
            self.has_other_commands |= !is_gathering && words.iter().any(|word| is_command(word));
            if has("slowlog") {
                self.slow_log.get_or_insert_default();
            }
        } else {
            self.has_other_commands |= words.len() > 1 && words[0] == "lab";
        }
        1
    }
}

/// Without what redis-cli adds at a prompt: `1) 2) (integer) 5` is `5`.
fn bare(mut item: &str) -> &str {
    while let Some((_, rest)) = item.split_once([')', '#']).filter(|(index, _)| index.parse::<u32>().is_ok()) {
        item = rest.trim_start();
    }
    item.strip_prefix("(integer) ").unwrap_or(item).trim_matches('"')
}
