//! The drawing: what happened along the top, a lane for each series, and the axis.

use super::events::{Range, acts, is_change};
use super::headline::Headline;
use crate::lab::duration::SECOND;
use crate::lab::privacy::passwords;
use crate::scene::Look;
use crate::scene::chart::AXIS_HEIGHT;
use crate::scene::chart::lanes::{Lane, Lanes};
use crate::scene::chart::series::{self, Track};
use crate::scene::mark::Face;
use crate::scene::picture::{Picture, Probe};
use crate::scene::typeset::Font;
use crate::scene::units::count;
use crate::session::Entry;
use crate::sim::Series;

/// The row for the labels of events, and its middle.
const EVENTS_HEIGHT: f64 = 22.0;
const EVENTS_Y: f64 = 9.0;
const FLAG_RADIUS: f64 = 7.0;
const FLAG_CLEARANCE: f64 = 36.0;
/// A spike is drawn no further ahead than this share of the range, and has this much room after it.
const FURTHEST_AHEAD: f64 = 0.35;
const AFTER_SPIKE: f64 = 0.06;
const COMMAND_ROOM: f64 = 220.0;
const MOST_DOTS: usize = 40;

pub struct Chart<'a> {
    pub range: Range<'a>,
    pub headline: Headline,
    pub tracks: Vec<Track>,
}

/// The chart as far as the end of bucket `until`.
struct Drawing<'a> {
    look: Look<'a>,
    chart: &'a Chart<'a>,
    until: usize,
    until_us: i64,
    /// The bucket that the reader points at.
    pointed: Option<usize>,
    lanes: Lanes,
    picture: Picture,
}

pub fn draw(look: Look, chart: &Chart, until: usize) -> Picture {
    let (window, mut picture) = (chart.range.window, look.blank());
    let (is_present, span_us) = (until + 1 == window.buckets, (window.to_us - window.from_us).max(SECOND) as f64);
    let spike = chart.range.spike.filter(|_| is_present && look.shows("deadlines"));
    let ahead_us = spike.map_or(0, |(at_us, _)| (at_us - window.to_us).min((FURTHEST_AHEAD * span_us) as i64));
    let end_us = (window.to_us + ahead_us).max(window.from_us + SECOND);
    let end_us = end_us + spike.map_or(0, |_| (AFTER_SPIKE * span_us) as i64);
    let above = if look.shows("deadlines") || look.shows("commands") { EVENTS_HEIGHT } else { 0.0 };
    let tracks = if look.shows("series") { &chart.tracks[..] } else { &[] };
    if tracks.is_empty() {
        picture.height = above + 2.0 * AXIS_HEIGHT;
    }
    let lanes = Lanes::new(&mut picture, tracks.len(), (above, AXIS_HEIGHT), (window.from_us, end_us));
    let pointed = look.session.pointer.filter(|_| is_present).map(|bucket| bucket.min(until));
    let mut drawing = Drawing { look, chart, until, until_us: window.edge_us(until + 1), pointed, lanes, picture };

    let opened: Vec<Lane> = tracks.iter().enumerate().map(|(nth, track)| drawing.lane(nth, track)).collect();
    drawing.present();
    if let Some((at_us, keys)) = spike {
        drawing.spike(window.to_us + ahead_us, at_us - window.to_us, keys);
    }
    let command = if look.shows("commands") { drawing.commands() } else { None };
    if look.shows("deadlines") && !look.session.is_sealed() {
        drawing.bursts();
    }
    opened.iter().zip(tracks).for_each(|(lane, track)| drawing.values(lane, track));
    opened.iter().for_each(|lane| lane.name_limit(&mut drawing.picture, look.words));
    drawing.ticks();
    if is_present {
        let stops = (end_us - window.from_us) as f64 / window.bucket_us as f64;
        drawing.picture.probe = Some(Probe { stops, at: pointed.unwrap_or(until), reading: drawing.reading(command) });
    }
    drawing.picture
}

/// The classes of a series' line and of its labels.
fn classes(series: Series) -> (&'static str, &'static str) {
    match series {
        Series::Dead | Series::Expired | Series::Queue | Series::Timeouts => ("curve filled dead", "pin dead"),
        Series::Evicted | Series::Refused => ("curve filled evicted", "pin evicted"),
        Series::Latency | Series::Worst => ("curve filled looked", "pin looked"),
        _ => ("curve filled alive", "pin alive"),
    }
}

impl Drawing<'_> {
    fn lane(&mut self, nth: usize, track: &Track) -> Lane {
        let (Look { words, node, .. }, series) = (self.look, track.series);
        let lane = self.lanes.open(&mut self.picture, words, nth, series, (track.peak(), series::limit(node, series)));
        let plot = lane.plot.until(self.until_us as f64);
        self.picture.curve(format!("curve {}", series::name(series)), classes(series).0, plot, track.runs());
        lane
    }

    /// Labels the peak, or the value pointed at. A headline about a change has a peak on each side of it.
    fn values(&mut self, lane: &Lane, track: &Track) {
        let (words, series, end) = (self.look.words, track.series, self.until + 1);
        let (name, class, headline) = (series::name(series), classes(series).1, self.chart.headline);
        let split = headline.split.filter(|&split| headline.series == series && split < end).unwrap_or(end);
        let is_level = track.values[..end].iter().all(|&value| value == track.values[0]);
        let peaks = [track.extreme(0..split), track.extreme(split..end)];
        for (nth, bucket) in self.pointed.map_or(peaks, |pointed| [Some(pointed), None]).into_iter().enumerate() {
            let Some(bucket) = bucket else { continue };
            let (at_us, value) = track.point(bucket);
            let is_plain = self.pointed.is_some() || is_level;
            let (named, plain) = (self.extreme(track, bucket), words.series_value(series, value));
            let texts = [if is_plain { &*plain } else { &*named }, &*plain];
            self.picture.pin(format!("{name} {nth}"), class, lane.plot, (at_us, value.max(0.0)), &texts);
        }
        let Some(bucket) = track.extreme(0..end) else { return };
        let fact = text!(
            words,
            "timeline.fact",
            extreme = self.extreme(track, bucket),
            span = words.span((self.until_us - track.point(bucket).0 as i64) / 1000),
            latest = words.series_value(series, track.values[self.until]),
        );
        self.picture.tell(words.series_title(series), fact);
    }

    /// Where the line ends, it may yet go further, so that is not called a peak.
    fn extreme(&self, track: &Track, bucket: usize) -> String {
        let (words, value) = (self.look.words, track.values[bucket]);
        match bucket == self.until {
            true => text!(words, "series.now", value = words.series_value(track.series, value)),
            false => words.series_extreme(track.series, value),
        }
    }

    fn upright(&mut self, id: String, class: &'static str, x: f64) {
        self.picture.upright(&id, class, x, ((self.lanes.top - 5.0).max(0.0), self.lanes.bottom));
    }

    /// Where the lines end, and where the reader points.
    fn present(&mut self) {
        let (window, bottom) = (self.chart.range.window, self.lanes.bottom);
        self.picture.line("axis", "axis", (1.0, bottom), (self.picture.width - 1.0, bottom));
        if let Some(bucket) = self.pointed {
            let x = self.lanes.x(window.edge_us(bucket).midpoint(window.edge_us(bucket + 1)));
            self.upright("pointer".to_owned(), "cursor", x);
            self.picture.tick("pointer", "looked", (x, bottom), &self.time_of(bucket));
        }
        let x = self.lanes.x(self.until_us);
        self.picture.upright("present", "axis", x, (self.lanes.top, bottom));
        self.picture.tick("now", "", (x, bottom), &text!(self.look.words, "timeline.now"));
    }

    fn ticks(&mut self) {
        let words = self.look.words;
        for ago_us in self.lanes.ticks_us(self.until_us - self.chart.range.window.from_us).skip(1) {
            let text = text!(words, "timeline.ago", span = words.span(ago_us / 1000));
            self.picture.tick(ago_us, "muted", (self.lanes.x(self.until_us - ago_us), self.lanes.bottom), &text);
        }
    }

    /// The line of the `nth` mass expiry, and at its top the first of the `texts` that has room.
    fn flag(&mut self, nth: usize, x: f64, face: Face, texts: &[&str]) {
        self.upright(format!("deadline {nth}"), "event dead", x);
        let at = (x.clamp(FLAG_RADIUS, self.picture.width - FLAG_RADIUS), EVENTS_Y);
        if !self.picture.has_room(at, FLAG_RADIUS) {
            return;
        }
        self.picture.glyph(format!("flag {nth}"), "", at, FLAG_RADIUS, face);
        let bursts = &self.chart.range.bursts;
        let earlier = bursts[..nth].last().map(|burst| self.lanes.x(self.chart.range.window.edge_us(burst.first)));
        for (index, text) in texts.iter().enumerate() {
            let half = Font::Bold.width_of(text) / 2.0;
            let mut places =
                vec![(at.0 - half - 2.0 * FLAG_RADIUS, EVENTS_Y), (at.0 + half + 2.0 * FLAG_RADIUS, EVENTS_Y)];
            // A label that ran up to the flag before would read as that one's.
            if index + 1 < texts.len() && earlier.is_some_and(|x| places[0].0 - half < x + FLAG_CLEARANCE) {
                places.remove(0);
            }
            if self.picture.write_clear(format!("keys {nth}"), "dead", Font::Bold, text, &places).is_some() {
                break;
            }
        }
    }

    fn spike(&mut self, drawn_at_us: i64, wait_us: i64, keys: u64) {
        let (words, x) = (self.look.words, self.lanes.x(drawn_at_us));
        let text = text!(words, "timeline.will_expire", n = count(keys));
        self.flag(self.chart.range.bursts.len(), x, Face::Alive(0.2), &[&text, &count(keys)]);
        let when = text!(words, "timeline.ahead", span = words.span(wait_us / 1000));
        self.picture.tick("ahead", "dead", (x, self.lanes.bottom), &when);
        self.picture.tell(text, when);
    }

    fn bursts(&mut self) {
        let (words, Range { window, bursts, .. }) = (self.look.words, &self.chart.range);
        for (nth, burst) in bursts.iter().enumerate().rev() {
            if burst.last <= self.until {
                let (at_us, text) =
                    (window.edge_us(burst.first), text!(words, "timeline.expired", n = count(burst.keys)));
                let shorter = text!(words, "timeline.expired_short", n = count(burst.keys));
                self.flag(nth, self.lanes.x(at_us), Face::Dead, &[&text, &shorter, &count(burst.keys)]);
                self.picture
                    .tell(text, text!(words, "timeline.ago", span = words.span((self.until_us - at_us) / 1000)));
            }
        }
    }

    /// A dot on the axis for each of the reader's lines. Returns the one that is written out.
    fn commands(&mut self) -> Option<String> {
        let (window, headline, until_us) = (self.chart.range.window, self.chart.headline, self.until_us);
        let acts: Vec<&Entry> = acts(self.look.session, window).filter(|entry| entry.now_us <= until_us).collect();
        let mut buckets: Vec<usize> = acts.iter().map(|entry| window.bucket_at(entry.now_us)).collect();
        buckets.dedup();
        for &bucket in buckets.iter().rev().take(MOST_DOTS) {
            let at_us = window.edge_us(bucket);
            let at = (self.lanes.x(at_us).clamp(3.0, self.picture.width - 3.0), self.lanes.bottom);
            self.picture.glyph(format!("act {at_us}"), "act", at, 3.0, Face::Blank).ground();
        }
        let stall =
            self.chart.tracks.iter().find(|track| track.series == Series::Worst && headline.series == Series::Worst);
        let looked_at =
            self.pointed.or(stall.filter(|_| headline.split.is_none()).and_then(|it| it.extreme(0..self.until + 1)));
        let entry = acts.into_iter().rfind(|entry| match looked_at {
            // A dot is wider than a bucket.
            Some(bucket) => window.bucket_at(entry.now_us).abs_diff(bucket) <= 1,
            None => is_change(entry) && headline.split == Some(window.bucket_at(entry.now_us)),
        })?;
        let (line, x) = (passwords::hide_in_script(&entry.line), self.lanes.x(entry.now_us));
        let text = Font::Mono.fit(&line, COMMAND_ROOM);
        self.upright("change".to_owned(), "event", x);
        self.picture.write_clear("command", "", Font::Mono, &text, &[(x, EVENTS_Y)]);
        Some(text)
    }

    fn time_of(&self, bucket: usize) -> String {
        let since_us = self.chart.range.window.edge_us(bucket + 1) - self.look.node.metrics().start_us();
        self.look.words.elapsed(since_us / 1000)
    }

    /// The bucket pointed at, in words.
    fn reading(&self, command: Option<String>) -> String {
        let (words, bucket) = (self.look.words, self.pointed.unwrap_or(self.until));
        let value = |it: &Track| {
            format!("{} {}", words.series_title(it.series), words.series_value(it.series, it.values[bucket]))
        };
        let act = command.filter(|_| self.pointed.is_some()).map(|line| text!(words, "timeline.act", line = line));
        [self.time_of(bucket)]
            .into_iter()
            .chain(self.chart.tracks.iter().map(value))
            .chain(act)
            .collect::<Vec<_>>()
            .join(", ")
    }
}
