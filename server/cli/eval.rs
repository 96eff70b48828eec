//! `trajlint eval`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use trajlint_analysis::ranker::Weights;
use trajlint_eval::{Example, Method, Tally, predict};
use trajlint_project::{References, write};

/// Measure accuracy on labelled runs, or train the ranker on them
#[derive(clap::Args)]
pub struct Args {
    /// Label files (JSON Lines), or folders of Who&When or RootSE runs as published
    #[arg(required = true)]
    labels: Vec<PathBuf>,
    /// Diagnose each run with weights trained on the other tasks
    #[arg(long, group = "mode")]
    cross_validate: bool,
    /// Diagnose each set with weights trained on the other sets
    #[arg(long, group = "mode")]
    leave_set_out: bool,
    /// Cross-validate without each family of signals in turn
    #[arg(long, group = "mode")]
    ablate: bool,
    /// Diagnose with the weights that the signals have before any training
    #[arg(long, group = "mode")]
    untrained: bool,
    /// Train on all the labels and write the weights to this file
    #[arg(long, group = "mode", value_name = "FILE")]
    train: Option<PathBuf>,
    /// Diagnose with this reference, as `check` does
    #[arg(long, value_name = "PATH")]
    reference: Vec<PathBuf>,
    /// Also list each run whose step was missed
    #[arg(long, conflicts_with_all = ["ablate", "train"])]
    misses: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let project = crate::input::project()?;
    let examples = trajlint_eval::load(&project, &args.labels, References::open(&project, &args.reference)?)?;
    let mut out = std::io::stdout().lock();
    if let Some(file) = &args.train {
        let weights = trajlint_eval::train(&examples.iter().collect::<Vec<_>>(), None);
        let is_weights = |text: String| text.parse::<Weights>().is_ok();
        let save = if std::fs::read_to_string(file).is_ok_and(is_weights) { write::replace } else { write::create };
        save(file, weights.to_string().as_bytes(), write::Access::Shared)
            .with_context(|| format!("cannot write the weights to {}", file.display()))?;
    } else if args.ablate {
        ablate(&examples, &mut out)?;
    } else {
        let untrained = Weights::default();
        let method = match args {
            Args { cross_validate: true, .. } => Method::CrossValidated { without: None },
            Args { leave_set_out: true, .. } => Method::OtherSets,
            Args { untrained: true, .. } => Method::Fixed(&untrained),
            _ => Method::Fixed(project.settings.weights()),
        };
        let diagnoses = predict(&examples, method);
        if args.misses {
            writeln!(out, "{}", trajlint_eval::misses(&examples, &diagnoses))?;
        }
        write!(out, "{}", trajlint_eval::table(&examples, &diagnoses))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn ablate(examples: &[Example], out: &mut impl Write) -> Result<()> {
    for without in std::iter::once(None).chain(trajlint_eval::families(examples).into_iter().map(Some)) {
        let tally = Tally::new(examples.iter().zip(&predict(examples, Method::CrossValidated { without })));
        writeln!(
            out,
            "without {:18} exact {}   top three {}",
            without.unwrap_or("nothing"),
            tally.exact,
            tally.top_three
        )?;
    }
    Ok(())
}
