//! Another language's punctuation on a console line. Redis takes it as data and says nothing, so it gets a hint.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stray {
    /// As in `RPUSH l a b // two items`.
    Comment,
    /// As in `SET a 1;` and `INCR a && INCR b`.
    Separator,
}

impl Stray {
    /// What the word would be taken for, if it were not quoted.
    pub fn of_word(word: &str) -> Option<Self> {
        match word {
            "--" | "<!--" => Some(Self::Comment),
            "&&" => Some(Self::Separator),
            // `//example.org/a` is an address.
            _ if word.starts_with("//") && !word.contains('.') || word == "/*" => Some(Self::Comment),
            _ => word.ends_with(';').then_some(Self::Separator),
        }
    }

    pub fn in_line(text: &str) -> Option<Self> {
        let (mut quote, mut is_escaped) = (None, false);
        let ends_word = |ch: char| {
            match quote {
                _ if std::mem::take(&mut is_escaped) => {}
                Some(_) if ch == '\\' => is_escaped = true,
                Some(open) if ch == open => quote = None,
                None if ch == '"' || ch == '\'' => quote = Some(ch),
                _ => {}
            }
            quote.is_none() && ch.is_ascii_whitespace()
        };
        text.split(ends_word).filter(|word| !word.contains(['"', '\''])).find_map(Self::of_word)
    }
}
