//! For the commands that pass a run on without checking it.

use std::io::Write;

use trajlint_model::{DamageKind, Trace, one_line};

/// Says on standard error which parts of the log could not be read.
pub fn warn_of_losses(trace: &Trace) {
    use DamageKind::{BrokenRecord, CutEnd, MissingFile, StrayText};
    for damage in trace.damage.iter().filter(|it| matches!(it.kind, BrokenRecord | CutEnd | MissingFile | StrayText)) {
        let path = one_line(&trace.source(damage.span.file).path().to_string_lossy(), usize::MAX);
        _ = writeln!(std::io::stderr(), "warning: {path}:{}: {}", trace.location(damage.span).line, damage.message);
    }
}
