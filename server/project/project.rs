//! The folder that the user works in, with its settings.

use std::path::{Path, PathBuf};

use anyhow::Result;
use trajlint_analysis::{Analysis, Settings};
use trajlint_model::Trace;

use crate::config::{self, Config};

#[derive(Clone, Debug)]
pub struct Project {
    /// The nearest folder with a `trajlint.toml` or a `.git`; failing that, the one it was opened in.
    pub root: PathBuf,
    pub config: Config,
    pub settings: Settings,
}

impl Project {
    pub fn open(folder: &Path) -> Result<Self> {
        let root = Self::with_defaults(folder).root;
        let config = Config::load(&root)?;
        Ok(Self { settings: config.settings()?, root, config })
    }

    /// The project without its settings, for going on when they are invalid.
    pub fn with_defaults(folder: &Path) -> Self {
        let is_root = |folder: &&Path| folder.join(config::FILE_NAME).is_file() || folder.join(".git").exists();
        let root = folder.ancestors().find(is_root).unwrap_or(folder).to_owned();
        Self { root, config: Config::default(), settings: Settings::default() }
    }

    /// The analysis that every view shows for the run at `index`.
    pub fn analyse(&self, trace: &Trace, index: usize) -> Analysis {
        self.with_stored_verdicts(self.analyse_offline(trace, index))
    }

    /// The same, sooner where the run has only grown since `earlier`.
    pub fn analyse_again(&self, trace: &Trace, index: usize, earlier: Option<&Analysis>) -> Analysis {
        self.with_stored_verdicts(Analysis::after(earlier, trace, index, &self.settings))
    }

    /// Puts models' answers in the place of the offline verdicts, replayed ones before those, and confirmed ones first.
    pub fn with_stored_verdicts(&self, offline: Analysis) -> Analysis {
        self.cases().recall(crate::proofs::apply(crate::answers::apply(offline)))
    }
}
