//! Breaking a caption into lines, which SVG does not do by itself.

use crate::scene::typeset::Font;
use crate::scene::words::Sentence;

pub const SIZE: f64 = 15.0;

/// Pieces of text, each with the class that colours it, if any.
pub type Line<'a> = Vec<(Option<&'a str>, String)>;

pub fn font_of(class: Option<&str>) -> Font {
    match class {
        Some(class) if class.split(' ').any(|name| name == "code") => Font::Mono,
        Some(_) => Font::Bold,
        None => Font::Plain,
    }
}

pub fn width_of(class: Option<&str>, text: &str) -> f64 {
    let font = font_of(class);
    font.width_of(text) * SIZE / font.size()
}

/// Lines end at spaces. Only a word that is longer than a whole line is broken.
pub fn wrap(caption: &Sentence, room: f64) -> Vec<Line<'_>> {
    let letters: Vec<_> = (caption.phrases.iter())
        .flat_map(|(class, phrase)| phrase.chars().map(|letter| (class.as_deref(), letter)))
        .collect();
    let (mut lines, mut rest) = (Vec::new(), &letters[..]);
    while !rest.is_empty() {
        let mut width = 0.0;
        let fits = |(class, letter): &&(Option<&str>, char)| {
            width += width_of(*class, letter.encode_utf8(&mut [0; 4]));
            width <= room
        };
        let most = rest.iter().take_while(fits).count().max(1);
        let space = rest.get(..=most).and_then(|start| start.iter().rposition(|(_, letter)| *letter == ' '));
        let pieces = rest[..space.unwrap_or(most)].chunk_by(|one, next| one.0 == next.0);
        lines.push(pieces.map(|piece| (piece[0].0, piece.iter().map(|(_, letter)| letter).collect())).collect());
        rest = &rest[space.map_or(most, |space| space + 1)..];
    }
    lines
}
