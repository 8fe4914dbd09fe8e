//! The AOF's commands, the survivors of a restart and the errors of saving, against a real server with a folder of its own.

use crate::generate;
use crate::redis::{Connection, Frame, Redis, Words, is_installed, is_installed_as, typed, words};
use crate::sides::{Model, Side};
use keyspace_lab::engine::Version;
use keyspace_lab::engine::disk::Exit;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

/// These are compared here. The random duel's servers share a folder, and must not write to it.
pub const COMMANDS: &[&str] = &["save", "bgsave", "bgrewriteaof", "lastsave", "shutdown", "config|rewrite"];
/// What these delete is a matter of chance or of hash order, or they change the rules.
const UNREPEATABLE: &str = "spop randomkey scan keys config debug quit reset hello client monitor";
const HOUR_MS: i64 = 3_600_000;

fn wall_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64
}

struct Pair {
    folder: PathBuf,
    options: Vec<&'static str>,
    redis: Option<Redis>,
    real: Connection,
    model: Model,
}

fn launch(version: Version, folder: &std::path::Path, options: &[&str]) -> (Option<Redis>, Connection) {
    let file = folder.join("redis.conf");
    let redis =
        Redis::start_as(version, &[&[file.to_str().unwrap(), "--dir", folder.to_str().unwrap()], options].concat());
    let connection = redis.connect();
    (Some(redis), connection)
}

impl Pair {
    fn start(name: &str, options: &[&'static str]) -> Self {
        Self::start_as(Version::Redis72, name, options)
    }

    fn start_as(version: Version, name: &str, options: &[&'static str]) -> Self {
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{}", std::process::id()));
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("redis.conf"), "").unwrap();
        let (redis, real) = launch(version, &folder, options);
        let mut pair =
            Self { folder, options: options.into(), redis, real, model: Model::of_version(version, wall_ms()) };
        let given = [&["--save", ""]].into_iter().chain(options.as_chunks().0);
        let directives: Vec<_> = given.map(|[name, value]| [name[2..].into(), (*value).into()]).collect();
        pair.model.server.adopt_config_file(&directives).unwrap();
        pair.agree("debug set-active-expire 0");
        pair
    }

    fn ask_model(&mut self, request: Words) -> Frame {
        self.model.server.set_clock(wall_ms() * 1000);
        self.model.send(0, &[request]);
        self.model.read(0).unwrap()
    }

    #[track_caller]
    fn agree(&mut self, lines: &str) {
        for line in lines.split("; ") {
            assert_eq!(self.ask_model(words(line)), self.real.ask(words(line)), "{line}");
        }
    }

    #[track_caller]
    fn agree_on_info(&mut self, fields: &str) {
        let [ours, real] = [self.ask_model(words("info")), self.real.ask(words("info"))].map(|info| info.text());
        for field in fields.split(' ') {
            let line = |info: &str| info.lines().find(|line| line.starts_with(&format!("{field}:"))).map(str::to_owned);
            assert_eq!(line(&ours).expect(field), line(&real).expect(field));
        }
    }

    /// With no SHUTDOWN the process is killed, which loses nothing that it had written.
    fn restart(&mut self, shutdown: Option<&str>, down: Duration) {
        let redis = self.redis.take().unwrap();
        if let Some(line) = shutdown {
            self.real.send(&[words(line)]);
            redis.wait_for_exit();
            self.ask_model(words(line));
        } else {
            drop(redis);
        }
        self.model.server.stop(self.model.server.due_exit().unwrap_or(Exit::Killed(0)));
        std::thread::sleep(down);
        (self.redis, self.real) = launch(self.model.server.version(), &self.folder, &self.options);
        self.model.server.set_clock(wall_ms() * 1000);
        self.model.server.start();
    }

    fn real_aof(&self) -> Vec<Words> {
        let file = std::fs::read(self.folder.join("appendonlydir/appendonly.aof.1.incr.aof")).unwrap();
        let (mut rest, mut commands) = (&file[..], Vec::new());
        while !rest.is_empty() {
            let word = |frame: &Frame| if let Frame::Bulk(bytes) = frame { bytes.clone() } else { panic!("{frame:?}") };
            commands.push(Frame::read(&mut rest).items().iter().map(word).collect());
        }
        commands
    }
}

impl Drop for Pair {
    fn drop(&mut self) {
        self.redis = None;
        let _ = std::fs::remove_dir_all(&self.folder);
    }
}

/// Whether a request does the same on two servers whose clocks are a little apart. It must not be inside MULTI yet.
fn is_repeatable(model: &Model, request: &Words) -> bool {
    let has = |names: &str, word: &Vec<u8>| names.split(' ').any(|name| word.eq_ignore_ascii_case(name.as_bytes()));
    let mut trial = model.clone();
    trial.send(1, &[words(&format!("select {}", model.db(0))), request.clone()]);
    let now_ms = model.server.now_ms();
    let is_near = |deadline_ms: i64| (now_ms - HOUR_MS..now_ms + HOUR_MS).contains(&deadline_ms);
    !(has(UNREPEATABLE, &request[0])
        || request.iter().any(|word| has("gt lt", word)) && has("expire pexpire hexpire hpexpire", &request[0])
        || trial.declined
        || trial.deadlines_ms().into_iter().any(is_near))
}

#[test]
fn the_aof_gets_the_same_commands() {
    let installed = Version::ALL.into_iter().filter(|&version| is_installed_as(version, "the comparison of AOFs"));
    for (version, seed) in installed.flat_map(|version| (1..=6).map(move |seed| (version, seed))) {
        let (started_ms, mut pair) =
            (wall_ms(), Pair::start_as(version, "stream", &["--appendonly", "yes", "--appendfsync", "no"]));
        for step in generate::sequence(version, seed, 1500).into_iter().filter(|step| step.connection == 0) {
            if is_repeatable(&pair.model, &step.request) {
                pair.ask_model(step.request.clone());
                pair.real.ask(step.request);
            }
        }
        let (real, slack_ms) = (pair.real_aof(), (wall_ms() - started_ms) as u64);
        let tail = &pair.model.server.disk.aof.as_ref().unwrap().written.tail;
        let ours: Vec<Words> = tail.iter().map(|item| item.words.iter().map(|word| word.to_vec()).collect()).collect();
        let deadline = |word: &[u8]| str::from_utf8(word).ok()?.parse::<i64>().ok().filter(|&ms| ms > started_ms);
        let is_same = |(ours, real): (&Vec<u8>, &Vec<u8>)| {
            ours == real || deadline(ours).zip(deadline(real)).is_some_and(|(a, b)| a.abs_diff(b) <= slack_ms)
        };
        for (index, (ours, real)) in ours.iter().zip(&real).enumerate() {
            let agree = ours.len() == real.len() && ours.iter().zip(real).all(is_same);
            assert!(agree, "seed {seed}, command {index}: {} here, but {} in {version:?}", typed(ours), typed(real));
        }
        assert!(ours.len() == real.len() && ours.len() > 100, "{} and {}", ours.len(), real.len());
    }
}

#[test]
fn the_same_keys_survive_a_restart() {
    if !is_installed("the comparison of restarts") {
        return;
    }
    let cases: [(&[&str], _); 5] = [
        (&["--save", "3600 1"], Some("shutdown")),
        (&["--save", "3600 1"], None),
        (&[], Some("shutdown")),
        (&["--appendonly", "yes"], Some("shutdown nosave")),
        // Under `everysec`, Redis holds writes back while a slow fsync is under way.
        (&["--appendonly", "yes", "--appendfsync", "always"], None),
    ];
    for (options, shutdown) in cases {
        let mut pair = Pair::start("restart", options);
        pair.agree(
            "set dead 1 pxat 1; set long 1 exat 7000000000; set gone 1; set old 1; hset hash a 1 b 2; sadd set 1 2 3",
        );
        pair.agree("multi; set brief 1 px 30; set spared 1 px 30; incr spared; persist spared; exec; save");
        pair.agree("del gone; incr old; rpush new a b c; hdel hash a; mset x 1 y 2; srem set 1 2 9; get none");
        pair.agree_on_info("rdb_changes_since_last_save rdb_saves aof_enabled");
        pair.restart(shutdown, Duration::from_millis(40));
        pair.agree_on_info("rdb_last_load_keys_expired rdb_saves rdb_changes_since_last_save");
        pair.agree(
            "mget dead brief long gone old spared x; pexpiretime long; hgetall hash; lrange new 0 -1; scard set",
        );
        pair.agree("dbsize");
        pair.agree_on_info("expired_keys");
    }
}

#[test]
fn a_restart_keeps_only_the_settings_that_were_rewritten() {
    if !is_installed("the comparison of config files") {
        return;
    }
    let mut pair = Pair::start("config", &[]);
    pair.agree("set a 1; save; config set hz 20; config rewrite; config set hz 30 appendonly yes; set b 1");
    pair.restart(Some("shutdown nosave force"), Duration::ZERO);
    pair.agree("config get hz; config get appendonly; dbsize");
    // The delay keeps the AOF's first rewrite from ever finishing.
    pair.agree("config set rdb-key-save-delay 60000000 appendonly yes; config rewrite; shutdown; debug loadaof");
    pair.restart(Some("shutdown nosave force"), Duration::ZERO);
    pair.agree("config get appendonly; dbsize");
}

#[test]
fn saving_and_reloading_give_the_same_replies() {
    if !is_installed("the comparison of persistence commands") {
        return;
    }
    let mut pair = Pair::start("replies", &[]);
    pair.agree(
        "set a 1; debug reload nosave; dbsize; debug loadaof; debug reload x; bgsave x; bgsave schedule x; save x",
    );
    pair.agree("multi; save; shutdown; exec; shutdown abort; shutdown abort now; shutdown save nosave; shutdown x");
    pair.agree("config set save 1; config set appendfsync x; config set appendonly x; config get appendfsync");
    pair.agree(
        "set dead 1 pxat 1; set a 12; append a 3; sadd s 1 x; srem s x; debug reload; dbsize; object encoding a",
    );
    pair.agree("object encoding s");
    pair.agree_on_info("rdb_last_load_keys_expired rdb_last_load_keys_loaded");
    let [Frame::Integer(ours), Frame::Integer(real)] =
        [pair.ask_model(words("lastsave")), pair.real.ask(words("lastsave"))]
    else {
        panic!("LASTSAVE gives a number")
    };
    assert!(ours.abs_diff(real) < 60);
    // The delay keeps Redis's child alive until FLUSHALL ends it.
    pair.agree("config set rdb-key-save-delay 60000000; bgsave; bgsave; bgsave schedule; save; bgrewriteaof");
    pair.agree_on_info("rdb_bgsave_in_progress aof_rewrite_scheduled aof_rewrite_in_progress total_forks");
    pair.agree("flushall");

    let mut pair = Pair::start("rewrite", &["--appendonly", "yes"]);
    pair.agree("set dead 1 pxat 1; set a 1; debug loadaof; dbsize; config set rdb-key-save-delay 60000000");
    pair.agree("bgrewriteaof; bgrewriteaof; bgsave; bgsave schedule; config set appendonly no");
    pair.agree_on_info("aof_rewrite_in_progress aof_enabled");
    pair.agree("config set rdb-key-save-delay 0; flushall");
}

/// What a key holds, whatever its form.
fn contents(model: &Model) -> Vec<(usize, Vec<u8>, Option<i64>, Frame)> {
    let mut frozen = model.clone();
    frozen.reconnect(3);
    // At the dawn of time nothing is dead, so that dead keys can be read too.
    frozen.server.set_clock(0);
    frozen.send(3, &[words("config set maxmemory-policy noeviction maxmemory 0")]);
    frozen.read(3);
    let mut keys = Vec::new();
    for (db, entry) in model.entries() {
        frozen.send(3, &[words(&format!("select {db}")), vec!["type".into(), entry.name.to_vec()]]);
        let kind = frozen.read(3).and(frozen.read(3)).unwrap().text();
        let mut request = words(match &*kind {
            "hash" => "hgetall _",
            "list" => "lrange _ 0 -1",
            "set" => "smembers _",
            "zset" => "zrange _ 0 -1 withscores",
            _ => "get _",
        });
        request[1] = entry.name.to_vec();
        frozen.send(3, &[request]);
        let mut items = frozen.read(3).unwrap().items().to_vec();
        // A compact sorted set drops the sign of a zero, and a replay follows the latest thresholds.
        for score in items.iter_mut().skip(1).step_by(2).filter(|score| kind == "zset" && score.text() == "-0") {
            *score = Frame::Bulk("0".into());
        }
        if kind == "hash" || kind == "set" {
            let mut members: Vec<_> = items.chunks(if kind == "hash" { 2 } else { 1 }).collect();
            members.sort();
            items = members.concat();
        }
        keys.push((db, entry.name.to_vec(), entry.deadline_ms(), Frame::Array(items)));
    }
    keys.sort();
    keys
}

#[test]
fn replaying_the_aof_rebuilds_the_keyspace_of_any_script() {
    let mut keys_compared = 0;
    let newer = (41..=70).map(|seed| (Version::ALL[1 + seed as usize / 2 % 2], seed));
    for (version, seed) in (1..=40).map(|seed| (Version::Redis72, seed)).chain(newer) {
        let mut model = Model::of_version(version, 1_800_000_000_000);
        model.send(3, &[words("config set appendonly yes"), words("config rewrite")]);
        for (index, step) in generate::sequence(version, seed, 600).into_iter().enumerate() {
            // As in Redis, DEBUG POPULATE writes nothing to the AOF.
            if step.request[0] != b"debug" && model.is_open(step.connection) {
                model.send(step.connection, &[step.request]);
            }
            if index % 50 == 49 {
                let until_us = model.server.now_us() + [1_000, 300_000, 10_000_000_000][index / 50 % 3];
                model.server.set_clock(until_us);
                model.server.run_timer(until_us);
            }
            if index == 300 && seed % 2 == 0 {
                model.send(3, &[words("bgrewriteaof")]);
            }
            if index % 100 == 99 {
                let mut restarted = model.clone();
                restarted.server.stop(Exit::Clean(Some(false)));
                restarted.server.start();
                let before = contents(&model);
                assert_eq!(contents(&restarted), before, "seed {seed}, step {index}");
                keys_compared += before.len();
            }
        }
    }
    assert!(keys_compared > 1000, "{keys_compared}");
}
