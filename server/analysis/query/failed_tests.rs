//! The verifier's failed tests, as views show them.

use crate::Analysis;
use crate::checks::short_name;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FailedTest {
    /// Empty for an error that belongs to no test.
    pub name: String,
    /// The line that says what went wrong. Empty if the log does not say.
    pub complaint: String,
    /// All that the runner said of it.
    pub message: String,
    /// The test's code down to the line that failed, as far as the verifier's log prints it.
    pub source: String,
    /// The line of the test that failed.
    pub statement: Option<String>,
}

impl Analysis {
    /// Those that the verifier's log explains, and then those that the verdict only lists.
    pub fn failed_tests(&self) -> Vec<FailedTest> {
        let explained = self.context().rejections().iter().map(|rejection| FailedTest {
            name: rejection.failure.test.clone().unwrap_or_default(),
            complaint: rejection.complaint().to_owned(),
            message: rejection.failure.message.clone(),
            source: rejection.source.clone(),
            statement: rejection.statement.clone(),
        });
        let mut tests: Vec<_> = explained.collect();
        let explained = tests.len();
        for listed in self.run.verdict.tests.iter().filter(|test| !test.passed) {
            if !tests[..explained].iter().any(|test| is_same_test(&test.name, &listed.name)) {
                tests.push(FailedTest { name: listed.name.clone(), ..FailedTest::default() });
            }
        }
        tests
    }
}

/// A log and a verdict may name the test's file and class differently.
fn is_same_test(one: &str, other: &str) -> bool {
    short_name(one).rsplit('.').next() == short_name(other).rsplit('.').next()
}
