//! A master and its replicas: a box for each, and the wires between them.

use super::Subject;
use crate::engine::Bytes;
use crate::engine::observe::inspect::KeyView;
use crate::scene::units::{count, name, time_of_day};
use crate::ui::controls::{div, element, group, span, subtitle};
use crate::ui::figures::svg;
use crate::ui::figures::table::{glyph, glyph_class};
use yew::prelude::*;

/// More keys than this are drawn in proportion.
const GLYPHS: u64 = 11;
const PARCELS_DRAWN: usize = 14;
const WORDS_SHOWN: usize = 6;
const WIRE_HEIGHT: f64 = 14.0;

/// A command on one line.
pub(super) fn spelled(words: &[Bytes]) -> String {
    let mut line = String::new();
    for word in words.iter().take(WORDS_SHOWN) {
        line += &if word.is_filler() { "…".to_owned() } else { name(word) };
        line.push(' ');
    }
    line + if words.len() > WORDS_SHOWN { "…" } else { "" }
}

impl Subject<'_> {
    pub(super) fn family(&self, master: usize) -> Html {
        let mut followers = Vec::new();
        for node in 0..self.servers.len() {
            if node != master && self.root_of(node) == master {
                followers.push(div("follower", [self.wire(node, master), self.server(node)]));
            }
        }
        div("family", [div("kin", [self.server(master), group("div", "followers", followers)])])
    }

    fn server(&self, node: usize) -> Html {
        let (server, words, shown) = (&self.servers[node], self.cx.words, self.cx.node());
        let (role, now_ms) = (&server.role, self.clock_ms(node));
        let skew = match role.skew_us / 1000 {
            0 => Html::default(),
            ms => say!(words, if ms > 0 { "topology.ahead" } else { "topology.behind" }, span = words.span(ms.abs())),
        };
        let title = match self.servers.len() {
            1 => subtitle((&role.own.name).into()),
            _ => self.cx.command_button("quiet", role.own.name.clone(), format!("LAB NODE {}", role.own.name)),
        };
        let head = div("row", [title, group("span", "code muted", vec![time_of_day(now_ms).into(), " ".into(), skew])]);
        if role.own.is_down {
            return div(
                "server down",
                [head, div("holding", [glyph("glyph deleted".into()), say!(words, "topology.down")])],
            );
        }

        let db = server.dbs().get(shown.db_index());
        let (mut mark, mut answer, mut state) = ("glyph absent".to_owned(), "(nil)".to_owned(), "topology.absent");
        let mut deadline_ms = now_ms;
        if let Some((db, id)) = db.zip(server.peek(shown.db_index(), &self.key)) {
            let entry = db.entry(id);
            mark = glyph_class(&KeyView::of(db, id), now_ms);
            deadline_ms = entry.deadline_ms().unwrap_or(now_ms);
            state = match entry.deadline_ms() {
                None => "topology.permanent",
                Some(_) if deadline_ms >= now_ms => "topology.alive",
                Some(_) if role.is_replica() => "topology.hidden",
                Some(_) => "topology.dead",
            };
            if deadline_ms >= now_ms {
                answer = match entry.value().as_string() {
                    Some(string) => format!("\"{}\"", name(&string.bytes()).trim_start_matches("\"\"")),
                    None => entry.value().type_name().to_owned(),
                };
            }
        } else if self.root_of(node) != self.master && role.is_in_cluster {
            (answer, state) = ("MOVED".to_owned(), "topology.elsewhere");
        }
        let left = words.span((deadline_ms - now_ms).abs());
        let facts = [
            element("code", "", format!("{} → {answer}", name(&self.key)).into()),
            span("muted", say!(words, state, span = left, time = time_of_day(deadline_ms))),
        ];

        let [all, timed, dead] =
            db.map_or([0; 3], |db| [db.main().len(), db.expires().len(), db.dead_keys(now_ms)].map(u64::from));
        let mut keys = Vec::new();
        for (class, keys_like) in [("permanent", all - timed), ("alive left-12", timed - dead), ("dead", dead)] {
            for _ in 0..(keys_like * GLYPHS).div_ceil(all.max(GLYPHS)) {
                keys.push(glyph(format!("glyph {class}")));
            }
        }
        let size = span("code muted", format!("DBSIZE {}", count(all)));
        let is_current = node == shown.index() && self.servers.len() > 1;
        div(
            if is_current { "server current" } else { "server" },
            [head, div("holding", [glyph(mark), div("", facts)]), div("row", [group("span", "keys", keys), size])],
        )
    }

    /// Each dot is a command, as far along as its share of the lag. The one that is spelled out arrives next.
    fn wire(&self, node: usize, root: usize) -> Html {
        let (shown, words, own) = (self.cx.node(), self.cx.words, &self.servers[node].role.own);
        let Some(link) = shown.world().link(node) else { return Html::default() };
        let (middle, flying) = (WIRE_HEIGHT / 2.0, link.in_flight.len());
        let mut shapes = vec![svg::line("cable", (0.0, middle), (1.0, middle))];
        let mut next = String::new();
        for (index, parcel) in link.in_flight.iter().enumerate().step_by(flying / PARCELS_DRAWN + 1) {
            let along = (shown.now_us() - parcel.sent_us) as f64 / (parcel.due_us - parcel.sent_us).max(1) as f64;
            shapes.push(svg::dot("parcel", (0.05 + 0.85 * along, middle), 6.0));
            if index == 0 || next.starts_with("SELECT") || next.starts_with("MULTI") {
                next = spelled(&parcel.item.words);
            }
        }
        let (class, key) = match own.unlinked_since_us {
            Some(_) => ("wire broken", if link.is_cut { "topology.link_cut" } else { "topology.link_down" }),
            None if link.lag_us == 0 => ("wire", "topology.no_lag"),
            None => ("wire", if flying > 1 { "topology.in_flight" } else { "topology.lag" }),
        };
        let mut note = text!(words, key, span = words.span(link.lag_us / 1000), n = count(flying as u64));
        if let Some(master) = own.master.filter(|&master| master != root) {
            note = text!(words, "topology.via", name = self.name(master), note = note);
        }
        div(
            class,
            [element("code", "", next.into()), svg::chart("", WIRE_HEIGHT, note.clone(), shapes), span("muted", note)],
        )
    }
}
