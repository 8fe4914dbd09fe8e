//! From what a real server printed to what is wrong with it, and to a twin on which to try the fix.
//!
//! `paste` reads the text, `reading` measures it, `rules` judges it, and `twin` and `trials` rebuild it.

mod info;
mod markdown;
mod paste;
mod reading;
mod rules;
mod slow;
mod trials;
mod twin;

pub use twin::{Fix, Twin};

use crate::engine::basics::limits::Limit;
use crate::scene::units::count;
use crate::scene::words::{Sentence, Words};
use paste::Paste;
use reading::{Pair, Reading};
use rules::RULES;
pub use rules::Rule;

const INFO: &str = "INFO ALL";

pub struct Evidence {
    pub field: String,
    pub value: String,
    /// In the INFO before, if it was different.
    pub earlier: Option<String>,
}

pub struct Finding {
    pub rule: &'static Rule,
    pub text: Sentence,
    pub is_sure: bool,
    pub advice: Sentence,
    pub evidence: Vec<Evidence>,
}

pub struct Diagnosis {
    pub verdict: Sentence,
    /// What was read.
    pub sources: Vec<String>,
    /// The likeliest first.
    pub findings: Vec<Finding>,
    /// The commands that would settle what is unsure, each with why.
    pub missing: Vec<(&'static str, Sentence)>,
    reading: Reading,
}

/// For programs, which have no page to fetch a language for them.
pub fn english() -> Words {
    Words::parse(concat!(
        include_str!("../../static/text/en/page/diagnosis.txt"),
        include_str!("../../static/text/en/figures/shell.txt")
    ))
}

/// Whether a text is a server's account of itself, and not something to run.
pub fn is_report(text: &str) -> bool {
    Paste::read(text).is_some_and(|paste| paste.is_report())
}

/// Fails, with the reason, only if the text is too long or was decoded wrongly.
pub fn diagnose(text: &str, words: &Words) -> Result<Diagnosis, String> {
    if text.trim_start_matches('\u{fffd}').chars().take(2).any(|letter| letter == '\0') {
        return Err(text!(words, "verdict.not_utf8"));
    }
    let (lines, mebibytes) = (count(paste::MOST_LINES as u64), Limit::ImportBytes.max() >> 20);
    let paste =
        Paste::read(text).ok_or_else(|| text!(words, "verdict.too_long", lines = lines, mebibytes = mebibytes))?;
    let reading = Reading::new(paste);
    let mut findings: Vec<Finding> = Vec::new();
    for rule in RULES {
        if let Some(sign) = (rule.check)(&reading, words).filter(|_| findings.iter().all(|it| it.rule.id != rule.id)) {
            let (advice, evidence) = (sentence!(words, rule.advice), evidence(&reading, rule));
            findings.push(Finding { rule, text: sign.text, is_sure: sign.is_sure, advice, evidence });
        }
    }
    let (sources, missing) = (sources(&reading, words), missing(&reading, &findings, words));
    let verdict = match findings.len() {
        0 if sources.is_empty() => sentence!(words, "verdict.unread"),
        0 if !has_whole_info(&reading) => sentence!(words, "verdict.cannot_tell"),
        0 if reading.pair != Pair::Comparable => sentence!(words, "verdict.healthy_so_far"),
        0 => sentence!(words, "verdict.healthy"),
        1 => sentence!(words, "verdict.one"),
        n => sentence!(words, "verdict.several", n = n),
    };
    Ok(Diagnosis { verdict, sources, findings, missing, reading })
}

impl Finding {
    pub fn title(&self, words: &Words) -> String {
        let title = text!(words, self.rule.title);
        if self.is_sure { title } else { text!(words, "report.maybe", title = title) }
    }
}

impl Diagnosis {
    /// It takes an INFO to size one.
    pub fn can_build_twin(&self) -> bool {
        self.reading.now.has("used_memory")
    }

    /// With the trouble of one finding, or of none.
    pub fn twin(&self, finding: Option<&Finding>, words: &Words) -> Twin {
        let mut builder = twin::Builder::new(&self.reading, words);
        finding.map_or(trials::at_rest as trials::Staging, |finding| finding.rule.staging)(&mut builder);
        builder.twin
    }
}

fn has_whole_info(reading: &Reading) -> bool {
    ["used_memory", "maxmemory", "evicted_keys"].iter().all(|field| reading.now.has(field))
        && reading.now.has_keyspace()
}

fn evidence(reading: &Reading, rule: &Rule) -> Vec<Evidence> {
    const MOST_DATABASES: usize = 4;
    let slow = if rule.id == "slow-commands" { slow::commands(reading) } else { Vec::new() };
    let own = rule.fields.split(' ').flat_map(|field| match field {
        "db" => reading.now.databases().take(MOST_DATABASES).map(str::to_owned).collect(),
        _ => vec![field.to_owned()],
    });
    let from_info = own.chain(slow.iter().map(|slow| format!("cmdstat_{}", slow.command))).filter_map(|field| {
        let value = reading.now.text(&field)?.to_owned();
        let earlier = reading.earlier().and_then(|info| info.text(&field)).filter(|&earlier| earlier != value);
        Some(Evidence { earlier: earlier.map(str::to_owned), field, value })
    });
    let other = |field: String, value: f64| Evidence { field, value: value.to_string(), earlier: None };
    let logged = slow.iter().filter(|slow| matches!(slow.source, slow::Source::Log(_)));
    let from_log = logged.map(|slow| other(format!("slowlog_{}_usec", slow.command), slow.us));
    let blamed = |name: &str| {
        if rule.id == "flushed" { name.starts_with("flush") } else { rule.id == "slow-commands" && name == "keys" }
    };
    let captured = reading.paste.captured.iter().filter(|(name, _)| blamed(name));
    let from_capture = captured.map(|(name, &calls)| other(format!("captured_{name}_calls"), calls as f64));
    from_info.chain(from_log).chain(from_capture).collect()
}

fn sources(reading: &Reading, words: &Words) -> Vec<String> {
    let paste = &reading.paste;
    let infos = match (reading.pair, reading.seconds()) {
        (Pair::Comparable, Some(seconds)) => {
            text!(words, "source.infos_apart", time = words.span((seconds * 1e3) as i64))
        }
        (Pair::Comparable | Pair::Restarted, _) => text!(words, "source.infos"),
        (Pair::TwoServers, _) => text!(words, "source.two_servers"),
        (Pair::Lacking, _) if paste.infos.len() > 1 => text!(words, "source.infos_reset"),
        (Pair::Lacking, _) => text!(words, "source.info"),
    };
    let found = [
        (!paste.infos.is_empty(), infos),
        (!paste.from_config_get.is_empty(), "CONFIG GET".to_owned()),
        (!paste.from_conf.is_empty(), "redis.conf".to_owned()),
        (paste.slow_log.is_some(), text!(words, "source.slow_log")),
        (!paste.captured.is_empty(), text!(words, "source.capture", n = count(paste.captured.values().sum::<u64>()))),
    ];
    found.into_iter().filter(|(is_there, _)| *is_there).map(|(_, name)| name).collect()
}

fn missing(reading: &Reading, findings: &[Finding], words: &Words) -> Vec<(&'static str, Sentence)> {
    let (paste, is_whole) = (&reading.paste, has_whole_info(reading));
    let found = |id: &str| findings.iter().find(|finding| finding.rule.id == id);
    let can_compare = reading.rise("evicted_keys").is_some() && reading.rise("used_memory").is_some();
    let is_slowness_open = found("slow-commands").map_or(reading.now.commands().next().is_none(), |slow| !slow.is_sure);
    let lacks_settings = !findings.is_empty() && !paste.has_settings() && !paste.is_config_refused;
    let wanted = [
        (!is_whole, INFO, "missing.info"),
        (is_whole && !can_compare, INFO, "missing.second_info"),
        (paste.slow_log.is_none() && is_slowness_open, "SLOWLOG GET 10", "missing.slow_log"),
        (found("client-buffers").is_some(), "CLIENT LIST", "missing.clients"),
        (found("fragmentation").is_some_and(|finding| !finding.is_sure), "MEMORY STATS", "missing.allocator"),
        (lacks_settings, "CONFIG GET *", "missing.config"),
    ];
    wanted.into_iter().filter(|row| row.0).map(|(_, command, why)| (command, sentence!(words, why))).collect()
}
