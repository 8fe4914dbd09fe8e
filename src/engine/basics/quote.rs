//! Bytes in double quotes, as both MONITOR and redis-cli show them.

/// Each byte that has a one-letter escape, and that letter.
pub const ESCAPES: [(u8, u8); 7] =
    [(b'\\', b'\\'), (b'"', b'"'), (b'\n', b'n'), (b'\r', b'r'), (b'\t', b't'), (7, b'a'), (8, b'b')];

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
    match ESCAPES.iter().find(|&&(other, _)| other == byte) {
        Some(&(_, letter)) => out.extend(['\\', char::from(letter)]),
        None if byte == b' ' || byte.is_ascii_graphic() => out.push(char::from(byte)),
        None => out.push_str(&format!("\\x{byte:02x}")),
    }
}
