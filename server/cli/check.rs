//! `trajlint check`: diagnoses and findings for each run.

use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anyhow::Result;
use trajlint_model::Trace;
use trajlint_report::output::{Format, Writer, text};

use crate::batch::Batch;
use crate::input::ManyRuns;
use crate::rule_choice::RuleChoice;

/// Diagnose runs: name the decisive step of each failure, and what else went wrong
#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 for no diagnosis and no error-level finding, 1 otherwise, 2 if a file could not be read."
)]
pub struct Args {
    #[command(flatten)]
    runs: ManyRuns,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    rules: RuleChoice,
}

#[derive(clap::Args)]
pub struct Printing {
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub output_format: OutputFormat,
    /// Also show hints, and each failed check and correction with its cause; `jsonl` always has them
    #[arg(long)]
    hints: bool,
    /// Leave keys, tokens and passwords in the output
    #[arg(long)]
    pub no_redact: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum OutputFormat {
    /// For people
    Text,
    /// One JSON object for each run; `trajlint report` reads it too
    Jsonl,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations in GitHub Actions
    Github,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let project = args.rules.project()?;
    print(&Batch::new(&args.runs, &project)?.with_lost_trials(), &args.printing, |_, _| {}).map(ExitCode::from)
}

/// Prints each run's result, once `prepare` has seen the run, and returns the exit status.
pub fn print(batch: &Batch, args: &Printing, prepare: impl Fn(&Trace, usize) + Sync) -> Result<u8> {
    let format = match args.output_format {
        OutputFormat::Text => Format::Text,
        OutputFormat::Jsonl => Format::Jsonl,
        OutputFormat::Sarif => Format::Sarif,
        OutputFormat::Github => Format::Github,
    };
    let colour = format == Format::Text && AutoStream::choice(&std::io::stdout()) != ColorChoice::Never;
    // Without colour there is nothing to strip.
    let out = AutoStream::new(std::io::stdout(), if colour { ColorChoice::Always } else { ColorChoice::AlwaysAnsi });
    let mut writer = Writer::new(out, format, text::Options { colour, hints: args.hints }, &std::env::current_dir()?)?;

    let record = |trace: &Trace, index| {
        prepare(trace, index);
        let (analysis, redactor) = batch.analyse_for_export(trace, index);
        let record = batch.record(trace, index, &analysis);
        let record = if format == Format::Jsonl { record.with_details(&analysis) } else { record };
        if args.no_redact { record } else { record.redacted(&redactor) }
    };
    let mut status = 0;
    batch.each(
        |input| batch.stream(input, &record),
        |result| match result {
            Ok(record) => {
                status = status.max(record.has_problem().into());
                Ok(writer.record(&record)?)
            }
            Err(error) => {
                status = crate::TROUBLE;
                crate::report_error(&error);
                Ok(writer.trouble(&format!("{error:#}"))?)
            }
        },
    )?;
    writer.finish()?;
    Ok(status)
}
