//! CONFIG, over the table of settings.

use super::{Call, NO_KEYS, help, table};
use crate::engine::basics::error::echo;
use crate::engine::basics::glob;
use crate::engine::basics::limits::Limit;
use crate::engine::commands::unmodelled;
use crate::engine::config::{Kind, Setting};
use crate::engine::{Bytes, Error, Reply};

table! {
    "config|get" -3 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, get, "parameter [parameter ...]" "Reads settings, by name or pattern.";
    "config|set" -4 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, set, "parameter value [parameter value ...]" "Changes settings until the next restart: all of them, or none.";
    "config|rewrite" 2 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, rewrite, "" "Writes the present settings to the config file, so that a restart keeps them.";
    "config|resetstat" 2 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, resetstat, "" "Zeroes the counters that INFO shows.";
    "config|help" 2 LOADING|STALE, NO_KEYS, help, "" "Lists these.";
}

/// Real settings that can be read, but have only this value here.
pub const FIXED: &[(&str, &str)] = &[("maxclients", "10000")];

fn get(call: &mut Call) -> Result<Reply, Error> {
    let modelled =
        Setting::all_on(call.server.version()).flat_map(|setting| setting.names().map(move |name| (name, Ok(setting))));
    let known: Vec<_> = modelled.chain(FIXED.iter().map(|&(name, value)| (name, Err(value)))).collect();
    let mut found: Vec<[Bytes; 2]> = Vec::new();
    // At worst, every byte of a pattern is compared with every byte of every name.
    let names_bytes: u64 = known.iter().map(|(name, _)| name.len() as u64).sum();
    let all_asked = call.args.rest();
    let work = all_asked.iter().map(|asked| (1 + asked.len() as u64) * names_bytes / 4).sum();
    Limit::CommandWork.check(work)?;
    call.server.meter.count(work);
    for asked in all_asked {
        if let Some(error) = known.iter().all(|(name, _)| !asked.is(name)).then(|| unmodelled::setting(asked)).flatten()
        {
            return Err(error);
        }
        let pattern = asked.iter().any(|byte| b"*?[".contains(byte)).then(|| asked.to_ascii_lowercase());
        for &(name, source) in &known {
            // A plain name comes back as it was typed.
            let shown = match &pattern {
                Some(pattern) => glob::matches(pattern, name.as_bytes()).then(|| name.into()),
                None => asked.is(name).then(|| asked.clone()),
            };
            if let Some(shown) = shown.filter(|_| !found.iter().any(|[other, _]| other.is(name))) {
                found.push([shown, source.map_or_else(Bytes::from, |setting| setting.get(&call.server.config).into())]);
            }
        }
    }
    Ok(Reply::bulks(found.into_iter().flatten()))
}

fn set(call: &mut Call) -> Result<Reply, Error> {
    let (pairs, []) = call.args.rest().as_chunks() else { return Err(Error::Syntax) };
    let failed = |name: &[u8], reason: &str| {
        Error::Said(format!("CONFIG SET failed (possibly related to argument '{}') - {reason}", echo(name, usize::MAX)))
    };
    // Every name is checked before any value.
    let mut changes: Vec<(&Setting, &str, &Bytes)> = Vec::new();
    for [typed, value] in pairs {
        let Some((setting, name)) =
            Setting::all_on(call.server.version()).find_map(|setting| Some((setting, setting.spelled_as(typed)?)))
        else {
            check_unmodelled(typed, value)?;
            continue;
        };
        if matches!(setting.kind(call.server.version()), Kind::Immutable) {
            return Err(failed(typed, "can't set immutable config"));
        }
        if changes.iter().any(|&(_, other, _)| other == name) {
            return Err(failed(typed, "duplicate parameter"));
        }
        changes.push((setting, name, value));
    }
    let mut config = call.server.config.clone();
    for &(setting, name, value) in &changes {
        let Err(reason) = setting.set(&mut config, value) else { continue };
        // Redis rolls back to the old values as CONFIG GET shows them, which loses an `n` that `A` hides.
        for (setting, ..) in changes {
            let shown = setting.get(&call.server.config);
            setting.set(&mut call.server.config, shown.as_bytes()).map_err(Error::Said)?;
        }
        return Err(failed(name.as_bytes(), &reason));
    }
    call.server.reconfigure(config);
    Ok(Reply::OK)
}

fn rewrite(call: &mut Call) -> Result<Reply, Error> {
    call.server.rewrite_config_file();
    Ok(Reply::OK)
}

/// Only a fixed setting's own value is accepted.
fn check_unmodelled(typed: &Bytes, value: &Bytes) -> Result<(), Error> {
    match FIXED.iter().find(|(name, _)| typed.is(name)) {
        Some((_, fixed)) if value.is(fixed) => Ok(()),
        Some((name, _)) => Err(Error::NotModelled(format!("changing the setting '{name}'"))),
        None => Err(unmodelled::setting(typed).unwrap_or_else(|| {
            Error::Said(format!("Unknown option or number of arguments for CONFIG SET - '{}'", echo(typed, usize::MAX)))
        })),
    }
}

fn resetstat(call: &mut Call) -> Result<Reply, Error> {
    call.server.reset_stats();
    Ok(Reply::OK)
}
