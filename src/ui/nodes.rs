//! Figures in a world of several servers: the choice of server, and getting a control's lines to the right one.

use super::controls::{group, span};
use super::{Action, Cx};
use crate::engine::commands::{self, flag};
use crate::lab::{cli, node_line};
use crate::session::Figure;
use yew::prelude::*;

fn writes(line: &str) -> bool {
    let words = cli::split(line.as_bytes()).unwrap_or_default();
    let words = &words[usize::from(line.starts_with(|first: char| first.is_ascii_digit()))..];
    line.starts_with("LAB FILL") || commands::resolve(words).is_ok_and(|command| command.has(flag::WRITE))
}

impl Cx<'_> {
    /// Nothing while there is one server. A card that is held to its server only names it.
    pub(super) fn node_picker(self) -> Html {
        let (shown, words, mut choices) = (self.node(), self.words, Vec::new());
        if shown.world().servers().len() == 1 {
            return Html::default();
        }
        for server in shown.world().servers() {
            let own = &server.role.own;
            let key = match own.master {
                _ if own.is_down => "nodes.down",
                Some(_) => "nodes.replica",
                None if own.slots.is_empty() && &*own.name == "master" => "nodes.name",
                None if own.slots.is_empty() => "nodes.master",
                None => "nodes.slots",
            };
            let (master, last) = (shown.world().node_name(own.master.unwrap_or(0)), own.slots.end.saturating_sub(1));
            let label = text!(words, key, name = own.name, master = master, first = own.slots.start, last = last);
            choices.push((label, Action::line(node_line(&own.name))));
        }
        let picker = if self.held_to.is_some() {
            span("muted", choices.swap_remove(shown.index()).0)
        } else {
            self.select(span("", text!(words, "nodes.picker")), shown.index(), choices)
        };
        group("div", "node-picker", vec![picker])
    }

    /// The line that takes the console to the server on show, if it is elsewhere.
    pub(super) fn way_here(self) -> Option<String> {
        let shown = self.node();
        (!shown.has_the_console()).then(|| node_line(shown.world().node_name(shown.index())))
    }

    /// A figure of all the servers says itself where its lines go.
    pub(super) fn routed(self, figure: Figure, action: Action) -> Action {
        if figure.shows_one_server() { self.by_way_of_master(action) } else { action }
    }

    /// A figure's own writes cannot go to a replica, so they go by way of its master.
    pub(super) fn by_way_of_master(self, mut action: Action) -> Action {
        let shown = self.node();
        if let (Action::Run(lines), Some(master)) = (&mut action, shown.server().role.own.master)
            && lines.iter().any(|line| writes(line))
        {
            lines.insert(0, node_line(shown.world().node_name(master)));
            lines.push(node_line(shown.world().node_name(shown.index())));
        }
        action
    }
}

impl Action {
    /// If it runs lines, `first` goes before them.
    pub(super) fn after(mut self, first: Option<String>) -> Self {
        match (&mut self, first) {
            (Self::Run(lines), Some(first)) => lines.insert(0, first),
            (Self::RunText(text), Some(first)) => *text = format!("{first}\n{text}").into(),
            _ => {}
        }
        self
    }
}
