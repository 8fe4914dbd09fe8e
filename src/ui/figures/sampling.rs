//! Under the sampling scene: the cycle's settings, and the whole expires dict as it is now.

use super::More;
use super::table::is_map;
use crate::engine::expire::{Algorithm, Pace};
use crate::engine::observe::inspect::{Order, TableView};
use crate::scene::sampling::add_dying_keys;
use crate::scene::units::count;
use crate::ui::controls::{div, span};
use crate::ui::{Action, Cx};
use yew::prelude::*;

pub fn more(cx: Cx) -> More {
    let (server, db) = (cx.node().server(), cx.node().db());
    let table = TableView::of(db, db.expires(), Order::Scan, server.now_ms());
    let algorithm = server.expiry_rules(Pace::Slow).algorithm;
    let cursor = Some(db.expire_cursor()).filter(|_| algorithm == Algorithm::Modern && !server.role.is_replica());
    let truth = say!(cx.words, "sampling.truth", dead = count(table.dead_keys), dbsize = count(db.main().len()));
    More {
        settings: vec![
            algorithm_choice(cx, algorithm),
            cx.setting("hz"),
            cx.setting("active-expire-effort"),
            cx.active_expiry_switch(),
        ],
        actions: vec![add_dying_keys(cx.look())],
        detail: div("column", [cx.table("expires", &table, cursor), cx.legend(is_map(&table)), span("truth", truth)]),
    }
}

/// Changing the rule also runs the next cycle, so that the difference shows at once.
fn algorithm_choice(cx: Cx, chosen: Algorithm) -> Html {
    let choice =
        |label, name: &str| (label, Action::Run(vec![format!("LAB EXPIRY {name}"), cx.look().next_tick_line()]));
    let choices = vec![
        choice(text!(cx.words, "sampling.modern"), "modern"),
        choice(text!(cx.words, "sampling.classic"), "classic"),
    ];
    cx.select(span("", text!(cx.words, "sampling.algorithm")), chosen as usize, choices)
}
