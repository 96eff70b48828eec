//! `trajlint investigate`: asks the user's model about each failed run, then prints what `check` would.

mod dry_run;
mod first_use;
mod question;
mod session;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use trajlint_analysis::Analysis;
use trajlint_fixes::{Fixer, Kind};
use trajlint_llm::{Method, Model, ModelConfig, Stage};
use trajlint_model::{Outcome, StepId, Trace};
use trajlint_project::{Project, answers};

use crate::batch::Batch;
use crate::check::{self, OutputFormat, Printing};
use crate::input::{self, ManyRuns};
use crate::model_choice::ModelChoice;
use session::Session;

/// Ask a language model why a run failed, or about one step; the editor then shows its answer too
#[derive(clap::Args)]
#[command(after_help = "Exit status: as for `check`, and 2 if the model could not be asked.")]
pub struct Args {
    #[command(flatten)]
    runs: ManyRuns,
    #[command(flatten)]
    printing: Printing,
    /// Ask what happened at this step, in any run
    #[arg(long, value_name = "N", conflicts_with_all = ["deep", "skip", "single_prompt"])]
    step: Option<NonZeroUsize>,
    /// Ask this, about --step or else the decisive step
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["deep", "skip", "single_prompt", "forget"])]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    question: Option<String>,
    /// Send nothing, and print what would be sent
    #[arg(long)]
    dry_run: bool,
    /// Remove the stored answers, and ask nothing
    #[arg(long, conflicts_with = "dry_run")]
    forget: bool,
    /// How many runs to investigate at a time
    #[arg(long, short, default_value = "4")]
    jobs: NonZeroUsize,
    /// Use the pipeline of three to seven requests, in place of one
    #[arg(long)]
    deep: bool,
    /// Leave stages of --deep out, for comparison
    #[arg(long, value_name = "STAGE", value_delimiter = ',', value_parser = optional_stage())]
    skip: Vec<Stage>,
    /// Ask once with the whole trace, for comparison
    #[arg(long, conflicts_with_all = ["skip", "deep"])]
    single_prompt: bool,
    #[command(flatten)]
    model: ModelChoice,
}

fn optional_stage() -> impl TypedValueParser<Value = Stage> {
    let stage = |name: String| Stage::OPTIONAL.into_iter().find(|stage| stage.name() == name).ok_or("no such stage");
    PossibleValuesParser::new(Stage::OPTIONAL.map(Stage::name)).try_map(stage)
}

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

impl Args {
    /// The model that the flags or the settings name. With none, a user at a terminal is asked once.
    fn settled_model(&self, project: &Project, subject: &str) -> Result<ModelConfig> {
        let config = self.model.over(&project.config.model)?;
        if config.provider().is_some() || !first_use::can_ask() {
            return Ok(config);
        }
        ensure!(
            first_use::choose_model(subject, !self.runs.verdict.reference.is_empty())?,
            "no model was chosen, so nothing was sent"
        );
        self.model.over(&Project::open(&project.root)?.config.model)
    }
}

/// Says how to make the change that the model has proposed at `step`, if it can be made.
fn mention_proposal(project: &Project, trace: &Trace, index: usize, step: StepId) {
    let fixer = Fixer { trace, analysis: &project.analyse(trace, index), workspace: project };
    for fix in fixer.offers_about(|at| at == step).iter().filter(|fix| fix.kind == Kind::Proposal) {
        crate::dialogue::note(&format!("help: {}: `trajlint fix` with `--step {step} --apply proposal`", fix.title));
    }
}

/// To ask about one run is to say that it went wrong; in a batch, the run itself must show that.
fn has_failed(analysis: &Analysis, is_singled_out: bool) -> bool {
    let run = analysis.run();
    !run.steps.is_empty()
        && run.verdict.outcome != Outcome::Passed
        && (is_singled_out || !analysis.diagnoses().is_empty())
}
