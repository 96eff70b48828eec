//! A file as it stood at some step, and what some steps did to the files: the answers, with what is unsure in them.

use trajlint_model::StepId;

use crate::facts::FileKey;

#[derive(Clone, Debug, PartialEq)]
pub struct FileAt {
    pub body: Body,
    /// `None` if it is exact.
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Absent,
    Whole(String),
    /// The known lines in order, with a `None` wherever others may come. The first `numbered` have their places.
    Parts {
        lines: Vec<Option<String>>,
        numbered: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The log shows only parts of the file.
    Gaps,
    /// A formatter, a script, version control or an unlogged subagent may have changed it.
    UnseenChange,
    /// This later step found the file other than the log would have it.
    Contradicted(StepId),
    /// It is worked back from this later step's sight of it, over steps or prompts that may have changed it.
    FromLaterLook(StepId),
    /// It is worked back from the project's file as that is now.
    FromDisk,
    /// The run wrote it without a look, and the log does not say whether it was there.
    MayHaveExisted,
    /// The diff has changes that no step made.
    WithOutsideChanges,
    /// The diff lacks what this step did, which the log does not spell out.
    WithoutStep(StepId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileDiff {
    pub file: FileKey,
    pub before: Body,
    pub after: Body,
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Debug, Default)]
pub struct NetDiff {
    pub files: Vec<FileDiff>,
    /// The steps that may have changed any file without the log showing how.
    pub sweeping_steps: Vec<StepId>,
}
