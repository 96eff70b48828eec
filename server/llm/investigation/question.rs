//! Asking about one step, which need not have gone wrong.

use trajlint_analysis::Analysis;
use trajlint_model::Run;

use super::direct::Turn;
use super::{Asker, Investigation, Method, Progress};
use crate::answer::{Words, step_id};
use crate::{Error, Inspector, Model, ModelConfig, Question, Reply};

/// In characters. A longer question would crowd out the run.
const LONGEST: usize = 2000;

impl Question {
    /// Says what is wrong, if it cannot be asked of `run`.
    pub fn check(&self, run: &Run) -> Result<(), String> {
        if self.text.as_ref().is_some_and(|text| text.chars().count() > LONGEST) {
            return Err(format!("a question can have up to {LONGEST} characters"));
        }
        step_id(self.step.number(), run.steps.len()).map(drop)
    }

    /// `analysis` is the offline one, of a run that passes [`Self::check`].
    pub async fn ask(
        &self,
        analysis: &Analysis,
        model: &Model,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Reply, Error> {
        let check = |words, edits| {
            let reply = Reply::new(model.name(), self, words, edits);
            let comment = reply.comment(analysis)?;
            Ok((reply, comment.answer, comment.evidence.iter().filter_map(|evidence| evidence.step).collect()))
        };
        let method = Method::default();
        let investigation = Investigation::through(Inspector::new(analysis).at(self.step), &method);
        investigation.ask_directly(Asker { model, progress }, &self.wording(&investigation.inspector), check).await
    }

    /// The text that [`Self::ask`] sends.
    pub fn preview(&self, analysis: &Analysis, config: &ModelConfig) -> String {
        let method = Method::default();
        let investigation = Investigation::through(Inspector::new(analysis).at(self.step), &method);
        let budget = investigation.budget(crate::client::room_in(config.context_tokens));
        let wording = self.wording(&investigation.inspector);
        investigation.direct_prompt::<Words>(&budget, &wording, None).preview::<Turn<Words>>()
    }

    fn wording(&self, inspector: &Inspector) -> String {
        // The user may have pasted one of the run's secrets.
        let asked = inspector.remark(self.text.as_deref().unwrap_or(include_str!("../prompts/step.md")).trim());
        format!(
            "The user is looking at step {}, and asks: {asked}\n\n{}",
            self.step,
            include_str!("../prompts/reply.md")
        )
    }
}
