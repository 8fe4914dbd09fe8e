//! The disk of the key's master: the RDB file, and the AOF with its last lines.

use super::Shot;
use crate::engine::Bytes;
use crate::engine::disk::Source;
use crate::scene::area::Area;
use crate::scene::mark::{Face, Point};
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::units::{count, name};

const WORDS_SHOWN: usize = 6;
const LINE_HEIGHT: f64 = 16.0;
const KEY_PITCH: f64 = 11.0;
const MOST_KEYS: u64 = 30;

/// A command on one line.
pub fn spelled(words: &[Bytes]) -> String {
    let spell = |word: &Bytes| if word.is_filler() { "…".to_owned() } else { name(word) };
    let more = (words.len() > WORDS_SHOWN).then(|| "…".to_owned());
    words.iter().take(WORDS_SHOWN).map(spell).chain(more).collect::<Vec<_>>().join(" ")
}

impl Shot<'_> {
    pub(super) fn has_files(&self) -> bool {
        let disk = &self.server(self.master).disk;
        disk.rdb.is_some() || disk.aof.is_some() || disk.child.is_some()
    }

    /// Returns the place of the file that the server last started from.
    pub(super) fn draw_disk(&self, picture: &mut Picture, area: Area) -> Option<Point> {
        let (words, disk) = (self.look.words, &self.server(self.master).disk);
        let title = text!(words, "topology.disk", name = self.name(self.master));
        if area.height() < 40.0 && !self.has_files() {
            let spot = Spot::from(area.left, area.middle().1, area.width());
            picture.label("no files", "muted", spot, &text!(words, "topology.no_files"));
            picture.tell(title, [text!(words, "topology.no_rdb"), text!(words, "topology.no_aof")].join(" · "));
            return None;
        }
        let files = if area.height() < 40.0 {
            let spot = Spot::from(area.left, area.middle().1, 50.0);
            let title = picture.label("disk title", "muted", spot, &text!(words, "topology.disk_short"));
            Area { left: title.bounds().1.0 + 6.0, ..area }
        } else {
            picture.label("name of disk", "muted", Spot::from(area.left, area.top + 7.0, area.width()), &title);
            Area { top: area.top + 17.0, ..area }
        };
        let (rdb, aof) = if files.height() > 100.0 {
            let split = files.top + (0.34 * files.height()).max(48.0);
            (Area { bottom: split, ..files }, Area { top: split + 6.0, ..files })
        } else {
            let split = files.left
                + files.width()
                    * match files.width() {
                        ..240.0 => 0.56,
                        ..400.0 => 0.45,
                        _ => 0.38,
                    };
            (Area { right: split - 6.0, ..files }, Area { left: split, ..files })
        };
        let source = disk.last_stop.and_then(|stop| stop.start).map(|(_, source, _)| source);
        let is_read = |file| source == Some(file) && self.has_just_restarted(self.master);
        let facts =
            [self.draw_rdb(picture, rdb, is_read(Source::Rdb)), self.draw_aof(picture, aof, is_read(Source::Aof))];
        picture.tell(title, facts.join(" · "));
        [(Source::Rdb, rdb), (Source::Aof, aof)]
            .into_iter()
            .find(|(file, _)| is_read(*file))
            .map(|(_, card)| card.middle())
    }

    fn draw_rdb(&self, picture: &mut Picture, card: Area, is_read: bool) -> String {
        let (words, disk) = (self.look.words, &self.server(self.master).disk);
        let (keys, saved_us) = disk.rdb.as_ref().map_or((0, 0), |rdb| (rdb.key_count(), rdb.at_us));
        let age = words.span((self.world.now_us() - saved_us) / 1000);
        let texts = match &disk.rdb {
            _ if disk.child.is_some() => ["topology.child", "topology.child_short"],
            None => ["topology.no_rdb", "topology.no_rdb_short"],
            Some(_) if keys == 0 => ["topology.rdb_empty"; 2],
            Some(_) if saved_us == self.world.now_us() => ["topology.rdb_new", "topology.rdb_short"],
            Some(_) => ["topology.rdb", "topology.rdb_short"],
        };
        let texts = texts.map(|key| text!(words, key, n = count(keys), span = age));
        let inside = draw_file(picture, "rdb", card, (disk.rdb.is_some(), is_read), &texts);
        let room = if inside.height() >= KEY_PITCH { (inside.width() / KEY_PITCH) as u64 } else { 0 };
        for nth in 0..keys.min(room).min(MOST_KEYS) {
            let at = (inside.left + (nth as f64 + 0.5) * KEY_PITCH, inside.top + 10.0);
            picture
                .glyph(format!("saved {nth}"), "fog", at, 4.5, Face::Blank)
                .in_turn(nth as usize, MOST_KEYS as usize);
        }
        texts[0].clone()
    }

    fn draw_aof(&self, picture: &mut Picture, card: Area, is_read: bool) -> String {
        let (words, server) = (self.look.words, self.server(self.master));
        let aof = server.disk.aof.as_ref();
        let unsynced = aof.map_or(0, |aof| aof.unsynced);
        let texts = match aof {
            None => ["topology.no_aof", "topology.no_aof_short"],
            Some(_) if !server.config().append_only => ["topology.aof_off"; 2],
            Some(_) if server.disk.awaits_first_rewrite => ["topology.aof_unfinished"; 2],
            Some(_) if unsynced > 0 => ["topology.aof_at_risk", "topology.aof_at_risk_short"],
            Some(aof) if aof.written.last_lines.is_empty() => ["topology.aof_no_lines", "topology.aof_safe_short"],
            Some(_) => ["topology.aof_safe", "topology.aof_safe_short"],
        };
        let texts = texts.map(|key| text!(words, key, n = count(unsynced)));
        let inside = draw_file(picture, "aof", card, (aof.is_some(), is_read), &texts);
        let lines = aof.map_or(&[][..], |aof| &aof.written.last_lines);
        let shown = &lines[lines.len().saturating_sub((inside.height() / LINE_HEIGHT) as usize)..];
        for (nth, (_, item)) in shown.iter().enumerate() {
            let class = if (shown.len() - nth) as u64 <= unsynced { "logged looked" } else { "logged" };
            let (text, y) = (spelled(&item.words), inside.top + (nth as f64 + 0.5) * LINE_HEIGHT);
            let id = format!("command logged {nth} {text}");
            picture.write(id, class, Font::Mono, Spot::from(inside.left, y, inside.width()), &text);
        }
        texts[0].clone()
    }
}

/// A card under the first of `titles` that fits. Returns the room below that.
fn draw_file(
    picture: &mut Picture,
    id: &str,
    card: Area,
    (exists, is_read): (bool, bool),
    titles: &[String; 2],
) -> Area {
    let class = match exists {
        false => "file missing",
        true if is_read => "file read",
        true => "file",
    };
    picture.card(id, class, card);
    let inside = card.inset(if card.height() < 30.0 { 5.0 } else { 9.0 }, 0.0);
    let font = if exists && card.height() >= 30.0 { Font::Bold } else { Font::Plain };
    let title = titles.iter().find(|title| font.width_of(title) <= inside.width()).unwrap_or(&titles[1]);
    let y = if exists { (card.top + 12.0).min(card.middle().1) } else { card.middle().1 };
    picture.write(
        format!("{id} title"),
        if exists { "" } else { "muted" },
        font,
        Spot::from(inside.left, y, inside.width()),
        title,
    );
    Area { top: y + 8.0, bottom: inside.bottom.max(y + 8.0), ..inside }
}
