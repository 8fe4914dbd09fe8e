//! Where the engine is known to differ from the real servers.

/// A command or a topic, and the difference.
pub const DIFFERENCES: &[(&str, &str)] = &[
    (
        "Time",
        "The clock moves only with LAB commands and DEBUG SLEEP. Commands and cycles are charged modelled time from one table of costs, which decides time caps and `expire_cycle_cpu_milliseconds`.",
    ),
    ("Console and RESP commands", "They run at once, even while the modelled thread is busy. Timers wait behind them."),
    ("LAB FILL, DEBUG POPULATE", "Their writes take no modelled time."),
    (
        "LRU clock",
        "It is read from the present time. Redis uses a copy that cron refreshes, so its idle times can differ by a second.",
    ),
    (
        "Hashing and sampling",
        "They follow the run's seed. The order of KEYS and SCAN, and every random pick, is one that Redis could give, but not that of any given server.",
    ),
    (
        "`used_memory`",
        "It is an empty server, plus keys, tables, values waiting to be freed and [memory outside the keys](servers.md#memory-outside-the-keys). The empty server stands for every connection's fixed buffers, and for those of a command's first eight words that have up to 44 bytes. A query buffer shrinks as soon as its command has run. Watches and subscriptions are not counted.",
    ),
    (
        "Eviction",
        "A pass yields to the timer after 20 million steps of work, even at `maxmemory-eviction-tenacity` 100.",
    ),
    ("`avg_ttl`", "The sum of a round's TTLs stops at the largest 64-bit integer, where Redis's overflows."),
    (
        "RESTORE",
        "A TTL so large that the deadline overflows stores nothing, where Redis 7.2 keeps the key for ever. `MEMORY USAGE` can differ for a restored list, and for a restored string that then grows.",
    ),
    (
        "EXEC on Valkey",
        "If a queued command was refused and memory is still full, the error can name the memory, where Valkey names the earlier errors.",
    ),
    ("`expired_stale_perc`", "An estimate below one in a billion counts as zero."),
    (
        "FLUSHDB, FLUSHALL",
        "Each key is priced as one expiry. That cost is an estimate, as are those of rehashing, KEYS, the disk and fork.",
    ),
    (
        "INFO",
        "Fields and sections that nothing here models are left out, among them the allocator's figures, network traffic, CPU and command statistics. `used_memory_rss` and `mem_fragmentation_ratio` come from a [model](figures.md#the-rss-model). `eventloop_cycles` counts one turn for each request, pipelined or not.",
    ),
    (
        "SLOWLOG, LATENCY",
        "Their times are modelled, and LAB FILL is in neither. The slow log keeps at most 1,024 entries. LATENCY has the events for commands, expiry, eviction and fork, in a fixed order, and DOCTOR's text is Keyspace Lab's own.",
    ),
    (
        "Replication",
        "A full sync takes no time, and every new master or restart causes one. Offsets are acknowledged at once and count no PINGs. `replica-lazy-flush` is only stored. REPLICAOF refuses a host that is no node.",
    ),
    (
        "Cluster",
        "There is no gossip, election or moving of slots. A master that is down stays a suspect, so the state stays ok. CLUSTER FAILOVER takes effect at once. PUBLISH reaches only the node and its replicas.",
    ),
    (
        "CONFIG GET",
        "A pattern finds only the settings above. `save` is empty until a redis.conf is loaded, where Redis's default takes snapshots.",
    ),
    (
        "Persistence",
        "Files are kept in memory, never fail and have estimated sizes. [Servers](servers.md#what-differs-from-redis) has the rest.",
    ),
    ("Commands that are not modelled", "Inside MULTI they are refused instead of queued, so EXEC aborts."),
    (
        "EXEC",
        "A reply that would take the whole past the reply limit becomes an error, although its command ran. Past the work limit, the remaining commands give an error and do not run.",
    ),
    (
        "SUBSCRIBE and its like",
        "Inside MULTI, confirmations after a command's first follow EXEC's reply. UNSUBSCRIBE without arguments, PUBSUB CHANNELS and matching patterns go in order of name.",
    ),
    (
        "Slow clients",
        "A connection that is closed for taking too much memory gets an error that says why. No operating system's buffer takes the first of its unread replies, so they count sooner than on a real server.",
    ),
    ("`client-output-buffer-limit`", "The replica class is only stored. A link has the limit above instead."),
    (
        "MONITOR",
        "A second MONITOR replies OK, where Redis says nothing. LAB FILL's writes are shown too. A stream of traffic has its name in place of an address.",
    ),
    (
        "CLIENT LIST, CLIENT INFO",
        "Addresses are made up, and the fields about sockets and fixed buffers are left out. `omem` counts what overflows a 16 kB reply buffer, which Redis shrinks for a quiet client. Inside EXEC it leaves out the replies to ROLE and COMMAND INFO, and what is on its way to other clients. `tot-mem` and `mem_clients_normal` take a connection's fixed buffers to be 37,760 bytes, or 1,920 once it is idle. `maxmemory-clients` leaves streams of traffic alone.",
    ),
    (
        "Lua scripts",
        "One that runs too long is stopped with an error, where Redis answers BUSY to others until SCRIPT KILL. The settings of `cjson` and SCRIPT DEBUG are not modelled. Arithmetic on a string with a NUL byte is an error. A string that a script stores takes the size it would from a client, where Redis may reuse a larger allocation.",
    ),
    (
        "Blocking commands, CLIENT PAUSE",
        "A wait ends exactly on time, where Redis may be a tick late. The console does not hang: it says `(waiting)`, and the reply comes later. A pause does not hold up LAB FILL.",
    ),
    ("CLIENT KILL", "It does not reach streams of traffic or replicas."),
    (
        "DUMP, RESTORE",
        "A string's payload is Redis's own. A collection is dumped member by member, and not in its compact encoding.",
    ),
    ("AUTH, HELLO", "Inside MULTI a failed login gives its error. Redis leaves it out, which breaks EXEC's reply."),
    (
        "NUL bytes",
        "A keyword followed by a NUL byte and anything else is not recognised. Redis reads it up to the NUL.",
    ),
    ("Errors that quote an argument", "Bytes that are not UTF-8 show as the replacement character."),
    (
        "Redis 8.8",
        "SET with GET and a malformed digest gives only the error, where Redis sends two replies. HELLO lists no modules. A float very near zero may be accepted or refused differently.",
    ),
    (
        "Valkey 9.1",
        "The console reads quotes as `redis-cli` does, and not as `valkey-cli`. COPY of a hash whose fields are all dead keeps them, where Valkey makes an empty hash. CLIENT LIST and CLIENT KILL take only the filters of Redis. HGETEX and HSETEX do not take a key named `fields` for the keyword. In CLIENT LIST, `multi` goes back to -1 after a transaction. HELLO lists no modules.",
    ),
    ("QUIT", "On the console it does nothing. Use `LAB CLIENT name CLOSE`."),
    ("COMMAND", "It covers only what is built here. ACL categories, tips and key specifications are empty lists."),
    ("HELP subcommands", "Their text is Keyspace Lab's own."),
    (
        "DEBUG",
        "It is always allowed. OBJECT gives the address 0x0 and no quicklist fields, and `serializedlength` only for strings of up to 20 bytes. Inside MULTI, SLEEP moves the clock when EXEC ends.",
    ),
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
