//! The default: one request with the facts and the steps, and a second only if the model asks to see more.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use trajlint_model::{ProposedEdit, StepId};

use super::reading::{Lookup, MOST_LOOKUPS};
use super::{Asker, Budget, Investigation, Stage};
use crate::tokens::estimate;
use crate::{Answer, Error, Prompt, Report};

/// No request is larger.
pub const MOST_TOKENS: usize = 30_000;
/// With fewer tokens for the run, nothing of it would be left to show.
const LEAST_SHOWN: usize = 500;

#[derive(Deserialize, JsonSchema)]
pub struct Turn<T> {
    #[serde(flatten)]
    answer: T,
    #[serde(default)]
    edits: Vec<ProposedEdit>,
    #[serde(default)]
    look: Vec<Lookup>,
}

/// What the first request led to.
pub struct FirstLook {
    notes: String,
    steps: Vec<StepId>,
    lookups: Vec<Lookup>,
}

impl Investigation<'_> {
    pub(super) async fn diagnose_directly(&self, asker: Asker<'_>) -> Result<Answer, Error> {
        let check = |report: Report, edits| {
            let answer = Answer::new(asker.model.name(), report).with_edits(edits);
            let diagnosis = answer.diagnosis(self.inspector.analysis, &self.inspector.scope)?;
            Ok((answer, diagnosis.explanation.cause, Vec::from_iter(diagnosis.candidates.first().map(|it| it.step))))
        };
        self.ask_directly(asker, &why_it_failed(), check).await
    }

    /// `check` gives the answer, what to remind the model of, and the steps that it rests on.
    pub(super) async fn ask_directly<T: DeserializeOwned + JsonSchema, U>(
        &self,
        asker: Asker<'_>,
        question: &str,
        check: impl Fn(T, Vec<ProposedEdit>) -> Result<(U, String, Vec<StepId>), String>,
    ) -> Result<U, Error> {
        let check = |turn: Turn<T>| {
            let (answer, notes, steps) = check(turn.answer, turn.edits)?;
            Ok((answer, FirstLook { notes, steps, lookups: turn.look }))
        };
        let prompt = |budget: &Budget| self.direct_prompt::<T>(budget, question, None);
        let (answer, first) = self.ask(asker, Stage::Reading, prompt, &check).await?;
        if first.lookups.is_empty() {
            return Ok(answer);
        }
        let prompt = |budget: &Budget| self.direct_prompt::<T>(budget, question, Some(&first));
        match self.ask(asker, Stage::Lookups, prompt, &check).await {
            Ok((better, _)) => Ok(better),
            // The first answer has been paid for, and has passed its checks.
            Err(error) => {
                (asker.progress)(super::Progress::Warning(format!("going on without the lookups: {error}")));
                Ok(answer)
            }
        }
    }

    pub(super) fn direct_prompt<T: JsonSchema>(
        &self,
        budget: &Budget,
        question: &str,
        first: Option<&FirstLook>,
    ) -> Prompt {
        let inspector = &self.inspector;
        // A second try adds the rejected answer and the complaint.
        let limit = budget.room().min(MOST_TOKENS) / 100 * 98;
        let size = |prompt: &Prompt| estimate(&prompt.preview::<Turn<T>>());
        let look = if first.is_some() { "Leave `look` empty." } else { include_str!("../prompts/look.md") };
        let question = format!("{}\n{}{look}", question.trim_end(), include_str!("../prompts/edits.md"));
        let mut free = limit.saturating_sub(size(&self.prompt(&[&question]))).max(LEAST_SHOWN);
        let mut in_full = first.map(|first| first.steps.clone()).unwrap_or_default();
        in_full.extend(inspector.candidates());
        // Shares are in bytes, and some scripts take more tokens for them than English does.
        loop {
            let dossier = inspector.dossier(free);
            let leads = inspector.unproven_leads(free / 25) + &inspector.precedents(&self.precedents, free / 60);
            let found = first.map(|first| self.found(first, free / 3)).unwrap_or_default();
            let left = free.saturating_sub(estimate(&dossier) + estimate(&leads) + estimate(&found));
            let trace = inspector.fold_around(&in_full, left);
            let prompt = self.prompt(&[&dossier, &trace, &leads, &found, &question]);
            let excess = size(&prompt).saturating_sub(limit);
            if excess == 0 || free == LEAST_SHOWN {
                return prompt;
            }
            free = free.saturating_sub(excess.max(free / 50).max(20)).max(LEAST_SHOWN);
        }
    }

    fn found(&self, first: &FirstLook, budget: usize) -> String {
        let lookups = &first.lookups[..first.lookups.len().min(MOST_LOOKUPS)];
        let results: Vec<_> = lookups.iter().map(|lookup| self.look_up(lookup, budget / lookups.len())).collect();
        let notes = self.inspector.notes(&first.notes, budget / 20);
        format!("Your answer so far:\n{notes}You asked to see:\n{}", results.join("\n"))
    }
}

pub(super) fn why_it_failed() -> String {
    format!("{}{}", include_str!("../prompts/why.md"), Report::GUIDE)
}
