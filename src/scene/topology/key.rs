//! The key in one server's box: what a read of it would give, its state, its life as a bar, and its deadline.

use super::server::DEADLINE_BESIDE;
use super::{Phase, Shot};
use crate::engine::observe::inspect::KeyView;
use crate::scene::area::Area;
use crate::scene::mark::{Face, Shape};
use crate::scene::picture::{Picture, Spot};
use crate::scene::read_command;
use crate::scene::typeset::Font;
use crate::scene::units::{name, time_of_day};

/// Where the deadline is on a key's bar. It is the same in every box, so that only the clocks differ.
const DEADLINE_SHARE: f64 = 0.76;
/// Further away than this, a time of day would mislead.
const DAY_MS: u64 = 86_400_000;
const LEAST_CHIP: f64 = 72.0;

impl Shot<'_> {
    fn key_view(&self, node: usize) -> Option<KeyView> {
        let (server, db) = (self.server(node), self.look.node.db_index());
        server.peek(db, &self.key).map(|id| KeyView::of(&server.dbs()[db], id))
    }

    fn is_elsewhere(&self, node: usize) -> bool {
        self.is_in_cluster() && self.root_of(node) != self.master
    }

    /// The command that reads the key, and its reply. Looking changes nothing, so none is really sent.
    fn reading(&self, node: usize) -> (&'static str, String, bool) {
        let (entry, nil) = (self.entry(node), || "(nil)".to_owned());
        let command = entry.map_or("GET", |entry| if read_command(entry) == "GET" { "GET" } else { "TYPE" });
        match entry.filter(|entry| !entry.is_dead(self.clock_ms(node))).map(|entry| entry.value()) {
            None if self.is_elsewhere(node) => (command, "MOVED".to_owned(), false),
            None => (command, if command == "GET" { nil() } else { "none".to_owned() }, false),
            Some(value) => {
                let quoted = |text: String| format!("\"{}\"", text.trim_start_matches("\"\""));
                let reply = value.as_string().map(|string| quoted(name(&string.bytes())));
                (command, reply.unwrap_or_else(|| value.type_name().to_owned()), true)
            }
        }
    }

    /// A master never answers nil and keeps the key, as a replica does.
    fn would_delete(&self, node: usize) -> bool {
        self.master_of(node).is_none() && self.entry(node).is_some_and(|entry| entry.is_dead(self.clock_ms(node)))
    }

    /// Returns its left end.
    fn draw_reading(&self, picture: &mut Picture, node: usize, line: Area) -> f64 {
        let ((command, reply, is_found), y) = (self.reading(node), line.middle().1);
        if self.would_delete(node) {
            let (text, room) = (text!(self.look.words, "topology.would_delete"), line.width() - LEAST_CHIP);
            if Font::Plain.width_of(&text) > room {
                return line.right;
            }
            return picture
                .label(format!("unread {node}"), "muted", Spot::until(line.right, y, room), &text)
                .bounds()
                .0
                .0;
        }
        let class = match self.key_view(node) {
            _ if is_found => "reply",
            Some(_) => "reply bad",
            None if self.redirected_by() == Some(node) => "reply bad",
            None => "command spent",
        };
        let spot = Spot::until(line.right, y, (0.34 * line.width()).max(63.0));
        let reply_left = picture.pill(format!("reply {node}"), class, spot, &reply).bounds().0.0;
        let spot = Spot::until(reply_left - 3.0, y, 40.0);
        picture.write(format!("asked {node}"), "muted", Font::Mono, spot, command).bounds().0.0
    }

    /// The key's longest TTL on any server. A replica got the key late, but its ring and bar have the master's scale.
    fn whole_ms(&self) -> i64 {
        let ttl_ms =
            |node| self.key_view(node).and_then(|key| Some(key.deadline_ms?.saturating_sub(key.ttl_set_at_ms)));
        self.nodes().filter_map(ttl_ms).max().unwrap_or(0).max(1)
    }

    pub(super) fn draw_key(&self, picture: &mut Picture, node: usize, line: Area) {
        if self.phase == Phase::Hashed {
            return;
        }
        let place = ((line.left, line.middle().1), self.draw_reading(picture, node, line) - line.left - 4.0);
        let has_just_gone = self.changes(node).next_back().is_some_and(|change| change.what.ends_key());
        let (class, face) = match self.key_view(node) {
            Some(mut key) => {
                key.ttl_set_at_ms = key.deadline_ms.unwrap_or(0).saturating_sub(self.whole_ms());
                ("key", Face::of(&key, self.clock_ms(node)))
            }
            None if self.is_elsewhere(node) => return,
            None => (if has_just_gone { "key gone" } else { "key absent" }, Face::Hole),
        };
        let chip = picture.named_key(format!("chip {node}"), class, place, &name(&self.key), face).selecting(&self.key);
        if self.is_in_cluster() {
            chip.entering_from((chip.at.0 - line.left, 13.0));
        }
    }

    fn state(&self, node: usize) -> (&'static str, String) {
        let left_ms = self.entry(node).map(|entry| entry.deadline_ms().map(|at_ms| at_ms - self.clock_ms(node)));
        let (class, key) = match left_ms {
            None if self.is_elsewhere(node) => ("muted", "topology.elsewhere"),
            None => ("muted", "topology.absent"),
            Some(None) => ("muted", "topology.permanent"),
            Some(Some(0..)) => ("alive", "topology.alive"),
            Some(_) if self.master_of(node).is_some() => ("dead", "topology.hidden"),
            Some(_) => ("dead", "topology.dead"),
        };
        let words = self.look.words;
        (class, text!(words, key, span = words.span(left_ms.flatten().unwrap_or(0))))
    }

    pub(super) fn draw_state(&self, picture: &mut Picture, node: usize, line: Area) {
        if self.phase == Phase::Hashed {
            return;
        }
        let ((class, state), y) = (self.state(node), line.middle().1);
        let end =
            picture.label(format!("state {node}"), class, Spot::from(line.left, y, line.width()), &state).bounds().1.0;
        if line.width() >= DEADLINE_BESIDE {
            self.draw_deadline(picture, node, line, end + 6.0);
        }
    }

    /// As the clocks are written, so that the reader can compare them.
    fn deadline(&self, node: usize) -> Option<String> {
        let at_ms = self.entry(node)?.deadline_ms().filter(|_| self.phase != Phase::Hashed)?;
        let is_near = at_ms.abs_diff(self.clock_ms(node)) < DAY_MS;
        let key = if is_near { "topology.deadline_at" } else { "topology.deadline" };
        Some(text!(self.look.words, key, time = &time_of_day(at_ms)[..10]))
    }

    /// In line with its mark on the bar, or as near as it can be to the right of `least`.
    pub(super) fn draw_deadline(&self, picture: &mut Picture, node: usize, line: Area, least: f64) {
        let Some(text) = self.deadline(node) else { return };
        let width = Font::Plain.width_of(&text);
        let right = (line.left + DEADLINE_SHARE * line.width() + width / 2.0).max(least + width);
        if least + width <= line.right {
            let spot = Spot::until(right.min(line.right), line.middle().1, line.width());
            picture.label(format!("deadline label {node}"), "", spot, &text);
        }
    }

    /// The key's life as a bar, with this server's present on it.
    pub(super) fn draw_life(&self, picture: &mut Picture, node: usize, line: Area) {
        let deadline_ms = self.entry(node).and_then(|entry| entry.deadline_ms());
        let Some(deadline_ms) = deadline_ms.filter(|_| self.phase != Phase::Hashed) else { return };
        let whole_ms = self.whole_ms();
        let (end, y) = (line.left + DEADLINE_SHARE * line.width(), line.middle().1);
        let left_ms = deadline_ms - self.clock_ms(node);
        let now = (end - left_ms as f64 / whole_ms as f64 * (end - line.left)).clamp(line.left, line.right);
        picture.panel(format!("lived {node}"), "lived", (line.left, y - 4.0), (end, y + 4.0));
        picture.panel(format!("left {node}"), "left", (now.min(end), y - 4.0), (end, y + 4.0));
        let overdue = (now - end).max(0.0);
        let hatch = Shape::Hatched { size: (overdue, 8.0) };
        picture
            .add(format!("overdue {node}"), "", (end + overdue / 2.0, y), hatch)
            .ground()
            .faded(f64::from(left_ms < 0));
        picture.line(format!("deadline {node}"), "now", (end, y - 7.0), (end, y + 7.0));
    }

    pub(super) fn key_facts(&self, node: usize) -> Vec<String> {
        let (command, reply, _) = self.reading(node);
        let read = match self.would_delete(node) {
            true => text!(self.look.words, "topology.would_delete"),
            false => format!("{command} {} → {reply}", name(&self.key)),
        };
        [read, self.state(node).1].into_iter().chain(self.deadline(node)).collect()
    }
}
