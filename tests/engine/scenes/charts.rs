//! The timeline, the comparison and the race: each makes one point, with numbers that are on its chart.

use super::{COMPARE, ENGLISH, KOREAN, RACE, Reader, Seen, TIMELINE, kinds, layout, numbers_in};
use crate::session::act;
use keyspace_lab::engine::evict::Policy;
use keyspace_lab::lab::race::{BELADY, SIZES};
use keyspace_lab::scene::mark::{Mark, Shape};
use keyspace_lab::scene::motion::between;
use keyspace_lab::scene::picture::Picture;
use keyspace_lab::session::{Action, Opening, Playhead, Session, Stage, Trial, TrialAction, Variants, pairs};
use keyspace_lab::sim::Series;

const HOT_KEY: &str = "LAB TRAFFIC web RATE 100 KEYS 1 PREFIX home: OP cache-aside TTL 1m";

impl Reader {
    fn varies(&mut self, action: TrialAction) -> Vec<Seen> {
        act(&mut self.session, Action::Trial(action));
        self.waits()
    }

    /// Also holds every beat, before and after, to the rules of layout.
    fn waits(&mut self) -> Vec<Seen> {
        self.session.resume_trials(1);
        self.fits();
        while self.session.resume_trials(1_000_000) {}
        self.fits();
        self.sees()
    }

    fn fits(&self) {
        for (words, width) in [(&*ENGLISH, 302.0), (&*KOREAN, 302.0), (&*ENGLISH, 540.0), (&*KOREAN, 660.0)] {
            for beat in self.story(words, width).beats {
                assert_eq!(layout::faults(&beat.picture()), [""; 0], "{width} px: {}", beat.caption.text());
                assert_eq!(labels_on_curves(&beat.picture()), [""; 0], "{width} px: {}", beat.caption.text());
                assert!(layout::fits(&beat.caption.text()), "{}", beat.caption.text());
            }
        }
    }

    fn edits(&mut self, side: usize, old: &str, new: &str) -> Vec<Seen> {
        let lines = self.session.page.variants.texts[2 * side + 1].replacen(old, new, 1);
        self.varies(TrialAction::Edit(2 * side + 1, lines))
    }
}

fn labels_on_curves(picture: &Picture) -> Vec<String> {
    let mut points = Vec::new();
    for mark in &picture.marks {
        let Shape::Curve { runs, view } = &mark.shape else { continue };
        for pair in view.trace(runs).iter().flat_map(|run| run.windows(2)) {
            let ((x, y), (u, v)) = (pair[0], pair[1]);
            let shares = (0..=40).map(|step| f64::from(step) / 40.0);
            points.extend(shares.map(|share| (mark.at.0 + x + (u - x) * share, mark.at.1 + y + (v - y) * share)));
        }
    }
    let is_crossed = |label: &&Mark| {
        let (from, to) = label.bounds();
        points.iter().any(|(x, y)| (from.0 + 1.0..to.0 - 1.0).contains(x) && (from.1 + 1.0..to.1 - 1.0).contains(y))
    };
    picture.marks.iter().filter(|it| !it.text().is_empty()).filter(is_crossed).map(|it| it.text().to_owned()).collect()
}

/// Of every timeline: one or two series, and a label that gives each one's highest point where it is.
pub fn check(_: &Reader, beats: &[Seen]) {
    for beat in beats {
        assert!((1..=2).contains(&beat.count("curve")), "{}", beat.caption);
    }
    let last = &beats[beats.len() - 1];
    for curve in last.all("curve").into_iter().filter(|curve| &*curve.id != "curve hit-ratio") {
        let Shape::Curve { runs, view } = &curve.shape else { panic!("{} is no curve", curve.id) };
        let top = view.trace(runs).concat().into_iter().map(|(_, y)| curve.at.1 + y).reduce(f64::min);
        if let (Some(top), Some(dot)) = (top, last.mark(&format!("dot {} 0", &curve.id["curve ".len()..]))) {
            assert!((top - dot.at.1).abs() < 0.01, "{}: {}", curve.id, last.caption);
        }
    }
}

#[test]
fn the_timelines_first_press_goes_from_an_expiry_to_a_queue_that_drains() {
    let mut reader = Reader::of_example(&TIMELINE);
    let before = &reader.sees()[0];
    assert_eq!((&*before.kind, before.count("curve")), ("timeline.spike_in_cache", 2));
    assert_eq!((before.text("keys 0"), before.text("keys 1")), ("600 keys expired", "3,000 keys will expire"));

    let beats = reader.presses();
    assert_eq!(kinds(&beats), ["timeline.burst_missed", "timeline.piling_up", "timeline.was_refilled"]);
    let called: Vec<_> = beats.iter().map(|beat| beat.text("value queue 0").split(' ').next().unwrap()).collect();
    assert_eq!(called, ["now", "now", "peak"], "a line that is still climbing has no peak yet");
    assert_eq!((beats[0].numbers()[0], beats[0].text("keys 1")), (3000, "3,000 keys expired"));
    assert_eq!(reader.session.world().server().stats().expired_keys, 600 + 3000);
    for beat in &beats[1..] {
        assert_eq!(beat.numbers(), numbers_in(beat.text("value queue 0")));
    }
    assert!(numbers_in(beats[0].text("value queue 0")) < beats[1].numbers(), "a beat does not run ahead");
    assert_eq!(reader.session.world().origin_queue(), 0);
    check(&reader, &beats);
    reader.fits();

    let drawn_until = |progress| {
        let marks = between(&beats[1].picture.marks, &beats[2].picture, progress);
        marks
            .into_iter()
            .find_map(|mark| if let Shape::Curve { view, .. } = mark.shape { Some(view.until) } else { None })
    };
    assert!(drawn_until(0.0) < drawn_until(0.5) && drawn_until(0.5) < drawn_until(1.0));
}

#[test]
fn the_timeline_does_not_run_ahead_while_a_line_is_at_work() {
    let mut reader = Reader::of_example(&TIMELINE);
    reader.session.apply(Action::line("LAB ADVANCE 1m"), 0.0);
    while reader.session.world().origin_queue() < 100 {
        reader.session.resume(10_000);
    }
    let beats = reader.sees();
    assert_eq!((kinds(&beats), beats[0].text("value queue 0")), (vec!["timeline.working"], "0"));
}

#[test]
fn a_headline_is_about_the_range_on_show_and_moves_on_after_a_fix() {
    let lines = format!("LAB ORIGIN LATENCY 500ms; SET home:0 page EX 5; {HOT_KEY}; LAB ADVANCE 1m");
    let mut reader = Reader::after(&TIMELINE, &lines);
    assert_eq!(kinds(&reader.sees()), ["timeline.hot_key", "timeline.was_herd"]);
    assert_eq!(kinds(&reader.types("GET home:0; LAB ADVANCE 2s")), ["timeline.was_herd"], "a read mends nothing");

    let beats = reader.types(&format!("{HOT_KEY} GUARD mutex; LAB ADVANCE 1m"));
    assert_eq!(kinds(&beats), ["timeline.eased"]);
    for label in ["value origin 0", "value origin 1"] {
        assert!(beats[0].caption.contains(beats[0].text(label).strip_prefix("peak ").unwrap()), "{}", beats[0].caption);
    }
    reader.fits();
    act(&mut reader.session, Action::SetSpan(1));
    assert_eq!(kinds(&reader.sees()), ["timeline.steady"]);
    act(&mut reader.session, Action::SetSpan(99));
    assert_eq!(kinds(&reader.sees()), ["timeline.eased"], "a link can name a range that there is not");
}

#[test]
fn a_stall_is_labelled_with_the_command_behind_it() {
    let lines = "LAB FILL 50000 INTO big TYPE hash; LAB TRAFFIC web RATE 500; LAB ADVANCE 2s; DEL big; LAB ADVANCE 2s";
    let beats = Reader::after(&TIMELINE, lines).sees();
    assert_eq!((kinds(&beats), beats[0].text("command")), (vec!["timeline.was_stall"], "DEL big"));
    assert!(beats[0].caption.contains(beats[0].text("value worst 0").strip_prefix("peak ").unwrap()));
}

#[test]
fn any_number_of_series_can_be_asked_for_and_read_at_any_moment() {
    let mut reader = Reader::after(&TIMELINE, "LAB FILL 10; LAB ADVANCE 5s; LAB FILL 70 PREFIX b; LAB ADVANCE 5s");
    act(&mut reader.session, Action::SetSeries("keys memory dead origin hit-ratio worst".into()));
    assert_eq!(reader.sees().last().unwrap().count("curve"), 6);
    act(&mut reader.session, Action::SetSeries("keys".into()));
    for (bucket, reading) in [
        (9, "+00:00:01.000, Keys 10"),
        (50, "+00:00:05.100, Keys 80, you ran LAB FILL 70 PREFIX b"),
        (9999, "+00:00:10.000, Keys 80"),
    ] {
        act(&mut reader.session, Action::Point(Some(bucket)));
        assert_eq!(reader.sees().pop().unwrap().picture.probe.unwrap().reading, reading);
        reader.fits();
    }
}

#[test]
fn every_experiment_bears_out_its_explanation() {
    let mut reader = Reader::of_example(&COMPARE);
    assert_eq!(kinds(&reader.waits()), ["compare.before"]);
    for (index, pair) in pairs::ALL.iter().enumerate() {
        let beats = reader.varies(TrialAction::Pair(index));
        assert_eq!(kinds(&beats), pair.words[1..]);
        assert_eq!(beats.iter().map(|beat| beat.count("curve")).collect::<Vec<_>>(), [1, 2]);
        assert!(index == 0 || reader.session.playhead(&COMPARE.0).is_running);
        assert!(beats[1].picture.marks.iter().all(|mark| !mark.text().contains("LAB ")));
        assert_eq!(beats[1].mark("limit origin").is_some(), pair.series == Series::Origin);
        let labels: Vec<_> = beats[1].picture.marks.iter().filter(|mark| mark.id.starts_with("value ")).collect();
        assert_eq!(labels.len(), 2);
        for label in labels {
            assert!(
                beats[1].caption.contains(label.text().trim_start_matches("peak ").trim_start_matches("average ")),
                "{}",
                beats[1].caption
            );
        }
    }
}

#[test]
fn an_experiment_runs_alone_and_says_so_or_owns_up_to_being_drowned_out() {
    let on_empty = Reader::of_example(&COMPARE).varies(TrialAction::Pair(0));
    let mut reader = Reader::after(&TIMELINE, "PING");
    reader.presses();
    reader.presses();
    reader.figure = &COMPARE;
    act(&mut reader.session, Action::Show(&COMPARE.0));
    let beats = reader.waits();
    assert_eq!(reader.session.playhead(&COMPARE.0), Playhead::OVER, "it opens on its result");
    assert_eq!(
        (&beats[1].caption, beats[1].text("ground")),
        (&on_empty[1].caption, "Run alone, without your keys and traffic.")
    );
    reader.types("SET k v");
    assert!(reader.session.trial_stage(Trial::Comparison) == Stage::Over, "the run is nothing to it");

    let beats = reader.varies(TrialAction::SetAlone(false));
    assert_eq!(beats[1].text("ground"), "Each of the two runs on a copy of this run.");
    assert!(!beats[1].caption.contains("With jitter"), "{}", beats[1].caption);
}

/// Release b4743d5 stored a ready-made pair as two plain variants, which ran on copies of the reader's run.
#[test]
fn an_experiment_in_an_old_link_gets_a_caption_that_is_true_of_its_run() {
    let last_beat = |text: &str, series: &str| {
        let variants = pairs::texts(0).iter().map(|text| text.replace(&format!("{}\n", pairs::ALONE), "")).collect();
        let opening = Opening { text: text.into(), series: series.into(), variants, ..Opening::empty(&COMPARE.0) };
        let mut reader = Reader { session: Session::new(&COMPARE.0), figure: &COMPARE };
        act(&mut reader.session, Action::Open(opening.into()));
        reader.waits().pop().unwrap()
    };
    let busy = "LAB TRAFFIC web RATE 3000 PATTERN fresh PREFIX page: OP cache-aside TTL 1s OVER 2s";
    for (text, series, kind) in [
        ("", "origin latency expired", "compare.peaks"),
        ("", "", "compare.peaks"),
        (busy, "origin", "compare.alike_peaks"),
    ] {
        let beat = last_beat(text, series);
        assert_eq!((&*beat.kind, beat.text("ground")), (kind, "Each of the two runs on a copy of this run."));
        for (side, label) in ["same TTL", "30% jitter"].into_iter().enumerate() {
            let peak = beat.text(&format!("value origin {side}")).replace("peak ", "");
            assert!(beat.caption.contains(&format!("{peak} with {label}")), "{}", beat.caption);
        }
    }
}

#[test]
fn sizes_change_unit_only_when_they_reach_it() {
    let sizes = [662_700, 1_040_000, (1 << 20) - 1, 1_000_000_000, 1 << 30].map(|bytes| ENGLISH.size(bytes));
    assert_eq!(sizes, ["647 kB", "1016 kB", "1 MB", "954 MB", "1 GB"]);
}

#[test]
fn an_edited_side_is_named_after_what_it_now_does() {
    let mut reader = Reader::of_example(&COMPARE);
    let beats = reader.edits(1, "JITTER 30%", "JITTER 100%");
    assert_eq!((beats[1].text("command name 0"), beats[1].text("command name 1")), ("same TTL", "JITTER 100%"));
    assert!(beats[1].caption.ends_with("with JITTER 100%."), "{}", beats[1].caption);
    assert!(Variants::new(&reader.session.page.variants.texts).runs_alone(), "a link keeps that");

    assert_eq!(reader.edits(1, " JITTER 100%", "")[1].kind, "compare.alike_peaks");
    assert_eq!(reader.edits(1, "TTL 30s", "TTL 30s JITTER 30%")[1].kind, "compare.jitter_second");
    assert_eq!(
        reader.edits(1, "JITTER 30%", "PREFIX ann@example.com\nSET token SECRET")[1].text("command name 1"),
        "PREFIX SET"
    );
    assert_eq!(kinds(&reader.edits(0, "FILL 500", "FILL lots")), ["compare.problem"]);
}

#[test]
fn the_race_shows_three_policies_and_the_optimum() {
    let mut reader = Reader::of_example(&RACE);
    assert_eq!(kinds(&reader.waits()), ["race.before"]);
    assert!(reader.session.vantage().to_string().contains("before:1"), "a link opens on the question too");
    let beats = reader.presses();
    reader.fits();
    let told = ["race.drops_random race.first_score", "race.drops_lru race.score", "race.drops_lfu race.score"];
    assert_eq!(kinds(&beats), [told, ["race.optimum", "race.unlimited", "race.enough"]].concat());
    for (beat, policy) in beats.iter().zip([Policy::AllKeysRandom, Policy::AllKeysLru, Policy::AllKeysLfu]) {
        assert!(beat.caption.contains(beat.text(&format!("ratio {}", policy as usize))), "{}", beat.caption);
    }
    assert_eq!(beats[4].numbers(), numbers_in(beats[4].text("ceiling label")));
    let lines =
        |beat: &Seen| beat.picture.marks.iter().filter(|mark| matches!(mark.shape, Shape::Curve { .. })).count();
    assert_eq!(beats.iter().map(lines).collect::<Vec<_>>(), [1, 2, 3, 4, 4, 4]);

    let race = reader.session.finished_race().unwrap();
    let advice = race.advice().unwrap();
    let (scores, runner) = (race.scores()[advice.size.unwrap_or(SIZES.len() - 1)], advice.policy as usize);
    let percent = |runner: usize| (100.0 * scores[runner].hits as f64 / race.trace().reads() as f64).round() as usize;
    for runner in [runner, BELADY] {
        assert_eq!(numbers_in(beats[5].text(&format!("ratio {runner}"))), [percent(runner)]);
    }
    assert!(beats[5].caption.contains(advice.policy.name()) && beats[5].numbers().contains(&percent(runner)));

    assert_eq!(lines(&reader.varies(TrialAction::Pick(Some(0)))[5]), 5);
    assert_eq!(lines(&reader.varies(TrialAction::Pick(Some(99)))[5]), 4);
    reader.presses();
    assert!(reader.session.playhead(&RACE.0).is_running);
    assert_eq!(kinds(&Reader::after(&RACE, "GET k").waits()), ["race.no_reads"]);
}

#[test]
fn a_volatile_policy_is_said_to_refuse_writes_when_no_key_has_a_ttl() {
    let traffic = "LAB TRAFFIC web RATE 1000 KEYS 2000 PATTERN zipf OP cache-aside SIZE 1kb";
    let beats = Reader::after(&RACE, traffic).waits();
    let beat = beats.iter().find(|beat| beat.caption.contains("volatile-random")).unwrap();
    assert!(beat.caption.contains("refuses writes"), "{}", beat.caption);
    assert_eq!(beat.text(&format!("habit {}", Policy::VolatileRandom as usize)), "refuses writes");
}
