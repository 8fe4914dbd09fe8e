//! DEBUG, which a real server allows only with `enable-debug-command`.

use super::{Call, NO_KEYS, table};
use crate::engine::error::echo;
use crate::engine::number::parse_integer;
use crate::engine::{Error, Reply};

table! {
    "debug" -2 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, debug, "SET-ACTIVE-EXPIRE 0|1" "Switches the active expiry cycle off or on.";
}

fn debug(call: &mut Call) -> Result<Reply, Error> {
    let subcommand = call.args.word()?;
    match call.args.rest() {
        [switch] if subcommand.is("set-active-expire") => {
            call.server.expiry.switched_off = parse_integer(switch).unwrap_or(0) == 0;
            Ok(Reply::OK)
        }
        _ => Err(Error::Said(format!(
            "unknown subcommand or wrong number of arguments for '{}'. Try DEBUG HELP.",
            echo(subcommand, super::ECHO_BYTES)
        ))),
    }
}
