//! The link to one replica. Each command on it is as far along as its share of the lag.

use super::{Phase, Shot, spelled};
use crate::engine::commands;
use crate::scene::area::Area;
use crate::scene::mark::{Face, Mark};
use crate::scene::picture::{Picture, Spot};
use crate::scene::units::{count, name};
use crate::sim::Parcel;

const DOTS: usize = 14;
/// How many of the first and of the last commands on a link are searched for the key.
const PARCELS_SEARCHED: usize = 32;

impl Shot<'_> {
    fn parcel_keys(parcel: &Parcel) -> Vec<&crate::engine::Bytes> {
        let words = &parcel.item.words;
        commands::resolve(words).map(|command| command.keys(words).take(PARCELS_SEARCHED).collect()).unwrap_or_default()
    }

    fn is_about_key(&self, parcel: &Parcel) -> bool {
        Self::parcel_keys(parcel).contains(&&self.key)
    }

    /// Whether a change to the key is on a link between the master and this replica.
    pub(super) fn is_coming(&self, mut node: usize) -> bool {
        while let Some((link, master)) = self.link(node).zip(self.master_of(node)) {
            if link.is_carrying(self.look.node.db_index(), &self.key)
                || ends(&link.in_flight).any(|parcel| self.is_about_key(parcel))
            {
                return self.is_linked(node);
            }
            node = master;
        }
        false
    }

    /// The command to spell out: the key's, or else the next that a client would know.
    fn lead<'p>(&self, parcels: &'p std::collections::VecDeque<Parcel>) -> Option<&'p Parcel> {
        let is_plumbing =
            |parcel: &Parcel| ["select", "multi", "exec"].iter().any(|word| parcel.item.words[0].is(word));
        ends(parcels).find(|parcel| self.is_about_key(parcel)).or(ends(parcels).find(|parcel| !is_plumbing(parcel)))
    }

    pub(super) fn link_note(&self, node: usize) -> String {
        let (words, Some(link)) = (self.look.words, self.link(node)) else { return String::new() };
        let key = match self.is_linked(node) {
            _ if self.is_syncing(node) => "topology.full_sync",
            false if link.is_cut => "topology.link_cut",
            false => "topology.link_down",
            true if link.lag_us == 0 => "topology.no_lag",
            true => "topology.lag",
        };
        text!(words, key, span = words.span(link.lag_us / 1000))
    }

    fn is_syncing(&self, node: usize) -> bool {
        self.sync(node).is_some() || (self.phase == Phase::Syncing && self.has_just_synced(node))
    }

    pub(super) fn draw_wire(&self, picture: &mut Picture, (first, from): (usize, Area), (node, to): (usize, Area)) {
        let Some((link, master)) = self.link(node).zip(self.master_of(node)) else { return };
        let class = if self.is_linked(node) || self.is_syncing(node) { "cable" } else { "cable broken" };
        let (mut start, end, y) = match self.look.is_wide() {
            true => (from.right, to.left, to.middle().1 - 6.0),
            false => (from.left + 16.0, to.right - 16.0, from.bottom + 16.0),
        };
        if master != first {
            start += 20.0;
        } else if !self.look.is_wide() {
            picture.line(format!("outlet {node}"), class, (start, from.bottom), (start, y));
        }
        if self.look.is_wide() {
            picture.arrow(format!("cable {node}"), class, (start, y), (end - 1.0, y), 0.0);
        } else {
            picture.line(format!("cable {node}"), class, (start, y), (end, y));
            picture.arrow(format!("inlet {node}"), class, (end, y), (end, to.top - 1.0), 0.0);
        }
        let lane = Area::new(start + 2.0, y, end - start - 11.0, 0.0);
        // A replica of a server that is not the first says whose it is.
        let (id, note) = match master == first {
            true => ("link note", self.link_note(node)),
            false => ("name of master", text!(self.look.words, "topology.via", name = self.name(master))),
        };
        let spot = Spot::around(lane.middle().0, y + if self.look.is_wide() { 25.0 } else { 21.0 }, lane.width());
        picture.label(format!("{id} {node}"), if class == "cable" { "muted" } else { "dead" }, spot, &note);

        if self.is_syncing(node) {
            let is_empty = self.world.servers()[node].disk.last_sync.is_some_and(|sync| sync.keys_sent == 0);
            let text = text!(self.look.words, if is_empty { "topology.empty_snapshot" } else { "topology.snapshot" });
            let (class, along) = if self.phase == Phase::Syncing { ("command", 0.5) } else { ("command spent", 1.0) };
            send(picture, format!("command snapshot {node}"), class, lane, along, &text);
            return;
        }
        let along = |parcel: &Parcel, now_us: i64| {
            ((now_us - parcel.sent_us) as f64 / (parcel.due_us - parcel.sent_us).max(1) as f64).clamp(0.0, 1.0)
        };
        let (now_us, flying) = (self.world.now_us(), &link.in_flight);
        let lead = self.lead(flying);
        let others = flying
            .iter()
            .step_by(flying.len() / DOTS + 1)
            .filter(|parcel| lead.is_some_and(|lead| lead.sent_us != parcel.sent_us));
        for (nth, parcel) in others.enumerate() {
            let at = (lane.left + 5.0 + (lane.width() - 10.0) * along(parcel, now_us), y);
            picture.glyph(format!("parcel {node} {nth}"), "parcel", at, 4.0, Face::Blank).ground();
        }
        // One that was on the link a moment ago has arrived, or has been lost with the link.
        let earlier =
            self.earlier.as_ref().and_then(|world| Some((self.lead(&world.link(node)?.in_flight)?, world.now_us())));
        let (parcel, class, along) = match (lead, earlier) {
            (Some(parcel), _) => (parcel, "command", along(parcel, now_us)),
            (_, Some((parcel, _))) if self.is_linked(node) => (parcel, "command spent", 1.0),
            (_, Some((parcel, then_us))) if self.server(node).role.own.offset == self.offset_earlier(node) => {
                (parcel, "key gone dropped", along(parcel, then_us))
            }
            _ => return,
        };
        let key = Self::parcel_keys(parcel).first().map(|key| format!(" {}", name(key))).unwrap_or_default();
        let text = name(&parcel.item.words[0]).to_ascii_uppercase() + &key;
        send(picture, format!("command {node} {}", parcel.sent_us), class, lane, along, &text);
        if lead.is_some() {
            let title =
                text!(self.look.words, "topology.in_flight", name = self.name(node), n = count(flying.len() as u64));
            picture.tell(title, spelled(&parcel.item.words));
        }
    }

    fn offset_earlier(&self, node: usize) -> u64 {
        self.earlier.as_ref().map_or(0, |world| world.servers()[node].role.own.offset)
    }
}

fn ends(parcels: &std::collections::VecDeque<Parcel>) -> impl Iterator<Item = &Parcel> {
    parcels.iter().take(PARCELS_SEARCHED).chain(parcels.iter().rev().take(PARCELS_SEARCHED))
}

/// A pill that has set out from the left of its lane.
fn send<'p>(
    picture: &'p mut Picture,
    id: String,
    class: &'static str,
    lane: Area,
    along: f64,
    text: &str,
) -> &'p mut Mark {
    let pill = picture.pill(id, class, Spot::from(lane.left, lane.top, lane.width().min(170.0)), text);
    let (start, half) = (pill.at, pill.at.0 - lane.left);
    pill.at.0 += along * (lane.width() - 2.0 * half);
    pill.entering_from((start.0 - 16.0, start.1))
}
