//! The figures. Each draws the engine's own state and traces, and says in one sentence what just happened.

mod bits;
mod compare;
mod dicts;
mod events;
mod eviction;
mod inspector;
mod memory;
mod morris;
mod race;
mod sampling;
mod series;
mod svg;
mod table;
mod timeline;
mod topology;
mod trial;
mod why;

use super::controls::{div, group};
use super::{Action, Cx};
use crate::engine::Server;
use crate::engine::disk::Exit;
use crate::session::{About, Figure, Subject, Trial};
use yew::prelude::*;

pub(super) struct Drawing {
    pub sentence: Html,
    pub body: Html,
    /// The first is the one obvious thing to press.
    pub actions: Vec<(String, Action)>,
    pub settings: Vec<Html>,
    /// What the transport's Step does.
    pub step: Option<Action>,
}

pub(super) struct Row {
    about: About,
    draw: fn(Cx) -> Drawing,
    /// The jargon that the playground explains under it. Each has a text, `term.NAME`.
    pub terms: &'static str,
}

/// Every figure, in the order of the playground's tabs.
#[rustfmt::skip]
static TABLE: &[Row] = &[
    Row { about: About { name: "dicts", example: dicts::EXAMPLE, subject: Subject::Commands }, draw: dicts::draw, terms: "dict ttl dead cycle encoding" },
    Row { about: About { name: "sampling", example: sampling::EXAMPLE, subject: Subject::Cycles }, draw: sampling::draw, terms: "dict dead cycle cursor hz effort" },
    Row { about: About { name: "eviction", example: eviction::EXAMPLE, subject: Subject::Passes }, draw: eviction::draw, terms: "maxmemory lru lfu volatile pool" },
    Row { about: About { name: "morris", example: morris::EXAMPLE, subject: Subject::Commands }, draw: morris::draw, terms: "lfu log_factor decay" },
    Row { about: About { name: "timeline", example: timeline::EXAMPLE, subject: Subject::Commands }, draw: timeline::draw, terms: "hit_ratio origin p99 thread modelled" },
    Row { about: About { name: "memory", example: memory::EXAMPLE, subject: Subject::Commands }, draw: memory::draw, terms: "maxmemory rss fragmentation modelled" },
    Row { about: About { name: "events", example: events::EXAMPLE, subject: Subject::Commands }, draw: events::draw, terms: "notify buffer" },
    Row { about: About { name: "why", example: why::EXAMPLE, subject: Subject::Commands }, draw: why::draw, terms: "ttl dead cycle maxmemory" },
    Row { about: About { name: "compare", example: compare::EXAMPLE, subject: Subject::Trial(Trial::Comparison) }, draw: compare::draw, terms: "origin p99 jitter mutex seed" },
    Row { about: About { name: "race", example: race::EXAMPLE, subject: Subject::Trial(Trial::Race) }, draw: race::draw, terms: "hit_ratio maxmemory lru lfu volatile" },
    Row { about: About { name: "topology", example: topology::EXAMPLE, subject: Subject::Servers }, draw: topology::draw, terms: "replica rdb aof slot" },
];

pub fn all() -> impl Iterator<Item = Figure> {
    TABLE.iter().map(|row| &row.about)
}

pub fn first() -> Figure {
    &TABLE[0].about
}

pub fn named(name: &str) -> Option<Figure> {
    all().find(|figure| figure.name.eq_ignore_ascii_case(name))
}

pub(super) fn row(figure: Figure) -> &'static Row {
    TABLE.iter().find(|row| row.about == *figure).unwrap_or(&TABLE[0])
}

impl Cx<'_> {
    pub(super) fn name_of(self, figure: Figure) -> String {
        text!(self.words, &format!("{}.tab", figure.name))
    }

    pub(super) fn draw(self, figure: Figure) -> Drawing {
        let mut drawing = (row(figure).draw)(self);
        if figure.shows_one_server() {
            drawing.actions.iter_mut().for_each(|(_, action)| self.send_writes_to_master(action));
            drawing.step.iter_mut().for_each(|action| self.send_writes_to_master(action));
        }
        // Whatever a figure would say of an empty server is not true of one that is down.
        let server = self.node().server();
        if server.role.own.is_down && figure.shows_one_server() {
            drawing.sentence = self.why_down(server);
            drawing.actions = vec![(text!(self.words, "down.start"), Action::line("LAB RESTART"))];
        }
        // Nor is it true of a server that is about to be filled.
        if self.session.is_setting_up() {
            drawing.sentence = say!(self.words, "figure.setting_up");
        }
        drawing
    }

    pub(super) fn figure(self, figure: Figure, drawing: Drawing) -> Html {
        let button =
            |(index, (label, action))| self.button(if index == 0 { "primary" } else { "" }, label, Some(action));
        let mut buttons = drawing.actions.into_iter().enumerate().map(button);
        // Yew matches a list's items from its end. Apart, the first button keeps its element, and so the focus.
        let buttons = div("controls", [buttons.next().unwrap_or_default(), buttons.collect()]);
        let busy = self.session.is_setting_up().then_some("true");
        // While time or long work runs, the sentence changes too often to be read aloud.
        let live = if self.session.player.is_playing() || self.session.is_busy() { "off" } else { "polite" };
        html! {
            <div class="figure" role="group" aria-busy={busy} data-figure={figure.name} aria-label={self.name_of(figure)}>
                {if figure.shows_one_server() { self.node_picker() } else { Html::default() }}
                <p class="sentence" aria-live={live}>{drawing.sentence}</p>
                // A tall drawing scrolls, and the keyboard must be able to scroll it.
                <div class="body" tabindex="0">{drawing.body}</div>
                {div("figure-foot", [buttons, group("div", "controls settings", drawing.settings)])}
            </div>
        }
    }

    fn why_down(self, server: &Server) -> Html {
        let (key, rss) = match server.disk.last_stop.map(|stop| stop.exit) {
            Some(Exit::Killed(rss)) => ("down.killed", rss),
            Some(Exit::Crash) => ("down.crashed", 0),
            _ => ("down.stopped", 0),
        };
        let words = self.words;
        say!(words, key, name = server.role.own.name, size = words.size(rss))
    }

    /// The line that moves the clock to the server's next cron tick.
    fn next_tick_line(self) -> String {
        let shown = self.node();
        crate::lab::advance_line(shown.server().next_tick_us() - shown.now_us())
    }

    /// A key name of the form `prefix` and a number that is not in use, nor likely to have been, and belongs here.
    fn fresh_name(self, prefix: &str) -> String {
        let shown = self.node();
        let names = (self.session.lab().script().len()..).map(|number| format!("{prefix}{number}"));
        names
            .into_iter()
            .filter(|name| shown.world().route(shown.index(), name.as_bytes()) == shown.index())
            .find(|name| shown.server().peek(shown.db_index(), name.as_bytes()).is_none())
            .unwrap_or_default()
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
