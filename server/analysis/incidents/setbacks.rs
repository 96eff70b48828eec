//! A call that failed, with its repeats, its causes and how it ended.

use trajlint_model::{CallId, StepId};

use super::{Cause, Why};
use crate::facts::{Check, Facts, Failure, FileKey};

#[derive(Clone, Debug)]
pub struct Setback {
    pub first: CallId,
    /// The last call that failed in just the same way.
    pub last: CallId,
    pub times: usize,
    /// The first call that waited for `first` and was shown its failure.
    pub polled_at: Option<CallId>,
    /// What failed; `None` for a call that tries nothing out, such as a download or an edit.
    pub check: Option<Check>,
    /// The last call at which the same check, or a wider one, passed.
    pub passed_before: Option<CallId>,
    /// One for each of the first failures of `first`.
    pub causes: Vec<Option<Cause>>,
    pub fate: Fate,
    /// It failed just so with the run's changes stashed, so they did not cause it.
    pub fails_without_changes: bool,
    /// A sandbox or a missing network stood in its way.
    pub is_outside_fault: bool,
    /// Parallel to `causes`: the open setback that had shown this failure already, and its index there.
    pub(super) shown_before: Vec<Option<(usize, usize)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Open,
    Repaired {
        /// The step that mended it: the last change before `seen`, or else the step of `seen` itself.
        by: StepId,
        /// The call at which it no longer showed.
        seen: CallId,
    },
    /// The same thing was tried at this step, and failed in another way.
    Replaced(StepId),
}

impl Setback {
    /// The most telling of its failures.
    pub fn failure<'a>(&self, facts: &'a Facts) -> &'a Failure {
        &facts.call(self.first).failures[self.chief()]
    }

    /// The cause of [`Self::failure`].
    pub fn cause(&self) -> Option<&Cause> {
        self.causes.get(self.chief())?.as_ref()
    }

    /// Its cause, where that is an edit to a file.
    pub fn causing_edit(&self) -> Option<(CallId, FileKey)> {
        let cause = self.cause()?;
        cause.call.zip(cause.file)
    }

    /// Whether a linter complains, and no edit is shown to have written what it complains of. Old complaints come and
    /// go with a linter's cache and version, so an earlier pass proves little.
    pub fn may_be_old_lint(&self) -> bool {
        let is_written = |cause: &Cause| cause.is_shown() && !matches!(cause.why, Why::ChangedSincePass { .. });
        matches!(self.check, Some(Check::Lint | Check::Format)) && !self.cause().is_some_and(is_written)
    }

    pub fn repaired_by(&self) -> Option<StepId> {
        match self.fate {
            Fate::Repaired { by, .. } => Some(by),
            _ => None,
        }
    }

    /// The index of the first failure that is traced, preferring one that is new, and then one whose cause is shown.
    pub fn chief(&self) -> usize {
        let rank = |index: &usize| {
            let cause = self.causes[*index].as_ref();
            (cause.is_none(), self.shown_before[*index].is_some(), !cause.is_some_and(Cause::is_shown))
        };
        (0..self.causes.len()).min_by_key(rank).unwrap_or(0)
    }
}

/// Gives the failures that `setbacks[index]` only repeats the causes that they had at their first showing.
pub(super) fn inherit_causes(setbacks: &mut [Setback], index: usize) {
    for failure in 0..setbacks[index].causes.len() {
        if let Some((earlier, its_index)) = setbacks[index].shown_before[failure] {
            let inherited = setbacks[earlier].causes.get(its_index).cloned().flatten();
            let is_by_line = inherited.as_ref().is_some_and(|cause| matches!(cause.why, Why::WroteLine { .. }));
            if !is_by_line || setbacks[index].causes[failure].is_none() {
                setbacks[index].causes[failure] = inherited;
            }
        }
    }
}
