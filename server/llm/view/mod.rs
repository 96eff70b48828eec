//! A run as text for a model: redacted, folded to a budget, and fenced so that it cannot pose as instructions.
//! The investigator and the MCP server look through the same [`Inspector`].

mod brief;
mod diff;
mod dossier;
pub(crate) mod fence;
mod fold;
mod leads;
mod lookups;
pub(crate) mod parts;
mod render;
mod saliency;
mod scope;

use std::sync::Arc;

use trajlint_analysis::Analysis;
use trajlint_analysis::secrets::Redactor;
use trajlint_model::{Diagnosis, Run, StepId};

use parts::Part;
pub(crate) use saliency::is_team;
pub use scope::Scope;

pub struct Inspector<'a> {
    pub analysis: &'a Analysis,
    pub scope: Scope,
    /// The step that the user asks about, if it is not the failure.
    pub(crate) focus: Option<StepId>,
    redactor: Arc<Redactor>,
    /// Redacted. All text is taken from it, and none from the analysis's run.
    run: Arc<Run>,
    /// Each step's parts, redacted.
    steps: Arc<[Vec<Part>]>,
    /// How much each step deserves to be unfolded.
    saliency: Vec<f64>,
}

/// A run's text without its secrets. It is most of the work of an [`Inspector`], and holds whatever the diagnosis.
pub struct Redacted {
    redactor: Arc<Redactor>,
    run: Arc<Run>,
    steps: Arc<[Vec<Part>]>,
}

impl Redacted {
    pub fn new(analysis: &Analysis) -> Self {
        let redactor = Redactor::of(analysis.run());
        let run = redactor.run(analysis.run());
        let steps = run.numbered_steps().map(|(id, step)| {
            let mut parts =
                parts::of(step, &analysis.facts().step(id).calls, |command| redactor.redact(command).into());
            parts.iter_mut().for_each(|part| part.text = fence::defuse(&part.text));
            parts
        });
        Self { steps: steps.collect(), redactor: redactor.into(), run: run.into() }
    }
}

impl<'a> Inspector<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        Self::over(analysis, &Redacted::new(analysis))
    }

    /// `text` is that of the run which `analysis` is about.
    pub fn over(analysis: &'a Analysis, text: &Redacted) -> Self {
        let (scope, redactor, steps) = (Scope::of(analysis), text.redactor.clone(), text.steps.clone());
        let saliency = saliency::of_steps(analysis, &scope);
        Self { saliency, analysis, scope, focus: None, redactor, run: text.run.clone(), steps }
    }

    /// Turns to another of the run's failures.
    pub fn within(self, scope: Scope) -> Self {
        Self { saliency: saliency::of_steps(self.analysis, &scope), scope, ..self }
    }

    /// Turns to one step, and the request that it served.
    pub fn at(self, step: StepId) -> Self {
        let scope = Scope::around(self.analysis, step);
        let mut inspector = Self { focus: Some(step), ..self.within(scope) };
        saliency::centre_on(step, &mut inspector.saliency);
        inspector
    }

    fn offline_diagnosis(&self) -> Option<&Diagnosis> {
        self.analysis.diagnoses().iter().find(|diagnosis| diagnosis.episode == self.scope.episode)
    }

    /// The steps to show in full, the most needed first.
    pub(crate) fn candidates(&self) -> Vec<StepId> {
        let Some(step) = self.focus else {
            return self.offline_diagnosis().iter().flat_map(|it| &it.candidates).map(|it| it.step).collect();
        };
        let objections = self.analysis.incidents().into_iter().filter(|it| it.step().is_none());
        let objections = objections.filter(|incident| incident.steps_before() == step.number());
        let objected_to = objections.filter_map(|incident| incident.cause()).map(|cause| cause.step);
        let linked = self.analysis.causes_of(step).into_iter().chain(self.analysis.effects_of(step));
        [step].into_iter().chain(objected_to).chain(linked).collect()
    }

    /// The task, the verdict and every step, with nothing folded.
    pub fn whole(&self) -> String {
        let steps = (0..self.scope.steps.end).map(|index| self.render(index, &render::WHOLE));
        format!("{}\n<trace>\n{}</trace>", self.brief(usize::MAX), steps.collect::<String>())
    }

    /// A sentence about the run, made fit to show. It may quote the trace, and may have cut a secret in half.
    pub fn remark(&self, sentence: &str) -> String {
        fence::defuse(&self.redactor.redact(sentence))
    }
}

/// Text from logs that is redacted already, marked as evidence.
pub fn as_notes(text: &str) -> String {
    format!("<notes>\n{}\n</notes>\n", fence::defuse(text).trim_end())
}
