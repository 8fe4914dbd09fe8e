//! Filling in a template's values.

use std::fmt::Display;

pub type Values<'a> = &'a [(&'a str, &'a dyn Display)];

/// Replaces `{name}` with its value, and `{name:one/many}` with the word that suits it.
pub fn fill(phrase: &str, values: Values) -> String {
    let mut filled = String::new();
    for (index, part) in phrase.split(['{', '}']).enumerate() {
        let (name, forms) = part.split_once(':').unwrap_or((part, ""));
        let value =
            values.iter().find(|(known, _)| index % 2 == 1 && *known == name).map(|(_, value)| value.to_string());
        match (value, forms.split_once('/')) {
            (Some(value), Some((one, many))) => filled += if value == "1" { one } else { many },
            (Some(value), None) => filled += &value,
            (None, _) => filled += part,
        }
    }
    filled
}
