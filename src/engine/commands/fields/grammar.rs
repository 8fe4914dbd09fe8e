//! Reading the arguments of the commands for fields' deadlines.
//!
//! Redis and Valkey built these commands apart. They take much the same lines, but refuse bad ones in different words,
//! and in a different order. Redis takes options on either side of the fields, and Valkey only before them.

use crate::engine::basics::error::echo;
use crate::engine::basics::number::parse_integer;
use crate::engine::commands::Call;
use crate::engine::commands::args::{Args, integer};
use crate::engine::commands::ttl::{Conditions, TimeForm};
use crate::engine::version::Dialect;
use crate::engine::{Bytes, Error};

const VALKEY_COUNT: &str = "numfields should be greater than 0 and match the provided number of fields";

/// What HGETEX or HSETEX is to do about the deadline.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Timing<'a> {
    #[default]
    Unsaid,
    /// PERSIST for HGETEX, and KEEPTTL for HSETEX.
    Keyword,
    Time(TimeForm, &'a Bytes),
}

#[derive(Default)]
pub struct Options<'a> {
    pub timing: Timing<'a>,
    /// FXX or FNX, and XX or NX.
    pub fields_exist: Option<bool>,
    pub key_exists: Option<bool>,
    /// Names, or for HSETEX, names and values.
    pub fields: &'a [Bytes],
}

/// Unlike a key's, a field's TTL may not be negative.
pub fn deadline_ms(call: &Call, form: TimeForm, word: &Bytes) -> Result<i64, Error> {
    let (time, version) = (integer(word)?, call.server.version());
    if time < 0 && version.dialect() == Dialect::Redis {
        return Err(Error::said("invalid expire time, must be >= 0"));
    }
    let deadline_ms = form.deadline_ms(time, call.server.now_ms());
    let is_valid = |&ms: &i64| time >= 0 && ms <= version.latest_field_deadline_ms();
    deadline_ms.filter(is_valid).ok_or(Error::InvalidExpireTime(call.command.name))
}

/// `FIELDS count field…`, and nothing else.
pub fn only_fields<'a>(call: &mut Call<'a>) -> Result<&'a [Bytes], Error> {
    let (keyword, count, fields) = (call.args.word()?, call.args.word()?, call.args.rest());
    let is_right = |count: i64| count == fields.len() as i64;
    let complaint = match (call.server.version().dialect(), parse_integer(count)) {
        // Quirk: Valkey does not look at the word FIELDS.
        (Dialect::Valkey, _) if is_right(integer(count)?) => return Ok(fields),
        (Dialect::Valkey, _) if call.command.reads_only() => return Err(Error::Syntax),
        (Dialect::Valkey, _) => VALKEY_COUNT,
        _ if !keyword.is("fields") => "Mandatory argument FIELDS is missing or not at the right position",
        (_, None | Some(..=0)) => "Number of fields must be a positive integer",
        (_, Some(count)) if is_right(count) => return Ok(fields),
        _ => "The `numfields` parameter must match the number of arguments",
    };
    Err(Error::said(complaint))
}

fn unknown(word: &Bytes) -> Error {
    Error::Said(format!("unknown argument: {}", echo(word, usize::MAX)))
}

/// Redis's `count field…`, after the word FIELDS.
fn counted<'a>(args: &mut Args<'a>, width: usize, bad_count: &str) -> Result<&'a [Bytes], Error> {
    let count = parse_integer(args.word()?).filter(|count| (1..=i32::MAX.into()).contains(count));
    let words = (count.ok_or_else(|| Error::said(bad_count))? as usize).saturating_mul(width);
    args.several(words).ok_or_else(|| Error::said("wrong number of arguments"))
}

/// Valkey's options, which are whatever comes before the word FIELDS, and the rest of the line.
fn split_at_fields<'a>(call: &mut Call<'a>) -> Result<(Args<'a>, Args<'a>), Error> {
    let words = call.args.rest();
    let at = words[..words.len() - 1].iter().position(|word| word.is("fields"));
    let at = at.ok_or_else(|| Error::said(VALKEY_COUNT))?;
    Ok((Args::new(&words[..at]), Args::new(&words[at + 1..])))
}

fn counted_to_the_end<'a>(mut args: Args<'a>, width: i64) -> Result<&'a [Bytes], Error> {
    let (count, fields) = (args.integer()?, args.rest());
    let is_right = count > 0 && count.checked_mul(width) == Some(fields.len() as i64);
    if is_right { Ok(fields) } else { Err(Error::said(VALKEY_COUNT)) }
}

/// HEXPIRE and its relatives, after the key: the deadline, the conditions and the fields.
pub fn expiry<'a>(call: &mut Call<'a>, form: TimeForm) -> Result<(i64, Conditions, &'a [Bytes]), Error> {
    let time = call.args.word()?;
    if call.server.version().dialect() == Dialect::Valkey {
        let (mut options, rest) = split_at_fields(call)?;
        let (conditions, fields) = (Conditions::parse(options.rest())?, counted_to_the_end(rest, 1)?);
        return Ok((deadline_ms(call, form, time)?, conditions, fields));
    }
    let (deadline_ms, mut fields, mut named) = (deadline_ms(call, form, time)?, None, Vec::new());
    while let Some(word) = call.args.optional() {
        match word.is("fields") {
            true if fields.is_some() => return Err(Error::said("FIELDS keyword specified multiple times")),
            true if call.args.len() < 2 => {
                return Err(Error::said("FIELDS requires at least numfields and one field argument"));
            }
            true => fields = Some(counted(&mut call.args, 1, "Parameter `numFields` should be greater than 0")?),
            false if Conditions::NAMES.iter().any(|name| word.is(name)) => named.push(word.clone()),
            false => return Err(unknown(word)),
        }
    }
    let fields = fields.ok_or_else(|| Error::said("missing FIELDS argument"))?;
    if named.iter().any(|name| !name.eq_ignore_ascii_case(&named[0])) {
        return Err(Error::said("Multiple condition flags specified"));
    }
    Ok((deadline_ms, Conditions::parse(&named)?, fields))
}

/// HGETEX or HSETEX, after the key.
pub fn options<'a>(call: &mut Call<'a>, is_write: bool) -> Result<Options<'a>, Error> {
    let keyword = if is_write { "keepttl" } else { "persist" };
    match call.server.version().dialect() {
        Dialect::Redis => redis_options(call, is_write, keyword),
        Dialect::Valkey => valkey_options(call, is_write, keyword),
    }
}

fn redis_options<'a>(call: &mut Call<'a>, is_write: bool, keyword: &str) -> Result<Options<'a>, Error> {
    let mut options = Options::default();
    let only_one = |of: &str| Err(Error::Said(format!("Only one of {of} arguments can be specified")));
    while let Some(word) = call.args.optional() {
        let form = TimeForm::from_option(word);
        if word.is("fields") {
            if !options.fields.is_empty() {
                return Err(Error::said("FIELDS keyword specified multiple times"));
            }
            if call.args.is_empty() {
                return Err(call.wrong_arity());
            }
            options.fields = counted(&mut call.args, 1 + usize::from(is_write), "invalid number of fields")?;
        } else if form.is_some() || word.is(keyword) {
            if options.timing != Timing::Unsaid {
                return only_one(&format!("EX, PX, EXAT, PXAT or {}", keyword.to_ascii_uppercase()));
            }
            options.timing = Timing::Keyword;
            if let Some(form) = form {
                let time = call.args.optional().ok_or_else(|| Error::said("missing expire time"))?;
                deadline_ms(call, form, time)?;
                options.timing = Timing::Time(form, time);
            }
        } else if is_write && (word.is("fxx") || word.is("fnx")) {
            if options.fields_exist.replace(word.is("fxx")).is_some() {
                return only_one("FXX or FNX");
            }
        } else {
            return Err(unknown(word));
        }
    }
    if options.fields.is_empty() { Err(Error::said("missing FIELDS argument")) } else { Ok(options) }
}

/// As for SET, an option may be repeated but not contradicted.
fn valkey_options<'a>(call: &mut Call<'a>, is_write: bool, keyword: &str) -> Result<Options<'a>, Error> {
    let (mut options, (mut words, rest)) = (Options::default(), split_at_fields(call)?);
    while let Some(word) = words.optional() {
        let agrees = |slot: &mut Option<bool>, exists| slot.replace(exists) != Some(!exists);
        let is_allowed = match (TimeForm::from_option(word), options.timing) {
            (Some(form), before) => {
                options.timing = Timing::Time(form, words.word()?);
                before == Timing::Unsaid || matches!(before, Timing::Time(earlier, _) if earlier == form)
            }
            (None, before) if word.is(keyword) => {
                options.timing = Timing::Keyword;
                !matches!(before, Timing::Time(..))
            }
            _ if word.is("fxx") || word.is("fnx") => is_write && agrees(&mut options.fields_exist, word.is("fxx")),
            _ if word.is("xx") || word.is("nx") => is_write && agrees(&mut options.key_exists, word.is("xx")),
            _ => false,
        };
        if !is_allowed {
            return Err(Error::Syntax);
        }
    }
    Ok(Options { fields: counted_to_the_end(rest, 1 + i64::from(is_write))?, ..options })
}
