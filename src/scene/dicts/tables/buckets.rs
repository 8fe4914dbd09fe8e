//! The columns of buckets.

use super::{Frame, LINE, Stage, Tables};
use crate::engine::Bytes;
use crate::engine::keyspace::dict::{Bucket, Dict};
use crate::engine::observe::inspect::place_in_walk;
use crate::scene::dicts::rows::Row;
use crate::scene::mark::Point;
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;

/// A bucket shows its slots only if it is tall enough for them and its number.
const HEIGHT_FOR_SLOTS: f64 = 21.0;

impl Tables<'_> {
    pub(super) fn buckets(
        &self,
        picture: &mut Picture,
        frame: &Frame,
        table: &str,
        dict: &Dict,
        left: f64,
        lit_at: Stage,
    ) {
        let (words, slots) = (self.look.words, self.rows.slots);
        // Where the deadline is in the key's own object, finding it takes no second search.
        let is_searched = lit_at == Stage::AtBucket || !self.is_joined;
        if dict.widest() == 0 {
            let y = self.title_y + 30.0;
            let spot = match left < self.expires_x {
                true => Spot::from(left, y, self.expires_x - left - 4.0),
                false if self.is_joined => Spot::until(self.look.width, y, self.look.width - self.key_x.1),
                false => Spot::from(left, y, self.look.width - left - 4.0),
            };
            picture.label(format_args!("{table} unused"), "muted", spot, &text!(words, "dicts.unused")).ground();
        }
        for array in (0..2).filter(|&array| dict.array_len(array) > 0) {
            let (buckets, x) = (dict.array_len(array), self.array_x(left, array));
            let index_of = |row: &Row| place_in_walk(row.slot, slots) & (buckets - 1);
            let rows = &self.rows.list;
            for chain in rows.chunk_by(|one, next| index_of(one) == index_of(next) && next.slot <= one.slot + 1) {
                let (first, last, index) = (&chain[0], &chain[chain.len() - 1], index_of(&chain[0]));
                let holds = |key: &Bytes| frame.server.hash(key) & (buckets - 1) == index;
                let is_swept = frame.cursors.is_some_and(|(from, to)| {
                    let end = if to == 0 && frame.stage == Stage::Done { slots } else { place_in_walk(to, slots) };
                    lit_at == Stage::AtBucket && (place_in_walk(from, slots)..end).contains(&first.slot)
                });
                let class = match dict.rehash_index() {
                    Some(moved_below) if array == 0 && index < moved_below => "bucket moved",
                    Some(_) if array == 1 && frame.stage == Stage::Rehashing => "bucket lit",
                    _ if is_swept || (frame.stage == lit_at && is_searched && frame.named.iter().any(holds)) => {
                        "bucket lit"
                    }
                    _ => "bucket",
                };
                let number = Some(index.to_string()).filter(|number| Font::Plain.width_of(number) <= self.bucket_width);
                let (at, height) =
                    ((x + self.bucket_width / 2.0, first.top.midpoint(last.bottom)), last.bottom - first.top);
                // A bucket that spans a gap between rows is drawn in pieces.
                let piece =
                    rows.iter().any(|row| row.slot < first.slot && index_of(row) == index).then_some(first.slot);
                let size = (self.bucket_width, height - (height * 0.12).min(5.0));
                let id = format!("{table} bucket {index} of {buckets} {piece:?}");
                let (number, slots) = (number.unwrap_or_default(), dict.slots_per_bucket());
                let shows_slots = slots > 1 && size.1 >= HEIGHT_FOR_SLOTS;
                picture.tile(&id, class, at, size, if shows_slots { "" } else { &number }).ground().during(0.4, 1.0);
                if shows_slots {
                    picture.label(
                        format_args!("number of {id}"),
                        class,
                        Spot::around(at.0, at.1 - 5.5, size.0),
                        &number,
                    );
                    let keys = dict.chain(Bucket { array, index }).count() as u32;
                    self.slots(picture, &id, (at.0, at.1 + 5.5), (keys, slots));
                }
            }
            if dict.is_rehashing() {
                let (middle, y) = ((x + self.bucket_width).min(self.look.width - 28.0), self.title_y + LINE - 1.0);
                let (spot, key) = match array {
                    0 => (Spot::until(middle, y, 40.0), "dicts.old"),
                    _ if x + 30.0 > self.look.width => (Spot::until(self.look.width, y, 40.0), "dicts.new"),
                    _ => (Spot::from(x, y, 40.0), "dicts.new"),
                };
                picture.label(format_args!("{table} array {array}"), "looked", spot, &text!(words, key));
            }
        }
    }

    /// Two rows of four, of which the last is the link to a child bucket.
    fn slots(&self, picture: &mut Picture, id: &str, (x, y): Point, (keys, slots): (u32, u32)) {
        let pitch = ((self.bucket_width - 2.0) / 4.0).min(5.5);
        for slot in 0..slots + u32::from(keys > slots) {
            let at = (x + (f64::from(slot % 4) - 1.5) * pitch, y + (f64::from(slot / 4) - 0.5) * pitch);
            let class = if slot == slots {
                "over"
            } else if slot < keys {
                "deadline"
            } else {
                "fog"
            };
            picture.tile(format_args!("slot {slot} of {id}"), class, at, (pitch - 1.5, pitch - 1.5), "").ground();
        }
    }
}
