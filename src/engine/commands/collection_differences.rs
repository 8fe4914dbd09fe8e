//! Where hashes, lists, sets, sorted sets and floats differ from Redis. The command reference prints this table.

/// A command or a topic, and the difference.
pub const DIFFERENCES: &[(&str, &str)] = &[
    (
        "INCRBYFLOAT, HINCRBYFLOAT",
        "They add in the 80-bit floats of Redis on x86-64. Redis on ARM can differ in the last digits.",
    ),
    (
        "Ranges by name",
        "If the members' scores are not all equal, Redis leaves the result unspecified, and it may differ here.",
    ),
    (
        "SPOP, SRANDMEMBER, HRANDFIELD, ZRANDMEMBER",
        "With a count, the picks may come in another order than Redis would give.",
    ),
    (
        "Unions, intersections and differences",
        "Reading a source does not advance its rehash, and a stored skiplist's table starts at its final size.",
    ),
    (
        "Sets as hash tables",
        "used_memory counts the expected number of colliding members, not the actual one. MEMORY USAGE is exact.",
    ),
    (
        "Skiplists",
        "A member's height comes from its hash, so it is the same in every key. Heights are distributed as in Redis.",
    ),
    (
        "Time of collection commands",
        "Each is one plain read or write, plus rehashing and the freeing of a whole value. Each element that it returns, searches, combines, copies or removes by score, rank or name adds the 0.35 µs that KEYS takes for a key, which is an estimate.",
    ),
];
