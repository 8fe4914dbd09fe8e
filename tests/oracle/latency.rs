//! SLOWLOG's and LATENCY's replies, apart from the times, which are the host's. And the buffer limits' setting.

use crate::redis::{Frame, Redis, is_installed, words};
use crate::sides::{Model, Side};

/// Without numbers and addresses.
fn shape(frame: Frame) -> Frame {
    match frame {
        Frame::Array(items) => Frame::Array(items.into_iter().map(shape).collect()),
        Frame::Integer(_) => Frame::Integer(0),
        Frame::Bulk(bytes) if bytes.starts_with(b"127.0.0.1:") => Frame::Nil,
        other => other,
    }
}

fn compare(lines: &str) {
    let (redis, mut model) = (Redis::start(), Model::new(1_800_000_000_000));
    let mut connection = redis.connect();
    for line in lines.split("; ") {
        model.send(0, &[words(line)]);
        let (ours, real) = (model.read(0).unwrap(), connection.ask(words(line)));
        match real {
            Frame::Array(_) => assert_eq!(shape(ours), shape(real), "{line}"),
            _ => assert_eq!(ours, real, "{line}"),
        }
    }
}

#[test]
fn the_slow_log_has_the_entries_of_redis() {
    if is_installed("the check of SLOWLOG") {
        let (long, keys) = ("x".repeat(129), |count| " k".repeat(count));
        compare(&format!(
            "config set slowlog-log-slower-than 0; slowlog reset; client setname me; set {long} {}; del{}; del{}; \
             auth a b; get; multi; incr n; exec; slowlog len; slowlog get; slowlog get -1; slowlog get 2; \
             config set slowlog-max-len 3; slowlog len; config set slowlog-log-slower-than -1; slowlog get",
            &long[1..],
            keys(31),
            keys(32),
        ));
    }
}

#[test]
fn buffer_limits_are_read_and_refused_as_in_redis() {
    if !is_installed("the check of client-output-buffer-limit") {
        return;
    }
    let (redis, mut model) = (Redis::start(), Model::new(1_800_000_000_000));
    let mut connection = redis.connect();
    let values = "|pubsub 1 2|master 1 2 3|pubsub x 2 3|pubsub 1 2 -3|pubsub  1 2 3|PUBSUB 1mb 2k 3 replica 1 2 3|pubsub 5 5 5 x 1 1 1";
    for value in values.split('|') {
        let set = [words("config set client-output-buffer-limit"), vec![value.into()]].concat();
        for request in [set, words("config get client-output-buffer-limit")] {
            model.send(0, std::slice::from_ref(&request));
            assert_eq!(model.read(0), Some(connection.ask(request)), "{value}");
        }
    }
}

#[test]
fn the_latency_monitor_has_the_rows_of_redis() {
    if is_installed("the check of LATENCY") {
        compare(
            "latency latest; config set latency-monitor-threshold 400; debug sleep 0.4; \
             config set latency-monitor-threshold 0; latency latest; latency history command; \
             latency history COMMAND; latency reset other; latency reset COMMAND command; latency latest",
        );
    }
}
