//! What the user says of a run's outcome, in place of what is recorded.

use std::sync::Arc;

use trajlint_analysis::facts::TestReport;
use trajlint_model::{FileId, Outcome, Source, Text, Trace, Verdict};

use crate::References;

#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// `Unknown` also hides all verifier output.
    pub outcome: Option<Outcome>,
    /// The path and text of a test log.
    pub test_output: Option<(std::path::PathBuf, String)>,
    pub references: Arc<References>,
}

impl Overrides {
    pub fn apply(&self, trace: &mut Trace) {
        self.replace_verdicts(trace);
        self.references.attach(trace);
    }

    fn replace_verdicts(&self, trace: &mut Trace) {
        let tested = self.test_output.as_ref().map(|(path, text)| {
            let source = Source::new(FileId(trace.sources.len() as u32), path, text.clone());
            trace.sources.push(source.clone());
            // People bring a log because something failed; only a runner's clean summary says otherwise.
            let passed = TestReport::parse(text).is_some_and(|report| report.failed == 0 && report.passed > 0);
            let outcome = if passed { Outcome::Passed } else { Outcome::Failed };
            Verdict { outcome, output: Text::verbatim(&source, 0..text.len()), ..Verdict::default() }
        });
        if tested.is_none() && self.outcome.is_none() {
            return;
        }
        for run in &mut trace.runs {
            let verdict = &mut Arc::make_mut(run).verdict;
            if let Some(tested) = &tested {
                *verdict = tested.clone();
            }
            match self.outcome {
                Some(Outcome::Unknown) => *verdict = Verdict::default(),
                Some(outcome) => verdict.outcome = outcome,
                None => {}
            }
        }
    }
}
