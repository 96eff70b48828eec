//! For the commands that pass a run on without checking it.

use trajlint_model::{DamageKind, Trace};

/// Says on standard error which parts of the log could not be read.
pub fn warn_of_losses(trace: &Trace) {
    use DamageKind::{BrokenRecord, CutEnd, MissingFile, StrayText};
    for damage in trace.damage.iter().filter(|it| matches!(it.kind, BrokenRecord | CutEnd | MissingFile | StrayText)) {
        let path = trace.source(damage.span.file).path().display();
        crate::dialogue::note(&format!("warning: {path}:{}: {}", trace.location(damage.span).line, damage.message));
    }
}
