//! `buffers.json`: memory outside the keys, and the keys that it evicts.

use crate::bench::{Bench, list, measured, medians, real, text, value_of, whole};
use crate::table::{Figure, Row, Table, assert_agreement};
use keyspace_lab::engine::{Error, Reply};
use serde_json::{Value, json};
use std::sync::LazyLock;

static DATA: LazyLock<Value> = LazyLock::new(|| measured("buffers"));

pub static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
    let rows = |name: &str, replay: fn(&Value) -> Row| list(&DATA["results"][name]).iter().map(replay).collect();
    vec![
        Table {
            title: "A subscriber that never reads",
            about: "10,000 keys of 1,000 bytes under `allkeys-lru`, with 4 MB free. In these tables, evicted keys are \
                    within 50 or 2%, and bytes within 64 kB or 2%.",
            label: "Messages",
            columns: &[("Evicted keys", 0), ("used_memory", 0), ("omem", 0)],
            rows: rows("subscriber", subscriber),
        },
        Table {
            title: "The same, with maxmemory-clients",
            about: "The number of evicted clients must be equal.",
            label: "Messages",
            columns: &[("Evicted keys", 0), ("used_memory", 0), ("omem", 0), ("Evicted clients", 0)],
            rows: rows("client_limit", subscriber),
        },
        Table {
            title: "A pipeline whose replies are never read",
            about: "The same keys, read by one client.",
            label: "GETs",
            columns: &[("Evicted keys", 0), ("used_memory", 0), ("omem", 0)],
            rows: rows("pipeline", pipeline),
        },
        Table {
            title: "The replication backlog",
            about: "The same keys, one of which is overwritten again and again.",
            label: "Writes",
            columns: &[("Evicted keys", 0), ("used_memory", 0), ("Not counted", 0)],
            rows: rows("backlog", backlog),
        },
        Table {
            title: "The largest SET that noeviction accepts",
            about: "Within 1%.",
            label: "Free bytes",
            columns: &[("Value's bytes", 0)],
            rows: rows("largest_set", largest_set),
        },
        Table {
            title: "One SET on a full server",
            about: "Within 2 keys.",
            label: "Value's bytes",
            columns: &[("Evicted keys", 0), ("Of those, before it ran", 0)],
            rows: rows("set_at_limit", set_at_limit),
        },
    ]
});

/// The recorded figures of these names beside the simulated ones, each with its kind's tolerance.
fn compare(row: &Value, names: &str, experiment: impl Fn(&mut Bench) -> String) -> Vec<Figure> {
    let simulated = medians(|mut bench| {
        let report = experiment(&mut bench);
        names.split(' ').map(|name| field(&report, name)).collect()
    });
    let figure = |(name, simulated): (&str, f64)| {
        let real = real(&row[name]);
        let tolerance = match name {
            "evicted_clients" => 0.0,
            "largest_value" => real / 100.0,
            "evicted_keys" | "evicted_before_set" if row.get("set_bytes").is_some() => 2.0,
            "evicted_keys" | "keys_left" | "keyspace_misses" | "published_while_connected" => (real / 50.0).max(50.0),
            // The blocks that 64 kB fills.
            "oll" => (real / 50.0).max(3.0),
            _ => (real.abs() / 50.0).max(64_000.0),
        };
        Figure::within(tolerance, real, simulated)
    };
    names.split(' ').zip(simulated).map(figure).collect()
}

/// The first `name:value` or `name=value`.
fn field(report: &str, name: &str) -> f64 {
    let value = report.split_whitespace().find_map(|pair| pair.strip_prefix(name)?.strip_prefix([':', '=']));
    value.expect(name).parse().unwrap()
}

fn write_keys(bench: &mut Bench, row: &Value) {
    bench.run("CONFIG SET maxmemory-eviction-tenacity 100");
    // These names are in the size class of the recorded ones.
    bench.run(&format!("LAB FILL {} PREFIX key:000 SIZE {}", row["keys"], row["value_bytes"]));
    bench.settle();
}

fn set_limit(bench: &mut Bench, row: &Value, policy: &str) {
    let limit = bench.used_memory() + real(&row["free_bytes"]) as u64;
    bench.run(&format!("CONFIG SET maxmemory-policy {policy} maxmemory {limit}"));
}

/// Leaves the console on `slow`, which reads only what the recorded kernel took.
fn open_slow_client(bench: &mut Bench, row: &Value, first_line: &str) {
    bench.run("LAB CLIENT slow RESP");
    bench.run(first_line);
    bench.run(&format!("LAB STALL slow AFTER {}", real(&row["kernel_bytes"])));
}

/// INFO, the keys that are left, and the slow client's line of CLIENT LIST, whose figures are 0 once it is gone.
fn report(bench: &mut Bench) -> String {
    bench.run("LAB CLIENT console");
    bench.run("LAB ADVANCE 300ms");
    let slow = bench.0.world().client_named("slow").unwrap_or(0);
    let (info, client) = (bench.0.exec("INFO"), bench.0.exec(&format!("CLIENT LIST ID {slow}")));
    format!("{info} keys_left:{} {client} omem=0 oll=0", bench.number("DBSIZE"))
}

fn subscriber(row: &Value) -> Row {
    let bound = row["maxmemory_clients"].as_str();
    let names =
        "evicted_keys used_memory omem evicted_clients mem_clients_normal keys_left oll published_while_connected";
    let figures = compare(row, names, |bench| {
        write_keys(bench, row);
        open_slow_client(bench, row, "SUBSCRIBE ch");
        bench.run("LAB CLIENT console");
        set_limit(bench, row, "allkeys-lru");
        bench.run(&format!("CONFIG SET maxmemory-clients {}", bound.unwrap_or("0")));
        let replies =
            bench.0.perform(&format!("{} PUBLISH ch {}", row["messages"], value_of(&row["message_bytes"]))).replies;
        assert_eq!(replies[0].0, Reply::Integer(1));
        format!("published_while_connected:{} {}", replies[0].1, report(bench))
    });
    let bound = bound.map_or(String::new(), |bound| format!(", bound of {bound}"));
    Row { label: format!("{} × {} B{bound}", row["messages"], row["message_bytes"]), figures }
}

fn pipeline(row: &Value) -> Row {
    let figures =
        compare(row, "evicted_keys used_memory omem mem_clients_normal keys_left oll keyspace_misses", |bench| {
            write_keys(bench, row);
            set_limit(bench, row, "allkeys-lru");
            bench.run("LAB ADVANCE 2100ms");
            open_slow_client(bench, row, "PING");
            for i in 0..whole(&row["gets"]) {
                bench.run(&format!("GET key:000{}", i % whole(&row["distinct_keys"])));
            }
            report(bench)
        });
    Row { label: format!("{}, of {} keys", row["gets"], row["distinct_keys"]), figures }
}

fn backlog(row: &Value) -> Row {
    let names = "evicted_keys used_memory mem_not_counted_for_evict mem_replication_backlog mem_clients_slaves \
                 mem_total_replication_buffers keys_left stream_bytes";
    let figures = compare(row, names, |bench| {
        write_keys(bench, row);
        bench.run(&format!("CONFIG SET repl-backlog-size {}", row["repl_backlog_size"]));
        bench.run("LAB REPLICA copy");
        set_limit(bench, row, "allkeys-lru");
        let (write, mut left) =
            (format!("SET key:0000000 {}", value_of(&row["value_bytes"])), whole(&row["overwrites"]));
        let offset = |bench: &Bench| bench.0.world().server().role.own.offset;
        if row["replica"] == "stalled" {
            while (offset(bench) as f64) < real(&row["kernel_bytes"]) {
                bench.run(&write);
                left -= 1;
            }
            bench.run("LAB REPLICA copy LAG 1h");
        }
        bench.run(&format!("{left} {write}"));
        format!("stream_bytes:{} {}", offset(bench), report(bench))
    });
    let mib = whole(&row["repl_backlog_size"]) >> 20;
    Row { label: format!("{}, {mib} MiB backlog, replica {}", row["overwrites"], text(&row["replica"])), figures }
}

fn largest_set(row: &Value) -> Row {
    let figures = compare(row, "largest_value", |bench| {
        write_keys(bench, row);
        set_limit(bench, row, "noeviction");
        let (mut accepted, mut refused) = (0, whole(&row["free_bytes"]) + 1);
        while refused - accepted > 1 {
            let size = accepted.midpoint(refused);
            let reply = Bench(bench.0.clone()).attempt(&format!("LAB FILL 1 PREFIX big SIZE {size}"));
            let is_oom = |error: &Error| error.to_string().starts_with("OOM");
            *(if reply.error().is_some_and(is_oom) { &mut refused } else { &mut accepted }) = size;
        }
        format!("largest_value:{accepted}")
    });
    Row { label: row["free_bytes"].to_string(), figures }
}

fn set_at_limit(row: &Value) -> Row {
    let figures = compare(row, "evicted_keys evicted_before_set used_after_close", |bench| {
        write_keys(bench, row);
        set_limit(bench, row, "allkeys-lru");
        bench.run(&format!("SET big {}", value_of(&row["set_bytes"])));
        let before_set = bench.0.world().server().stats().evicted_keys;
        let report = report(bench);
        let excess = field(&report, "used_memory") - field(&report, "maxmemory");
        format!("evicted_before_set:{before_set} used_after_close:{excess} {report}")
    });
    Row { label: row["set_bytes"].to_string(), figures }
}

#[test]
fn memory_outside_the_keys_evicts_as_many() {
    assert_agreement(&TABLES);
}

#[test]
fn control_messages_a_tenth_longer_miss() {
    let mut row = DATA["results"]["subscriber"][1].clone();
    row["message_bytes"] = json!(whole(&row["message_bytes"]) * 11 / 10);
    assert!(!subscriber(&row).agrees());
}
