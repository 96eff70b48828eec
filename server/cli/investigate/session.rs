//! Asking about run after run, and telling the user how it goes.

use std::panic::resume_unwind;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use indicatif::ProgressBar;
use trajlint_analysis::Analysis;
use trajlint_fixes::{Fixer, Kind};
use trajlint_llm::{Error, Method, Model, Progress, Scope, Spent};
use trajlint_model::{StepId, Trace, counted};
use trajlint_project::Project;

use crate::dialogue::note;

pub struct Session<'a> {
    project: &'a Project,
    model: Model,
    method: Method,
    /// A batch has its own progress bar.
    shows_stages: bool,
    runtime: tokio::runtime::Runtime,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    spent: Spent,
    reused: usize,
    status: u8,
    /// An error that every other run would meet too.
    fatal: Option<anyhow::Error>,
}

impl<'a> Session<'a> {
    pub fn new(project: &'a Project, model: Model, method: Method, shows_stages: bool) -> Result<Self> {
        Ok(Self {
            project,
            model,
            method,
            shows_stages,
            runtime: tokio::runtime::Runtime::new()?,
            tally: Mutex::default(),
        })
    }

    pub fn investigate(&self, trace: &Trace, index: usize, offline: &Analysis) {
        if self.tally().fatal.is_some() {
            return;
        }
        let path = trace.sources[0].path().display();
        let name = if trace.runs.len() > 1 { format!("{path}, run {index}") } else { path.to_string() };
        let (model, scope) = (self.model.afresh(), Scope::of(offline));
        let result = watching(&name, self.shows_stages, |progress| {
            let ask =
                || self.runtime.block_on(self.project.investigate(offline, &scope, &model, &self.method, progress));
            // A worker that waits for parallel work takes up another run meanwhile, and `block_on` cannot be nested.
            std::thread::scope(|threads| threads.spawn(ask).join().unwrap_or_else(|panic| resume_unwind(panic)))
        });
        if self.shows_stages && result.is_ok() {
            for proposal in self.project.with_stored_verdicts(offline.clone()).proposals() {
                mention_proposal(self.project, trace, index, proposal.step);
            }
        }

        let mut tally = self.tally();
        tally.spent += model.spent();
        let Err(error) = result else {
            tally.reused += usize::from(model.spent().requests == 0);
            return;
        };
        match error.downcast_ref() {
            Some(Error::Invalid(_)) => return note(&format!("warning: {name}: {error}; the earlier verdict stands")),
            Some(cause) if Error::is_fatal(cause) => tally.fatal = Some(error),
            _ => crate::report_error(&error.context(name)),
        }
        tally.status = crate::TROUBLE;
    }

    /// Reports what was spent, and returns the exit status.
    pub fn finish(&self) -> u8 {
        let Tally { spent, reused, status, fatal } = &*self.tally();
        report(self.model.name(), *spent, *reused);
        // Last, so that a batch's results do not scroll it away.
        fatal.iter().for_each(crate::report_error);
        *status
    }

    fn tally(&self) -> std::sync::MutexGuard<'_, Tally> {
        self.tally.lock().expect("nothing panics while holding the lock")
    }
}

/// Does `work`, and shows its warnings under `name`, and its stages if `shows_stages`.
pub fn watching<T>(name: &str, shows_stages: bool, work: impl FnOnce(&(dyn Fn(Progress) + Sync)) -> T) -> T {
    let spinner = if shows_stages { ProgressBar::new_spinner() } else { ProgressBar::hidden() };
    spinner.enable_steady_tick(Duration::from_millis(120));
    let done = work(&|progress| match progress {
        Progress::Stage(stage) => spinner.set_message(stage.activity()),
        Progress::Warning(warning) => spinner.suspend(|| note(&format!("warning: {name}: {warning}"))),
    });
    spinner.finish_and_clear();
    done
}

pub fn report(model: &str, Spent { requests, input_tokens, output_tokens }: Spent, reused: usize) {
    if requests > 0 {
        note(&format!("{model}: {}, {input_tokens} tokens in, {output_tokens} out", counted(requests, "request")));
    }
    if reused > 0 {
        note(&format!("{model}: reused {}; --forget removes them", counted(reused, "stored answer")));
    }
}

/// Says how to make the change that the model has proposed at `step`, if it can be made.
pub fn mention_proposal(project: &Project, trace: &Trace, index: usize, step: StepId) {
    let fixer = Fixer { trace, analysis: &project.analyse(trace, index), workspace: project };
    for fix in fixer.offers_about(|at| at == step).iter().filter(|fix| fix.kind == Kind::Proposal) {
        note(&format!("help: {}: `trajlint fix` with `--step {step} --apply proposal`", fix.title));
    }
}
