//! What the generator can say. Each line is a weight and a template.
//!
//! `a|b` picks one, `[ … ]` is optional, `( … )` repeats, and `$name` draws from a pool in `generate.rs`.

pub const STRINGS: &str = "
    20 set $string $value [ nx|xx ] [ get ] [ ex|px $ttl ]
    8 set $string $value exat|pxat $deadline [ get|nx|xx|keepttl ]
    4 set $string $value keepttl [ get ]
    6 set $key $value pxat 1
    4 setnx|getset $string $value
    8 append $string $value
    4 setex|psetex $string $ttl $value
    4 mset|msetnx ( $string $value )
    4 getex $string [ ex|px $ttl ]
    4 getex $string exat|pxat $deadline
    2 getex $string persist
    12 get|get|strlen|getdel $string
    2 mget ( $key )
    4 getrange|substr $string $index $index
    4 setrange $string $offset $value
    2 getbit $string $offset
    4 setbit $string $offset 0|1
    6 incr|decr $string
    6 incrby|decrby $string $integer
    10 incrbyfloat $string $float";

pub const KEYS: &str = "
    10 expire|pexpire $key $ttl [ nx|xx|gt|lt ] [ xx|gt|lt ]
    8 expireat|pexpireat $key $deadline [ nx|xx|gt|lt ]
    3 pexpire $key 1
    12 ttl|pttl|expiretime|pexpiretime|persist $key
    6 del|unlink $key [ $key ]
    6 exists|touch ( $key )
    2 type $key
    6 rename|renamenx $key $sibling
    3 move $key $db
    6 copy $key $sibling [ db $db ] [ replace ]
    2 keys $pattern
    2 scan 0 count 100000 [ match $pattern ] [ type $type ]
    1 scan $cursor [ match $pattern ] [ count $count ] [ type $type ]
    2 randomkey
    6 object encoding|freq|idletime|refcount $key
    3 memory usage $key [ samples $count ]
    3 dump $key
    5 restore $key $ttl $payload [ replace ] [ idletime|freq $count ]
    2 restore $key $deadline $payload absttl [ replace ]
    3 dbsize
    3 select 0|0|0|0|$db
    1 swapdb $db $db";

pub const HASHES: &str = "
    20 hset|hset|hmset $hash ( $member $value )
    4 hsetnx $hash $member $value
    8 hget|hexists|hstrlen $hash $member
    12 hmget|hdel|hdel $hash ( $member )
    8 hlen|hgetall|hkeys|hvals $hash
    5 hincrby $hash $member $integer
    5 hincrbyfloat $hash $member $float
    4 hrandfield $hash [ $index [ withvalues ] ]
    4 hscan $hash $cursor [ match $pattern ] [ count $count ]";

/// Each newer server lacks some of these, and must say so.
pub const NEWER_STRINGS: &str = "
    10 set $string a|b|1|$value [ ex $ttl ]
    10 set $string a|b|$value ifeq|ifeq|ifne a|b|1 [ get|nx|xx|keepttl ] [ ex|px $ttl ]
    3 set $string a|b ifdeq|ifdne $digest [ get ]
    3 digest $string
    4 delex $string [ ifeq|ifne a|b|1 ]
    2 delex $string ifdeq|ifdne $digest
    4 delifeq $string a|b|1
    6 msetex 2 $string $value $string $value [ nx|xx ] [ ex|px $ttl ]
    4 msetex 1 $string $value [ exat|pxat $deadline ] [ keepttl|nx ]
    8 increx $string [ byint $integer ] [ ubound $integer ] [ lbound $integer ] [ saturate ] [ ex|px $ttl [ enx ] ]
    3 increx $string byfloat $float [ ubound|lbound $float ] [ saturate ] [ persist ]
    2 increx $string exat|pxat $deadline [ enx ]
    1 hscan|zscan $hash|$zset 0 novalues|noscores";

pub const FIELDS: &str = "
    14 hset $hash ( $field $value )
    8 hexpire|hpexpire $hash $ttl [ nx|xx|gt|lt ] fields 2 $field $field
    6 hexpireat|hpexpireat $hash $deadline [ nx|xx|gt|lt ] fields 1 $field
    8 hpexpire $hash 1 fields 1 $field
    1 hexpire $hash $ttl fields $count ( $field ) [ nx|xx ]
    8 httl|hpttl|hexpiretime|hpexpiretime|hpersist $hash fields 2 $field $field
    4 hgetex $hash [ ex|px $ttl ] fields 2 $field $field
    2 hgetex $hash exat|pxat $deadline fields 1 $field
    2 hgetex $hash persist fields 1 $field
    3 hgetdel $hash fields 2 $field $field
    6 hsetex $hash [ fnx|fxx|nx|xx ] [ ex|px $ttl ] fields 2 $field $value $field $value
    2 hsetex $hash exat|pxat $deadline fields 1 $field $value
    3 hsetex $hash keepttl fields 1 $field $value
    3 hsetex $hash px 1 fields 1 $field $integer
    8 hget|hexists|hstrlen|hdel $hash $field
    2 hmget $hash ( $field )
    2 hsetnx $hash $field $value
    4 hincrby|hincrbyfloat $hash $field $integer
    6 hlen|hgetall|hkeys|hvals $hash";

pub const LISTS: &str = "
    30 lpush|rpush|lpush|rpush|lpushx|rpushx $list ( $member|$value )
    10 lpop|rpop $list [ $count ]
    4 lmpop 2 $list $list left|right [ count $count ]
    6 lmove $list $list left|right left|right
    3 rpoplpush $list $list
    3 blpop|brpop $list [ $list ] 0|0.5
    2 blmpop 1 2 $list $list left|right [ count $count ]
    2 blmove $list $list left|right left|right 1
    1 brpoplpush $list $list 1
    2 llen $list
    3 lindex $list $index
    6 lrange $list $index $index
    6 lpos $list $member [ rank $index ] [ count $count ] [ maxlen $count ]
    6 lset $list $index $value
    16 linsert $list before|after $member $member|$value
    6 lrem $list $index $member
    3 ltrim $list $index $index";

pub const SETS: &str = "
    14 sadd $set ( $member )
    14 sadd $set ( $integer )
    10 srem|srem|smismember $set ( $member|$integer )
    6 scard|smembers|smembers $set
    2 sismember $set $member
    6 smove $set $set $member|$integer
    3 spop $set [ $count ]
    3 srandmember $set [ $index ]
    3 sscan $set $cursor [ match $pattern ] [ count $count ]
    6 sunion|sinter|sdiff ( $set )
    12 sunionstore|sinterstore|sdiffstore $set ( $set )
    3 sintercard 2 $set $set [ limit $count ]";

pub const SORTED_SETS: &str = "
    20 zadd $zset ( $float $member )
    12 zadd $zset [ nx|xx ] [ gt|lt ] [ ch ] [ incr ] $float $member [ $float $member ]
    8 zadd $lexical ( 0 $member )
    6 zincrby $zset $float $member
    8 zrem|zmscore $zset ( $member )
    2 zcard $zset
    2 zscore $zset $member
    4 zrank|zrevrank $zset $member [ withscore ]
    4 zpopmin|zpopmax $zset [ $count ]
    3 zmpop 2 $zset $zset min|max [ count $count ]
    3 bzpopmin|bzpopmax $zset [ $zset ] 0|0.5
    2 bzmpop 1 2 $zset $zset min|max [ count $count ]
    3 zrandmember $zset [ $index [ withscores ] ]
    4 zscan $zset $cursor [ match $pattern ] [ count $count ]
    6 zrange $zset $index $index [ rev ] [ withscores ]
    2 zrevrange $zset $index $index [ withscores ]
    5 zrange $zset $bound $bound byscore [ rev ] [ limit $index $index ] [ withscores ]
    4 zrange $lexical $name-bound $name-bound bylex [ rev ] [ limit $index $index ]
    4 zrangebyscore|zrevrangebyscore $zset $bound $bound [ withscores ] [ limit $index $index ]
    4 zrangebylex|zrevrangebylex $lexical $name-bound $name-bound [ limit $index $index ]
    2 zrangestore $zset $zset $index $index [ rev ]
    2 zrangestore $zset $zset $bound $bound byscore [ rev ] [ limit $index $index ]
    1 zrangestore $zset $lexical $name-bound $name-bound bylex [ rev ]
    5 zcount|zremrangebyscore $zset $bound $bound
    4 zlexcount|zremrangebylex $lexical $name-bound $name-bound
    2 zremrangebyrank $zset $index $index
    5 zunion|zinter 2 $zset $zset|$set [ weights $float $float ] [ aggregate sum|min|max ] [ withscores ]
    6 zunionstore|zinterstore $zset 3 $zset $zset $zset|$set [ weights $float $float $float ] [ aggregate sum|min|max ]
    2 zdiff 2 $zset|$set $zset [ withscores ]
    2 zdiffstore $zset 2 $zset $zset|$set
    2 zintercard 2 $zset $zset|$set [ limit $count ]";

pub const CONNECTIONS: &str = "
    8 multi
    2 exec|discard|unwatch
    8 watch ( $key )
    2 ping [ $value ]
    1 echo $value
    3 hello [ 2|3|3 [ auth default|nobody secret ] [ setname $member ] ]
    1 auth [ default|nobody ] secret
    1 reset|quit|time
    2 client id|info|getname
    1 client list [ type normal|pubsub|master|other ]
    1 client setname $member
    1 client setinfo lib-name|lib-ver|other $member
    2 client no-touch|no-evict on|off|off
    2 publish $channel $value
    1 pubsub channels [ $pattern ]
    1 pubsub numsub ( $channel )
    1 pubsub numpat";

pub const SCRIPTS: &str = "
    12 eval|eval|eval_ro $script 2 $key $sibling $value $ttl
    5 evalsha|evalsha_ro $script-name 2 $key $sibling $value $ttl
    2 script load $script
    1 script exists ( $script-name )
    1 script flush [ sync|async ]
    1 script kill";

/// Each takes two keys, a value and a TTL. They store numbers, since Redis may put a text in an earlier call's allocation.
pub const LUA: &[&str] = &[
    "return redis.call('GET', KEYS[1])",
    "return redis.pcall('APPEND', KEYS[1], #ARGV[1])",
    "local n = redis.call('INCR', KEYS[1]) if n == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end return n",
    "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0",
    "redis.call('UNLINK', KEYS[1]) return redis.call('SET', KEYS[2], #ARGV[1], 'NX', 'PX', ARGV[2])",
    "redis.call('SELECT', 1) return {redis.call('EXISTS', KEYS[1]), redis.call('RPUSH', KEYS[2], #ARGV[1] / 4)}",
    "redis.setresp(3) return {redis.call('ZRANGE', KEYS[1], 0, 2, 'WITHSCORES'), redis.call('GET', 'none'), true}",
    "return {redis.pcall('BLPOP', KEYS[1], KEYS[2], 0), redis.call('TYPE', KEYS[1]), redis.call('PUBLISH', 'news', ARGV[1])}",
    "return {tonumber(ARGV[1]) or false, cmsgpack.pack(ARGV), cjson.encode(ARGV), redis.sha1hex(ARGV[1]), math.random(99)}",
    "#!lua\nreturn redis.call('DEL', KEYS[1])",
    "#!lua flags=no-writes\nreturn {redis.pcall('LLEN', KEYS[1]), redis.pcall('DEL', KEYS[1])}",
    "#!lua flags=allow-oom\nreturn redis.call('SET', KEYS[1], #ARGV[1])",
];

/// These are sent as they are: a slip could make Redis sleep, evict by chance or run its expiry cycle.
/// It also keeps `maxmemory-samples` entries on its stack, and crashes if they are millions.
pub const SERVER: &str = "
    2 flushdb|flushall [ sync|async|other ]
    8 config set maxmemory 0|0|0|0|0|1gb|1gb|1
    4 config set maxmemory-policy $policy
    6 config set $threshold 0|1|2|4|8|16|64|128|-1|x
    2 config set list-max-listpack-size -5|-2|-1|0|1|2|3|5|128
    3 config set $switch yes|no|maybe
    2 config set notify-keyspace-events KEAmn|KEAmn|KEAmn|KEAmn|KEA|Ex|K$lshz|Egmn|?
    2 config set hz|active-expire-effort|slowlog-max-len|databases|other $integer
    1 config set maxmemory-samples 0|1|5|64|2147483648
    3 config get $threshold|$switch|maxmemory|maxmemory*|notify-keyspace-events|hz|other
    1 config resetstat
    1 slowlog get 0|-2|x
    1 slowlog reset|help
    1 slowlog len [ extra ]
    1 latency latest|reset|help
    1 latency history|reset command|other
    1 latency doctor [ extra ]
    4 info [ stats|keyspace|memory|server|other ]
    1 debug set-active-expire|sleep 0
    1 debug populate 0|3|-1 [ s [ 0|5|50 ] ]
    2 debug object $key
    1 debug htstats $db [ full ]
    3 object|memory|config|client|pubsub|command|debug|script help
    1 command count
    1 command docs [ get|other ]
    1 debug digest
    1 client unpause
    1 client pause 0|-1|x [ write|all|other ]
    1 client unblock 9999|x [ timeout|error|other ]
    1 client reply on|other
    1 client kill id|user|type|other 9999|0|other|master
    1 command info get|zadd|object|config|other
    1 command list [ filterby pattern z*|other ]
    2 command getkeys eval|blpop|mset|get|ping|zunionstore|lmpop|zdiff|other $key|1|2 [ 1|2|$key [ $key ( $key|left ) ] ]
    1 other [ ( $value ) ]
    1 object|config|client other";

/// No two patterns match one channel, because Redis would deliver in a hash table's order.
pub const SUBSCRIBER: &str = "
    2 subscribe ( $channel )
    2 psubscribe ( n*|sp?rt )
    2 unsubscribe [ ( $channel ) ]
    2 punsubscribe [ ( n*|sp?rt ) ]
    1 monitor
    1 get $string
    1 ping|subscribe
    4 reset";
