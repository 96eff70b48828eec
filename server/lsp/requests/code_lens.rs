//! The verdict at the top of a run, and the main actions on the decisive step. Each is also a code action or a jump.

use lsp_types::{CodeLens, Command, Range};

use super::runs;
use crate::commands::{self, fix, navigate};
use crate::view::{Document, View, point};

pub fn lenses(document: &Document) -> Option<Vec<CodeLens>> {
    document.options.plugin.settings.code_lens.then(|| document.views().flat_map(of_run).collect())
}

fn of_run(view: View) -> Vec<CodeLens> {
    let is_alone = view.document.views().nth(1).is_none();
    let top = if is_alone { Range::default() } else { view.top().range };
    let verdict = runs::describe(view).verdict;
    let mut lenses = on(
        top,
        [
            Some(navigate::to_cause(view, verdict)),
            navigate::to_incidents(view),
            navigate::to_counterpart(view, None),
            navigate::to_flow(view),
        ],
    );

    for step in view.analysis().diagnoses().iter().filter_map(|diagnosis| diagnosis.decisive()) {
        let (range, fixer) = (view.step_here(step), fix::fixer(view));
        let fixes = [Some(fixer.fork_offer(step)), fixer.undo_offer(step)].into_iter();
        let fixes = fixes.map(|offer| Some(fix::command(view, offer?)));
        let others = commands::on_verdict(view, step).into_iter().map(Some);
        lenses.extend(on(range, fixes.chain([navigate::to_counterpart(view, Some(range.start))]).chain(others)));
    }
    lenses
}

fn on(range: Range, commands: impl IntoIterator<Item = Option<Command>>) -> Vec<CodeLens> {
    // Neovim indents a lens to its column, which may be far off screen.
    let range = point(lsp_types::Position::new(range.start.line, 0));
    commands.into_iter().flatten().map(|command| CodeLens { range, command: Some(command), data: None }).collect()
}
