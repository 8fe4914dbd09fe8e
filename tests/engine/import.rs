//! Loading scripts, listings and redis.conf files.

use crate::harness::{integer, key_names, lab_after, seeded};
use keyspace_lab::engine::basics::limits::Limit;
use keyspace_lab::lab::import::{Report, check, with_waits};
use keyspace_lab::{Lab, Options};
use proptest::prelude::*;

const LISTING: &str = include_str!("../samples/blog-console-paste.txt");
pub const CONF: &str = include_str!("../samples/redis.conf");
const SAVED: &str = include_str!("../samples/saved-v1.txt");
pub const CAPTURE: &str = include_str!("../samples/monitor.log");

pub fn loaded(text: &str) -> (Lab, Report) {
    let mut lab = Lab::default();
    let report = lab.load(text);
    (lab, report)
}

pub fn problem_lines(report: &Report) -> Vec<usize> {
    report.problems.iter().map(|problem| problem.0).collect()
}

#[test]
fn a_hash_is_a_comment_only_at_the_start_or_as_a_word() {
    let (mut lab, report) =
        loaded("#one\n  SET a #ff0000 # it's red\nSET b \"x \\\" # y\"\t## two\nSET c 'it\\'s # z' #\nSET d x#");
    assert_eq!((report.used, report.is_plain), (4, true));
    assert_eq!(lab.exec("MGET a b c d"), "1) \"#ff0000\"\n2) \"x \\\" # y\"\n3) \"it's # z\"\n4) \"x#\"");
}

#[test]
fn control_characters_are_part_of_a_word() {
    let (mut lab, report) = loaded("PING\nSET k \x01v\0\n\x02");
    assert_eq!((lab.exec("GET k").as_str(), problem_lines(&report)), (r#""\x01v\x00""#, vec![3]));
}

#[test]
fn mistakes_are_named_by_line_and_the_rest_runs() {
    let (lab, report) = loaded(
        "SET a x\nGTE a\nXADD s * a b\nGET\nSET a b c\nLAB ADVANCE 3\nCONFIG SET hz fast\nSET b \"open\n\
         SET c “curly”\nINCR a\nLPUSH a x\nCONFIG SET maxmemory 1\nSET d x",
    );
    assert_eq!(problem_lines(&report), [2, 3, 4, 5, 6, 7, 8, 9]);
    assert!(report.problems[7].2.contains("curly quotes"));
    assert!(report.to_string().contains("Answered with an error: lines 10-11, 13"), "{report}");
    assert_eq!(key_names(&lab), ["a", "c"]);
}

#[test]
fn a_listing_gives_its_own_replies_once_its_wait_is_accepted() {
    let (mut lab, report) = loaded(LISTING);
    assert_eq!(report.waits, [(22, "LAB ADVANCE 3s".to_owned())]);
    assert_eq!((report.used, problem_lines(&report)), (29, vec![]));
    assert_eq!(integer(&mut lab, "TTL 인증번호:7"), 2);

    let (lab, report) = loaded(&with_waits(LISTING));
    assert_eq!((report.waits.len(), report.problems.len()), (0, 0));
    let mut replay = Lab::default();
    let replies = lab.script().lines_from(0).map(|line| (replay.exec(&line), line));
    let replies: Vec<_> = replies.filter(|(_, line)| !line.starts_with("LAB")).map(|(reply, _)| reply).collect();
    let shown = LISTING.lines().filter(|line| !(line.is_empty() || line.contains('>') || line.starts_with(['#', '$'])));
    let shown: Vec<_> = shown.map(|line| line.split("    #").next().unwrap()).collect();
    assert_eq!(replies.join("\n"), shown.join("\n"));
}

#[test]
fn a_listing_may_be_an_excerpt() {
    let (mut lab, report) = loaded(
        "SET c 1\nOK\nSet a key:\n[::1]:6379[2]>SET a 1\n$ redis-cli SET b 2\n> GTE a\n\"1\"\n> GTE a\n(error) ERR",
    );
    assert_eq!(problem_lines(&report), [6]);
    assert_eq!((lab.world().db_index(), key_names(&lab)), (2, vec!["a".to_owned()]));
    lab.exec("SELECT 0");
    assert_eq!(key_names(&lab), ["b", "c"]);
}

#[test]
fn waits_are_understood_in_both_languages() {
    for (comment, offer) in [
        ("wait 1.5s", "1.5s"),
        ("Wait for twenty-five seconds", "25s"),
        ("wait a few minutes", "3m"),
        ("wait half a minute", "30s"),
        ("sleep 4", "4s"),
        ("... an hour later ...", "1h"),
        ("after 250 ms", "250ms"),
        ("wait until it is gone", "8s"),
        ("3초 기다린다", "3s"),
        ("두 시간 대기", "2h"),
        ("십오 초 후", "15s"),
        ("10분 뒤에 다시 조회", "10m"),
        ("잠시 기다립니다", "8s"),
        ("expires after 10 seconds", ""),
        ("2초 뒤 만료", ""),
        ("Redis 6 and later", ""),
        ("대기열에 넣는다", ""),
    ] {
        let (lab, report) = loaded(&format!("SET k v EX 7\n# {comment}\nGET k"));
        let expected = (!offer.is_empty()).then(|| (2, format!("LAB ADVANCE {offer}")));
        assert_eq!(report.waits.first(), expected.as_ref(), "{comment}");
        assert_eq!(lab.now_ms(), Options::default().start_ms);
    }
    let text = "GET a # 2 seconds later\nGET b # now wait 1s";
    let accepted = "LAB ADVANCE 2s\nGET a # 2 seconds later\nGET b # now wait 1s\nLAB ADVANCE 1s\n";
    assert_eq!((with_waits(text), with_waits(accepted)), (accepted.to_owned(), accepted.to_owned()));
}

#[test]
fn a_conf_gives_the_settings_that_redis_reports() {
    let (mut lab, report) = loaded(CONF);
    let cases: Vec<_> = include_str!("../samples/redis.conf.effective.txt").split("\n> ").skip(1).collect();
    assert_eq!(cases.len(), 15);
    for (command, reply) in cases.iter().map(|case| case.split_once('\n').unwrap()) {
        assert_eq!(lab.exec(command), reply.trim_end());
    }
    let text = report.to_string();
    assert!(
        text.contains("bind on line 5;") && text.contains("Used: databases on line 18; save on lines 28-29;"),
        "{text}"
    );
    assert_eq!(lab.world().server().config().save_rules, [900, 1, 300, 100]);
    assert!(report.problems.is_empty() && !text.contains("example only"));
}

#[test]
fn save_lines_add_up_until_an_empty_one() {
    let (lab, report) =
        loaded("save 1 1\nsave \"\"\nsave 60 5 30 9\nsave 7\nsave 2 3\nappendonly yes\nappendfsync always");
    let config = lab.world().server().config();
    assert_eq!((&config.save_rules[..], config.append_only), (&[60, 5, 30, 9, 2, 3][..], true));
    assert_eq!(problem_lines(&report), [4]);
}

#[test]
fn a_conf_evicts_nothing_under_a_line_that_it_overrides() {
    let mut lab = lab_after("SET a 1");
    let report =
        lab.load("maxmemory-policy allkeys-lru\nmaxmemory 1\nhz 5\nmaxmemory 1gb\nmaxmemory 1 gb\nhz x\nhzz 1");
    assert_eq!((key_names(&lab).len(), lab.world().server().config().maxmemory), (1, 1 << 30));
    assert_eq!(problem_lines(&report), [5, 6, 7]);
}

#[test]
fn what_editors_add_changes_nothing() {
    let changes: [fn(&str) -> String; 7] = [
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.replace('\n', "\x1b[0m\n\x1b[1;32m"),
        |text| format!("\u{feff}{text}"),
        |text| format!("\n\t{}", text.replace('\n', " \n\n    ")),
        |text| text.replace(' ', "\u{a0}"),
        |text| {
            text.replace("SET ", "sEt ")
                .replace("\"SET\"", "\"set\"")
                .replace("\nmaxmemory", "\nMaxMemory")
                .replace("redis", "REDIS")
        },
    ];
    for text in [LISTING, CONF, CAPTURE, SAVED] {
        let (lab, report) = loaded(text);
        for change in changes {
            let (other, other_report) = loaded(&change(text));
            assert!(other.world() == lab.world() && other_report.used == report.used, "{other_report}");
            assert_eq!(check(&change(text)), check(text));
        }
    }
}

#[test]
fn a_text_that_cannot_be_used_is_refused_with_its_cause() {
    for (text, cause) in [
        ("{\"a\": 1}\nname,age", "not a script, console listing"),
        ("S\0E\0T\0", "not UTF-8"),
        ("> SET a 1\n1.5 [0 lua] \"GET\" \"a\"", "line 1 is a typed command, but line 2 is MONITOR output"),
        ("# keyspace-lab v=2 anything\nSET a 1", "format 2 by a newer"),
        ("# keyspace-lab v=1 seed=x\nSET a 1", "damaged"),
        (&"\n".repeat(Limit::ImportBytes.max() as usize + 1), "limit of 64 MiB"),
    ] {
        let (lab, report) = loaded(text);
        assert!(report.to_string().contains(cause) && !report.is_plain && lab.script().is_empty(), "{report}");
    }
}

#[test]
fn a_saved_script_carries_its_options() {
    let options = Options { seed: 7, start_ms: 1_700_000_000_000 };
    assert_eq!(check(SAVED), Ok(Some(options)));
    let mut lab = Lab::new(options).unwrap();
    assert!(lab.load(SAVED).is_plain);
    assert_eq!(lab.script().saved(), SAVED);
    assert_eq!(integer(&mut lab, "PTTL colour"), 7500);
    let (_, report) = loaded(SAVED);
    assert!(!report.is_plain && report.to_string().contains("seed 7 and start time 1700000000000"));
}

const AWKWARD_LINES: &[&str] = &[
    "SET a #",
    "SET \"# b\" '#' PX 50",
    "SET c \"\u{a0}“x”\\r\\n\"",
    "# wait 3 seconds",
    "maxmemory 1mb",
    "save 900 1",
    "OK",
    "(integer) 1",
    "1) \"a\"",
    "redis> GET a",
    "$ redis-cli SET z 1",
    "redis-cli",
    "% redis-cli PING",
    "sleep 3",
    "```",
    "Set the key",
    "SET d 1; // x",
    "1.5 [0 lua] \"a b\"",
    "1 2 INCR n",
    "3 INCR n",
    "5",
    "\"\"",
    "LAB CLIENT x RESP",
    "LAB CLIENT y",
    "LAB CLIENT x CLOSE",
    "QUIT",
    "HELP",
    "SUBSCRIBE c",
    "PUBLISH c m",
    "MULTI",
    "EXEC",
    "SELECT 1",
    "LAB ADVANCE 70ms",
    "LAB FILL 9 TTL 60ms JITTER 20%",
    "RANDOMKEY",
    "\u{feff}GET a",
];

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_script_loads_as_the_world_it_came_from(
        seed in any::<u64>(),
        lines in prop::collection::vec(prop::sample::select(AWKWARD_LINES), 0..9),
    ) {
        let options = Options { seed, start_ms: 1234 };
        let mut lab = Lab::new(options).unwrap();
        lines.iter().for_each(|line| drop(lab.exec(line)));
        for text in [lab.script().to_string(), lab.script().saved()] {
            let mut other = Lab::new(options).unwrap();
            let report = other.load(&text);
            prop_assert!(other.world() == lab.world(), "{text}\n{report}");
        }
    }

    #[test]
    fn any_text_gets_a_report_and_leaves_a_true_script(
        text in r##"(GET k|> |redis|\[1\]|[ "'\\#\x00\x0b\x1b\r\n“초후.\]-]|\n1\.5 \[0 a\] "|\n# wait |a|9{1,25}|s|hz |EXPIREAT|\n```|\n\$ redis-cli |[;&<>|$\x0c]|-n |십){0,30}"##,
    ) {
        let (lab, report) = loaded(&with_waits(&text));
        prop_assert!(report.to_string().contains("oaded"));
        prop_assert!(loaded(&lab.script().saved()).0.world() == lab.world());
    }
}
