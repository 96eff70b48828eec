//! `trajlint bisect`: finds the step that broke a check, by running it in a copy of the project.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use trajlint_analysis::secrets::Redactor;
use trajlint_model::{StepId, counted};
use trajlint_project::proofs;
use trajlint_rerun::Interrupted;
use trajlint_rerun::bisect::{Bisect, Finding, Options, Report};

use crate::dialogue::{confirm, note, print, print_to};
use crate::input::{OneRun, Opened};
use crate::rerun::{INTERRUPTED, Places};

/// Find the step that broke a check, by running the check in a copy of the project as it was at each step
#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 with or without a step, 1 if the plan was declined, 2 on an error.")]
pub struct Args {
    #[command(flatten)]
    run: OneRun,
    /// A shell command that fails on the mistake; the exit status 125 skips a state
    #[arg(long, value_name = "COMMAND", required_unless_present = "forget")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    check: Option<String>,
    /// The step after which the check fails [default: the last]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    until: Option<u32>,
    /// Leave this file or folder as it is now in every state, such as a new test
    #[arg(long, value_name = "PATH")]
    keep: Vec<PathBuf>,
    /// Try the results before and after the step this many more times, to tell a flaky check
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,
    /// Stop each run of the check after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    #[command(flatten)]
    places: Places,
    /// Copy all that Git ignores, caches too, whatever its size
    #[arg(long)]
    copy_ignored: bool,
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    output_format: Format,
    /// Go ahead without asking
    #[arg(long, short)]
    yes: bool,
    /// Print the plan and stop
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Remove what earlier bisects have proved of this run, and stop
    #[arg(long, conflicts_with_all = ["check", "dry_run"])]
    forget: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Jsonl,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Opened { project, analysis, arguments, .. } = args.run.open()?;
    let Some(check) = args.check else {
        print(&format!("Removed {}.\n", counted(proofs::forget(analysis.run(), |_| true)?, "proof")))?;
        return Ok(ExitCode::SUCCESS);
    };
    let options = Options {
        check,
        until: args.until.map(|number| StepId(number as usize - 1)),
        keep: args.keep,
        workspace: args.places.workspace.unwrap_or(project.root),
        recorded_root: args.places.recorded_root,
        parent: args.places.into.unwrap_or_else(std::env::temp_dir),
        copies_ignored: args.copy_ignored,
        repeats: args.repeat.into(),
        timeout: Duration::from_secs(args.timeout.into()),
    };
    let bisect = Bisect::plan(&analysis, options)?;
    let shown = match args.output_format {
        Format::Text => print(&bisect.to_string()),
        Format::Jsonl => print_to(io::stderr(), &bisect.to_string()),
    };
    // Not an I/O error, which a closed pipe would turn into a success.
    shown.map_err(|error| anyhow!("cannot show the plan: {error}"))?;
    if args.dry_run {
        return Ok(ExitCode::SUCCESS);
    }
    if !args.yes && !confirm("Go ahead?")? {
        return Ok(ExitCode::FAILURE);
    }
    let redactor = Redactor::of(analysis.run());
    let mut report = match bisect.execute(&|news| note(&redactor.redact(news))) {
        Err(error) if error.is::<Interrupted>() => {
            crate::report_error(&error.context("the bisect was stopped"));
            return Ok(ExitCode::from(INTERRUPTED));
        }
        report => report?,
    };
    let stored = match &report.finding {
        Finding::Broke(proof) => proofs::store(analysis.run(), proof.clone()),
        Finding::Flaky { .. } => proofs::forget(analysis.run(), |proof| proof.check == report.check).map(drop),
        _ => Ok(()),
    };
    if let Err(error) = stored {
        report.warnings.push(format!("the result was not kept: {error:#}"));
    }
    match args.output_format {
        Format::Text => print(&redactor.redact(&format!("\n{report}{}", advice(&report, &arguments))))?,
        Format::Jsonl => writeln!(io::stdout(), "{}", record(&report, &redactor))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn advice(report: &Report, run: &str) -> String {
    match &report.finding {
        Finding::Broke(proof) => format!("help: go back to before it: trajlint rewind {run} --step {}\n", proof.step),
        Finding::Passes => {
            "help: for a failure that was mended later, name the step that shows it with --until\n".into()
        }
        Finding::NeverPasses { .. } => {
            "help: if the run wrote the test, have it in every state with --keep FILE\n".into()
        }
        _ => String::new(),
    }
}

fn record(report: &Report, redactor: &Redactor) -> Value {
    let (step, hunk, candidates) = match &report.finding {
        Finding::Broke(proof) => (Some(proof.step), proof.hunk.clone(), vec![proof.step]),
        Finding::Between { steps } => (None, None, steps.clone()),
        _ => (None, None, Vec::new()),
    };
    let hunk = hunk.map(|hunk| {
        let (removed, added) = (redactor.redact(&hunk.removed), redactor.redact(&hunk.added));
        json!({ "file": hunk.file, "line": hunk.line, "removed": removed, "added": added })
    });
    json!({
        "step": step,
        "result": report.finding.name(),
        "message": redactor.redact(&report.message()),
        "hunk": hunk,
        "candidates": candidates,
        "runs": report.runs,
        "warnings": report.warnings,
    })
}
