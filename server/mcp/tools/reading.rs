//! The tools that show one run.

use anyhow::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use trajlint_analysis::Incident;
use trajlint_llm::Inspector;
use trajlint_project::Project;
use trajlint_report::cost::Spending;

use super::{BUDGET, Caller, Target, Tool};

/// Shows a run's task, how it was judged, trajlint's diagnosis with its causal chain, its failed checks and
/// corrections with their causes, and the findings of its rules.
/// Start here. The offline diagnosis does not understand the task, so check it.
#[derive(Deserialize, JsonSchema)]
pub struct ShowDiagnosis {
    #[serde(flatten)]
    target: Target,
}

impl Tool for ShowDiagnosis {
    const NAME: &str = "verdict";

    fn call(self, caller: &Caller) -> Result<String> {
        let opened = self.target.open(caller)?;
        Ok(opened.inspect(|inspector| verdict(inspector, &opened.project)))
    }
}

fn verdict(inspector: &Inspector, project: &Project) -> String {
    let (analysis, steps) = (inspector.analysis, inspector.analysis.run().steps.len());
    let mut lines = Vec::new();
    for diagnosis in analysis.diagnoses().iter().take(3) {
        lines.extend([diagnosis.title(steps), diagnosis.explanation.cause.clone()]);
        lines.extend(diagnosis.chain.iter().map(|link| format!("- {}", link.text)));
    }
    let diagnoses = if lines.is_empty() { "No failure was seen.".to_owned() } else { lines.join("\n") };
    let (brief, leads) = (inspector.brief(BUDGET / 2), inspector.leads(BUDGET / 4));
    let diagnoses = inspector.notes(&diagnoses, BUDGET / 4);
    let precedents = inspector.precedents(&project.cases().precedents(analysis), BUDGET / 8);
    let incidents = incidents(inspector);
    let spent = Spending::of_run(analysis.run()).label().map(|label| format!(" ({label})")).unwrap_or_default();
    format!(
        "The run has {steps} steps{spent}.\n{brief}Diagnosis:\n{diagnoses}{incidents}Candidates and findings:\n{leads}{precedents}"
    )
}

/// The latest first, since a long list is cut.
fn incidents(inspector: &Inspector) -> String {
    const MOST: usize = 30;
    let all = inspector.analysis.incidents();
    if all.is_empty() {
        return String::new();
    }
    let describe = |incident: &Incident| match incident.step() {
        Some(step) => format!("- at step {step} {}", incident.summary()),
        None => format!("- after step {} {}", incident.steps_before(), incident.summary()),
    };
    let lines: Vec<_> = all.iter().rev().take(MOST).map(describe).collect();
    format!("Incidents ({} in all, the latest first):\n{}", all.len(), inspector.notes(&lines.join("\n"), BUDGET / 4))
}

/// Shows a run's steps in a few thousand tokens. Likely causes are unfolded, and most tool output is left out.
#[derive(Deserialize, JsonSchema)]
pub struct FoldedTrace {
    #[serde(flatten)]
    target: Target,
    /// Only these steps, such as "12-30", and so in more detail.
    steps: Option<String>,
    /// The size of the result, from 500 to 15000 tokens; 6000 by default.
    tokens: Option<usize>,
}

impl Tool for FoldedTrace {
    const NAME: &str = "folded_trace";

    fn call(self, caller: &Caller) -> Result<String> {
        self.target.open(caller)?.inspect(|inspector| {
            let steps =
                self.steps.map_or(Ok(0..inspector.analysis.run().steps.len()), |steps| inspector.step_range(&steps));
            Ok(inspector.fold(steps.map_err(Error::msg)?, self.tokens.unwrap_or(BUDGET).clamp(500, 15_000)))
        })
    }
}

/// Shows one step in full: its thought, its calls and their results.
#[derive(Deserialize, JsonSchema)]
pub struct Step {
    #[serde(flatten)]
    target: Target,
    /// The step's number, from 1.
    step: usize,
    /// A long step comes in pages, from 1.
    page: Option<usize>,
}

impl Tool for Step {
    const NAME: &str = "step";

    fn call(self, caller: &Caller) -> Result<String> {
        self.target.open(caller)?.inspect(|inspector| {
            let id = inspector.step_id(self.step).map_err(Error::msg)?;
            let spent = Spending::of(inspector.analysis.run(), id.0..id.0 + 1).label();
            Ok(inspector.step(id, self.page.unwrap_or(1), BUDGET) + &spent.unwrap_or_default())
        })
    }
}

/// Finds the steps whose thoughts, calls or results hold some text, with the words around it.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    #[serde(flatten)]
    target: Target,
    /// Plain text, in any case; not a pattern.
    text: String,
}

impl Tool for Search {
    const NAME: &str = "search";

    fn call(self, caller: &Caller) -> Result<String> {
        Ok(self.target.open(caller)?.inspect(|inspector| inspector.search(&self.text, BUDGET / 2)))
    }
}

/// For a step: what led to it, where its effects show, and what became of its errors. For a path, name or value: where
/// it first came from.
#[derive(Deserialize, JsonSchema)]
pub struct Provenance {
    #[serde(flatten)]
    target: Target,
    /// A step's number, such as "12", or a path, name or value.
    subject: String,
}

impl Tool for Provenance {
    const NAME: &str = "provenance";

    fn call(self, caller: &Caller) -> Result<String> {
        Ok(self.target.open(caller)?.inspect(|inspector| inspector.provenance(&self.subject, BUDGET / 2)))
    }
}
