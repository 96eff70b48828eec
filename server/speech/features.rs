//! A sentence's features: hashes of its words, of their first and last letters, and of words that stand near each other.

use crate::cues;
use crate::tokens::{self, Token, mix};

/// The feature that every sentence has.
pub const BIAS: u32 = 0x5bd1_e995;

/// Only so much of a sentence is read.
const MOST_BYTES: usize = 1000;

/// A feature's family is kept in the two bits above its tag, so that the trainer can measure what each adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Word,
    Pair,
    Letters,
    Near,
}

impl Family {
    pub fn holds(self, feature: u32) -> bool {
        (feature >> 16) & 3 == self as u32
    }

    fn feature(self, first: u64, second: u64) -> u32 {
        let hash = (mix(first.rotate_left(23), second) >> 32) as u32;
        hash & !(3 << 16) | (self as u32) << 16
    }
}

/// Reused from one sentence to the next.
#[derive(Clone, Debug, Default)]
pub struct Features {
    hashes: Vec<u32>,
    tokens: usize,
}

impl Features {
    pub fn read(&mut self, sentence: &str) {
        self.hashes.clear();
        self.hashes.reserve(2 * sentence.len().min(MOST_BYTES));
        self.tokens = 0;
        let mut before = [Token::START; 3];
        tokens::each(&sentence[..sentence.floor_char_boundary(MOST_BYTES)], |token| {
            self.add(token, &before);
            before = [token, before[0], before[1]];
        });
        self.hashes.push(Family::Pair.feature(before[0].word, Token::START.word));
    }

    fn add(&mut self, token: Token, before: &[Token; 3]) {
        self.tokens += 1;
        self.hashes.extend([
            Family::Word.feature(1, token.word),
            Family::Pair.feature(before[0].word, token.word),
            Family::Near.feature(before[1].start, token.start),
            Family::Near.feature(before[2].start, token.start),
        ]);
        if token.start != token.word {
            self.hashes.extend([Family::Letters.feature(1, token.start), Family::Letters.feature(2, token.end)]);
        } else {
            // A short word, or a character of a script without spaces, says little until it is one of three.
            self.hashes.push(Family::Letters.feature(mix(before[1].start.rotate_left(7), before[0].start), token.word));
        }
    }

    /// Adds something that is known of the sentence apart from its words. It weighs the same whatever the length.
    pub fn add_trait(&mut self, name: &str) {
        let feature = Family::Word.feature(2, name.bytes().map(u64::from).fold(0, mix));
        self.hashes.extend(std::iter::repeat_n(feature, (self.tokens + 2).isqrt()));
    }

    /// Adds the groups of the sentence's words, each alone and with the group before it.
    pub(crate) fn add_cues(&mut self, sentence: &str) {
        let mut before = "start";
        for group in cues::groups(&sentence[..sentence.floor_char_boundary(MOST_BYTES)]) {
            let alone = Family::Word.feature(3, group.bytes().map(u64::from).fold(0, mix));
            let pair = Family::Word.feature(3, before.bytes().chain(group.bytes()).map(u64::from).fold(0, mix));
            // Twice, so that training credits the group before it credits the word.
            self.hashes.extend([alone, alone, pair]);
            before = group;
        }
    }

    pub fn hashes(&self) -> &[u32] {
        &self.hashes
    }

    /// What each feature counts for. Without it, a long sentence would add up to certainty by chance.
    pub fn scale(&self) -> f32 {
        1.0 / (self.tokens as f32 + 2.0).sqrt()
    }
}
