//! The words beside a bar. The latest step has the first claim on the room, and a note that finds none is left out.

use super::bar::{Bar, CROSS_GAP, ROOMY_HEIGHT, ending_class, latest_timing};
use super::track::{State, Track, command};
use crate::engine::observe::journal::What;
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::words::Words;
use crate::sim::lives::{Event, Step};

pub const LINE_HEIGHT: f64 = 16.0;
const GAP: f64 = 8.0;
/// A note starts this far before the step that it is about.
const OVERHANG: f64 = 5.0;
const MOST_NOTES: usize = 8;

/// A note that has found its place, on one of the lines above the bar.
struct Flag {
    x: f64,
    left: f64,
    right: f64,
    line: usize,
}

impl Flag {
    fn covers(&self, x: f64) -> bool {
        (self.left - 2.0..self.right + 2.0).contains(&x)
    }

    fn clashes(&self, other: &Self) -> bool {
        let (low, high) = if self.line < other.line { (self, other) } else { (other, self) };
        match self.line == other.line {
            true => self.left < other.right + GAP && other.left < self.right + GAP,
            // The higher one's pole would pass through the lower one.
            false => low.covers(high.x) && (low.x - high.x).abs() > 1.0,
        }
    }
}

/// What can be said of a step, fullest first.
fn wordings(words: &Words, track: &Track, step: &Step, names_client: bool) -> Vec<String> {
    let (ms, plain) = (track.ms(step), command(step));
    let key = match step.event {
        Event::Met => return Vec::new(),
        Event::Born if step.deadline_ms.is_none() => "lifetime.note.born",
        Event::Born | Event::Timed(None) => "lifetime.note.ttl",
        Event::Arrived if plain.is_empty() => "lifetime.note.loaded",
        Event::Arrived => "lifetime.note.arrived",
        Event::Written if step.deadline_ms.is_some() => "lifetime.note.kept",
        Event::Read | Event::Written => "lifetime.note.used",
        Event::Timed(before) if before < step.deadline_ms => "lifetime.note.renewed",
        Event::Timed(_) => "lifetime.note.ttl",
        Event::Wiped(_) => "lifetime.note.wiped",
        Event::Persisted(_) => "lifetime.note.persisted",
        Event::Ended(What::Expired { .. }) if plain.is_empty() => "lifetime.note.cycle",
        Event::Ended(What::Expired { .. }) if track.node.server().role.is_replica() => "lifetime.note.deleted",
        Event::Ended(What::Expired { .. }) => "lifetime.note.lazy",
        Event::Ended(What::Evicted { .. }) if step.deadline_ms > Some(ms) => "lifetime.note.evicted_early",
        Event::Ended(What::Evicted { .. }) => "lifetime.note.evicted",
        Event::Ended(What::Lost) => "lifetime.note.lost",
        Event::Ended(What::Skipped { .. }) => "lifetime.note.skipped",
        Event::Ended(What::Left(_)) => "lifetime.note.left",
        Event::Ended(_) => "lifetime.note.deleted",
    };
    let span = words.span(step.deadline_ms.map_or(0, |deadline_ms| deadline_ms.saturating_sub(ms)));
    let by = track.client_of(step).filter(|_| names_client);
    let by = by.map(|client| text!(words, "lifetime.note.by", command = plain, client = client));
    let notes = by.iter().chain([&plain]).map(|command| text!(words, key, command = command, span = span));
    notes.chain((!plain.is_empty() && !step.is_ending()).then(|| plain.clone())).collect()
}

impl Bar<'_, '_> {
    /// There is room for so many `lines` of notes above the bar.
    pub fn annotate(self, picture: &mut Picture, words: &Words, lines: usize, is_picked: bool) {
        let (track, id, steps) = (self.track, self.track.id(), self.track.until(self.sweep.to));
        // The time that a key did not get to live is drawn where the note on its ending would go.
        let is_cut_short = steps.last().is_some_and(|last| last.is_ending() && last.deadline_ms > Some(track.ms(last)));
        let has_end_note = (!is_cut_short || lines == 0) && self.note_at_end(picture, words, steps, lines);
        // The notes of a key's earlier lives would pile up over those of this one.
        let born = track.latest_birth(self.sweep.to);
        let noted = || steps.iter().enumerate().skip(born).rev().skip(usize::from(has_end_note)).take(MOST_NOTES);
        let x_of = |step: &Step| self.axis.x(track.ms(step)) + if step.is_ending() { CROSS_GAP } else { 0.0 };
        let (mut flags, mut said) = (Vec::<Flag>::new(), Vec::new());
        let foot = self.y - self.height / 2.0 - if lines > 1 { 7.0 } else { 1.5 };
        let dead = text!(words, "lifetime.note.dead");
        if lines > 0 && self.lies_dead() && !self.fits_at_end(picture, &dead, self.axis.x(self.sweep.to.ms) + GAP) {
            let (x, width) = (self.axis.x(self.sweep.to.ms), Font::Plain.width_of(&dead));
            let left = (x - OVERHANG).min(picture.width - width);
            let spot = Spot::from(left, foot - LINE_HEIGHT / 2.0, width + 1.0);
            self.sweep.at(picture.label(format!("note {id} dead"), "ending dead", spot, &dead), self.sweep.to.ms);
            flags.push(Flag { x, left, right: left + width, line: 0 });
        }
        for (nth, step) in noted().filter(|_| lines > 0) {
            let (x, mut wordings) = (x_of(step).min(picture.width), wordings(words, track, step, is_picked));
            // A row among many names only what sets it apart, and a repeated note is cut down to its command.
            if step.event == Event::Born && lines == 1 && steps.len() > 1 {
                continue;
            } else if wordings.first().is_some_and(|fullest| said.contains(fullest)) {
                wordings.drain(..wordings.len() - 1);
            }
            let place = |text: &String| {
                let width = Font::Plain.width_of(text);
                let left = (x - OVERHANG).min(picture.width - width).max(0.0);
                let flag = |line| Flag { x, left, right: left + width, line };
                // It goes above the earlier steps that it overhangs, so that their notes can go under it.
                let under = noted().filter(|(other, step)| *other < nth && flag(0).covers(x_of(step))).count();
                let lowest = under.min(lines - 1);
                let mut choices = (lowest..lines).chain(0..lowest).map(flag);
                choices.find(|flag| width <= picture.width && !flags.iter().any(|other| flag.clashes(other)))
            };
            let Some((text, flag)) = wordings.iter().find_map(|text| Some((text, place(text)?))) else { continue };
            let (y, ms) = (foot - (flag.line as f64 + 0.5) * LINE_HEIGHT, track.ms(step));
            let class = match step.event {
                Event::Ended(_) => ending_class(step),
                Event::Born | Event::Read => "aside-note muted",
                _ => "aside-note",
            };
            let spot = Spot::from(flag.left, y, flag.right - flag.left + 1.0);
            self.sweep.at(picture.label(format!("note {id} {nth}"), class, spot, text), ms);
            if lines > 1 {
                let (from, to) = ((x, y + LINE_HEIGHT / 2.0), (x, self.y - self.height / 2.0 - 1.0));
                self.sweep.at(picture.line(format!("pole {id} {nth}"), "hook", from, to), ms);
            }
            said.push(wordings[0].clone());
            flags.push(flag);
        }
    }

    fn lies_dead(self) -> bool {
        let now = self.sweep.to;
        self.track.deadline_at(now).is_some_and(|ms| ms < now.ms) && !self.track.is_down_at(now.ms)
    }

    fn fits_at_end(self, picture: &Picture, text: &str, left: f64) -> bool {
        let former_ms = self.former_deadline_ms().filter(|&ms| self.height >= ROOMY_HEIGHT && ms <= self.axis.end_ms());
        left + Font::Plain.width_of(text) <= former_ms.map_or(picture.width, |ms| self.axis.x(ms))
    }

    /// To the right of the bar: how it ended, or how far off a deadline is. Returns whether that told of the last step.
    fn note_at_end(self, picture: &mut Picture, words: &Words, steps: &[Step], lines: usize) -> bool {
        let (Some(last), now_ms) = (steps.last(), self.sweep.to.ms) else { return false };
        let (id, ms) = (format!("verdict {} {}", self.track.id(), steps.len()), self.track.ms(last));
        // With a line above the bar, the full words go there instead.
        let or_short = |text: String, short: &str, left| match lines > 0 || self.fits_at_end(picture, &text, left) {
            true => text,
            false => text!(words, short),
        };
        let (class, text, left) = match self.track.deadline_at(self.sweep.to) {
            _ if last.is_ending() => {
                let (mut text, left) =
                    (wordings(words, self.track, last, false).swap_remove(0), self.axis.x(ms) + CROSS_GAP + GAP);
                if matches!(last.event, Event::Ended(What::Expired { .. })) {
                    text = or_short(text, "lifetime.note.expired", left);
                }
                (ending_class(last), text, left)
            }
            _ if self.track.is_down_at(now_ms) => {
                ("aside-note muted", text!(words, "lifetime.note.down"), self.axis.x(now_ms) + GAP)
            }
            Some(deadline_ms) if deadline_ms < now_ms => {
                let left = self.axis.x(now_ms) + GAP;
                ("ending dead", or_short(text!(words, "lifetime.note.dead"), "lifetime.note.dead_short", left), left)
            }
            Some(deadline_ms) if deadline_ms > self.axis.end_ms() => {
                let text = text!(words, "lifetime.note.far", span = words.span(deadline_ms - now_ms));
                let left = self.axis.right - 4.0 - Font::Plain.width_of(&text);
                ("aside-note alive", text, if left > self.axis.x(now_ms) + GAP { left } else { f64::MAX })
            }
            Some(_) => return false,
            None => ("aside-note muted", text!(words, "lifetime.note.forever"), self.axis.x(now_ms) + GAP + 2.0),
        };
        let (width, fits) = (Font::Plain.width_of(&text), self.fits_at_end(picture, &text, left));
        if fits {
            let id = format!("{id} {}", text.len() * usize::from(class != "aside-note alive"));
            let mark = picture.label(id, class, Spot::from(left, self.y, width + 1.0), &text);
            match (last.is_ending(), self.track.deadline_at(self.sweep.to)) {
                (true, _) => self.sweep.at(mark, ms),
                (_, Some(deadline_ms)) if (self.sweep.from_ms..now_ms).contains(&deadline_ms) => {
                    self.sweep.at(mark, now_ms)
                }
                _ if ms > self.sweep.from_ms => self.sweep.at(mark, now_ms),
                _ => self.sweep.all_along(mark),
            };
        }
        fits && last.is_ending()
    }

    /// Under the bar: which deadline is which, and how long each stretch lasted, as far as there is room.
    pub fn measure(self, picture: &mut Picture, words: &Words) {
        let (track, to, id) = (self.track, self.sweep.to, self.track.id());
        let (y, mut taken) = (self.y + self.height / 2.0 + 13.0, Vec::<(f64, f64)>::new());
        let mut write = |id: String, class, text: String, (from_ms, to_ms), since_ms| {
            let (width, from, to) = (Font::Plain.width_of(&text), self.axis.x(from_ms), self.axis.x(to_ms));
            let lefts = [from.midpoint(to) - width / 2.0, from - OVERHANG, to + OVERHANG - width];
            let is_free = |left: &f64| taken.iter().all(|&(from, to)| left + width + GAP < from || to + GAP < *left);
            let mut lefts = lefts.into_iter().map(|left| left.min(picture.width - width).max(0.0));
            if let Some(left) = lefts.find(is_free) {
                self.sweep.at(picture.label(id, class, Spot::from(left, y, width + 1.0), &text), since_ms);
                taken.push((left, left + width));
            }
        };
        if let Some(set) = latest_timing(track.until(to)) {
            let (set_ms, deadline_ms) = (track.ms(set), track.deadline_at(to));
            let former_ms = self.former_deadline_ms();
            let former = if set.is_ending() { "lifetime.deadline" } else { "lifetime.old_deadline" };
            for (name, key, ms) in [("due", "lifetime.deadline", deadline_ms), ("was due", former, former_ms)] {
                if let Some(ms) = ms.filter(|ms| (to.ms..=self.axis.end_ms()).contains(ms)) {
                    let id = format!("{name} {id} {}", if name == "due" { 0 } else { ms });
                    write(id, "aside-note muted", text!(words, key), (ms, ms), set_ms);
                }
            }
        }
        let born_ms = track.ms(&track.life.steps[track.latest_birth(to)]);
        for (nth, stretch) in track.stretches(to).iter().enumerate().rev().filter(|(_, it)| it.to_ms > it.from_ms) {
            let (key, class) = match stretch.state {
                State::Alive => ("lifetime.was_alive", "aside-note alive"),
                State::Permanent => ("lifetime.was_permanent", "aside-note muted"),
                State::Dead => ("lifetime.was_dead", "aside-note dead"),
            };
            let text = text!(words, key, span = words.span(stretch.to_ms - stretch.from_ms));
            // Words that are much wider than their stretch would seem to be about its neighbours too.
            let room = self.axis.x(stretch.to_ms) - self.axis.x(stretch.from_ms) + 2.0 * GAP;
            if stretch.from_ms < born_ms || stretch.state != State::Dead && Font::Plain.width_of(&text) > room {
                continue;
            }
            let id = format!("length {id} {nth} {:?}", stretch.state);
            write(id, class, text, (stretch.from_ms, stretch.to_ms), stretch.to_ms);
        }
    }
}
