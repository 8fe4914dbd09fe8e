//! The crowd's picture. Two variants stand side by side, or on a phone one above the other.

use super::{Bin, Crowd, peak};
use crate::scene::Look;
use crate::scene::lifetime::Side;
use crate::scene::lifetime::axis::{AXIS_HEIGHT, Axis, Sweep};
use crate::scene::lifetime::bar::Bar;
use crate::scene::lifetime::blank;
use crate::scene::mark::Shape;
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::units::count;

const TITLE_HEIGHT: f64 = 20.0;
const SIDE_GAP: f64 = 28.0;

impl Crowd<'_> {
    pub fn draw(&self, look: Look, sweep: Sweep) -> Picture {
        let (mut picture, sides) = (blank(look), self.sides.len() as f64);
        let (width, height) = (picture.width, picture.height);
        for side in 0..self.sides.len() {
            let nth = side as f64;
            let (left, right, top, bottom) = match look.is_wide() {
                true => {
                    let each = (width - SIDE_GAP * (sides - 1.0)) / sides;
                    (nth * (each + SIDE_GAP), nth * (each + SIDE_GAP) + each, 0.0, height)
                }
                false => (0.0, width, nth * (height / sides + 5.0), (nth + 1.0) * height / sides),
            };
            self.draw_side(&mut picture, look, side, self.axis.between(left + 1.0, right - 4.0), (top, bottom), sweep);
        }
        picture
    }

    fn draw_side(&self, picture: &mut Picture, look: Look, side: usize, axis: Axis, ends: (f64, f64), sweep: Sweep) {
        let (words, (top, bottom), Side { node, label }) = (look.words, ends, self.sides[side]);
        let mut tracks: Vec<_> = self.tracks.iter().filter(|track| track.side == side).collect();
        let (floor, room) = (bottom - AXIS_HEIGHT, bottom - AXIS_HEIGHT - top - TITLE_HEIGHT);
        let deaths_room = match (look.shows("bars") || !look.shows("deaths"), look.shows("deaths")) {
            (true, true) => (0.36 * room).max(50.0),
            (true, false) => 0.0,
            (false, _) => room,
        };
        let (bars_room, is_whole) = (room - deaths_room, node.lives().has_all());
        let shown = tracks.len().min((bars_room / 3.0) as usize);
        let is_all = is_whole && shown == node.lives().sample(node.db_index()).count();
        tracks = (0..shown).map(|nth| tracks[nth * tracks.len() / shown]).collect();
        let title = text!(words, if is_all { "lifetime.all_keys" } else { "lifetime.sample" }, n = shown);
        let spot = Spot::from(axis.left, top + 8.0, axis.right - axis.left);
        match label {
            Some(label) => {
                let room = axis.right - picture.title(format!("side {side}"), spot, label).bounds().1.0 - 12.0;
                if shown > 0 && Font::Plain.width_of(&title) <= room {
                    picture.label(format!("sample {side}"), "muted", Spot::until(axis.right, top + 8.0, room), &title);
                }
            }
            None if shown > 0 => _ = picture.label(format!("sample {side}"), "muted", spot, &title),
            None => {}
        }
        let pitch = (bars_room / shown.max(1) as f64).min(11.0);
        for (nth, track) in tracks.into_iter().enumerate() {
            let y = top + TITLE_HEIGHT + (nth as f64 + 0.5) * pitch;
            let (from, to) = ((axis.left, y - pitch / 2.0), (axis.right, y + pitch / 2.0));
            picture.panel(format!("lane {}", track.id()), "lane", from, to).selecting(&track.life.key);
            Bar { track, axis, sweep, y, height: 0.7 * pitch }.draw(picture);
        }
        axis.draw(picture, words, side, (top + TITLE_HEIGHT - 2.0, floor), sweep);
        if deaths_room > 0.0 {
            self.draw_deaths(picture, look, side, axis, (floor - deaths_room + 4.0, floor), sweep);
        }
    }

    fn draw_deaths(&self, picture: &mut Picture, look: Look, side: usize, axis: Axis, ends: (f64, f64), sweep: Sweep) {
        let (words, (top, floor), bins) = (look.words, ends, self.bins_at(side, sweep.to.ms));
        // Both sides have one scale, which stays as it is while the story plays.
        let most = self.bins.iter().flatten().map(|bin| bin.all()).max().unwrap_or(0).max(1);
        let rise =
            |keys: u64| if keys == 0 { 0.0 } else { ((floor - top - 16.0) * keys as f64 / most as f64).max(1.5) };
        let edges = |nth: usize| {
            let left = axis.x(self.start_ms(nth));
            (left, (axis.x(self.start_ms(nth + 1)) - 1.0).max(left + 2.0))
        };
        for (nth, bin) in bins.iter().enumerate().filter(|(_, bin)| bin.all() > 0) {
            let (left, right) = edges(nth);
            for (keys, class) in
                [(bin.all(), "toll due"), (bin.died + bin.evicted, "toll excess"), (bin.died, "toll over")]
            {
                if keys > 0 && (class != "toll excess" || bin.evicted > 0) && (class != "toll due" || bin.due > 0) {
                    let mark = picture.panel(
                        format!("{class} {side} {nth}"),
                        class,
                        (left, floor - rise(keys)),
                        (right, floor),
                    );
                    if let Shape::Tile { corner, .. } = &mut mark.shape {
                        *corner = 1.0;
                    }
                    if class != "toll due" {
                        sweep.at(mark, self.start_ms(nth));
                    }
                }
            }
        }
        let title = match self.bin_ms {
            1000 => text!(words, "lifetime.each_second"),
            ms => text!(words, "lifetime.each_span", span = words.span(ms)),
        };
        let (peak, keys) = peak(&bins, Bin::all);
        let (number, (left, right)) = (count(keys), edges(peak));
        let half = Font::Bold.width_of(&number) / 2.0;
        let middle = left.midpoint(right).clamp(axis.left + half, axis.right - half);
        let (title_width, y) = (Font::Plain.width_of(&title), floor - rise(keys) - 8.0);
        let is_in_the_way = keys > 0 && y < top + 22.0 && middle - half < axis.left + title_width + 6.0;
        let title_left = if is_in_the_way { middle + half + 8.0 } else { axis.left };
        if title_left + title_width <= axis.right + 4.0 {
            let spot = Spot::from(title_left, top + 8.0, title_width + 1.0);
            picture.label(format!("deaths {side}"), "aside-note muted", spot, &title);
        }
        if keys > 0 {
            let class = if bins[peak].evicted * 2 > keys { "aside-note evicted" } else { "aside-note dead" };
            picture.write(
                format!("peak {side}"),
                class,
                Font::Bold,
                Spot::around(middle, y, 2.0 * half + 1.0),
                &number,
            );
        }
        let name = self.sides[side].label.map_or(title.clone(), |label| format!("{label}, {title}"));
        picture.tell(name, text!(words, "lifetime.at_most", n = number));
    }
}
