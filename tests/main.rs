//! Tests of the `trajlint` binary, from the outside. One test binary keeps linking cheap.

mod completions;
mod support;
