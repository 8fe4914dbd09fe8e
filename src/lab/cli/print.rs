//! A reply as `redis-cli --no-raw` prints it.

use crate::engine::Reply;

/// Each byte that has a one-letter escape, and that letter.
pub(super) const ESCAPES: [(u8, u8); 7] =
    [(b'\\', b'\\'), (b'"', b'"'), (b'\n', b'n'), (b'\r', b'r'), (b'\t', b't'), (7, b'a'), (8, b'b')];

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

/// In double quotes, with every byte outside printable ASCII escaped.
pub fn quoted(bytes: &[u8]) -> String {
    let mut out = String::from('"');
    bytes.iter().for_each(|&byte| write_byte(&mut out, byte));
    out + "\""
}

/// Escaped like `quoted`, except that the letters of any script stay as they are.
pub fn readable(bytes: &[u8]) -> String {
    let mut out = String::new();
    for chunk in bytes.utf8_chunks() {
        for ch in chunk.valid().chars() {
            if ch.is_alphanumeric() {
                out.push(ch);
            } else {
                ch.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| write_byte(&mut out, byte));
            }
        }
        chunk.invalid().iter().for_each(|&byte| write_byte(&mut out, byte));
    }
    out
}

fn write_byte(out: &mut String, byte: u8) {
    let hex = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    match ESCAPES.iter().find(|&&(other, _)| other == byte) {
        Some(&(_, letter)) => out.extend(['\\', char::from(letter)]),
        None if byte == b' ' || byte.is_ascii_graphic() => out.push(char::from(byte)),
        None => out.extend(['\\', 'x', hex(byte >> 4), hex(byte & 15)]),
    }
}
