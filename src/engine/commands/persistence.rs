//! Saving, rewriting, reloading and shutting down.

use super::info::Report;
use super::{Call, NO_KEYS, table};
use crate::engine::disk::{Exit, Purpose};
use crate::engine::{Bytes, Error, Reply, Server};

table! {
    "save" 1 ADMIN|NOSCRIPT|NO_ASYNC_LOADING|NO_MULTI, NO_KEYS, save, "" "Writes the RDB file, while every client waits.";
    "bgsave" -1 ADMIN|NOSCRIPT|NO_ASYNC_LOADING, NO_KEYS, bgsave, "[SCHEDULE]" "Forks a child to write the RDB file as time passes.";
    "bgrewriteaof" 1 ADMIN|NOSCRIPT|NO_ASYNC_LOADING, NO_KEYS, bgrewriteaof, "" "Forks a child to replace the AOF's commands with a snapshot.";
    "lastsave" 1 LOADING|STALE|FAST, NO_KEYS, |call| Ok(call.server.disk.counts.last_save_s.into()),
        "" "Gives the Unix time of the last save, or of the start.";
    "shutdown" -1 ADMIN|NOSCRIPT|LOADING|STALE|NO_MULTI|ALLOW_BUSY, NO_KEYS, shutdown,
        "[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]" "Stops the server until LAB RESTART. It saves first if there is a save rule.";
}

fn is_running(server: &Server, purpose: Purpose) -> bool {
    server.disk.child.as_ref().is_some_and(|child| child.purpose == purpose)
}

fn check_not_saving(server: &Server) -> Result<(), Error> {
    if is_running(server, Purpose::Rdb) { Err(Error::said("Background save already in progress")) } else { Ok(()) }
}

fn save(call: &mut Call) -> Result<Reply, Error> {
    check_not_saving(call.server)?;
    call.server.save();
    Ok(Reply::OK)
}

fn bgsave(call: &mut Call) -> Result<Reply, Error> {
    let may_wait = call.args.take("schedule") || call.server.stream.is_held;
    call.args.end()?;
    check_not_saving(call.server)?;
    if call.server.disk.child.is_some() && !may_wait {
        return Err(Error::said(
            "Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE in order to schedule \
             a BGSAVE whenever possible.",
        ));
    }
    let has_started = call.server.fork_or_schedule(Purpose::Rdb);
    Ok(Reply::status(if has_started { "Background saving started" } else { "Background saving scheduled" }))
}

fn bgrewriteaof(call: &mut Call) -> Result<Reply, Error> {
    if is_running(call.server, Purpose::Aof) {
        return Err(Error::said("Background append only file rewriting already in progress"));
    }
    Ok(Reply::status(match call.server.fork_or_schedule(Purpose::Aof) {
        true => "Background append only file rewriting started",
        false => "Background append only file rewriting scheduled",
    }))
}

fn shutdown(call: &mut Call) -> Result<Reply, Error> {
    let mut given = [false; 5];
    while let Some(option) = ["save", "nosave", "now", "force", "abort"].iter().position(|name| call.args.take(name)) {
        given[option] = true;
    }
    call.args.end()?;
    match given {
        [false, false, false, false, true] => Err(Error::said("No shutdown in progress.")),
        [true, true, ..] | [.., true] => Err(Error::Syntax),
        [.., false, _] if call.server.disk.awaits_first_rewrite => {
            Err(Error::said("Errors trying to SHUTDOWN. Check logs."))
        }
        [save, nosave, _, force, _] => {
            let saves = (save || nosave).then_some(save);
            call.server.disk.exit = Some(if force { Exit::Forced(saves) } else { Exit::Clean(saves) });
            Ok(Reply::OK)
        }
    }
}

/// DEBUG RELOAD.
pub(super) fn reload(server: &mut Server, options: &[Bytes]) -> Result<Reply, Error> {
    match options.iter().find(|option| !option.is("nosave")) {
        Some(option) if option.is("merge") || option.is("noflush") => {
            return Err(Error::NotModelled("merging with DEBUG RELOAD".into()));
        }
        Some(_) => return Err(Error::said("DEBUG RELOAD only supports the MERGE, NOFLUSH and NOSAVE options.")),
        None if options.is_empty() => server.save(),
        None => {}
    }
    if server.load_rdb() { Ok(Reply::OK) } else { nothing_to_load(server, "RDB dump") }
}

/// DEBUG LOADAOF.
pub(super) fn load_aof(server: &mut Server) -> Result<Reply, Error> {
    if server.disk.loadable_aof().is_none() {
        return nothing_to_load(server, "AOF files");
    }
    server.load_aof();
    server.disk.counts.changes_since_save = 0;
    Ok(Reply::OK)
}

/// Redis has emptied the keyspace by the time that it finds out.
fn nothing_to_load(server: &mut Server, file: &str) -> Result<Reply, Error> {
    server.read_in(&Default::default(), false);
    Err(Error::Said(format!("Error trying to load the {file}, check server logs.")))
}

/// INFO's section.
pub(super) fn report(server: &Server, report: &mut Report) {
    let (disk, counts) = (&server.disk, &server.disk.counts);
    let seconds = |purpose| match &disk.child {
        Some(child) if child.purpose == purpose => (server.now_us - child.started_us) / 1_000_000,
        _ => -1,
    };
    let [saves, rewrites] = counts.started;
    let [rdb_copied, aof_copied] = counts.last_copied_bytes;
    let aof = disk.aof.as_ref().filter(|_| disk.is_logging);
    for (name, value) in &[
        ("loading", 0),
        ("current_cow_size", server.copied_bytes() as i64),
        ("rdb_changes_since_last_save", counts.changes_since_save as i64),
        ("rdb_bgsave_in_progress", is_running(server, Purpose::Rdb).into()),
        ("rdb_last_save_time", counts.last_save_s),
        ("rdb_last_bgsave_status", 0),
        ("rdb_last_bgsave_time_sec", counts.last_seconds[0].unwrap_or(-1)),
        ("rdb_current_bgsave_time_sec", seconds(Purpose::Rdb)),
        ("rdb_saves", saves as i64),
        ("rdb_last_cow_size", rdb_copied as i64),
        ("rdb_last_load_keys_expired", counts.last_load.skipped_as_dead as i64),
        ("rdb_last_load_keys_loaded", counts.last_load.keys as i64),
        ("aof_enabled", server.config.append_only.into()),
        ("aof_rewrite_in_progress", is_running(server, Purpose::Aof).into()),
        ("aof_rewrite_scheduled", counts.is_scheduled[1].into()),
        ("aof_last_rewrite_time_sec", counts.last_seconds[1].unwrap_or(-1)),
        ("aof_current_rewrite_time_sec", seconds(Purpose::Aof)),
        ("aof_last_bgrewrite_status", 0),
        ("aof_rewrites", rewrites as i64),
        ("aof_last_write_status", 0),
        ("aof_last_cow_size", aof_copied as i64),
    ] {
        // No write to this disk ever fails.
        report.field(name, if name.ends_with("status") { "ok".to_owned() } else { value.to_string() });
    }
    if let Some(aof) = aof {
        report.field("aof_current_size", aof.written.file_bytes);
        report.field("aof_base_size", aof.base_bytes);
    }
}
