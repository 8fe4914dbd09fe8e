//! Under the servers: the key to follow, more things to do to them, and the AOF's last lines beside what caused them.

use super::More;
use crate::engine::Server;
use crate::engine::replication::propagate::Origin;
use crate::scene::topology::{Shot, spelled};
use crate::scene::units::count;
use crate::ui::controls::{div, element, group, span};
use crate::ui::{Action, Cx};
use yew::prelude::*;

pub fn more(cx: Cx) -> More {
    let (shot, words) = (Shot::now(cx.look()), cx.words);
    let (server, servers) = (shot.server(shot.master), cx.node().world().servers().len());
    let is_logging = server.config().append_only;
    let switch = format!("CONFIG SET appendonly {}\nCONFIG REWRITE", if is_logging { "no" } else { "yes" });
    let settings = vec![
        cx.node_picker(),
        cx.key_field(Some(&shot.key)),
        cx.switch(element("code", "", "appendonly".into()), is_logging, shot.on(shot.master, &switch)),
    ];
    let mut actions = shot.other_offers();
    let number = if servers > 1 { servers.to_string() } else { String::new() };
    let add = format!("LAB REPLICA replica{number} OF {} LAG 2s", shot.name(shot.master));
    actions.push((text!(words, "topology.add_replica"), Action::line(add)));
    if !server.role.is_in_cluster {
        let lines = ["LAB CLUSTER 3", "LAB FOLLOW ON", "LAB FILL 20 PREFIX page: TTL 1h", "SET user:7 Ada EX 60"];
        actions.push((text!(words, "topology.make_cluster"), Action::Run(lines.map(str::to_owned).into())));
    }
    More { settings, actions, detail: aof(cx, server).unwrap_or_default() }
}

fn aof(cx: Cx, server: &Server) -> Option<Html> {
    let (words, aof) = (cx.words, server.disk.aof.as_ref().filter(|_| server.config().append_only)?);
    let (lines, base_keys) = (&aof.written.last_lines, aof.written.base.key_count());
    if lines.is_empty() {
        let is_told = base_keys > 0 && !server.disk.awaits_first_rewrite;
        return is_told.then(|| div("disk", [say!(words, "topology.aof_base", n = count(base_keys))]));
    }
    let mut rows = vec![div("logged muted", ["topology.typed", "topology.aof"].map(|key| span("", say!(words, key))))];
    for (index, (origin, item)) in lines.iter().enumerate() {
        let cause = match origin {
            Origin::Command(typed) => element("code", "", spelled(typed).into()),
            Origin::Expiry => span("", say!(words, "topology.expiry")),
            _ => span("", say!(words, "topology.eviction")),
        };
        let is_at_risk = (lines.len() - index) as u64 <= aof.unsynced;
        let risk = if is_at_risk { span("muted", say!(words, "topology.unsynced")) } else { Html::default() };
        let line = div("", [element("code", "", spelled(&item.words).into()), risk]);
        rows.push(div(if is_at_risk { "logged at-risk" } else { "logged" }, [cause, line]));
    }
    Some(group("div", "disk", rows))
}
