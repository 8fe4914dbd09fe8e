//! The letters of `notify-keyspace-events`.

/// Those of every version, in the order that CONFIG GET prints them. A letter's position is its bit.
const LETTERS: &[u8] = b"g$lshzxetdanocKEmSTIV";
/// `A` stands for the letters before `n`.
const IN_ALL: usize = 11;
/// Where the letters begin that say how events are published.
const CHANNELS: usize = 14;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EventFlags(pub(super) u32);

impl EventFlags {
    pub const NONE: Self = Self(0);

    pub fn has(self, letter: u8) -> bool {
        self.0 != 0 && self.0 & bit(letter) != 0
    }

    /// `known` are the letters that this server takes.
    pub(super) fn parse(text: &[u8], known: &str) -> Option<Self> {
        let bits = |&letter| if letter == b'A' { all(known) } else { bit(letter) };
        let add = |flags, letter| known.as_bytes().contains(letter).then(|| flags | bits(letter));
        text.iter().try_fold(0, add).map(Self)
    }

    pub(super) fn letters(self, known: &str) -> String {
        // Redis prints `A` in place of all the classes, which hides an active `n`, `o` or `c`.
        let (all, rest) = if self.0 & all(known) == all(known) { ("A", &LETTERS[CHANNELS..]) } else { ("", LETTERS) };
        all.chars().chain(rest.iter().filter(|&&letter| self.has(letter)).map(|&letter| char::from(letter))).collect()
    }
}

fn all(known: &str) -> u32 {
    LETTERS[..IN_ALL].iter().filter(|letter| known.as_bytes().contains(letter)).map(|&letter| bit(letter)).sum()
}

fn bit(letter: u8) -> u32 {
    LETTERS.iter().position(|&other| other == letter).map_or(0, |at| 1 << at)
}
