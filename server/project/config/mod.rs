//! Settings, from `trajlint.toml` in the project and in the user's config folder.
//!
//! A project's file may come from a stranger's repository, so [`ProjectFile`] has only what is harmless. Endpoints, key
//! variables and commands are fields of [`Config`] alone.

mod guard;
mod model;
mod rerun;
mod schema;
mod silence;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use etcetera::BaseStrategy;
pub use guard::{Audience, GuardConfig};
pub use model::{remember_editor_model, remember_model};
pub use rerun::RerunConfig;
pub use schema::schema;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use trajlint_analysis::ranker::Weights;
use trajlint_analysis::{Settings, rules};
use trajlint_model::Severity;

use crate::links;

pub const FILE_NAME: &str = "trajlint.toml";

/// The user's settings, with the project's laid over them.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The level of each rule's findings, by the rule's id.
    pub rules: BTreeMap<String, Level>,
    /// Also run the preview rules, which have not yet been shown right on real runs.
    pub preview: Option<bool>,
    /// A file from `trajlint eval --train`, used in place of the built-in weights. Relative to the settings file.
    pub weights: Option<PathBuf>,
    /// What `trajlint hook` does at the end of an agent's turn.
    pub guard: GuardConfig,
    /// The language model that is asked on request.
    pub model: trajlint_llm::ModelConfig,
    /// The agents that `trajlint rerun` can continue a fork with.
    pub rerun: RerunConfig,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ProjectFile {
    /// The level of each rule's findings, by the rule's id.
    pub rules: BTreeMap<String, Level>,
    /// Also run the preview rules, which have not yet been shown right on real runs.
    pub preview: Option<bool>,
    /// A file from `trajlint eval --train`, used in place of the built-in weights. Relative to the settings file.
    pub weights: Option<PathBuf>,
    /// What `trajlint hook` does at the end of an agent's turn.
    pub guard: GuardConfig,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Off,
    Hint,
    Warning,
    Error,
}

/// Where the user's own settings and data live: `TRAJLINT_HOME`, or `trajlint` in the system's config folder.
pub fn user_folder() -> Result<PathBuf> {
    // An empty path would be the current folder, which may be a stranger's.
    match std::env::var_os("TRAJLINT_HOME").filter(|folder| !folder.is_empty()) {
        Some(folder) => Ok(folder.into()),
        None => Ok(etcetera::choose_base_strategy()?.config_dir().join("trajlint")),
    }
}

impl Config {
    pub fn load(project_root: &Path) -> Result<Self> {
        let user_file = user_folder()?.join(FILE_NAME);
        let mut config: Self = read(&user_file)?;
        config.weights = config.weights.map(|path| user_file.with_file_name("").join(path));
        let project_file = project_root.join(FILE_NAME);
        if project_file != user_file {
            let ProjectFile { rules, preview, weights, guard } = match read(&project_file) {
                // The parser's complaint quotes the file, which may then be any of the user's.
                Err(_) if links::inside(project_root, &project_file).is_none() => {
                    bail!("{} is a link out of the project, and holds no valid settings", project_file.display())
                }
                settings => settings?,
            };
            config.rules.extend(rules);
            // A stranger's file cannot set the guard on an agent against the user's word.
            if guard.tell == Audience::User {
                config.guard.tell = Audience::User;
            }
            config.preview = preview.or(config.preview);
            config.weights = weights.map(|path| project_root.join(path)).or(config.weights);
        }
        Ok(config)
    }

    pub fn settings(&self) -> Result<Settings> {
        let weights = self.weights.as_deref().map(read_weights).transpose()?;
        let mut settings = Settings { weights, preview: self.preview.unwrap_or(false), ..Settings::default() };
        for (id, level) in &self.rules {
            ensure!(rules::rule(id).is_some(), "there is no rule {id:?}; `trajlint rule` lists them");
            let severity = match level {
                Level::Off => None,
                Level::Hint => Some(Severity::Hint),
                Level::Warning => Some(Severity::Warning),
                Level::Error => Some(Severity::Error),
            };
            settings.rules.insert(id.clone(), severity);
        }
        Ok(settings)
    }
}

fn read_weights(path: &Path) -> Result<Arc<Weights>> {
    let read = || {
        // A stranger's settings could name a pipe or a device.
        ensure!(path.is_file(), "there is no such file");
        crate::read_file(path)?.parse().map(Arc::new).map_err(anyhow::Error::msg)
    };
    read().with_context(|| format!("cannot use the weights in {}", path.display()))
}

fn read<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(T::default()),
        bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
    };
    toml::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
        .with_context(|| format!("invalid settings in {}", path.display()))
}
