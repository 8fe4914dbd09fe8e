//! Under the dicts scene: both tables whole, with their chains in order, and the inspector.

use super::More;
use super::table::is_map;
use crate::engine::observe::inspect::{Order, TableView};
use crate::scene::dicts::ways_to_add;
use crate::ui::controls::div;
use crate::ui::{Action, Cx};

pub fn more(cx: Cx) -> More {
    let (db, now_ms) = (cx.node().db(), cx.node().now_ms());
    let [main, expires] = [db.main(), db.expires()].map(|dict| TableView::of(db, dict, Order::Index, now_ms));
    let inspector = cx.inspector(cx.session.page.selected.as_ref());
    let column = div("column", [cx.table("expires", &expires, None), inspector]);
    let [_, add] = ways_to_add(cx.look());
    More {
        settings: vec![cx.active_expiry_switch()],
        actions: vec![add, (text!(cx.words, "dicts.tick"), Action::line(cx.look().next_tick_line()))],
        detail: div("dicts", [cx.table("main", &main, None), column, cx.legend(is_map(&main))]),
    }
}
