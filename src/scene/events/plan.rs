//! Where Redis, its buffer, the subscriber and the floor go.

use super::{KEYS_SHOWN, Shot};
use crate::engine::clients::subscribers::{KEEPS_UP, Link, Subscriber};
use crate::scene::area::Area;
use crate::scene::mark::Point;
use crate::scene::picture::Picture;

pub const ROW: f64 = 27.0;
pub const EVENT_ROOM: f64 = 144.0;
const BUFFER_HEIGHT: f64 = 68.0;
const FLOOR_HEIGHT: f64 = 56.0;

pub struct Plan {
    pub redis: Area,
    pub keys: Option<Area>,
    pub buffer: Option<Area>,
    pub subscriber: Area,
    pub floor: Option<Area>,
    /// The connection's two ends.
    pub wire: (Point, Point),
}

impl Plan {
    /// The stage has room for every layer. The buffer and the floor are drawn once they matter, or if an author asks.
    pub fn of(shot: &Shot, picture: &mut Picture) -> Self {
        let (look, width) = (shot.look, picture.width);
        let [has_keys, may_buffer, may_lose] = ["keys", "buffer", "lost"].map(|layer| look.shows(layer));
        let is_drawn =
            |matters: fn(&Subscriber) -> bool| !look.layers.is_empty() || shot.subscriber().is_some_and(matters);
        let is_slow = |reader: &Subscriber| reader.rate != KEEPS_UP || matches!(reader.link, Link::Dropped(_));
        let has_buffer = may_buffer && (shot.waiting() > 0 || is_drawn(is_slow));
        let has_floor = may_lose && is_drawn(|reader| reader.lost > 0 || !matches!(reader.link, Link::Up(_)));
        let keys_height = ROW * KEYS_SHOWN as f64 + 18.0;
        if look.is_wide() {
            let filled = 28.0 + f64::from(has_keys) * (keys_height + 2.0);
            let most = (filled + f64::from(may_buffer) * BUFFER_HEIGHT).max(112.0);
            picture.height = most + 2.0 + f64::from(may_lose) * FLOOR_HEIGHT;
            let height = if has_buffer { most } else { most.min(filled + 12.0).max(112.0) };
            let top = 1.0 + (most - height) / 2.0;
            let side = (0.345 * width).min(260.0);
            let (redis, subscriber) =
                (Area::new(1.0, top, side - 12.0, height), Area::new(width - side - 1.0, top, side, height));
            let inside = redis.inset(9.0, 7.0);
            return Self {
                keys: has_keys.then_some(Area::new(inside.left, top + 27.0, inside.width(), keys_height)),
                buffer: has_buffer.then_some(Area { top: inside.bottom - BUFFER_HEIGHT + 7.0, ..inside }),
                floor: has_floor.then_some(Area::new(0.0, most + 5.0, width, FLOOR_HEIGHT - 4.0)),
                wire: ((redis.right, top + 69.0), (subscriber.left - 1.0, top + 69.0)),
                redis,
                subscriber,
            };
        }
        let redis = Area::new(1.0, 1.0, width - 2.0, if has_keys || may_buffer { 28.0 + keys_height } else { 30.0 });
        let inside = Area { top: 27.0, ..redis.inset(9.0, 0.0) };
        let half = |nth| if has_keys && has_buffer { inside.column(nth, 2, 4.0) } else { inside };
        let left = if has_floor { (width - EVENT_ROOM - 11.0).min(width / 2.0) } else { 1.0 };
        let subscriber = Area::new(left, redis.bottom + 46.0, width - left - 1.0, 134.0);
        picture.height = subscriber.bottom + 2.0;
        let x = subscriber.middle().0;
        Self {
            keys: has_keys.then(|| half(0)),
            buffer: has_buffer.then(|| half(1).inset(0.0, 4.0)).map(|area| Area { bottom: area.bottom - 5.0, ..area }),
            floor: has_floor.then_some(Area { left: 0.0, right: left - 5.0, ..subscriber }),
            wire: ((x, redis.bottom), (x, subscriber.top - 1.0)),
            redis,
            subscriber,
        }
    }

    pub fn along(&self, share: f64) -> Point {
        let (from, to) = self.wire;
        (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share)
    }
}
