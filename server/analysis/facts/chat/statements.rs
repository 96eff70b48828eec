//! What an agent states as fact without anything in the chat having shown it.

use rustc_hash::FxHashSet;

use super::figures::figures;
use super::vocabulary::key;
use crate::phrases::{Phrases, words};

#[derive(Clone, Debug)]
pub struct Statement {
    /// The sentence with the most new values.
    pub sentence: String,
    /// The first of those values.
    pub value: String,
    /// How many new names and numbers the whole message states.
    pub values: usize,
    /// How many of those are numbers.
    pub numbers: usize,
}

/// Every word that the chat has shown so far.
#[derive(Default)]
pub struct Known(FxHashSet<u64>);

impl Known {
    pub fn learn(&mut self, text: &str) {
        self.0.extend(words(text).map(key));
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.contains(&key(word))
    }

    pub fn news_in(&self, text: &str) -> Option<Statement> {
        static NO_FACT: Phrases = Phrases::new(&[
            "will", "i'll", "we'll", "let's", "let me", "please", "need", "should", "can", "could", "would", "if",
            "step", "http", "https",
        ]);
        let lines = outside_code(text).flat_map(str::lines).filter(|line| !line.starts_with('#'));
        let sentences = lines.map(without_bullet).flat_map(|line| line.split_inclusive(". "));
        let (mut seen, mut numbers, mut best) = (FxHashSet::default(), 0, (0, ""));
        for sentence in sentences.filter(|sentence| !NO_FACT.occur_in(sentence)) {
            let before = seen.len();
            for value in values(sentence).filter(|value| !self.has(value)) {
                numbers += usize::from(seen.insert(key(value)) && is_number(value));
            }
            if seen.len() - before > best.0 {
                best = (seen.len() - before, sentence.trim());
            }
        }
        let value = self.first_new_value(best.1)?.to_owned();
        Some(Statement { sentence: best.1.to_owned(), value, values: seen.len(), numbers })
    }

    /// A whole number with its separators, or else a name.
    fn first_new_value<'a>(&self, sentence: &'a str) -> Option<&'a str> {
        let mut numbers = figures(sentence).filter(|figure| figure.is_telling()).map(|figure| &sentence[figure.range]);
        let number = numbers.find(|number| !words(number).all(|digits| self.has(digits)));
        number.or_else(|| values(sentence).find(|value| !self.has(value)))
    }
}

fn without_bullet(line: &str) -> &str {
    let line = line.trim_start_matches([' ', '-', '*']);
    line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ").unwrap_or(line)
}

/// Numbers, and words that have a capital although they open no sentence or label.
fn values(sentence: &str) -> impl Iterator<Item = &str> {
    let pieces = sentence.split(' ');
    std::iter::once("").chain(pieces.clone()).zip(pieces).flat_map(|(before, piece)| {
        let is_inside = before.ends_with(|c: char| c.is_alphanumeric() || c == ',');
        words(piece).filter(move |word| {
            is_number(word) && word.len() >= 2 || is_inside && word.len() >= 4 && word.starts_with(char::is_uppercase)
        })
    })
}

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

/// The parts of a message that are not in code blocks.
pub fn outside_code(text: &str) -> impl Iterator<Item = &str> {
    text.split("```").step_by(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_new_values_in_statements_of_fact_count() {
        let mut known = Known::default();
        known.learn("How high is the tower in Lyon?");
        let text = "I will look at 300 pages.\n1. The tower in Lyon is 86 metres, says Dupont.\n```python\nx = 55\n```";
        let statement = known.news_in(text).unwrap();
        assert_eq!((statement.values, statement.numbers), (2, 1));
        assert_eq!(statement.sentence, "The tower in Lyon is 86 metres, says Dupont.");
        assert_eq!(statement.value, "86");
    }
}
