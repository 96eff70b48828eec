//! Diagnosing each run with what the others show. It takes a first pass over all logs, and makes a run's result depend
//! on its company, so it is off unless asked for.

use std::collections::BTreeMap;

use anyhow::Result;
use trajlint_analysis::{Analysis, Peers, across};
use trajlint_model::{Origin, Outcome, Trace};
use trajlint_project::Project;
use trajlint_report::record::Record;

use crate::input::Input;

/// They are read again for each failed run, which keeps memory bounded.
const MOST_PEERS: usize = 3;

#[derive(Default)]
pub struct Evidence {
    /// For each task, the file and index of some runs that passed.
    passing: BTreeMap<String, Vec<(Input, usize)>>,
    unreliable_tests: Vec<String>,
}

impl Evidence {
    pub fn needs(record: &Record) -> bool {
        record.outcome == Outcome::Passed || !record.details.regressions.is_empty()
    }

    /// From the runs that it needs, each with its file.
    pub fn new(runs: Vec<(Input, Record)>) -> Self {
        let (mut passing, mut regressed) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (input, record) in runs {
            match &record.task {
                Some(task) if record.outcome == Outcome::Passed => {
                    passing.entry(task.clone()).or_default().push((input, record.run));
                }
                _ => regressed.push(record),
            }
        }
        let regressions: Vec<_> = regressed.iter().map(Record::regressions).collect();
        let unreliable_tests = across::unreliable_tests(&regressions).into_keys().map(str::to_owned).collect();
        Self { passing, unreliable_tests }
    }

    pub fn analyse(
        &self,
        project: &Project,
        read: impl Fn(&Input) -> Result<Trace>,
        trace: &Trace,
        index: usize,
    ) -> Analysis {
        let analysis = project.analyse(trace, index);
        // A person's or a model's verdict stands.
        let is_open = matches!(analysis.diagnoses(), [first, ..] if first.origin == Origin::Offline);
        let peers = analysis.run().task_id.as_ref().and_then(|task| self.passing.get(task)).filter(|_| is_open);
        let read = |(input, index): &(Input, usize)| {
            let trace = read(input).ok().filter(|trace| *index < trace.runs.len())?;
            Some(project.analyse(&trace, *index))
        };
        let passing: Vec<_> = peers.into_iter().flatten().filter_map(read).take(MOST_PEERS).collect();
        if !is_open || (passing.is_empty() && self.unreliable_tests.is_empty()) {
            return analysis;
        }
        let peers = Peers { passing: &passing, unreliable_tests: &self.unreliable_tests };
        project.cases().classify(analysis.with_peers(&peers))
    }
}
