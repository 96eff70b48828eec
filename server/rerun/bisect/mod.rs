//! Finds the step that broke a check, by running it in a copy of the project as that was at one step and another.
//!
//! [`Bisect::plan`] only reads. [`Bisect::execute`] writes only to a folder of its own, which it removes again.

mod copy;
mod describe;
mod hunt;
mod judge;
mod search;
mod states;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use trajlint_analysis::Analysis;
use trajlint_model::{Proof, StepId};

use crate::changed::{ChangedFiles, is_under, named_by_user, unseen_effects};
use crate::checkout::{Checkout, Ignored};
use crate::paths::PathMap;
use crate::restore::listed;
use states::States;

/// A check needs its installed packages, but what Git ignores can also be a data set.
const LARGEST_WITH_IGNORED: u64 = 2_000_000_000;

pub struct Options {
    /// A shell command that fails on the mistake.
    pub check: String,
    /// The step after which it is known to fail, if that is not the last.
    pub until: Option<StepId>,
    /// Files and folders that stay as they are now, such as a new test.
    pub keep: Vec<PathBuf>,
    /// The checkout to copy.
    pub workspace: PathBuf,
    /// Where that checkout was when the log was written, if the log does not say.
    pub recorded_root: Option<String>,
    /// Where to make the copy's folder.
    pub parent: PathBuf,
    /// All that Git ignores, whatever its size.
    pub copies_ignored: bool,
    /// How often the results on both sides of the step are tried again.
    pub repeats: usize,
    /// For each run of the check.
    pub timeout: Duration,
}

/// Prints as the plan that the user approves.
pub struct Bisect<'a> {
    analysis: &'a Analysis,
    options: Options,
    until: StepId,
    folder: TempDir,
    checkout: Checkout,
    ignored: Ignored,
    paths: PathMap,
    states: States<'a>,
    /// The places of [`Options::keep`].
    kept: Vec<PathBuf>,
    /// What stays in every state as it is now, each as a clause.
    gaps: Vec<String>,
}

/// Prints as what the user is told.
pub struct Report {
    pub finding: Finding,
    pub check: String,
    /// The last step that was replayed.
    pub until: StepId,
    /// How often the check was run.
    pub runs: usize,
    /// What weakens the finding, each as a clause.
    pub warnings: Vec<String>,
}

pub enum Finding {
    Broke(Proof),
    /// The check passes after the last step.
    Passes,
    /// It fails before the first step too, and passes in no state that was tried.
    FailsFromTheStart {
        failure: String,
    },
    /// It fails at the start in another way, and passes in no state that was tried.
    NeverPasses {
        at_start: String,
        /// The first step after which it is known to fail as it does in the end.
        since: StepId,
    },
    /// It passes on the commit that the run started from. These files differ from that, and the log does not show how.
    NotRebuilt {
        files: Vec<String>,
    },
    /// It passes before the first of these steps and fails after the last, and none of them is shown to do it alone.
    Between {
        steps: Vec<StepId>,
    },
    /// It has passed and failed on the same files.
    Flaky {
        /// As in "after step 3".
        state: String,
    },
}

impl<'a> Bisect<'a> {
    pub fn plan(analysis: &'a Analysis, options: Options) -> Result<Self> {
        let run = analysis.run();
        ensure!(!run.steps.is_empty(), "this run has no steps");
        let until = options.until.unwrap_or(StepId(run.steps.len() - 1));
        ensure!(until.0 < run.steps.len(), "there is no step {until}: the run has {}", run.steps.len());
        let (checkout, ignored) = open(analysis, &options)?;
        let folder = crate::private_folder(&options.parent, "trajlint-bisect-", &checkout)?;
        let recorded = options.recorded_root.as_deref().or(run.cwd.as_deref());
        // Some tools name a package after its folder.
        let copy = folder.path().join("copy").join(checkout.root.file_name().unwrap_or("project".as_ref()));
        let paths = PathMap::new(&checkout.root, &options.workspace, recorded, copy)?;

        let kept = named_by_user(&checkout.root, &options.keep)?;
        let histories = trajlint_fixes::Rewind::of_each_file(analysis);
        let mut changed = ChangedFiles::among(histories, .., &checkout.root, checkout.commit.as_ref(), &paths);
        changed.files.retain(|file| !is_under(&kept, &file.path));
        let mut gaps = Vec::new();
        gaps.extend(changed.unusable.iter().map(|(path, reason)| format!("{}, since {reason}", path.display())));
        gaps.extend(
            changed.outside.iter().map(|name| format!("{name}, which is outside the project or holds settings")),
        );
        let unseen = unseen_effects(analysis, ..);
        if !unseen.is_empty() {
            gaps.push(format!("whatever else the commands of {} did", listed(unseen)));
        }
        let states = States::new(changed.files, until);
        ensure!(
            !states.steps.is_empty(),
            "up to step {until} the log shows no change to a file in {}, so there is nothing to bisect",
            checkout.root.display()
        );
        Ok(Self { analysis, options, until, folder, checkout, ignored, paths, states, kept, gaps })
    }

    /// `progress` is told of each run of the check.
    pub fn execute(self, progress: &dyn Fn(&str)) -> Result<Report> {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(hunt::hunt(&self, progress))
    }
}

fn open(analysis: &Analysis, options: &Options) -> Result<(Checkout, Ignored)> {
    let open = |ignored| Ok((Checkout::open(&options.workspace, analysis.run(), ignored)?, ignored));
    if options.copies_ignored {
        return open(Ignored::All);
    }
    match open(Ignored::NoCaches) {
        Ok((checkout, ignored)) if checkout.bytes() <= LARGEST_WITH_IGNORED => Ok((checkout, ignored)),
        // An ignored folder may also be unreadable, as a container's volume is.
        _ => open(Ignored::None),
    }
}
