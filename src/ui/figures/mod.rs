//! The figures. Each draws the engine's own state and traces, and says in one sentence what just happened.

mod bits;
mod compare;
mod dicts;
mod events;
mod eviction;
mod inspector;
mod memory;
mod morris;
pub(super) mod pairs;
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
use yew::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Figure {
    Dicts,
    Sampling,
    Eviction,
    Morris,
    Timeline,
    Memory,
    Events,
    Why,
    Compare,
    Race,
    Topology,
}

pub(super) struct Drawing {
    pub sentence: Html,
    pub body: Html,
    /// The first is the one obvious thing to press.
    pub actions: Vec<(String, Action)>,
    pub settings: Vec<Html>,
    /// What the transport's Step does.
    pub step: Option<Action>,
}

impl Figure {
    pub const ALL: [Self; 11] = [
        Self::Dicts,
        Self::Sampling,
        Self::Eviction,
        Self::Morris,
        Self::Timeline,
        Self::Memory,
        Self::Events,
        Self::Why,
        Self::Compare,
        Self::Race,
        Self::Topology,
    ];

    pub fn name(self) -> &'static str {
        [
            "dicts", "sampling", "eviction", "morris", "timeline", "memory", "events", "why", "compare", "race",
            "topology",
        ][self as usize]
    }

    /// The script that it opens on.
    pub fn example(self) -> &'static str {
        [
            dicts::EXAMPLE,
            sampling::EXAMPLE,
            eviction::EXAMPLE,
            morris::EXAMPLE,
            timeline::EXAMPLE,
            memory::EXAMPLE,
            events::EXAMPLE,
            why::EXAMPLE,
            compare::EXAMPLE,
            race::EXAMPLE,
            topology::EXAMPLE,
        ][self as usize]
    }

    pub(super) fn text_key(self, part: &str) -> String {
        format!("{}.{part}", self.name())
    }

    pub(super) fn draw(self, cx: Cx) -> Drawing {
        let mut drawing = [
            dicts::draw,
            sampling::draw,
            eviction::draw,
            morris::draw,
            timeline::draw,
            memory::draw,
            events::draw,
            why::draw,
            compare::draw,
            race::draw,
            topology::draw,
        ][self as usize](cx);
        if (self as usize) < Self::Compare as usize {
            drawing.actions.iter_mut().for_each(|(_, action)| cx.send_writes_to_master(action));
            drawing.step.iter_mut().for_each(|action| cx.send_writes_to_master(action));
        }
        // Whatever a figure would say of an empty server is not true of one that is down.
        let server = cx.session.world().server();
        if server.role.own.is_down && (self as usize) < Self::Compare as usize {
            drawing.sentence = cx.why_down(server);
            drawing.actions = vec![(text!(cx.words, "down.start"), Action::line("LAB RESTART"))];
        }
        // Nor is it true of a server that is about to be filled.
        if cx.session.is_setting_up() {
            drawing.sentence = say!(cx.words, "figure.setting_up");
        }
        drawing
    }
}

impl Cx<'_> {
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
            <div class="figure" role="group" aria-busy={busy} data-figure={figure.name()} aria-label={text!(self.words, &figure.text_key("tab"))}>
                {if (figure as usize) < Figure::Compare as usize { self.node_picker() } else { Html::default() }}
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
        let world = self.session.world();
        crate::lab::advance_line(world.server().next_tick_us() - world.now_us())
    }

    /// A key name of the form `prefix` and a number that is not in use, nor likely to have been, and belongs here.
    fn fresh_name(self, prefix: &str) -> String {
        let world = self.session.world();
        let names = (self.session.lab().script().len()..).map(|number| format!("{prefix}{number}"));
        names
            .into_iter()
            .filter(|name| world.route(world.node_index(), name.as_bytes()) == world.node_index())
            .find(|name| world.server().peek(world.db_index(), name.as_bytes()).is_none())
            .unwrap_or_default()
    }

    fn active_expiry_switch(self) -> Html {
        if self.session.world().server().role.is_replica() {
            return Html::default();
        }
        let is_on = self.session.world().server().active_expiry_is_on();
        let toggle = Action::line(format!("DEBUG SET-ACTIVE-EXPIRE {}", u8::from(!is_on)));
        self.switch(super::controls::span("", say!(self.words, "figure.active_expiry")), is_on, toggle)
    }
}
