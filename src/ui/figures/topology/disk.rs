//! The master's disk: the AOF's last lines beside what caused them, and the RDB file.

use super::Subject;
use super::servers::spelled;
use crate::engine::replication::propagate::Origin;
use crate::scene::units::count;
use crate::ui::controls::{div, element, group, span};
use yew::prelude::*;

impl Subject<'_> {
    pub(super) fn disk(&self) -> Html {
        let (server, words) = (&self.servers[self.master], self.cx.words);
        let aof = server.disk.aof.as_ref().filter(|_| server.config().append_only);
        let files = match (&server.disk.child, &server.disk.rdb) {
            (Some(_), _) => text!(words, "topology.child"),
            (_, Some(rdb)) => {
                let age = words.span((self.cx.node().now_us() - rdb.at_us) / 1000);
                text!(words, "topology.rdb", n = count(rdb.key_count()), span = age)
            }
            _ => text!(words, if aof.is_some() { "topology.no_rdb" } else { "topology.no_files" }),
        };
        let title = element("b", "", say!(words, "topology.disk", name = self.name(self.master)));
        let mut rows = vec![div("row", [title, span("muted", files)])];
        if let Some(aof) = aof.filter(|aof| !(server.disk.awaits_first_rewrite && aof.written.last_lines.is_empty())) {
            let lines = &aof.written.last_lines;
            let heading = if lines.is_empty() { "topology.aof_base" } else { "topology.aof" };
            let base = count(aof.written.base.key_count());
            let typed = if lines.is_empty() { Html::default() } else { say!(words, "topology.typed") };
            rows.push(div("logged muted", [span("", typed), span("", say!(words, heading, n = base))]));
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
        }
        group("div", "disk", rows)
    }
}
