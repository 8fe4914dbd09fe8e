//! `memory.json`: what keys cost, and how many fit under `maxmemory`.

use crate::bench::{Bench, list, measured, medians, real, text, value_of, whole};
use crate::table::{Figure, Row, Table, assert_agreement};
use keyspace_lab::engine::Reply;
use serde_json::{Value, json};
use std::sync::LazyLock;

const SETS_PER_MS: i64 = 10;

static DATA: LazyLock<Value> = LazyLock::new(|| measured("memory"));

pub static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
    let rows = |name: &str, replay: fn(&Value) -> Row| list(&DATA["results"][name]).iter().map(replay).collect();
    vec![
        Table {
            title: "MEMORY USAGE of a string",
            about: "Bytes, which must be equal. The test also covers encodings and five more key lengths, up to 256.",
            label: "Value",
            columns: &[("4-byte key", 0), ("7-byte key", 0), ("11-byte key", 0)],
            rows: rows("strings", string),
        },
        Table {
            title: "MEMORY USAGE of a collection",
            about: "With `SAMPLES 0`, once any rehash is over. Equal, except that a skiplist's random levels allow 5%.",
            label: "Collection",
            columns: &[("Bytes", 0)],
            rows: rows("collections", collection),
        },
        Table {
            title: "Growth of used_memory",
            about: "After writing that many keys with short names. Within 1%.",
            label: "Keys",
            columns: &[("Bytes", 0), ("Buckets", 0)],
            rows: rows("bulk", bulk),
        },
        Table {
            title: "Keys held at maxmemory",
            about: "At the first refusal, and after half as many writes again with eviction on. Within 1%.",
            label: "Room above an empty server",
            columns: &[("noeviction", 0), ("allkeys-lru", 0)],
            rows: rows("at_maxmemory", at_maxmemory),
        },
    ]
});

fn usage(bench: &mut Bench, key: &str, row: &Value) -> f64 {
    assert_eq!(bench.run(&format!("OBJECT ENCODING {key}")), Reply::bulk(text(&row["encoding"])), "{row}");
    bench.number(&format!("MEMORY USAGE {key} SAMPLES 0"))
}

fn string(row: &Value) -> Row {
    let (value, label) = match row["int_value"].as_str() {
        Some(number) => (number.to_owned(), format!("the integer {number}")),
        None => (value_of(&row["value_length"]), format!("length {}", row["value_length"])),
    };
    let simulated = medians(|mut bench| {
        let keys = list(&DATA["params"]["key_lengths"]).iter().map(|length| "k".repeat(whole(length) as usize));
        keys.map(|key| {
            bench.run(&format!("SET {key} {value}"));
            usage(&mut bench, &key, row)
        })
        .collect()
    });
    let pairs = list(&row["usage"]).iter().zip(simulated);
    Row { label, figures: pairs.map(|(bytes, simulated)| Figure::within(0.0, real(bytes), simulated)).collect() }
}

fn collection(row: &Value) -> Row {
    let (kind, elements, bytes) = (text(&row["kind"]), whole(&row["elements"]), whole(&row["element_bytes"]));
    let write_and_read = |i: i64| {
        let element = format!("e{i:0width$}", width = (bytes - 1).max(0) as usize);
        match kind {
            "hash" => (format!("HSET c f{i:07} {element}"), format!("HGET c f{i:07}")),
            "list" => (format!("RPUSH c {element}"), format!("LINDEX c {i}")),
            "set" => (format!("SADD c {element}"), format!("SISMEMBER c {element}")),
            "intset" => (format!("SADD c {i}"), format!("SISMEMBER c {i}")),
            _ => (format!("ZADD c {i} {element}"), format!("ZSCORE c {element}")),
        }
    };
    let simulated = medians(|mut bench| {
        (0..elements).for_each(|i| _ = bench.run(&write_and_read(i).0));
        let at_once = usage(&mut bench, "c", row);
        (0..2 * elements).for_each(|i| _ = bench.run(&write_and_read(i % elements).1));
        vec![usage(&mut bench, "c", row), at_once]
    });
    let percent = if row["encoding"] == "skiplist" { 5.0 } else { 0.0 };
    let mut figures = vec![Figure::within_percent(percent, real(&row["usage_settled"]), simulated[0])];
    if row["usage"] == row["usage_settled"] {
        figures.push(Figure::within_percent(percent, real(&row["usage"]), simulated[1]));
    }
    let what = if kind == "intset" {
        format!("set, {elements} × integer")
    } else {
        format!("{kind}, {elements} × {bytes} B")
    };
    Row { label: format!("{what} ({})", text(&row["encoding"])), figures }
}

/// FILL's options for a row's keys, and the same in words. The names are in the size class of the recorded ones.
fn written(row: &Value) -> (String, String) {
    let (ttl, words) = if row["ttl"] == true { ("TTL 1d", ", TTL") } else { ("", "") };
    (format!("PREFIX key:000 SIZE {} {ttl}", row["value_bytes"]), format!("{} B values{words}", row["value_bytes"]))
}

fn bulk(row: &Value) -> Row {
    let (options, words) = written(row);
    let simulated = medians(|mut bench| {
        let before = bench.used_memory();
        bench.run(&format!("LAB FILL {} {options}", row["keys"]));
        bench.settle();
        let db = bench.0.world().db();
        vec![(bench.used_memory() - before) as f64, (db.main().slots() + db.expires().slots()).into()]
    });
    let figures = vec![
        Figure::within_percent(1.0, real(&row["delta"]), simulated[0]),
        Figure::within(0.0, list(&row["table_sizes"]).iter().map(real).sum(), simulated[1]),
    ];
    Row { label: format!("{}, {words}", row["keys"]), figures }
}

fn at_maxmemory(row: &Value) -> Row {
    let ((options, words), headroom) = (written(row), whole(&row["headroom_bytes"]) as u64);
    let held = |policy: &str| {
        let simulated = medians(|mut bench| {
            bench.run(&format!("CONFIG SET maxmemory-policy {policy} maxmemory {}", bench.used_memory() + headroom));
            let writes = whole(&row["writes"]);
            let reply = bench.attempt(&format!("LAB FILL {writes} {options} OVER {}ms", writes / SETS_PER_MS));
            assert_eq!(reply.error().is_some(), policy == "noeviction");
            vec![bench.number("DBSIZE")]
        });
        Figure::within_percent(1.0, real(&row[policy]), simulated[0])
    };
    Row { label: format!("{} MiB, {words}", headroom >> 20), figures: vec![held("noeviction"), held("allkeys-lru")] }
}

#[test]
fn sizes_and_capacities_match() {
    assert_agreement(&TABLES);
}

#[test]
fn an_empty_server_and_the_encoding_thresholds_match() {
    let mut bench = Bench(keyspace_lab::Lab::default());
    assert_eq!(bench.used_memory() as f64, real(&DATA["results"]["empty_server"]["used_memory"]));
    for (name, value) in DATA["results"]["encoding_thresholds"].as_object().unwrap() {
        assert_eq!(bench.run(&format!("CONFIG GET {name}")), Reply::bulks([name.as_str().into(), whole(value).into()]));
    }
}

#[test]
fn control_values_one_size_class_bigger_miss() {
    for (name, replay) in [("bulk", bulk as fn(&Value) -> Row), ("at_maxmemory", at_maxmemory)] {
        let mut row = DATA["results"][name][0].clone();
        row["value_bytes"] = json!(whole(&row["value_bytes"]) + 8);
        assert!(!replay(&row).agrees());
    }
}
