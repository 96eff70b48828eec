//! `trajlint cases confirm`

use std::io::Write;

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use trajlint_model::{Blame, Category, StepId};
use trajlint_project::cases::Choice;

use super::say;
use crate::input::{OneRun, Opened};

/// Store a run's verdict as a case, as it is or corrected; from then on the run shows it
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: OneRun,
    /// Move the verdict to this step
    #[arg(long, value_name = "N", value_parser = step)]
    step: Option<StepId>,
    /// The mistake, in your own words
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    reason: Option<String>,
    /// What the agent should have done
    #[arg(long, value_name = "TEXT")]
    fix: Option<String>,
    /// Who is at fault; `verifier` without --step blames no step
    #[arg(long, value_parser = super::blame())]
    blame: Option<Blame>,
    /// The kind of mistake
    #[arg(long, value_parser = super::category())]
    category: Option<Category>,
    /// A mode that `trajlint cases modes` lists, or `unclassified` if none fits
    #[arg(long)]
    mode: Option<String>,
}

impl Args {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let Self { run, step, reason, fix, blame, category, mode } = self;
        let Opened { project, trace, analysis, .. } = run.open()?;
        let case = project.cases().confirm(&trace, &analysis, &Choice { step, blame, category, mode, reason, fix })?;
        say(out, format_args!("Stored case {}, {}: {}", case.id.short(), case.verdict.place(), case.summary()))
    }
}

fn step(number: &str) -> Result<StepId> {
    number.parse::<usize>()?.try_into().map_err(anyhow::Error::msg)
}
