//! The line splitter, durations and the LAB parser.

use crate::harness::seeded;
use keyspace_lab::engine::Bytes;
use keyspace_lab::lab::command::{self, LabCommand};
use keyspace_lab::lab::{assist, cli, duration};
use keyspace_lab::sim::{FillSpec, Jitter, Values};
use keyspace_lab::{Lab, engine::Error};
use proptest::collection::vec;
use proptest::prelude::*;

const LAB_WORD: &str = "(?i-u:advance|expiry|fill|fit|prefix|size|ttl|jitter|over|upto|classic)|\
                        (\\+|-|\\+-|±)?[0-9]{0,22}(\\.[0-9]{0,22})?(us|ms|s|m|h|d|%|kb|gb)?|[0-9]{1,2}(ms|%)?|\\PC{0,3}";

fn parse(line: &str) -> Result<LabCommand, Error> {
    command::parse(&cli::split(line.as_bytes()).unwrap())
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn split_undoes_join(args in vec(prop_oneof![vec(any::<u8>(), 0..8), ".{0,6}".prop_map(String::into_bytes)], 0..5)) {
        let args: Vec<_> = args.into_iter().map(Bytes::from).collect();
        let line = cli::join(&args);
        prop_assert!(!line.contains(['\n', '\r']));
        prop_assert_eq!(cli::split(line.as_bytes()), Some(args));
    }

    #[test]
    fn any_line_is_split_or_has_bad_quoting(line in "[ \t\x0b\x0c\"'\\\\xnaF0\x00é]{0,12}") {
        match cli::split(line.as_bytes()) {
            Some(args) => prop_assert_eq!(cli::split(cli::join(&args).as_bytes()), Some(args)),
            None => prop_assert!(line.contains(['"', '\''])),
        }
    }

    #[test]
    fn a_duration_reads_back_exactly(number in 0..i64::MAX, shift in 0..63, unit in prop::sample::select(&[1i64, 1000, 60_000_000][..])) {
        let us = (number >> shift) / unit * unit;
        prop_assert_eq!(duration::parse(duration::format(us).as_bytes()), Some(us));
    }

    #[test]
    fn a_lab_line_is_understood_or_explained(name in "advance|expiry|fill [0-9]|fit|", words in vec(LAB_WORD, 0..6)) {
        let words: Vec<_> = name.split_whitespace().map(Bytes::from).chain(words.into_iter().map(Bytes::from)).collect();
        match command::parse(&words) {
            Ok(LabCommand::Advance { us }) => prop_assert!(us >= 0),
            Ok(LabCommand::Fill(spec)) => prop_assert!(spec.values.ttl_ms.is_none_or(|(ms, _)| ms > 0) && spec.values.jitter.below <= 1_000_000),
            Ok(_) => {}
            Err(error) => prop_assert!(matches!(error, Error::Limit(_)) || error.to_string().contains("Usage: LAB ")),
        }
    }

    #[test]
    fn any_line_can_be_completed(line in "([0-9] )?((set|get|lab|fill|config|object|help|ex|info|\\PC{0,2}|\") {0,2}){0,5}") {
        let completions = assist::complete(&line, Lab::default().world());
        prop_assert!(line.is_char_boundary(completions.start) && completions.words.is_sorted());
        prop_assert!(!assist::hint(&line).contains('\n'));
    }
}

#[test]
fn durations_need_a_unit_and_round_down_to_microseconds() {
    let read = |word: &str| duration::parse(word.as_bytes());
    let good = ["40us", "250MS", "1.5s", ".5m", "2h", "2d", "1.9us", "99999999999999999999d"];
    let us = [40, 250_000, 1_500_000, 30_000_000, 7_200_000_000, 172_800_000_000, 1, i64::MAX];
    assert_eq!(good.map(read), us.map(Some));
    assert_eq!(["5", "s", ".s", "-1s", "1.2.3s", "1e3s", "1 s", "1sec", "infs"].map(read), [None; 9]);
    assert_eq!([0, 999, 1500, 90_000_000, 120_000_000].map(duration::format), ["0s", "999us", "1.5ms", "90s", "2m"]);
}

#[test]
fn fill_takes_its_options_in_any_order_and_case() {
    let spec = FillSpec {
        count: 7,
        into: None,
        values: Values {
            fields: 0,
            prefix: "a b".into(),
            size: (4096, 4096),
            ttl_ms: Some((1500, 1500)),
            jitter: Jitter { below: 125_000, above: 125_000 },
        },
        over_us: Some(60_000_000),
        up_to: None,
    };
    assert_eq!(parse("fill 7 over 1m Jitter +-12.5% SIZE 4kb ttl 1.5s prefix 'a b'"), Ok(LabCommand::Fill(spec)));
}

#[test]
fn a_bad_lab_line_says_what_was_expected() {
    for (line, expected) in [
        (
            "ADVANCE 10",
            "a duration with a unit, such as 250ms, 1.5s, 5m, 2h or 2d, not '10'. Usage: LAB ADVANCE duration",
        ),
        ("ADVANCE 1s 2s", "the end of the line, not '2s'"),
        ("EXPIRY old", "modern or classic, not 'old'"),
        ("FILL 1.5", "a whole number of keys, not '1.5'"),
        ("FILL 5 EX 10", "one of FILL's options, not 'EX'"),
        ("FILL 5 TTL 10us", "a TTL of at least 1ms"),
        ("FILL 5 JITTER 10%", "a TTL for the jitter to vary"),
        ("FILL 5 TTL 1s JITTER -101%", "a percentage"),
        ("JUMP", "a LAB command, not 'JUMP'"),
    ] {
        let error = parse(line).unwrap_err().to_string();
        assert!(error.starts_with(&format!("ERR expected {expected}")), "{error}");
    }
}

#[test]
fn a_numbered_name_is_the_same_whether_or_not_it_fits_inline() {
    for prefix in (0..25).map(|len| "p".repeat(len)) {
        for number in [0, 9, 10, 99_999, u32::MAX.into(), 1 << 32, -1, i64::MIN, i64::MAX] {
            let name = keyspace_lab::engine::Bytes::from(prefix.as_str()).numbered(number);
            assert_eq!(name.text(), format!("{prefix}{number}"));
        }
    }
}
