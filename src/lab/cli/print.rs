//! A reply as `redis-cli --no-raw` prints it.

use crate::engine::Reply;
use crate::engine::basics::quote::quoted;

/// Without the last newline.
pub fn print(reply: &Reply) -> String {
    if let Reply::Text(text) = reply {
        return text.strip_suffix('\n').unwrap_or(text).to_owned();
    }
    let mut out = String::new();
    write_reply(&mut out, reply, 0);
    out
}

fn write_reply(out: &mut String, reply: &Reply, indent: usize) {
    match reply {
        Reply::Status(text) => out.push_str(text),
        Reply::Error(error) => *out += &format!("(error) {error}"),
        Reply::Integer(number) => *out += &format!("(integer) {number}"),
        Reply::Bulk(bytes) => *out += &quoted(bytes),
        Reply::Text(text) => *out += &quoted(text.as_bytes()),
        Reply::Nil | Reply::NilArray => out.push_str("(nil)"),
        Reply::Array(items) if items.is_empty() => out.push_str("(empty array)"),
        Reply::Array(items) => {
            let width = items.len().to_string().len();
            for (number, item) in (1usize..).zip(items) {
                if number > 1 {
                    out.push('\n');
                    *out += &" ".repeat(indent);
                }
                *out += &format!("{number:>width$}) ");
                write_reply(out, item, indent + width + 2);
            }
        }
    }
}
