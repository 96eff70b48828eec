//! What a run holds and a format has no field for. Writers put it under [`KEY`], and readers take it back from there,
//! so that a converted run keeps its diagnosis.

mod restore;
mod take;

pub use restore::restore;
pub use take::{of_prompt, of_reply, of_run, of_step};
use trajlint_model::{EndingKind, EventKind, Outcome, PromptKind};

pub const KEY: &str = "trajlint";

/// Notes of a later version are ignored.
const VERSION: u32 = 1;

type Names<T> = &'static [(T, &'static str)];

const PROMPTS: Names<PromptKind> = &[
    (PromptKind::Request, "request"),
    (PromptKind::Interruption, "interruption"),
    (PromptKind::Context, "context"),
    (PromptKind::Guard, "guard"),
];
const EVENTS: Names<EventKind> =
    &[(EventKind::Compaction, "compaction"), (EventKind::ApiError, "api-error"), (EventKind::Rewind, "rewind")];
const OUTCOMES: Names<Outcome> = &[(Outcome::Passed, "passed"), (Outcome::Failed, "failed")];
const ENDINGS: Names<EndingKind> = &[
    (EndingKind::Finished, "finished"),
    (EndingKind::BudgetLimit, "budget-limit"),
    (EndingKind::ContextLimit, "context-limit"),
    (EndingKind::TimeLimit, "time-limit"),
    (EndingKind::ApiError, "api-error"),
    (EndingKind::Crashed, "crashed"),
    (EndingKind::Interrupted, "interrupted"),
];

fn name<T: PartialEq>(names: Names<T>, value: T) -> Option<&'static str> {
    names.iter().find(|(known, _)| *known == value).map(|(_, name)| *name)
}

fn named<T: Copy>(names: Names<T>, name: &str) -> Option<T> {
    names.iter().find(|(_, known)| *known == name).map(|(value, _)| *value)
}
