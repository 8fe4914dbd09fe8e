//! One dict, in as much detail as its size allows: named chips, glyphs, or a density map.

use crate::engine::Bytes;
use crate::engine::keyspace::dict::Bucket;
use crate::engine::keyspace::storage::Id;
use crate::engine::observe::inspect::{ArrayView, Cell, Detail, KeyView, TableView};
use crate::ui::controls::{div, element, group, span};
use crate::ui::units::{count, name};
use crate::ui::{Action, Cx};
use web_sys::Element;
use yew::prelude::*;

/// The stylesheet has a class for each twelfth of a ring.
const RING_STEPS: i64 = 12;
/// And one for each quarter of a map cell.
const CELL_STEPS: u32 = 4;
/// More than a round looks at with the default effort.
const NAMES_SPOKEN: u32 = 30;

/// How to draw a table, and what to point out in it.
#[derive(Default)]
pub struct Marks<'a> {
    pub now_ms: i64,
    /// Arrays up to this size show names.
    pub chips_up_to_buckets: u32,
    /// Whether chips also show the time left.
    pub with_deadlines: bool,
    pub selected: Option<&'a Bytes>,
    pub visited: &'a [Bucket],
    /// Keys looked at, and whether each was deleted.
    pub seen: &'a [(Id, bool)],
    /// Keys that were deleted earlier, and are left out.
    pub gone: &'a [Id],
    pub cursor: Option<u64>,
}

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

#[inline(never)]
pub fn glyph(class: String) -> Html {
    html!(<i {class} />)
}

pub fn is_map(table: &TableView) -> bool {
    table.arrays.iter().any(|array| matches!(array.detail, Detail::Map(_)))
}

impl Cx<'_> {
    /// Each entry is a glyph's classes and the key of its text.
    pub(super) fn legend(self, entries: &[(&str, &str)]) -> Html {
        let entry = |&(class, key): &(&str, &str)| {
            group("span", "", vec![glyph(class.to_owned()), text!(self.words, key).into()])
        };
        group("div", "legend", entries.iter().map(entry).collect())
    }

    pub(super) fn table(self, id: &'static str, table: &TableView, marks: &Marks) -> Html {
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
        parts.push(self.table_in_words(table, marks));
        for (index, array) in table.arrays.iter().enumerate() {
            if table.rehash_index.is_some() {
                let key = if index == 0 { "table.old_array" } else { "table.new_array" };
                parts.push(div(
                    "array-title",
                    [say!(self.words, key, keys = count(array.entries), buckets = count(array.buckets))],
                ));
            }
            let moved_below = table.rehash_index.filter(|_| index == 0).unwrap_or(0);
            parts.push(self.array(array, index, moved_below, largest, marks));
        }
        if table.arrays.is_empty() {
            parts.push(div("placeholder", [say!(self.words, &format!("table.{id}_unused"))]));
        }
        html!(<div class="table" data-table={id} onclick={self.select_clicked_key()}>{for parts}</div>)
    }

    /// For a screen reader: the keys that the picture singles out, by name.
    fn table_in_words(self, table: &TableView, marks: &Marks) -> Html {
        let mut names = [const { (0, String::new()) }; 3];
        for array in &table.arrays {
            let Detail::Chains(chains) = &array.detail else { continue };
            for chain in chains {
                for key in chain {
                    let (keys, names) = &mut names[match () {
                        _ if marks.gone.contains(&key.id) => continue,
                        _ if marks.seen.contains(&(key.id, true)) => 0,
                        _ if marks.seen.contains(&(key.id, false)) => 1,
                        _ if key.deadline_ms.is_some_and(|deadline_ms| deadline_ms < marks.now_ms) => 2,
                        _ => continue,
                    }];
                    *keys += 1;
                    if *keys <= NAMES_SPOKEN {
                        *names += if *keys == 1 { ": " } else { ", " };
                        *names += &name(&key.name);
                    } else if *keys == NAMES_SPOKEN + 1 {
                        *names += "…";
                    }
                }
            }
        }
        if is_map(table) {
            names[2].0 = table.dead_keys;
        }
        let mut told = String::new();
        for (key, (keys, names)) in ["table.told_deleted", "table.told_spared", "table.told_dead"].iter().zip(&names) {
            if *keys > 0 {
                told += &text!(self.words, key, n = count(*keys), names = names);
                told += ". ";
            }
        }
        span("unseen", told)
    }

    fn array(self, array: &ArrayView, index: usize, moved_below: u32, largest: u32, marks: &Marks) -> Html {
        let visited = marks.visited.iter().filter(|bucket| bucket.array == index);
        let visited: Vec<usize> = visited.map(|bucket| array.place_of(bucket.index)).collect();
        let cursor = marks.cursor.filter(|_| index == 0).map(|cursor| array.place_of(cursor as u32));
        let moved_places = array.places_before(moved_below);
        let class = |base: &str, place: usize, has_seen_key: bool| {
            let flags = [
                (visited.contains(&place) || has_seen_key, " visited"),
                (cursor == Some(place), " cursor"),
                (place < moved_places, " moved"),
            ];
            flags.iter().filter(|(is_set, _)| *is_set).fold(base.to_owned(), |class, (_, flag)| class + flag)
        };
        let chains = match &array.detail {
            Detail::Chains(chains) => chains,
            Detail::Map(cells) => {
                let cell = |(place, cell)| glyph(class(&cell_class(cell), place, false));
                return group("div", "map", cells.iter().enumerate().map(cell).collect());
            }
        };
        let as_chips = largest <= marks.chips_up_to_buckets;
        let bucket = |(place, chain): (usize, &Vec<KeyView>)| {
            let has_seen_key =
                marks.visited.is_empty() && chain.iter().any(|key| marks.seen.iter().any(|&(id, _)| id == key.id));
            let number = as_chips.then(|| span("index", place));
            let keys =
                chain.iter().filter(|key| !marks.gone.contains(&key.id)).map(|key| self.key(key, as_chips, marks));
            html!(<div class={class("bucket", place, has_seen_key)}>{for number.into_iter().chain(keys)}</div>)
        };
        let layout = match largest {
            _ if as_chips && largest > 16 => "chains dense",
            _ if as_chips => "chains",
            ..=128 => "grid",
            _ => "grid fine",
        };
        group("div", layout, chains.iter().enumerate().map(bucket).collect())
    }

    fn key(self, key: &KeyView, as_chip: bool, marks: &Marks) -> Html {
        let is_deleted = marks.seen.contains(&(key.id, true));
        let class = if is_deleted { "glyph deleted".to_owned() } else { glyph_class(key, marks.now_ms) };
        let (is_selected, name, id) = (marks.selected == Some(&key.name), name(&key.name), key.id.to_string());
        if !as_chip {
            return html!(<i class={class + if is_selected { " selected" } else { "" }} title={name.clone()} data-key={name} data-id={id} />);
        }
        let time = key
            .deadline_ms
            .filter(|_| marks.with_deadlines)
            .map(|deadline_ms| span("muted", self.time_left(deadline_ms, marks.now_ms)));
        html! {
            <button type="button" class="chip" aria-pressed={is_selected.to_string()} data-key={name.clone()} data-id={id}>
                {glyph(class)}{span("name", name)}{time}
            </button>
        }
    }

    pub(super) fn time_left(self, deadline_ms: i64, now_ms: i64) -> String {
        match deadline_ms - now_ms {
            left_ms @ 0.. => self.words.span(left_ms),
            left_ms => text!(self.words, "table.died", ago = self.words.span(-left_ms)),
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
