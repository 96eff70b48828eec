//! The runs of one task, or of one test, side by side.

use std::collections::BTreeMap;

use trajlint_analysis::across;

use super::{Run, Survey, largest_first};
use crate::record::{Activity, ActivityKind};

/// A test that should have stayed green, and fails after changes that have nothing in common.
pub struct UnreliableTest<'a> {
    pub name: &'a str,
    pub runs: Vec<&'a Run>,
}

/// How the failing and the passing runs of one task differ.
pub struct Contrast<'a> {
    pub task: &'a str,
    pub failed: Vec<&'a Run>,
    pub passed: Vec<&'a Run>,
    /// What every failing run did and no passing one, as the first of them did it. Changes come first.
    pub only_failed: Vec<&'a Activity>,
    pub only_passed: Vec<&'a Activity>,
}

impl Survey {
    /// Those that fail most often first.
    pub fn unreliable_tests(&self) -> Vec<UnreliableTest<'_>> {
        let regressions: Vec<_> = self.runs.iter().map(|run| run.record.regressions()).collect();
        let tests = largest_first(across::unreliable_tests(&regressions)).into_iter();
        let runs = |indices: Vec<usize>| indices.into_iter().map(|index| &self.runs[index]).collect();
        tests.map(|(name, indices)| UnreliableTest { name, runs: runs(indices) }).collect()
    }

    /// The best supported first.
    pub fn contrasts(&self) -> Vec<Contrast<'_>> {
        let tasks = self.by(|run| run.record.task.as_deref().filter(|_| run.has_verdict()));
        let contrasts = tasks.into_iter().filter_map(|(task, runs)| {
            let (passed, failed): (Vec<_>, Vec<_>) = runs.into_iter().partition(|run| run.passed());
            let (mut only_failed, only_passed) = (peculiar_to(&failed, &passed), peculiar_to(&passed, &failed));
            // Looking and trying harm no run; only leaving them out can.
            only_failed.retain(|activity| !matches!(activity.kind, ActivityKind::Read | ActivityKind::Ran));
            let differs = !only_failed.is_empty() || !only_passed.is_empty();
            differs.then_some(Contrast { task, failed, passed, only_failed, only_passed })
        });
        let mut contrasts: Vec<_> = contrasts.collect();
        contrasts.sort_by_key(|it| std::cmp::Reverse((!it.only_failed.is_empty(), it.failed.len() * it.passed.len())));
        contrasts
    }

    /// Tasks that were tried at least three times and never passed.
    pub fn unsolved_tasks(&self) -> Vec<(&str, Vec<&Run>)> {
        let mut tasks = self.by(|run| run.record.task.as_deref().filter(|_| run.has_verdict()));
        tasks.retain(|_, runs| runs.len() >= 3 && runs.iter().all(|run| run.failed()));
        largest_first(tasks)
    }
}

fn activities(run: &Run) -> BTreeMap<(ActivityKind, &str), &Activity> {
    run.record
        .details
        .activities
        .iter()
        .map(|activity| ((activity.kind, activity.subject.as_str()), activity))
        .collect()
}

/// What all of `runs` did and none of `others`. Any one run does much that is peculiar to it, so it takes two.
fn peculiar_to<'a>(runs: &[&'a Run], others: &[&Run]) -> Vec<&'a Activity> {
    let ([first, rest @ ..], true) = (runs, runs.len() >= 2 && !others.is_empty()) else { return Vec::new() };
    let mut shared = activities(first);
    for (run, must_have) in rest.iter().map(|run| (*run, true)).chain(others.iter().map(|run| (*run, false))) {
        let done = activities(run);
        shared.retain(|key, _| done.contains_key(key) == must_have);
    }
    shared.into_values().collect()
}
