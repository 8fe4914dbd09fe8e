//! Numbers rounded for a reader, so that `LAB WHY` and the figures give the same ones.

/// A number with so many decimals. Halves round up, as a reader expects.
pub fn decimal(number: f64, decimals: u32) -> String {
    let scale = 10f64.powi(decimals as i32);
    format!("{:.*}", decimals as usize, (number * scale).round().max(0.0) / scale + 0.0)
}

/// With about three significant digits, and no zeros at the end.
pub fn brief(number: f64) -> String {
    let decimals = (0..12).find(|&decimals| number * 10u64.pow(decimals) as f64 >= 99.95).unwrap_or(0);
    let text = decimal(number, decimals);
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SizeUnit {
    Kb,
    Mb,
    Gb,
}

/// In powers of 1,024, as Redis's own `4gb` and `used_memory_human` are.
pub fn size(bytes: u64) -> (String, SizeUnit) {
    let (unit, unit_bytes) = match bytes {
        // Up to where the number would round to 1,024.
        _ if bytes < (1 << 20) - (1 << 9) => (SizeUnit::Kb, 1 << 10),
        _ if bytes < (1 << 30) - (1 << 19) => (SizeUnit::Mb, 1 << 20),
        _ => (SizeUnit::Gb, 1 << 30),
    };
    (brief(bytes as f64 / f64::from(unit_bytes)), unit)
}
