//! What went wrong according to an output: each failure of a test runner, compiler, linter, hook or program.

mod failure;
mod frames;
mod general;
mod test_report;

pub use failure::{Check, Failure, FailureKind, Position};
pub use test_report::{TestReport, short_name};
