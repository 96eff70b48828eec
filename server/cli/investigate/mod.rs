//! `trajlint investigate`: asks the user's model about each failed run, then prints what `check` would.

mod args;
mod dry_run;
mod first_use;
mod question;
mod session;

use std::process::ExitCode;

use anyhow::Result;
pub use args::Args;
use trajlint_analysis::Analysis;
use trajlint_llm::{Method, Model};
use trajlint_model::{Outcome, Trace};
use trajlint_project::answers;

use crate::batch::Batch;
use crate::check::{self, OutputFormat};
use crate::input::{self};
use session::Session;

pub fn run(args: Args) -> Result<ExitCode> {
    let project = input::project()?;
    let (batch, config) = (Batch::new(&args.runs, &project)?, args.model.over(&project.config.model)?);
    if args.step.is_some() || args.question.is_some() {
        return question::run(&args, &batch);
    }
    let method = Method {
        deep: args.deep || !args.skip.is_empty(),
        single_prompt: args.single_prompt,
        skipped: args.skip.iter().copied().collect(),
    };
    let is_one_file = matches!(&batch.inputs[..], [input] if input.folder.is_none());
    let failed_run = |trace: &Trace, index: usize| {
        let (analysis, is_singled_out) =
            (project.analyse_offline(trace, index), trace.runs.len() == 1 || args.runs.run.is_some());
        let chosen = has_failed(&analysis, is_one_file && is_singled_out);
        if !chosen && is_one_file && is_singled_out {
            crate::dialogue::note("note: nothing failed that a step could explain, so the model is not asked");
        }
        chosen.then_some(analysis)
    };
    if args.dry_run {
        return dry_run::print(
            &batch,
            failed_run,
            &method,
            &config,
            args.printing.output_format == OutputFormat::Jsonl,
        );
    }
    if args.forget {
        let forget = |trace: &Trace, index| answers::forget(&project.analyse_offline(trace, index));
        batch.each(|input| batch.runs_of(input, forget), |forgotten| forgotten?)?;
        return Ok(ExitCode::SUCCESS);
    }

    let config =
        args.settled_model(&project, if is_one_file { "each failed run in this log" } else { "each failed run" })?;
    let session = Session::new(&project, Model::new(&config, None)?, method, is_one_file)?;
    let investigate =
        |trace: &Trace, index| failed_run(trace, index).iter().for_each(|run| session.investigate(trace, index, run));
    // Each thread waits for one run's answers, which bounds the requests in flight.
    let threads = rayon::ThreadPoolBuilder::new().num_threads(args.jobs.get()).build()?;
    let status = threads.install(|| check::print(&batch, &args.printing, investigate))?;
    Ok(ExitCode::from(status.max(session.finish())))
}

/// To ask about one run is to say that it went wrong; in a batch, the run itself must show that.
fn has_failed(analysis: &Analysis, is_singled_out: bool) -> bool {
    let run = analysis.run();
    !run.steps.is_empty()
        && run.verdict.outcome != Outcome::Passed
        && (is_singled_out || !analysis.diagnoses().is_empty())
}
