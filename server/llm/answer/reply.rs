//! A question about one step, and a model's reply to it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use trajlint_analysis::Analysis;
use trajlint_model::{Comment, Proposal, ProposedEdit, StepId, one_line};

use super::{edits, evidence, step_id};

const MOST_QUOTES: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub step: StepId,
    /// The user's own words. Without them it is what happened there, and why.
    pub text: Option<String>,
}

/// Like an [`super::Answer`], it holds no position in a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    pub model: String,
    pub question: Question,
    words: Words,
    edits: Vec<ProposedEdit>,
}

// `prompts/reply.md` explains the fields.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Words {
    quotes: Vec<Quote>,
    answer: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
struct Quote {
    step: usize,
    quote: String,
}

impl Question {
    /// Blank words are none.
    pub fn new(step: StepId, text: Option<&str>) -> Self {
        Self { step, text: text.map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned) }
    }
}

impl Reply {
    pub(crate) fn new(model: &str, question: &Question, words: Words, edits: Vec<ProposedEdit>) -> Self {
        Self { model: model.to_owned(), question: question.clone(), words, edits }
    }

    /// Fails with a complaint for the model when a step does not exist or a quote does not occur.
    pub fn comment(&self, analysis: &Analysis) -> Result<Comment, String> {
        let steps = analysis.run().steps.len();
        if self.words.answer.trim().is_empty() || self.words.quotes.is_empty() {
            return Err("give an answer, and at least one quote that it rests on".to_owned());
        }
        let mut quotes = Vec::new();
        for Quote { step, quote } in self.words.quotes.iter().take(MOST_QUOTES) {
            quotes.extend(evidence(analysis, step_id(*step, steps)?, quote)?);
        }
        Ok(Comment {
            model: one_line(&self.model, 60),
            step: step_id(self.question.step.number(), steps)?,
            question: self.question.text.as_deref().map(|text| one_line(text, 300)),
            answer: one_line(&self.words.answer, 1500),
            evidence: quotes,
        })
    }

    pub fn proposal(&self) -> Option<Proposal> {
        edits::proposal(&self.model, self.question.step, &self.edits)
    }
}
