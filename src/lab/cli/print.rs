//! A reply as `redis-cli --no-raw` prints it.

use crate::engine::Reply;
use crate::engine::basics::quote::quoted;
use crate::engine::basics::resp3::{FORMAT_BYTES, Resp3};

/// Without the last newline.
pub fn print(reply: &Reply) -> String {
    let mut out = String::new();
    match reply {
        Reply::Text(text) => out.push_str(text),
        _ => write_reply(&mut out, reply, 0),
    }
    out.truncate(out.strip_suffix('\n').unwrap_or(&out).len());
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
        // redis-cli would print nothing, and take no more lines.
        Reply::Later => out.push_str("(waiting)"),
        Reply::Unsaid => out.push_str("(no reply)"),
        Reply::Array(items) => write_list(out, items, ("array", ')'), indent),
        Reply::Resp3(reply) => match &**reply {
            Resp3::Null => out.push_str("(nil)"),
            Resp3::Boolean(is_true) => *out += &format!("({is_true})"),
            Resp3::Double(text) => *out += &format!("(double) {}", text.text()),
            Resp3::BigNumber(text) => *out += &format!("(big number) {}", text.text()),
            Resp3::Verbatim(text) => *out += &String::from_utf8_lossy(&text[FORMAT_BYTES..]),
            Resp3::Map(items) => write_list(out, items, ("hash", '#'), indent),
            Resp3::Set(items) => write_list(out, items, ("set", '~'), indent),
            Resp3::Push(items) => write_list(out, items, ("push", ')'), indent),
        },
    }
}

fn write_list(out: &mut String, items: &[Reply], (kind, mark): (&str, char), indent: usize) {
    if items.is_empty() {
        *out += &format!("(empty {kind})");
    }
    let rows = items.chunks(1 + usize::from(kind == "hash"));
    let width = rows.len().to_string().len();
    let inner_indent = indent + width + 2;
    for (number, row) in (1usize..).zip(rows) {
        if number > 1 {
            *out += &format!("\n{}", " ".repeat(indent));
        }
        *out += &format!("{number:>width$}{mark} ");
        write_reply(out, &row[0], inner_indent);
        if let Some(value) = row.get(1) {
            out.push_str(" => ");
            if is_multiline(value) {
                *out += &format!("\n{}", " ".repeat(inner_indent));
            }
            write_reply(out, value, inner_indent);
        }
    }
}

fn is_multiline(reply: &Reply) -> bool {
    let is_map = matches!(reply, Reply::Resp3(reply) if matches!(**reply, Resp3::Map(_)));
    reply.items().len() > 1 + usize::from(is_map) || reply.items().last().is_some_and(is_multiline)
}
