//! The letters of `notify-keyspace-events`.

/// In the order that CONFIG GET prints them. A letter's position is its bit.
const LETTERS: &[u8] = b"g$lshzxetdnKEm";
/// `A` stands for the letters before `n`.
const ALL_CLASSES: u16 = (1 << 10) - 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EventFlags(pub(super) u16);

impl EventFlags {
    pub const NONE: Self = Self(0);

    pub fn has(self, letter: u8) -> bool {
        self.0 != 0 && bit(letter).is_some_and(|bit| self.0 & bit != 0)
    }

    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        let bits = |&letter| if letter == b'A' { Some(ALL_CLASSES) } else { bit(letter) };
        text.iter().try_fold(0, |flags, letter| Some(flags | bits(letter)?)).map(Self)
    }

    pub(super) fn letters(self) -> String {
        // Redis prints `A` in place of everything up to and including `n`, which hides an active `n`.
        let (all, rest) = if self.0 & ALL_CLASSES == ALL_CLASSES { ("A", &b"KEm"[..]) } else { ("", LETTERS) };
        all.chars().chain(rest.iter().filter(|&&letter| self.has(letter)).map(|&letter| char::from(letter))).collect()
    }
}

fn bit(letter: u8) -> Option<u16> {
    LETTERS.iter().position(|&other| other == letter).map(|at| 1 << at)
}
