//! The figures' stories, told natively: what each beat says and draws.

mod authored;
mod charts;
mod dicts;
mod drafted;
mod events;
mod eviction;
mod exported;
mod fields;
mod flow;
mod layout;
mod lifetime;
mod memory;
mod morris;
mod playing;
mod said;
mod sampling;
mod servers;
mod topology;

use crate::session::act;
use keyspace_lab::scene::mark::{Face, Mark, Shape};
use keyspace_lab::scene::picture::Picture;
use keyspace_lab::scene::story::{Aside, Story};
use keyspace_lab::scene::words::Words;
use keyspace_lab::scene::{self, Look};
use keyspace_lab::session::{About, Action, Opening, Session, Subject, Trial};
use std::fs;
use std::sync::LazyLock;

pub struct Figure(pub About, pub fn(Look) -> Story);

pub static DICTS: Figure =
    Figure(About { name: "dicts", example: scene::dicts::EXAMPLE, subject: Subject::Commands }, scene::dicts::tell);
pub static SAMPLING: Figure = Figure(
    About { name: "sampling", example: scene::sampling::EXAMPLE, subject: Subject::Cycles },
    scene::sampling::tell,
);
pub static EVICTION: Figure = Figure(
    About { name: "eviction", example: scene::eviction::EXAMPLE, subject: Subject::Passes },
    scene::eviction::tell,
);
pub static MORRIS: Figure =
    Figure(About { name: "morris", example: scene::morris::EXAMPLE, subject: Subject::Commands }, scene::morris::tell);
pub static FLOW: Figure =
    Figure(About { name: "flow", example: scene::flow::EXAMPLE, subject: Subject::Traffic }, scene::flow::tell);
pub static TIMELINE: Figure = Figure(
    About { name: "timeline", example: scene::timeline::EXAMPLE, subject: Subject::Commands },
    scene::timeline::tell,
);
pub static COMPARE: Figure = Figure(
    About { name: "compare", example: scene::compare::EXAMPLE, subject: Subject::Trial(Trial::Comparison) },
    scene::compare::tell,
);
pub static RACE: Figure = Figure(
    About { name: "race", example: scene::race::EXAMPLE, subject: Subject::Trial(Trial::Race) },
    scene::race::tell,
);

pub static LIFETIME: Figure = Figure(
    About { name: "lifetime", example: scene::lifetime::EXAMPLE, subject: Subject::Lives },
    scene::lifetime::tell,
);
pub static WHY: Figure =
    Figure(About { name: "why", example: scene::why::EXAMPLE, subject: Subject::Commands }, scene::why::tell);
pub static MEMORY: Figure =
    Figure(About { name: "memory", example: scene::memory::EXAMPLE, subject: Subject::Commands }, scene::memory::tell);
pub static EVENTS: Figure =
    Figure(About { name: "events", example: scene::events::EXAMPLE, subject: Subject::Commands }, scene::events::tell);
pub static TOPOLOGY: Figure = Figure(
    About { name: "topology", example: scene::topology::EXAMPLE, subject: Subject::Servers },
    scene::topology::tell,
);

pub static FIELDS: Figure =
    Figure(About { name: "fields", example: scene::fields::EXAMPLE, subject: Subject::Fields }, scene::fields::tell);

pub static ENGLISH: LazyLock<Words> = LazyLock::new(|| words("en"));
pub static KOREAN: LazyLock<Words> = LazyLock::new(|| words("ko"));

fn words(language: &str) -> Words {
    let files = fs::read_dir(format!("{}/static/text/{language}/figures", env!("CARGO_MANIFEST_DIR"))).unwrap();
    Words::parse(&files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect::<String>())
}

/// Someone in front of one figure.
pub struct Reader {
    pub session: Session,
    pub figure: &'static Figure,
}

pub struct Seen {
    pub caption: String,
    /// The keys of the caption's templates.
    pub kind: String,
    pub picture: Picture,
}

impl Reader {
    pub fn of_example(figure: &'static Figure) -> Self {
        let mut session = Session::new(&figure.0);
        act(&mut session, Action::open(Opening::example(&figure.0)));
        Self { session, figure }
    }

    /// Lines are separated by `; `.
    pub fn after(figure: &'static Figure, lines: &str) -> Self {
        let mut reader = Self { session: Session::new(&figure.0), figure };
        reader.types(lines);
        reader
    }

    pub fn story(&self, words: &'static Words, width: f64) -> Story<'_> {
        (self.figure.1)(Look {
            session: &self.session,
            node: self.session.world().here(),
            words,
            width,
            layers: &[],
            rows: None,
        })
    }

    pub fn sees(&self) -> Vec<Seen> {
        let story = self.story(&ENGLISH, 660.0);
        story
            .beats
            .iter()
            .map(|beat| Seen { caption: beat.caption.text(), kind: beat.caption.kind.clone(), picture: beat.picture() })
            .collect()
    }

    pub fn types(&mut self, lines: &str) -> Vec<Seen> {
        lines.split("; ").for_each(|line| act(&mut self.session, Action::Type(line.to_owned())));
        self.sees()
    }

    /// The `nth` small button, if there is one.
    pub fn presses_aside(&mut self, nth: usize) -> Vec<Seen> {
        let aside = self.story(&ENGLISH, 660.0).aside;
        if let Aside::Buttons(buttons) = aside
            && let Some((_, action)) = buttons.into_iter().nth(nth)
        {
            act(&mut self.session, action);
        }
        self.sees()
    }

    pub fn presses(&mut self) -> Vec<Seen> {
        let action = self.story(&ENGLISH, 660.0).action.1;
        act(&mut self.session, action);
        self.sees()
    }
}

pub fn kinds(beats: &[Seen]) -> Vec<&str> {
    beats.iter().map(|beat| beat.kind.as_str()).collect()
}

pub fn face(mark: &Mark) -> Option<Face> {
    match mark.shape {
        Shape::Glyph { face, .. } => Some(face),
        Shape::Tile { face, .. } => face,
        _ => None,
    }
}

impl Seen {
    pub fn all(&self, class: &str) -> Vec<&Mark> {
        let has = |mark: &&Mark| class.split(' ').all(|name| mark.class.split(' ').any(|own| own == name));
        self.picture.marks.iter().filter(has).collect()
    }

    pub fn count(&self, class: &str) -> usize {
        self.all(class).len()
    }

    pub fn dead(&self, class: &str) -> usize {
        self.all(class).into_iter().filter(|mark| face(mark) == Some(Face::Dead)).count()
    }

    pub fn mark(&self, id: &str) -> Option<&Mark> {
        self.picture.marks.iter().find(|mark| &*mark.id == id)
    }

    pub fn text(&self, id: &str) -> &str {
        self.mark(id).map_or("", Mark::text)
    }

    /// The whole numbers of the caption that are not part of a name.
    pub fn numbers(&self) -> Vec<usize> {
        numbers_in(&self.caption)
    }
}

pub fn numbers_in(text: &str) -> Vec<usize> {
    text.split(' ').filter_map(|word| word.trim_end_matches(['.', ',', '%']).replace(',', "").parse().ok()).collect()
}
