//! Where the servers, the links, the disk and a cluster's slots go.

use super::Shot;
use super::route::ROUTE_HEIGHT;
use crate::scene::area::Area;
use crate::scene::picture::{Picture, Spot};
use crate::scene::units::count;

/// The disk beside a master and its replica, on a wide stage and on a phone, and as a layer of its own.
const DISK_HEIGHTS: (f64, f64, f64) = (80.0, 30.0, 170.0);
const WIRE_HEIGHT: f64 = 46.0;
const NOTE_HEIGHT: f64 = 16.0;
const MASTERS_SHOWN: usize = 3;

pub fn draw(shot: &Shot) -> Picture {
    let (look, mut picture) = (shot.look, shot.look.blank());
    let (has_route, has_disk) = match shot.is_in_cluster() {
        true => (look.shows("slots"), look.shows("disk") && !look.shows("servers") && !look.shows("slots")),
        false => (false, look.shows("disk")),
    };
    let disk_height = if look.is_wide() { DISK_HEIGHTS.0 } else { DISK_HEIGHTS.1 };
    picture.height = match (look.shows("servers"), look.shows("disk"), look.shows("slots")) {
        (false, false, _) => ROUTE_HEIGHT,
        (false, true, _) => DISK_HEIGHTS.2,
        (true, false, false) => look.height() - disk_height,
        _ => look.height(),
    };
    let mut area = Area::new(0.0, 0.0, picture.width, picture.height).inset(1.0, 1.0);
    shot.nodes().for_each(|node| shot.describe(&mut picture, node));
    let mut slot = None;
    if has_route {
        slot = Some(shot.draw_route(&mut picture, area));
        area.top += ROUTE_HEIGHT + 8.0;
    }
    if !look.shows("servers") {
        if has_disk {
            shot.draw_disk(&mut picture, area);
        } else if !has_route {
            let spot = Spot::around(area.middle().0, area.middle().1, area.width());
            picture.label("no slots", "muted", spot, &text!(look.words, "topology.no_slots"));
        }
        return picture;
    }

    let is_row_of_masters =
        shot.is_in_cluster() && shot.nodes().all(|node| node == shot.master || shot.root_of(node) != shot.master);
    let cast = if is_row_of_masters { shot.masters() } else { shot.cast() };
    let disk = has_disk.then(|| match shot.has_files() || !look.is_wide() || cast.len() == 1 {
        true => take_disk(&mut area, look.is_wide(), cast.len() == 1, disk_height),
        false => take_disk(&mut area, true, false, DISK_HEIGHTS.1 - 4.0),
    });
    let files = disk.map(|disk| shot.draw_disk(&mut picture, disk));
    if cast.len() < shot.nodes().len() {
        area.bottom -= NOTE_HEIGHT;
        let more = text!(look.words, "topology.more_servers", n = count((shot.nodes().len() - cast.len()) as u64));
        picture.label("more servers", "muted", Spot::until(area.right, area.bottom + 10.0, area.width()), &more);
    }
    for (nth, &node) in cast.iter().enumerate() {
        let (place, others) = (|nth| seat(area, look.is_wide(), nth, cast.len()), cast.len());
        let place = match (is_row_of_masters, look.is_wide()) {
            (true, true) => Area { top: area.top + 18.0, ..area }.column(nth, others, 10.0),
            (true, false) => area.row(nth, others, 6.0),
            (false, _) => {
                if nth > 0 {
                    shot.draw_wire(&mut picture, (cast[0], place(0)), (node, place(nth)));
                }
                place(nth)
            }
        };
        if let Some(slot) = slot.flatten().filter(|_| node == shot.master && look.is_wide() && is_row_of_masters) {
            let tip = (slot.0.clamp(place.left + 12.0, place.right - 12.0), place.top - 2.0);
            picture.arrow("to owner", "looked", slot, tip, 0.0);
        }
        let source = if node == shot.master { files.flatten() } else { Some((place.left - 40.0, place.middle().1)) };
        shot.draw_server(&mut picture, node, place, source);
    }
    picture
}

/// A lone server's disk has half the stage. Otherwise it is a strip next to the master.
fn take_disk(area: &mut Area, is_wide: bool, is_alone: bool, strip: f64) -> Area {
    let whole = *area;
    match (is_alone, is_wide) {
        (true, true) => {
            let band = whole.inset(0.0, 22.0);
            *area = Area { top: band.top + 17.0, right: band.left + box_width(band) + 20.0, ..band };
            Area { left: area.right + 24.0, ..band }
        }
        (true, false) => {
            area.bottom = whole.top + 130.0;
            Area { top: area.bottom + 8.0, ..whole }
        }
        (false, true) => {
            area.bottom -= strip;
            Area { top: area.bottom + 8.0, ..whole }
        }
        (false, false) => {
            area.top += strip;
            Area { bottom: area.top - 6.0, ..whole }
        }
    }
}

fn box_width(area: Area) -> f64 {
    (0.33 * area.width()).clamp(205.0, 280.0)
}

/// The first server is on the left, or on a phone at the top, and the others face it.
fn seat(area: Area, is_wide: bool, nth: usize, count: usize) -> Area {
    match nth {
        _ if count == 1 => area,
        _ if !is_wide => area.row(nth, count, WIRE_HEIGHT),
        0 => Area { right: area.left + box_width(area), ..area },
        _ => Area { left: area.right - box_width(area), ..area }.row(nth - 1, count - 1, 6.0),
    }
}

impl Shot<'_> {
    /// The servers on the stage. One that has just been promoted stays where it was.
    fn cast(&self) -> Vec<usize> {
        let is_led = self.nodes().any(|node| self.master_of(node) == Some(self.master));
        let first = if is_led { self.master } else { self.root_of(0) };
        let mut others: Vec<usize> = self.nodes().filter(|&node| node != first).collect();
        let is_news = |node| node == self.master || self.fallen() == Some(node) || self.sync(node).is_some();
        let told_of = self.followers().into_iter().find(|&node| self.differs(node));
        others.sort_by_key(|&node| {
            (!is_news(node), Some(node) != told_of, node != self.look.node.index(), self.root_of(node) != first)
        });
        others.truncate(if self.look.is_wide() { 2 } else { 1 });
        others.sort_unstable();
        [vec![first], others].concat()
    }

    /// In the order of their slots, around the key's own.
    fn masters(&self) -> Vec<usize> {
        let mut masters: Vec<usize> = self.nodes().filter(|&node| self.master_of(node).is_none()).collect();
        masters.sort_by_key(|&node| self.server(node).role.own.slots.start);
        let own = masters.iter().position(|&node| node == self.master).unwrap_or(0);
        let first = own.saturating_sub(1).min(masters.len().saturating_sub(MASTERS_SHOWN));
        masters.into_iter().skip(first).take(MASTERS_SHOWN).collect()
    }
}
