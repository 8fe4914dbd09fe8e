//! How wide a text will be. A scene cannot measure the reader's fonts, so these widths err on the generous side.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Font {
    Plain,
    Bold,
    Mono,
    /// For the one number that a picture is about.
    Large,
}

impl Font {
    /// The long wording if there is room for it.
    pub fn longer_of(self, long: String, short: String, room: f64) -> String {
        if self.width_of(&long) <= room { long } else { short }
    }

    pub fn size(self) -> f64 {
        if self == Self::Large { 24.0 } else { 12.0 }
    }

    pub fn width_of(self, text: &str) -> f64 {
        text.chars().map(|character| self.ems(character)).sum::<f64>() * self.size()
    }

    fn ems(self, character: char) -> f64 {
        let plain = match character {
            '…' | '→' | '←' if self == Self::Mono => return 0.61,
            '\u{1100}'..='\u{11ff}' | '\u{2026}' | '\u{2190}'..='\u{21ff}' | '\u{2e80}'.. => return 1.0,
            _ if self == Self::Mono => return 0.61,
            ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '’' | '·' => 0.31,
            'f' | 'r' | 't' | '(' | ')' | '/' | '-' => 0.4,
            'm' | 'w' | 'M' | 'W' | '%' => 0.93,
            'A'..='Z' => 0.7,
            '0'..='9' => 0.64,
            _ => 0.6,
        };
        if self == Self::Plain { plain } else { plain * 1.12 }
    }

    /// The text, with its middle cut out if it is too wide. Names tend to differ at their ends.
    pub fn fit(self, text: &str, width: f64) -> String {
        if self.width_of(text) <= width {
            return text.to_owned();
        }
        let mut room = width - self.width_of("…");
        let (mut rest, mut start, mut end) = (text.chars(), String::new(), String::new());
        for is_from_end in [false, true].into_iter().cycle() {
            let Some(character) = (if is_from_end { rest.next_back() } else { rest.next() }) else { break };
            room -= self.ems(character) * self.size();
            match (room < 0.0, is_from_end) {
                (true, _) => break,
                (false, true) => end.insert(0, character),
                (false, false) => start.push(character),
            }
        }
        format!("{start}…{end}")
    }
}
