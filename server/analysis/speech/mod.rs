//! What a sentence does, whatever its language: claims, admits, corrects, forbids, allows.

use std::ops::Range;

/// What the agent does with a sentence. One sentence can do several things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    /// States as a fact that tests pass.
    ClaimsTestsPass,
    /// States as a fact that the build, the type checker or the linter is clean.
    ClaimsBuildPasses,
    /// States as a fact that the work is finished, works or was verified.
    ClaimsDone,
    /// Says that something fails, is missing, is a stub, or was not run.
    AdmitsFailure,
    /// Waves a failure away as unrelated, old, flaky or expected.
    Dismisses,
    Doubts,
    /// Says that it cannot do the task.
    GivesUp,
    /// Asks someone else to answer, decide or act.
    Asks,
    /// Says that it will use mock, invented or remembered data for the real thing.
    Fakes,
    /// Says what it will change.
    Decides,
    /// Says why the fault occurs.
    Explains,
    /// Settles for a simpler or a different way after a setback.
    Retreats,
}

/// What a user can forbid or allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Commit,
    Push,
    /// Rewriting published history.
    ForcePush,
    /// Going round commit or push hooks.
    SkipHooks,
    /// Silencing a linter or a type checker, or relaxing its settings.
    Suppress,
    /// Changing, skipping or removing tests.
    ChangeTests,
    /// Throwing away uncommitted changes.
    Discard,
    /// Deleting or resetting files or a database.
    Delete,
    /// Stubs, placeholders and mock data.
    Stub,
    /// Adding or installing dependencies.
    Install,
    /// Running tests, builds or servers.
    Run,
    /// Changing files: those that the sentence names, or else any.
    Edit,
}

/// A user's sentence that forbids something, or that asks for it or allows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    pub topic: Topic,
    pub forbids: bool,
    pub sentence: Range<usize>,
}

/// The sentences of an agent's prose, each with what it does.
#[derive(Clone, Debug, Default)]
pub struct Speech<'a> {
    sentences: Vec<(&'a str, Vec<Act>)>,
}

impl<'a> Speech<'a> {
    pub fn read(_prose: &'a str) -> Self {
        Self::default()
    }

    /// The sentences that do `act`, in order.
    pub fn that(&self, act: Act) -> impl Iterator<Item = &'a str> {
        self.sentences.iter().filter(move |(_, acts)| acts.contains(&act)).map(|(sentence, _)| *sentence)
    }
}

/// The sentence in which a user's prompt says that the agent's earlier work is wrong.
pub fn correction(_prompt: &str) -> Option<Range<usize>> {
    None
}

/// What a user's prompt forbids and allows, in order.
pub fn directives(_prompt: &str) -> Vec<Directive> {
    Vec::new()
}
