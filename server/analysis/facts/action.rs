//! The things that a call can do.

use std::ops::RangeInclusive;
use std::sync::Arc;

use trajlint_model::Text;

use super::FileKey;

#[derive(Clone, Debug)]
pub enum Action {
    Read {
        file: FileKey,
        /// The lines asked for, from 1; `None` for all. A range with no end runs to `u32::MAX`.
        lines: Option<RangeInclusive<usize>>,
        shown: Shown,
    },
    /// Lists, searches or asks about the workspace, changing nothing.
    Explore,
    Edit(Edit),
    Delete {
        file: FileKey,
    },
    /// Gives a file or a folder another name. Moving a file over one that the run knows is an edit and a deletion.
    Move {
        from: FileKey,
        to: FileKey,
    },
    /// Changes files in ways that the call does not spell out: a formatter, `sed` over many files, a merge.
    Rewrite {
        /// Empty where it may be any file.
        files: Vec<FileKey>,
        by_formatter: bool,
        /// The script of a `sed` or `perl`; empty for the others.
        script: Text,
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

/// Whether a call's output is the text of the file that it reads, and nothing else. The harness may still have cut
/// the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    /// As it stands, from the first line asked for.
    Plain,
    /// Each line after its number.
    Numbered,
    /// Filtered, mixed with other output, or from a line whose number is not known.
    No,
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
    /// `kind`, `old` and `new` say byte for byte what is written, and it is written once.
    pub exact: bool,
    /// The line, from 1, at which `old` began before the patch, where a hunk's header says so.
    pub line: Option<usize>,
    /// The file whose whole content it takes.
    pub copied_from: Option<FileKey>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EditKind {
    /// `new` is the whole file.
    Write,
    Append,
    /// Exactly `old` becomes exactly `new`: an edit tool, a hunk of a patch with its context, or, not
    /// exactly, a script that calls `replace`.
    Replace {
        all: bool,
    },
    /// These lines, from 1, become the whole lines in `new`. The range may run past the end of the file.
    Lines(RangeInclusive<usize>),
    /// The whole lines in `new` go after this many lines.
    Insert {
        after: usize,
    },
    /// As `sed` substitutes: in each line, or each of `lines`, the first `old` or `all` of them become `new`. It
    /// succeeds where nothing matches.
    Substitute {
        all: bool,
        lines: Option<RangeInclusive<usize>>,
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
    /// The working folder in which it ran.
    pub folder: Arc<str>,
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

impl Execution {
    /// Whether it runs code that the command line itself holds, as `python -c` does.
    pub fn is_inline(&self) -> bool {
        self.purpose == Purpose::Program && self.file.is_none() && !self.key.contains(" run")
    }
}

impl Purpose {
    pub fn is_check(self) -> bool {
        self != Self::Other
    }
}

impl Edit {
    pub(super) fn new(file: FileKey, kind: EditKind, old: Text, new: Text) -> Self {
        let exact = !matches!(kind, EditKind::Pattern | EditKind::Script | EditKind::Generated);
        let is_by_line = matches!(kind, EditKind::Lines(_) | EditKind::Insert { .. });
        let lacks_line_feed = is_by_line && !new.is_empty() && !new.decode().ends_with('\n');
        let new = if lacks_line_feed { Text::derived(new.decode() + "\n", new.span()) } else { new };
        Self { file, kind, old, new, applied: true, exact, line: None, copied_from: None }
    }
}

impl EditKind {
    /// Whether it changes whatever matches `old`, which may be nothing.
    pub fn is_by_pattern(&self) -> bool {
        matches!(self, Self::Substitute { .. } | Self::Pattern)
    }
}

impl Action {
    pub fn changes_state(&self) -> bool {
        matches!(
            self,
            Self::Edit(_)
                | Self::Delete { .. }
                | Self::Move { .. }
                | Self::Rewrite { .. }
                | Self::Revert { .. }
                | Self::Install
                | Self::Change
                | Self::Kill
        )
    }

    pub(super) fn is_run(&self) -> bool {
        matches!(self, Self::Run(_))
    }

    pub(super) fn as_edit_mut(&mut self) -> Option<&mut Edit> {
        if let Self::Edit(edit) = self { Some(edit) } else { None }
    }

    /// The file that it is chiefly about.
    pub fn file(&self) -> Option<FileKey> {
        match self {
            Self::Read { file, .. } | Self::Delete { file } | Self::Edit(Edit { file, .. }) => Some(*file),
            Self::Move { to, .. } => Some(*to),
            Self::Revert { files, .. } => files.first().copied(),
            Self::Run(execution) => execution.file,
            _ => None,
        }
    }
}
