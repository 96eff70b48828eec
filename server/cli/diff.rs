//! `trajlint diff`: two runs of one task, side by side.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use trajlint_project::Overrides;
use trajlint_report::comparison::Comparison;

use crate::dialogue::print;
use crate::input::{self, Input, OutcomeName};

/// Compare two runs of one task, or two folders of runs: where they part, and what regressed
#[derive(clap::Args)]
pub struct Args {
    /// The first log, or the folder from before
    a: PathBuf,
    /// The second log, or the folder from after
    b: PathBuf,
    /// In a file of several runs: the first run's id, or its index from 0
    #[arg(long, value_name = "RUN")]
    run_a: Option<String>,
    /// The same for the second
    #[arg(long, value_name = "RUN")]
    run_b: Option<String>,
    /// Replace the first run's recorded verdict
    #[arg(long, value_name = "OUTCOME")]
    outcome_a: Option<OutcomeName>,
    /// The same for the second
    #[arg(long, value_name = "OUTCOME")]
    outcome_b: Option<OutcomeName>,
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    output_format: OutputFormat,
    /// For folders: also write a page, to a file that ends in .html
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OutputFormat {
    /// For people
    Text,
    /// One JSON object
    Json,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.a.is_dir() || args.b.is_dir() {
        let names_runs = args.run_a.is_some() || args.run_b.is_some();
        let sets_outcomes = args.outcome_a.is_some() || args.outcome_b.is_some();
        ensure!(!names_runs && !sets_outcomes, "--run-a, --run-b, --outcome-a and --outcome-b are for two logs");
        let as_json = matches!(args.output_format, OutputFormat::Json);
        return crate::sweeps::run([&args.a, &args.b], as_json, args.output.as_deref());
    }
    ensure!(args.output.is_none(), "--output is for two folders");
    let project = input::project()?;
    let open = |path: &PathBuf, run: &Option<String>, outcome: Option<OutcomeName>, flag: &str| {
        let overrides = Overrides { outcome: outcome.map(Into::into), ..Overrides::default() };
        let trace = Input { path: path.clone(), folder: None }.read(&project, &overrides)?;
        let runs = trace.runs.len();
        ensure!(run.is_some() || runs == 1, "{} holds {runs} runs; choose one with {flag}", path.display());
        Ok(project.analyse(&trace, run.as_deref().map_or(Ok(0), |run| input::choose_run(&trace, run))?))
    };
    let runs = [
        open(&args.a, &args.run_a, args.outcome_a, "--run-a")?,
        open(&args.b, &args.run_b, args.outcome_b, "--run-b")?,
    ];
    let comparison = Comparison::new(runs, [&args.a.to_string_lossy(), &args.b.to_string_lossy()]);
    match args.output_format {
        OutputFormat::Text => print(&comparison.to_string())?,
        OutputFormat::Json => print(&format!("{}\n", serde_json::to_string(&comparison)?))?,
    }
    Ok(ExitCode::SUCCESS)
}
