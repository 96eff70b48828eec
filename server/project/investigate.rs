//! Asking the user's model about a run, once.

use anyhow::{Result, ensure};
use trajlint_analysis::Analysis;
use trajlint_llm::{Investigation, Method, Model, Progress, Scope};
use trajlint_model::{Outcome, Trace};

use crate::{Project, answers};

impl Project {
    /// Investigates the run at `index` with the model in the user's settings; [`Project::analyse`] shows the answer
    /// from then on. `key` takes the place of the one in the environment. Dropping the future cancels it.
    ///
    /// With no model set up, the error is [`trajlint_llm::Error::NotSetUp`], whose message says what to do.
    pub async fn investigate(
        &self,
        trace: &Trace,
        index: usize,
        key: Option<String>,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<()> {
        let model = Model::new(&self.config.model, key)?;
        self.investigate_with(&self.analyse_offline(trace, index), &model, &Method::default(), progress).await
    }

    /// Sends nothing if the stored answer is this model's, by this method.
    pub async fn investigate_with(
        &self,
        offline: &Analysis,
        model: &Model,
        method: &Method,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<()> {
        let (run, scope) = (offline.run(), Scope::of(offline));
        ensure!(run.verdict.outcome != Outcome::Passed, "the run passed, so there is nothing to investigate");
        ensure!(!run.steps.is_empty(), "the run has no steps to investigate");
        let question = format!(
            "{} {method:?} {} {}",
            blake3::hash(model.identity().as_bytes()),
            run.verdict.outcome.name(),
            answers::verdict_hash(&run.verdict)
        );
        let stored = answers::find(run, &scope);
        if stored.is_some_and(|entry| entry.question == question && entry.answer.diagnosis(offline, &scope).is_ok()) {
            return Ok(());
        }
        let answer = self.investigation(offline, method).run(model, progress).await?;
        answers::store(run, &scope, question, answer)
    }

    /// With this project's similar cases, and no other's.
    pub fn investigation<'a>(&self, offline: &'a Analysis, method: &'a Method) -> Investigation<'a> {
        Investigation::new(offline, method).with_precedents(self.cases().precedents(offline))
    }

    /// What a model starts from: no earlier answer colours it.
    pub fn analyse_offline(&self, trace: &Trace, index: usize) -> Analysis {
        Analysis::new(trace, index, &self.settings)
    }
}

#[cfg(test)]
mod tests {
    /// The language server spawns it.
    fn _the_future_is_send(project: &crate::Project, trace: &trajlint_model::Trace) -> impl Send {
        async move { project.investigate(trace, 0, None, &|_| {}).await }
    }
}
