//! Comparing models or agents.

use std::collections::BTreeSet;

use super::{Run, Survey};
use crate::record::Effort;
use crate::words::share;

/// What to group runs by.
pub type Key = fn(&Run) -> Option<&str>;

pub struct Group<'a> {
    pub name: &'a str,
    pub runs: Vec<&'a Run>,
    pub passed: usize,
    /// Runs with a verdict.
    pub judged: usize,
    /// No task was tried by every group, so their pass rates say little.
    pub has_own_tasks: bool,
    /// The pass rate on the tasks that every group tried, where those are not all of them.
    pub on_shared_tasks: Option<(f64, usize)>,
}

impl Survey {
    /// The best on the tasks that all tried first. Empty unless there are two to compare.
    pub fn groups(&self, key: Key) -> Vec<Group<'_>> {
        let groups = self.by(key);
        let shared = groups.values().map(|runs| tasks(runs)).reduce(|a, b| &a & &b).unwrap_or_default();
        let is_shared = |run: &Run| run.record.task.as_deref().is_some_and(|task| shared.contains(task));
        let differ = !shared.is_empty() && !groups.values().flatten().all(|run| is_shared(run));
        let groups = groups.into_iter().map(|(name, runs)| {
            let count = |test: &dyn Fn(&Run) -> bool| runs.iter().filter(|run| test(run)).count();
            let rate =
                share(count(&|run| run.passed() && is_shared(run)), count(&|run| run.has_verdict() && is_shared(run)));
            let on_shared_tasks = differ.then_some((rate, shared.len()));
            Group {
                name,
                passed: count(&Run::passed),
                judged: count(&Run::has_verdict),
                has_own_tasks: shared.is_empty() && !tasks(&runs).is_empty(),
                on_shared_tasks,
                runs,
            }
        });
        let mut groups: Vec<_> = groups.collect();
        groups.sort_by(|a, b| b.comparable_rate().total_cmp(&a.comparable_rate()));
        if groups.len() < 2 { Vec::new() } else { groups }
    }
}

fn tasks<'a>(runs: &[&'a Run]) -> BTreeSet<&'a str> {
    runs.iter().filter(|run| run.has_verdict()).filter_map(|run| run.record.task.as_deref()).collect()
}

impl Group<'_> {
    pub fn pass_rate(&self) -> f64 {
        share(self.passed, self.judged)
    }

    /// On the tasks that every group tried, if there are any.
    pub fn comparable_rate(&self) -> f64 {
        self.on_shared_tasks.map_or(self.pass_rate(), |(rate, _)| rate)
    }

    /// Wilson's 95% interval for the pass rate.
    pub fn interval(&self) -> (f64, f64) {
        const Z: f64 = 1.96;
        let (rate, n) = (self.pass_rate(), self.judged.max(1) as f64);
        let middle = (rate + Z * Z / (2.0 * n)) / (1.0 + Z * Z / n);
        let reach = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt() / (1.0 + Z * Z / n);
        (if self.passed == 0 { 0.0 } else { middle - reach }, if rate == 1.0 { 1.0 } else { middle + reach })
    }

    /// `None` unless four in five runs record it, since those that do may be the short or the lucky ones.
    pub fn median(&self, measure: fn(Effort) -> Option<f64>) -> Option<f64> {
        let mut values: Vec<_> = self.runs.iter().filter_map(|run| measure(run.record.effort())).collect();
        if values.len() * 5 < self.runs.len() * 4 {
            return None;
        }
        values.sort_by(f64::total_cmp);
        Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
    }
}
