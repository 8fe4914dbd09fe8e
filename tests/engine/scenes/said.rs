//! The page retells the lab's own errors and reports in Korean, and leaves Redis's alone.

use super::{ENGLISH, KOREAN};
use crate::harness::lab_after;
use keyspace_lab::engine::Error;
use keyspace_lab::engine::basics::limits::Limit;
use keyspace_lab::lab::command::COMMANDS;
use std::fs;

/// Words of the English messages that no command, option or name in these tests has.
const ENGLISH_WORDS: &str = "a an the of or and is not on in to line lines expected Usage: Skipped, Used: Loaded more";

fn korean(english: &str) -> String {
    assert_eq!(ENGLISH.retell(english), english);
    let told = KOREAN.retell(english);
    for line in told.lines() {
        // A usage is syntax, and a problem's own text may be Redis's error.
        let words = line.split("사용법: ").next().unwrap().split("의 문제: ").next().unwrap();
        let is_english = |word| ENGLISH_WORDS.split(' ').any(|known| known == word);
        assert!(line.contains("의 문제: ") || !words.split(' ').any(is_english), "{english}\n{told}");
    }
    assert_ne!(told, english);
    told
}

#[test]
fn every_limit_is_retold() {
    for &limit in Limit::ALL {
        korean(&Error::from(limit).to_string());
        korean(&Error::stopped_at(limit).to_string());
    }
}

#[test]
fn a_bad_value_for_any_option_of_any_lab_command_is_retold() {
    let mut retold = 0;
    for command in COMMANDS {
        let options = command.hint.split(|letter: char| !letter.is_ascii_uppercase()).filter(|word| !word.is_empty());
        for option in options.chain([""]) {
            for (first, value) in [("", ""), ("", "?!"), ("1", ""), ("1", "?!"), ("1", "0")] {
                let reply = lab_after("").exec(&format!("LAB {} {first} {option} {value}", command.name));
                if reply.starts_with("(error) ERR expected") {
                    korean(&reply);
                    retold += 1;
                }
            }
        }
    }
    assert!(retold > 200, "only {retold} lines were refused");
}

#[test]
fn reports_on_the_sample_files_are_retold() {
    for name in ["blog-console-paste.txt", "monitor.log", "redis.conf", "saved-v1.txt", "warm-cache.log"] {
        let text = fs::read_to_string(format!("{}/tests/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        korean(&lab_after("SET a 1").load(&text).to_string());
    }
    korean(&lab_after("").load("hello there\nworld").to_string());
}

#[test]
fn the_users_words_and_rediss_errors_stay_as_they_are() {
    let mut lab = lab_after("SET k v");
    assert!(korean(&lab.exec("LAB ADVANCE {wanted}")).starts_with("(error) ERR '{wanted}' 자리에는 250ms, "));
    assert_eq!(
        KOREAN.retell(&lab.load("SET a 1\nGET a\nSET \"b").to_string()).lines().last(),
        Some("3번째 줄(SET \"b)의 문제: 따옴표가 닫히지 않았거나 단어 중간에서 닫혔습니다")
    );
    for line in ["INCR k", "GET", "NOPE", "SET k v EX 0", "LPUSH k v", "CONFIG SET hz x"] {
        let reply = lab.exec(line);
        assert!(reply.starts_with("(error)"));
        assert_eq!(KOREAN.retell(&reply), reply);
    }
}
