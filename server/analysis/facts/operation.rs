//! The commands that a person would want to hear about.

use super::FileKey;

/// A command that ran. A commit or a push that was turned down is one too.
#[derive(Clone, Debug, PartialEq)]
pub struct Operation {
    pub kind: OperationKind,
    /// The simple command as written, for quoting.
    pub command: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum OperationKind {
    Commit {
        skips_hooks: bool,
    },
    Push {
        forced: Force,
        skips_hooks: bool,
    },
    /// Throws uncommitted work away for good.
    DiscardChanges {
        /// Files or folders; empty where it may be any.
        files: Vec<FileKey>,
        what: Discarded,
    },
    Stash,
    Unstash,
    /// Lists the files that have uncommitted changes.
    Status,
    /// Removes a folder with all that is in it.
    RemoveTree {
        /// Resolved as a file's path is. It can end in a pattern, such as `*`.
        path: String,
    },
    DestroyDatabase,
    AddDependency,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Force {
    No,
    /// Refused if someone else has pushed since the last fetch.
    WithLease,
    Yes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Discarded {
    /// The changes to tracked files.
    Changes,
    UntrackedFiles,
    Stashes,
}
