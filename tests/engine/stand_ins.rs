//! What leaves the browser has none of a capture's data, and still behaves as the capture did.

use crate::harness::{key_names, seeded};
use keyspace_lab::Lab;
use keyspace_lab::engine::{Reply, commands};
use keyspace_lab::lab::privacy::StandIns;
use proptest::collection::vec;
use proptest::prelude::*;

fn captured(commands: &[impl AsRef<str>]) -> Lab {
    let quoted = |command: &str| command.split(' ').map(|word| format!("\"{word}\"")).collect::<Vec<_>>().join(" ");
    let line = |(at, command): (usize, &str)| {
        format!("1700000000.{at:06} [0 203.0.113.77:5{:04}] {}\n", at % 2, quoted(command))
    };
    let mut lab = Lab::default();
    lab.load(&commands.iter().map(AsRef::as_ref).enumerate().map(line).collect::<String>());
    lab
}

fn shared(lab: &Lab) -> String {
    let script = lab.script().saved();
    StandIns::new([script.as_str()]).text(&script)
}

/// A reply with its sizes in place of its contents, in no order.
fn outline(reply: &Reply) -> String {
    match reply {
        Reply::Bulk(bytes) => format!("{} bytes", bytes.len()),
        Reply::Integer(number) if number.abs() > 9 => "a big number".to_owned(),
        Reply::Array(items) => {
            let mut outlines: Vec<_> = items.iter().map(outline).collect();
            outlines.sort();
            outlines.join(", ")
        }
        other => format!("{other:?}"),
    }
}

/// Line by line the replies are alike, and in the end each key has the same size, encoding and deadline.
#[track_caller]
fn assert_behaves_alike(lab: &Lab) {
    let script = lab.script().saved();
    let stand_ins = StandIns::new([script.as_str()]);
    let [mut real, mut made_up] = [(); 2].map(|()| Lab::default());
    for (line, stand_in) in script.lines().zip(stand_ins.text(&script).lines()).skip(1) {
        let replies =
            |lab: &mut Lab, line| lab.perform(line).replies.iter().map(|(reply, _)| outline(reply)).collect::<Vec<_>>();
        assert_eq!(replies(&mut real, line), replies(&mut made_up, stand_in), "{line} became {stand_in}");
    }
    assert_eq!(
        real.exec("INFO keyspace").split("avg_ttl").next(),
        made_up.exec("INFO keyspace").split("avg_ttl").next()
    );
    let names: Vec<_> = real.world().db().main().ids().map(|id| real.world().db().entry(id).name.clone()).collect();
    for name in names {
        let [key, stand_in] = [name.to_vec(), stand_ins.key(&name)].map(|name| keyspace_lab::lab::cli::word(&name));
        for question in ["MEMORY USAGE $ SAMPLES 0", "OBJECT ENCODING $", "OBJECT REFCOUNT $", "PEXPIRETIME $"] {
            assert_eq!(
                real.exec(&question.replace('$', &key)),
                made_up.exec(&question.replace('$', &stand_in)),
                "{question} {key}"
            );
        }
    }
}

#[test]
fn values_names_and_addresses_are_replaced_and_prefixes_kept() {
    let mut lab = captured(&[
        "CLIENT SETNAME billing-host",
        "SET session:9f8a7b6c tok_SECRET EX 3600",
        "HSET user:ann@example.com:profile phone 821055501234 balance 1234.56",
        "HINCRBYFLOAT user:ann@example.com:profile balance 1.5",
        "INCR 198.51.100.9:hits",
        "GET cart_9f8a7b6c",
        "ZADD board NX CH 10 annabel 20 robert",
        "ZRANGE board [annabel [annabel BYLEX",
        "SET {tenant42}:plan premium",
        "PUBLISH chat:annabel greetings",
        "SCAN 0 MATCH user:ann@example.com:* COUNT 100 TYPE hash",
    ]);
    let typed = [
        "GET session:9f8a7b6c",
        "2 HGET user:ann@example.com:profile phone",
        "SET copy:ann@example.com tok_SECRET",
        "GTE session:9f8a7b6c",
        "LAB MGET session:9f8a7b6c",
        "LAB EACH user:ann@example.com:* DO HDEL {key} phone",
        "KEYS session:*",
        "SET mine typed",
    ];
    typed.iter().for_each(|line| drop(lab.exec(line)));
    let shared = shared(&lab);
    let private = "billing 9f8a7b6c SECRET example 821055501234 1234.56 198.51 203.0.113 annabel robert tenant42 premium greetings phone";
    for word in private.split(' ') {
        assert!(!shared.contains(word), "{word} is in {shared}");
    }
    for kept in [
        "SET session:",
        "GET cart_",
        " EX 3600",
        "HSET user:",
        " NX CH 10 ",
        "COUNT 100 TYPE hash",
        "{key}",
        "KEYS session:*",
        "SET mine typed",
    ] {
        assert!(shared.contains(kept), "{kept} is not in {shared}");
    }
    let mut made_up = Lab::default();
    made_up.load(&shared);
    assert_eq!(made_up.exec("DBSIZE"), lab.exec("DBSIZE"));
}

#[test]
fn a_real_capture_behaves_alike_and_is_still_known_after_a_reload() {
    let mut lab = Lab::default();
    lab.load(include_str!("../samples/monitor.log"));
    for line in ["GET book:1001", "LAB FILL 2000", "GET key:1001", "SET book:5499 mine", "DBSIZE"] {
        lab.exec(line);
    }
    assert_behaves_alike(&lab);
    assert!(!shared(&lab).contains("Harbour") && !shared(&lab).contains("127.0.0.1"));

    let mut reloaded = Lab::default();
    reloaded.load(&lab.script().saved());
    assert_eq!(shared(&reloaded), shared(&lab));
}

#[test]
fn keys_that_were_inferred_have_the_same_stand_ins_as_their_reads() {
    let mut lab = Lab::default();
    lab.load(include_str!("../samples/warm-cache.log"));
    let mut made_up = Lab::default();
    made_up.load(&shared(&lab));
    let counts = |lab: &mut Lab| {
        let info = lab.exec("INFO");
        let is_count = |line: &&str| ["keyspace_", "used_memory:"].iter().any(|name| line.starts_with(name));
        info.lines().filter(is_count).map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(counts(&mut made_up), counts(&mut lab));
    assert_ne!(key_names(&made_up), key_names(&lab));
}

#[test]
fn a_run_without_a_capture_goes_out_as_it_is() {
    let script = "LAB CLIENT worker\nSET session:abc token\nLAB CLIENT console\n";
    assert!(StandIns::new([script]).is_empty());
    assert!(!StandIns::new([script.replace("worker", "capture-1").as_str()]).text(script).contains("token"));
}

#[test]
fn a_capture_that_has_not_been_loaded_is_replaced_too() {
    let text = "1700000000.000001 [0 203.0.113.77:50000] \"SET\" \"session:abc\" \"token\"\n";
    let shared = StandIns::new([text]).text(text);
    assert!(["203.0", "abc", "token"].iter().all(|word| !shared.contains(word)), "{shared}");
    let mut lab = Lab::default();
    lab.load(&shared);
    assert_eq!(lab.exec("KEYS *"), "1) \"session:aaa\"");
}

#[test]
fn no_command_lets_a_word_or_a_numeric_value_through() {
    for command in commands::all().filter(|command| command.keys.0 > 0 || command.hint.contains("key")) {
        let arguments = command.hint.split([' ', '[', ']']).filter(|name| !name.is_empty());
        let is_data = |name| ["key", "value", "member", "field", "element", "pivot"].contains(&name);
        let required = command.hint.split('[').next().unwrap().split_whitespace().count();
        let word = |(at, name)| match name {
            "numkeys" => "1",
            "script" => "\"return {'private', [[821055501234]]} -- private\"",
            "sha1" => "e0e1f9fabfc9d4800c877a703b823ac0578ff8db",
            _ if at < required && is_data(name) => "821055501234",
            _ => "private",
        };
        let script = format!(
            "LAB CLIENT capture\n{} {}",
            command.title(),
            arguments.enumerate().map(word).collect::<Vec<_>>().join(" ")
        );
        let shared = StandIns::new([script.as_str()]).text(&script);
        assert!(!shared.contains("private") && !shared.contains("821055501234"), "{shared}");
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    /// Short names crowd their ranges, and the integers lie on both sides of every change of width.
    #[test]
    fn sizes_encodings_and_distinct_names_survive(
        writes in vec((0..6_usize, "(n:)?([0-9]{1,2}|[a-b]{1,2})", 0..64_u32, -1..=1_i64, any::<bool>(), "[a-z0-9.-]{1,3}|x{40,70}"), 1..300),
    ) {
        let command = |(kind, name, bits, offset, is_negative, text): &(usize, String, u32, i64, bool, String)| {
            let number = (1_i64 << bits).wrapping_add(*offset).wrapping_mul(if *is_negative { -1 } else { 1 });
            match kind {
                0 => format!("SET {name} {number} PX 5000"),
                1 => format!("SET {name} {text}"),
                2 => format!("SADD set:{} {number}", bits / 8),
                3 => format!("RPUSH list:{} {number} {text}", bits / 8),
                4 => format!("HSET hash:{} {name} {number}", bits / 32),
                _ => format!("GET {name}"),
            }
        };
        assert_behaves_alike(&captured(&writes.iter().map(command).collect::<Vec<_>>()));
    }
}
