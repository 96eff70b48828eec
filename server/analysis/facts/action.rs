//! The things that a call can do.

use std::ops::RangeInclusive;

use trajlint_model::Text;

use super::FileKey;

#[derive(Clone, Debug)]
pub enum Action {
    Read {
        file: FileKey,
        lines: Option<RangeInclusive<usize>>,
    },
    /// Lists, searches or asks about the workspace, changing nothing.
    Explore,
    Edit(Edit),
    Delete {
        file: FileKey,
    },
    /// Throws changes away with version control; every file's when `files` is empty.
    Revert {
        files: Vec<FileKey>,
        can_be_undone: bool,
    },
    Run(Execution),
    Install,
    /// Asks the network for something.
    Fetch,
    /// Changes something other than a file's text: folders, permissions, commits, a booking.
    Change,
    /// Asks a service for data.
    Lookup,
    Plan,
    Delegate,
    AskUser,
    /// Sleeps, or polls a job.
    Wait,
    Kill,
    Submit,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub file: FileKey,
    pub kind: EditKind,
    /// The text that it replaces, as far as the call says.
    pub old: Text,
    /// The text that it puts in, as far as the call says.
    pub new: Text,
    pub applied: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EditKind {
    /// `new` is the whole file.
    Write,
    Append,
    /// Exactly `old` becomes exactly `new`: an edit tool, or a hunk of a patch with its context.
    Replace {
        all: bool,
    },
    /// These lines, by number, become `new`.
    Lines(RangeInclusive<usize>),
    /// `new` goes after this many lines.
    Insert {
        after: usize,
    },
    /// `old` is a regular expression, roughly made literal, that says where `new` goes.
    Pattern,
    /// A program rewrites the file; `new` is the program's text.
    Script,
    /// The file takes the output of a command, or another file's content, which the call does not show.
    Generated,
}

#[derive(Clone, Debug)]
pub struct Execution {
    pub purpose: Purpose,
    /// The program and its operands without options, so that reruns of one check are equal.
    pub key: String,
    /// The script or program of the workspace that it runs.
    pub file: Option<FileKey>,
    pub background: bool,
    /// It will outlive the agent.
    pub detached: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Test,
    /// A compiler, type checker or linter.
    Build,
    /// A script, inline code or a built program.
    Program,
    /// A request to a service on the same machine.
    Probe,
    Other,
}

impl Purpose {
    pub fn is_check(self) -> bool {
        self != Self::Other
    }
}

impl Edit {
    pub(super) fn action(file: FileKey, kind: EditKind, old: Text, new: Text) -> Action {
        Action::Edit(Self { file, kind, old, new, applied: false })
    }
}

impl Action {
    pub fn changes_state(&self) -> bool {
        matches!(
            self,
            Self::Edit(_) | Self::Delete { .. } | Self::Revert { .. } | Self::Install | Self::Change | Self::Kill
        )
    }

    /// The file that it is chiefly about.
    pub fn file(&self) -> Option<FileKey> {
        match self {
            Self::Read { file, .. } | Self::Delete { file } | Self::Edit(Edit { file, .. }) => Some(*file),
            Self::Revert { files, .. } => files.first().copied(),
            Self::Run(execution) => execution.file,
            _ => None,
        }
    }
}
