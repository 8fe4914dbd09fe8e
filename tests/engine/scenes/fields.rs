use super::{FIELDS, Reader, Seen, kinds};
use crate::session::act;
use keyspace_lab::engine::Version;
use keyspace_lab::lab::Lab;
use keyspace_lab::lab::newer::on_version;
use keyspace_lab::session::Action;

/// How many marks of a kind are in Redis's pane, and in Valkey's.
fn per_side(beat: &Seen, counts: impl Fn(&keyspace_lab::scene::mark::Mark) -> bool) -> [usize; 2] {
    [false, true].map(|is_right| {
        beat.picture
            .marks
            .iter()
            .filter(|mark| counts(mark) && (mark.at.0 > beat.picture.width / 2.0) == is_right)
            .count()
    })
}

fn dead(beat: &Seen) -> [usize; 2] {
    per_side(beat, |mark| mark.class == "field" && super::face(mark) == Some(keyspace_lab::scene::mark::Face::Dead))
}

fn looked(beat: &Seen) -> [usize; 2] {
    per_side(beat, |mark| mark.class.contains("sampled"))
}

/// Each side is what running the whole script on that server gives.
pub fn check(reader: &Reader, beats: &[Seen]) {
    let Some(twin) = reader.session.twin() else { return assert_eq!(kinds(beats), ["fields.too_old"]) };
    let mut lab = Lab::default();
    on_version(&reader.session.lab().script().to_string(), twin.world().version())
        .lines()
        .for_each(|line| _ = lab.exec(line));
    assert!(lab.world().servers() == twin.world().servers());
}

#[test]
fn redis_takes_every_dead_field_from_the_front_while_valkey_samples_and_leaves_some() {
    let mut reader = Reader::of_example(&FIELDS);
    let [all, same] = dead(&reader.sees()[0]);
    assert_eq!((reader.sees()[0].numbers(), same), (vec![all], all));

    let beats = reader.presses();
    assert_eq!(
        kinds(&beats),
        ["fields.ticks", "fields.takes_front", "fields.samples", "fields.both_delete fields.left_on_valkey"]
    );
    assert_eq!((beats[1].numbers(), looked(&beats[1])[1]), (vec![looked(&beats[1])[0], all], 0));
    let [sampled, found] = beats[2].numbers()[..] else { panic!("{}", beats[2].caption) };
    assert!(sampled >= 20 && sampled == looked(&beats[2])[1]);
    assert_eq!((dead(&beats[3]), beats[3].numbers()), ([0, all - found], vec![all - found]));
    check(&reader, &beats);

    let read = reader.presses_aside(0);
    assert_eq!(kinds(&read), ["fields.arrives", "fields.hidden"]);
    assert_eq!((read[1].text("length 0"), read[1].text("length 1")), ("HLEN 1", "HLEN 2"));
    for _ in 0..12 {
        let beats = reader.presses();
        assert_eq!(beats[0].kind, "fields.ticks");
        assert_eq!(dead(beats.last().unwrap())[0], 0);
        check(&reader, &beats);
    }
}

#[test]
fn a_command_is_told_by_what_it_did_to_the_fields_on_each_server() {
    let hash = "DEBUG SET-ACTIVE-EXPIRE 0; HSET h a 1 b 2 c 3 d 4";
    for version in ["redis-8.8", "valkey-9.1"] {
        let mut reader = Reader::after(&FIELDS, &format!("LAB VERSION {version}; {hash}"));
        for (lines, kind, numbers) in [
            ("HEXPIRE h 10 FIELDS 4 a b c d", "fields.given", vec![4]),
            ("HSET h a 5", "fields.cleared", vec![1]),
            ("HDEL h b", "fields.removed", vec![1]),
            ("LAB ADVANCE 11s; HGET h c", "fields.deleted_or_hidden", vec![]),
            ("HEXPIRE h 10 FIELDS 1 d", "fields.revived", vec![]),
        ] {
            let beats = reader.types(lines);
            assert_eq!(
                (kinds(&beats), beats[1].numbers()),
                (vec!["fields.arrives", kind], numbers),
                "{version}: {lines}"
            );
            check(&reader, &beats);
        }
    }
}

#[test]
fn the_other_server_follows_undo_and_a_change_of_version() {
    let mut reader = Reader::after(&FIELDS, "SET k v");
    assert_eq!(kinds(&reader.sees()), ["fields.too_old"]);
    reader.presses();
    assert_eq!(reader.types("LAB ADVANCE 5s").last().unwrap().kind.split(' ').next(), Some("fields.in_all"));
    for (action, twin) in [(Action::Undo, Version::Valkey91), (Action::SetVersion(Version::Valkey91), Version::Redis88)]
    {
        act(&mut reader.session, action);
        check(&reader, &reader.sees());
        assert_eq!(reader.session.twin().unwrap().world().version(), twin);
    }
}

#[test]
fn a_long_wait_shows_a_dead_field_only_at_a_moment_when_it_was_there() {
    let mut reader =
        Reader::after(&FIELDS, "LAB VERSION redis-8.8; HSET cart teapot 1 mug 2; HEXPIRE cart 10 FIELDS 1 mug");
    let first = reader.types("LAB ADVANCE 11s").remove(0);
    let said = |text: &str| first.picture.marks.iter().any(|mark| first.text(&mark.id) == text);
    assert!(first.kind == "fields.lingers" && said("died 1 ms ago") && !said("died 1 s ago"));
}
