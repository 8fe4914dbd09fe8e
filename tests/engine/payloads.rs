//! RESTORE's options and bad payloads, and what RESP3 and COMMAND DOCS look like from the console.

use crate::dialogue::{continue_with, converse};
use crate::harness::{lab_after, seeded};
use keyspace_lab::Lab;
use keyspace_lab::engine::{Reply, commands};
use keyspace_lab::lab::cli;
use proptest::prelude::*;

fn dumped(lab: &mut Lab, key: &str) -> Vec<u8> {
    let Reply::Bulk(payload) = lab.perform(&format!("DUMP {key}")).replies.remove(0).0 else { panic!("no {key}") };
    payload.to_vec()
}

#[test]
fn restore_sets_the_age_that_the_policy_keeps_and_replicas_get_the_deadline() {
    let payload = cli::word(&dumped(&mut lab_after("SET k text"), "k"));
    converse(&format!(
        "LAB REPLICA copy LAG 2s; RESTORE a 9000 {payload} IDLETIME 500; OBJECT IDLETIME a => (integer) 500;
         CONFIG SET maxmemory-policy allkeys-lfu; RESTORE b 0 {payload} FREQ 77; OBJECT FREQ b => (integer) 77;
         RESTORE c 0 {payload} IDLETIME 500; OBJECT FREQ c => (integer) 5;
         LAB ADVANCE 3s; LAB NODE copy; TTL a => (integer) 6"
    ));
}

proptest! {
    #![proptest_config(seeded(2000))]

    /// The checksum is made right again, so that the damage reaches the reader.
    #[test]
    fn a_damaged_payload_is_refused_or_gives_a_sound_key(key in "[slhz]", form in 0..26u8, edits in prop::collection::vec((0..60usize, any::<u8>()), 0..4)) {
        let mut lab = lab_after(&format!("SET s {}; RPUSH l 1 two; HSET h a 1; ZADD z 1 a", "ab".repeat(40)));
        let mut payload = dumped(&mut lab, &key);
        payload.truncate(payload.len() - 8);
        let body = payload.len() - 2;
        payload[0] = if edits.len() % 2 == 0 { form } else { payload[0] };
        edits.into_iter().for_each(|(at, byte)| payload[at % body] = byte);
        payload.extend(crc::Crc::<u64>::new(&crc::CRC_64_REDIS).checksum(&payload).to_le_bytes());
        let reply = lab.exec(&format!("RESTORE new 0 {}", cli::word(&payload)));
        prop_assert!(reply == "OK" || reply.contains("Bad data format") || reply.contains("limit of"), "{reply}");
        continue_with(&mut lab, &format!("EXISTS new => (integer) {}; DEBUG DIGEST; DEL new", u8::from(reply == "OK")));
    }
}

#[test]
fn the_console_prints_resp3_as_redis_cli_does() {
    converse(
        "HELLO 3; HSET h a 1; HGETALL h => 1# \"a\" => \"1\"; SMEMBERS none => (empty set); ZINCRBY z 1.5 m => (double) 1.5;
         ZRANGE z 0 -1 WITHSCORES => 1) 1) \"m\" 2) (double) 1.5; GET none => (nil); RESET; ZSCORE z m => \"1.5\";
         CLIENT REPLY SKIP => (no reply); PING => (no reply); PING => PONG",
    );
}

/// An argument of COMMAND DOCS, written as redis-cli would hint it.
fn hinted(argument: &Reply) -> String {
    let field = |name: &str| argument.items().chunks(2).find(|pair| pair[0] == Reply::bulk(name)).map(|pair| &pair[1]);
    let text = |name| field(name).map(|value| cli::print(value).replace('"', ""));
    let inner = |separator| field("arguments").unwrap().items().iter().map(hinted).collect::<Vec<_>>().join(separator);
    let has = |flag| field("flags").is_some_and(|flags| flags.items().contains(&Reply::status(flag)));
    let once = match text("type").as_deref() {
        Some("oneof") => inner("|"),
        Some("block") | None => inner(" "),
        _ => text("token").or(text("name")).unwrap(),
    };
    let all = if has("multiple") { format!("{once} [{once} ...]") } else { once };
    if has("optional") { format!("[{all}]") } else { all }
}

#[test]
fn command_docs_gives_back_every_hint() {
    for version in keyspace_lab::engine::Version::ALL {
        let mut lab = lab_after(&format!("LAB VERSION {}", version.name()));
        for command in commands::all_on(version).filter(|command| !command.hint.is_empty()) {
            let docs = lab.perform(&format!("COMMAND DOCS {}", command.name)).replies.remove(0).0;
            assert_eq!(hinted(&docs.items()[1]), command.hint);
        }
    }
}
