//! Asking the user's model about a run, once. [`Project::analyse`] shows the answer from then on, and dropping a future
//! cancels its request.

use anyhow::{Result, ensure};
use trajlint_analysis::Analysis;
use trajlint_llm::{Inspector, Investigation, Method, Model, Progress, Question, Reply, Scope};
use trajlint_model::{Outcome, Run, Trace};

use crate::Project;
use crate::answers::{self, replies};

impl Project {
    /// Asks why the steps in `scope` failed. Sends nothing if the stored answer is this model's, by this method; the
    /// default method is content with any other's.
    pub async fn investigate(
        &self,
        offline: &Analysis,
        scope: &Scope,
        model: &Model,
        method: &Method,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<()> {
        let run = offline.run();
        ensure!(run.verdict.outcome != Outcome::Passed, "the run passed, so there is nothing to investigate");
        ensure!(!run.steps.is_empty(), "the run has no steps to investigate");
        let (asked, judged) = (identity(model), judgement(run));
        let question = format!("{asked} {method:?} {judged}");
        if let Some(stored) = answers::find(run, scope) {
            let is_by_any_method = stored.question.starts_with(&asked) && stored.question.ends_with(&judged);
            let is_the_same = if *method == Method::default() { is_by_any_method } else { stored.question == question };
            if is_the_same && stored.answer.diagnosis(offline, scope).is_ok() {
                return Ok(());
            }
        }
        let answer = self.investigation(offline, scope, method).run(model, progress).await?;
        answers::store(run, scope, question, answer)
    }

    /// Asks about one step of any run. Sends nothing if this model has replied to that already.
    pub async fn ask_about(
        &self,
        offline: &Analysis,
        question: &Question,
        model: &Model,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Reply> {
        let run = offline.run();
        question.check(run).map_err(anyhow::Error::msg)?;
        let shown = Scope::around(offline, question.step).steps.end;
        let circumstances = format!("{} {} {shown}", identity(model), judgement(run));
        if let Some(stored) = replies::find(run, question)
            && stored.circumstances == circumstances
            && stored.reply.comment(offline).is_ok()
        {
            return Ok(stored.reply);
        }
        let reply = question.ask(offline, model, progress).await?;
        replies::store(run, replies::Entry { circumstances, reply: reply.clone() })?;
        Ok(reply)
    }

    /// With this project's similar cases, and no other's.
    pub fn investigation<'a>(&self, offline: &'a Analysis, scope: &Scope, method: &'a Method) -> Investigation<'a> {
        let inspector = Inspector::new(offline).within(scope.clone());
        Investigation::through(inspector, method).with_precedents(self.cases().precedents(offline))
    }

    /// What a model starts from: no earlier answer colours it.
    pub fn analyse_offline(&self, trace: &Trace, index: usize) -> Analysis {
        Analysis::new(trace, index, &self.settings)
    }
}

fn identity(model: &Model) -> String {
    blake3::hash(model.identity().as_bytes()).to_string()
}

fn judgement(run: &Run) -> String {
    format!("{} {}", run.verdict.outcome.name(), answers::verdict_hash(&run.verdict))
}
