//! Codex's saved rollouts, and the events that `codex exec --json` prints.

mod changes;
mod exec;
mod output;
mod rollout;
mod script;
mod shell;
mod threads;

pub use threads::rollout_thread;

use super::Format;

pub const ROLLOUT: Format = Format { id: "codex", recognises: rollout::recognises, read: threads::read };
pub const EXEC: Format = Format { id: "codex-exec", recognises: exec::recognises, read: exec::read };
