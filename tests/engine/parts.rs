//! An embed fetches some commands only when a text may need them, so that guess must never be a wrong no.

use keyspace_lab::lab::parts::parts_for;

#[test]
fn a_rare_command_is_noticed_however_it_is_written() {
    let texts = [
        "hset h a 1",
        "INFO memory",
        "3 RPUSH l a",
        "H\"SET\" h a 1",
        "\"\\x48SET\" h a 1",
        "$ redis-cli Z''ADD z 1 a",
        "1700000000.1 [0 127.0.0.1:5000] \"SADD\" \"s\" \"a\"",
        "S\u{200b}ADD s a",
        "LAB FILL 5 INTO big",
        "LAB FILL 5 FIELDS 2",
    ];
    assert_eq!(
        texts.iter().find(|text| !parts_for(text).iter().any(|part| ["hashes", "collections", "info"].contains(part))),
        None
    );
    let plain = "SET k v EX 5  # Let time pass.\nLAB FILL 40 TTL 1s\nCONFIG SET maxmemory-policy allkeys-lru";
    assert_eq!((parts_for(plain), parts_for("lab 'Version' redis-8.8")), (vec![], vec!["newer"]));
    assert!(["lua", "hashes", "admin"].iter().all(|part| parts_for("EVALSHA_RO abc 0").contains(part)));
    assert_eq!(parts_for("DEBUG DIGEST-VALUE k"), ["payloads"]);
    assert_eq!(parts_for("LAB EACH k* DO TYPE {key}"), ["scan", "traffic"]);
    assert_eq!((parts_for("redis> GET k\n(nil)"), parts_for("maxmemory 1gb")), (vec!["readers"], vec!["readers"]));
}
