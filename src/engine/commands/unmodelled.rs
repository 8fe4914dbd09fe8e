//! What a real Redis has. These lists are read only after a name has missed our own tables, so they may overlap those.

use crate::engine::Version;
use crate::engine::basics::error::{Error, echo};
use crate::engine::commands::{ECHO_BYTES, title};

const VALKEY: &str = "Valkey 9.1";
const BOTH_NEWER: &str = "8.8 and Valkey 9.1";

/// A release that has some names, if 7.2 does not, and those names.
type Names = &'static [(&'static str, &'static str)];

/// A name that ends in a dot stands for a whole family.
pub const COMMANDS: Names = &[
    (
        "",
        "acl asking bitcount bitfield bitfield_ro bitop bitpos client|caching client|getredir client|tracking \
         client|trackinginfo cluster|addslots cluster|addslotsrange cluster|bumpepoch cluster|count-failure-reports \
         cluster|countkeysinslot cluster|delslots cluster|delslotsrange cluster|flushslots cluster|forget \
         cluster|getkeysinslot cluster|links cluster|meet cluster|myid cluster|myshardid cluster|nodes \
         cluster|replicas cluster|replicate cluster|reset cluster|saveconfig cluster|set-config-epoch cluster|setslot \
         cluster|shards cluster|slaves cluster|slots command|getkeysandflags failover fcall fcall_ro function geoadd \
         geodist geohash geopos georadius georadius_ro georadiusbymember georadiusbymember_ro geosearch \
         geosearchstore latency|graph latency|histogram lcs lolwut memory|doctor memory|malloc-stats memory|purge \
         memory|stats migrate module pfadd pfcount pfdebug pfmerge pfselftest psync pubsub|shardchannels \
         pubsub|shardnumsub replconf restore-asking script|debug sort sort_ro spublish ssubscribe sunsubscribe sync \
         wait waitaof xack xadd xautoclaim xclaim xdel xgroup xinfo xlen xpending xrange xread xreadgroup xrevrange \
         xsetid xtrim",
    ),
    (
        "8.0",
        "vadd vcard vdim vemb vgetattr vinfo vlinks vrandmember vrem vsetattr vsim bf. cf. cms. \
         ft. json. tdigest. topk. ts.",
    ),
    ("8.2", "xackdel xdelex"),
    (
        "8.8",
        "arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget armset arnext arop \
         arring arscan arseek arset cluster|migration cluster|slot-stats cluster|syncslots hotkeys trimslots vismember \
         vrange xcfgset xidmprecord xnack",
    ),
    (
        VALKEY,
        "client|capa client|import-source cluster|cancelslotmigrations cluster|flushslot cluster|getslotmigrations \
         cluster|migrateslots clusterscan commandlog script|show",
    ),
];

pub const DEBUG_SUBCOMMANDS: Names = &[(
    "",
    "aof-flush-sleep assert change-repl-id client-eviction clusterlink config-rewrite-force-all crash-and-recover \
     drop-cluster-packet-filter error htstats-key leak listpack log mallctl mallctl-str oom panic \
     pause-cron protocol quicklist quicklist-packed-threshold replicate replybuffer restart sdslen segfault \
     set-disable-deny-scripts set-skip-checksum-validation stringmatch-test structsize",
)];

pub const SETTINGS: Names = &[
    (
        "",
        "acl-pubsub-default aclfile acllog-max-len active-defrag-cycle-max active-defrag-cycle-min \
         active-defrag-ignore-bytes active-defrag-max-scan-fields active-defrag-threshold-lower \
         active-defrag-threshold-upper activedefrag always-show-logo aof-disable-auto-gc aof-load-truncated \
         aof-rewrite-incremental-fsync aof-timestamp-enabled aof-use-rdb-preamble aof_rewrite_cpulist appenddirname \
         appendfilename bgsave_cpulist bind \
         bind-source-addr bio_cpulist busy-reply-threshold client-query-buffer-limit \
         cluster-allow-pubsubshard-when-down cluster-allow-reads-when-down cluster-allow-replica-migration \
         cluster-announce-bus-port cluster-announce-hostname cluster-announce-human-nodename cluster-announce-ip \
         cluster-announce-port cluster-announce-tls-port cluster-config-file cluster-enabled \
         cluster-link-sendbuf-limit cluster-migration-barrier cluster-node-timeout cluster-ping-interval cluster-port \
         cluster-preferred-endpoint-type cluster-replica-no-failover cluster-replica-validity-factor \
         cluster-require-full-coverage cluster-slave-no-failover cluster-slave-validity-factor crash-log-enabled \
         crash-memcheck-enabled daemonize dbfilename dir disable-thp enable-debug-command enable-module-command \
         enable-protected-configs hll-sparse-max-bytes ignore-warnings io-threads io-threads-do-reads \
         jemalloc-bg-thread key-load-delay latency-tracking latency-tracking-info-percentiles list-compress-depth \
         loading-process-events-interval-bytes locale-collate logfile loglevel lua-time-limit masterauth masteruser \
         min-replicas-max-lag min-replicas-to-write min-slaves-max-lag min-slaves-to-write \
         no-appendfsync-on-rewrite oom-score-adj oom-score-adj-values pidfile port proc-title-template \
         propagation-error-behavior protected-mode proto-max-bulk-len rdb-del-sync-files \
         rdb-save-incremental-fsync rdbchecksum rdbcompression \
         repl-disable-tcp-nodelay repl-diskless-load repl-diskless-sync repl-diskless-sync-delay \
         repl-diskless-sync-max-replicas repl-ping-replica-period repl-ping-slave-period repl-timeout \
         replica-announce-ip replica-announce-port replica-announced replica-ignore-disk-write-errors \
         replica-priority replica-serve-stale-data replicaof requirepass sanitize-dump-payload server_cpulist \
         set-proc-title shutdown-on-sigint shutdown-on-sigterm shutdown-timeout slave-announce-ip slave-announce-port \
         slave-priority slave-serve-stale-data slaveof socket-mark-id stop-writes-on-bgsave-error \
         stream-node-max-bytes stream-node-max-entries supervised syslog-enabled syslog-facility syslog-ident \
         tcp-backlog tcp-keepalive timeout tls-auth-clients tls-ca-cert-dir tls-ca-cert-file tls-cert-file \
         tls-ciphers tls-ciphersuites tls-client-cert-file tls-client-key-file tls-client-key-file-pass tls-cluster \
         tls-dh-params-file tls-key-file tls-key-file-pass tls-port tls-prefer-server-ciphers tls-protocols \
         tls-replication tls-session-cache-size tls-session-cache-timeout tls-session-caching tracking-table-max-keys \
         unixsocket unixsocketperm use-exit-on-panic watchdog-period",
    ),
    (
        BOTH_NEWER,
        "aof-rewrite-cpulist bgsave-cpulist bio-cpulist cluster-slot-stats-enabled hide-user-data-from-log \
         max-new-connections-per-cycle max-new-tls-connections-per-cycle server-cpulist tls-auth-clients-user",
    ),
    (
        "8.8",
        "aof-load-corrupt-tail-max-size array-slice-size array-sparse-kmax array-sparse-kmin \
         cluster-compatibility-sample-ratio cluster-slot-migration-handoff-max-lag-bytes \
         cluster-slot-migration-write-pause-timeout key-memory-histograms lookahead replica-full-sync-buffer-limit \
         slowlog-entry-max-argc slowlog-entry-max-string-len stream-idmp-duration stream-idmp-maxsize \
         vset-force-single-threaded-execution",
    ),
    (
        VALKEY,
        "active-defrag-cycle-us availability-zone cluster-announce-client-ipv4 cluster-announce-client-ipv6 \
         cluster-announce-client-port cluster-announce-client-tls-port cluster-blacklist-ttl \
         cluster-config-save-behavior cluster-databases cluster-manual-failover-timeout \
         cluster-slot-migration-log-max-len commandlog-execution-slower-than commandlog-large-reply-max-len \
         commandlog-large-request-max-len commandlog-reply-larger-than commandlog-request-larger-than \
         commandlog-slow-execution-max-len dual-channel-replication-enabled extended-redis-compatibility hash-seed \
         import-mode log-format log-timestamp-format mptcp prefetch-batch-max-size primaryauth primaryuser \
         rdb-version-check rdma-bind rdma-completion-vector rdma-port rdma-rx-size repl-mptcp \
         slot-migration-max-failover-repl-bytes tls-auto-reload-interval unixsocketgroup",
    ),
];

/// A subcommand is `container|name`.
pub fn command(name: &[u8]) -> Option<Error> {
    refusal(COMMANDS, name, title)
}

pub fn debug_subcommand(name: &[u8]) -> Option<Error> {
    refusal(DEBUG_SUBCOMMANDS, name, |name| format!("DEBUG {}", title(name)))
}

pub fn setting(name: &[u8]) -> Option<Error> {
    refusal(SETTINGS, name, |name| format!("the setting '{}'", name.to_ascii_lowercase()))
}

/// Empty for a setting that every version has, or none.
pub fn servers_with_setting(name: &[u8]) -> &'static [Version] {
    match release_of(SETTINGS, name) {
        None | Some("") => &[],
        Some(VALKEY) => &[Version::Valkey91],
        Some(BOTH_NEWER) => &[Version::Redis88, Version::Valkey91],
        Some(_) => &[Version::Redis88],
    }
}

fn release_of(names: Names, name: &[u8]) -> Option<&'static str> {
    let is_it = |known: &str| {
        let compared = if known.ends_with('.') { name.get(..known.len()).unwrap_or_default() } else { name };
        compared.eq_ignore_ascii_case(known.as_bytes())
    };
    names.iter().find(|(_, names)| names.split(' ').any(is_it)).map(|&(release, _)| release)
}

fn refusal(names: Names, name: &[u8], describe: fn(&str) -> String) -> Option<Error> {
    let release = release_of(names, name)?;
    let since = if release.is_empty() { String::new() } else { format!(" (in {release})") };
    Some(Error::NotModelled(describe(&echo(name, ECHO_BYTES)) + &since))
}
