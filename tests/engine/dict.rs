//! The hash table, held to a plain map.

use crate::harness::seeded;
use keyspace_lab::engine::basics::cost::Meter;
use keyspace_lab::engine::basics::random::Seed;
use keyspace_lab::engine::keyspace::dict::{Bucket, Dict};
use keyspace_lab::engine::keyspace::storage::{Id, Paged};
use proptest::collection::vec;
use proptest::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug)]
enum Step {
    Insert { first: Id, count: u32, may_grow: bool },
    Remove { first: Id, count: u32 },
    Shrink,
    Rehash(u32),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        (0..300u32, 1..150u32, prop::bool::weighted(0.8)).prop_map(|(first, count, may_grow)| Step::Insert {
            first,
            count,
            may_grow
        }),
        (0..100u32, 1..450u32).prop_map(|(first, count)| Step::Remove { first, count }),
        Just(Step::Shrink),
        (1..8u32).prop_map(Step::Rehash),
    ]
}

/// A dict, and the ids and hashes that it should hold.
#[derive(Default)]
struct Pair {
    dict: Dict,
    map: BTreeMap<Id, u32>,
    meter: Meter,
}

/// Every two ids share a hash, so that a search must also compare entries.
fn hash(id: Id) -> u32 {
    Seed(7).hash(&(id / 2).to_le_bytes()) as u32
}

impl Pair {
    fn holding(count: u32) -> Self {
        let mut pair = Self::default();
        pair.apply(&Step::Insert { first: 0, count, may_grow: true });
        pair
    }

    fn apply(&mut self, step: &Step) {
        let Self { dict, map, meter } = self;
        match *step {
            Step::Insert { first, count, may_grow } => {
                for id in first..first + count {
                    dict.step_before_insert(if may_grow { u64::MAX } else { 0 }, meter);
                    if map.insert(id, hash(id)).is_none() {
                        dict.link(id, hash(id));
                    }
                }
            }
            Step::Remove { first, count } => {
                for id in (first..first + count).filter(|id| map.remove(id).is_some()) {
                    dict.step_before_search(meter);
                    dict.unlink(id);
                }
            }
            Step::Shrink if dict.should_shrink() => dict.resize(dict.len()),
            Step::Shrink => {}
            Step::Rehash(buckets) => dict.rehash(buckets, meter),
        }
    }

    fn assert_same(&self) {
        let Self { dict, map, .. } = self;
        let mut ids: Vec<_> = dict.ids().collect();
        ids.sort_unstable();
        assert_eq!(ids, map.keys().copied().collect::<Vec<_>>());
        assert_eq!(dict.len() as usize, map.len());
        for id in 0..450 {
            assert_eq!(dict.peek(hash(id), |other| other == id).is_some(), map.contains_key(&id));
        }
        for (&id, &hash) in map {
            let bucket = dict.bucket_of(id).unwrap();
            assert_eq!(bucket.index, hash % dict.array_len(bucket.array));
            assert!(bucket.array == 1 || bucket.index >= dict.rehash_index().unwrap_or(0));
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn it_holds_what_a_map_holds(steps in vec(step(), 1..40)) {
        let mut pair = Pair::default();
        for step in &steps {
            pair.apply(step);
            pair.assert_same();
        }
    }

    #[test]
    fn a_scan_meets_every_entry_that_stays(before in vec(step(), 1..6), during in vec((step(), 0..12), 0..30)) {
        let mut pair = Pair::default();
        before.iter().for_each(|step| pair.apply(step));
        let mut owed: BTreeSet<_> = pair.map.keys().copied().collect();
        let mut cursor = 0;
        'pass: for (step, scan_steps) in during.iter().chain([&(Step::Rehash(1), 1024)]) {
            pair.apply(step);
            owed.retain(|id| pair.map.contains_key(id));
            for _ in 0..*scan_steps {
                cursor = pair.dict.scan(cursor, |bucket| pair.dict.chain(bucket).for_each(|id| _ = owed.remove(&id)));
                if cursor == 0 {
                    break 'pass;
                }
            }
        }
        prop_assert_eq!((cursor, owed), (0, BTreeSet::new()));
    }

    #[test]
    fn samplers_find_only_what_is_there(steps in vec(step(), 1..20), wanted in 1..40u32, seed: u64) {
        let (mut pair, mut random, mut found) = (Pair::default(), Seed(seed).generator("test"), Vec::new());
        for step in &steps {
            pair.apply(step);
            let Pair { dict, map, meter } = &mut pair;
            for pick in [dict.random_entry(&mut random, meter), dict.fair_random_entry(&mut random, meter)] {
                prop_assert!(pick.map_or(map.is_empty(), |id| map.contains_key(&id)));
            }
            dict.some_entries(wanted, &mut found, &mut random, meter);
            prop_assert!(found.len() <= map.len().min(wanted as usize) && found.iter().all(|id| map.contains_key(id)));
        }
        pair.assert_same();
    }

    #[test]
    fn pages_behave_as_a_vector_and_spare_their_copies(sizes in vec(0..3000usize, 1..8)) {
        let (mut paged, mut plain, mut copies) = (Paged::default(), Vec::new(), Vec::new());
        for (round, size) in sizes.into_iter().enumerate() {
            while plain.len() > size {
                prop_assert_eq!(paged.pop(), plain.pop());
            }
            for item in plain.len()..size {
                paged.push(item + round);
                plain.push(item + round);
            }
            for index in (0..size).step_by(700) {
                (paged[index], plain[index]) = (round, round);
            }
            copies.push((paged.clone(), plain.clone()));
        }
        prop_assert!(copies.iter().all(|(paged, plain)| paged.iter().eq(plain)));
    }
}

#[test]
fn the_fifth_and_ninth_entries_start_a_rehash() {
    let arrays = |count| [0, 1].map(|array| Pair::holding(count).dict.array_len(array));
    assert_eq!([0, 1, 4, 5, 9].map(arrays), [[0, 0], [4, 0], [4, 0], [4, 8], [8, 16]]);
}

#[test]
fn without_spare_memory_it_grows_only_past_a_load_of_1_618() {
    let mut pair = Pair::holding(64);
    pair.apply(&Step::Insert { first: 64, count: 40, may_grow: false });
    assert_eq!((pair.dict.len(), pair.dict.slots()), (104, 64));
    pair.apply(&Step::Insert { first: 104, count: 1, may_grow: false });
    assert_eq!(pair.dict.slots(), 64 + 128);
}

#[test]
fn it_shrinks_below_a_tenth_full() {
    let mut pair = Pair::holding(128);
    pair.apply(&Step::Remove { first: 13, count: 128 });
    assert!(!pair.dict.should_shrink());
    pair.apply(&Step::Remove { first: 12, count: 1 });
    pair.apply(&Step::Shrink);
    assert_eq!([0, 1].map(|array| pair.dict.array_len(array)), [128, 16]);
}

#[test]
fn the_cursor_counts_with_its_bits_reversed() {
    let mut pair = Pair::holding(8);
    pair.apply(&Step::Rehash(4));
    let mut order = Vec::new();
    let last = (0..8).fold(0, |cursor, _| pair.dict.scan(cursor, |bucket| order.push(bucket.index)));
    assert_eq!((order, last), (vec![0, 4, 2, 6, 1, 5, 3, 7], 0));
}

#[test]
fn a_random_entry_is_a_uniform_bucket_and_then_a_uniform_link() {
    let Pair { mut dict, mut meter, .. } = Pair::holding(30);
    dict.finish_rehash(&mut meter);
    let chains: Vec<Vec<_>> = (0..32).map(|index| dict.chain(Bucket { array: 0, index }).collect()).collect();
    let chains: Vec<_> = chains.into_iter().filter(|chain| !chain.is_empty()).collect();
    let (mut random, mut picks) = (Seed(1).generator("test"), [0.0; 30]);
    for _ in 0..100_000 {
        picks[dict.random_entry(&mut random, &mut meter).unwrap() as usize] += 1.0;
    }
    for chain in &chains {
        let expected = 100_000.0 / (chains.len() * chain.len()) as f64;
        assert!(chain.iter().all(|&id| (picks[id as usize] - expected).abs() < 4.0 * expected.sqrt()));
    }
}

#[test]
fn sampling_reaches_every_entry_in_the_middle_of_a_rehash() {
    let growing = Pair::holding(140);
    let mut shrinking = Pair::holding(256);
    for step in [Step::Remove { first: 24, count: 256 }, Step::Shrink, Step::Rehash(6)] {
        shrinking.apply(&step);
    }
    for Pair { dict, map, mut meter } in [growing, shrinking] {
        let (mut random, mut found) = (Seed(1).generator("test"), Vec::new());
        let (mut in_runs, mut singly) = (BTreeSet::new(), BTreeSet::new());
        for _ in 0..5000 {
            let mut copy = dict.clone();
            copy.some_entries(5, &mut found, &mut random, &mut meter);
            in_runs.extend(found.iter().copied());
            singly.extend(copy.random_entry(&mut random, &mut meter));
            assert!(copy.is_rehashing());
        }
        assert!(in_runs.iter().eq(map.keys()) && singly.iter().eq(map.keys()));
    }
}
