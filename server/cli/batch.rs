//! Going through many logs: in parallel, a few at a time, with the results in the order of the inputs.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use trajlint_analysis::Analysis;
use trajlint_model::Trace;
use trajlint_project::{Overrides, Project};

use crate::across::Evidence;
use crate::input::{Input, ManyRuns, choose_run};

/// Results wait for the slowest file of their batch, so this bounds memory and keeps the output flowing.
const FILES_PER_THREAD: usize = 16;

pub struct Batch<'a> {
    pub project: &'a Project,
    runs: &'a ManyRuns,
    pub inputs: Vec<Input>,
    overrides: Overrides,
    evidence: Evidence,
}

impl<'a> Batch<'a> {
    pub fn new(runs: &'a ManyRuns, project: &'a Project) -> Result<Self> {
        let (inputs, overrides) = (runs.inputs(project)?, runs.verdict.overrides()?);
        let batch = Self { project, runs, inputs, overrides, evidence: Evidence::default() };
        Ok(if runs.across_runs { Self { evidence: Evidence::gather(&batch)?, ..batch } } else { batch })
    }

    pub fn analyse(&self, trace: &Trace, index: usize) -> Analysis {
        self.evidence.analyse(self, trace, index)
    }

    pub fn read(&self, input: &Input) -> Result<Trace> {
        input.read(self.project, &self.overrides)
    }

    /// What `work` makes of each chosen run of one log.
    pub fn runs_of<T: Send>(&self, input: &Input, work: impl Fn(&Trace, usize) -> T + Sync) -> Vec<Result<T>> {
        match (self.read(input), &self.runs.run) {
            (Err(error), _) if input.is_bystander(&error) => Vec::new(),
            (Err(error), _) => vec![Err(error)],
            (Ok(trace), Some(name)) => vec![choose_run(&trace, name).map(|index| work(&trace, index))],
            (Ok(trace), None) if trace.runs.len() == 1 => vec![Ok(work(&trace, 0))],
            (Ok(trace), None) => (0..trace.runs.len()).into_par_iter().map(|index| Ok(work(&trace, index))).collect(),
        }
    }

    /// Calls `work` on every input, and `emit` with each result in order. A folder that gave none is an error at the end.
    pub fn each<T: Send>(
        &self,
        work: impl Fn(&Input) -> Vec<Result<T>> + Sync,
        mut emit: impl FnMut(Result<T>) -> Result<()>,
    ) -> Result<()> {
        let mut barren: BTreeSet<_> = self.runs.folders().collect();
        let mut emit_all = |input: &Input, results: Vec<Result<T>>| {
            if !results.is_empty() {
                barren.retain(|folder| !input.path.starts_with(folder));
            }
            results.into_iter().try_for_each(&mut emit)
        };
        if let [input] = &self.inputs[..] {
            // Starting threads would take longer than most logs do.
            emit_all(input, work(input))?;
        } else {
            // It draws on standard error, and only if that is a terminal.
            let style = ProgressStyle::with_template("{bar:30} {pos}/{len} logs, {eta} left")?;
            let bar =
                ProgressBar::new(self.inputs.len() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
            for inputs in self.inputs.chunks(rayon::current_num_threads() * FILES_PER_THREAD) {
                let results: Vec<_> = inputs.par_iter().map(&work).inspect(|_| bar.inc(1)).collect();
                bar.suspend(|| inputs.iter().zip(results).try_for_each(|(input, results)| emit_all(input, results)))?;
            }
        }
        barren.into_iter().try_for_each(|folder| emit(Err(anyhow!("{} holds no agent log", folder.display()))))
    }
}
