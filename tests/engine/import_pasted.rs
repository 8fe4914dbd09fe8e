//! Texts as people paste them: shell sessions, Markdown, mixed prompts and several files at once.

use crate::import::{CAPTURE, CONF, loaded, problem_lines};
use keyspace_lab::Lab;
use keyspace_lab::lab::import::{needs_loading, with_waits};
use keyspace_lab::lab::notes::Note;

/// The lines that ran, and the numbers of those with problems.
#[track_caller]
fn assert_runs(text: &str, script: &[&str], problems: &[usize]) {
    let (lab, report) = loaded(text);
    assert_eq!(lab.script().lines_from(0).collect::<Vec<_>>(), script, "{text}\n{report}");
    assert_eq!(problem_lines(&report), problems, "{text}\n{report}");
}

#[test]
fn a_prompt_with_an_address_and_no_database_is_database_0() {
    let there_and_back = ["SELECT 2", "SET a 1", "SELECT 0", "SET b 1"];
    for name in ["host:6379", "[::1]:6379", "redis /run/redis.sock", "mine"] {
        assert_runs(&format!("{name}[2]> SET a 1\n{name}> SET b 1"), &there_and_back, &[]);
    }
    assert_runs("redis> SELECT 2\nOK\nredis> SET a 1\n> SET b 1", &["SELECT 2", "SET a 1", "SET b 1"], &[]);
    assert_runs("h:1[2]> MULTI\nh:1(TX)> EXEC", &["SELECT 2", "MULTI", "EXEC"], &[]);
}

#[test]
fn a_shell_line_is_split_as_a_shell_would() {
    for tail in
        ["> /dev/null", ">out 2>&1", "&> out", "| head -1", "2>/dev/null # note", "&", ";", "#x ; redis-cli PING"]
    {
        assert_runs(&format!("$ redis-cli RPUSH l a b {tail}"), &["RPUSH l a b"], &[]);
    }
    assert_runs(
        "$ redis-cli SET a 1 EX 2;sleep 2.5 && cd /tmp && redis-cli >x GET a",
        &["SET a 1 EX 2", "LAB ADVANCE 2.5s", "GET a"],
        &[],
    );
    assert_runs(r#"$ redis-cli MSET a\ b 'x;$y' "c>"d "\n\$""#, &[r#"MSET "a b" x;$y "c>d" "\\n$""#], &[]);
    assert_runs("$ redis-cli -h db \\\n  SET a \\\n  1\nOK", &["SET a 1"], &[]);
    assert_runs("$ redis-cli -r 3 INCR n", &["3 INCR n"], &[]);
    assert_runs("$ redis-cli -r 2 -i 1 PING", &["PING", "LAB ADVANCE 1s", "PING", "LAB ADVANCE 1s"], &[]);
    assert_runs("$ redis-cli <<EOF\nSET a 1\nEOF", &["SET a 1"], &[]);
    assert_runs("$ redis-cli MULTI\n$ redis-cli SET a 1", &["SET a 1"], &[]);
    assert_eq!(loaded("$ redis-cli PING; redis-cli PING").1.used, 1);
}

#[test]
fn what_only_a_shell_could_do_is_named_and_not_run() {
    for line in [
        "redis-cli SET a $HOME",
        "redis-cli SET a \"$(date)\"",
        "redis-cli SET a `date`",
        "for i in 1 2; do redis-cli INCR n; done",
        "echo 'SET a 1' | redis-cli",
        "redis-cli < commands.txt",
        "redis-cli -x SET a",
        "redis-cli --scan --pattern 'a*'",
        "redis-cli SET a 'open",
        "false || redis-cli SET a 1",
    ] {
        assert_runs(&format!("> PING\n$ {line}"), &["PING"], &[2]);
    }
}

#[test]
fn any_shell_prompt_runs_without_its_connection_options() {
    for start in [
        "user@host:~$ redis-cli -p 6379 -n 2",
        "% redis-cli -h db -a hunter2 --no-auth-warning -n 2",
        "me@mac src % ./redis-cli -u redis://me:hunter2@db:6379/2",
        "[me@box tmp]$ sudo /usr/bin/redis-cli --user me --pass hunter2 --tls -n 2",
        "(venv) me@box:~/a b$ REDISCLI_AUTH=hunter2 redis-cli -n 2",
        "root@1f2e:/data# redis-cli -a \"$PASSWORD\" -n 2",
        "/data # redis-cli -n 2",
        "PS C:\\Users\\me> redis-cli.exe -n 2",
        "C:\\Redis>redis-cli -n 2",
        "➜  app git:(main) redis-cli -n 2",
        "❯ valkey-cli -n 2",
        "> redis-cli -n 2",
        "docker exec -it cache redis-cli -n 2",
        "$ kubectl exec cache-0 -- redis-cli -c -n 2",
    ] {
        let line = format!("{start} SET c 3");
        assert_runs(&line, &["SELECT 2", "SET c 3", "SELECT 0"], &[]);
        assert!(needs_loading(&line), "{line}");
    }
    assert_runs("$ redis-cli -a hunter2 -n 3\nSET a 1", &["SELECT 3", "SET a 1"], &[]);
    assert!(!["SET a@b 5% x", "SET a b>c", "sleep 3", "> Note", "GET redis-cli"].into_iter().any(needs_loading));
}

#[test]
fn a_report_quotes_no_password() {
    for text in [
        "$ redis-cli -a hunter2 GTE k",
        "$ redis-cli --pass=hunter2 GET k",
        "$ redis-cli -ahunter2 GET k",
        "$ redis-cli -u redis://:hunter2@db --scan",
        "$ redis-cli -a hunter2 SET k 'open",
        "$ redis-cli CONFIG SET requirepass hunter2",
        "> AUHT hunter2",
        "> AUTH \"hunter2",
        "> PING\n> AUTH a b hunter2",
        "> HELLO 3 AUTH me hunter2 x",
        "> ACL SETUSER me on >hunter2",
        "> MIGRATE db 6379 k 0 5 AUTH hunter2",
        "PING\nPING\nrequirepass hunter2",
        "hz 5\nrequirpas hunter2\nmasterauth \"hunter2\nrequirepass=hunter2",
        "1.5 [0 a:1] \"GET\" \"k\"\n1.6 [0 a:1] \"AUTH\" \"hunter2",
    ] {
        let report = loaded(text).1.to_string();
        assert!(report.starts_with("Loaded") && !report.contains("hunter2"), "{text}\n{report}");
    }
}

#[test]
fn another_languages_punctuation_gets_a_hint() {
    for line in ["RPUSH l a b // two items", "RPUSH l a //two", "RPUSH l a -- one", "SET a 1;", "DEL a && DEL b"] {
        let (_, report) = loaded(line);
        assert!(report.problems[0].2.starts_with("Redis took"), "{report}");
        assert!(matches!(Lab::default().perform(line).notes[..], [Note::Stray(_)]), "{line}");
    }
    let (lab, report) = loaded("RPUSH l \"//\" 'a // b;' http://a.org //cdn.org/a a;b \"i:1;\"");
    assert!(report.is_plain && loaded(&lab.script().to_string()).1.is_plain, "{report}");
}

const ARTICLE: &str = "\
# Expiry
Set the key
```redis
SET a 1 EX 2
```
> Note: wait three seconds.

1. Then read it:
   ~~~ sql
   127.0.0.1:6379> GET a
   (nil)
   ~~~
```python
get a
```
```sh
brew install redis
```
```conf
hz 50
```
DEL a";

#[test]
fn of_markdown_only_the_fenced_text_runs() {
    let (lab, report) = loaded(ARTICLE);
    let lines: Vec<_> = lab.script().lines_from(0).collect();
    assert_eq!(lines[..2], ["SET a 1 EX 2", "GET a"]);
    assert!(lines[2..].iter().all(|line| line.contains("CONF")) && lab.world().server().config().hz == 50);
    assert!(report.problems.is_empty() && report.to_string().contains("not for Redis: lines 14, 17"), "{report}");

    let (mut split, _) = loaded("```\nhz 50\n```\nand\n```\nmaxmemory 5mb\n```");
    split.exec("LAB RESTART");
    assert_eq!((split.world().server().config().hz, split.world().server().config().maxmemory), (50, 5 << 20));

    let (waited, report) = loaded(&with_waits(ARTICLE));
    assert_eq!((waited.now_ms() - lab.now_ms(), report.waits.len()), (3000, 0));
    assert!(loaded("Set the key\n```js\nget(1)\n```").1.refusal.unwrap().contains("none of its code fences"));
}

#[test]
fn a_quotation_is_not_a_prompt() {
    assert_runs("SET a 1\n> Note: it has no TTL\n> **Tip**\n> 참고\n> Set the TTL\nTTL a", &["SET a 1", "TTL a"], &[]);
}

#[test]
fn a_bare_line_runs_where_it_cannot_be_a_reply() {
    assert_runs(
        "SET a 1\nset b 2\n> GET a\n\"1\"\n2 INCR b\n> DEL a\nPING\n> GET b\n\nTTL b",
        &["SET a 1", "set b 2", "GET a", "2 INCR b", "DEL a", "PING", "GET b", "TTL b"],
        &[],
    );
    assert_runs("$ redis-cli LRANGE jobs 0 -1\nmail\nFLUSHALL", &["LRANGE jobs 0 -1"], &[3]);
    assert_runs("> HELP GET\n\n  GET key\n  summary: x\n> PING", &["PING"], &[]);
    assert_runs("> PING\nPONG\nDEL removes the key\nSET 명령으로 저장합니다\nSet a key", &["PING"], &[3, 4]);
}

#[test]
fn a_conf_and_a_capture_work_together_in_any_order() {
    let (mut expected, _) = loaded(CONF);
    expected.load(CAPTURE);
    for joint in ["", "\n\x0c\n", "\n$ cat other\n"] {
        for text in [[CONF, CAPTURE].join(joint), [CAPTURE, CONF].join(joint)] {
            let (lab, report) = loaded(&text);
            assert!(lab.world() == expected.world() && report.problems.is_empty(), "{report}");
            assert!(report.to_string().starts_with("Loaded a redis.conf and a MONITOR capture"), "{report}");
        }
    }
    let (lab, _) = loaded(&format!("```\n{CAPTURE}```\nwith\n```\n{CONF}```"));
    assert!(lab.world() == expected.world());
    let (mut lab, report) = loaded("SET a 1\nSET b 2\n\x0c\nhz 50");
    assert_eq!((lab.exec("DBSIZE"), lab.world().server().config().hz), ("(integer) 2".to_owned(), 50), "{report}");
}

#[test]
fn a_file_that_is_not_utf8_is_refused() {
    let (cp949, latin1, png) =
        (b"SET a \xc7\xd1\xb1\xdb", b"PING\nSET a caf\xe9", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\nTIME");
    for bytes in [&cp949[..], latin1, png, b"\xff\xfeP\0I\0N\0G\0"] {
        let mut lab = Lab::default();
        for report in [lab.load_file(bytes), lab.load(&String::from_utf8_lossy(bytes))] {
            assert!(report.refusal.is_some_and(|why| why.contains("not UTF-8")) && lab.script().is_empty());
        }
    }
    assert!(Lab::default().load_file("SET a 한글".as_bytes()).is_plain);
}
