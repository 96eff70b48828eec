//! A run as text for a model: redacted, folded to a budget, and fenced so that it cannot pose as instructions.
//! The investigator and the MCP server look through the same [`Inspector`].

mod brief;
mod fold;
mod lookups;
pub(crate) mod parts;
pub(crate) mod redactor;
mod render;
mod saliency;
mod scope;

use std::sync::Arc;

use trajlint_analysis::Analysis;

use parts::Part;
use redactor::Redactor;
pub(crate) use saliency::is_team;
pub use scope::Scope;

pub struct Inspector<'a> {
    pub analysis: &'a Analysis,
    pub scope: Scope,
    redactor: Arc<Redactor>,
    /// Each step's parts, redacted.
    steps: Arc<[Vec<Part>]>,
    /// How much each step deserves to be unfolded.
    saliency: Vec<f64>,
}

/// A run's text without its secrets. It is most of the work of an [`Inspector`], and holds whatever the diagnosis.
pub struct Redacted {
    redactor: Arc<Redactor>,
    steps: Arc<[Vec<Part>]>,
}

impl Redacted {
    pub fn new(analysis: &Analysis) -> Self {
        let run = analysis.run();
        let mut steps: Vec<_> = run.numbered_steps().map(|(id, _)| parts::of(analysis, id)).collect();
        let around = run.prompts.iter().map(|prompt| &prompt.text).chain([&run.system_prompt, &run.verdict.output]);
        let texts = steps.iter().flatten().map(|part| part.text.as_str().into());
        let redactor = Redactor::new(texts.chain(around.map(|text| text.decode())));
        for part in steps.iter_mut().flatten() {
            part.text = redactor.clean(&part.text);
        }
        Self { redactor: redactor.into(), steps: steps.into() }
    }
}

impl<'a> Inspector<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        Self::over(analysis, &Redacted::new(analysis))
    }

    /// `text` is that of the run which `analysis` is about.
    pub fn over(analysis: &'a Analysis, text: &Redacted) -> Self {
        let (scope, redactor, steps) = (Scope::of(analysis), text.redactor.clone(), text.steps.clone());
        Self { saliency: saliency::of_steps(analysis, &scope), analysis, scope, redactor, steps }
    }

    /// The task, the verdict and every step, with nothing folded.
    pub fn whole(&self) -> String {
        let steps = (0..self.scope.steps.end).map(|index| self.render(index, &render::WHOLE));
        format!("{}\n<trace>\n{}</trace>", self.brief(usize::MAX), steps.collect::<String>())
    }

    /// A sentence about the run, made fit to show. It may quote the trace, and may have cut a secret in half.
    pub fn remark(&self, sentence: &str) -> String {
        self.redactor.clean_cut(sentence)
    }
}
