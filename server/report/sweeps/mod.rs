//! Two sweeps over the same tasks: which tasks regressed or were fixed, and whether chance could explain that.

mod json;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::record::{Activity, ActivityKind, Diagnosis, Record};
use crate::survey::{Run, Survey, gathered};
use crate::words::{counted, percent, share};

/// A difference is called real where chance would give one as large less often than this.
const SIGNIFICANCE: f64 = 0.05;
/// Stands among the modes for the failures whose cause is only guessed.
const NOT_SHOWN: &str = "cause not shown";

pub struct Sweep {
    /// The folder, as the user named it.
    pub name: String,
    pub survey: Survey,
}

pub struct Comparison<'a> {
    pub sweeps: &'a [Sweep; 2],
    /// Those with a verdict in both sweeps, by name.
    pub tasks: Vec<Task<'a>>,
    /// For each sweep, its tasks that have no verdict in it or in the other one.
    pub unpaired: [Vec<String>; 2],
}

pub struct Task<'a> {
    pub name: String,
    /// Its runs with a verdict, before and after. Neither is empty.
    pub runs: [Vec<&'a Run>; 2],
    /// For a regression: the failing run's record, diagnosed against the passing run.
    pub explained: Option<Record>,
}

pub struct Mode<'a> {
    pub name: &'a str,
    /// Failed runs, before and after.
    pub runs: [usize; 2],
    /// By how much its share of the runs rose.
    pub growth: f64,
}

impl Sweep {
    /// Runs that name no task are known by their place in the folder.
    fn task_of(&self, run: &Run) -> String {
        let record = &run.record;
        if let Some(task) = &record.task {
            return task.clone();
        }
        match Path::new(&record.file).strip_prefix(&self.name) {
            Ok(path) if record.shares_file => format!("{} #{}", path.display(), record.run),
            Ok(path) => path.display().to_string(),
            Err(_) => run.address.clone(),
        }
    }
}

impl<'a> Comparison<'a> {
    pub fn new(sweeps: &'a [Sweep; 2]) -> Self {
        let judged = |sweep: &'a Sweep| sweep.survey.by(|run| run.has_verdict().then(|| sweep.task_of(run)));
        let [before, mut after] = sweeps.each_ref().map(judged);
        let mut tasks = Vec::new();
        for (name, earlier) in before {
            if let Some(later) = after.remove(&name) {
                tasks.push(Task { name, runs: [earlier, later], explained: None });
            }
        }
        let paired: BTreeSet<_> = tasks.iter().map(|task| task.name.clone()).collect();
        let unpaired = sweeps.each_ref().map(|sweep| {
            let all: BTreeSet<_> = sweep.survey.runs.iter().map(|run| sweep.task_of(run)).collect();
            all.difference(&paired).cloned().collect()
        });
        Self { sweeps, tasks, unpaired }
    }

    pub fn regressed(&self) -> impl Iterator<Item = &Task<'a>> {
        self.tasks.iter().filter(|task| task.has_regressed())
    }

    pub fn fixed(&self) -> impl Iterator<Item = &Task<'a>> {
        self.tasks.iter().filter(|task| task.is_fixed())
    }

    /// Of the sweep at `side`, on the paired tasks. Each task counts alike, however often it was tried.
    pub fn pass_rate(&self, side: usize) -> f64 {
        self.tasks.iter().map(|task| task.pass_rate(side)).sum::<f64>() / self.tasks.len().max(1) as f64
    }

    pub fn p_value(&self) -> f64 {
        sign_test(self.regressed().count(), self.fixed().count())
    }

    pub fn is_significant(&self) -> bool {
        self.p_value() < SIGNIFICANCE
    }

    /// The causes of the paired tasks' failures, the one that grew most first.
    pub fn modes(&self) -> Vec<Mode<'a>> {
        let runs = |side: usize| self.tasks.iter().flat_map(move |task| task.runs[side].iter().copied());
        let mode = |run: &'a Run| run.cause().map_or(NOT_SHOWN, |cause| cause.mode.as_str());
        let counts: [BTreeMap<_, _>; 2] =
            [0, 1].map(|side| gathered(runs(side).filter(|run| run.failed()).map(|run| (mode(run), ()))));
        let totals = [0, 1].map(|side| runs(side).count());
        let names: BTreeSet<_> = counts.iter().flat_map(BTreeMap::keys).copied().collect();
        let modes = names.into_iter().map(|name| {
            let runs = counts.each_ref().map(|counts| counts.get(name).map_or(0, Vec::len));
            Mode { name, runs, growth: share(runs[1], totals[1]) - share(runs[0], totals[0]) }
        });
        let mut modes: Vec<_> = modes.collect();
        modes.sort_by(|a, b| (a.name == NOT_SHOWN).cmp(&(b.name == NOT_SHOWN)).then(b.growth.total_cmp(&a.growth)));
        modes
    }

    pub fn headline(&self) -> String {
        let (regressed, fixed) = (self.regressed().count(), self.fixed().count());
        let were = if fixed == 1 { "was" } else { "were" };
        format!("Of {}, {regressed} regressed and {fixed} {were} fixed", counted(self.tasks.len(), "shared task"))
    }

    /// Whether the difference is real, in a sentence or two.
    pub fn conclusion(&self) -> String {
        let (regressed, fixed) = (self.regressed().count(), self.fixed().count());
        let rates = format!(
            "The pass rate on them went from {} to {}.",
            percent(self.pass_rate(0)),
            percent(self.pass_rate(1))
        );
        if regressed + fixed == 0 {
            return format!("{rates} No task came out differently.");
        }
        let p_value =
            if self.p_value() < 0.001 { "p < 0.001".to_owned() } else { format!("p = {:.3}", self.p_value()) };
        let finding = match (self.is_significant(), regressed > fixed) {
            (false, _) => "Chance alone could well explain the difference",
            (true, true) => "More tasks regressed than chance would explain",
            (true, false) => "More tasks were fixed than chance would explain",
        };
        format!("{rates} {finding} ({p_value}, exact sign test on the tasks that changed).")
    }
}

impl<'a> Task<'a> {
    pub fn passed(&self, side: usize) -> usize {
        self.runs[side].iter().filter(|run| run.passed()).count()
    }

    fn pass_rate(&self, side: usize) -> f64 {
        share(self.passed(side), self.runs[side].len())
    }

    pub fn has_regressed(&self) -> bool {
        self.pass_rate(1) < self.pass_rate(0)
    }

    pub fn is_fixed(&self) -> bool {
        self.pass_rate(1) > self.pass_rate(0)
    }

    /// A run from before and one from after that show the change: one passed, and the other failed.
    pub fn pair(&self) -> [&'a Run; 2] {
        let should_pass = [self.has_regressed(), !self.has_regressed()];
        [0, 1].map(|side| {
            let fitting = self.runs[side].iter().filter(|run| run.passed() == should_pass[side]);
            fitting.min_by_key(|run| run.cause().is_none()).copied().unwrap_or(self.runs[side][0])
        })
    }

    /// Of the pair's failing run.
    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        let failing = self.pair()[usize::from(self.has_regressed())];
        self.explained.as_ref().unwrap_or(&failing.record).diagnoses.first()
    }

    /// What the pair's run at `side` changed or ran and the other did not, changes first.
    pub fn done_only_by(&self, side: usize) -> Vec<&'a Activity> {
        let [own, other] = [side, 1 - side].map(|side| &self.pair()[side].record.details.activities);
        let is_shared =
            |it: &Activity| other.iter().any(|other| (other.kind, &other.subject) == (it.kind, &it.subject));
        // A bare program's name stands for inline code, and says nothing of what that did.
        let is_telling = |it: &Activity| match it.kind {
            ActivityKind::Read => false,
            ActivityKind::Ran => it.subject.contains([' ', '/']),
            _ => true,
        };
        let mut done: Vec<_> = own.iter().filter(|it| is_telling(it) && !is_shared(it)).collect();
        done.sort_by_key(|activity| activity.kind);
        done
    }

    /// The same in a few words; empty if there is nothing.
    pub fn difference(&self, side: usize) -> String {
        const MOST_NAMED: usize = 3;
        let done = self.done_only_by(side).into_iter().take(MOST_NAMED);
        done.map(|activity| format!("{} (step {})", activity.phrase(), activity.step)).collect::<Vec<_>>().join(", ")
    }

    /// Such as "passed 3 of 3, then 1 of 3". Empty if each sweep tried it once.
    pub fn tally(&self) -> String {
        let [before, after] = self.runs.each_ref().map(Vec::len);
        if before + after == 2 {
            return String::new();
        }
        format!("passed {} of {before}, then {} of {after}", self.passed(0), self.passed(1))
    }

    /// The command that aligns the pair's steps.
    pub fn command(&self) -> String {
        let word = |(run, flag): (&Run, &str)| {
            let file = crate::arguments(&run.record.file, None, &[]);
            if run.record.shares_file { format!("{file} {flag} {}", run.record.run) } else { file }
        };
        let words: Vec<_> = self.pair().into_iter().zip(["--run-a", "--run-b"]).map(word).collect();
        format!("trajlint diff {}", words.join(" "))
    }
}

/// The chance that fair coins split at least this unevenly, either way. With one run a task it is McNemar's exact test.
fn sign_test(one_way: usize, other_way: usize) -> f64 {
    let all = one_way + other_way;
    // In logarithms, since a thousand halvings leave nothing of a float.
    let mut log_chance = -(all as f64) * 2f64.ln();
    let mut tail = 0.0;
    for count in 0..=one_way.min(other_way) {
        tail += log_chance.exp();
        log_chance += ((all - count) as f64 / (count + 1) as f64).ln();
    }
    (2.0 * tail).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::sign_test;

    #[test]
    fn the_sign_test_is_exact_and_two_sided() {
        let splits = [(0, 0), (3, 3), (5, 0), (0, 6), (9, 2), (1100, 1000)];
        let p_values = splits.map(|(one, other)| format!("{:.3}", sign_test(one, other) + 1e-9));
        assert_eq!(p_values, ["1.000", "1.000", "0.063", "0.031", "0.065", "0.031"]);
    }
}
