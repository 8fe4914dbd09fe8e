//! The table of figures, and the detail and settings that each keeps under More.

mod bits;
mod compare;
mod dicts;
mod events;
mod eviction;
mod fields;
mod flow;
mod inspector;
mod lifetime;
mod memory;
mod morris;
mod race;
mod sampling;
mod series;
mod svg;
mod table;
mod timeline;
mod topology;
mod why;

use super::{Action, Cx};
use crate::scene::story::{Listing, Story};
use crate::scene::words::Sentence;
use crate::scene::{self, Look};
use crate::session::{About, Figure, Subject, Trial};
use yew::prelude::*;

/// What a scene keeps under More.
pub(super) struct More {
    pub settings: Vec<Html>,
    pub actions: Vec<(String, Action)>,
    pub detail: Html,
}

pub struct Teller {
    tell: fn(Look) -> Story,
    /// The names that an author can choose among with `show`.
    pub layers: &'static [&'static str],
    pub(super) listing: Option<Listing>,
    pub(super) more: fn(Cx) -> More,
}

pub(super) struct Row {
    about: About,
    pub teller: Teller,
    /// The jargon that the playground explains under it. Each has a text, `term.NAME`.
    pub terms: &'static str,
}

/// Every figure, in the order of the playground's tabs.
static TABLE: &[Row] = &[
    Row {
        about: About { name: "dicts", example: scene::dicts::EXAMPLE, subject: Subject::Commands },
        teller: Teller {
            tell: scene::dicts::tell,
            layers: scene::dicts::LAYERS,
            listing: Some(scene::dicts::LISTING),
            more: dicts::more,
        },
        terms: "dict ttl dead cycle encoding",
    },
    Row {
        about: About { name: "sampling", example: scene::sampling::EXAMPLE, subject: Subject::Cycles },
        teller: Teller {
            tell: scene::sampling::tell,
            layers: scene::sampling::LAYERS,
            listing: Some(scene::sampling::LISTING),
            more: sampling::more,
        },
        terms: "dict dead cycle cursor hz effort",
    },
    Row {
        about: About { name: "eviction", example: scene::eviction::EXAMPLE, subject: Subject::Passes },
        teller: Teller {
            tell: scene::eviction::tell,
            layers: scene::eviction::LAYERS,
            listing: Some(scene::eviction::LISTING),
            more: eviction::more,
        },
        terms: "maxmemory lru lfu volatile pool",
    },
    Row {
        about: About { name: "morris", example: scene::morris::EXAMPLE, subject: Subject::Commands },
        teller: Teller {
            tell: scene::morris::tell,
            layers: scene::morris::LAYERS,
            listing: Some(scene::morris::LISTING),
            more: morris::more,
        },
        terms: "lfu log_factor decay",
    },
    Row {
        about: About { name: "lifetime", example: scene::lifetime::EXAMPLE, subject: Subject::Lives },
        teller: Teller {
            tell: scene::lifetime::tell,
            layers: scene::lifetime::LAYERS,
            listing: None,
            more: lifetime::more,
        },
        terms: "ttl dead cycle jitter",
    },
    Row {
        about: About { name: "flow", example: scene::flow::EXAMPLE, subject: Subject::Traffic },
        teller: Teller { tell: scene::flow::tell, layers: scene::flow::LAYERS, listing: None, more: flow::more },
        terms: "thread origin jitter mutex modelled",
    },
    Row {
        about: About { name: "timeline", example: scene::timeline::EXAMPLE, subject: Subject::Commands },
        teller: Teller {
            tell: scene::timeline::tell,
            layers: scene::timeline::LAYERS,
            listing: None,
            more: timeline::more,
        },
        terms: "hit_ratio origin p99 thread modelled",
    },
    Row {
        about: About { name: "memory", example: scene::memory::EXAMPLE, subject: Subject::Commands },
        teller: Teller { tell: scene::memory::tell, layers: scene::memory::LAYERS, listing: None, more: memory::more },
        terms: "maxmemory rss fragmentation modelled",
    },
    Row {
        about: About { name: "events", example: scene::events::EXAMPLE, subject: Subject::Commands },
        teller: Teller { tell: scene::events::tell, layers: scene::events::LAYERS, listing: None, more: events::more },
        terms: "notify buffer",
    },
    Row {
        about: About { name: "why", example: scene::why::EXAMPLE, subject: Subject::Commands },
        teller: Teller { tell: scene::why::tell, layers: scene::why::LAYERS, listing: None, more: why::more },
        terms: "ttl dead cycle maxmemory",
    },
    Row {
        about: About { name: "compare", example: scene::compare::EXAMPLE, subject: Subject::Trial(Trial::Comparison) },
        teller: Teller {
            tell: scene::compare::tell,
            layers: scene::compare::LAYERS,
            listing: None,
            more: compare::more,
        },
        terms: "origin p99 jitter mutex seed",
    },
    Row {
        about: About { name: "race", example: scene::race::EXAMPLE, subject: Subject::Trial(Trial::Race) },
        teller: Teller { tell: scene::race::tell, layers: scene::race::LAYERS, listing: None, more: race::more },
        terms: "hit_ratio maxmemory lru lfu volatile",
    },
    Row {
        about: About { name: "topology", example: scene::topology::EXAMPLE, subject: Subject::Servers },
        teller: Teller {
            tell: scene::topology::tell,
            layers: scene::topology::LAYERS,
            listing: None,
            more: topology::more,
        },
        terms: "replica rdb aof slot",
    },
    Row {
        about: About { name: "fields", example: scene::fields::EXAMPLE, subject: Subject::Fields },
        teller: Teller {
            tell: scene::fields::tell,
            layers: scene::fields::LAYERS,
            listing: Some(scene::fields::LISTING),
            more: fields::more,
        },
        terms: "hash ttl dead cycle valkey",
    },
];

/// A console that is alone in its card is laid out as a scene is. It has no tab, so it is not in the table.
pub(super) static CONSOLE: (About, Teller) = (
    About { name: scene::console::NAME, example: scene::console::EXAMPLE, subject: Subject::Log },
    Teller {
        tell: scene::console::tell,
        layers: &[],
        listing: None,
        more: |_| More { settings: Vec::new(), actions: Vec::new(), detail: Html::default() },
    },
);

pub fn all() -> impl Iterator<Item = Figure> {
    TABLE.iter().map(|row| &row.about)
}

pub fn first() -> Figure {
    &TABLE[0].about
}

pub fn named(name: &str) -> Option<Figure> {
    all().find(|figure| figure.name.eq_ignore_ascii_case(name))
}

pub fn layers_of(figure: Figure) -> &'static [&'static str] {
    row(figure).teller.layers
}

pub(super) fn row(figure: Figure) -> &'static Row {
    TABLE.iter().find(|row| row.about == *figure).unwrap_or(&TABLE[0])
}

impl<'a> Cx<'a> {
    pub(super) fn name_of(self, figure: Figure) -> String {
        text!(self.words, &format!("{}.tab", figure.name))
    }

    /// Whatever a figure would say of an empty server is not true of one that is down, or is about to be filled.
    fn overruling(self, figure: Figure) -> Option<(Sentence, Option<(String, Action)>)> {
        let server = self.node().server();
        if self.session.is_setting_up() {
            return Some((sentence!(self.words, "figure.setting_up"), None));
        }
        let start = (text!(self.words, "down.start"), Action::line("LAB RESTART"));
        (server.role.own.is_down && figure.shows_one_server())
            .then(|| (scene::down::why_down(self.words, server), Some(start)))
    }

    pub(super) fn story(self, figure: Figure, teller: &Teller, look: Look<'a>) -> Story<'a> {
        let mut story = (teller.tell)(look);
        if let Some((caption, action)) = self.overruling(figure) {
            story.overrule(caption);
            story.action = action.unwrap_or(story.action);
        }
        story
    }

    fn active_expiry_switch(self) -> Html {
        if self.node().server().role.is_replica() {
            return Html::default();
        }
        let is_on = self.node().server().active_expiry_is_on();
        let toggle = Action::line(format!("DEBUG SET-ACTIVE-EXPIRE {}", u8::from(!is_on)));
        self.switch(super::controls::span("", say!(self.words, "figure.active_expiry")), is_on, toggle)
    }
}
