//! The last line's events, the first in full and a few more briskly, and what the figure says of each.

use super::{KEYS_SHOWN, Shot, stage};
use crate::engine::clients::Overflow;
use crate::engine::clients::subscribers::{Link, Notice};
use crate::scene::moment::Moment;
use crate::scene::story::{Beats, Pace};
use crate::scene::units::{count, name};
use crate::scene::words::Sentence;

/// A line with more events than this is told as a flood.
const MOST_TOLD: u64 = 6;
/// A flood is looked at in so many steps, for the fullest that the buffer got.
const FLOOD_STEPS: i64 = 16;

pub fn tell(mut now: Shot) -> Beats {
    let (look, mut beats) = (now.look, Beats::default());
    let published = |shot: &Shot| shot.subscriber().map_or(0, |subscriber| subscriber.published);
    let names = |shot: &Shot| shot.subscriber().map(|subscriber| subscriber.name.clone());
    let before = look.rewind(look.line()).map(|rewind| Shot::of(look, Moment::Past(rewind.before.clone())));
    if let Some(before) = before.filter(|before| names(before) == names(&now) && published(before) < published(&now)) {
        now.first_new = published(&before);
        if published(&now) - now.first_new <= MOST_TOLD {
            tell_each(&mut beats, &mut now);
        } else if let Some(fullest) = fullest(&before, &now) {
            now.first_new = published(&fullest);
            beats.add(fullest.caption(), move || stage::draw(&fullest)).paced(Pace::Sweep);
        }
    }
    let pace = if now.first_new < published(&now) { Pace::Sweep } else { Pace::Full };
    beats.add(now.caption(), move || stage::draw(&now)).paced(pace);
    beats
}

fn at<'a>(now: &Shot<'a>, at_us: i64) -> Option<Shot<'a>> {
    let rewind = now.look.rewind(now.look.line()).filter(|rewind| at_us >= rewind.before.now_us())?;
    Some(Shot { world: Moment::Past(rewind.at(at_us)?), ..now.clone() })
}

fn tell_each<'a>(beats: &mut Beats<'a>, now: &mut Shot<'a>) {
    let mut fresh: Vec<Notice> =
        now.notices().take_while(|&(serial, _)| serial >= now.first_new).map(|(_, notice)| notice.clone()).collect();
    fresh.reverse();
    let mut keys = Vec::new();
    let subjects = fresh.iter().filter(|notice| notice.event != "publish").map(|notice| &notice.subject);
    for key in subjects.chain(&now.keys) {
        if keys.len() < KEYS_SHOWN && !keys.contains(key) {
            keys.push(key.clone());
        }
    }
    now.keys = keys;

    let (first, skew_us) = (&fresh[0], now.server().role.skew_us);
    let died_us = first.deadline_ms.filter(|_| first.event == "expired").map(|ms| (ms + 1) * 1000 - skew_us);
    let dead = died_us.filter(|&at_us| at_us < first.at_us).and_then(|at_us| at(now, at_us));
    if let Some(dead) = dead.filter(|dead| dead.key_view(&first.subject).is_some()) {
        beats.add(dead.say("events.dead", Some(first)), move || stage::draw(&dead));
    }
    let new_events = |shot: &Shot| shot.subscriber().map_or(0, |subscriber| subscriber.published) - shot.first_new;
    let mut sent = at(now, first.at_us).unwrap_or_else(|| now.clone());
    sent.unsent = new_events(&sent);
    let template = match first.event {
        "expired" => "events.found",
        "publish" => "events.published",
        _ => "events.changed",
    };
    beats.add(sent.say(template, Some(first)), move || stage::draw(&sent));

    let mut instants: Vec<i64> = fresh.iter().map(|notice| notice.at_us).collect();
    instants.dedup();
    for (nth, &at_us) in instants[..instants.len() - 1].iter().enumerate() {
        let Some(shot) = at(now, at_us) else { return };
        now.first_new += new_events(&shot);
        beats.add(shot.about_latest(), move || stage::draw(&shot)).paced(if nth == 0 {
            Pace::Full
        } else {
            Pace::Brisk
        });
    }
}

/// The instant at which most events were waiting, if that is more than now.
fn fullest<'a>(before: &Shot, now: &Shot<'a>) -> Option<Shot<'a>> {
    let (began_us, took_us) = (before.world.now_us(), now.world.now_us() - before.world.now_us());
    let shots = (1..FLOOD_STEPS).filter_map(|step| at(now, began_us + took_us / FLOOD_STEPS * step));
    let mut fullest = shots.max_by_key(Shot::waiting).filter(|shot| shot.waiting() > now.waiting())?;
    fullest.keys = fullest.next_to_die();
    Some(fullest)
}

impl Shot<'_> {
    fn say(&self, template: &str, notice: Option<&Notice>) -> Sentence {
        let (words, subscriber) = (self.look.words, self.subscriber());
        sentence!(
            words,
            template,
            name = subscriber.map_or(String::new(), |subscriber| name(&subscriber.name)),
            lost = count(subscriber.map_or(0, |subscriber| subscriber.lost)),
            n = count(self.waiting()),
            key = notice.map_or(String::new(), |notice| name(&notice.subject)),
            event = notice.map_or("", |notice| notice.event),
            span = words.span(notice.and_then(|notice| self.lateness_ms(notice)).unwrap_or(0)),
        )
    }

    pub(super) fn lateness_ms(&self, notice: &Notice) -> Option<i64> {
        notice.deadline_ms.filter(|_| notice.event == "expired").map(|ms| self.server().wall_ms(notice.at_us) - ms)
    }

    fn about_latest(&self) -> Sentence {
        match self.notices().next() {
            Some((_, notice)) if notice.is_lost => self.say("events.missed", Some(notice)),
            _ => self.caption(),
        }
    }

    fn caption(&self) -> Sentence {
        let Some(subscriber) = self.subscriber() else { return self.say("events.nobody", None) };
        let latest = subscriber.notices.last();
        let template = match subscriber.link {
            Link::Dropped(Overflow::HardLimit) => "events.dropped_hard",
            Link::Dropped(Overflow::SoftLimit) => "events.dropped_soft",
            Link::Dropped(Overflow::AllClients) => "events.dropped_largest",
            Link::Down if subscriber.lost == 0 => "events.down_so_far",
            Link::Down => "events.down",
            _ if self.waiting() > 0 => "events.behind",
            _ if !self.is_announcing() && latest.is_none_or(|notice| notice.event != "publish") => "events.off",
            _ if latest.is_some_and(|notice| notice.is_lost) => "events.back",
            _ if latest.is_some_and(|notice| notice.event == "expired") => "events.late",
            _ if latest.is_some() => "events.arrived",
            _ => "events.listening",
        };
        let has_lost = matches!(subscriber.link, Link::Dropped(_)) && subscriber.lost > 0;
        let ([hard, ..], words) = (self.server().config().buffer_limits.pubsub(), self.look.words);
        let limit =
            (template == "events.behind" && hard > 0).then(|| sentence!(words, "events.hard", size = words.size(hard)));
        self.say(template, latest).and(limit).and(has_lost.then(|| self.say("events.dropped_lost", None)))
    }
}
