//! One server's box: its role, its clock, the key and what a read of it would give, and all its keys.

use super::{Phase, Shot};
use crate::engine::observe::inspect::KeyView;
use crate::scene::area::Area;
use crate::scene::mark::{Face, Point, Shape};
use crate::scene::picture::{Picture, Spot};
use crate::scene::read_command;
use crate::scene::typeset::Font;
use crate::scene::units::{count, name, time_of_day};

const GLYPH_PITCH: f64 = 11.0;
/// Where the deadline is on a key's bar. It is the same in every box, so that only the clocks differ.
const DEADLINE_SHARE: f64 = 0.76;

/// From top to bottom.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Row {
    Name,
    Clock,
    Key,
    State,
    Life,
    Keys,
}

impl Row {
    fn height(self) -> f64 {
        match self {
            Self::Name | Self::Keys => 17.0,
            Self::Key => 28.0,
            Self::Clock | Self::State | Self::Life => 15.0,
        }
    }
}

impl Shot<'_> {
    /// Keys that a load or a full sync has just brought come from `source`.
    pub(super) fn draw_server(&self, picture: &mut Picture, node: usize, area: Area, source: Option<Point>) {
        let class = match node == self.master && self.is_in_cluster() && self.phase == Phase::Whole {
            _ if self.is_down(node) => "server down",
            true => "server owner",
            false => "server",
        };
        picture.card(format!("server {node}"), class, area);

        let is_skewed = self.nodes().any(|node| self.server(node).role.skew_us != 0);
        let (third, fourth) = if is_skewed { (Row::Clock, Row::Keys) } else { (Row::Keys, Row::Clock) };
        let (inside, mut rows) = (area.inset(if area.width() < 200.0 { 6.0 } else { 9.0 }, 2.0), Vec::new());
        let mut spare = inside.height();
        for row in [Row::Name, Row::Key, third, fourth, Row::State, Row::Life] {
            if row.height() <= spare && (row != Row::Clock || is_skewed || !self.is_in_cluster()) {
                spare -= row.height();
                rows.push(row);
            }
        }
        rows.sort_unstable();
        // The state and the bar stay together.
        let gap = spare / (1 + rows.iter().filter(|&&row| row != Row::Life).count()) as f64;
        let mut top = inside.top;
        for &row in &rows {
            top += if row == Row::Life { 0.0 } else { gap };
            let line = Area::new(inside.left, top, inside.width(), row.height());
            top += row.height();
            match row {
                Row::Name => self.draw_name(picture, node, line),
                Row::Keys => self.draw_keys(picture, node, line, source),
                Row::Key if self.is_down(node) => {
                    let spot = Spot::around(line.middle().0, line.middle().1, line.width());
                    picture.write(
                        format!("down {node}"),
                        "dead",
                        Font::Large,
                        spot,
                        &text!(self.look.words, "topology.down"),
                    );
                }
                _ if self.is_down(node) => {}
                Row::Clock => self.draw_clock(picture, node, line),
                Row::Key => self.draw_key(picture, node, line),
                Row::State => self.draw_state(picture, node, line),
                Row::Life => self.draw_life(picture, node, line),
            }
        }
    }

    fn role(&self, node: usize) -> String {
        let key = if self.master_of(node).is_some() { "topology.role_replica" } else { "topology.role_master" };
        text!(self.look.words, key)
    }

    fn draw_name(&self, picture: &mut Picture, node: usize, line: Area) {
        let (role, y) = (self.role(node), line.middle().1);
        let room = line.width() - Font::Plain.width_of(&role) - 6.0;
        picture.title(format!("name {node}"), Spot::from(line.left, y, room), self.name(node));
        picture.label(format!("role {node}"), "muted", Spot::until(line.right, y, line.width()), &role);
    }

    /// To a tenth of a second, and how far it is from the true time.
    fn clock(&self, node: usize) -> (String, Option<String>) {
        let (words, skew_ms) = (self.look.words, self.server(node).role.skew_us / 1000);
        let key = if skew_ms > 0 { "topology.ahead" } else { "topology.behind" };
        let skew = (skew_ms != 0).then(|| text!(words, key, span = words.span(skew_ms.abs())));
        (text!(words, "topology.clock", time = &time_of_day(self.clock_ms(node))[..10]), skew)
    }

    fn draw_clock(&self, picture: &mut Picture, node: usize, line: Area) {
        let ((mut time, skew), y) = (self.clock(node), line.middle().1);
        if skew
            .as_ref()
            .is_some_and(|skew| Font::Plain.width_of(&time) + Font::Bold.width_of(skew) + 2.0 > line.width())
        {
            time = time_of_day(self.clock_ms(node))[..8].to_owned();
        }
        let room = line.width() - Font::Plain.width_of(&time) - 2.0;
        let class = if skew.is_some() { "looked" } else { "muted" };
        picture.label(format!("clock {node}"), class, Spot::from(line.left, y, line.width()), &time);
        if let Some(skew) = skew.filter(|skew| Font::Bold.width_of(skew) <= room) {
            picture.write(format!("skew {node}"), "looked", Font::Bold, Spot::until(line.right, y, room), &skew);
        }
    }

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

    fn draw_key(&self, picture: &mut Picture, node: usize, line: Area) {
        if self.phase == Phase::Hashed {
            return;
        }
        let ((command, reply, is_found), y) = (self.reading(node), line.middle().1);
        let class = match self.key_view(node) {
            _ if is_found => "reply",
            Some(_) => "reply bad",
            None if self.redirected_by() == Some(node) => "reply bad",
            None => "command spent",
        };
        let spot = Spot::until(line.right, y, (0.34 * line.width()).max(63.0));
        let reply_left = picture.pill(format!("reply {node}"), class, spot, &reply).bounds().0.0;
        let asked = picture.write(
            format!("asked {node}"),
            "muted",
            Font::Mono,
            Spot::until(reply_left - 3.0, y, 40.0),
            command,
        );
        let place = ((line.left, y), asked.bounds().0.0 - line.left - 4.0);
        let has_just_gone = self.changes(node).next_back().is_some_and(|change| change.what.ends_key());
        let (class, face) = match self.key_view(node) {
            Some(key) => ("key", Face::of(&key, self.clock_ms(node))),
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

    fn draw_state(&self, picture: &mut Picture, node: usize, line: Area) {
        if self.phase == Phase::Hashed {
            return;
        }
        let ((class, state), y) = (self.state(node), line.middle().1);
        let end =
            picture.label(format!("state {node}"), class, Spot::from(line.left, y, line.width()), &state).bounds().1.0;
        let (label, x) = (text!(self.look.words, "topology.deadline"), line.left + DEADLINE_SHARE * line.width());
        let has_room = end + 3.0 < x - Font::Plain.width_of(&label) / 2.0;
        if has_room && self.entry(node).is_some_and(|entry| entry.deadline_ms().is_some()) {
            picture.label(format!("deadline label {node}"), "muted", Spot::around(x, y, line.width()), &label);
        }
    }

    /// The key's life as a bar, with this server's present on it.
    fn draw_life(&self, picture: &mut Picture, node: usize, line: Area) {
        let deadline_ms = self.entry(node).and_then(|entry| entry.deadline_ms());
        let Some(deadline_ms) = deadline_ms.filter(|_| self.phase != Phase::Hashed) else { return };
        let ttl_ms =
            |node| self.key_view(node).and_then(|key| Some(key.deadline_ms?.saturating_sub(key.ttl_set_at_ms)));
        let whole_ms = self.nodes().filter_map(ttl_ms).max().unwrap_or(0).max(1);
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

    /// Without a TTL, alive, dead, and just lost.
    fn key_counts(&self, node: usize) -> [u64; 4] {
        let server = self.server(node);
        let counts = server
            .dbs()
            .get(self.look.node.db_index())
            .map(|db| [db.main().len(), db.expires().len(), db.dead_keys(self.clock_ms(node))].map(u64::from));
        let [all, timed, dead] = counts.unwrap_or_default();
        let stop = server.disk.last_stop.filter(|_| self.is_down(node) || self.has_just_restarted(node));
        let had = self.sync(node).map(|sync| sync.keys_before).or(stop.map(|stop| stop.keys));
        [all - timed, timed - dead, dead, had.unwrap_or(0).saturating_sub(server.key_count())]
    }

    /// One glyph for each key, or if they do not fit, each kind in proportion.
    fn draw_keys(&self, picture: &mut Picture, node: usize, line: Area, source: Option<Point>) {
        let (counts, y) = (self.key_counts(node), line.middle().1);
        let (held, all) = (counts[..3].iter().sum::<u64>(), counts.iter().sum::<u64>());
        let key = if held == 0 { "topology.no_keys" } else { "topology.keys" };
        let size = text!(self.look.words, key, n = count(held));
        let class = if counts[3] > 0 { "dead" } else { "" };
        let size =
            picture.write(format!("size {node}"), class, Font::Bold, Spot::until(line.right, y, line.width()), &size);
        let room = ((size.bounds().0.0 - line.left - 2.0) / GLYPH_PITCH) as u64;
        let source = source.filter(|_| self.has_just_restarted(node) || self.sync(node).is_some());
        let faces = [("held", Face::Permanent), ("held", Face::Alive(1.0)), ("held", Face::Dead), ("gone", Face::Hole)];
        let mut nth = 0;
        for ((class, face), keys) in faces.into_iter().zip(counts) {
            let glyphs = if all <= room { keys } else { (keys * room.saturating_sub(3)).div_ceil(all) };
            for _ in 0..glyphs.min(room - nth) {
                let at = (line.left + (nth as f64 + 0.5) * GLYPH_PITCH, y);
                let glyph = picture.glyph(format!("{class} {node} {nth}"), class, at, 5.0, face);
                if class == "held" {
                    glyph.falling().enters_from = source;
                }
                glyph.in_turn(nth as usize, room as usize);
                nth += 1;
            }
        }
    }

    pub(super) fn describe(&self, picture: &mut Picture, node: usize) {
        let (words, (time, skew), (command, reply, _)) = (self.look.words, self.clock(node), self.reading(node));
        let mut facts = vec![self.role(node)];
        if let Some(master) = self.master_of(node) {
            facts.extend([text!(words, "topology.via", name = self.name(master)), self.link_note(node)]);
        }
        if self.is_down(node) {
            facts.push(text!(words, "topology.down"));
        } else {
            let deadline = self.entry(node).and_then(|entry| entry.deadline_ms());
            facts.extend([time].into_iter().chain(skew));
            facts.extend([format!("{command} {} → {reply}", name(&self.key)), self.state(node).1]);
            facts.extend(deadline.map(|ms| format!("{} {}", text!(words, "topology.deadline"), time_of_day(ms))));
            facts.push(format!("DBSIZE {}", count(self.key_counts(node)[..3].iter().sum::<u64>())));
        }
        picture.tell(self.name(node), facts.join(" · "));
    }
}
