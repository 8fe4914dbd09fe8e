//! Durations as LAB commands write them: `40us 250ms 1.5s 5m 2h 2d`.

pub const MS: i64 = 1000;
pub const SECOND: i64 = 1000 * MS;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

const UNITS: [(&str, i64); 6] = [("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", SECOND), ("ms", MS), ("us", 1)];

/// In whole microseconds. A duration too long for any clock saturates, for a limit to refuse.
pub fn parse(word: &[u8]) -> Option<i64> {
    let (number, unit) = word.split_at(word.iter().position(u8::is_ascii_alphabetic)?);
    let (_, unit_us) = UNITS.iter().find(|(name, _)| unit.eq_ignore_ascii_case(name.as_bytes()))?;
    parse_scaled(number, *unit_us)
}

/// An unsigned decimal such as `1.5`, times `scale`, rounded down.
pub(super) fn parse_scaled(number: &[u8], scale: i64) -> Option<i64> {
    let (whole, fraction) = number.split_at(number.iter().position(|&byte| byte == b'.').unwrap_or(number.len()));
    let fraction = fraction.get(1..).unwrap_or_default();
    if whole.len() + fraction.len() == 0 || !whole.iter().chain(fraction).all(u8::is_ascii_digit) {
        return None;
    }
    let value = |digit: &u8| i64::from(digit - b'0');
    let whole = whole.iter().fold(0i64, |sum, digit| sum.saturating_mul(10).saturating_add(value(digit)));
    let fraction = fraction.iter().rev().fold(0, |sum, digit| (sum + value(digit) * scale) / 10);
    Some(whole.saturating_mul(scale).saturating_add(fraction))
}

/// The shortest spelling that `parse` reads back exactly.
pub fn format(us: i64) -> String {
    let fits = |&&(_, unit_us): &&(&str, i64)| us >= unit_us && (unit_us <= SECOND || us % unit_us == 0);
    let (name, unit_us) = UNITS.iter().find(fits).unwrap_or(&("s", SECOND));
    match (us / unit_us, us % unit_us) {
        (whole, 0) => format!("{whole}{name}"),
        (whole, rest) => {
            let fraction = format!("{rest:0digits$}", digits = unit_us.ilog10() as usize);
            format!("{whole}.{}{name}", fraction.trim_end_matches('0'))
        }
    }
}
