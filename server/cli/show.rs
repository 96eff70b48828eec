//! `trajlint show`

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use trajlint_model::StepId;
use trajlint_report::{counted, listing};

use crate::input::OneRun;

/// Print a run as thoughts, actions and observations
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: OneRun,
    /// Only this step, in full
    #[arg(long, value_name = "NUMBER")]
    step: Option<usize>,
    /// One line a step, grouped into episodes and stages
    #[arg(long, conflicts_with_all = ["step", "full"])]
    tree: bool,
    /// Shorten nothing, and include what the harness told the model
    #[arg(long)]
    full: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let opened = args.run.open()?;
    let (analysis, steps) = (&opened.analysis, opened.analysis.run().steps.len());
    crate::damage::warn_of_losses(&opened.trace);
    let text = match args.step {
        Some(number) => {
            ensure!(
                (1..=steps).contains(&number),
                "there is no step {number}; the run has {}, numbered from 1",
                counted(steps, "step")
            );
            listing::step(analysis, StepId(number - 1))
        }
        None if args.tree => listing::tree(analysis),
        None => listing::run(analysis, args.full),
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
