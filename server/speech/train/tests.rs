//! The committed weights are those of the committed data, and reach the figures in this crate's README.

use crate::figures::{Tally, held_out};
use crate::labels::Speaker;
use crate::models::{Weights, digest};
use crate::written::LANGUAGES;

#[test]
fn the_weights_are_not_stale() {
    let committed = std::fs::read_to_string(crate::folder().join("weights/digest.txt")).unwrap();
    assert_eq!(committed, digest().unwrap(), "run `cargo run -p trajlint-speech --example train`");
}

/// `recalls` are in the order of `LANGUAGES`. Precision is over all of them, since each has few mistakes.
fn reaches(speaker: Speaker, precision: usize, recalls: [usize; 6]) {
    let weights = Weights::read().unwrap();
    let mut total = Tally::default();
    for (language, recall) in LANGUAGES.into_iter().zip(recalls) {
        let tally = held_out(&weights, language, speaker).unwrap();
        assert!(tally.recall() >= recall, "{language}: {tally}; missed {:#?}", tally.missed);
        total.right += tally.right;
        total.wrong.extend(tally.wrong);
    }
    assert!(total.precision() >= precision, "{:#?}", total.wrong);
}

#[test]
fn acts_are_found_in_held_out_sentences() {
    reaches(Speaker::Agent, 94, [74, 64, 64, 88, 82, 70]);
}

#[test]
fn directives_are_found_in_held_out_sentences() {
    reaches(Speaker::User, 95, [95, 88, 88, 88, 66, 66]);
}

#[test]
fn corrections_are_found_in_held_out_prompts() {
    reaches(Speaker::Prompt, 88, [86, 66, 66, 66, 83, 66]);
}
