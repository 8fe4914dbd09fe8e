//! An incident is fixed only if the original data survives and the real load is served.

use crate::learner::Learner;
use keyspace_lab::course::Word;

const LOGGER: &str = "LAB TRAFFIC logger RATE 1 PATTERN fresh PREFIX log:apr:new: OP set SIZE 1000";
const CLEAN_UP: &str =
    "LAB EACH log:jan:* PIPELINE 100 DO UNLINK {key} ; LAB EACH log:feb:* PIPELINE 100 DO UNLINK {key}";
const EXPIRE: &str = "LAB EACH log:* NOTTL PIPELINE 100 DO EXPIRE {key} 2592000";

/// The goals that these lines miss. No mark that is missed may show a negative number.
fn missed(learner: &mut Learner, lines: &str) -> Vec<String> {
    learner.replay(&lines.split(" ; ").map(str::to_owned).collect::<Vec<_>>());
    assert_eq!(learner.play.problems, [], "{lines}");
    let marks =
        learner.play.lesson.all(Word::Goal).zip(learner.play.marks.as_ref().unwrap()).filter(|(_, mark)| !mark.holds);
    let marks: Vec<_> = marks.collect();
    assert!(
        marks.iter().filter_map(|(_, mark)| mark.measured.as_ref()?.number()).all(|number| number >= 0.0),
        "{lines}"
    );
    marks.iter().map(|(goal, _)| goal.name().to_owned()).collect()
}

#[test]
fn the_best_sellers_must_survive_within_the_limit() {
    let learner = &mut Learner::of("cold-counters");
    assert_eq!(missed(learner, "CONFIG SET maxmemory 0"), ["memory"]);
    assert_eq!(
        learner.play.marks.as_ref().unwrap().last().unwrap().measured,
        None,
        "0 beside a cross would make no sense"
    );
    for size in [1, 100] {
        let refill =
            format!("FLUSHALL ; LAB FILL 100 PREFIX product: SIZE {size} ; CONFIG SET maxmemory-policy allkeys-lfu");
        assert!(missed(learner, &refill).contains(&"products".to_owned()), "{size}");
    }
}

#[test]
fn the_logins_must_keep_coming_and_ask_for_their_real_lifetime() {
    let learner = &mut Learner::of("vanishing-logins");
    let server = |name, rest| format!("LAB TRAFFIC web-{name} RATE 2 PATTERN fresh PREFIX login:{name}: OP set {rest}");
    let no_traffic = "LAB FILL 120 PREFIX login:a: TTL 32m ; LAB FILL 120 PREFIX login:b: TTL 32m";
    assert_eq!(missed(learner, no_traffic), ["served", "lifetime-a", "lifetime-b"]);
    assert_eq!(
        missed(learner, &[server("a", "TTL 30m"), server("b", "TTL 150m SKEW -2h")].join(" ; ")),
        ["lifetime-b"]
    );
    assert_eq!(missed(learner, &[server("a", "TTL 30m"), server("b", "TTL 30m SKEW -1s")].join(" ; ")), [""; 0]);
}

#[test]
fn the_shop_must_keep_its_data_and_its_logger_must_be_mended() {
    let learner = &mut Learner::of("four-am-batch");
    let fix = format!("{LOGGER} TTL 30d ; {CLEAN_UP} ; {EXPIRE} ; LAB ADVANCE 1m");
    assert_eq!(missed(learner, &fix), [""; 0]);
    assert_eq!(missed(learner, &format!("CONFIG SET maxmemory 0 ; {fix}")), ["limit"]);
    assert_eq!(missed(learner, &format!("{CLEAN_UP} ; {LOGGER} ; LAB ADVANCE 1m ; {EXPIRE}")), ["forever"]);
    assert_eq!(missed(learner, &format!("{CLEAN_UP} ; {LOGGER} UPTO 50 ; LAB ADVANCE 1m ; {EXPIRE}")), ["logging"]);
    for (small, large) in [(1, 1), (200, 1000)] {
        let orders =
            format!("LAB FILL 300 PREFIX order: SIZE {small} ; LAB FILL 300 PREFIX login: SIZE {small} TTL 8h");
        let refill =
            format!("FLUSHALL ; {orders} ; LAB FILL 750 PREFIX log:apr: SIZE {large} TTL 30d ; {LOGGER} TTL 30d");
        assert_eq!(missed(learner, &refill), ["orders", "logins", "recent"]);
    }
}
