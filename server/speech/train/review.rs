//! Lists what the models find in the corpus, a row for each sentence, with the place that would label it.

use trajlint_speech::acts::ActModel;
use trajlint_speech::corrections::{self, CorrectionModel};
use trajlint_speech::directives::DirectiveModel;
use trajlint_speech::features::Features;
use trajlint_speech::sentences;

use crate::corpus::{Corpus, Passage};
use crate::labels::Speaker;
use crate::models::{Weights, prose};

/// Near misses are listed too: they teach most.
const LOWEST_SCORE: f32 = -1.5;

pub fn print(corpus: &Corpus, weights: &Weights) {
    let mut features = Features::default();
    for message in &corpus.agent_messages {
        for sentence in prose(&message.text) {
            features.read(sentence);
            row(Speaker::Agent, message, sentence, &ActModel::new(&weights.acts).scores(&features));
        }
    }
    for prompt in corpus.of(Speaker::Prompt) {
        for clause in prose(&prompt.text).flat_map(sentences::clauses) {
            features.read(clause);
            let scores = DirectiveModel::new(&weights.directives).scores(&features);
            row(Speaker::User, prompt, clause, &scores);
        }
        if let Some((range, score)) = corrections::strongest(&CorrectionModel::new(&weights.corrections), &prompt.text)
        {
            row(Speaker::Prompt, prompt, &prompt.text[range], &[score]);
        }
    }
}

/// `part` is a slice of the message's text.
fn row(speaker: Speaker, message: &Passage, part: &str, scores: &[f32]) {
    let named = speaker.labels().iter().zip(scores).filter(|(_, score)| **score > LOWEST_SCORE);
    let found: Vec<_> = named.map(|(label, score)| format!("{label}={score:.1}")).collect();
    let start = part.as_ptr().addr() - message.text.as_ptr().addr();
    let place = format!("{} {}:{start}-{}", message.log, message.line, start + part.len());
    println!("{speaker:?}\t{place}\t{}\t{}", found.join(" "), part.replace(['\n', '\r', '\t'], " "));
}
