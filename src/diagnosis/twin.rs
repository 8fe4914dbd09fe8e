//! A run that is like the pasted server. Its lines are made from numbers and modelled settings, and never from the text.

use super::reading::Reading;
use crate::Lab;
use crate::engine::config::{Config, Setting};
use crate::lab::import::is_among;
use crate::lab::newer::version_line;
use crate::scene::units::{count, decimal};
use crate::scene::words::{Sentence, Words};

const MB: f64 = 1024.0 * 1024.0;
const LARGEST_VALUE: u64 = 64 << 10;
/// For a server that shows no keys, or too few to evict among.
const FEWEST_KEYS: f64 = 200.0;
const ASSUMED_KEY_BYTES: f64 = 200.0;
/// Long enough to outlast any trial.
const SHORTEST_TTL_S: f64 = 600.0;
/// These are sizes that would need scaling, or have no bearing on a trial.
const NOT_COPIED: &str = "maxmemory maxmemory-clients repl-backlog-size client-output-buffer-limit save appendonly \
    appendfsync auto-aof-rewrite-percentage auto-aof-rewrite-min-size rdb-key-save-delay databases maxclients";

pub struct Twin {
    /// The server before the trouble.
    pub setup: String,
    /// The lines that bring the trouble on.
    pub trouble: String,
    pub fixes: Vec<Fix>,
    /// The figure in which it shows, and the series by which to compare a fix.
    pub figure: &'static str,
    pub series: &'static str,
    pub measured: Vec<Sentence>,
    pub assumed: Vec<Sentence>,
}

pub struct Fix {
    pub label: String,
    /// These take the place of the trouble's.
    pub lines: String,
}

/// The most keys and bytes that a twin may have. Memory's troubles show at any size, but time's need many keys.
pub struct Room(f64, f64);
pub const SMALL: Room = Room(10_000.0, 12.0 * MB);
pub const LARGE: Room = Room(200_000.0, 48.0 * MB);

pub struct Builder<'a> {
    pub reading: &'a Reading,
    pub words: &'a Words,
    pub twin: Twin,
    /// The twin's keys for each of the server's.
    pub scale: f64,
    pub keys: f64,
    pub timed_keys: f64,
    pub key_bytes: f64,
    /// Of a value.
    pub size: u64,
    ttl_s: f64,
}

fn used_after(lines: &str) -> f64 {
    let mut lab = Lab::default();
    lab.load(lines);
    lab.world().server().used_memory() as f64
}

impl<'a> Builder<'a> {
    pub fn new(reading: &'a Reading, words: &'a Words) -> Self {
        let (config, now) = (&reading.config, &reading.now);
        let defaults = Config::new(config.version);
        let copied = Setting::all_on(config.version)
            .filter(|setting| !is_among(setting.name, NOT_COPIED) && setting.get(config) != setting.get(&defaults));
        let settings = copied.map(|setting| format!("\nCONFIG SET {} {}", setting.name, setting.get(config)));
        let setup = version_line(config.version) + &settings.collect::<String>();
        let total_ttl_ms: f64 = now.databases().map(|db| now.part(db, "expires") * now.part(db, "avg_ttl")).sum();

        let server =
            sentence!(words, "twin.server", version = config.version.title(), policy = config.maxmemory_policy.name());
        let (mut measured, mut assumed) = (vec![server], vec![sentence!(words, "twin.strings")]);
        match reading.paste.has_settings() {
            true => measured.push(sentence!(words, "twin.settings")),
            false => assumed.push(sentence!(words, "twin.default_settings")),
        }
        let twin = Twin {
            setup,
            trouble: String::new(),
            fixes: Vec::new(),
            figure: "timeline",
            series: "keys",
            measured,
            assumed,
        };
        let ttl_s = (total_ttl_ms / now.keys_with_ttl().max(1.0) / 1000.0).clamp(SHORTEST_TTL_S, 1e8).round();
        Self { reading, words, twin, scale: 1.0, keys: 0.0, timed_keys: 0.0, key_bytes: 0.0, size: 0, ttl_s }
    }

    /// Picks the count and the size of the keys, so that `growth` times as much memory as theirs still fits.
    pub fn choose_keys(&mut self, Room(most_keys, most_bytes): Room, growth: f64) {
        let (words, now) = (self.words, &self.reading.now);
        let is_measured = now.keys() >= FEWEST_KEYS && self.reading.data_bytes() > 0.0;
        let keys = now.keys().max(FEWEST_KEYS);
        let key_bytes = if is_measured { self.reading.data_bytes() / keys } else { ASSUMED_KEY_BYTES };
        self.size = self.value_size_for(key_bytes);
        self.key_bytes = self.bytes_of_key(self.size);
        self.keys = keys.min(most_keys).min(most_bytes / growth / self.key_bytes).max(FEWEST_KEYS).round();
        self.scale = self.keys / keys;
        let timed_share = now.keys_with_ttl() / now.keys().max(1.0);
        self.timed_keys = (self.keys * timed_share).round();

        let [real, own] = [now.keys(), self.keys].map(|keys| count(keys as u64));
        let (size, percent) = (words.size(key_bytes as u64), decimal(100.0 * timed_share, 0));
        match is_measured {
            true => self.measured(sentence!(words, "twin.keys", n = real, size = size, percent = percent)),
            false => self.assumed(sentence!(words, "twin.few_keys", n = own, size = size)),
        }
        if self.scale < 1.0 {
            self.assumed(sentence!(words, "twin.scaled", n = own));
        }
        if self.size == LARGEST_VALUE {
            self.assumed(sentence!(words, "twin.values_cut", size = words.size(LARGEST_VALUE)));
        }
    }

    /// With its name, its entries and the allocator's rounding, as this version lays them out.
    fn bytes_of_key(&self, size: u64) -> f64 {
        const KEYS: f64 = 128.0;
        let has_ttl = 2.0 * self.reading.now.keys_with_ttl() > self.reading.now.keys();
        let fill = format!("{}\nLAB FILL {KEYS} SIZE {size}{}", self.twin.setup, self.ttl_option(has_ttl));
        (used_after(&fill) - used_after(&self.twin.setup)) / KEYS
    }

    fn value_size_for(&self, key_bytes: f64) -> u64 {
        let mut sizes: Vec<u64> = (24..128).map(|eighths| (f64::from(eighths) / 8.0).exp2() as u64).collect();
        sizes.push(LARGEST_VALUE);
        let above = sizes.partition_point(|&size| self.bytes_of_key(size) < key_bytes).min(sizes.len() - 1);
        let miss = |size: &u64| (self.bytes_of_key(*size) - key_bytes).abs() as u64;
        [sizes[above], sizes[above.saturating_sub(1)]].into_iter().min_by_key(miss).unwrap_or(LARGEST_VALUE)
    }

    fn ttl_option(&self, has_ttl: bool) -> String {
        if has_ttl { format!(" TTL {}s", self.ttl_s) } else { String::new() }
    }

    /// The options that write or read the keys with a TTL, or those without.
    pub fn like(&self, has_ttl: bool) -> String {
        let prefix = if has_ttl { "cached:" } else { "kept:" };
        format!("PREFIX {prefix} SIZE {}{}", self.size, self.ttl_option(has_ttl))
    }

    /// The count and the options of the kind of key that an application would be using.
    pub fn busy_keys(&self) -> (f64, String) {
        let is_timed =
            2.0 * self.timed_keys > self.keys || self.reading.policy().is_volatile() && self.timed_keys > 0.0;
        (if is_timed { self.timed_keys } else { self.keys - self.timed_keys }, self.like(is_timed))
    }

    pub fn set_up(&mut self, line: &str) {
        self.twin.setup += &format!("\n{line}");
    }

    pub fn keep_only(&mut self, share: f64) {
        let keys = (self.keys * share).max(FEWEST_KEYS).round();
        (self.keys, self.timed_keys) = (keys, (self.timed_keys - (self.keys - keys)).max(0.0));
    }

    pub fn fill(&mut self) {
        for (keys, has_ttl) in [(self.keys - self.timed_keys, false), (self.timed_keys, true)] {
            if keys > 0.0 {
                self.set_up(&format!("LAB FILL {keys} {}", self.like(has_ttl)));
            }
        }
        self.set_up("LAB ADVANCE 2s");
    }

    pub fn used(&self) -> f64 {
        used_after(&self.twin.setup)
    }

    /// Sets `maxmemory` that far above what is in use, and returns it.
    pub fn limit(&mut self, free_bytes: f64) -> f64 {
        let limit = (self.used() + free_bytes).round();
        self.set_up(&format!("CONFIG SET maxmemory {limit}"));
        limit
    }

    /// A rise between the two INFOs, as the twin's rate. It stays within bounds, so that a short run shows the effect.
    /// `event` is the key of the text that says what happens so often.
    pub fn rate(&mut self, event: &str, rise: Option<f64>, least: f64, most: f64) -> f64 {
        let real = rise.zip(self.reading.seconds()).map(|(rise, seconds)| rise / seconds).filter(|&rate| rate >= 1.0);
        let scaled = real.map(|rate| rate * self.scale);
        let rate = scaled.unwrap_or(least).min(most).max(least).ceil();
        let event = text!(self.words, event);
        if let Some(real) = real {
            self.measured(sentence!(self.words, "twin.rate", event = event.clone(), n = count(real as u64)));
        }
        if scaled.is_none_or(|scaled| scaled.ceil() != rate) {
            self.assumed(sentence!(self.words, "twin.own_rate", event = event, n = count(rate as u64)));
        }
        rate
    }

    pub fn measured(&mut self, fact: Sentence) {
        self.twin.measured.push(fact);
    }

    pub fn assumed(&mut self, guess: Sentence) {
        self.twin.assumed.push(guess);
    }

    /// `assumption` is the key of the text that says how the trouble is brought on.
    pub fn stage(&mut self, series: &'static str, assumption: &str, lines: String) {
        (self.twin.series, self.twin.trouble) = (series, lines);
        self.assumed(sentence!(self.words, assumption));
    }

    pub fn fix(&mut self, label: &str, lines: String) {
        self.twin.fixes.push(Fix { label: text!(self.words, label), lines });
    }

    /// A fix that is a change of settings before the same trouble.
    pub fn fix_by_setting(&mut self, label: &str, settings: &str) {
        self.fix(label, format!("CONFIG SET {settings}\n{}", self.twin.trouble));
    }
}
