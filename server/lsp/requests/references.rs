//! On a path or name, each step that touched it. Elsewhere on a cause, all that it led to.

use lsp_types::{Location, ReferenceContext};

use crate::cursor::Cursor;

/// Editors stall on longer lists, and nobody reads them.
const MOST: usize = 2_000;

pub fn references(cursor: Cursor, context: ReferenceContext) -> Option<Vec<Location>> {
    let is_at_start = cursor.step().is_some_and(|step| {
        let (start, position) = (cursor.view.step(step).range, cursor.view.positions().position(cursor.offset));
        (start.start..=start.end).contains(&position)
    });
    let (mentions, effects) = (|| mentions(cursor), || effects(cursor));
    // A step's diagnostic is at its start, so there the step is meant, whatever word happens to be under the cursor.
    let mut locations = if is_at_start { effects().or_else(mentions) } else { mentions().or_else(effects) }?;
    if !context.include_declaration {
        locations.remove(0);
    }
    Some(locations)
}

fn mentions(cursor: Cursor) -> Option<Vec<Location>> {
    let (view, word) = (cursor.view, cursor.word()?);
    let files = &view.analysis().facts().files;
    // One file goes by its absolute path in some steps and by its relative one in others.
    let name = files.find(&word).map(|file| &*files[file].name).filter(|name| word.ends_with(name)).unwrap_or(&word);
    let locations: Vec<_> = view.analysis().mentions(name).take(MOST).map(|mention| view.evidence(&mention)).collect();
    (!locations.is_empty()).then_some(locations)
}

/// The step itself comes first.
fn effects(cursor: Cursor) -> Option<Vec<Location>> {
    let (view, step) = (cursor.view, cursor.step()?);
    let diagnoses = view.analysis().diagnoses().iter().filter(|diagnosis| diagnosis.decisive() == Some(step));
    let outside = diagnoses.flat_map(|diagnosis| &diagnosis.chain).filter(|link| link.step.is_none());
    let steps = std::iter::once(step).chain(view.analysis().effects_of(step)).map(|step| view.step(step));
    let caused = view.analysis().incidents_caused_by(step);
    let corrections = caused.iter().filter(|it| it.step().is_none()).map(|it| view.record(it.record()));
    let locations: Vec<_> = steps.chain(corrections).chain(outside.map(|link| view.link(link))).take(MOST).collect();
    (locations.len() > 1).then_some(locations)
}
