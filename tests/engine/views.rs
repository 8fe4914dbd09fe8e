//! The pictures of a table that the figures draw.

use crate::harness::lab_after;
use keyspace_lab::Lab;
use keyspace_lab::engine::observe::inspect::{Cell, Detail, Order, TableView};

fn view(lab: &Lab, order: Order) -> TableView {
    let db = lab.world().db();
    TableView::of(db, db.main(), order, lab.now_ms())
}

#[test]
fn a_small_table_shows_every_key_in_its_bucket_in_both_arrays() {
    let lab = lab_after("LAB FILL 70; SET dead v PXAT 1");
    let view = view(&lab, Order::Index);
    assert_eq!((view.arrays.len(), view.entries, view.dead_keys), (2, 71, 1));
    let dict = lab.world().db().main();
    for id in dict.ids() {
        let bucket = dict.bucket_of(id).unwrap();
        let array = &view.arrays[bucket.array];
        let Detail::Chains(chains) = &array.detail else { panic!("chains") };
        assert!(chains[array.place_of(bucket.index)].iter().any(|key| key.id == id));
    }
}

#[test]
fn a_big_table_is_a_map_with_the_right_shares() {
    let lines = "LAB FILL 30000; LAB FILL 20000 PREFIX a TTL 1h; LAB FILL 10000 PREFIX d TTL 1ms; LAB ADVANCE 2ms";
    let lab = lab_after(lines);
    for order in [Order::Index, Order::Scan] {
        let view = view(&lab, order);
        let array = view.arrays.last().unwrap();
        let Detail::Map(cells) = &array.detail else { panic!("a map") };
        let sum = |part: fn(&Cell) -> u32| cells.iter().map(part).sum::<u32>();
        let scale = array.buckets / sum(|cell| cell.buckets);
        let estimates = [sum(|cell| cell.permanent), sum(|cell| cell.alive), sum(|cell| cell.dead)];
        for (estimate, truth) in estimates.into_iter().zip([30_000, 20_000, 10_000]) {
            assert!((estimate * scale).abs_diff(truth) < truth / 10, "{estimates:?} × {scale}");
        }
        assert_eq!(view.dead_keys, 10_000);
    }
}

#[test]
fn in_scan_order_the_cursor_moves_as_one_front() {
    let lab = lab_after("LAB FILL 2000; LAB ADVANCE 1s");
    let (view, dict) = (view(&lab, Order::Scan), lab.world().db().main());
    let mut places = Vec::new();
    (0..2048).fold(0, |cursor, _| dict.scan(cursor, |bucket| places.push(view.arrays[0].place_of(bucket.index))));
    assert!(places.is_sorted() && places.last() == Some(&511));
}
