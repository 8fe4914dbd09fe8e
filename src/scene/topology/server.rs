//! One server's box: its role, its clock, the key that is followed, and all its keys.

use super::{Phase, Shot};
use crate::scene::area::Area;
use crate::scene::mark::{Face, Point};
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::units::{count, time_of_day};

const GLYPH_PITCH: f64 = 11.0;
/// In a box this wide, the deadline is written beside the key's state, and not under its bar.
pub(super) const DEADLINE_BESIDE: f64 = 270.0;

/// From top to bottom.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Row {
    Name,
    Clock,
    Key,
    State,
    Life,
    Deadline,
    Keys,
}

impl Row {
    fn height(self) -> f64 {
        match self {
            Self::Name | Self::Keys => 17.0,
            Self::Key => 28.0,
            Self::Clock | Self::State | Self::Life | Self::Deadline => 15.0,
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
        let is_needed = |row| match row {
            Row::Clock => is_skewed || !self.is_in_cluster(),
            Row::Deadline => inside.width() < DEADLINE_BESIDE,
            _ => true,
        };
        for row in [Row::Name, Row::Key, third, fourth, Row::State, Row::Deadline, Row::Life] {
            if row.height() <= spare && is_needed(row) {
                spare -= row.height();
                rows.push(row);
            }
        }
        rows.sort_unstable();
        let follows_closely = |row| matches!(row, Row::Life | Row::Deadline);
        let gap = spare / (1 + rows.iter().filter(|&&row| !follows_closely(row)).count()) as f64;
        let mut top = inside.top;
        for &row in &rows {
            top += if follows_closely(row) { 0.0 } else { gap };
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
                Row::Deadline => self.draw_deadline(picture, node, line, line.left),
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
        if self.name(node) != if self.master_of(node).is_some() { "replica" } else { "master" } {
            picture.label(format!("role {node}"), "muted", Spot::until(line.right, y, line.width()), &role);
        }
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
        let (words, (time, skew)) = (self.look.words, self.clock(node));
        let mut facts = vec![self.role(node)];
        if let Some(master) = self.master_of(node) {
            facts.extend([text!(words, "topology.via", name = self.name(master)), self.link_note(node)]);
        }
        if self.is_down(node) {
            facts.push(text!(words, "topology.down"));
        } else {
            facts.extend([time].into_iter().chain(skew));
            facts.extend(self.key_facts(node));
            facts.push(format!("DBSIZE {}", count(self.key_counts(node)[..3].iter().sum::<u64>())));
        }
        picture.tell(self.name(node), facts.join(" · "));
    }
}
