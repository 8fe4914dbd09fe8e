//! The `save` setting: take a snapshot after so many seconds, if there have been so many changes.

/// Ours, not Redis's: every tick reads them all.
const RULES_MAX: usize = 64;

/// Seconds and changes in turn.
pub(super) fn parse(text: &[u8]) -> Option<Vec<i64>> {
    let mut numbers = Vec::new();
    for word in text.split(|&byte| byte == b' ').filter(|_| !text.is_empty()) {
        let least = if numbers.len() % 2 == 0 { 1 } else { 0 };
        // As C reads a number, nothing at all is 0.
        let number = if word.is_empty() { 0 } else { str::from_utf8(word).ok()?.parse().ok()? };
        numbers.push(Some(number).filter(|&number| number >= least)?);
    }
    (numbers.len() % 2 == 0 && numbers.len() <= 2 * RULES_MAX).then_some(numbers)
}

pub(super) fn show(numbers: &[i64]) -> String {
    let mut text = String::new();
    for number in numbers {
        text += &format!("{number} ");
    }
    text.pop();
    text
}
