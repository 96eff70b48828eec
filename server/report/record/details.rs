//! The part of a record that only reports read.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use trajlint_analysis::across::Regressions;
use trajlint_analysis::facts::{Action, Purpose, Role, Status};
use trajlint_analysis::{Analysis, FailedTest};
use trajlint_model::{Blame, Run, StepId, one_line};

use super::Record;
use crate::cost::{recorded, tokens};
use crate::flow::Flow;

const MOST_ACTIVITIES: usize = 200;
const MOST_TESTS: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    /// How far the run got, from 0 to 100.
    pub completion: u8,
    pub strengths: Vec<String>,
    pub weaknesses: Vec<String>,
    /// How many tests the verifier has for the task, not counting those that passed before the run.
    pub targets: usize,
    pub targets_passed: usize,
    /// The run's last check came after its last edit, and passed.
    pub checked: bool,
    /// The verifier's tests that passed before the run and fail after it.
    pub regressions: Vec<String>,
    /// Each distinct thing that the run did, where it first did it.
    #[serde(rename = "deeds")]
    pub activities: Vec<Activity>,
    /// From the decisive step on, unless that step is only a guess.
    pub after_cause: Effort,
    /// In a failed run, the steps that added nothing.
    pub unuseful: Effort,
    /// What a fork shares with the log that it came from.
    #[serde(skip_serializing_if = "Effort::is_nothing")]
    pub inherited: Effort,
    pub flow: Flow,
    /// The verifier's first failures, each as its test and its error.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed_tests: Vec<String>,
    /// The log counts tokens for only a few of the steps, so that their sum says little.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial_usage: bool,
}

/// An action in words that runs of one task share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub kind: ActivityKind,
    /// A file or a command.
    pub subject: String,
    pub step: StepId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ActivityKind {
    Edited,
    Deleted,
    Called,
    Ran,
    Read,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    pub steps: usize,
    pub tokens: u64,
    pub cost_usd: Option<f64>,
}

impl Record {
    pub fn regressions(&self) -> Regressions<'_> {
        let edits = self.details.activities.iter().filter(|activity| activity.kind == ActivityKind::Edited);
        let edited = edits.map(|activity| activity.subject.as_str()).collect();
        Regressions { task: self.task.as_deref(), edited, tests: &self.details.regressions }
    }

    pub fn with_details(mut self, analysis: &Analysis) -> Self {
        let (run, assessment) = (analysis.run(), analysis.assessment());
        let regressions = run.verdict.tests.iter().filter(|test| test.passed_before && !test.passed);
        let after_cause = analysis.diagnoses().iter().filter_map(|diagnosis| {
            let episode = diagnosis.episode.and_then(|episode| analysis.facts().episodes.get(episode));
            let is_known = !diagnosis.is_unclear() && diagnosis.blame != Blame::Verifier;
            let first = diagnosis.decisive().filter(|_| is_known)?;
            Some((first.0..episode.map_or(run.steps.len(), |episode| episode.steps.end)).map(StepId))
        });
        let unuseful = analysis.diagnoses().iter().flat_map(|diagnosis| diagnosis.unuseful.iter().copied());
        self.details = Details {
            completion: assessment.completion,
            strengths: assessment.strengths,
            weaknesses: assessment.weaknesses,
            targets: assessment.targets.1,
            targets_passed: assessment.targets.0,
            checked: assessment.checked,
            regressions: regressions.take(MOST_TESTS).map(|test| test.name.clone()).collect(),
            activities: activities(analysis),
            after_cause: Effort::of_steps(run, after_cause.flatten().collect()),
            unuseful: Effort::of_steps(run, unuseful.collect()),
            inherited: match run.inherited_steps {
                0 => Effort::default(),
                steps => Effort::of_steps(run, (0..steps).map(StepId).collect()),
            },
            flow: Flow::new(analysis),
            failed_tests: analysis.all_failed_tests().iter().take(MOST_TESTS).map(test_line).collect(),
            partial_usage: has_partial_usage(run),
        };
        self
    }

    pub fn effort(&self) -> Effort {
        if self.details.partial_usage {
            return Effort { steps: self.steps, tokens: 0, cost_usd: recorded(self.usage) };
        }
        Effort { steps: self.steps, tokens: tokens(self.usage), cost_usd: recorded(self.usage) }
    }

    /// For totals, in which the history of a fork counts only with the run that made it.
    pub fn own_effort(&self) -> Effort {
        let (all, inherited) = (self.effort(), self.details.inherited);
        Effort {
            steps: all.steps.saturating_sub(inherited.steps),
            tokens: all.tokens.saturating_sub(inherited.tokens),
            cost_usd: all.cost_usd.map(|cost| (cost - inherited.cost_usd.unwrap_or(0.0)).max(0.0)),
        }
    }
}

impl Activity {
    /// Such as "edited `pool.py`".
    pub fn phrase(&self) -> String {
        let verb = match self.kind {
            ActivityKind::Edited => "edited",
            ActivityKind::Deleted => "deleted",
            ActivityKind::Called => "called",
            ActivityKind::Ran => "ran",
            ActivityKind::Read => "read",
        };
        format!("{verb} {}", crate::words::code(&self.subject))
    }
}

impl Effort {
    fn is_nothing(&self) -> bool {
        self.steps == 0
    }

    /// Few logs price each step, so the steps get their share of the run's totals: by tokens, or else by number.
    fn of_steps(run: &Run, steps: HashSet<StepId>) -> Self {
        let all = tokens(run.steps.iter().map(|step| step.usage).sum());
        let share = match all {
            0 => steps.len() as f64 / run.steps.len().max(1) as f64,
            _ => tokens(steps.iter().map(|&step| run.step(step).usage).sum()) as f64 / all as f64,
        };
        let cost_usd = recorded(run.usage).map(|cost| (cost * share * 1e6).round() / 1e6);
        let total = if has_partial_usage(run) { 0 } else { tokens(run.usage) };
        Self { steps: steps.len(), tokens: (total as f64 * share).round() as u64, cost_usd }
    }
}

impl std::iter::Sum for Effort {
    fn sum<I: Iterator<Item = Self>>(efforts: I) -> Self {
        efforts.fold(Self::default(), |total, effort| Self {
            steps: total.steps.saturating_add(effort.steps),
            tokens: total.tokens.saturating_add(effort.tokens),
            cost_usd: total.cost_usd.into_iter().chain(effort.cost_usd).reduce(|a, b| a + b),
        })
    }
}

fn test_line(test: &FailedTest) -> String {
    one_line(&format!("{} {}", test.name.unwrap_or_default(), test.complaint), 400)
}

fn has_partial_usage(run: &Run) -> bool {
    let counts: Vec<_> = run.steps.iter().map(|step| tokens(step.usage)).filter(|&count| count > 0).collect();
    let has_own_total = tokens(run.usage) > counts.iter().fold(0, |sum: u64, &count| sum.saturating_add(count));
    let own_steps = run.steps.iter().skip(run.inherited_steps).filter(|step| step.parent.is_none()).count();
    !has_own_total && !counts.is_empty() && counts.len() * 2 < own_steps
}

fn activities(analysis: &Analysis) -> Vec<Activity> {
    let facts = analysis.facts();
    let calls = facts.calls().filter(|(_, call)| call.status != Status::Rejected && call.garbled.is_none());
    let actions = calls.flat_map(|(id, call)| call.actions.iter().map(move |action| (id, call, action)));
    let mut seen = HashSet::new();
    let activities = actions.filter_map(|(id, call, action)| {
        let file = || action.file().map(|file| &facts.files[file]).filter(|file| file.role != Role::Scratch);
        let (kind, subject) = match action {
            Action::Edit(edit) if edit.applied => (ActivityKind::Edited, &file()?.name),
            Action::Delete { .. } => (ActivityKind::Deleted, &file()?.name),
            Action::Read { .. } if call.status == Status::Ok => (ActivityKind::Read, &file()?.name),
            Action::Run(execution) if execution.purpose != Purpose::Other => (ActivityKind::Ran, &execution.key),
            Action::Change | Action::Lookup if call.command.is_none() => {
                (ActivityKind::Called, &analysis.run().call(id).tool)
            }
            _ => return None,
        };
        seen.insert((kind, subject)).then(|| Activity { kind, subject: one_line(subject, 160), step: id.step })
    });
    activities.take(MOST_ACTIVITIES).collect()
}
