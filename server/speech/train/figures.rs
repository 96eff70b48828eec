//! Measures the models on sentences and projects that they did not learn from.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;
use trajlint_speech::acts::ActModel;
use trajlint_speech::corrections::{self, CorrectionModel, THRESHOLD};
use trajlint_speech::directives::{DirectiveModel, directives_with};
use trajlint_speech::features::Family;
use trajlint_speech::{Act, Speech};

use crate::corpus::Passage;
use crate::labels::Speaker;
use crate::models::{Data, Weights};
use crate::written;

#[derive(Default)]
pub struct Tally {
    pub right: usize,
    pub wrong: Vec<String>,
    pub missed: Vec<String>,
}

impl Tally {
    pub fn precision(&self) -> usize {
        100 * self.right / (self.right + self.wrong.len()).max(1)
    }

    pub fn recall(&self) -> usize {
        100 * self.right / (self.right + self.missed.len()).max(1)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}% right, {}% of {} found", self.precision(), self.recall(), self.right + self.missed.len())
    }
}

/// Goes through the functions that the product calls, with their splitting and thresholds.
pub fn held_out(weights: &Weights, language: &str, speaker: Speaker) -> Result<Tally> {
    let mut tally = Tally::default();
    for line in written::read(&format!("held-out/{language}.txt"))?.iter().filter(|line| line.speaker == speaker) {
        for text in &line.sentences {
            let outputs = speaker.labels().iter().zip(speaker.targets(&line.labels));
            for ((label, target), found) in outputs.zip(find(weights, line, text)) {
                match (target, found) {
                    (Some(true), Some(true)) => tally.right += 1,
                    (Some(true), None) => tally.missed.push(format!("{label}: {text}")),
                    (Some(true), Some(false)) | (Some(false), Some(_)) => tally.wrong.push(format!("{label}: {text}")),
                    _ => {}
                }
            }
        }
    }
    Ok(tally)
}

/// For each act, topic or correction: `None` if it is not found, and `Some(false)` if it is found in the wrong mood.
fn find(weights: &Weights, line: &written::Line, text: &str) -> Vec<Option<bool>> {
    match line.speaker {
        Speaker::Agent => {
            let speech = Speech::read_with(&ActModel::new(&weights.acts), text);
            Act::ALL.map(|act| speech.that(act).next().map(|_| true)).into()
        }
        Speaker::User => {
            let forbids = line.labels.iter().any(|label| label == "forbids");
            let directives = directives_with(&DirectiveModel::new(&weights.directives), text);
            let of_topic = |topic| directives.iter().find(|directive| directive.topic == topic);
            trajlint_speech::Topic::ALL.map(|topic| Some(of_topic(topic)?.forbids == forbids)).into()
        }
        Speaker::Prompt => vec![(score(&weights.corrections, text) > THRESHOLD).then_some(true)],
    }
}

fn score(weights: &[u8], prompt: &str) -> f32 {
    corrections::strongest(&CorrectionModel::new(weights), prompt).map_or(f32::MIN, |(_, score)| score)
}

/// Scores each real prompt with a model that saw none of its project.
pub fn leave_projects_out<'a>(data: &'a Data, families: &[Family]) -> Vec<(&'a Passage, f32)> {
    let prompts = data.real_prompts();
    let projects: BTreeSet<_> = prompts.iter().map(|prompt| prompt.project()).collect();
    let mut scored = Vec::new();
    for project in projects {
        let weights = data.corrections(families, Some(project));
        let own = prompts.iter().filter(|prompt| prompt.project() == project);
        scored.extend(own.map(|prompt| (*prompt, score(&weights, &prompt.text))));
    }
    scored
}

pub fn print_thresholds(scored: &[(&Passage, f32)]) {
    let (others, corrections): (Vec<_>, Vec<_>) = scored.iter().partition(|(prompt, _)| prompt.labels.is_empty());
    for threshold in [-0.5, -0.25, 0.0, 0.25, 0.5].map(|shift| THRESHOLD + shift) {
        let share = |prompts: &[(&Passage, f32)]| {
            format!("{}/{}", prompts.iter().filter(|(_, score)| *score > threshold).count(), prompts.len())
        };
        println!("above {threshold:+.2}: {} corrections, {} other prompts", share(&corrections), share(&others));
    }
    let outscored = |score: f32| others.iter().filter(|(_, other)| score > *other).count();
    let in_order: usize = corrections.iter().map(|(_, score)| outscored(*score)).sum();
    println!("area under the ROC curve: {:.3}", in_order as f64 / (corrections.len() * others.len()) as f64);
}
