//! Redis with its keys and its output buffer, the subscriber with what it got, the connection, and the floor.

use super::Shot;
use super::plan::{EVENT_ROOM, Plan, ROW};
use crate::engine::clients::subscribers::{KEEPS_UP, Link, Notice, Subscriber};
use crate::scene::area::Area;
use crate::scene::mark::{Face, Mark, Point};
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::units::{count, name};

/// An event without its name: a small square.
const GRAIN: f64 = 9.0;
const NAMED_ON_FLOOR: usize = 3;

pub fn draw(shot: &Shot) -> Picture {
    let (words, mut picture) = (shot.look.words, shot.look.blank());
    let plan = Plan::of(shot, &mut picture);
    picture.card("redis", "server", plan.redis);
    picture.title("redis title", Spot::from(plan.redis.left + 9.0, plan.redis.top + 14.0, 100.0), "Redis");
    if let Some(area) = plan.keys {
        draw_keys(&mut picture, shot, area);
    }
    let Some(subscriber) = shot.subscriber() else {
        picture.card("subscriber", "file missing", plan.subscriber);
        let (x, y) = plan.subscriber.middle();
        picture.label(
            "nobody",
            "muted",
            Spot::around(x, y, plan.subscriber.width()),
            &text!(words, "events.no_subscriber"),
        );
        return picture;
    };

    let is_up = matches!(subscriber.link, Link::Up(_));
    if is_up {
        picture.arrow("wire", "cable", plan.wire.0, plan.wire.1, 0.0);
    } else {
        picture.line("wire", "cable broken", plan.wire.0, plan.along(0.5));
    }
    // The latest events are the unsent, then those that wait, and then those that have met their end.
    let unsent_lost = shot.notices().take(shot.unsent as usize).filter(|(_, notice)| notice.is_lost).count() as u64;
    let (lost, waiting) = (subscriber.lost - unsent_lost, shot.waiting().saturating_sub(shot.unsent));
    let got = subscriber.published - shot.unsent - lost - waiting;
    let ended = || shot.notices().skip((shot.unsent + waiting) as usize);
    if let Some(event) = shot.notices().take(shot.unsent as usize).last() {
        let (x, y) = plan.along(0.5);
        draw_event(&mut picture, shot, &plan, event, "command", Spot::around(x, y, EVENT_ROOM));
    }
    if let Some(area) = plan.buffer {
        draw_buffer(&mut picture, shot, subscriber, area, waiting);
    }
    draw_subscriber(&mut picture, shot, subscriber, plan.subscriber, got);
    let inbox = Area {
        top: plan.subscriber.top + 44.0,
        ..plan.subscriber.inset(if plan.subscriber.width() > 170.0 { 9.0 } else { 6.0 }, 4.0)
    };
    let mut received: Vec<_> =
        ended().filter(|(_, notice)| !notice.is_lost).take((inbox.height() / ROW) as usize).collect();
    if received.is_empty() {
        // Their names are no longer remembered.
        let columns = (inbox.width() / GRAIN) as u64;
        for nth in 0..got.min(3 * columns) {
            let at =
                (inbox.left + ((nth % columns) as f64 + 0.5) * GRAIN, inbox.top + (nth / columns + 1) as f64 * GRAIN);
            let grain = picture.tile(format!("read {nth}"), "new", at, (GRAIN - 2.0, GRAIN - 2.0), "");
            grain.entering_from(plan.wire.0).in_turn(nth as usize, 3 * columns as usize);
        }
    }
    received.reverse();
    for (nth, event) in received.into_iter().enumerate() {
        let y = inbox.top + (nth as f64 + 0.5) * ROW;
        let span = shot.lateness_ms(event.1).map(|ms| words.span(ms));
        // In a narrow box the lateness stays, and the word "expired" goes.
        let least = span.as_ref().map_or(0.0, |span| Font::Plain.width_of(&format!("+{span}")) + 3.0);
        let spot = Spot::from(inbox.left, y, EVENT_ROOM.min(inbox.width() - least));
        let end = draw_event(&mut picture, shot, &plan, event, "reply", spot).bounds().1.0;
        if let Some(span) = span {
            let late = text!(words, "events.lateness", span = span);
            let late = if end + 3.0 + Font::Plain.width_of(&late) <= inbox.right { late } else { format!("+{span}") };
            let spot = Spot::until(inbox.right, y, inbox.width());
            picture.label(format!("late {}", event.0), "dead", spot, &late).during(0.7, 1.0);
        }
    }
    if let Some(floor) = plan.floor {
        let named = ended().filter(|(_, notice)| notice.is_lost).take(NAMED_ON_FLOOR);
        draw_floor(
            &mut picture,
            shot,
            &plan,
            floor,
            lost,
            named.filter(|_| lost <= 2 * NAMED_ON_FLOOR as u64).collect(),
        );
    }
    for (key, number) in [("events.got", got), ("events.waiting", waiting), ("events.lost", lost)] {
        picture.tell(text!(words, key), count(number));
    }
    picture
}

fn key_place(area: Area, nth: usize) -> Point {
    (area.left, area.top + (nth as f64 + 0.5) * ROW)
}

fn draw_keys(picture: &mut Picture, shot: &Shot, area: Area) {
    let (words, server) = (shot.look.words, shot.server());
    let (now_ms, mut others) = (server.wall_ms(shot.world.now_us()), server.key_count());
    for (nth, key) in shot.keys.iter().enumerate() {
        let (view, at) = (shot.key_view(key), key_place(area, nth));
        let (class, face) = view.as_ref().map_or(("key gone", Face::Hole), |view| ("key", Face::of(view, now_ms)));
        let id = format!("key {nth}");
        let end =
            picture.named_key(id, class, (at, area.width().min(130.0)), &name(key), face).selecting(key).bounds().1.0;
        let (class, state) = match view.as_ref().map(|view| view.deadline_ms) {
            None => ("muted", text!(words, "events.deleted")),
            Some(None) => ("muted", String::new()),
            Some(Some(deadline_ms)) if deadline_ms < now_ms => ("dead", text!(words, "events.is_dead")),
            Some(Some(deadline_ms)) => ("alive", words.span((deadline_ms - now_ms).max(1))),
        };
        if end + 6.0 + Font::Plain.width_of(&state) <= area.right {
            picture.label(format!("state {nth}"), class, Spot::from(end + 6.0, at.1, area.width()), &state);
        }
        picture.tell(name(key), state);
        others -= u64::from(view.is_some());
    }
    if others > 0 {
        let key = if shot.keys.is_empty() { "events.keys" } else { "events.other_keys" };
        let y = area.top + ROW * shot.keys.len() as f64 + 8.0;
        picture.label(
            "other keys",
            "muted",
            Spot::from(area.left, y, area.width()),
            &text!(words, key, n = count(others)),
        );
    }
}

/// A new event sets out from its key.
fn draw_event<'p>(
    picture: &'p mut Picture,
    shot: &Shot,
    plan: &Plan,
    (serial, notice): (u64, &Notice),
    class: &'static str,
    spot: Spot,
) -> &'p mut Mark {
    let whole = format!("{} {}", notice.event, name(&notice.subject));
    let text = if Font::Mono.width_of(&whole) <= spot.room() - 18.0 { whole } else { name(&notice.subject) };
    let pill = picture.pill(format!("command {serial}"), class, spot, &text);
    let key =
        shot.keys.iter().position(|key| *key == notice.subject).zip(plan.keys).map(|(nth, area)| key_place(area, nth));
    if serial >= shot.first_new {
        pill.entering_from(key.map_or(plan.wire.0, |(x, y)| (x + 64.0, y)));
    }
    pill
}

fn draw_subscriber(picture: &mut Picture, shot: &Shot, subscriber: &Subscriber, area: Area, got: u64) {
    let (words, inside, is_up) = (shot.look.words, area.inset(9.0, 0.0), matches!(subscriber.link, Link::Up(_)));
    picture.card("subscriber", if is_up { "server" } else { "server down" }, area);
    let key = match (subscriber.link, subscriber.rate) {
        (Link::Down, _) => "events.is_down",
        (Link::Dropped(_), _) => "events.is_dropped",
        (_, KEEPS_UP) => "events.is_listening",
        (_, 0) => "events.is_stalled",
        _ => "events.is_slow",
    };
    let (class, font) = if is_up { ("muted", Font::Plain) } else { ("dead", Font::Bold) };
    let spot = Spot::until(inside.right, area.top + 14.0, inside.width());
    let room = picture.write("status", class, font, spot, &text!(words, key)).bounds().0.0 - inside.left - 4.0;
    picture.title("name", Spot::from(inside.left, area.top + 14.0, room), &name(&subscriber.name));
    let tally = text!(words, if got == 0 { "events.got_none" } else { "events.got_some" }, n = count(got));
    picture.label(
        "got",
        if got == 0 { "muted" } else { "alive" },
        Spot::from(inside.left, area.top + 33.0, inside.width()),
        &tally,
    );
}

fn draw_buffer(picture: &mut Picture, shot: &Shot, subscriber: &Subscriber, area: Area, waiting: u64) {
    let (words, server, inside) = (shot.look.words, shot.server(), area.inset(6.0, 4.0));
    picture.card("buffer", if waiting > 0 { "file read" } else { "file" }, area);
    picture.label(
        "buffer title",
        "muted",
        Spot::from(inside.left, inside.top + 7.0, inside.width()),
        &text!(words, "events.buffer_title"),
    );
    let tally =
        text!(words, if waiting == 0 { "events.waiting_none" } else { "events.waiting_some" }, n = count(waiting));
    let (class, spot) =
        (if waiting > 0 { "looked" } else { "muted" }, Spot::from(inside.left, inside.bottom - 6.0, inside.width()));
    picture.label("waiting", class, spot, &tally);

    // Up to a row, a square is an event. Beyond that they fill the tray as the bytes near the limit.
    let (columns, rows) = ((inside.width() / GRAIN) as u64, ((inside.height() - 30.0) / GRAIN) as u64);
    let [hard, soft, _] = server.config().buffer_limits.pubsub();
    let limit = [hard, soft].into_iter().find(|&bytes| bytes > 0).unwrap_or(u64::MAX);
    let share = server.subscriber_bytes(subscriber) as f64 / limit as f64;
    let grains = waiting.min(columns).max((share.min(1.0) * (columns * rows) as f64) as u64).min(waiting);
    for nth in 0..grains {
        let at =
            (inside.left + ((nth % columns) as f64 + 0.5) * GRAIN, inside.top + 21.0 + (nth / columns) as f64 * GRAIN);
        let grain = picture.tile(format!("unread {nth}"), "outside", at, (GRAIN - 2.0, GRAIN - 2.0), "");
        grain.entering_from((area.middle().0, area.top - 30.0)).in_turn(nth as usize, grains as usize);
    }
}

fn draw_floor(picture: &mut Picture, shot: &Shot, plan: &Plan, area: Area, lost: u64, named: Vec<(u64, &Notice)>) {
    let (words, is_wide, level, middle) = (shot.look.words, shot.look.is_wide(), area.bottom - 19.0, area.middle().0);
    picture.line("floor", "floor", (area.left, level), (area.right, level));
    let key = match lost {
        0 => "events.lost_none",
        1..10_000 => "events.lost_some",
        _ => "events.lost_many",
    };
    let tally = text!(words, key, n = count(lost));
    let (class, font) = if lost == 0 { ("muted", Font::Plain) } else { ("dead", Font::Bold) };
    picture.write("lost", class, font, Spot::around(middle, level + 12.0, area.width()), &tally);
    let mut landing = (middle, level - 30.0);
    for (nth, &event) in named.iter().enumerate() {
        let (x, y) = match is_wide {
            true => (middle + ((named.len() - 1) as f64 / 2.0 - nth as f64) * (EVENT_ROOM - 2.0), level - 14.0),
            false => (middle, level - 14.0 - 26.0 * (named.len() - 1 - nth) as f64),
        };
        let pill = draw_event(picture, shot, plan, event, "reply bad", Spot::around(x, y, EVENT_ROOM - 4.0));
        if pill.enters_from.is_some() {
            pill.entering_from(plan.along(0.5));
        }
        landing.1 = landing.1.min(y - 16.0);
    }
    if named.is_empty() {
        // A heap, each row shorter than the one below.
        let (rows, base) = if is_wide { (5, 19) } else { (8, 15) };
        let places =
            (0..rows).flat_map(|row| (0..base - 2 * row).map(move |column| (row, column - (base - 1) / 2 + row)));
        let mut places: Vec<(i32, i32)> = places.collect();
        places.sort_by_key(|&(row, column)| row + column.abs());
        let (source, all) = (plan.buffer.map_or(plan.along(0.5), Area::middle), places.len());
        for (nth, (row, column)) in places.into_iter().take(lost.min(all as u64) as usize).enumerate() {
            let at = (middle + f64::from(column) * GRAIN, level - 5.5 - f64::from(row) * GRAIN);
            let grain = picture.tile(format!("fallen {nth}"), "over", at, (GRAIN - 2.0, GRAIN - 2.0), "");
            grain.entering_from(source).in_turn(nth, all);
            landing.1 = landing.1.min(at.1 - 9.0);
        }
    }
    if lost > 0
        && shot.unsent == 0
        && shot.subscriber().is_some_and(|subscriber| !matches!(subscriber.link, Link::Up(_)))
    {
        picture.arrow("fall", "dead falling", plan.along(0.5), landing, if is_wide { 10.0 } else { -26.0 });
    }
}
