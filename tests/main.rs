//! Tests of the `trajlint` binary, from the outside. One test binary keeps linking cheap.

mod check;
mod completions;
mod llm;
mod support;
