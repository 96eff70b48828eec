//! Two runs of one task: where they part, and what changed. Secrets are redacted.

mod document;
mod text;

use std::collections::BTreeMap;

pub use document::{Document, NetChanges};
use serde::Serialize;
use trajlint_analysis::secrets::Redactor;
use trajlint_analysis::{Alignment, Analysis, Finding, Pair, Peers};
use trajlint_model::{Origin, Outcome, Severity, StepId, Usage};

/// Prints as text, and serialises as the JSON that scripts read.
#[derive(Serialize)]
pub struct Comparison {
    schema: u32,
    a: Side,
    b: Side,
    is_same_task: bool,
    /// How many steps both take alike before they differ in anything.
    shared_steps: usize,
    steps: Vec<Row>,
}

#[derive(Serialize)]
struct Side {
    file: String,
    outcome: Outcome,
    steps: usize,
    tool_calls: usize,
    usage: Usage,
    duration_ms: Option<u64>,
    /// Where it parts from the other run in substance.
    parting_step: Option<StepId>,
    decisive_step: Option<StepId>,
    diagnosis: Option<String>,
    /// The warnings and errors that the other run lacks.
    own_findings: Vec<OwnFinding>,
}

#[derive(Serialize)]
struct OwnFinding {
    rule: &'static str,
    step: Option<StepId>,
    message: String,
}

#[derive(Serialize)]
struct Row {
    /// `same`, `changed`, `only-a` or `only-b`.
    kind: &'static str,
    a: Option<Cell>,
    b: Option<Cell>,
}

#[derive(Serialize)]
struct Cell {
    step: StepId,
    summary: String,
    /// For where a row has the width to itself.
    #[serde(skip)]
    long_summary: String,
}

const SUMMARY_WIDTH: usize = 44;

impl Comparison {
    /// If one run passed, the other is diagnosed again with it as evidence.
    pub fn new([a, b]: [Analysis; 2], names: [&str; 2]) -> Self {
        let is_same_task = is_same_task(&a, &b);
        let (a, b) = if is_same_task { (in_light_of(a.clone(), &b), in_light_of(b, &a)) } else { (a, b) };
        let alignment = Alignment::new(&a, &b);
        let redactors = [&a, &b].map(|analysis| Redactor::of(analysis.run()));
        let row = |pair: &Pair| {
            let kind = match pair {
                Pair::Same(..) => "same",
                Pair::Changed(..) => "changed",
                Pair::OnlyFirst(_) => "only-a",
                Pair::OnlySecond(_) => "only-b",
            };
            let (ours, theirs) = pair.steps();
            Row {
                kind,
                a: ours.map(|step| Cell::new(&a, step, &redactors[0])),
                b: theirs.map(|step| Cell::new(&b, step, &redactors[1])),
            }
        };
        let (shared_steps, steps) = (alignment.shared_steps(), alignment.0.iter().map(row).collect());
        let parting = alignment.parting(&a, &b);
        Self {
            schema: 1,
            a: Side::new(names[0], &a, &b, parting[0], &redactors[0]),
            b: Side::new(names[1], &b, &a, parting[1], &redactors[1]),
            is_same_task,
            shared_steps,
            steps,
        }
    }
}

/// Unless the logs show otherwise.
fn is_same_task(a: &Analysis, b: &Analysis) -> bool {
    let (a, b) = (a.run(), b.run());
    let request = |run: &trajlint_model::Run| {
        let text = run.task()?.text.decode();
        Some(run.cwd.as_ref().map_or_else(|| text.to_string(), |folder| text.replace(folder, "")).trim().to_owned())
    };
    match a.task_id.as_ref().zip(b.task_id.as_ref()) {
        Some((a, b)) => a == b,
        None => request(a).zip(request(b)).is_none_or(|(a, b)| a.contains(&b) || b.contains(&a)),
    }
}

fn in_light_of(run: Analysis, other: &Analysis) -> Analysis {
    let is_settled = run.diagnoses().iter().any(|diagnosis| diagnosis.origin != Origin::Offline);
    if is_settled || other.run().verdict.outcome != Outcome::Passed {
        return run;
    }
    run.with_peers(&Peers { passing: std::slice::from_ref(other), ..Peers::default() })
}

impl Side {
    fn new(
        file: &str,
        analysis: &Analysis,
        other: &Analysis,
        parting_step: Option<StepId>,
        redactor: &Redactor,
    ) -> Self {
        let (run, diagnosis) = (analysis.run(), analysis.diagnoses().first());
        let matters = |finding: &&Finding| finding.severity > Severity::Hint;
        // Messages name steps, which differ between runs, so findings are matched by their rule, earliest first.
        let mut theirs = BTreeMap::<_, usize>::new();
        other.findings().iter().filter(matters).for_each(|finding| *theirs.entry(finding.rule.id).or_default() += 1);
        let own = analysis.findings().iter().filter(matters).filter(|finding| {
            theirs.get_mut(finding.rule.id).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        });
        Self {
            file: file.to_owned(),
            outcome: run.verdict.outcome,
            steps: run.steps.len(),
            tool_calls: run.tool_calls(),
            usage: run.usage,
            // A fork's times span the wait until it was resumed.
            duration_ms: run.duration_ms.filter(|_| run.fork.is_none()),
            parting_step,
            decisive_step: diagnosis.and_then(|diagnosis| diagnosis.decisive()),
            diagnosis: diagnosis.map(|diagnosis| redactor.redact(&diagnosis.title(run.steps.len())).into_owned()),
            own_findings: own
                .map(|it| OwnFinding {
                    rule: it.rule.id,
                    step: it.step,
                    message: redactor.redact(&it.message()).into_owned(),
                })
                .collect(),
        }
    }
}

impl Cell {
    fn new(analysis: &Analysis, step: StepId, redactor: &Redactor) -> Self {
        let mut summary = analysis.summary(step);
        summary.subject = redactor.redact(&summary.subject).into_owned();
        Self { step, summary: summary.label(SUMMARY_WIDTH), long_summary: summary.label(2 * SUMMARY_WIDTH) }
    }
}
