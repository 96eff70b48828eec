//! Going through many logs: in parallel, a few at a time, with the results in the order of the inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result, anyhow};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use trajlint_analysis::secrets::Redactor;
use trajlint_analysis::{Analysis, parallel};
use trajlint_model::Trace;
use trajlint_project::discover::{self, LostLog, ReadLog};
use trajlint_project::{Overrides, Project};
use trajlint_report::record::Record;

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
    /// The logs that have given a run, if trials without one are to count too.
    read_logs: Option<Mutex<Vec<ReadLog>>>,
    /// Those trials, once all logs have been tried.
    lost: OnceLock<BTreeMap<PathBuf, (Input, LostLog)>>,
}

impl<'a> Batch<'a> {
    pub fn new(runs: &'a ManyRuns, project: &'a Project) -> Result<Self> {
        let (inputs, overrides) = (runs.inputs(project)?, runs.verdict.overrides(project)?);
        let batch = Self {
            project,
            runs,
            inputs,
            overrides,
            evidence: Evidence::default(),
            read_logs: None,
            lost: OnceLock::new(),
        };
        Ok(if runs.across_runs { Self { evidence: batch.gather_evidence()?, ..batch } } else { batch })
    }

    fn gather_evidence(&self) -> Result<Evidence> {
        let look = |input: &Input| {
            self.runs_of(input, |trace, index| {
                let analysis = self.project.analyse(trace, index);
                (input.clone(), Record::new(trace, index, &analysis).with_details(&analysis))
            })
        };
        let mut runs = Vec::new();
        // The second pass reports what cannot be read.
        self.each(look, |result| {
            runs.extend(result.ok().filter(|(_, record)| Evidence::needs(record)));
            Ok(())
        })?;
        Ok(Evidence::new(runs))
    }

    /// For counting: a folder's trials whose log is missing or holds no run follow the others, each as a run of no steps.
    pub fn with_lost_trials(self) -> Self {
        Self { read_logs: self.runs.run.is_none().then(Mutex::default), ..self }
    }

    fn find_lost(&self, read: &[ReadLog]) -> BTreeMap<PathBuf, (Input, LostLog)> {
        let found = self.inputs.iter().filter(|input| input.folder.is_some());
        let mut found: Vec<_> = found.map(|input| input.path.clone()).collect();
        found.sort();
        let with_input = |lost: LostLog| {
            let folder = self.runs.folders().find(|folder| lost.path.starts_with(folder)).cloned();
            (lost.path.clone(), (Input { path: lost.path.clone(), folder }, lost))
        };
        discover::lost_logs(&found, read).into_iter().map(with_input).collect()
    }

    fn lost_at(&self, input: &Input) -> Option<&LostLog> {
        self.lost.get()?.get(&input.path).map(|(_, lost)| lost)
    }

    pub fn analyse(&self, trace: &Trace, index: usize) -> Analysis {
        self.evidence.analyse(self.project, |input| self.read(input), trace, index)
    }

    /// The analysis, with what hides the run's secrets in anything that is made of it.
    pub fn analyse_for_export(&self, trace: &Trace, index: usize) -> (Analysis, Redactor) {
        let run = &trace.runs[index];
        parallel::join(run.steps.len(), || self.analyse(trace, index), || Redactor::of(run))
    }

    pub fn record(&self, trace: &Trace, index: usize, analysis: &Analysis) -> Record {
        let (verdict_flags, across_runs) = (self.runs.verdict.flags(), self.runs.across_runs);
        Record { verdict_flags, across_runs, ..Record::new(trace, index, analysis) }
    }

    pub fn read(&self, input: &Input) -> Result<Trace> {
        let Some(lost) = self.lost_at(input) else { return input.read(self.project, &self.overrides) };
        let trace = self.project.load_lost(lost).unwrap_or(Err(trajlint_formats::ReadError::Empty.into()));
        let mut trace = trace.with_context(|| input.name().display().to_string())?;
        self.overrides.apply(&mut trace);
        Ok(trace)
    }

    /// What `work` makes of each chosen run of one log.
    pub fn runs_of<T: Send>(&self, input: &Input, work: impl Fn(&Trace, usize) -> T + Sync) -> Vec<Result<T>> {
        self.work_on(input, self.read(input), work)
    }

    fn work_on<T: Send>(
        &self,
        input: &Input,
        trace: Result<Trace>,
        work: impl Fn(&Trace, usize) -> T + Sync,
    ) -> Vec<Result<T>> {
        if let (Ok(trace), Some(Ok(mut read))) = (&trace, self.read_logs.as_ref().map(Mutex::lock)) {
            read.extend(trace.runs.first().map(|run| ReadLog::new(&input.path, run)));
        }
        let work = |trace: &Trace, index| guarded(input, || work(trace, index));
        match (trace, &self.runs.run) {
            (Err(error), _) if input.is_bystander(&error) => Vec::new(),
            (Err(error), _) => vec![Err(error)],
            (Ok(trace), Some(name)) => vec![choose_run(&trace, name).and_then(|index| work(&trace, index))],
            (Ok(trace), None) if trace.runs.len() == 1 => vec![work(&trace, 0)],
            (Ok(trace), None) => (0..trace.runs.len()).into_par_iter().map(|index| work(&trace, index)).collect(),
        }
    }

    /// As [`Self::runs_of`], but reads a huge log as the results are taken, so that memory stays bounded.
    pub fn stream<T: Send + 'a>(
        &'a self,
        input: &'a Input,
        work: &'a (impl Fn(&Trace, usize) -> T + Sync),
    ) -> Box<dyn Iterator<Item = Result<T>> + 'a> {
        if input.is_stdin() || self.runs.run.is_some() || self.runs.across_runs || self.lost_at(input).is_some() {
            return Box::new(self.runs_of(input, work).into_iter());
        }
        Box::new(self.project.load_in_parts(&input.path).flat_map(move |trace| {
            let trace = trace.with_context(|| input.name().display().to_string());
            self.work_on(
                input,
                trace.map(|mut trace| {
                    self.overrides.apply(&mut trace);
                    trace
                }),
                work,
            )
        }))
    }

    /// Calls `work` on every input, and `emit` with each result in order. A folder that gave none is an error at the end.
    pub fn each<'b, T: Send, Results: IntoIterator<Item = Result<T>>>(
        &'b self,
        work: impl Fn(&'b Input) -> Results + Sync,
        mut emit: impl FnMut(Result<T>) -> Result<()>,
    ) -> Result<()> {
        let mut barren: BTreeSet<_> = self.runs.folders().collect();
        let mut emit_all = |input: &Input, results: &mut dyn Iterator<Item = Result<T>>| {
            results.inspect(|_| barren.retain(|folder| !input.path.starts_with(folder))).try_for_each(&mut emit)
        };
        let all_of = |input| guarded(input, || Vec::from_iter(work(input))).unwrap_or_else(|error| vec![Err(error)]);
        if let [input] = &self.inputs[..] {
            // Starting threads would take longer than most logs do.
            emit_all(input, &mut work(input).into_iter())?;
        } else {
            // It draws on standard error, and only if that is a terminal.
            let style = ProgressStyle::with_template("{bar:30} {pos}/{len} logs, {eta} left")?;
            let bar =
                ProgressBar::new(self.inputs.len() as u64).with_style(style).with_finish(ProgressFinish::AndClear);
            for inputs in self.inputs.chunks(rayon::current_num_threads() * FILES_PER_THREAD) {
                let results: Vec<_> = inputs.par_iter().map(all_of).inspect(|_| bar.inc(1)).collect();
                bar.suspend(|| {
                    inputs
                        .iter()
                        .zip(results)
                        .try_for_each(|(input, results)| emit_all(input, &mut results.into_iter()))
                })?;
            }
        }
        if let Some(Ok(read)) = self.read_logs.as_ref().map(|read| read.lock().map(|mut it| std::mem::take(&mut *it))) {
            for (input, _) in self.lost.get_or_init(|| self.find_lost(&read)).values() {
                emit_all(input, &mut all_of(input).into_iter())?;
            }
        }
        barren.into_iter().try_for_each(|folder| emit(Err(anyhow!("{} holds no agent log", folder.display()))))
    }
}

/// A bug that one log runs into must not cost the results of the others.
fn guarded<T>(input: &Input, work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| anyhow!("{}: trajlint failed on it; this is a bug", input.name().display()))
}
