//! The texts that depend on how the server keeps its keys. The rest of the figure names those of Redis 7.2.

use crate::engine::version::Buckets;
use crate::scene::Look;

pub fn on_this_server(look: Look, key: &'static str) -> &'static str {
    let version = look.node.server().version();
    let (is_joined, has_slots) = (version.joins_key_and_value(), version.buckets() == Buckets::Slots);
    match key {
        "dicts.all_alive" if is_joined => "dicts.joined.all_alive",
        "dicts.check_none" if is_joined => "dicts.joined.check_none",
        "dicts.check_alive" if is_joined => "dicts.joined.check_alive",
        "dicts.check_dead" if is_joined => "dicts.joined.check_dead",
        "dicts.ttl_set" if is_joined => "dicts.joined.ttl_set",
        "dicts.reach_chain" if has_slots => "dicts.slots.reach",
        "dicts.order" if has_slots => "dicts.slots.order",
        key => key,
    }
}
