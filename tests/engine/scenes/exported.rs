//! Films of the figures, and their frames as SVG.

use super::{DICTS, ENGLISH, EVICTION, Figure, KOREAN, MORRIS, Reader, SAMPLING};
use keyspace_lab::scene::Look;
use keyspace_lab::scene::story::Story;
use keyspace_lab::scene::words::{Sentence, Words};
use keyspace_lab::session::{Action, Opening, Session};
use keyspace_lab::share::caption;
use keyspace_lab::share::draft::Edits;
use keyspace_lab::share::film::{Camera, Cut, Film};
use keyspace_lab::share::frame::{Frames, STAGE_WIDTH};
use keyspace_lab::share::ink::{self, Selector, Stylesheet};
use keyspace_lab::share::rehearsal::{Pause, Plan, Rehearsal, Stopped};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

fn at_once<T>(work: impl Future<Output = T>) -> T {
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => panic!("nothing here waits"),
    }
}

pub fn rehearse(plan: Plan) -> Rehearsal<impl Pause> {
    at_once(Rehearsal::open(plan, async |_| Ok(()))).unwrap()
}

pub fn review(plan: Plan) -> keyspace_lab::share::rehearsal::Review {
    at_once(rehearse(plan).review()).unwrap()
}

/// What a link to the reader's moment holds.
pub fn moment(Reader { session, figure }: &Reader) -> Opening {
    let (text, key) = (session.lab().script().to_string().into(), session.page.selected.clone());
    Opening { text, key, vantage: session.vantage(), ..Opening::empty(&figure.0) }
}

struct Lens(fn(Look) -> Story, &'static Words, Vec<String>);

impl Camera for Lens {
    fn story<'a>(&'a self, session: &'a Session) -> Story<'a> {
        self.0(Look {
            session,
            node: session.world().here(),
            words: self.1,
            width: STAGE_WIDTH,
            layers: &self.2,
            rows: None,
        })
    }
}

fn film(reader: &Reader, edits: &Edits) -> Film {
    let lens = Lens(reader.figure.1, &ENGLISH, edits.layers());
    at_once(Film::shoot(rehearse(edits.plan(&moment(reader))), &lens)).unwrap()
}

fn captions(film: &Film) -> Vec<String> {
    film.shots.iter().map(|shot| shot.caption.text()).collect()
}

/// Only `dead` has a colour of its own, and only `ending` a halo.
struct Sheet;

impl Stylesheet for Sheet {
    fn background(&self) -> String {
        "rgb(18, 22, 29)".to_owned()
    }

    fn values(&self, selector: &Selector, properties: &[&'static str]) -> Vec<String> {
        let value = |property: &&str| match (*property, &*selector.mark) {
            ("fill", "dead") => "color(srgb 1 0.5 0 / 0.5)",
            ("fill", _) => "rgb(1, 2, 3)",
            ("stroke", "ending") => "rgb(18, 22, 29)",
            ("stroke-width", _) => "4px",
            ("font-family", _) => "\"JetBrains Mono\", monospace",
            _ => "",
        };
        properties.iter().map(value).map(str::to_owned).collect()
    }
}

const FIGURES: [&Figure; 4] = [&DICTS, &SAMPLING, &EVICTION, &MORRIS];

#[test]
fn a_film_is_the_first_press_whether_or_not_the_reader_has_made_it() {
    for figure in FIGURES {
        let mut reader = Reader::of_example(figure);
        let (unpressed, before) = (film(&reader, &Edits::default()), reader.sees().remove(0));
        let seen = reader.presses();
        assert_eq!((&unpressed.shots[0].picture, captions(&unpressed).remove(0)), (&before.picture, before.caption));
        for film in [unpressed, film(&reader, &Edits::default())] {
            assert_eq!(captions(&film)[1..], seen.iter().map(|beat| &*beat.caption).collect::<Vec<_>>());
            assert!(film.shots[1..].iter().map(|shot| &shot.picture).eq(seen.iter().map(|beat| &beat.picture)));
            assert_ne!(film.shots[0].picture, film.shots.last().unwrap().picture, "{}", figure.0.name);
        }
    }
}

#[test]
fn frames_last_as_long_as_the_beats_do_and_pass_through_their_motion() {
    let mut reader = Reader::of_example(&SAMPLING);
    let film = film(&reader, &Edits::default());
    reader.presses();
    let (story, cuts) = (reader.story(&ENGLISH, STAGE_WIDTH), film.cuts());
    let first: Vec<_> = cuts.iter().filter(|cut| cut.shot == 1).collect();
    let due_ms = story.beats[0].motion_ms() + story.beats[0].rest_ms(false);
    assert!((first.iter().map(|cut| cut.ms).sum::<f64>() - due_ms).abs() <= 5.0);
    let is_between_beats = |cut: &&Cut| film.marks(**cut) != film.marks(Cut { progress: 1.0, ..**cut });
    assert!(cuts.iter().filter(is_between_beats).count() > cuts.len() / 2);
    assert!(cuts.iter().all(|cut| cut.ms >= 20.0 && cut.ms % 10.0 == 0.0), "browsers slow a quicker frame down");
}

#[test]
fn a_film_has_the_authors_steps_captions_and_layers() {
    let reader = Reader::after(&DICTS, "SET a 1");
    let (steps, caption) = (Some("GET a # Read it.\nAUTH hunter2".to_owned()), Some("One key.".to_owned()));
    let edited = film(&reader, &Edits { steps, caption, show: Some("keys".to_owned()), ..Edits::default() });
    let mut told: Vec<_> = edited.shots.iter().map(|shot| format!("{} {}", shot.caption.text(), shot.note)).collect();
    told.dedup();
    assert_eq!(told, ["One key. ", "Read it. > GET a", "One key. > AUTH *******"]);
    assert!(edited.shots[0].picture.marks.len() < reader.sees().pop().unwrap().picture.marks.len());
}

#[test]
fn a_press_of_play_films_the_clock_running() {
    fn tell(look: Look) -> Story {
        Story { action: (String::new(), Action::Play(true)), ..SAMPLING.1(look) }
    }
    let plan = Edits::default().plan(&moment(&Reader::of_example(&SAMPLING)));
    let film = at_once(Film::shoot(rehearse(plan), &Lens(tell, &KOREAN, Vec::new()))).unwrap();
    assert!(film.shots.iter().any(|shot| shot.motion_ms > 0.0), "Play slows down for the first deletion");
    assert!(film.shots.iter().filter(|shot| shot.motion_ms == 0.0).count() > 90);
    assert_ne!(film.shots[film.shots.len() - 40].picture, film.shots.last().unwrap().picture);
}

#[test]
fn long_work_can_be_stopped() {
    let plan = Edits::default().plan(&Opening { text: "LAB FILL 3000000".into(), ..Opening::empty(&DICTS.0) });
    assert_eq!(at_once(Rehearsal::open(plan, async |_| Err(Stopped))).err(), Some(Stopped));
}

#[test]
fn a_frame_has_plain_colours_and_keeps_text_as_text() {
    let mut film = film(&Reader::after(&DICTS, "SET \"<b>&\" 1"), &Edits::default());
    let last = *film.cuts().last().unwrap();
    let shot = &mut film.shots[last.shot];
    shot.caption.phrases = vec![(Some("dead".to_owned()), "</text>\u{1}\"".to_owned())];
    shot.picture.marks.iter_mut().filter(|mark| mark.text() == "<b>&").for_each(|mark| mark.class = "ending");
    let svg = Frames::new(&film, &Sheet, "Credit").draw(last);
    for part in [
        "<rect fill=\"#12161d\"",
        "<tspan fill=\"#ff8000\" fill-opacity=\"0.50\" font-family=\"'JetBrains Mono', monospace\" font-size=\"15\">&lt;/text&gt;\u{fffd}&quot;<",
        "stroke=\"#12161d\" stroke-width=\"4\"",
        ">&lt;b&gt;&amp;<",
        ">Credit<",
    ] {
        assert!(svg.contains(part), "{part} in {svg}");
    }
    assert!(!svg.contains("class=") && !svg.contains("<b>"));
    assert_eq!(ink::plain_colour("rgba(0, 0, 0, 0)"), Some(("#000000".to_owned(), 0.0)));
}

#[test]
fn a_caption_is_wrapped_whole_and_within_its_room() {
    let phrases = vec![
        (None, "만료된 키 ".repeat(20)),
        (Some("code".to_owned()), "k".repeat(200)),
        (None, ". Then more.".to_owned()),
    ];
    let sentence = Sentence { phrases, kind: String::new() };
    let lines = caption::wrap(&sentence, 300.0);
    for line in &lines {
        assert!(line.iter().map(|(class, text)| caption::width_of(*class, text)).sum::<f64>() <= 300.0);
        assert!(!line.last().unwrap().1.ends_with(['만', '료']), "a word is broken in {line:?}");
    }
    let written: String = lines.iter().flatten().map(|(_, text)| &**text).collect();
    assert_eq!(written.replace(' ', ""), sentence.text().replace(' ', ""));
}
