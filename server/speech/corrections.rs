//! Whether a user's prompt says that the agent's earlier work is wrong. A prompt scores as its strongest sentence.

use std::ops::Range;

use crate::features::Features;
use crate::model::Model;
use crate::sentences::{self, Kind};

/// The log-odds from which a prompt counts, chosen on projects that were left out of training.
pub const THRESHOLD: f32 = 0.5;

/// A complaint comes early. Further on, a long prompt is a plan or a document, which names faults of all kinds.
const MOST_SENTENCES: usize = 12;
const MOST_PASTED_LINES: usize = 40;

pub type CorrectionModel<'a> = Model<'a, 1>;

static BUILT_IN: CorrectionModel = Model::new(include_bytes!("weights/corrections.bin"));

/// The sentence in which a user's prompt says that the agent's earlier work is wrong.
pub fn correction(prompt: &str) -> Option<Range<usize>> {
    let (sentence, score) = strongest(&BUILT_IN, prompt)?;
    (score > THRESHOLD).then_some(sentence)
}

/// The sentence that is most like a correction, with its log-odds.
pub fn strongest(model: &CorrectionModel, prompt: &str) -> Option<(Range<usize>, f32)> {
    let scored = candidates(prompt).into_iter().map(|(range, features)| (range, model.scores(&features)[0]));
    scored.max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The sentences and pasted lines that could be the correction. Their features include where they stand.
pub fn candidates(prompt: &str) -> Vec<(Range<usize>, Features)> {
    let mut found = Vec::new();
    let (mut spoken, mut pasted) = (0, 0);
    for sentence in sentences::split(prompt) {
        let (count, most, trait_name) = match sentence.kind {
            Kind::Prose if spoken < 2 => (&mut spoken, MOST_SENTENCES, None),
            Kind::Prose if spoken < 5 => (&mut spoken, MOST_SENTENCES, Some("middle")),
            Kind::Prose => (&mut spoken, MOST_SENTENCES, Some("late")),
            Kind::Pasted => (&mut pasted, MOST_PASTED_LINES, Some("pasted")),
        };
        if *count == most {
            continue;
        }
        *count += 1;
        let mut features = Features::default();
        let text = &prompt[sentence.range.clone()];
        features.read(text);
        features.add_cues(text);
        if let Some(name) = trait_name {
            features.add_trait(name);
        }
        found.push((sentence.range, features));
    }
    found
}
