//! Binary-safe strings that are cheap to copy: names, values and arguments.

use std::cell::RefCell;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

const INLINE_BYTES: usize = 22;

#[derive(Clone)]
pub struct Bytes(Storage);

#[derive(Clone)]
enum Storage {
    Inline(u8, [u8; INLINE_BYTES]),
    Heap(Rc<Vec<u8>>),
    /// So many bytes of one buffer that is behind any number of values, which therefore cost the browser nothing.
    Filler(u32, Rc<Vec<u8>>),
}

thread_local! {
    /// The longest filler so far. No limit counts filler, so every fill must share this.
    static FILLER: RefCell<Rc<Vec<u8>>> = RefCell::default();
}

impl Bytes {
    pub fn new(bytes: &[u8]) -> Self {
        if bytes.len() > INLINE_BYTES {
            return Self(Storage::Heap(Rc::new(bytes.to_vec())));
        }
        let mut inline = [0; INLINE_BYTES];
        inline[..bytes.len()].copy_from_slice(bytes);
        Self(Storage::Inline(bytes.len() as u8, inline))
    }

    pub fn filler(len: usize) -> Self {
        FILLER.with_borrow_mut(|buffer| {
            if buffer.len() < len {
                *buffer = Rc::new(vec![b'x'; len.next_power_of_two()]);
            }
            Self(Storage::Filler(len as u32, buffer.clone()))
        })
    }

    /// A short text, as a constant.
    pub const fn word(text: &str) -> Self {
        let mut inline = [0; INLINE_BYTES];
        inline.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        Self(Storage::Inline(text.len() as u8, inline))
    }

    /// This followed by `number` in decimal, without allocating when the result is short.
    pub fn numbered(&self, number: i64) -> Self {
        // Copying a few bytes is a call out of wasm, so the digits are written where they belong.
        if let (Storage::Inline(len, prefix), Ok(mut rest)) = (&self.0, u32::try_from(number)) {
            let (start, mut inline) = (usize::from(*len), *prefix);
            let end = start + 1 + rest.checked_ilog10().unwrap_or(0) as usize;
            if let Some(digits) = inline.get_mut(start..end) {
                for digit in digits.iter_mut().rev() {
                    (*digit, rest) = (b'0' + (rest % 10) as u8, rest / 10);
                }
                return Self(Storage::Inline(end as u8, inline));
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
        if let Storage::Heap(bytes) = &mut self.0 {
            return change(Rc::make_mut(bytes));
        }
        let mut bytes = self.to_vec();
        change(&mut bytes);
        *self = bytes.into();
    }

    pub fn is_filler(&self) -> bool {
        matches!(self.0, Storage::Filler(..))
    }

    pub fn is_on_heap(&self) -> bool {
        matches!(self.0, Storage::Heap(_))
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
        match &self.0 {
            Storage::Inline(len, bytes) => &bytes[..usize::from(*len)],
            Storage::Heap(bytes) => bytes,
            Storage::Filler(len, bytes) => &bytes[..*len as usize],
        }
    }
}

impl Default for Bytes {
    fn default() -> Self {
        const { Self::word("") }
    }
}

impl PartialEq for Bytes {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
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
        if bytes.len() > INLINE_BYTES { Self(Storage::Heap(Rc::new(bytes))) } else { Self::new(&bytes) }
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
