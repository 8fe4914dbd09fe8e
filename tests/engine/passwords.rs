//! No password reaches a script, and the script still replays to the same state.

use keyspace_lab::Lab;
use keyspace_lab::lab::cli;
use keyspace_lab::lab::privacy::passwords::{hide_in_script, hide_in_text};

const PASSWORD: &str = "hunter2";

/// Lines that say that they hold a password.
const ANNOUNCED: &[&str] = &[
    "AUTH hunter2",
    "auth default hunter2",
    "AUTH hunter2 default",
    "AUTH a b hunter2",
    "AUTH \"my hunter2\"",
    "3 AUTH hunter2",
    "AUHT hunter2",
    "ATH hunter2",
    "HELLO 2 AUTH default hunter2 SETNAME app",
    "HELLO 3 SETNAME app AUTH ann hunter2",
    "HELLO 2 AUTH hunter2",
    "HELLO AUTH default hunter2",
    "HELLO 2 AUHT default hunter2",
    "HELO 2 AUTH default hunter2",
    "CONFIG SET requirepass hunter2",
    "config set hz 20 masterauth hunter2",
    "CONFIG SET requirepass my hunter2",
    "CONFIG SET requirpass hunter2",
    "CONFIG SET requirepass=hunter2",
    "CONFIG SET \"requirepass hunter2\"",
    "CONFIG SET tls-key-file-pass hunter2",
    "CONFIG requirepass hunter2",
    "CONFG SET requirepass hunter2",
    "ACL SETUSER ann on >hunter2 ~* +@all",
    "ACL SETUSR ann #hunter2",
    "MIGRATE host 6379 ping 0 1000 AUTH hunter2",
    "MIGRATE host 6379 \"\" 0 1000 AUTH2 ann hunter2 KEYS a",
    "COMMAND GETKEYS MIGRATE host 6379 k 0 1000 AUTH hunter2",
    "SENTINEL SET main auth-pass hunter2",
    "LAB EACH * DO AUTH hunter2",
    "LAB CONF requirepass hunter2 hz 20",
    "requirepass hunter2",
    "masterauth hunter2",
    "user ann on >hunter2",
    "redis> AUTH hunter2",
    "127.0.0.1:6379>AUTH hunter2",
    "redis-cli -a hunter2 PING",
    "$ redis-cli --pass hunter2 PING",
    "redis-cli -u redis://ann:hunter2@host:6379/0 PING",
    "REDISCLI_AUTH=hunter2 redis-cli PING",
];
/// Only a script can tell that these are not commands.
const UNANNOUNCED: &[&str] = &["hunter2", "mysql -phunter2", "Password: hunter2"];

fn state(lab: &mut Lab) -> Vec<String> {
    // Its reply is no part of the state, and may quote a word that is hidden.
    lab.exec("EXEC");
    ["INFO everything", "CLIENT LIST", "KEYS *", "CONFIG GET *", "SLOWLOG LEN"].map(|line| lab.exec(line)).into()
}

#[track_caller]
fn assert_clean(mut lab: Lab, line: &str) {
    let script = lab.script().saved();
    assert!(!script.contains(PASSWORD), "{line} gave {script}");
    let mut replay = Lab::default();
    replay.load(&script);
    assert_eq!(replay.script().saved(), script, "{line}");
    assert_eq!(state(&mut replay), state(&mut lab), "{line}");
}

#[test]
fn no_route_takes_a_password_into_the_script() {
    for line in ANNOUNCED.iter().chain(UNANNOUNCED) {
        for before in ["SET a 1", "MULTI"] {
            let [mut typed, mut pasted, mut listed] = [(); 3].map(|()| Lab::default());
            typed.exec(before);
            typed.exec(line);
            pasted.load(&format!("{before}\n{line}\nSET b 2\nSET c 3"));
            listed.load(&format!("redis> {before}\nOK\nredis> {line}\nOK"));
            for lab in [typed, pasted, listed] {
                assert_clean(lab, line);
            }
        }
        let mut served = Lab::default();
        let connection = served.connect();
        served.send(connection, format!("{line}\r\n").as_bytes());
        assert!(!served.receive(connection).is_empty());
        assert!(!served.script().saved().contains(PASSWORD), "{line}");
    }
}

#[test]
fn a_loaded_config_file_leaves_its_passwords_out() {
    let mut lab = Lab::default();
    lab.load("maxmemory 10mb\nrequirepass hunter2\nmasterauth hunter2\nuser ann on >hunter2\nhz 20\n");
    assert!(lab.exec("CONFIG GET hz").contains("20"));
    assert_clean(lab, "a redis.conf");
}

#[test]
fn a_replay_has_the_same_slow_log() {
    let mut lab = Lab::default();
    for line in [
        "CONFIG SET slowlog-log-slower-than 0",
        "AUTH default hunter2",
        "HELLO 3 AUTH a hunter2",
        "CONFIG SET requirepass hunter2",
    ] {
        lab.exec(line);
    }
    let mut replay = Lab::default();
    replay.load(&lab.script().saved());
    let log = lab.exec("SLOWLOG GET");
    assert!(log.contains("requirepass") && !log.contains(PASSWORD), "{log}");
    assert_eq!(replay.exec("SLOWLOG GET"), log);
}

#[test]
fn an_old_script_becomes_what_would_be_recorded_now() {
    for line in ANNOUNCED.iter().chain(UNANNOUNCED) {
        let mut lab = Lab::default();
        lab.exec(line);
        let words = |line: &str| cli::split(line.as_bytes());
        let recorded = lab.script().lines_from(0).next();
        assert!(!hide_in_script(line).contains(PASSWORD), "{line}");
        assert!(recorded.is_none_or(|recorded| words(&recorded) == words(&hide_in_script(line))), "{line}");
    }
}

#[test]
fn a_text_loses_its_passwords_and_nothing_else() {
    let others = [
        "AUTH \"hunter2",
        "SET a 1 # AUTH hunter2",
        "#requirepass hunter2",
        "echo \"AUTH hunter2\" | redis-cli",
        "1.5 [0 10.0.0.1:1] \"AUTH\" \"hunter2\"",
        "AUTH\u{a0}hunter2",
    ];
    for line in ANNOUNCED.iter().chain(&others) {
        assert!(!hide_in_text(&format!("PING\r\n{line}\r\n")).contains(PASSWORD), "{line}");
    }
    assert_eq!(hide_in_text("redis>  AUTH default pw  # log in\nOK"), "redis>  AUTH default **  # log in\nOK");
    assert_eq!(hide_in_text("redis-cli -u redis://a:b@h/2 GET k"), "redis-cli -u redis://***@h/2 GET k");

    let innocent = "# Let time pass, and the one-time password expires\nSET auth 1\nredis> HSET user password x\n\
                    $ redis-cli SET auth 2\nLAB FILL 5 PREFIX auth TTL 1s\nCONFIG SET maxmemory 1mb\nHELLO 2 SETNAME app\n";
    assert_eq!(hide_in_text(innocent), innocent);
}

#[test]
fn an_ordinary_mistake_stays_readable() {
    let script =
        "SET auth 1\nGTE otp:7\nmaxmemory 100mb\nCONFIG SET maxmemory-polcy allkeys-lru\nXADD s * a b\nACL WHOAMI";
    let mut lab = Lab::default();
    script.lines().for_each(|line| drop(lab.exec(line)));
    assert_eq!(lab.script().to_string(), script);
}
