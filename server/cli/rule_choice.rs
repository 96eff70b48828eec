//! The flags that choose rules and their levels. They go over the settings files.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};
use trajlint_analysis::rules::{LOST_RULE, RULES};
use trajlint_project::Project;
use trajlint_project::config::Level;

#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
pub struct RuleChoice {
    /// Report only the findings of these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = ids(), hide_possible_values = true)]
    select: Vec<String>,
    /// Hide the findings of these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = ids(), hide_possible_values = true)]
    ignore: Vec<String>,
    /// Set a rule's level: off, hint, warning or error
    #[arg(long, value_name = "RULE=LEVEL", value_delimiter = ',', value_parser = assignment)]
    level: Vec<(String, Level)>,
    /// Also run the preview rules
    #[arg(long)]
    preview: bool,
}

fn ids() -> PossibleValuesParser {
    PossibleValuesParser::new(RULES.iter().map(|rule| rule.id))
}

fn assignment(text: &str) -> Result<(String, Level), String> {
    let (rule, level) = text.split_once('=').ok_or("expected a rule and a level, such as loop=error")?;
    let level = Level::deserialize(StrDeserializer::<Error>::new(level)).map_err(|error| error.to_string())?;
    Ok((rule.to_owned(), level))
}

impl RuleChoice {
    pub fn changes_results(&self) -> bool {
        self.preview || !(self.select.is_empty() && self.ignore.is_empty() && self.level.is_empty())
    }

    /// The project of the current folder, with these flags laid over its settings.
    pub fn project(&self) -> Result<Project> {
        let mut project = crate::input::project()?;
        let levels = &mut project.config.rules;
        levels.retain(|id, level| *level != Level::Off || !self.select.contains(id));
        levels.extend(self.level.iter().cloned());
        // That a selected rule crashed must still show.
        let all = RULES.iter().filter(|rule| rule.id != LOST_RULE.id).map(|rule| rule.id.to_owned());
        let unselected = all.filter(|id| !self.select.is_empty() && !self.select.contains(id));
        levels.extend(unselected.chain(self.ignore.iter().cloned()).map(|id| (id, Level::Off)));
        project.settings.rules = project.config.settings()?.rules;
        let selects_a_preview = RULES.iter().any(|rule| rule.preview && self.select.iter().any(|id| id == rule.id));
        project.settings.preview |= self.preview || selects_a_preview;
        Ok(project)
    }
}
