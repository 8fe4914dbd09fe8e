//! INCREX, which counts, keeps within bounds and sets a deadline in one step. It is a whole rate limiter.

use super::args::integer;
use super::set::TtlOption;
use super::strings::not_a_float;
use super::ttl::{TimeForm, remove_ttl};
use super::{Call, ONE_KEY, table};
use crate::engine::basics::number::{LongDouble, parse_integer};
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::value::StringValue;
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Error, Reply};

table! {
    "increx" -2 WRITE|DENYOOM|FAST|NEWER, ONE_KEY, increx,
        "key [BYINT increment|BYFLOAT increment] [LBOUND min] [UBOUND max] [SATURATE] [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|PERSIST] [ENX]"
        "Adds to a number unless that would pass a bound, and sets its deadline. It gives the value and the change.";
}

#[derive(Default)]
struct Options<'a> {
    /// With whether it is BYFLOAT.
    amount: Option<(bool, &'a Bytes)>,
    bounds: [Option<&'a Bytes>; 2],
    saturates: bool,
    ttl: TtlOption<'a>,
    persists: bool,
    keeps_deadline: bool,
}

/// The reply, and the value to store, if there is a change.
type Sum = ([Reply; 2], Option<StringValue>);

const BOUNDS: [&str; 2] = ["LBOUND", "UBOUND"];

fn parse<'a>(call: &mut Call<'a>) -> Result<Options<'a>, Error> {
    let mut options = Options::default();
    while let Some(word) = call.args.optional() {
        let is_timed = !matches!(options.ttl, TtlOption::None) || options.persists;
        let is_repeat = if word.is("byint") || word.is("byfloat") {
            let is_repeat = options.amount.replace((word.is("byfloat"), call.args.word()?)).is_some();
            // A bad amount is noticed at once, and a bad bound or time only at the end.
            if !is_repeat {
                drop(adder(call, &Options { amount: options.amount, ..Options::default() })?);
            }
            is_repeat
        } else if let Some(end) = BOUNDS.iter().position(|name| word.is(name)) {
            options.bounds[end].replace(call.args.word()?).is_some()
        } else if let Some(form) = TimeForm::from_option(word).filter(|_| !is_timed) {
            options.ttl = TtlOption::Time(form, call.args.word()?);
            false
        } else if word.is("persist") {
            options.persists = true;
            is_timed || options.keeps_deadline
        } else if word.is("enx") {
            std::mem::replace(&mut options.keeps_deadline, true) || options.persists
        } else {
            !word.is("saturate") || std::mem::replace(&mut options.saturates, true)
        };
        if is_repeat {
            return Err(Error::Syntax);
        }
    }
    Ok(options)
}

/// The amount and the two bounds, each of which is `kind` of number.
fn numbers<T>(
    options: &Options,
    kind: &str,
    mut read: impl FnMut(&Bytes) -> Option<T>,
) -> Result<[Option<T>; 3], Error> {
    let mut number = |name: &str, word: Option<&Bytes>| {
        word.map(|word| read(word).ok_or_else(|| Error::Said(format!("{name} is not {kind}")))).transpose()
    };
    let amount = number("Increment", options.amount.map(|(_, word)| word))?;
    Ok([amount, number(BOUNDS[0], options.bounds[0])?, number(BOUNDS[1], options.bounds[1])?])
}

fn crossed_bounds() -> Error {
    Error::said("LBOUND can't be greater than UBOUND")
}

type Adder<'a> = Box<dyn Fn(&mut Call, Option<Bytes>) -> Result<Sum, Error> + 'a>;

fn whole_adder<'a>(options: &Options) -> Result<Adder<'a>, Error> {
    let [amount, least, most] = numbers(options, "an integer or out of range", |word| parse_integer(word))?;
    let (least, most, saturates) = (least.unwrap_or(i64::MIN), most.unwrap_or(i64::MAX), options.saturates);
    if least > most {
        return Err(crossed_bounds());
    }
    Ok(Box::new(move |_, old| {
        let old = old.map_or(Ok(0), |old| integer(&old))?;
        let wanted = i128::from(old) + i128::from(amount.unwrap_or(1));
        let new = wanted.clamp(least.into(), most.into()) as i64;
        if i128::from(new) != wanted && !saturates {
            return Ok(([old.into(), 0_i64.into()], None));
        }
        let change = new.checked_sub(old).ok_or_else(|| Error::said("applied increment would overflow"))?;
        Ok(([new.into(), change.into()], Some(StringValue::Integer(new))))
    }))
}

fn float_adder<'a>(call: &mut Call, options: &Options) -> Result<Adder<'a>, Error> {
    let read = |word: &Bytes| LongDouble::parse(word, &mut call.server.meter);
    let [amount, least, most] = numbers(options, "a valid float", read)?;
    let (amount, saturates) = (amount.unwrap_or_default(), options.saturates);
    if !amount.is_finite() {
        return Err(Error::said("BYFLOAT increment cannot be Infinity"));
    }
    let (least, most) = (least.unwrap_or(LongDouble::LARGEST.negated()), most.unwrap_or(LongDouble::LARGEST));
    if most.is_below(least) {
        return Err(crossed_bounds());
    }
    Ok(Box::new(move |call, old| {
        let meter = &mut call.server.meter;
        let old = LongDouble::parse(old.as_deref().unwrap_or(b"0"), meter).ok_or_else(not_a_float)?;
        if !old.is_finite() {
            return Err(Error::said("value cannot be Infinity"));
        }
        let wanted = old.plus(amount);
        let new = match wanted {
            Some(sum) if !sum.is_below(least) && !most.is_below(sum) => sum,
            _ if !saturates => return Ok(([Reply::Bulk(old.text(meter)), Reply::bulk("0")], None)),
            _ if wanted.map_or(amount.is_below(LongDouble::default()), |sum| sum.is_below(least)) => least,
            _ => most,
        };
        let change = new.plus(old.negated()).ok_or_else(|| Error::said("applied increment would be Infinity"))?;
        let text = new.text(meter);
        let replies = [Reply::Bulk(text.clone()), Reply::Bulk(change.text(meter))];
        Ok((replies, Some(StringValue::text(text, call.server.version()))))
    }))
}

fn adder<'a>(call: &mut Call, options: &Options) -> Result<Adder<'a>, Error> {
    if options.amount.is_some_and(|(is_float, _)| is_float) { float_adder(call, options) } else { whole_adder(options) }
}

fn increx(call: &mut Call) -> Result<Reply, Error> {
    let (key, options) = (call.args.word()?, parse(call)?);
    let is_float = options.amount.is_some_and(|(is_float, _)| is_float);
    let (add, deadline_ms) = (adder(call, &options)?, options.ttl.deadline_ms(call)?);
    if options.keeps_deadline && deadline_ms.is_none() {
        return Err(Error::said("ENX flag requires an expiration"));
    }
    let (found, old) = call.lookup_string(key, Lookup::Write)?.unzip();
    let (replies, new) = add(call, old)?;
    let replies = Reply::Array(replies.into());
    let Some(new) = new else { return Ok(replies) };
    let has_deadline = found.is_some_and(|id| call.entry(id).deadline_ms().is_some());
    let deadline_ms = deadline_ms.filter(|_| !(options.keeps_deadline && has_deadline));
    if deadline_ms.is_some_and(|ms| call.is_past(ms)) {
        call.store_nothing(key, found);
        return Ok(replies);
    }
    let text = new.bytes();
    let id = call.store_number(key, found, new);
    call.record(key, What::Written(b'$', if is_float { "incrbyfloat" } else { "incrby" }));
    let ending = match deadline_ms {
        Some(deadline_ms) => {
            call.server.set_deadline(call.db, id, deadline_ms);
            call.record(key, What::TtlSet { deadline_ms });
            vec!["PXAT".into(), deadline_ms.into()]
        }
        None if options.persists => {
            remove_ttl(call, key, id);
            Vec::new()
        }
        None => vec!["KEEPTTL".into()],
    };
    call.did(1, || [vec!["SET".into(), key.clone(), text], ending].concat());
    Ok(replies)
}
