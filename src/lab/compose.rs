//! The LAB lines that the program writes by itself, and the names in them.

use super::{cli, duration};

pub fn advance_line(us: i64) -> String {
    format!("LAB ADVANCE {}", duration::format(us))
}

pub fn node_line(name: &str) -> String {
    format!("LAB NODE {}", cli::word(name.as_bytes()))
}

pub(super) fn client_line(name: &str, option: &str) -> String {
    format!("LAB CLIENT {}{option}", cli::word(name.as_bytes()))
}

/// Whether a connection is named as those are that speak RESP.
pub fn is_program(name: &str) -> bool {
    name.strip_prefix("resp-").is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Whether a connection is named as a capture's are: after the address that MONITOR gave, or failing that, `capture`.
/// This is how a capture is found again in a script. A name that was taken has a number after it.
pub(super) fn is_capture_client(name: &str) -> bool {
    let has_port = name.rsplit_once(':').is_some_and(|(_, port)| port.starts_with(|ch: char| ch.is_ascii_digit()));
    let is_socket = name.starts_with("unix:") || name.starts_with('/') || name.contains(":/");
    has_port || is_socket || name == "lua" || name.starts_with("lua-") || name.starts_with("capture")
}
