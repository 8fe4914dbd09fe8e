//! Makes up words that Redis stores exactly as it would the real ones. They are counted out, and not computed from
//! the real ones, so nothing can be worked back from them.

use crate::engine::basics::number::parse_integer;
use std::ops::RangeInclusive;

/// An intset or a listpack needs another byte for an integer from each of these powers of two on.
const WIDER_FROM_BITS: [u32; 5] = [7, 12, 15, 23, 31];

/// Texts differ in their first letters, because a figure shows only the start of a long name.
const COUNTED_LETTERS: usize = 5;

/// Words of one shape have the same length and encoding.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Integer {
        least: i64,
        most: i64,
    },
    /// A decimal fraction, an address or a name such as `user42`, with a 0 wherever a digit is to go.
    Digits(Vec<u8>),
    Text {
        len: usize,
    },
}

impl Shape {
    pub fn punctuated(word: &[u8]) -> Self {
        Self::Digits(word.iter().map(|&byte| if byte.is_ascii_punctuation() { byte } else { b'0' }).collect())
    }

    pub fn numbered(prefix: &[u8], digits: usize) -> Self {
        Self::Digits([prefix, &vec![b'0'; digits]].concat())
    }

    pub fn of(word: &[u8]) -> Self {
        if let Some(number) = parse_integer(word) {
            let (least, most) = integers_like(number).into_inner();
            return Self::Integer { least, most };
        }
        let unsigned = word.strip_prefix(b"-").unwrap_or(word);
        let parts: Vec<_> = unsigned.splitn(3, |&byte| byte == b'.').collect();
        let is_fraction =
            parts.len() == 2 && parts.iter().all(|part| !part.is_empty() && part.iter().all(u8::is_ascii_digit));
        if is_fraction { Self::punctuated(word) } else { Self::Text { len: word.len() } }
    }

    /// Words of this shape. Integers start in the middle of their range, so that a counter has room either way.
    pub fn words(&self) -> Box<dyn Iterator<Item = Vec<u8>> + '_> {
        match self {
            &Self::Integer { least, most } => {
                let middle = least.midpoint(most);
                Box::new((middle..=most).chain(least..middle).map(|number| number.to_string().into_bytes()))
            }
            Self::Digits(form) => {
                let places = form.iter().filter(|&&byte| byte == b'0').count();
                let filled = counting(places, b"1234567890".to_vec()).map(move |digits| {
                    let mut digits = digits.into_iter();
                    form.iter().map(|&byte| if byte == b'0' { digits.next().unwrap_or(byte) } else { byte }).collect()
                });
                Box::new(filled.chain(texts(form.len())))
            }
            &Self::Text { len } => Box::new(texts(len)),
        }
    }
}

fn texts(len: usize) -> impl Iterator<Item = Vec<u8>> {
    // Only very short words can run out of small letters.
    let others = (b'A'..=b'Z').chain(b'a'..=b'z').chain(0x80..=0xff).collect();
    let counted = len.min(COUNTED_LETTERS);
    counting(counted, (b'a'..=b'z').collect()).chain(counting(counted, others)).map(move |mut word| {
        word.resize(len, b'x');
        word
    })
}

/// Those with the same sign, number of digits and width.
fn integers_like(number: i64) -> RangeInclusive<i64> {
    let (tens, twos) = ((1..=18).map(|power| 10_i64.pow(power)), WIDER_FROM_BITS.map(|bits| 1_i64 << bits));
    let starts = tens.flat_map(|ten| [ten, 1 - ten]).chain(twos.into_iter().flat_map(|two| [two, -two])).chain([0]);
    let least = starts.clone().filter(|&start| start <= number).max().unwrap_or(i64::MIN);
    least..=starts.filter(|&start| start > number).min().map_or(i64::MAX, |next| next - 1)
}

/// Every word of `len` of these letters, in order.
fn counting(len: usize, letters: Vec<u8>) -> impl Iterator<Item = Vec<u8>> {
    (0_u64..).map_while(move |mut number| {
        let mut word = vec![letters[0]; len];
        for place in word.iter_mut().rev() {
            *place = letters[(number % letters.len() as u64) as usize];
            number /= letters.len() as u64;
            if number == 0 {
                break;
            }
        }
        (number == 0).then_some(word)
    })
}
