//! Pub/Sub, keyspace notifications and MONITOR, as the console hears them.

use crate::dialogue::{assert_replays, continue_with, converse, info};
use keyspace_lab::engine::Reply;

/// The events that `lines` cause, as `event key`.
fn events(flags: &str, lines: &str) -> String {
    let mut lab = converse(&format!("CONFIG SET notify-keyspace-events {flags}; PSUBSCRIBE __keyevent@*"));
    let pushes = lines.split(';').flat_map(|line| lab.perform(line).pushes);
    let described = pushes.map(|(_, push, _)| match push {
        Reply::Array(parts) => match &parts[..] {
            [_, _, Reply::Bulk(channel), Reply::Bulk(key)] => format!("{} {}", &channel.text()[15..], key.text()),
            _ => panic!("{parts:?}"),
        },
        _ => panic!("{push:?}"),
    });
    described.collect::<Vec<_>>().join(", ")
}

#[test]
fn events_come_in_redis_order() {
    assert_eq!(events("EAn", "SET a 1 EX 5; RENAME a b"), "new a, set a, expire a, new b, rename_from a, rename_to b");
    assert_eq!(events("EAm", "SET a 1 PXAT 1; GET a"), "set a, expire a, expired a, keymiss a");
    assert_eq!(events("Eg", "SET a 1 EX 5; SET a 2; EXPIRE a 0; SET b 1; FLUSHALL"), "expire a, del a");
    assert_eq!(events("Ee", "SET a 1; CONFIG SET maxmemory-policy allkeys-lru maxmemory 1; PING"), "evicted a");
}

#[test]
fn an_event_needs_both_a_class_and_a_channel_letter() {
    assert_eq!(events("A", "SET a 1") + &events("E", "SET a 1") + &events("KA", "SET a 1"), "");
}

#[test]
fn expired_is_sent_when_the_key_is_deleted_not_when_it_dies() {
    converse(
        r#"CONFIG SET notify-keyspace-events KEx; SUBSCRIBE __keyspace@0__:k; SET k v PX 10; LAB ADVANCE 99ms => OK;
        LAB ADVANCE 1ms => OK 1) "message" 2) "__keyspace@0__:k" 3) "expired""#,
    );
}

#[test]
fn the_console_can_subscribe_and_still_type() {
    let mut lab = converse(
        r#"SUBSCRIBE a b => 1) "subscribe" 2) "a" 3) (integer) 1 1) "subscribe" 2) "b" 3) (integer) 2;
        PING => PONG; PUBLISH a hi => (integer) 1 1) "message" 2) "a" 3) "hi";
        PUBSUB NUMSUB a z => 1) "a" 2) (integer) 1 3) "z" 4) (integer) 0; PUBSUB CHANNELS [b-z] => 1) "b""#,
    );
    assert_eq!(info(&mut lab, "pubsub_channels"), "2");
    continue_with(&mut lab, r#"UNSUBSCRIBE; UNSUBSCRIBE => 1) "unsubscribe" 2) (nil) 3) (integer) 0"#);
}

#[test]
fn exec_keeps_another_clients_messages_until_it_is_current() {
    converse(
        r#"LAB CLIENT ear; SUBSCRIBE a; LAB CLIENT console; PUBLISH a hi => (integer) 1; PING => PONG;
        LAB CLIENT ear => OK 1) "message" 2) "a" 3) "hi"; PING => PONG"#,
    );
}

#[test]
fn perform_gives_every_clients_messages_once_with_repeats_counted() {
    let mut lab = converse("LAB CLIENT ear; SUBSCRIBE a; LAB CLIENT console");
    let outcome = lab.perform("3 PUBLISH a hi");
    assert_eq!(outcome.pushes, [("ear".to_owned(), Reply::bulks(["message", "a", "hi"].map(Into::into)), 3)]);
    assert!(!outcome.text().contains("message"));
    assert_eq!(lab.perform("PING").pushes, []);
}

#[test]
fn a_flood_leaves_the_console_its_latest_messages_and_says_so() {
    let mut lab = converse("CONFIG SET notify-keyspace-events E$; PSUBSCRIBE *");
    let pushes = lab.perform("LAB FILL 5000").pushes;
    assert_eq!(pushes.len(), 1001);
    assert_eq!(pushes[0].1, Reply::Text("(4000 earlier messages are not shown)".into()));
    assert!(format!("{:?}", pushes[1000]).contains("key:4999"));
}

#[test]
fn one_command_that_overfills_a_subscribers_buffer_cuts_it_off() {
    let mut lab = converse(&format!("SUBSCRIBE a; LAB CLIENT loud; MULTI; 33 PUBLISH a {}", "x".repeat(1 << 20)));
    let (name, last, _) = lab.perform("EXEC").pushes.pop().unwrap();
    assert_eq!(name, "console");
    assert!(last.error().unwrap().to_string().contains("32 MiB waiting for one subscriber or monitor"));
    continue_with(&mut lab, "PUBLISH a x => (integer) 0; LAB CLIENT console; PING => PONG");
    assert_replays(&lab);
}

#[test]
fn a_client_that_is_cut_off_inside_multi_does_not_have_its_command_run_outside_it() {
    let long = "x".repeat(1 << 20);
    let mut lab = converse(&format!(
        "LAB FILL 40 PREFIX {long}; CONFIG SET notify-keyspace-events Ee maxmemory-eviction-tenacity 100; PSUBSCRIBE *; \
         MULTI; LAB CLIENT admin; CONFIG SET maxmemory-policy allkeys-lru maxmemory 3mb; LAB CLIENT console"
    ));
    assert_eq!(lab.perform("SET k v").replies[0].0.error().unwrap().to_string(), "ERR the connection is closed");
    continue_with(&mut lab, "EXISTS k => (integer) 0");
}

#[test]
fn a_pattern_that_would_take_for_ever_cuts_its_subscriber_off() {
    let many = "a".repeat(100_000);
    let mut lab = converse(&format!("LAB CLIENT slow; PSUBSCRIBE *{many}b; LAB CLIENT console"));
    continue_with(&mut lab, &format!("PUBLISH {many}{many} x => (integer) 0; PUBSUB NUMPAT => (integer) 0"));
}

#[test]
fn monitor_shows_commands_as_they_run_but_no_admin_command_or_password() {
    let mut lab = converse("LAB ADVANCE 5us; MONITOR => OK; LAB CLIENT app");
    let lines = [r#"SET k "a\n""#, "CONFIG GET hz", "NOSUCH", "AUTH default pw", "MULTI", "SELECT 1", "EXEC"];
    let pushes = lines.iter().flat_map(|line| lab.perform(line).pushes);
    let heard: Vec<_> = pushes.map(|(_, push, _)| keyspace_lab::lab::cli::print(&push)).collect();
    let expected = [
        (0, r#""SET" "k" "a\n""#),
        (0, r#""AUTH" "(redacted)" "(redacted)""#),
        (0, r#""MULTI""#),
        (1, r#""SELECT" "1""#),
        (1, r#""EXEC""#),
    ];
    assert_eq!(heard, expected.map(|(db, words)| format!("1800000000.000005 [{db} 127.0.0.1:49154] {words}")));
    continue_with(&mut lab, "LAB CLIENT console; RESET => RESET; PING => PONG");
}
