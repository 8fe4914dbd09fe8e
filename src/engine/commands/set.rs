//! SET and its relatives: the commands that replace a string, or read one and change its fate.

use super::args::integer;
use super::comparison::Comparison;
use super::ttl::{TimeForm, apply_deadline, remove_ttl};
use super::{Args, Call, Keys, ONE_KEY, table};
use crate::engine::keyspace::Lookup;
use crate::engine::observe::journal::What;
use crate::engine::version::Dialect;
use crate::engine::{Bytes, Error, Reply};

table! {
    "set" -3 WRITE|DENYOOM, ONE_KEY, set,
        "key value [NX|XX|IFEQ value|IFNE value|IFDEQ digest|IFDNE digest] [GET] [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|KEEPTTL]"
        "Stores a string. Any deadline is dropped unless you give one or say KEEPTTL.";
    "setnx" 3 WRITE|DENYOOM|FAST, ONE_KEY, setnx, "key value" "Stores a string if the key is missing.";
    "setex" 4 WRITE|DENYOOM, ONE_KEY, |call| set_with_ttl(call, TimeForm::Seconds),
        "key seconds value" "Stores a string with a TTL in seconds.";
    "psetex" 4 WRITE|DENYOOM, ONE_KEY, |call| set_with_ttl(call, TimeForm::Milliseconds),
        "key milliseconds value" "Stores a string with a TTL in milliseconds.";
    "getset" 3 WRITE|DENYOOM|FAST, ONE_KEY, getset, "key value" "Swaps in a new string and drops any deadline.";
    "mset" -3 WRITE|DENYOOM, Keys(1, -1, 2), |call| mset(call, false),
        "key value [key value ...]" "Stores several strings and drops their deadlines.";
    "msetnx" -3 WRITE|DENYOOM, Keys(1, -1, 2), |call| mset(call, true),
        "key value [key value ...]" "Stores several strings if all the keys are missing.";
    "getex" -2 WRITE|FAST, ONE_KEY, getex,
        "key [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|PERSIST]"
        "Reads a string and changes its deadline.";
    "getdel" 2 WRITE|FAST, ONE_KEY, getdel, "key" "Reads a string and deletes it, in one step.";
}

#[derive(Clone, Copy, Default)]
pub(super) enum TtlOption<'a> {
    #[default]
    None,
    /// KEEPTTL for SET, PERSIST for GETEX.
    Keyword,
    Time(TimeForm, &'a Bytes),
}

#[derive(Default)]
struct SetOptions<'a> {
    must_exist: Option<bool>,
    comparison: Option<Comparison<'a>>,
    get: bool,
    ttl: TtlOption<'a>,
}

impl<'a> TtlOption<'a> {
    /// Reads one more TTL option. Repeating the same one is allowed, and the last wins.
    pub(super) fn followed_by(self, args: &mut Args<'a>, keyword: &str) -> Result<Self, Error> {
        let word = args.word()?;
        let next = match TimeForm::from_option(word) {
            Some(form) => Self::Time(form, args.word()?),
            None if word.is(keyword) => Self::Keyword,
            None => return Err(Error::Syntax),
        };
        match (self, next) {
            (Self::None, _) | (Self::Keyword, Self::Keyword) => Ok(next),
            (Self::Time(before, _), Self::Time(form, _)) if before == form => Ok(next),
            _ => Err(Error::Syntax),
        }
    }

    /// Unlike EXPIRE, these commands refuse zero and negative times.
    #[inline(always)]
    pub(super) fn deadline_ms(self, call: &Call) -> Result<Option<i64>, Error> {
        let Self::Time(form, word) = self else { return Ok(None) };
        let time = integer(word)?;
        let deadline_ms = form.deadline_ms(time, call.server.now_ms()).filter(|_| time > 0);
        deadline_ms.map(Some).ok_or(Error::InvalidExpireTime(call.command.name))
    }
}

impl<'a> SetOptions<'a> {
    /// Quirk: Redis refuses a comparison after NX or XX, but not those after a comparison.
    fn require(&mut self, must_exist: bool, dialect: Dialect) -> Result<(), Error> {
        let clashes = self.must_exist.replace(must_exist) == Some(!must_exist);
        if clashes || (self.comparison.is_some() && dialect == Dialect::Valkey) { Err(Error::Syntax) } else { Ok(()) }
    }

    fn compare(&mut self, comparison: Comparison<'a>, dialect: Dialect) -> Result<(), Error> {
        let earlier = self.comparison.replace(comparison);
        let clashes = earlier.is_some_and(|earlier| earlier.name != comparison.name || dialect == Dialect::Valkey);
        if clashes || self.must_exist.is_some() { Err(Error::Syntax) } else { Ok(()) }
    }
}

fn set(call: &mut Call) -> Result<Reply, Error> {
    let (key, value) = (call.args.word()?, call.args.word()?);
    let mut options = SetOptions::default();
    while !call.args.is_empty() {
        if call.args.take("nx") {
            options.require(false, call.server.version().dialect())?;
        } else if call.args.take("xx") {
            options.require(true, call.server.version().dialect())?;
        } else if let Some(comparison) = Comparison::take(&mut call.args, call.server.version().comparisons())? {
            options.compare(comparison, call.server.version().dialect())?;
        } else if call.args.take("get") {
            options.get = true;
        } else {
            options.ttl = options.ttl.followed_by(&mut call.args, "keepttl")?;
        }
    }
    write(call, key, value, &options)
}

fn setnx(call: &mut Call) -> Result<Reply, Error> {
    let (key, value) = (call.args.word()?, call.args.word()?);
    let reply = write(call, key, value, &SetOptions { must_exist: Some(false), ..SetOptions::default() })?;
    Ok((!matches!(reply, Reply::Nil)).into())
}

fn set_with_ttl(call: &mut Call, form: TimeForm) -> Result<Reply, Error> {
    let (key, time, value) = (call.args.word()?, call.args.word()?, call.args.word()?);
    write(call, key, value, &SetOptions { ttl: TtlOption::Time(form, time), ..SetOptions::default() })
}

fn getset(call: &mut Call) -> Result<Reply, Error> {
    let (key, value) = (call.args.word()?, call.args.word()?);
    write(call, key, value, &SetOptions { get: true, ..SetOptions::default() })
}

#[inline(always)]
fn write(call: &mut Call, key: &Bytes, value: &Bytes, options: &SetOptions) -> Result<Reply, Error> {
    let deadline_ms = options.ttl.deadline_ms(call)?;
    let old = if options.get { call.lookup_string(key, Lookup::Read)? } else { None };
    let found = call.lookup(key, Lookup::Write);
    let is_wanted = options.must_exist.is_none_or(|must_exist| must_exist == found.is_some());
    if is_wanted && found.is_some() && options.comparison.is_some() && call.server.version().comparing_is_a_read() {
        call.lookup(key, Lookup::Read);
    }
    let goes_ahead = is_wanted
        && match options.comparison {
            Some(comparison) => comparison.holds(call, found)?,
            None => true,
        };
    if goes_ahead && deadline_ms.is_some_and(|ms| !call.server.version().set_stores_dead_keys() && call.is_past(ms)) {
        call.store_nothing(key, found);
    } else if goes_ahead {
        let encoded = call.server.encode(value);
        let id = match options.ttl {
            TtlOption::None => call.overwrite(key, found, encoded),
            _ => call.replace(key, found, encoded),
        };
        call.record(key, What::Written(b'$', "set"));
        if let Some(deadline_ms) = deadline_ms {
            call.server.set_deadline(call.db, id, deadline_ms);
            call.record(key, What::TtlSet { deadline_ms });
        }
    }
    Ok(if goes_ahead && !options.get { Reply::OK } else { old.map(|(_, bytes)| bytes).into() })
}

fn mset(call: &mut Call, only_new: bool) -> Result<Reply, Error> {
    let (pairs, []) = call.args.rest().as_chunks() else { return Err(call.wrong_arity()) };
    if only_new && pairs.iter().any(|[key, _]| call.lookup(key, Lookup::Write).is_some()) {
        return Ok(false.into());
    }
    for (nth, [key, value]) in pairs.iter().enumerate() {
        let has_looked = only_new && call.server.version().msetnx_looks_once();
        let found = if has_looked { call.server.peek(call.db, key) } else { call.lookup(key, Lookup::Write) };
        let id = call.overwrite(key, found, call.server.encode(value));
        call.renew_if_among(id, &pairs[..nth]);
        call.record(key, What::Written(b'$', "set"));
    }
    Ok(if only_new { true.into() } else { Reply::OK })
}

fn getex(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let mut ttl = TtlOption::None;
    while !call.args.is_empty() {
        ttl = ttl.followed_by(&mut call.args, "persist")?;
    }
    if call.server.version().dialect() == Dialect::Valkey {
        ttl.deadline_ms(call)?;
    }
    let Some((id, bytes)) = call.lookup_string(key, Lookup::Read)? else { return Ok(Reply::Nil) };
    if let Some(deadline_ms) = ttl.deadline_ms(call)? {
        apply_deadline(call, key, id, deadline_ms);
    } else if matches!(ttl, TtlOption::Keyword) {
        remove_ttl(call, key, id);
    }
    Ok(Reply::Bulk(bytes))
}

fn getdel(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let Some((id, bytes)) = call.lookup_string(key, Lookup::Read)? else { return Ok(Reply::Nil) };
    call.delete(id, false);
    Ok(Reply::Bulk(bytes))
}
