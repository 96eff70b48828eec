//! The facts that a reader needs beside the steps, to judge them: what was demanded, what failed and what was handed in.

use std::fmt::Write;

use trajlint_model::StepId;

use crate::Analysis;
use crate::incidents::own_name;
use crate::sites::Site;

/// So many lines are shown on each side of a change.
const CONTEXT_LINES: usize = 3;

/// One failure in the verifier's log.
#[derive(Default)]
pub struct FailedTest<'a> {
    pub name: Option<&'a str>,
    pub message: &'a str,
    /// Its code as far as the log shows it, which may be not at all.
    pub source: &'a str,
    /// The line of that code which failed, and the line of the message that says why.
    pub statement: &'a str,
    pub complaint: &'a str,
}

impl Analysis {
    pub fn failed_tests(&self) -> Vec<FailedTest<'_>> {
        let mut tests = Vec::new();
        for rejection in self.context().rejections() {
            let (failure, statement) = (&rejection.failure, rejection.statement.as_deref().unwrap_or_default());
            let source = if rejection.source.is_empty() { statement } else { &rejection.source };
            let (name, complaint) = (failure.test.as_deref(), rejection.complaint());
            tests.push(FailedTest { name, message: &failure.message, source, statement, complaint });
        }
        tests
    }

    /// The same, and then the failed tests that the verdict only lists.
    pub fn all_failed_tests(&self) -> Vec<FailedTest<'_>> {
        let mut tests = self.failed_tests();
        // A log and a verdict may name a test's file and class differently.
        let explained: Vec<_> = tests.iter().filter_map(|test| test.name).map(own_name).collect();
        for listed in self.run.verdict.tests.iter().filter(|test| !test.passed) {
            if !explained.contains(&own_name(&listed.name)) {
                tests.push(FailedTest { name: Some(&listed.name), ..FailedTest::default() });
            }
        }
        tests
    }

    /// The user's sentences that still forbid or allow something at `step`, each with the index of its prompt, in order.
    pub fn standing_demands(&self, step: StepId) -> Vec<(usize, &str)> {
        let (mut topics, mut standing) = (Vec::new(), Vec::new());
        for demand in self.facts().demands.before(step) {
            let entry = (demand.prompt, demand.sentence.as_str());
            if !topics.contains(&demand.topic) && !standing.contains(&entry) {
                standing.insert(0, entry);
            }
            topics.push(demand.topic);
        }
        standing
    }

    /// Whether the system prompt holds rules that the agent is judged by, as that of one which serves customers does.
    /// A coding agent's is the same in every run.
    pub fn has_policy(&self) -> bool {
        !self.facts().has_workspace && !self.run.system_prompt.is_empty()
    }

    /// Each of the run's own changes in the patch that it handed in, as a diff. None if the log has no patch.
    pub fn handed_in(&self) -> Vec<String> {
        if self.facts().patch.is_none() {
            return Vec::new();
        }
        self.context().own_changes().map(hunk).collect()
    }
}

fn hunk(site: &Site) -> String {
    let mut hunk = format!("@@ {}\n", site.place_with_line());
    let above = &site.above[site.above.len().saturating_sub(CONTEXT_LINES)..];
    let below = &site.below[..site.below.len().min(CONTEXT_LINES)];
    for (mark, lines) in [(' ', above), ('-', &site.removed), ('+', &site.added), (' ', below)] {
        lines.iter().for_each(|line| _ = writeln!(hunk, "{mark}{line}"));
    }
    hunk
}
