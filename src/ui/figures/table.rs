//! One dict, in as much detail as its size allows: named chips, glyphs, or a density map.

use crate::engine::keyspace::storage::Id;
use crate::engine::observe::inspect::{ArrayView, Cell, Detail, KeyView, TableView};
use crate::scene::units::{count, name};
use crate::ui::controls::{div, element, group, span};
use crate::ui::{Action, Cx};
use web_sys::Element;
use yew::prelude::*;

/// The stylesheet has a class for each twelfth of a ring.
const RING_STEPS: i64 = 12;
/// And one for each quarter of a map cell.
const CELL_STEPS: u32 = 4;
/// Arrays up to this size show names.
const CHIPS_UP_TO_BUCKETS: u32 = 32;
const NAMES_SPOKEN: usize = 30;

pub fn glyph_class(key: &KeyView, now_ms: i64) -> String {
    match key.deadline_ms {
        None => "glyph permanent".to_owned(),
        Some(deadline_ms) if deadline_ms < now_ms => "glyph dead".to_owned(),
        Some(deadline_ms) => {
            let left = (deadline_ms - now_ms) as f64 / (deadline_ms - key.ttl_set_at_ms).max(1) as f64;
            format!("glyph alive left-{}", ((left * RING_STEPS as f64).ceil() as i64).clamp(1, RING_STEPS))
        }
    }
}

pub fn glyph(class: String) -> Html {
    html!(<i {class} />)
}

pub fn is_map(table: &TableView) -> bool {
    table.arrays.iter().any(|array| matches!(array.detail, Detail::Map(_)))
}

impl Cx<'_> {
    pub(super) fn legend(self, is_map: bool) -> Html {
        let glyphs = [
            ("glyph alive left-8", "legend.alive"),
            ("glyph dead", "legend.dead"),
            ("glyph permanent", "legend.permanent"),
        ];
        let cells = [
            ("cell alive load-3", "legend.map_alive"),
            ("cell dead-4", "legend.dead"),
            ("cell permanent load-3", "legend.permanent"),
            ("", "legend.map"),
        ];
        self.legend_of(if is_map { &cells } else { &glyphs })
    }

    /// Each entry is a glyph's classes and the key of its text.
    pub(super) fn legend_of(self, entries: &[(&str, &str)]) -> Html {
        let entry = |&(class, key): &(&str, &str)| {
            group("span", "", vec![glyph(class.to_owned()), text!(self.words, key).into()])
        };
        group("div", "legend", entries.iter().map(entry).collect())
    }

    pub(super) fn table(self, id: &'static str, table: &TableView, cursor: Option<u64>) -> Html {
        let largest = table.arrays.iter().map(|array| array.buckets).max().unwrap_or(0);
        let mut parts = vec![div(
            "table-title",
            [
                element("b", "", text!(self.words, &format!("table.{id}")).into()),
                span(
                    "muted",
                    text!(
                        self.words,
                        "table.counts",
                        keys = count(table.entries),
                        buckets = count(table.arrays.last().map_or(0, |array| array.buckets))
                    ),
                ),
            ],
        )];
        parts.push(self.dead_keys_in_words(table));
        for (index, array) in table.arrays.iter().enumerate() {
            if table.rehash_index.is_some() {
                let key = if index == 0 { "table.old_array" } else { "table.new_array" };
                parts.push(div(
                    "array-title",
                    [say!(self.words, key, keys = count(array.entries), buckets = count(array.buckets))],
                ));
            }
            let moved_below = table.rehash_index.filter(|_| index == 0).unwrap_or(0);
            parts.push(self.array(array, moved_below, largest, cursor.filter(|_| index == 0), id == "expires"));
        }
        if table.arrays.is_empty() {
            parts.push(div("placeholder", [say!(self.words, &format!("table.{id}_unused"))]));
        }
        html!(<div class="table" data-table={id} onclick={self.select_clicked_key()}>{for parts}</div>)
    }

    /// For a screen reader.
    fn dead_keys_in_words(self, table: &TableView) -> Html {
        let chains = table
            .arrays
            .iter()
            .filter_map(|array| if let Detail::Chains(chains) = &array.detail { Some(chains) } else { None });
        let dead = chains
            .flatten()
            .flatten()
            .filter(|key| key.deadline_ms.is_some_and(|deadline_ms| deadline_ms < self.node().now_ms()));
        let names: Vec<String> = dead.take(NAMES_SPOKEN).map(|key| name(&key.name)).collect();
        let told = text!(self.words, "table.told_dead", n = count(table.dead_keys), names = names.join(", "));
        span("unseen", if table.dead_keys > 0 { told } else { String::new() })
    }

    fn array(
        self,
        array: &ArrayView,
        moved_below: u32,
        largest: u32,
        cursor: Option<u64>,
        with_deadlines: bool,
    ) -> Html {
        let (cursor, moved_places) =
            (cursor.map(|cursor| array.place_of(cursor as u32)), array.places_before(moved_below));
        let class = |base: &str, place: usize| {
            let flags = [(cursor == Some(place), " cursor"), (place < moved_places, " moved")];
            flags.iter().filter(|(is_set, _)| *is_set).fold(base.to_owned(), |class, (_, flag)| class + flag)
        };
        let chains = match &array.detail {
            Detail::Chains(chains) => chains,
            Detail::Map(cells) => {
                let cell = |(place, cell)| glyph(class(&cell_class(cell), place));
                return group("div", "map", cells.iter().enumerate().map(cell).collect());
            }
        };
        let as_chips = largest <= CHIPS_UP_TO_BUCKETS;
        let bucket = |(place, chain): (usize, &Vec<KeyView>)| {
            let number = as_chips.then(|| span("index", place));
            let keys = chain.iter().map(|key| self.key(key, as_chips, with_deadlines));
            html!(<div class={class("bucket", place)}>{for number.into_iter().chain(keys)}</div>)
        };
        let layout = match largest {
            _ if as_chips && largest > 16 => "chains dense",
            _ if as_chips => "chains",
            ..=128 => "grid",
            _ => "grid fine",
        };
        group("div", layout, chains.iter().enumerate().map(bucket).collect())
    }

    fn key(self, key: &KeyView, as_chip: bool, with_deadlines: bool) -> Html {
        let (now_ms, selected) = (self.node().now_ms(), self.session.page.selected.as_ref());
        let class = glyph_class(key, now_ms);
        let (is_selected, name, id) = (selected == Some(&key.name), name(&key.name), key.id.to_string());
        if !as_chip {
            return html!(<i class={class + if is_selected { " selected" } else { "" }} title={name.clone()} data-key={name} data-id={id} />);
        }
        let time = key
            .deadline_ms
            .filter(|_| with_deadlines)
            .map(|deadline_ms| span("muted", self.words.time_left(deadline_ms, now_ms)));
        html! {
            <button type="button" class="chip" aria-pressed={is_selected.to_string()} data-key={name.clone()} data-id={id}>
                {glyph(class)}{span("name", name)}{time}
            </button>
        }
    }

    /// One handler for the whole table, since there may be a thousand keys in it.
    fn select_clicked_key(self) -> Callback<MouseEvent> {
        let store = self.store.clone();
        Callback::from(move |event: MouseEvent| {
            let clicked = event.target_unchecked_into::<Element>().closest("[data-id]").ok().flatten();
            let Some(id) = clicked.and_then(|key| key.get_attribute("data-id")?.parse::<Id>().ok()) else { return };
            let key = store.session().world().db().name_of(id);
            if key.is_some() {
                store.dispatch(Action::Select(key));
            }
        })
    }
}

/// A cell is as dark as its buckets are full, and hatched from below by its share of dead keys.
fn cell_class(cell: &Cell) -> String {
    let keys = cell.permanent + cell.alive + cell.dead;
    let steps = |part: u32, whole: u32| (part * CELL_STEPS).div_ceil(whole.max(1)).min(CELL_STEPS);
    let kind = if cell.permanent > cell.alive { "permanent" } else { "alive" };
    format!("cell {kind} load-{} dead-{}", steps(keys, cell.buckets), steps(cell.dead, keys))
}
