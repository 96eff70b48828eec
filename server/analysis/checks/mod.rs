//! What went wrong according to an output: each failure of a test runner, compiler, linter, hook or program.
//!
//! An output is cut into [`lines`]. Each line is offered to the readers in [`tools`], and the one that knows it takes it
//! with the lines that belong to it. What they find is weighed in a [`Report`]. Readers test prefixes and do not use
//! regular expressions, which would have to be compiled in a run that should take a few milliseconds.

mod colours;
mod complaint;
mod details;
mod failure;
mod frames;
mod kinds;
mod lines;
mod names;
mod place;
mod prefilter;
mod report;
mod test_report;
#[cfg(test)]
mod tests;
mod tools;

pub use colours::without_colours;
pub use failure::{Check, Failure, FailureKind, Position};
pub(crate) use prefilter::may_show_failure;
pub(crate) use report::Report;
pub use test_report::{TestReport, short_name};

/// Every failure in the output of a command that is known to have failed, the most telling first.
pub fn read(output: &str) -> Vec<Failure> {
    Report::read(&without_colours(output.into())).failures(true)
}

impl Failure {
    /// The most telling error in `output`, if any line looks like one.
    pub fn find(output: &str) -> Option<Self> {
        read(output).into_iter().next()
    }
}
