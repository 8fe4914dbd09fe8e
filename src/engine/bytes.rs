//! Binary-safe strings that are cheap to copy: names, values and arguments.

use std::cell::RefCell;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

const INLINE_BYTES: usize = 19;
/// In place of a length: the bytes are all of the shared buffer.
const ON_HEAP: u8 = 254;
/// So many bytes of one buffer that is behind any number of values, which therefore cost the browser nothing.
const FILLER: u8 = 255;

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

    fn sharing(buffer: Rc<Vec<u8>>, len: usize, kind: u8) -> Self {
        let mut inline = [0; INLINE_BYTES + 1];
        inline[..4].copy_from_slice(&(len as u32).to_le_bytes());
        inline[INLINE_BYTES] = kind;
        Self { inline, shared: Some(buffer) }
    }

    #[inline]
    pub fn filler(len: usize) -> Self {
        FILLER_BUFFER.with_borrow_mut(|buffer| {
            if buffer.len() < len {
                *buffer = Rc::new(vec![b'x'; len.next_power_of_two()]);
            }
            Self::sharing(buffer.clone(), len, FILLER)
        })
    }

    /// A short text, as a constant.
    pub const fn word(text: &str) -> Self {
        Self::short(text.as_bytes())
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self.inline {
            [.., len] if self.shared.is_none() => len.into(),
            [a, b, c, d, ..] => u32::from_le_bytes([a, b, c, d]) as usize,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// This followed by `number` in decimal, without allocating when the result is short.
    pub fn numbered(&self, number: i64) -> Self {
        // Copying a few bytes is a call out of wasm, so the digits are written where they belong.
        if let Ok(mut rest) = u32::try_from(number) {
            let (start, mut inline) = (usize::from(self.inline[INLINE_BYTES]), self.inline);
            let end = start + 1 + rest.checked_ilog10().unwrap_or(0) as usize;
            if let Some(digits) = inline[..INLINE_BYTES].get_mut(start..end) {
                for digit in digits.iter_mut().rev() {
                    (*digit, rest) = (b'0' + (rest % 10) as u8, rest / 10);
                }
                inline[INLINE_BYTES] = end as u8;
                return Self { inline, shared: None };
            }
        }
        self.joined(itoa::Buffer::new().format(number).as_bytes())
    }

    #[inline(never)]
    fn joined(&self, rest: &[u8]) -> Self {
        [self, rest].concat().into()
    }

    /// Changes the bytes in place, copying them first if anything else holds them.
    pub fn edit(&mut self, change: impl FnOnce(&mut Vec<u8>)) {
        let is_on_heap = self.is_on_heap();
        let mut bytes = self.shared.take_if(|_| is_on_heap).map_or_else(|| self.to_vec(), Rc::unwrap_or_clone);
        change(&mut bytes);
        *self = bytes.into();
    }

    pub fn is_filler(&self) -> bool {
        self.inline[INLINE_BYTES] == FILLER
    }

    pub fn is_on_heap(&self) -> bool {
        self.inline[INLINE_BYTES] == ON_HEAP
    }

    /// Whether this is `word` in any letter case.
    pub fn is(&self, word: &str) -> bool {
        self.eq_ignore_ascii_case(word.as_bytes())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self).into_owned()
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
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
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        if self.shared.is_none() && other.shared.is_none() { self.inline == other.inline } else { **self == **other }
    }
}

impl Eq for Bytes {}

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
