//! The line that closes the text output.

use trajlint_model::{Outcome, Severity};

use super::text::Options;
use crate::record::Record;
use crate::words::counted;

#[derive(Debug, Default)]
pub struct Tally {
    runs: usize,
    steps: usize,
    passed: usize,
    failed: usize,
    diagnosed: usize,
    errors: usize,
    warnings: usize,
    hints: usize,
    incidents: usize,
}

impl Tally {
    pub fn add(&mut self, record: &Record) {
        let findings = |severity| record.findings.iter().filter(|finding| finding.severity == severity).count();
        self.runs += 1;
        self.steps += record.steps;
        self.passed += usize::from(record.outcome == Outcome::Passed);
        self.failed += usize::from(record.outcome == Outcome::Failed);
        self.diagnosed += usize::from(!record.diagnoses.is_empty());
        self.errors += findings(Severity::Error);
        self.warnings += findings(Severity::Warning);
        self.hints += findings(Severity::Hint);
        self.incidents += record.incidents.len();
    }

    /// Empty when no run was read.
    pub fn render(&self, options: Options) -> String {
        let unknown = self.runs - self.passed - self.failed;
        let outcomes = [(self.passed, "passed"), (self.failed, "failed"), (unknown, "with no verdict")];
        let outcomes = outcomes.into_iter().filter(|&(count, _)| count > 0);
        let outcomes: Vec<_> = match self.runs {
            0 => return String::new(),
            1 => outcomes.map(|(_, word)| format!("{}, {word}", counted(self.steps, "step"))).collect(),
            _ => outcomes.map(|(count, word)| format!("{count} {word}")).collect(),
        };
        let diagnosed = (self.diagnosed > 0).then(|| format!("{} diagnosed", self.diagnosed));
        let findings =
            [(self.errors, "error"), (self.warnings, "warning"), (self.hints, "hint"), (self.incidents, "incident")];
        let findings = findings.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun));
        let found: Vec<_> = diagnosed.into_iter().chain(findings).collect();
        let found = if found.is_empty() { "nothing found".to_owned() } else { found.join(", ") };
        let more =
            if self.hints + self.incidents > 0 && !options.hints { " (--hints shows hints and incidents)" } else { "" };
        let advice = if unknown == 1 && self.runs == 1 && self.diagnosed == 0 {
            "If the run went wrong, say so with --outcome failed or --test-output FILE.\n"
        } else {
            ""
        };
        format!("Checked {} ({}): {found}{more}.\n{advice}", counted(self.runs, "run"), outcomes.join(", "))
    }
}
