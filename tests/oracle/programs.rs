//! What the random sequences cannot reach: clients that wait or hear nothing, payloads that cross over, and Lua's corners.

use crate::redis::{Frame, PATIENCE, Words, is_installed_as, typed, words};
use crate::sides::{INSPECTOR, LISTENER, Model, Real, Side};
use keyspace_lab::engine::Version;
use keyspace_lab::engine::basics::random::Seed;
use keyspace_lab::lab::cli;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Instant, SystemTime, UNIX_EPOCH};

/// No random sequence sees these succeed.
pub const COMMANDS: &[&str] = &["script|kill"];

struct Pair {
    real: Real,
    model: Model,
}

fn parsed(line: &str) -> Words {
    cli::split(line.as_bytes()).unwrap().iter().map(|word| word.to_vec()).collect()
}

fn each_version(test: impl Fn(&mut Pair)) {
    for version in Version::ALL.into_iter().filter(|&version| is_installed_as(version, "the test of programs")) {
        let now_ms = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64;
        test(&mut Pair { real: Real::start(version), model: Model::of_version(version, now_ms) });
    }
}

impl Pair {
    fn both(&mut self) -> [&mut dyn Side; 2] {
        [&mut self.real, &mut self.model]
    }

    fn ask(&mut self, connection: usize, request: Words) -> [Frame; 2] {
        self.both().map(|side| {
            side.send(connection, std::slice::from_ref(&request));
            side.read(connection).unwrap()
        })
    }

    #[track_caller]
    fn agree(&mut self, request: Words) -> Frame {
        let [real, ours] = self.ask(INSPECTOR, request.clone());
        assert_eq!(real, ours, "{}: {}", self.model.server.version().title(), typed(&request));
        real
    }

    /// Sends a request, and then Redis must have sent whatever the engine has, and keep as many clients waiting.
    fn step(&mut self, connection: usize, line: &str, story: &str) {
        let title = self.model.server.version().title();
        self.both().into_iter().for_each(|side| side.send(connection, &[parsed(line)]));
        for connection in (0..=LISTENER).cycle().skip(connection).take(LISTENER + 1) {
            while let Some(ours) = self.model.read(connection) {
                let real = catch_unwind(AssertUnwindSafe(|| self.real.read(connection))).unwrap_or(None);
                assert_eq!(real, Some(ours), "{title}: client {connection} at {line} of\n{story}");
            }
        }
        let waiting = self.model.server.clients().all().iter().filter(|client| client.is_waiting()).count();
        // Redis may not have read the request yet.
        let started = Instant::now();
        let agrees = (0..).take_while(|_| started.elapsed() < PATIENCE).any(|_| {
            self.real.send(INSPECTOR, &[words("info clients")]);
            self.real.read(INSPECTOR).unwrap().text().contains(&format!("blocked_clients:{waiting}\r"))
        });
        assert!(agrees, "{title}: {waiting} should be waiting at {line} of\n{story}");
    }

    fn play(&mut self, story: &str) {
        for (connection, line) in story.lines().filter_map(|line| line.trim().split_once("> ")) {
            self.step(connection.parse().unwrap(), line, story);
        }
    }
}

#[test]
fn blocked_clients_are_served_in_the_same_order() {
    const LINES: &str = "blpop A B 0|brpop A 0|blmove A B left right 0|brpoplpush A B 0|blmpop 0 2 A B right count 2|\
        bzpopmin A B 0|bzmpop 0 1 A max count 2|rpush A x|lpush A x y z|rpush A y|zadd A 1 x 2 y 3 z|set A text|del A B|\
        rename A B|copy A B|swapdb 0 1|select 0|select 1|multi|exec|exec|hello 3 x|\
        eval \"redis.call('rpush', KEYS[1], 1, 2) return redis.call('lpop', KEYS[1])\" 1 A";
    each_version(|pair| {
        pair.play("4> config set notify-keyspace-events KEA\n4> psubscribe __keyspace*");
        let (mut random, lines, mut story) =
            (Seed(7).generator("blocking"), LINES.split('|').collect::<Vec<_>>(), String::new());
        for _ in 0..1500 {
            let free: Vec<_> = (0..INSPECTOR).filter(|&connection| !pair.model.is_waiting(connection)).collect();
            let (connection, mut line) = (
                free[random.below(free.len() as u32) as usize],
                lines[random.below(lines.len() as u32) as usize].to_owned(),
            );
            for place in [" A", " B"] {
                line = line.replace(place, [" p", " q", " r"][random.below(3) as usize]);
            }
            // Somebody must be left to push. Which of two keys SWAPDB serves first is a hash table's order.
            let is_last = free.len() == 1;
            if !(line.starts_with('b') && is_last
                || line.starts_with("swapdb") && (is_last || pair.model.is_in_transaction(connection)))
            {
                story += &format!("{connection}> {line}\n");
                pair.step(connection, &line, &story[story.len().saturating_sub(600)..]);
                let [real, ours] = pair.ask(INSPECTOR, words("debug digest"));
                assert_eq!(real, ours, "the keys differ after\n{}", &story[story.len().saturating_sub(600)..]);
            }
        }
    });
}

#[test]
fn pauses_silence_and_kills_have_the_same_effects() {
    each_version(|pair| {
        pair.play(
            "0> set k old
             0> client pause 1000000 write
             1> set k new
             2> eval \"return redis.call('get', 'k')\" 0
             0> get k
             0> eval_ro \"return redis.call('get', 'k')\" 0
             0> eval \"#!lua flags=no-writes\\nreturn redis.call('get', 'k')\" 0
             0> client unpause
             1> multi
             1> incr n
             0> client pause 1000000 write
             1> exec
             2> publish news late
             0> client unpause
             0> client reply skip
             0> incr n
             0> incr n
             0> client reply off
             0> incr n
             0> nonsense
             0> client reply on
             0> get n
             1> rpush jobs a
             1> blmove none jobs left left 0
             0> config set maxmemory 1
             0> rename jobs none
             0> config set maxmemory 0
             1> subscribe news
             0> client kill type pubsub
             0> publish news gone",
        );
    });
}

#[test]
fn resp3_pushes_come_between_replies() {
    each_version(|pair| {
        pair.ask(0, words("hello 3"));
        pair.play(
            "0> subscribe news sport
             0> psubscribe n*
             1> publish news one
             0> set k v
             0> ping
             0> publish sport own
             0> unsubscribe news
             0> blpop none 0.001 x
             0> reset
             0> get none",
        );
    });
}

#[test]
fn each_side_restores_what_the_other_dumps() {
    let many = |count: usize, each: fn(usize) -> String| (0..count).map(each).collect::<Vec<_>>().join(" ");
    let odd =
        format!("0 127 128 -1 -4096 4096 40000 -8388608 8388608 4294967296 \"\" {} {}", "a".repeat(63), "b".repeat(64));
    let lines = [
        format!("set k {}", "to be or not ".repeat(900).replace(' ', "_")),
        format!("rpush k {odd} {} {}", "c".repeat(5000), "d".repeat(20_000)),
        format!("rpush k {}", many(3000, |n| format!("item:{n}"))),
        format!("sadd k {odd}"),
        "sadd k 1 -2 3".into(),
        "sadd k 1 -5000000000".into(),
        format!("sadd k {}", many(600, |n| n.to_string())),
        "zadd k 1 a -2.5 b inf c 1e30 d".into(),
        format!("zadd k {}", many(200, |n| format!("{n}.25 m{n}"))),
        "hset k a 1 b two".into(),
        format!("hset k {}", many(600, |n| format!("f{n} {n}"))),
        "hsetex k pxat 7000000000000 fields 2 a 1 b 2".into(),
        format!("hsetex k pxat 7000000000001 fields 2 a 1 b {}", "v".repeat(100)),
    ];
    each_version(|pair| {
        for line in &lines {
            pair.agree(words("flushall"));
            if matches!(pair.ask(INSPECTOR, parsed(line))[0], Frame::Error(_)) && line.starts_with("hsetex") {
                continue;
            }
            pair.ask(INSPECTOR, words("hset k lasting 1"));
            let [real, ours] = pair.ask(INSPECTOR, words("dump k"));
            for (name, payload) in [("real", real), ("ours", ours)] {
                let Frame::Bulk(payload) = payload else { panic!("no payload after {line}") };
                assert_eq!(pair.agree([words(&format!("restore {name} 0")), vec![payload]].concat()).text(), "OK");
                pair.agree(words(&format!("object encoding {name}")));
                if line.starts_with("hsetex") {
                    pair.agree(words(&format!("hpexpiretime {name} fields 3 a b lasting")));
                }
            }
            let digests = pair.agree(words("debug digest-value k real ours"));
            assert!(digests.items().iter().all(|digest| *digest == digests.items()[0]), "{line}");
        }
    });
}

#[test]
fn a_pattern_that_nests_too_deep_matches_nothing() {
    each_version(|pair| {
        pair.agree(words(&format!("set {} 1", "a".repeat(50_000))));
        for (stars, found) in [(1000, 1), (1001, 0), (50_000, 0)] {
            assert_eq!(pair.agree(words(&format!("keys {}*", "*?".repeat(stars)))).items().len(), found);
        }
    });
}

#[test]
fn lua_and_its_libraries_give_the_same_results() {
    each_version(|pair| {
        let mut differences = Vec::new();
        for script in include_str!("scripts.lua").lines().filter(|line| !line.is_empty() && !line.starts_with("--")) {
            let [real, ours] =
                pair.ask(0, vec!["eval".into(), script.into(), "1".into(), "k".into(), "2".into(), "b".into()]);
            differences.extend((real != ours).then(|| format!("{script}\n  real: {real:?}\n  here: {ours:?}")));
        }
        assert!(differences.is_empty(), "{}\n{}", pair.model.server.version().title(), differences.join("\n"));
    });
}

#[test]
fn only_the_newer_servers_drop_old_scripts() {
    each_version(|pair| {
        let script = |number: usize| format!("return({number})");
        let names = [0, 1, 2].map(|number| {
            pair.agree(words(&format!("eval return(redis.sha1hex(ARGV[1])) 0 {}", script(number)))).text()
        });
        pair.agree(words(&format!("script load {}", script(0))));
        for number in (0..400).chain([1]).chain(400..600) {
            pair.agree(words(&format!("eval {} 0", script(number))));
        }
        pair.agree(words(&format!("script exists {}", names.join(" "))));
    });
}
