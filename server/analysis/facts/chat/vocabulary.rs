//! The words of a text as a set, for asking how alike two messages are.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use crate::phrases::words;

/// Sorted hashes of the numbers and longer words, in lower case.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary(Vec<u64>);

impl Vocabulary {
    pub fn of(text: &str) -> Self {
        let telling = words(text).filter(|word| word.len() >= 4 || word.starts_with(|c: char| c.is_ascii_digit()));
        let mut keys: Vec<_> = telling.map(key).collect();
        keys.sort_unstable();
        keys.dedup();
        Self(keys)
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The share of these words that `other` has too; 0 if there are none.
    pub fn share_in(&self, other: &Self) -> f32 {
        self.0.iter().filter(|key| other.0.binary_search(key).is_ok()).count() as f32 / self.0.len().max(1) as f32
    }

    pub fn without(mut self, other: &Self) -> Self {
        self.0.retain(|key| other.0.binary_search(key).is_err());
        self
    }

    /// 1 for the same words, 0 for none in common.
    pub fn likeness(&self, other: &Self) -> f32 {
        self.share_in(other).min(other.share_in(self))
    }
}

pub(super) fn key(word: &str) -> u64 {
    let mut hasher = FxHasher::default();
    word.bytes().for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
    hasher.finish()
}
