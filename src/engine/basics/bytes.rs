//! Binary-safe strings that are cheap to copy: names, values and arguments.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

/// What a pointer and a length leave of 24 bytes.
const INLINE_BYTES: usize = 23 - size_of::<usize>();
/// The last word ends with the length. Beside a 64-bit pointer, it overlaps the word before.
const LAST_WORD_AT: usize = INLINE_BYTES - 3;
/// In place of a length: the bytes are all of the shared buffer.
const ON_HEAP: u32 = 254;
/// So many bytes of one buffer that is behind any number of values, which therefore cost the browser nothing.
const FILLER: u32 = 255;

/// Not an enum, because a copy would then branch and move its bytes piecemeal.
#[derive(Clone)]
pub struct Bytes {
    /// A short string padded with zeros, or the length of a shared one. The last byte is a short one's length.
    inline: [u8; INLINE_BYTES + 1],
    shared: Option<Rc<Vec<u8>>>,
}

thread_local! {
    /// The longest filler so far. No limit counts filler, so every fill must share this.
    static FILLER_BUFFER: RefCell<Rc<Vec<u8>>> = RefCell::default();
}

fn filler_buffer(len: usize) -> Rc<Vec<u8>> {
    FILLER_BUFFER.with_borrow_mut(|buffer| {
        if buffer.len() < len {
            *buffer = Rc::new(vec![b'x'; len.next_power_of_two()]);
        }
        buffer.clone()
    })
}

impl Bytes {
    pub fn new(bytes: &[u8]) -> Self {
        if bytes.len() > INLINE_BYTES { bytes.to_vec().into() } else { Self::short(bytes) }
    }

    const fn short(bytes: &[u8]) -> Self {
        let mut inline = [0; INLINE_BYTES + 1];
        inline.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
        inline[INLINE_BYTES] = bytes.len() as u8;
        Self { inline, shared: None }
    }

    /// The inline part is only ever read and written as these words. Reaching for one byte of it would have the compiler
    /// move it piecemeal, and a processor is slow to read a word that has just been written in pieces.
    #[inline(always)]
    fn words(&self) -> (u64, u64, u32) {
        let (&[first, second], Some(&last)) = (self.inline.as_chunks().0, self.inline.last_chunk()) else {
            unreachable!()
        };
        (u64::from_le_bytes(first), u64::from_le_bytes(second), u32::from_le_bytes(last))
    }

    #[inline(always)]
    fn from_words((first, second, last): (u64, u64, u32), shared: Option<Rc<Vec<u8>>>) -> Self {
        let mut inline = [0; INLINE_BYTES + 1];
        inline[..8].copy_from_slice(&first.to_le_bytes());
        inline[8..16].copy_from_slice(&second.to_le_bytes());
        inline[LAST_WORD_AT..].copy_from_slice(&last.to_le_bytes());
        Self { inline, shared }
    }

    fn sharing(buffer: Rc<Vec<u8>>, len: usize, kind: u32) -> Self {
        Self::from_words((len as u64, 0, kind << 24), Some(buffer))
    }

    /// A short string's length, or `ON_HEAP` or `FILLER`.
    fn kind(&self) -> u32 {
        self.words().2 >> 24
    }

    pub fn filler(len: usize) -> Self {
        Self::sharing(filler_buffer(len), len, FILLER)
    }

    /// A short text, as a constant.
    pub const fn word(text: &str) -> Self {
        Self::short(text.as_bytes())
    }

    pub fn len(&self) -> usize {
        if self.shared.is_none() { self.kind() as usize } else { self.words().0 as usize }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// This followed by `number` in decimal, without allocating when the result is short.
    /// Every request of a stream names its key this way, so the digits are worked out in words, which is quicker than `itoa`.
    #[inline(always)]
    pub fn numbered(&self, number: i64) -> Self {
        if let 0..100_000_000 = number {
            let ((digits, count), start) = (decimal_digits(number as u64), self.kind());
            if start + count <= INLINE_BYTES as u32 {
                let part = |at: u32| match start.checked_sub(at) {
                    Some(ahead) => digits.unbounded_shl(8 * ahead),
                    None => digits.unbounded_shr(8 * (at - start)),
                };
                let (first, second, last) = self.words();
                return Self::from_words(
                    (first | part(0), second | part(8), (last | part(LAST_WORD_AT as u32) as u32) + (count << 24)),
                    None,
                );
            }
        }
        [self, itoa::Buffer::new().format(number).as_bytes()].concat().into()
    }

    /// Changes the bytes in place, copying them first if anything else holds them.
    pub fn edit(&mut self, change: impl FnOnce(&mut Vec<u8>)) {
        let is_on_heap = self.is_on_heap();
        let mut bytes = self.shared.take_if(|_| is_on_heap).map_or_else(|| self.to_vec(), Rc::unwrap_or_clone);
        change(&mut bytes);
        *self = bytes.into();
    }

    pub fn is_filler(&self) -> bool {
        self.kind() == FILLER
    }

    pub fn is_on_heap(&self) -> bool {
        self.kind() == ON_HEAP
    }

    /// Whether this is `word` in any letter case.
    pub fn is(&self, word: &str) -> bool {
        self.eq_ignore_ascii_case(word.as_bytes())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self).into_owned()
    }
}

/// The digits of a number below 10⁸ as ASCII, the first in the lowest byte, and how many there are.
fn decimal_digits(number: u64) -> (u64, u32) {
    // Each step halves every lane, dividing by multiplying: two lanes of four digits, four of two, eight of one.
    let fours = (number / 10_000) | ((number % 10_000) << 32);
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let twos = hundreds | ((fours - hundreds * 100) << 16);
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    let ones = tens | ((twos - tens * 10) << 8);
    let leading_zeros = (ones.trailing_zeros() / 8).min(7);
    ((ones | u64::from_le_bytes([b'0'; 8])) >> (8 * leading_zeros), 8 - leading_zeros)
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        match &self.shared {
            None => &self.inline[..self.len()],
            Some(buffer) => &buffer[..self.len()],
        }
    }
}

impl Default for Bytes {
    fn default() -> Self {
        const { Self::word("") }
    }
}

impl PartialEq for Bytes {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        if self.shared.is_none() && other.shared.is_none() { self.words() == other.words() } else { **self == **other }
    }
}

impl Eq for Bytes {}

impl Ord for Bytes {
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl PartialOrd for Bytes {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\"{}\"", self.escape_ascii())
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        let len = bytes.len();
        if len > INLINE_BYTES { Self::sharing(Rc::new(bytes), len, ON_HEAP) } else { Self::short(&bytes) }
    }
}

impl From<&str> for Bytes {
    fn from(text: &str) -> Self {
        Self::new(text.as_bytes())
    }
}

impl From<String> for Bytes {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl From<i64> for Bytes {
    fn from(number: i64) -> Self {
        Self::default().numbered(number)
    }
}
