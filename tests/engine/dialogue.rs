//! Console sessions written out, for the tests of clients.

use keyspace_lab::Lab;

/// Lines are separated by `;`. One must print what follows its `=>`, or else anything but an error. A reply of several
/// lines is written on one, without redis-cli's indentation.
#[track_caller]
pub fn continue_with(lab: &mut Lab, dialogue: &str) {
    for exchange in dialogue.split(';').map(str::trim) {
        let (line, expected) = exchange.split_once(" => ").map_or((exchange, None), |(line, text)| (line, Some(text)));
        let printed = lab.exec(line).lines().map(str::trim).collect::<Vec<_>>().join(" ");
        match expected {
            Some(expected) => assert_eq!(printed, expected, "{line}, in: {dialogue}"),
            None => assert!(!printed.contains("(error)"), "{line}: {printed}"),
        }
    }
}

#[track_caller]
pub fn converse(dialogue: &str) -> Lab {
    let mut lab = Lab::default();
    continue_with(&mut lab, dialogue);
    assert_replays(&lab);
    lab
}

#[track_caller]
pub fn assert_replays(lab: &Lab) {
    let mut copy = Lab::new(lab.script().options()).unwrap();
    lab.script().lines_from(0).for_each(|line| drop(copy.perform(&line)));
    assert!(copy.world() == lab.world(), "the script gives another state:\n{:.2000}", lab.script().to_string());
}

#[track_caller]
pub fn info(lab: &mut Lab, field: &str) -> String {
    let text = lab.exec("INFO");
    text.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':')).expect(field).trim().to_owned()
}
