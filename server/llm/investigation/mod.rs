//! Asking about a run. By default that is one request (`direct`).
//!
//! The deep pipeline is a prior, a reading of the folded trace, a second candidate from the run's structure, and a
//! report that cross-examines the two when they differ.
//!
//! Each request stands alone and carries only the notes of the earlier ones, so the trace is paid for once.

mod budget;
mod conclusion;
mod direct;
mod method;
mod probe;
mod question;
mod reading;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use trajlint_analysis::Analysis;
use trajlint_model::StepId;

use crate::answer::{self, step_id};
use crate::{Answer, Error, Inspector, Model, ModelConfig, Prompt, Report, tokens};
use budget::{Budget, Share};
pub use direct::MOST_TOKENS;
use direct::Turn;
pub use method::{Method, Progress, Stage};

pub struct Investigation<'a> {
    inspector: Inspector<'a>,
    method: &'a Method,
    /// The tokens in one full read of the run.
    size: usize,
    is_team: bool,
    /// Similar cases that people have confirmed, one on each line.
    precedents: String,
}

/// One reading's choice.
#[derive(Clone)]
struct Suspect {
    step: StepId,
    evidence: String,
    related: Vec<StepId>,
    /// It is the offline diagnosis, and no reading.
    is_lead: bool,
}

/// The model, and who is told how it is going.
#[derive(Clone, Copy)]
struct Asker<'a> {
    model: &'a Model,
    progress: &'a (dyn Fn(Progress) + Sync),
}

impl<'a> Investigation<'a> {
    /// `analysis` is the offline one, of a run with at least one step.
    pub fn new(analysis: &'a Analysis, method: &'a Method) -> Self {
        Self::through(Inspector::new(analysis), method)
    }

    /// Of the failure or the step that `inspector` is turned to.
    pub fn through(inspector: Inspector<'a>, method: &'a Method) -> Self {
        let is_team = crate::view::is_team(inspector.analysis.run());
        Self { size: tokens::estimate(&inspector.whole()), inspector, method, is_team, precedents: String::new() }
    }

    /// Shows them beside the offline leads.
    pub fn with_precedents(self, precedents: String) -> Self {
        Self { precedents, ..self }
    }

    pub fn full_read_tokens(&self) -> usize {
        self.size
    }

    pub async fn run(&self, model: &Model, progress: &(dyn Fn(Progress) + Sync)) -> Result<Answer, Error> {
        let asker = Asker { model, progress };
        if self.method.single_prompt {
            return self.conclude(asker, &[]).await;
        }
        if !self.method.deep {
            return self.diagnose_directly(asker).await;
        }
        let hypothesis = match self.wants_prior() {
            true => asker.optional(Stage::Prior, self.prior(asker).await)?,
            false => None,
        };
        let mut suspects = vec![self.read(asker, hypothesis.as_deref()).await?];
        if self.method.has(Stage::Probe) {
            suspects.extend(asker.optional(Stage::Probe, self.probe(asker).await)?);
        }
        self.conclude(asker, &suspects).await
    }

    /// The text of each request that does not wait for an answer.
    pub fn preview(&self, config: &ModelConfig) -> Vec<(Stage, String)> {
        let budget = self.budget(crate::client::room_in(config.context_tokens));
        if self.method.single_prompt {
            return vec![(Stage::Report, self.conclusion_prompt(&budget, &[]).preview::<Report>())];
        }
        if !self.method.deep {
            let prompt = self.direct_prompt::<Report>(&budget, &direct::why_it_failed(), None);
            return vec![(Stage::Reading, prompt.preview::<Turn<Report>>())];
        }
        let hypothesis = self.wants_prior().then_some("(the answer to the request above)");
        let prior = hypothesis.map(|_| (Stage::Prior, self.prior_prompt(&budget).preview::<reading::Prior>()));
        let reading = (Stage::Reading, self.reading_prompt(&budget, hypothesis).preview::<reading::Reading>());
        let probe = self.method.has(Stage::Probe).then(|| {
            (Stage::Probe, self.probe_prompt(&budget, self.inspector.scope.steps.clone()).preview::<probe::Turn>())
        });
        prior.into_iter().chain([reading]).chain(probe).collect()
    }

    fn wants_prior(&self) -> bool {
        self.method.has(Stage::Prior) && self.inspector.has_test_results()
    }

    fn budget(&self, room: usize) -> Budget {
        Budget::new(self.size, self.is_team, room, self.method.has(Stage::Folding) && !self.method.single_prompt)
    }

    /// The material in `sections`, then the question.
    fn prompt(&self, sections: &[&str]) -> Prompt {
        let advice = if self.is_team { include_str!("../prompts/team.md") } else { include_str!("../prompts/solo.md") };
        // A step that is asked about need not have gone wrong.
        let (role, advice) = match self.inspector.focus {
            Some(_) => (include_str!("../prompts/explainer.md"), ""),
            None => (include_str!("../prompts/investigator.md"), advice),
        };
        let sections = sections.iter().map(|section| section.trim_end()).filter(|section| !section.is_empty());
        Prompt {
            system: format!("{role}\n{}\n{advice}", include_str!("../prompts/system.md")).trim_end().to_owned(),
            user: sections.collect::<Vec<_>>().join("\n\n"),
        }
    }

    /// Asks, with a smaller prompt each time that the model's window turns out to be smaller.
    async fn ask<T: DeserializeOwned + JsonSchema, U>(
        &self,
        Asker { model, progress }: Asker<'_>,
        stage: Stage,
        prompt: impl Fn(&Budget) -> Prompt,
        check: impl Fn(T) -> Result<U, String>,
    ) -> Result<U, Error> {
        progress(Progress::Stage(stage));
        let mut current = prompt(&self.budget(model.room()));
        loop {
            let answer = model.ask(&current, &check).await;
            let Err(error @ Error::Overflow(_)) = &answer else { return answer };
            let smaller = prompt(&self.budget(model.room()));
            if smaller.user.len() > current.user.len() / 10 * 9 {
                return answer;
            }
            progress(Progress::Warning(format!("{error}; folding it further")));
            current = smaller;
        }
    }

    fn suspect(&self, step: usize, quote: &str, evidence: String, related: &[usize]) -> Result<Suspect, String> {
        let id = |number: usize| step_id(number, self.inspector.scope.steps.end);
        let step = id(step)?;
        answer::evidence(self.inspector.analysis, step, quote)?;
        let related = related.iter().map(|&number| id(number)).collect::<Result<_, _>>()?;
        Ok(Suspect { step, evidence, related, is_lead: false })
    }
}

impl Asker<'_> {
    /// The investigation can do without this stage's answer, though not without the model.
    fn optional<T>(self, stage: Stage, answer: Result<T, Error>) -> Result<Option<T>, Error> {
        match answer {
            Err(error @ (Error::Invalid(_) | Error::CutOff)) => {
                (self.progress)(Progress::Warning(format!("going on without the {}: {error}", stage.name())));
                Ok(None)
            }
            answer => answer.map(Some),
        }
    }
}
