//! Numbers, sizes, times and names as a reader likes them.

use super::words::Words;
use crate::lab::cli;
use crate::lab::rounding::{self, SizeUnit};
pub use crate::lab::rounding::{brief, decimal};

const NAME_CHARS: usize = 40;

/// With commas between the thousands.
pub fn count(number: impl Into<u64>) -> String {
    let mut digits = number.into().to_string();
    let mut at = digits.len();
    while at > 3 {
        at -= 3;
        digits.insert(at, ',');
    }
    digits
}

/// In at most four characters, such as `51`, `1.2k` or `30M`.
pub fn rough(number: u64) -> String {
    let (unit, suffix) =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|&(unit, _)| number as f64 >= unit).unwrap_or((1.0, ""));
    let units = number as f64 / unit;
    format!("{}{suffix}", if units < 10.0 { brief((units * 10.0).round() / 10.0) } else { decimal(units, 0) })
}

/// A position for an SVG attribute, from a share of the whole.
pub fn percent(share: f64) -> String {
    decimal(share.clamp(0.0, 1.0) * 100.0, 2) + "%"
}

/// A key's name or a value, cut short if need be.
pub fn name(bytes: &[u8]) -> String {
    let readable = cli::readable(&bytes[..bytes.len().min(8 * NAME_CHARS)]);
    match readable.char_indices().nth(NAME_CHARS) {
        _ if bytes.is_empty() => "\"\"".to_owned(),
        Some((end, _)) => format!("{}…", &readable[..end]),
        None => readable,
    }
}

/// A text in parts, each with whether it is a number and its unit, such as `6 s`.
pub fn quantities(text: &str) -> Vec<(&str, bool)> {
    const UNITS: [&str; 10] = ["ns", "ms", "s", "min", "h", "d", "bytes", "kB", "MB", "GB"];
    let (mut parts, mut done) = (Vec::new(), 0);
    for (space, _) in text.match_indices(' ') {
        let before = text[..space].trim_end_matches(|it: char| it.is_ascii_digit() || it == '.' || it == ',');
        let unit = text[space + 1..].split(|it: char| !it.is_ascii_alphabetic()).next().unwrap_or("");
        if text[..space].ends_with(|it: char| it.is_ascii_digit()) && UNITS.contains(&unit) {
            let end = space + 1 + unit.len();
            parts.extend([(&text[done..before.len()], false), (&text[before.len()..end], true)]);
            done = end;
        }
    }
    parts.push((&text[done..], false));
    parts
}

/// `hh:mm:ss.mmm`, wrapping at 24 hours.
pub fn time_of_day(ms: i64) -> String {
    format!("{:02}:{:02}:{:02}.{:03}", ms / 3_600_000 % 24, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
}

impl Words {
    /// In the largest unit that suits it, such as `2.1 s` or `41 min`.
    pub fn span(&self, ms: i64) -> String {
        let (key, unit_ms) = match ms {
            ..1000 => ("unit.ms", 1),
            1000..600_000 => ("unit.s", 1000),
            600_000..7_200_000 => ("unit.min", 60_000),
            7_200_000..172_800_000 => ("unit.h", 3_600_000),
            _ => ("unit.d", 86_400_000),
        };
        let units = ms.max(0) as f64 / f64::from(unit_ms);
        let number = if units < 10.0 { brief((units * 10.0).round() / 10.0) } else { count(units.round() as u64) };
        text!(self, key, n = number)
    }

    /// For a tile with room for four characters, such as `53s` or `12m`.
    pub fn terse(&self, ms: i64) -> String {
        let units = [
            (600_000, 1000, 's'),
            (7_200_000, 60_000, 'm'),
            (172_800_000, 3_600_000, 'h'),
            (86_400_000_000, 86_400_000, 'd'),
        ];
        let (_, unit_ms, letter) =
            units.into_iter().find(|&(below_ms, ..)| ms < below_ms).unwrap_or((0, 31_557_600_000, 'y'));
        format!("{}{letter}", rough((ms.max(0) / unit_ms) as u64))
    }

    /// Until a deadline, or since it.
    pub fn time_left(&self, deadline_ms: i64, now_ms: i64) -> String {
        match deadline_ms.saturating_sub(now_ms) {
            left_ms @ 0.. => self.span(left_ms),
            left_ms => text!(self, "table.died", ago = self.span(left_ms.saturating_neg())),
        }
    }

    pub fn modelled_ms(&self, ns: u64) -> String {
        text!(self, "unit.ms", n = brief((ns as f64 / 1e4).round() / 1e2))
    }

    pub fn size(&self, bytes: u64) -> String {
        match rounding::size(bytes) {
            _ if bytes < 10_000 => text!(self, "unit.bytes", n = count(bytes)),
            (number, SizeUnit::Kb) => text!(self, "unit.kb", n = number),
            (number, SizeUnit::Mb) => text!(self, "unit.mb", n = number),
            (number, SizeUnit::Gb) => text!(self, "unit.gb", n = number),
        }
    }

    /// The time since a run began.
    pub fn elapsed(&self, ms: i64) -> String {
        match ms / 86_400_000 {
            0 => format!("+{}", time_of_day(ms)),
            days => format!("+{} {}", text!(self, "unit.d", n = count(days as u64)), time_of_day(ms)),
        }
    }
}
