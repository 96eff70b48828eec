//! Tests of the `trajlint` binary, from the outside. One test binary keeps linking cheap.

mod cases;
mod check;
mod completions;
mod eval;
#[cfg(unix)]
mod files;
mod fixing;
mod formats;
mod guard;
mod help;
mod history;
mod limits;
mod llm;
mod lsp;
mod naming;
mod reference;
mod report;
mod rule;
mod secrets;
mod sessions;
mod support;
