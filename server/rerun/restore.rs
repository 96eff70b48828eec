//! What it takes to bring the copy to the point of the fork.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use trajlint_analysis::Analysis;
use trajlint_analysis::facts::{Action, CallFacts, Status};
use trajlint_analysis::workspace::Change;
use trajlint_fixes::{Content, Rewind};
use trajlint_model::{CallId, StepId};

use crate::checkout::{Checkout, with_folder};
use crate::paths::{PathMap, writable};
use crate::{Options, replay};

#[derive(Default)]
pub struct Restoration {
    /// The files that are to differ from the checkout's: as at the fork, or at the start if commands are replayed.
    pub files: Vec<(PathBuf, Content)>,
    /// Every file of the workspace that the run changed.
    pub edited: BTreeSet<PathBuf>,
    /// In order. Empty unless commands are replayed.
    pub replays: BTreeMap<CallId, Replay>,
    /// What the copy will lack or have too much of, each as a clause.
    pub gaps: Vec<String>,
}

pub enum Replay {
    Command { line: String, folder: PathBuf },
    Edits(Vec<(PathBuf, Change)>),
}

impl Restoration {
    pub fn plan(analysis: &Analysis, checkout: &Checkout, paths: &PathMap, options: &Options) -> Self {
        let mut restoration = Self::default();
        let point = if options.replays_commands { StepId(0) } else { options.step };
        for rewind in Rewind::of_each_file(analysis) {
            let file = &analysis.facts().files[rewind.file];
            let Some(path) = paths.relative(&file.path).and_then(|path| writable(&checkout.root, &path)) else {
                if rewind.first < options.step {
                    restoration
                        .gaps
                        .push(format!("{}: refused, as it is outside the workspace or holds settings", file.name));
                }
                continue;
            };
            restoration.edited.insert(path.clone());
            let restored =
                read(&checkout.root.join(&path)).map_err(|_| "it is not a text file".to_owned()).and_then(|current| {
                    let content = rewind.before(point, &current, &checkout.committed(&path));
                    let content = content
                        .map_err(|step| format!("the change at step {step} can be neither replayed nor taken back"))?;
                    Ok((content, current))
                });
            match restored {
                Ok((content, current)) if content == current => {}
                Ok((content, _)) => restoration.files.push((path.clone(), content)),
                Err(reason) => restoration.gaps.push(format!("{}: left as it is now, since {reason}", file.name)),
            }
            for change in rewind.changes() {
                let is_by_tool = analysis.facts().call(change.call).command.is_none();
                if is_by_tool
                    && (point..options.step).contains(&change.call.step)
                    && let Replay::Edits(edits) =
                        restoration.replays.entry(change.call).or_insert(Replay::Edits(Vec::new()))
                {
                    edits.push((path.clone(), change.clone()));
                }
            }
        }
        restoration.add_commands(analysis, paths, options);
        restoration
    }

    fn add_commands(&mut self, analysis: &Analysis, paths: &PathMap, options: &Options) {
        let (mut skipped, mut later) = (Vec::new(), Vec::new());
        let mut refused = BTreeMap::<_, Vec<_>>::new();
        for (id, call) in
            analysis.facts().calls().filter(|(_, call)| matches!(call.status, Status::Ok | Status::Failed))
        {
            let Some(command) = &call.command else { continue };
            let only_looks = call
                .actions
                .iter()
                .all(|action| matches!(action, Action::Read { .. } | Action::Explore | Action::Wait));
            if id.step < options.step && options.replays_commands && !only_looks {
                match replay::folder(analysis, id, paths) {
                    Ok(folder) => {
                        _ = self.replays.insert(id, Replay::Command { line: paths.in_text(&command.decode()), folder })
                    }
                    Err(refusal) => refused.entry(refusal).or_default().push(id.step),
                }
            } else if has_unseen_effects(call) {
                if id.step < options.step { &mut skipped } else { &mut later }.push(id.step);
            }
        }
        for (refusal, steps) in refused {
            self.gaps.push(format!("what the command did at {}: not replayed, as {}", listed(steps), refusal.reason()));
        }
        if !skipped.is_empty() {
            self.gaps.push(format!(
                "whatever else the commands of {} did; --replay-commands runs them again",
                listed(skipped)
            ));
        }
        if !later.is_empty() {
            self.gaps.push(format!(
                "whatever else the commands of {} left in your checkout is copied with it",
                listed(later)
            ));
        }
    }
}

/// Whether the command may have changed files in ways that the log does not show.
pub fn has_unseen_effects(call: &CallFacts) -> bool {
    use trajlint_analysis::facts::Purpose::{Other, Program};
    call.actions.iter().any(|action| match action {
        Action::Run(execution) => matches!(execution.purpose, Program | Other),
        action => matches!(
            action,
            Action::Install | Action::Change | Action::Fetch | Action::Revert { .. } | Action::Rewrite { .. }
        ),
    })
}

pub fn listed(mut steps: Vec<StepId>) -> String {
    const SHOWN: usize = 8;
    steps.dedup();
    let numbers: Vec<_> = steps.iter().take(SHOWN).map(StepId::to_string).collect();
    let more = if steps.len() > SHOWN { format!(" and {} more", steps.len() - SHOWN) } else { String::new() };
    format!("step{} {}{more}", if steps.len() == 1 { "" } else { "s" }, numbers.join(", "))
}

pub fn read(path: &Path) -> std::io::Result<Content> {
    read_with(path, std::fs::read_to_string)
}

/// `None` where there is no file.
pub fn read_with<'a, T>(path: &'a Path, read: fn(&'a Path) -> std::io::Result<T>) -> std::io::Result<Option<T>> {
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        // Reading a pipe or a device might never end.
        Ok(metadata) if !metadata.is_file() => Err(ErrorKind::InvalidInput.into()),
        _ => read(path).map(Some),
    }
}

/// Changes a file of the copy. The path is checked again, since a replayed command may have made a link.
pub fn change(copy: &Path, path: &Path, content: impl FnOnce(&Content) -> Option<Content>) -> Result<()> {
    let path = copy.join(writable(copy, path).context("it leads outside the copy")?);
    let current = read(&path)?;
    match content(&current).context("the recorded edit does not fit it")? {
        Some(text) => std::fs::write(with_folder(path)?, text)?,
        None if current.is_some() => std::fs::remove_file(path)?,
        None => {}
    }
    Ok(())
}
