//! Scripts: what no real server can be asked, because it is about this clock, these limits or this console.

use crate::dialogue::{assert_replays, continue_with, converse, info};
use crate::harness::{integer, lab_after};
use keyspace_lab::Lab;
use keyspace_lab::engine::basics::limits::Limit;
use keyspace_lab::lab::cli;
use keyspace_lab::lab::import::is_open_script;

fn eval(lab: &mut Lab, script: &str) -> String {
    lab.exec(&format!("EVAL {} 0", cli::word(script.as_bytes())))
}

#[test]
fn a_runaway_script_is_stopped_and_the_server_lives_on() {
    let big = "local s = ('x'):rep(4e6)";
    let runaways = [
        ("while true do end".to_owned(), Limit::ScriptSteps),
        ("while true do pcall(function() while true do end end) end".into(), Limit::ScriptSteps),
        ("local function f() xpcall(f, f) f() end f()".into(), Limit::ScriptSteps),
        (
            "while true do coroutine.resume(coroutine.create(function() while true do end end)) end".into(),
            Limit::ScriptSteps,
        ),
        ("coroutine.wrap(function() while true do end end)()".into(), Limit::ScriptSteps),
        ("while true do redis.pcall('GET', 'k') end".into(), Limit::ScriptSteps),
        ("return ('a'):rep(1e4):find('.-.-.-.-b')".into(), Limit::ScriptSteps),
        ("table.insert({}, -2e9, 1)".into(), Limit::ScriptSteps),
        ("local t = {} for i = 1, 99 do t = {t, t} end return t".into(), Limit::ScriptSteps),
        ("local t = {} for i = 1, 99 do t = {t, t} end return cjson.encode(t)".into(), Limit::ScriptSteps),
        (format!("{big} while true do local longer = s .. 'y' end"), Limit::ScriptSteps),
        (format!("{big} return s:sub(1, 9999):gsub('.', {{x = s}})"), Limit::ScriptSteps),
        ("local s = 'x' while true do s = s .. s end".into(), Limit::ScriptMemory),
        ("local t = {} while true do t[#t + 1] = {} end".into(), Limit::ScriptMemory),
        ("return pcall(string.rep, 'x', 2e9)".into(), Limit::ScriptMemory),
        (format!("{big} return s{}", " .. s".repeat(150)), Limit::ScriptMemory),
        (format!("{big} local t = {{}} for i = 1, 999 do t[i] = s end return table.concat(t)"), Limit::ScriptMemory),
        (format!("return 1{}", " + f(1, 2)".repeat(100_000)), Limit::ScriptChain),
    ];
    let mut lab = lab_after("SET k v");
    for (script, limit) in runaways {
        let reply = eval(&mut lab, &script);
        assert!(reply.starts_with("(error)") && reply.contains(&limit.to_string()), "{script:.80}: {reply:.200}");
        assert_eq!(lab.exec("GET k"), "\"v\"");
    }
    assert!(eval(&mut lab, "local t = {} t[1] = t return t").contains("reached lua stack limit"));
    assert!(eval(&mut lab, &format!("return {}1", "(".repeat(400))).contains("too many syntax levels"));
}

#[test]
fn ordinary_heavy_work_is_within_the_limits() {
    let mut lab = lab_after("LAB FILL 50000");
    let walk = "local s, n = ('ab '):rep(1e5), 0 for i = 1, #s do n = n + s:byte(i) end for word in s:gmatch('%a+') do n = n + 1 end return n";
    assert_eq!(eval(&mut lab, walk), "(integer) 22800000");
    let many_lines =
        "local n = 0\n".to_owned() + &"n = n + tonumber('1') redis.call('PING')\n".repeat(2000) + "return n";
    assert_eq!(eval(&mut lab, &many_lines), "(integer) 2000");
    eval(&mut lab, "for _, key in ipairs(redis.call('KEYS', '*')) do redis.call('DEL', key) end");
    assert_eq!(integer(&mut lab, "DBSIZE"), 0);
}

#[test]
fn a_slow_script_keeps_the_thread_and_shows_in_the_slow_log() {
    let mut lab = Lab::default();
    eval(&mut lab, "for i = 1, 10000000 do end");
    assert_eq!((lab.world().server().free_at_us() - lab.world().now_us()) / 1000, 46);
    assert_eq!(integer(&mut lab, "SLOWLOG LEN"), 1);
}

#[test]
fn replicas_get_the_effects_and_a_restart_forgets_the_scripts() {
    converse(
        "LAB REPLICA copy; EVAL \"redis.call('SET', 'n', math.random(1e6), 'EX', 9) redis.set_repl(redis.REPL_NONE) \
            redis.call('SET', 'own', 1)\" 0;
         SET later 1; LAB NODE copy; MGET n own later => 1) \"396465\" 2) (nil) 3) \"1\"; TTL n => (integer) 9;
         EVAL \"return redis.call('GET', 'n')\" 0 => \"396465\";
         EVAL \"#!lua\\nreturn 1\" 0 => (error) READONLY You can't write against a read only replica.",
    );
    let mut lab = converse("SCRIPT LOAD \"return 1\"; LAB RESTART");
    assert_eq!(info(&mut lab, "number_of_cached_scripts"), "0");
}

#[test]
fn stored_scripts_push_keys_out_and_why_says_so() {
    let mut lab = lab_after("CONFIG SET maxmemory-policy allkeys-lru; SET first v; LAB FILL 99; LAB FIT 100");
    (0..400).for_each(|number| drop(eval(&mut lab, &format!("return {number}"))));
    assert!(lab.exec("LAB WHY first").contains("stored Lua scripts"), "{}", lab.exec("LAB WHY first"));
    assert_replays(&lab);
}

#[test]
fn a_monitor_hears_the_script_and_then_its_calls() {
    let mut lab = converse("MONITOR");
    let heard = eval(&mut lab, "redis.call('DEL', 'k')");
    let heard: Vec<_> = heard.lines().skip(1).map(|line| line.split_once(" [0 ").unwrap().1).collect();
    assert_eq!(heard, ["127.0.0.1:49153] \"EVAL\" \"redis.call('DEL', 'k')\" \"0\"", "lua] \"DEL\" \"k\""]);
}

#[test]
fn a_loaded_script_may_run_over_several_lines() {
    let script =
        "EVAL \"\n  -- it's a comment\n  local n = # KEYS\n\n  return redis.call('INCRBY', KEYS[1], n)\n\" 1 count";
    let texts = [
        format!("{script}  # One more.\nGET count"),
        format!("\u{feff}{script}\nGET count").replace('\n', "\r\n"),
        format!("127.0.0.1:6379> {script}\n(integer) 1"),
        format!("$ redis-cli {script}\n"),
        format!("Some words.\n\n```redis\n{script}\n```\n"),
    ];
    for text in texts {
        let mut lab = Lab::default();
        let report = lab.load(&text).to_string();
        assert_eq!(lab.exec("GET count"), "\"1\"", "{text}\n{report}");
        assert_replays(&lab);
    }
    assert_eq!(
        ["EVAL 'a", "script load \"a\\\"", "EVAL 'a' 0", "SET k \"a"].map(is_open_script),
        [true, true, false, false]
    );
}

#[test]
fn a_quote_left_open_by_mistake_swallows_no_later_line() {
    let mut lab = Lab::default();
    assert!(lab.load("EVAL \"return 1 0\nSET a 1\nSET b \"two words\"").to_string().contains("a quote is left open"));
    continue_with(&mut lab, "DBSIZE => (integer) 2");
}

#[test]
fn only_valkey_reads_the_name_of_the_engine_in_any_case() {
    let refused = "(error) ERR Unexpected engine in script shebang: #!LUA";
    for (version, reply) in [("redis-7.2", refused), ("redis-8.8", refused), ("valkey-9.1", "(integer) 1")] {
        assert_eq!(lab_after(&format!("LAB VERSION {version}")).exec("EVAL \"#!LUA\\nreturn 1\" 0"), reply);
    }
}
