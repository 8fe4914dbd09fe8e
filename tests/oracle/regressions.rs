//! Sequences on which the engine once differed from Redis, and which a transcript cannot hold.

use crate::duel::Step;
use crate::redis::{is_installed, words};
use crate::replay;
use crate::rules::{Rule, rule};
use crate::sides::{Model, Real, Side};
use keyspace_lab::engine::Version::Redis72;
use std::sync::Mutex;

/// Each step is a connection's number and a command.
const SEQUENCES: &[&str] = &[
    // A failed CONFIG SET loses the `n` class.
    "0 config set notify-keyspace-events ?; 0 set k v",
    // A client is still in its transaction while EXEC runs.
    "0 multi; 0 ping; 0 client info; 0 exec; 0 client info",
    // A client's name is checked and listed only up to a NUL, but kept whole.
    "0 client setname a\0é; 0 client getname; 0 client setinfo lib-name \0é; 0 client info; 0 hello 2 setname \0é",
    // EXEC's queue still holds the values that its commands have stored.
    "0 multi; 0 set a x; 0 object refcount a; 0 rename a b; 0 debug object b; 0 copy b c; 0 object refcount c; 0 exec",
    "0 multi; 0 append a x; 0 object refcount a; 0 append a y; 0 object refcount a; 0 exec",
    "0 set a x; 0 multi; 0 object refcount a; 0 incrbyfloat f 1.5; 0 swapdb 0 1; 0 select 1; 0 object refcount f; 0 exec",
    // Sizes that are raised, and sizes that are percentages.
    "0 config set repl-backlog-size 0; 0 config set repl-backlog-size 1; 0 config get repl-backlog-size",
    "0 config set maxmemory-clients 101%; 0 config set maxmemory-clients -1; 0 config set maxmemory-clients 5%; \
     0 config get maxmemory-clients",
    // Monitors see an EXEC that is refused.
    "2 monitor; 0 exec now; 1 multi; 1 set k v; 0 config set maxmemory 1; 1 exec",
    // MONITOR hides a password only where the command read it as one.
    "2 monitor; 0 auth a b c; 0 auth a b; 0 hello x auth a b; 0 hello 2 other auth a b; 0 hello 2 auth a",
    "2 monitor; 0 hello 2 setname auth auth default b auth default c; 0 hello 2 setname é auth a b",
];

#[test]
fn old_differences_stay_fixed() {
    if !is_installed("the replay of old differences") {
        return;
    }
    for sequence in SEQUENCES {
        let steps = sequence
            .split("; ")
            .map(|step| Step { connection: step[..1].parse().unwrap(), request: words(&step[2..]) });
        let tally = Mutex::default();
        let difference = replay(Redis72, &steps.collect::<Vec<_>>(), &tally).err().map(|failure| failure.difference);
        assert_eq!((difference, tally.into_inner().unwrap().skipped), (None, 0), "{sequence}");
    }
}

#[test]
fn client_info_in_a_transaction_counts_the_replies_before_it() {
    if !is_installed("the check of unsent replies") {
        return;
    }
    let setup = "sadd s 4 16 14; sadd t 3; zadd z 1 a 1 b; rpush l a b; setrange big 30000 x; set k v";
    let commands = "smembers s; smembers none; sinter s t; sinter s none; sunion s t; keys k; keys none; get k; get big; \
                    lpos l a count 4; lpos l a; zrange z 0 -1; zrange z 5 6; zrange z 0 9 byscore; zrange none 0 1; \
                    zrevrangebylex z + -; pubsub channels";
    // Not a duel, which would leave a range by name out of a transaction.
    let (mut real, mut model) = (Real::start(Redis72), Model::new(0));
    let mut ask = |line: &str| {
        [&mut real as &mut dyn Side, &mut model].map(|side| {
            side.send(0, &[words(line)]);
            side.read(0).unwrap()
        })
    };
    setup.split("; ").for_each(|line| drop(ask(line)));
    for first in commands.split("; ") {
        for second in commands.split("; ") {
            let queue = [first, second, "client info"];
            ["multi"].into_iter().chain(queue).for_each(|line| drop(ask(line)));
            let [theirs, ours] = ask("exec");
            let rule = Rule::Each(queue.iter().map(|line| rule(Redis72, &words(line), None)).collect());
            assert!(rule.holds(&theirs, &ours), "{queue:?}: {:?}, and here {:?}", theirs.items()[2], ours.items()[2]);
        }
    }
}

#[test]
fn an_unknown_command_quotes_as_many_arguments_when_they_are_not_text() {
    if !is_installed("the check of quoted arguments") {
        return;
    }
    let request = [words("other"), vec![vec![0xff; 8]; 20]].concat();
    assert_eq!(
        replay(Redis72, &[Step { connection: 0, request }], &Mutex::default()).err().map(|failure| failure.difference),
        None
    );
}

#[test]
fn memory_usage_rounds_its_estimate_as_redis_does() {
    if !is_installed("the check of sampled sizes") {
        return;
    }
    let mut lines = vec!["config set list-max-listpack-size 1".to_owned()];
    for len in 1..200 {
        lines.extend([format!("lpush l {}", "x".repeat(len % 61 + 1)), format!("memory usage l samples {}", len % 7)]);
    }
    let steps: Vec<_> = lines.iter().map(|line| Step { connection: 0, request: words(line) }).collect();
    assert_eq!(replay(Redis72, &steps, &Mutex::default()).err().map(|failure| failure.difference), None);
}
