//! Explaining what real servers printed, and their twins. `tests/trouble` has the recordings.

use keyspace_lab::Lab;
use keyspace_lab::diagnosis::{Diagnosis, diagnose, english, is_report};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::fs;

fn recording(name: &str) -> String {
    fs::read_to_string(format!("{}/tests/trouble/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap().replace('\r', "")
}

const TROUBLED: [&str; 11] = [
    "client-buffers.1",
    "client-buffers.2",
    "evicting.1",
    "evicting.2",
    "fragmentation.1",
    "mass-expiry.1",
    "no-limit.1",
    "nothing-to-evict.1",
    "replication-backlog.1",
    "slow-commands.1",
    "writes-refused.1",
];
const HEALTHY: [&str; 3] = ["healthy.1", "healthy.2", "healthy.3"];

fn id_of(name: &str) -> &str {
    name.split('.').next().unwrap()
}

/// The first INFO, the second, CONFIG GET and SLOWLOG GET, each with its prompt.
fn replies(name: &str) -> [String; 4] {
    let text = format!("\n{}", recording(name));
    let parts = text.split("\n$ ").filter(|part| part.lines().next().is_some_and(|line| line.contains("-cli")));
    parts.map(|part| format!("$ {part}\n")).collect::<Vec<_>>().try_into().unwrap()
}

fn explain(text: &str) -> Diagnosis {
    diagnose(text, &english()).unwrap()
}

fn ids(text: &str) -> Vec<&'static str> {
    explain(text).findings.iter().map(|finding| finding.rule.id).collect()
}

fn missing(text: &str) -> Vec<&'static str> {
    explain(text).missing.iter().map(|(command, _)| *command).collect()
}

fn with(info: &str, changes: &[(&str, &str)]) -> String {
    let changed = |line: &str| match changes.iter().find(|(field, _)| line.starts_with(&format!("{field}:"))) {
        Some((_, "")) => String::new(),
        Some((field, value)) => format!("{field}:{value}\n"),
        None => format!("{line}\n"),
    };
    info.lines().map(changed).collect()
}

fn piped(text: &str) -> String {
    let bare = |line: &str| {
        let item = line.rsplit(") ").next().unwrap().trim().trim_matches('"');
        if line.starts_with("(empty") { String::new() } else { item.to_owned() }
    };
    text.lines().filter(|line| !line.starts_with("$ ")).map(|line| bare(line) + "\n").collect()
}

#[test]
fn each_recording_gets_its_own_trouble_and_no_other() {
    for name in TROUBLED {
        assert_eq!(ids(&recording(name)), [id_of(name)], "{name}");
        let finding = &explain(&recording(name)).findings[0];
        assert!(finding.is_sure && !finding.evidence.is_empty(), "{name}");
        assert!(fs::exists(format!("static/lessons/{}.plan", finding.rule.lesson)).unwrap());
    }
    for name in HEALTHY {
        let diagnosis = explain(&recording(name));
        assert_eq!((diagnosis.verdict.text().as_str(), diagnosis.missing.len()), ("Nothing wrong here.", 0), "{name}");
    }
}

#[test]
fn the_form_of_the_paste_changes_no_finding() {
    let told = |text: &str| explain(text).findings.iter().map(|it| it.text.text()).collect::<Vec<_>>();
    for name in TROUBLED.into_iter().chain(HEALTHY) {
        let (text, [first, second, config, slow]) = (recording(name), replies(name));
        let forms = [
            piped(&text),
            piped(&text).replace("\n\n", "\n"),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
            text.replace("$ redis-cli ", "cache.example:6379> ").replace("$ valkey-cli ", "10.0.0.1:6379[2]> "),
            format!("Our cache:\n```\n{}\n```\nAny idea?", text.replace('\n', "\n    ")),
            [&*slow, &config, &second, &first].concat(),
            [&*first, &second, "$ redis-cli CONFIG GET '*'\n(error) ERR unknown command 'CONFIG'\n", &slow].concat(),
        ];
        for (index, form) in forms.iter().enumerate() {
            assert_eq!(told(form), told(&text), "{name} in form {index}");
            assert_eq!(missing(form), missing(&text), "{name} in form {index}");
            assert!(is_report(form), "{name} in form {index}");
        }
    }
}

#[test]
fn one_info_names_the_trouble_but_tells_no_total_as_now() {
    for name in TROUBLED {
        let [_, info, ..] = replies(name);
        assert_eq!(ids(&info).first(), Some(&id_of(name)), "{name}");
        assert!(missing(&info).contains(&"INFO ALL"));
        assert!(!explain(&info).markdown(&english()).contains("two INFOs"));
        assert_eq!(ids(&info.repeat(2)), ids(&info));
    }
    let finding = &explain(&replies("evicting.1")[1]).findings[0];
    assert!(!finding.is_sure && finding.text.text().contains("56,273 keys since it started"));
    assert!(explain(&recording("evicting.1")).findings[0].text.text().contains("8,309 keys were evicted"));
    for name in HEALTHY {
        assert_eq!(ids(&replies(name)[1]), [""; 0], "{name}");
    }
}

#[test]
fn counters_are_compared_only_within_one_life_of_one_server() {
    let [first, second, ..] = replies("evicting.1");
    let after = |changes: &[(&str, &str)]| first.clone() + &with(&second, changes);
    assert_eq!(ids(&after(&[("evicted_keys", "47964")])), [""; 0]);
    assert!(!explain(&after(&[("evicted_keys", "5"), ("total_commands_processed", "9")])).findings[0].is_sure);
    assert_eq!(ids(&after(&[("run_id", "abc"), ("uptime_in_seconds", "3"), ("evicted_keys", "0")])), ["restarted"]);
    let other = explain(&after(&[("run_id", "abc"), ("uptime_in_seconds", "900")]));
    assert!(other.sources[0].contains("another server") && !other.findings[0].is_sure);
}

#[test]
fn lookalikes_are_not_blamed() {
    let [_, info, ..] = replies("evicting.1");
    let replica_s_buffer = [("client_recent_max_output_buffer", "20000000"), ("connected_slaves", "1")];
    assert_eq!(ids(&with(&info, &replica_s_buffer)), ["evicting"]);
    assert_eq!(ids(&with(&info, &[("repl_backlog_size", "30000000")])), ["evicting"]);
    assert_eq!(ids(&with(&info, &[("role", "slave")])), [""; 0]);
    let logged = |command: &str, at_s: u64| format!("7\n{at_s}\n80000\n{command}\nmaxmemory\n1\n10.0.0.9:5000\n\n");
    let healthy = recording("healthy.2");
    assert_eq!(ids(&(healthy.clone() + &logged("GET", 1_798_675_890))), [""; 0]);
    assert_eq!(ids(&(healthy.clone() + &logged("KEYS", 1_700_000_000))), [""; 0]);
    assert_eq!(ids(&(healthy + &logged("SMEMBERS", 1_798_675_890))), ["slow-commands"]);
}

#[test]
fn other_stages_of_a_trouble_are_found() {
    let [first, second, ..] = replies("mass-expiry.1");
    let over =
        [("expired_stale_perc", "0.4"), ("expired_keys", "600000"), ("db0", "keys=60000,expires=60000,avg_ttl=9")];
    assert_eq!(ids(&(first + &with(&second, &over))), ["mass-expiry"]);
    let roomy = [("maxmemory", "34500000"), ("current_eviction_exceeded_time", "0"), ("errorstat_OOM", "")];
    assert_eq!(ids(&with(&replies("writes-refused.1")[1], &roomy)), ["nearly-full"]);
    let both = with(&replies("replication-backlog.1")[1], &[("mem_clients_normal", "15000000")]);
    assert_eq!(ids(&both), ["replication-backlog", "client-buffers"]);
}

#[test]
fn a_text_that_cannot_decide_says_so() {
    let capture = "OK\n1798675893.1 [0 10.0.0.9:5000] \"flushdb\"\n1798675893.2 [0 10.0.0.9:5000] \"KEYS\" \"*\"\n";
    assert_eq!(ids(capture), ["flushed", "slow-commands"]);
    for text in ["maxmemory 1gb\nmaxmemory-policy noeviction", &replies("evicting.1")[2], "used_memory:1000000"] {
        assert_eq!(explain(text).verdict.text(), "This is not enough to tell.");
        assert_eq!(missing(text)[0], "INFO ALL");
    }
    assert!(explain("Dear diary").verdict.text().contains("no INFO"));
    assert!(diagnose(&"x\n".repeat(50_001), &english()).is_err_and(|why| why.contains("50,000 lines")));
    assert!(diagnose("\u{fffd}\u{fffd}#\0 \0S\0", &english()).is_err_and(|why| why.contains("UTF-16")));
}

#[test]
fn what_can_be_run_is_no_report() {
    let listing = "redis> SET k v\nOK\nredis> INFO memory\nused_memory:1000000\nmaxmemory:0";
    let setting = "redis> CONFIG SET hz 20\nOK\nredis> CONFIG GET hz\n1) \"hz\"\n2) \"20\"";
    for text in [listing, setting, "SET k v\nSAVE\nGET k\nINFO", "SAVE\n\n100 GET k", "maxmemory 1gb\nhz 20", ""] {
        assert!(!is_report(text), "{text}");
    }
}

#[test]
fn no_password_host_or_key_is_repeated() {
    let conf = "requirepass hunter2\nmasterauth hunter2\nreplicaof db.internal 6379\nmaxmemory-policy hunter2\nhz 25\n";
    let capture = "1798675893.1 [0 10.0.0.9:5000] \"hunter2\"\n1798675893.2 [0 10.0.0.9:5000] \"KEYS\" \"session:*\"\n";
    let config = piped(&replies("evicting.1")[2]);
    let password = config.lines().skip_while(|&line| line != "requirepass").nth(1).unwrap();
    for name in TROUBLED {
        let diagnosis =
            explain(&[conf, &recording(name), capture, "$ redis-cli -h db.internal -a hunter2 INFO"].concat());
        let twin = diagnosis.twin(diagnosis.findings.first(), &english());
        let fixes: String = twin.fixes.iter().map(|fix| &*fix.lines).collect();
        let all = [diagnosis.markdown(&english()), twin.setup, twin.trouble, fixes].concat();
        for secret in [password, "hunter2", "db.internal", "10.0.0.9", "127.0.0.1", "session:", "visitors", "/etc"] {
            assert!(!all.contains(secret), "{name} repeats {secret}");
        }
    }
}

fn after(lines: &str) -> Lab {
    let mut lab = Lab::default();
    for line in lines.lines() {
        let reply = lab.exec(line);
        assert!(!reply.contains("(error)"), "{line}: {reply}");
    }
    lab
}

fn field(lab: &mut Lab, name: &str) -> f64 {
    let text = lab.exec("INFO ALL") + "\n" + &lab.exec("LAB STATS");
    let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    value.unwrap_or_else(|| panic!("no {name}")).trim().parse().unwrap()
}

/// How bad the trouble is, by the measure that showed it on the real server, and from where it counts as there.
fn symptom(id: &str, lab: &mut Lab) -> (f64, f64) {
    match id {
        "evicting" | "client-buffers" | "replication-backlog" => (field(lab, "evicted_keys"), 500.0),
        "nothing-to-evict" | "writes-refused" => (field(lab, "errors"), 500.0),
        "mass-expiry" => (field(lab, "expired_time_cap_reached_count"), 10.0),
        "slow-commands" => (field(lab, "latency_max_us"), 20_000.0),
        // Beyond the 10 MB that the process takes in any case.
        "fragmentation" => (field(lab, "used_memory_rss") - field(lab, "used_memory") - 10e6, 20e6),
        "no-limit" => {
            let before = field(lab, "used_memory");
            lab.exec("LAB ADVANCE 20s");
            (field(lab, "used_memory") - before, 1e6)
        }
        _ => panic!("no measure for {id}"),
    }
}

#[test]
fn each_twin_has_the_symptom_and_each_fix_removes_it() {
    for name in TROUBLED {
        let diagnosis = explain(&recording(name));
        let twin = diagnosis.twin(diagnosis.findings.first(), &english());
        let (ill, least) = symptom(id_of(name), &mut after(&format!("{}\n{}", twin.setup, twin.trouble)));
        assert!(ill >= least && !twin.fixes.is_empty(), "{name}: {ill}");
        for fix in &twin.fixes {
            let (left, _) = symptom(id_of(name), &mut after(&format!("{}\n{}", twin.setup, fix.lines)));
            assert!(left <= ill / 10.0, "{name} with {}: {left} of {ill}", fix.label);
        }
    }
}

#[test]
fn a_twin_has_the_version_settings_and_keys_of_its_server() {
    let text = recording("evicting.2") + "1) \"maxmemory-samples\"\n2) \"9\"\n";
    let diagnosis = explain(&text);
    let mut lab = after(&diagnosis.twin(diagnosis.findings.first(), &english()).setup);
    assert!(lab.exec("LAB VERSION").contains("valkey-9.1"));
    assert!(lab.exec("CONFIG GET maxmemory-policy").contains("allkeys-lfu"));
    assert!(lab.exec("CONFIG GET maxmemory-samples").contains("\"9\""));
    assert!(lab.exec("INFO keyspace").contains("keys=10000,expires=10000"));
    let key_bytes = (field(&mut lab, "used_memory") - field(&mut after("LAB VERSION valkey-9.1"), "used_memory")) / 1e4;
    let real = (25_163_176.0 - 927_192.0) / 46_542.0;
    assert!((key_bytes / real - 1.0).abs() < 0.1, "{key_bytes} bytes a key, for {real}");
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::default() })]

    #[test]
    fn odd_numbers_still_give_a_twin_that_can_be_set_up(
        name in prop::sample::select(&TROUBLED[..]),
        field in prop::sample::select(&["used_memory", "maxmemory", "evicted_keys", "mem_clients_normal", "expired_keys"][..]),
        number in prop::sample::select(&["0", "1", "NaN", "-5", "900000000000", "9000000000000000000"][..]),
        keys in prop::sample::select(&[0u64, 3, 900][..]),
        timed in prop::sample::select(&[0u64, 1, 5_000_000_000][..]),
    ) {
        let [first, second, _, slow] = replies(name);
        let db = format!("keys={keys},expires={timed},avg_ttl={timed}");
        let diagnosis = explain(&[first, with(&second, &[(field, number), ("db0", &db)]), slow].concat());
        let twin = diagnosis.twin(diagnosis.findings.first(), &english());
        after(&twin.setup);
        let all = [diagnosis.markdown(&english()), twin.setup, twin.trouble].concat();
        prop_assert!(!all.contains("NaN") && !all.contains(" inf"), "{all}");
    }
}
