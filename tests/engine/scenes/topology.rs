//! The servers: a DEL that travels late, clocks that disagree, a full sync, a disk and a cluster.

use super::{Reader, Seen, TOPOLOGY, face, kinds, numbers_in};
use keyspace_lab::scene::mark::Face;

/// The last beat has each server's true role and its number of keys.
pub fn check(reader: &Reader, beats: &[Seen]) {
    let (last, world) = (beats.last().unwrap(), reader.session.world());
    for (node, server) in world.servers().iter().enumerate() {
        let role = if server.role.is_replica() { "role: replica" } else { "role: master" };
        assert!(last.picture.facts.iter().any(|(name, fact)| name == world.node_name(node) && fact.starts_with(role)));
        if last.mark(&format!("server {node}")).is_some() {
            let name_says_it = role.ends_with(&format!(" {}", world.node_name(node)));
            assert_eq!(last.text(&format!("role {node}")), if name_says_it { "" } else { role });
        }
        if let Some(size) = last.mark(&format!("size {node}")) {
            let keys = server.dbs().get(world.db_index()).map_or(0, |db| db.main().len() as usize);
            assert_eq!(numbers_in(size.text()).pop().unwrap_or(0), keys, "{}", last.caption);
        }
    }
}

fn chip(beat: &Seen, node: usize) -> Face {
    face(beat.mark(&format!("chip {node}")).unwrap()).unwrap()
}

fn held(beat: &Seen, node: usize) -> usize {
    beat.all("held").iter().filter(|mark| mark.id.starts_with(&format!("held {node} "))).count()
}

#[test]
fn a_del_travels_to_a_replica_that_hides_the_dead_key_until_it_arrives() {
    let beats = Reader::of_example(&TOPOLOGY).presses();
    let told = ["topology.say_hidden", "topology.say_del_sent", "topology.say_del_coming", "topology.say_del_arrived"];
    assert_eq!(kinds(&beats), told);
    let keys: Vec<_> = beats.iter().map(|beat| (chip(beat, 0), chip(beat, 1), held(beat, 0), held(beat, 1))).collect();
    let on_its_way = (Face::Hole, Face::Dead, 9, 10);
    assert_eq!(keys, [(Face::Dead, Face::Dead, 10, 10), on_its_way, on_its_way, (Face::Hole, Face::Hole, 9, 9)]);
    assert!(beats.iter().all(|beat| beat.text("reply 1") == "(nil)"));
    assert_eq!([beats[0].text("reply 0"), beats[0].text("unread 0")], ["", "GET would delete it"]);
    let place = |beat: &Seen| beat.picture.marks.iter().find(|mark| mark.text() == "DEL otp:7").map(|mark| mark.at.0);
    assert!(place(&beats[0]).is_none() && beats.iter().map(place).is_sorted_by(|one, next| one < next));
}

#[test]
fn skewed_clocks_disagree_about_one_deadline() {
    let fast = Reader::of_example(&TOPOLOGY).presses_aside(0).pop().unwrap();
    assert!(fast.caption.ends_with("the clock of replica is 4 s ahead."), "{}", fast.caption);
    assert_eq!([fast.text("reply 0"), fast.text("reply 1"), fast.text("skew 1")], ["\"4821\"", "(nil)", "4 s ahead"]);
    assert_eq!(
        ["clock 0", "deadline label 0", "deadline label 1", "clock 1"].map(|id| fast.text(id)),
        ["clock 08:00:02.0", "deadline 08:00:05.0", "deadline 08:00:05.0", "clock 08:00:06.0"]
    );
    let written = Reader::after(&TOPOLOGY, "LAB REPLICA r LAG 2s; SET k v EX 10; LAB ADVANCE 3s").sees().pop().unwrap();
    assert_eq!(chip(&written, 0), chip(&written, 1));

    let slow =
        Reader::after(&TOPOLOGY, "SET k v EX 5; LAB REPLICA r LAG 3s SKEW -1m; LAB ADVANCE 6s").sees().pop().unwrap();
    assert!(slow.caption.ends_with("its clock is 60 s behind."), "{}", slow.caption);
    assert_eq!([slow.text("reply 0"), slow.text("reply 1")], ["(nil)", "\"v\""]);
}

#[test]
fn a_full_sync_from_an_empty_master_wipes_its_replica_and_why_says_so() {
    let mut reader = Reader::of_example(&TOPOLOGY);
    let beats = reader.types("LAB RESTART CRASH DOWN 1s");
    let started = "topology.say_loaded_nothing topology.say_kept_none";
    assert_eq!(kinds(&beats), ["down.crashed", started, "topology.say_sending_nothing", "topology.say_wiped"]);
    assert_eq!(beats.iter().map(|beat| held(beat, 1)).collect::<Vec<_>>(), [10, 10, 10, 0]);
    assert_eq!(beats[3].numbers(), [10]);
    assert_eq!(kinds(&reader.types("LAB NODE replica; GET user:1")), ["topology.say_wiped"]);
    let why = reader.session.lab().clone().exec("LAB WHY user:1");
    assert!(why.starts_with("lost - user:1 was wiped by a full sync: the master was empty"), "{why}");
    assert_eq!(kinds(&reader.types("LAB NODE master; SET a 1")), ["topology.say_on_its_way"]);
}

#[test]
fn a_sync_from_an_older_file_and_one_in_a_big_world_are_told_too() {
    let mut reader = Reader::after(&TOPOLOGY, "SET a 1; SAVE; LAB REPLICA r; SET b 1; LAB RESTART CRASH; LAB NODE r");
    assert!(reader.sees()[0].caption.ends_with("It now has 1 key fewer."));
    assert!(reader.session.lab().clone().exec("LAB WHY b").starts_with("lost - b was lost in a full sync"));
    let big = reader.types("LAB NODE master; LAB FILL 80000; LAB CRASH; LAB CONF appendonly yes; LAB RESTART");
    assert_eq!(big.last().unwrap().numbers(), [80_001]);
}

#[test]
fn a_crash_drops_what_was_on_the_link_and_a_promoted_replica_is_named_a_master() {
    let mut reader = Reader::of_example(&TOPOLOGY);
    let crashed = reader.types("SET late 1; LAB CRASH").pop().unwrap();
    assert_eq!(crashed.all("key gone")[0].text(), "SET late");
    let promoted = reader.presses_aside(0).pop().unwrap();
    assert_eq!(
        [&*promoted.kind, promoted.text("name 1"), promoted.text("role 1")],
        ["topology.say_promoted", "replica", "role: master"]
    );
    assert_eq!(promoted.count("cable"), 0);
}

#[test]
fn a_restart_brings_keys_from_the_file_and_counts_those_that_it_lost() {
    let mut reader = Reader::after(&TOPOLOGY, "LAB CONF appendonly yes; SET kept 1 EX 100; LAB ADVANCE 2s; SET late 1");
    let logged = reader.sees().pop().unwrap();
    assert_eq!((logged.numbers(), logged.all("logged looked")[0].text()), (vec![1], "SET late 1"));
    let back = reader.types("LAB RESTART CRASH DOWN 30s").pop().unwrap();
    assert_eq!((back.numbers(), held(&back, 0), back.count("gone")), (vec![1, 2], 1, 2));
    assert_eq!(back.all("held")[0].enters_from, Some(back.mark("aof").unwrap().at));
    assert_eq!(kinds(&Reader::after(&TOPOLOGY, "LAB RESTART").sees()), ["down.stopped", "topology.say_loaded_nothing"]);
}

#[test]
fn a_key_goes_through_its_slot_to_a_master_or_is_redirected() {
    let mut reader = Reader::after(&TOPOLOGY, "LAB CLUSTER 3");
    let moved = reader.types("SET user:123 x");
    assert_eq!((kinds(&moved), moved[1].text("reply 0")), (vec!["topology.say_hashed", "topology.say_moved"], "MOVED"));
    let stored = reader.types("LAB FOLLOW ON; SET {user:123}:cart x");
    assert_eq!(kinds(&stored), ["topology.say_hashed_tag", "topology.say_tag"]);
    assert_eq!((held(&stored[0], 2), held(&stored[1], 2), stored[1].numbers()), (0, 1, vec![12_893]));
    assert_eq!(&*stored[1].all("server owner")[0].id, "server 2");
}
