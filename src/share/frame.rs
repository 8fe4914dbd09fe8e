//! A frame of a film as a standalone SVG: the caption, the stage and a credit. It has no styles, only attributes.

use super::caption;
use super::film::{Cut, Film};
use super::ink::{self, Attributes, Selector, Stylesheet};
use crate::scene::mark::Mark;
use crate::scene::svg::{self, px};
use crate::scene::typeset::Font;
use std::collections::HashMap;

const WIDTH: f64 = 700.0;
const MARGIN: f64 = 20.0;
pub const STAGE_WIDTH: f64 = WIDTH - 2.0 * MARGIN;
const LINE_HEIGHT: f64 = 21.0;
const GAP: f64 = 12.0;
const FOOT_HEIGHT: f64 = 36.0;

/// All its frames have one size, with room for the film's longest caption.
pub struct Frames<'a> {
    film: &'a Film,
    sheet: &'a dyn Stylesheet,
    credit: &'a str,
    stage_top: f64,
    height: f64,
    inks: HashMap<Selector, Attributes>,
}

impl<'a> Frames<'a> {
    pub fn new(film: &'a Film, sheet: &'a dyn Stylesheet, credit: &'a str) -> Self {
        let lines = film.shots.iter().map(|shot| caption::wrap(&shot.caption, STAGE_WIDTH).len()).max().unwrap_or(0);
        let stage_top = MARGIN + if lines > 0 { lines as f64 * LINE_HEIGHT + GAP } else { 0.0 };
        let stage_height = film.shots.iter().map(|shot| shot.picture.height).fold(0.0, f64::max);
        Self {
            film,
            sheet,
            credit,
            stage_top,
            height: (stage_top + stage_height + FOOT_HEIGHT).ceil(),
            inks: HashMap::new(),
        }
    }

    pub fn draw(&mut self, cut: Cut) -> String {
        let (shot, height) = (&self.film.shots[cut.shot], self.height);
        let size = [("width", WIDTH.to_string()), ("height", height.to_string())];
        let ground =
            ink::plain_colour(&self.sheet.background()).map_or_else(|| "none".to_owned(), |(colour, _)| colour);
        let mut body = tag("title", &Attributes::new(), &escaped(&shot.caption.text()));
        body += &tag("rect", &size.iter().cloned().chain([("fill", ground)]).collect(), "");
        for (nth, line) in caption::wrap(&shot.caption, STAGE_WIDTH).iter().enumerate() {
            body += &self.caption_line(line, MARGIN + caption::SIZE + nth as f64 * LINE_HEIGHT);
        }
        for mark in self.film.marks(cut).iter().filter(|mark| mark.opacity > 0.0) {
            body += &self.mark(mark);
        }
        let note = Font::Mono.fit(&shot.note, STAGE_WIDTH - Font::Plain.width_of(self.credit) - GAP);
        let foot =
            [("", Font::Mono, "start", MARGIN, &*note), ("muted", Font::Plain, "end", WIDTH - MARGIN, self.credit)];
        for (class, font, anchor, x, text) in foot.into_iter().filter(|(.., text)| !text.is_empty()) {
            let mut attributes = self.type_for(class, font);
            attributes.extend([("x", px(x)), ("y", px(height - GAP)), ("text-anchor", anchor.to_owned())]);
            body += &tag("text", &attributes, &escaped(text));
        }
        let root = [("xmlns", "http://www.w3.org/2000/svg".to_owned()), ("viewBox", format!("0 0 {WIDTH} {height}"))];
        tag("svg", &root.into_iter().chain(size).collect(), &body)
    }

    fn ink(&mut self, mark: &str, tag: &'static str, class: &str) -> Attributes {
        let selector = Selector { mark: mark.to_owned(), tag, class: class.to_owned() };
        self.inks.entry(selector).or_insert_with_key(|selector| ink::attributes(self.sheet, selector)).clone()
    }

    /// Prose and marks share their classes, and so their colours.
    fn type_for(&mut self, class: &str, font: Font) -> Attributes {
        let mut attributes = self.ink(class, "text", svg::class_of(font));
        attributes.retain(|name, _| !name.starts_with("stroke"));
        attributes
    }

    fn caption_line(&mut self, line: &caption::Line, y: f64) -> String {
        let mut pieces = String::new();
        for (class, text) in line {
            let mut attributes = self.type_for(class.unwrap_or_default(), caption::font_of(*class));
            attributes.insert("font-size", caption::SIZE.to_string());
            pieces += &tag("tspan", &attributes, &escaped(text));
        }
        tag("text", &[("x", px(MARGIN)), ("y", px(y))].into(), &pieces)
    }

    fn mark(&mut self, mark: &Mark) -> String {
        let mut parts = String::new();
        for part in svg::elements(mark) {
            let (classes, own): (Vec<_>, _) = part.attributes.into_iter().partition(|(name, _)| *name == "class");
            let mut attributes = self.ink(mark.class, part.tag, classes.first().map_or("", |(_, class)| class));
            attributes.extend(own);
            parts += &tag(part.tag, &attributes, &escaped(&part.text));
            // A text's stroke is a halo. Not every viewer knows `paint-order`, so the letters go on top once more.
            if part.tag == "text" && attributes.remove("stroke").is_some() {
                parts += &tag(part.tag, &attributes, &escaped(&part.text));
            }
        }
        let styled = self.ink(mark.class, "g", "").get("opacity").and_then(|opacity| opacity.parse().ok());
        let opacity = styled.unwrap_or(mark.opacity);
        let place = format!("translate({} {})", px(MARGIN + mark.at.0), px(self.stage_top + mark.at.1));
        let faded = (opacity < 1.0).then(|| ("opacity", format!("{opacity:.2}")));
        tag("g", &[("transform", place)].into_iter().chain(faded).collect(), &parts)
    }
}

fn tag(name: &str, attributes: &Attributes, content: &str) -> String {
    let attributes: String = attributes.iter().map(|(name, value)| format!(" {name}=\"{}\"", escaped(value))).collect();
    let spaces = if name == "text" { " xml:space=\"preserve\"" } else { "" };
    format!("<{name}{attributes}{spaces}>{content}</{name}>")
}

fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            // XML cannot hold these at all, and a key's name can.
            '\0'..='\u{1f}' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}
