//! The RESP reader, and connections that speak through it.

use crate::dialogue::{assert_replays, continue_with, converse};
use crate::harness::seeded;
use keyspace_lab::Lab;
use keyspace_lab::engine::{Bytes, Error, Reply};
use keyspace_lab::lab::resp::Reader;
use keyspace_lab::lab::{ConnectionId, cli};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

fn encoded(words: &[Bytes]) -> Vec<u8> {
    let mut bytes = Vec::new();
    Reply::bulks(words.iter().cloned()).encode(&mut bytes);
    bytes
}

pub fn ask(lab: &mut Lab, id: ConnectionId, requests: &str) -> String {
    lab.send(id, requests.as_bytes());
    String::from_utf8(lab.receive(id)).unwrap()
}

fn read_in_pieces(stream: &[u8], piece: usize) -> (Vec<Vec<Bytes>>, Option<Error>) {
    let (mut reader, mut requests) = (Reader::default(), Vec::new());
    for bytes in stream.chunks(piece) {
        reader.feed(bytes);
        while let Some(request) = reader.next_request().transpose() {
            match request {
                Ok(words) => requests.push(words),
                Err(error) => return (requests, Some(error)),
            }
        }
    }
    (requests, None)
}

const SCRAPS: &[&str] =
    &["*", "$", "\r\n", "\r", "\n", "0", "1", "2", "-1", "9999", "a", " ", "\"", "*1\r\n", "$1\r\n"];

/// Requests that a console would read differently, or that change what a client may do next.
const REQUESTS: &[&str] = &[
    "SET k v PX 5",
    "GET k",
    "2 INCR n",
    "0 PING",
    "7",
    "HELP",
    "clear",
    "exit",
    "QUIT",
    "RESET",
    "MULTI",
    "EXEC",
    "WATCH k",
    "SELECT 1",
    "SUBSCRIBE a b",
    "PUBLISH a \"\\xff #\"",
    "MONITOR",
    "LAB ADVANCE 60ms",
    "LAB FILL 3",
    "LAB FILL 1 SIZE 30000",
    "GET key:0",
    "CONFIG SET maxmemory-clients 1",
    "LAB CLIENT a",
    "LAB CLIENT a CLOSE",
    "LAB CLIENT console CLOSE",
    "LAB CLIENT resp-2",
    "LAB CLIENT resp-2 CLOSE",
    "*x",
];

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn requests_survive_any_fragmentation(
        requests in vec((vec(vec(any::<u8>(), 0..40), 1..5), any::<bool>()), 0..6),
        piece in 1usize..50,
    ) {
        let (mut stream, mut sent) = (Vec::new(), Vec::new());
        for (words, inline) in requests {
            let words: Vec<Bytes> = words.into_iter().map(Bytes::from).collect();
            stream.extend(if inline { format!(" {}\r\n", cli::join(&words)).into_bytes() } else { encoded(&words) });
            sent.push(words);
        }
        prop_assert_eq!(read_in_pieces(&stream, piece), (sent, None));
    }

    #[test]
    fn garbage_reads_the_same_however_it_is_cut(scraps in vec(select(SCRAPS), 0..24), piece in 1usize..5) {
        let stream = scraps.concat().into_bytes();
        prop_assert_eq!(read_in_pieces(&stream, piece), read_in_pieces(&stream, usize::MAX));
    }

    #[test]
    fn any_mix_of_console_and_connections_replays(steps in vec((0usize..10, select(REQUESTS)), 0..40)) {
        let mut lab = Lab::default();
        let mut ids = [lab.connect(), lab.connect()];
        for (choice, request) in steps {
            let (id, home) = (&mut ids[choice % 2], lab.world().client_name().to_owned());
            match choice {
                0..6 => lab.send(*id, format!("{request}\r\n").as_bytes()),
                6 => {
                    lab.exec(request);
                    continue;
                }
                8.. => drop(lab.receive(*id)),
                _ => {
                    lab.disconnect(*id);
                    *id = lab.connect();
                }
            }
            prop_assert!(lab.world().client_name() == home || lab.world().client_named(&home).is_none());
        }
        assert_replays(&lab);
    }
}

#[test]
fn a_protocol_error_closes_that_connection_alone() {
    let mut lab = Lab::default();
    let (bystander, long) = (lab.connect(), "1".repeat(70_000));
    for (bad, error) in [
        ("*x\r\n", "Protocol error: invalid multibulk length"),
        ("*99999999999\r\n", "Protocol error: invalid multibulk length"),
        ("*1\r\n$9999999999\r\n", "Protocol error: invalid bulk length"),
        ("*1\r\n$-1\r\n", "Protocol error: invalid bulk length"),
        ("*1\r\n+a\r\n", "Protocol error: expected '$', got '+'"),
        ("*1\r\n\r\n", "Protocol error: expected '$', got ' '"),
        ("get \"a\r\n", "Protocol error: unbalanced quotes in request"),
        (&long, "Protocol error: too big inline request"),
        (&format!("*{long}"), "Protocol error: too big mbulk count string"),
        (&format!("*1\r\n${long}"), "Protocol error: too big bulk count string"),
        ("*2147483647\r\n", "past Keyspace Lab's limit of 16 MiB in one RESP request"),
        ("*1\r\n$500000000\r\n", "past Keyspace Lab's limit of 16 MiB in one RESP request"),
    ] {
        let id = lab.connect();
        assert_eq!(ask(&mut lab, id, &format!("PING\r\n{bad}SET k v\r\n")), format!("+PONG\r\n-ERR {error}\r\n"));
        assert!(!lab.is_connected(id));
        assert_eq!(ask(&mut lab, id, "PING\r\n"), "");
        assert_eq!(ask(&mut lab, bystander, "GET k\n"), "$-1\r\n");
    }
    assert_replays(&lab);
}

#[test]
fn a_run_of_requests_is_recorded_behind_one_lab_client_line() {
    let mut lab = converse("LAB CLIENT me");
    let id = lab.connect();
    assert_eq!(ask(&mut lab, id, "SET k v\r\n") + &ask(&mut lab, id, "LAB ADVANCE 1s\r\n"), "+OK\r\n+OK\r\n");
    assert_eq!(
        lab.script().to_string(),
        "LAB CLIENT me\nLAB CLIENT resp-3 RESP\nSET k v\nLAB ADVANCE 1s\nLAB CLIENT me"
    );
}

#[test]
fn a_binary_value_longer_than_a_console_line_replays() {
    let mut lab = Lab::default();
    let id = lab.connect();
    lab.send(id, &encoded(&["SET".into(), "k".into(), vec![0xff; 3 << 20].into()]));
    continue_with(&mut lab, "STRLEN k => (integer) 3145728");
    assert_replays(&lab);
}

#[test]
fn a_subscriber_that_does_not_read_is_closed_and_one_that_reads_is_not() {
    let mut lab = Lab::default();
    let (idle, reading) = (lab.connect(), lab.connect());
    [idle, reading].into_iter().for_each(|id| lab.send(id, b"SUBSCRIBE a\r\n"));
    for _ in 0..2 {
        continue_with(&mut lab, &format!("20 PUBLISH a {}", "x".repeat(1 << 20)));
        assert!(lab.receive(reading).len() > 20 << 20);
    }
    assert!(lab.is_connected(reading) && !lab.is_connected(idle));
    assert!(ask(&mut lab, idle, "").starts_with("-ERR connection closed, because it took more memory than client-out"));
    assert_replays(&lab);
}

#[test]
fn unread_replies_are_limited_too() {
    let mut lab = converse("LAB FILL 1 SIZE 15mb");
    let id = lab.connect();
    assert!(ask(&mut lab, id, &"GET key:0\r\n".repeat(1000)).contains("128 MiB waiting for all connections"));
    assert!(!lab.is_connected(id));
    assert_replays(&lab);
}
