//! Requests out of a stream of RESP, however it is cut into pieces.

use super::cli;
use crate::engine::basics::limits::{Limit, WORD_OVERHEAD_BYTES};
use crate::engine::basics::number::parse_integer;
use crate::engine::{Bytes, Error};

/// Redis's own bounds: an inline command or a header, a request's arguments, and one argument.
const LINE_MAX_BYTES: usize = 64 << 10;
const WORDS_MAX: i64 = i32::MAX as i64;
const WORD_MAX_BYTES: i64 = 512 << 20;

/// It allocates for bytes that have arrived, never for what a header promises.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    buffer: Vec<u8>,
    /// The bytes before this have been used.
    start: usize,
    /// This many bytes after `start` are known not to end the line.
    searched: usize,
    words: Vec<Bytes>,
    words_to_come: u64,
    /// The next word's length, once its header has been read.
    word_len: Option<usize>,
    request_bytes: u64,
}

impl Reader {
    pub fn feed(&mut self, bytes: &[u8]) {
        self.buffer.drain(..std::mem::take(&mut self.start));
        self.buffer.extend_from_slice(bytes);
    }

    pub fn unread_bytes(&self) -> u64 {
        (self.buffer.len() - self.start) as u64
    }

    /// The next whole request, which is never empty. After an error the stream cannot be read further.
    pub fn next_request(&mut self) -> Result<Option<Vec<Bytes>>, Error> {
        while self.words_to_come > 0 || self.words.is_empty() {
            if !self.step()? {
                if self.start == self.buffer.len() {
                    (self.buffer, self.start) = (Vec::new(), 0);
                }
                return Ok(None);
            }
        }
        Ok(Some(std::mem::take(&mut self.words)))
    }

    /// Reads one line or one word, if all of it is there.
    fn step(&mut self) -> Result<bool, Error> {
        let Some(&first) = self.buffer.get(self.start) else { return Ok(false) };
        if let Some(len) = self.word_len {
            // Redis skips the two bytes after a word without looking at them.
            let Some(word) = self.buffer[self.start..].get(..len + 2) else { return Ok(false) };
            self.words.push(Bytes::new(&word[..len]));
            (self.start, self.word_len, self.words_to_come) = (self.start + len + 2, None, self.words_to_come - 1);
        } else if self.words_to_come > 0 {
            let Some(line) = self.line(b'\r', "bulk count string")? else { return Ok(false) };
            if first != b'$' {
                return Err(violation(&format!("expected '$', got '{}'", char::from(first))));
            }
            let len = parse_integer(&line[1..]).filter(|len| (0..=WORD_MAX_BYTES).contains(len));
            let len = len.ok_or_else(|| violation("invalid bulk length"))?;
            self.request_bytes += len as u64;
            Limit::RequestBytes.check(self.request_bytes)?;
            self.word_len = Some(len as usize);
        } else if first == b'*' {
            let Some(line) = self.line(b'\r', "mbulk count string")? else { return Ok(false) };
            let count = parse_integer(&line[1..]).filter(|&count| count <= WORDS_MAX);
            self.words_to_come = count.ok_or_else(|| violation("invalid multibulk length"))?.max(0) as u64;
            self.request_bytes = self.words_to_come * WORD_OVERHEAD_BYTES;
            Limit::RequestBytes.check(self.request_bytes)?;
        } else {
            let Some(line) = self.line(b'\n', "inline request")? else { return Ok(false) };
            self.words = cli::split(line).ok_or_else(|| violation("unbalanced quotes in request"))?;
        }
        Ok(true)
    }

    /// What stands before `end`. A carriage return is followed by one more byte.
    fn line(&mut self, end: u8, what: &str) -> Result<Option<&[u8]>, Error> {
        let rest = &self.buffer[self.start..];
        self.searched += rest[self.searched..].iter().take(LINE_MAX_BYTES + 1).take_while(|&&byte| byte != end).count();
        if self.searched > LINE_MAX_BYTES {
            return Err(violation(&format!("too big {what}")));
        }
        let used = self.searched + 1 + usize::from(end == b'\r');
        if used > rest.len() {
            return Ok(None);
        }
        self.start += used;
        Ok(Some(&rest[..std::mem::take(&mut self.searched)]))
    }
}

fn violation(what: &str) -> Error {
    Error::Said(format!("Protocol error: {what}"))
}
