use super::{DICTS, Reader, Seen, face, kinds, numbers_in};
use keyspace_lab::engine::observe::inspect::KeyView;
use keyspace_lab::scene::mark::Face;

/// The last beat is the server as it is, and a count in a caption is a count of marks.
pub fn check(reader: &Reader, beats: &[Seen]) {
    let (node, last) = (reader.session.world().here(), beats.last().unwrap());
    assert_eq!(numbers_in(last.text("dbsize")), [node.db().main().len() as usize]);
    let keys: Vec<_> = last.picture.marks.iter().filter(|mark| mark.key.is_some()).collect();
    for mark in &keys {
        let id = node.find(mark.key.as_ref().unwrap()).unwrap();
        assert_eq!(face(mark), Some(Face::of(&KeyView::of(node.db(), id), node.now_ms())));
    }
    let is_whole =
        |beat: &Seen| beat.mark("part").is_none() && !beat.picture.marks.iter().any(|mark| mark.id.starts_with("more"));
    if is_whole(last) {
        assert_eq!(keys.len(), node.db().main().len() as usize);
    }
    for beat in beats.iter().filter(|beat| is_whole(beat)) {
        assert_eq!(
            numbers_in(beat.text("dbsize")),
            [beat.picture.marks.iter().filter(|mark| mark.key.is_some()).count()],
            "{}",
            beat.caption
        );
        if beat.kind == "dicts.many_dead" {
            assert_eq!(beat.numbers(), [beat.dead("key")]);
        }
        if beat.kind == "dicts.reach" {
            let lit = beat.all("bucket lit").into_iter().map(|bucket| bucket.text().to_owned()).collect::<Vec<_>>();
            assert!(lit.contains(&beat.numbers()[0].to_string()), "{} beside {lit:?}", beat.caption);
        }
    }
}

#[test]
fn the_first_press_shows_a_key_dying_and_a_read_deleting_it() {
    let mut reader = Reader::of_example(&DICTS);
    assert_eq!((kinds(&reader.sees()), reader.sees()[0].dead("key")), (vec!["dicts.all_alive"], 0));
    let beats = reader.presses();
    assert_eq!(kinds(&beats), ["dicts.waited", "dicts.reach", "dicts.check_dead", "dicts.lazy"]);
    assert_eq!(
        beats.iter().map(|beat| beat.text("dbsize")).collect::<Vec<_>>(),
        ["DBSIZE 4", "DBSIZE 4", "DBSIZE 4", "DBSIZE 3"]
    );
    assert_eq!((beats[2].text("reply"), beats[3].text("reply"), beats[3].count("gone")), ("", "(nil)", 2));
}

#[test]
fn each_command_that_touches_a_deadline_has_its_ending() {
    for (line, ending) in [
        ("SET plain v EX 5", "ttl_set"),
        ("SETEX new 5 v", "ttl_set"),
        ("EXPIRE live 5", "ttl_set"),
        ("EXPIRE live 5 NX", "unchanged"),
        ("EXPIRE live -1", "past_deadline"),
        ("PEXPIREAT missing 5", "missed"),
        ("GETEX live PERSIST", "ttl_removed"),
        ("PERSIST live", "ttl_removed"),
        ("SET live w", "ttl_lost"),
        ("GETSET live w", "ttl_lost"),
        ("SET live w KEEPTTL", "written_ttl_kept"),
        ("APPEND live w", "written_ttl_kept"),
        ("SET live w EXAT 1", "stored_dead"),
        ("RENAME live plain", "arrived_with_ttl"),
        ("RENAME plain live", "arrived"),
        ("COPY live new", "arrived_with_ttl"),
        ("MOVE live 1", "moved_away"),
        ("GETDEL live", "deleted"),
        ("UNLINK live", "deleted"),
        ("TTL live", "unchanged"),
        ("TTL dead", "lazy"),
        ("DEL dead", "lazy"),
        ("INCR dead", "written"),
        ("MGET live dead", "lazy_others"),
        ("MEMORY USAGE dead", "left_dead"),
        ("EXPIRE live soon", "refused"),
        ("MULTI; DEL live", "queued"),
        ("MULTI; PERSIST live; EXEC", "ttl_removed"),
        ("FLUSHALL", "flushed"),
        ("LAB REPLICA copy; LAB NODE copy; GET dead", "hidden"),
    ] {
        let mut reader = Reader::after(
            &DICTS,
            "DEBUG SET-ACTIVE-EXPIRE 0; SET plain v; SET live v EX 60; SET dead v EX 1; LAB ADVANCE 2s",
        );
        let beats = reader.types(line);
        assert_eq!(beats.last().unwrap().kind, format!("dicts.{ending}"), "{line}");
        check(&reader, &beats);
    }
}

#[test]
fn a_write_to_a_dead_key_deletes_it_first() {
    let beats = Reader::after(&DICTS, "DEBUG SET-ACTIVE-EXPIRE 0; SET n 5 EX 1; LAB ADVANCE 2s; INCR n").sees();
    assert_eq!(kinds(&beats), ["dicts.reach", "dicts.check_dead", "dicts.lazy_first", "dicts.written"]);
    assert_eq!((beats[2].text("dbsize"), beats[3].text("reply")), ("DBSIZE 0", "1"));
}

#[test]
fn a_renamed_key_is_one_mark_that_moves() {
    let beats = Reader::after(&DICTS, "SET old v EX 60; RENAME old new").sees();
    let (before, after) =
        (beats[0].all("key")[0], beats.last().unwrap().picture.marks.iter().find(|mark| mark.key.is_some()).unwrap());
    assert_eq!((&before.id, before.text(), after.text()), (&after.id, "old", "new"));
}

#[test]
fn a_rehash_shows_both_arrays_until_commands_have_emptied_the_old_one() {
    let mut reader = Reader::after(&DICTS, "MSET a 1 b 2 c 3 d 4");
    let beats = reader.types("SET e 5");
    assert_eq!((beats.last().unwrap().kind.as_str(), beats.last().unwrap().count("bucket")), ("dicts.growing", 4 + 8));
    let endings: Vec<_> = (0..4).map(|_| reader.types("GET a").pop().unwrap()).collect();
    let done = endings.iter().position(|beat| beat.kind == "dicts.rehash_done").unwrap();
    assert!(endings[..done].iter().all(|beat| beat.kind == "dicts.rehash_step"));
    assert_eq!(endings[done].count("bucket"), 8);
}

#[test]
fn scan_sweeps_its_buckets_from_the_top_down_and_deletes_the_dead() {
    let mut reader = Reader::after(&DICTS, "DEBUG SET-ACTIVE-EXPIRE 0; LAB FILL 4 TTL 1s; LAB ADVANCE 2s");
    let beats = reader.types("SCAN 0");
    assert_eq!(kinds(&beats), ["dicts.scan_start", "dicts.scan_end dicts.scan_deleted"]);
    assert_eq!((beats[1].count("bucket lit"), beats[1].count("key gone"), beats[1].numbers()), (4, 4, vec![0, 4]));
    assert!(beats[0].mark("way in").unwrap().at.1 < beats[1].mark("way in").unwrap().at.1);
}

#[test]
fn an_old_write_is_told_with_the_ttl_that_it_gave() {
    let mut reader = Reader::after(&DICTS, "LAB TRAFFIC app RATE 1 KEYS 1 OP set TTL 60s UPTO 1");
    assert!(reader.types("LAB ADVANCE 20s")[0].caption.contains("a deadline, 60 s later"));
}

#[test]
fn a_key_that_the_cycle_deletes_is_seen_dead_first() {
    let beats = Reader::after(&DICTS, "SET k v EX 1; LAB ADVANCE 2s").sees();
    assert_eq!(kinds(&beats), ["dicts.passes_deadline", "dicts.cycle_expired"]);
    assert_eq!((beats[0].dead("key"), beats[1].count("key gone")), (1, 1));
}

#[test]
fn a_script_plays_call_by_call_with_the_tables_as_each_left_them() {
    let mut reader = Reader::of_example(&DICTS);
    let beats = reader.types("EVAL \"redis.call('INCR', 'n') redis.call('GET', 'n') return redis.call('DEL', 'n')\" 0");
    assert_eq!(kinds(&beats)[0], "dicts.script_starts");
    let shown = |text| beats.iter().map(|beat| beat.text(text)).collect::<Vec<_>>();
    assert_eq!(shown("dbsize"), ["DBSIZE 4", "DBSIZE 5", "DBSIZE 5", "DBSIZE 4", "DBSIZE 4"]);
    assert_eq!(shown("reply"), ["", "1", "\"1\"", "1", "1"]);
    assert_eq!(
        kinds(&reader.types("EVAL \"redis.call('DEL', 'logo') error('no')\" 0")).pop(),
        Some("dicts.script_fails")
    );
    assert_eq!(kinds(&reader.types("BLPOP jobs 0")).pop(), Some("dicts.blocked"));
}
