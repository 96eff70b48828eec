//! `trajlint show`

mod past;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use trajlint_fixes::Past;
use trajlint_model::StepId;
use trajlint_report::{counted, listing};

use crate::input::OneRun;

/// Print a run as thoughts, actions and observations; or a file as it stood; or what the run changed
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: OneRun,
    /// Only this step, in full. With --file, the file after this step; 0 is before the first
    #[arg(long, value_name = "NUMBER")]
    step: Option<usize>,
    /// One line a step, grouped into requests and stages
    #[arg(long, conflicts_with_all = ["step", "full", "files"])]
    tree: bool,
    /// Shorten nothing, and include what the harness told the model
    #[arg(long, conflicts_with = "files")]
    full: bool,
    /// Print this file as the run, the --request or the --step left it
    #[arg(long, value_name = "PATH", group = "files")]
    file: Option<String>,
    /// Print the net diff of the run, the --request or the --step
    #[arg(long, group = "files")]
    diff: bool,
    /// With --file or --diff: this request of the user's, as --tree numbers them
    #[arg(long, value_name = "NUMBER", requires = "files", conflicts_with = "step")]
    request: Option<usize>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let opened = args.run.open()?;
    let (analysis, count) = (&opened.analysis, opened.analysis.run().steps.len());
    crate::damage::warn_of_losses(&opened.trace);
    let steps = match (args.step, args.request) {
        (Some(0), _) if args.file.is_some() => 0..0,
        (Some(number), _) => index_of(number, count, "step").map(|index| index..index + 1)?,
        (_, Some(number)) => {
            let episodes = &analysis.facts().episodes;
            episodes[index_of(number, episodes.len(), "request")?].steps.clone()
        }
        _ => 0..count,
    };
    let past = Past { analysis, workspace: &opened.project };
    if let Some(path) = &args.file {
        return past::file(past, path, steps.end);
    }
    if args.diff {
        return past::diff(past, steps);
    }
    let text = match args.step {
        Some(_) => listing::step(analysis, StepId(steps.start)),
        None if args.tree => listing::tree(analysis),
        None => listing::run(analysis, args.full),
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn index_of(number: usize, count: usize, noun: &str) -> Result<usize> {
    ensure!(
        (1..=count).contains(&number),
        "there is no {noun} {number}; the run has {}, numbered from 1",
        counted(count, noun)
    );
    Ok(number - 1)
}
