//! Strings are stored in three ways, and none of them shows.

use crate::harness::seeded;
use keyspace_lab::engine::Bytes;
use proptest::collection::vec;
use proptest::prelude::*;

#[test]
fn a_numbered_name_is_its_prefix_and_its_digits() {
    let powers = (0..19).flat_map(|power| [-1, 0, 1].map(|offset| 10i64.pow(power) + offset));
    let numbers: Vec<i64> = powers.chain([-1, i64::MIN, i64::MAX, 12_345_678, 90_000_009]).collect();
    for len in 0..30 {
        let prefix = "p".repeat(len);
        for &number in &numbers {
            let name = Bytes::from(prefix.as_str()).numbered(number);
            assert_eq!(name.text(), format!("{prefix}{number}"));
            assert_eq!(name, Bytes::from(format!("{prefix}{number}")));
        }
    }
    // The two halves of a number are turned into digits separately.
    for half in 0..10_000 {
        assert_eq!(Bytes::from(half * 10_001).text(), (half * 10_001).to_string());
    }
}

#[test]
fn filler_equals_the_same_text_typed() {
    for len in [0, 1, 19, 20, 300] {
        assert_eq!((Bytes::filler(len), Bytes::filler(len).len()), ("x".repeat(len).into(), len));
        assert_eq!(Bytes::filler(len).numbered(7).text(), "x".repeat(len) + "7");
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn an_edit_changes_only_its_own_copy(before in vec(0..3u8, 0..40), len in 0..40usize) {
        let (original, mut after) = (Bytes::new(&before), before.clone());
        let mut copy = original.clone();
        copy.edit(|bytes| bytes.resize(len, 0));
        after.resize(len, 0);
        prop_assert_eq!((&original[..], &copy[..], copy.len()), (&before[..], &after[..], len));
        prop_assert_eq!(original == copy, before == after);
    }
}
