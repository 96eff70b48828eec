//! Evidence that no single run holds.

use std::collections::{BTreeMap, BTreeSet};

/// What one run changed, and which tests that had passed before it failed after it.
pub struct Regressions<'a> {
    pub task: Option<&'a str>,
    pub edited: BTreeSet<&'a str>,
    pub tests: &'a [String],
}

/// The tests that fail after changes which have nothing in common, each with the indices of the runs that failed it.
///
/// Tests that never passed do not count: related tasks often give their own tests the same names.
pub fn unreliable_tests<'a>(runs: &[Regressions<'a>]) -> BTreeMap<&'a str, Vec<usize>> {
    let mut failures = BTreeMap::<_, Vec<_>>::new();
    for (index, run) in runs.iter().enumerate() {
        for test in run.tests {
            failures.entry(test.as_str()).or_default().push(index);
        }
    }
    failures.retain(|_, failed| failed.iter().any(|&index| are_unrelated(&runs[failed[0]], &runs[index])));
    failures
}

fn are_unrelated(a: &Regressions, b: &Regressions) -> bool {
    a.task.is_some() && b.task.is_some() && a.task != b.task && a.edited.is_disjoint(&b.edited)
}
