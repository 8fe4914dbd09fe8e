//! A stream gives the same requests, and the same error, however it is cut into pieces.
#![no_main]

use keyspace_lab::engine::{Bytes, Error};
use keyspace_lab::lab::resp::Reader;

fn read(stream: &[u8], piece_len: usize) -> (Vec<Vec<Bytes>>, Option<Error>) {
    let (mut reader, mut requests) = (Reader::default(), Vec::new());
    for piece in stream.chunks(piece_len) {
        reader.feed(piece);
        loop {
            match reader.next_request() {
                Ok(Some(words)) => requests.push(words),
                Ok(None) => break,
                Err(error) => return (requests, Some(error)),
            }
        }
    }
    (requests, None)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [piece_len, stream @ ..] = input else { return };
    let whole = read(stream, usize::MAX);
    assert!(whole.0.iter().all(|words| !words.is_empty()));
    assert_eq!(read(stream, 1 + usize::from(piece_len % 16)), whole);
});
