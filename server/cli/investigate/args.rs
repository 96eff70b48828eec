//! The flags of `trajlint investigate`.

use crate::check::Printing;
use crate::input::ManyRuns;
use crate::model_choice::ModelChoice;
use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::num::NonZeroUsize;
use trajlint_llm::{ModelConfig, Stage};
use trajlint_project::Project;

/// Ask a language model why a run failed, or about one step; the editor then shows its answer too
#[derive(clap::Args)]
#[command(after_help = "Exit status: as for `check`, and 2 if the model could not be asked.")]
pub struct Args {
    #[command(flatten)]
    pub(super) runs: ManyRuns,
    #[command(flatten)]
    pub(super) printing: Printing,
    /// Ask what happened at this step, in any run
    #[arg(long, value_name = "N", conflicts_with_all = ["deep", "skip", "single_prompt"])]
    pub(super) step: Option<NonZeroUsize>,
    /// Ask this, about --step or else the decisive step
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["deep", "skip", "single_prompt", "forget"])]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(super) question: Option<String>,
    /// Send nothing, and print what would be sent
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Remove the stored answers, and ask nothing
    #[arg(long, conflicts_with = "dry_run")]
    pub(super) forget: bool,
    /// How many runs to investigate at a time
    #[arg(long, short, default_value = "4")]
    pub(super) jobs: NonZeroUsize,
    /// Use the pipeline of three to seven requests, in place of one
    #[arg(long)]
    pub(super) deep: bool,
    /// Leave stages of --deep out, for comparison
    #[arg(long, value_name = "STAGE", value_delimiter = ',', value_parser = optional_stage())]
    pub(super) skip: Vec<Stage>,
    /// Ask once with the whole trace, for comparison
    #[arg(long, conflicts_with_all = ["skip", "deep"])]
    pub(super) single_prompt: bool,
    #[command(flatten)]
    pub(super) model: ModelChoice,
}

impl Args {
    /// The model that the flags or the settings name. With none, a user at a terminal is asked once.
    pub(super) fn settled_model(&self, project: &Project, subject: &str) -> Result<ModelConfig> {
        let config = self.model.over(&project.config.model)?;
        if config.provider().is_some() || !super::first_use::can_ask() {
            return Ok(config);
        }
        ensure!(
            super::first_use::choose_model(subject, !self.runs.verdict.reference.is_empty())?,
            "no model was chosen, so nothing was sent"
        );
        self.model.over(&Project::open(&project.root)?.config.model)
    }
}

fn optional_stage() -> impl TypedValueParser<Value = Stage> {
    let stage = |name: String| Stage::OPTIONAL.into_iter().find(|stage| stage.name() == name).ok_or("no such stage");
    PossibleValuesParser::new(Stage::OPTIONAL.map(Stage::name)).try_map(stage)
}
