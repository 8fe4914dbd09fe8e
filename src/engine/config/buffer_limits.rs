//! `client-output-buffer-limit`, the one setting that is more than one number.

use crate::engine::basics::number::{parse_integer, parse_memory};

const CLASSES: [&str; 3] = ["normal", "slave", "pubsub"];
const MIB: u64 = 1 << 20;

/// For each class of client: the hard limit, the soft limit and its seconds. A limit of 0 is none.
#[derive(Clone, Debug, PartialEq)]
pub struct BufferLimits([[u64; 3]; CLASSES.len()]);

impl BufferLimits {
    pub(super) const DEFAULT: Self = Self([[0, 0, 0], [256 * MIB, 64 * MIB, 60], [32 * MIB, 8 * MIB, 60]]);

    pub fn normal(&self) -> [u64; 3] {
        self.0[0]
    }

    pub fn pubsub(&self) -> [u64; 3] {
        self.0[2]
    }

    pub(super) fn show(&self) -> String {
        let mut text = String::new();
        for (index, [hard, soft, seconds]) in self.0.iter().enumerate() {
            text += &format!("{} {hard} {soft} {seconds} ", CLASSES[index]);
        }
        text.pop();
        text
    }

    /// The classes that `text` does not name keep their limits.
    pub(super) fn changed_by(&self, text: &[u8]) -> Result<Self, &'static str> {
        let (mut limits, mut words) = (self.clone(), Vec::new());
        for word in text.split(|&byte| byte == b' ').filter(|_| !text.is_empty()) {
            words.push(crate::engine::Bytes::new(word));
        }
        let (groups, []) = words.as_chunks() else { return Err("Wrong number of arguments") };
        for [class, hard, soft, seconds] in groups {
            let is_it = |name: &&str| class.is(name) || (*name == "slave" && class.is("replica"));
            let class = CLASSES.iter().position(is_it).ok_or("Invalid client class specified")?;
            let (Some(hard), Some(soft), Some(seconds @ 0..=0x7fff_ffff)) =
                (parse_memory(hard), parse_memory(soft), parse_integer(seconds))
            else {
                return Err("Error in hard, soft or soft_seconds setting");
            };
            limits.0[class] = [hard, soft, seconds as u64];
        }
        Ok(limits)
    }
}
