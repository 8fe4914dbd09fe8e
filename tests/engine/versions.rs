//! `LAB VERSION`, and what the lab does about the commands that only some versions have.

use crate::harness::{integer, key_names, lab_after, play};
use keyspace_lab::Lab;
use keyspace_lab::engine::Version::{self, Redis72, Redis88, Valkey91};
use keyspace_lab::lab::newer::on_version;
use keyspace_lab::lab::notes::Note;
use keyspace_lab::lab::privacy::StandIns;

const NEWER: [Version; 2] = [Redis88, Valkey91];

fn on(version: Version, lines: &str) -> Lab {
    lab_after(&format!("LAB VERSION {}; {lines}", version.name()))
}

#[test]
fn an_empty_run_becomes_a_fresh_server_whichever_way_it_went() {
    assert_eq!(Lab::default().exec("LAB VERSION"), "\"redis-7.2\"");
    for version in Version::ALL {
        let mut direct = on(version, "PING");
        let mut roundabout =
            lab_after(&format!("LAB VERSION valkey-9.1; LAB VERSION redis-8.8; LAB VERSION {}; PING", version.name()));
        assert!(direct.world().server() == roundabout.world().server());
        assert_eq!(roundabout.exec("LAB VERSION"), format!("\"{}\"", version.name()));
        assert_eq!(direct.world().server().used_memory(), version.empty_bytes());
        let lazy = if version == Valkey91 { "yes" } else { "no" };
        assert!(direct.exec("CONFIG GET lazyfree-lazy-expire").ends_with(&format!("\"{lazy}\"")));
    }
}

#[test]
fn keys_deadlines_and_given_settings_carry_over_and_defaults_follow_the_server() {
    let mut lab = lab_after(
        "CONFIG SET lazyfree-lazy-expire no hz 20; SET a 1 EX 100; HSET h f v; SELECT 2; SET b x; LAB ADVANCE 5s",
    );
    play(&mut lab, "LAB VERSION valkey-9.1");
    assert_eq!((key_names(&lab), integer(&mut lab, "OBJECT IDLETIME b")), (vec!["b".to_owned()], 5));
    play(&mut lab, "SELECT 0");
    assert_eq!(
        (integer(&mut lab, "TTL a"), integer(&mut lab, "OBJECT REFCOUNT a"), lab.exec("HGET h f")),
        (95, 1, "\"v\"".into())
    );
    let config = lab.world().server().config();
    assert_eq!((config.hz, config.lazyfree_lazy_expire, config.lazyfree_lazy_eviction), (20, false, true));
}

#[test]
fn an_upgraded_server_takes_the_memory_of_one_that_was_filled_as_that_version() {
    for version in NEWER {
        let fill = "LAB FILL 3000 TTL 1h; LAB ADVANCE 1s";
        let (mut upgraded, born) = (lab_after(fill), on(version, fill));
        play(&mut upgraded, &format!("LAB VERSION {}; LAB ADVANCE 1s", version.name()));
        assert_eq!(upgraded.world().server().used_memory(), born.world().server().used_memory());
    }
}

#[test]
fn what_the_other_version_cannot_hold_is_named_and_nothing_changes() {
    for (lines, target, named) in [
        ("HSETEX cart EX 60 FIELDS 1 tea 1", Redis72, "the TTL of a field in the hash 'cart'"),
        ("HSETEX cart EX 60 FIELDS 1 tea 1; SAVE; DEL cart", Redis72, "the saved copy of the hash 'cart'"),
        ("CONFIG SET maxmemory-policy allkeys-lrm", Valkey91, "maxmemory-policy allkeys-lrm"),
        ("CONFIG SET notify-keyspace-events KEo", Valkey91, "notify-keyspace-events"),
        ("MULTI; DIGEST k", Valkey91, "DIGEST"),
        (
            "LAB REPLICA r; LAB NODE r; CONFIG SET maxmemory-policy volatile-lrm; LAB NODE master",
            Redis72,
            "volatile-lrm",
        ),
    ] {
        let mut lab = on(Redis88, lines);
        let before = lab.world().servers().to_vec();
        let reply = lab.exec(&format!("LAB VERSION {}", target.name()));
        assert!(
            reply.starts_with(&format!("(error) ERR {} cannot hold", target.title())) && reply.contains(named),
            "{reply}"
        );
        assert!(lab.world().servers() == before);
    }
}

#[test]
fn every_server_has_the_version_and_so_do_later_ones() {
    let mut lab = lab_after("LAB REPLICA old; LAB VERSION valkey-9.1; LAB REPLICA new; LAB RESTART");
    assert!(lab.world().servers().iter().all(|server| server.version() == Valkey91));
    play(&mut lab, "LAB CLUSTER 3");
    assert!(lab.world().servers().iter().all(|server| server.version() == Valkey91));
}

#[test]
fn a_write_on_its_way_to_a_replica_survives_a_version_that_lacks_its_command() {
    let mut lab =
        on(Redis88, "LAB REPLICA r LAG 5s; MSETEX 1 k v EX 100; LAB VERSION redis-7.2; LAB ADVANCE 6s; LAB NODE r");
    assert_eq!(integer(&mut lab, "TTL k"), 94);
}

#[test]
fn a_replica_hides_a_dead_field_and_waits_for_its_master() {
    for version in NEWER {
        let mut lab =
            on(version, "LAB REPLICA r LAG 1s; HSET h a 1 b 2; HEXPIRE h 2 FIELDS 1 a; LAB ADVANCE 2500ms; LAB NODE r");
        assert_eq!((lab.exec("HGET h a"), integer(&mut lab, "HLEN h")), ("(nil)".into(), 2));
        play(&mut lab, "LAB ADVANCE 1s");
        assert_eq!(integer(&mut lab, "HLEN h"), 1);
    }
}

#[test]
fn the_deadlines_of_fields_survive_a_restart_from_either_file() {
    for (version, saving) in NEWER
        .into_iter()
        .flat_map(|it| [(it, "SAVE"), (it, "CONFIG SET appendonly yes; CONFIG REWRITE; LAB ADVANCE 1s")])
    {
        let mut lab = on(
            version,
            &format!(
                "HSETEX h EX 5 FIELDS 1 a 1; HSETEX h EX 100 FIELDS 1 b 2; {saving}; LAB RESTART DOWN 10s; LAB ADVANCE 1s"
            ),
        );
        assert_eq!(integer(&mut lab, "HLEN h"), 1);
        assert!(["1) (integer) 89", "1) (integer) 88"].contains(&&*lab.exec("HTTL h FIELDS 1 b")));
    }
}

#[test]
fn a_line_for_another_version_gets_this_ones_error_and_a_note_of_who_has_it() {
    for (own, line, servers) in [
        (Redis72, "HEXPIRE h 5 FIELDS 1 f", &NEWER[..]),
        (Redis72, "SET k v IFEQ old", &NEWER),
        (Redis72, "CONFIG SET maxmemory-policy allkeys-lrm", &[Redis88]),
        (Valkey91, "SET k v IFNE old", &[Redis88]),
        (Redis88, "DELIFEQ k v", &[Valkey91]),
        (Valkey91, "CONFIG SET dynamic-hz no", &[Redis72, Redis88]),
    ] {
        let outcome = on(own, "PING").perform(line);
        assert!(outcome.text().starts_with("(error) ERR") && !outcome.text().contains("modelled"), "{line}");
        assert_eq!(outcome.notes, [Note::ExistsOn(servers.into())], "{line}");
    }
    assert_eq!(Lab::default().perform("SET k v SOON").notes, []);
}

#[test]
fn a_text_that_needs_another_version_is_offered_it_and_loads_there() {
    for (text, servers) in [
        ("maxmemory 100mb\nmaxmemory-policy allkeys-lrm\n", &[Redis88][..]),
        ("maxmemory 100mb\ndual-channel-replication-enabled yes\n", &[Valkey91]),
        ("1700000000.1 [0 127.0.0.1:5000] \"HSETEX\" \"h\" \"EX\" \"9\" \"FIELDS\" \"1\" \"f\" \"v\"\n", &NEWER),
        ("HSET h f v\nHTTL h FIELDS 1 f\nDELIFEQ k v\n", &[Valkey91]),
    ] {
        let report = Lab::default().load(text);
        assert_eq!(report.needs.as_deref(), Some(servers), "{text}");
        assert!(report.to_string().contains(&format!("LAB VERSION {}", servers[0].name())));
        let there = on(servers[0], "PING").load(text);
        assert_eq!((there.needs, there.problems), (None, Vec::new()), "{text}");
    }
}

#[test]
fn a_captures_absolute_deadlines_for_fields_move_with_its_clock() {
    let mut lab = on(Redis88, "PING");
    lab.load(concat!(
        "1700000000.0 [0 127.0.0.1:5000] \"HSETEX\" \"h\" \"FIELDS\" \"2\" \"exat\" \"7\" \"b\" \"2\" \"EXAT\" \"1700000060\"\n",
        "1700000000.0 [0 127.0.0.1:5000] \"HEXPIREAT\" \"h\" \"1700000030\" \"FIELDS\" \"1\" \"b\"\n",
        "1700000000.0 [0 127.0.0.1:5000] \"MSETEX\" \"1\" \"pxat\" \"5\" \"EXAT\" \"1700000090\"\n",
    ));
    assert_eq!(lab.exec("HTTL h FIELDS 2 exat b"), "1) (integer) 60\n2) (integer) 30");
    assert_eq!(
        (lab.exec("HGET h exat"), lab.exec("GET pxat"), integer(&mut lab, "TTL pxat")),
        ("\"7\"".into(), "\"5\"".into(), 90)
    );
}

#[test]
fn stand_ins_hide_the_data_of_the_newer_commands_and_keep_their_options() {
    let mut lab = on(Redis88, "PING");
    let requests = [
        "HSETEX cart EX 60 FIELDS 2 secretfield 482913 other topsecret",
        "HEXPIRE cart 90 GT FIELDS 1 secretfield",
        "MSETEX 1 token 771234 EX 30",
        "SET token 995511 IFEQ 771234",
    ];
    let quoted = |request: &str| format!("1700000000.1 [0 10.1.2.3:5000] \"{}\"\n", request.replace(' ', "\" \""));
    lab.load(&requests.map(quoted).concat());
    let script = lab.script().to_string();
    let hidden = StandIns::new([script.as_str()]).text(&script);
    for secret in ["secretfield", "482913", "topsecret", "771234", "995511"] {
        assert!(script.contains(secret) && !hidden.contains(secret), "{secret} in {hidden}");
    }
    let mut twin = Lab::default();
    assert_eq!(twin.load(&hidden).problems, []);
    assert_eq!(
        (twin.exec("INFO keyspace"), twin.exec("INFO stats")),
        (lab.exec("INFO keyspace"), lab.exec("INFO stats"))
    );
}

#[test]
fn fill_and_traffic_write_hashes_whose_fields_have_the_ttl() {
    let mut lab = on(
        Valkey91,
        "LAB FILL 3 FIELDS 2 TTL 10s; LAB TRAFFIC app RATE 10 OP set PATTERN fresh PREFIX t: FIELDS 3 TTL 1m OVER 1s",
    );
    assert_eq!(
        (lab.exec("HTTL key:2 FIELDS 2 f0 f1"), integer(&mut lab, "TTL key:2")),
        ("1) (integer) 10\n2) (integer) 10".into(), -1)
    );
    play(&mut lab, "LAB ADVANCE 20s");
    assert_eq!((integer(&mut lab, "EXISTS key:2"), integer(&mut lab, "HLEN t:0")), (0, 3));
    assert!(
        lab.exec("LAB WHY key:2")
            .starts_with("deleted - key:2 was deleted, because the active cycle removed its last field.")
    );
    assert_eq!(Lab::default().exec("LAB FILL 3 FIELDS 2 TTL 10s"), "(error) ERR Redis 7.2 cannot give fields a TTL");
}

#[test]
fn a_script_is_moved_to_another_version_by_its_first_line() {
    assert_eq!(on_version("SET a 1\nlab version redis-8.8\nGET a", Valkey91), "LAB VERSION valkey-9.1\nSET a 1\nGET a");
    assert_eq!(on_version("LAB VERSION redis-8.8\nGET a", Redis72), "GET a");
}

#[test]
fn an_empty_name_has_the_shortest_header_inside_its_object() {
    let mut lab = lab_after("LAB VERSION redis-8.8; SET \"\" b");
    assert_eq!(lab.exec("MEMORY USAGE \"\""), "(integer) 24");
    lab.exec("SET \"\" b EX 100");
    assert_eq!(lab.exec("MEMORY USAGE \"\""), "(integer) 32");
}

#[test]
fn every_server_reads_the_end_of_a_range_of_scores_only_up_to_a_nul() {
    for version in ["redis-7.2", "redis-8.8", "valkey-9.1"] {
        let mut lab = lab_after(&format!("LAB VERSION {version}; ZADD z 1 a"));
        for from in [r#""1\x00""#, r#""\x00x""#, r#""(0\x00junk""#] {
            assert_eq!(integer(&mut lab, &format!("ZCOUNT z {from} 2")), 1, "{version} {from}");
        }
    }
}
