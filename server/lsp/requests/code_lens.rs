//! The verdict at the top of a run, and the main actions on the decisive step. Each is also a code action or a jump.

use lsp_types::{CodeLens, Command, Range};

use super::runs;
use crate::commands::{self, fix, navigate};
use crate::protocol::Form;
use crate::view::{Document, View, point};

pub fn lenses(document: &Document) -> Option<Vec<CodeLens>> {
    document.options.plugin.settings.code_lens.then(|| document.views().flat_map(of_run).collect())
}

fn of_run(view: View) -> Vec<CodeLens> {
    let is_alone = view.document.views().nth(1).is_none();
    let top = if is_alone { Range::default() } else { view.top().range };
    // The verdict is as long as it needs to be, so it comes last, where it pushes nothing off the screen.
    let other_form = if view.form == Form::Raw { "Transcript" } else { "Raw log" };
    let mut verdict = runs::describe(view).verdict;
    if view.form == Form::Transcript {
        // The rest is just below.
        verdict.truncate(verdict.find(':').unwrap_or(verdict.len()));
    }
    let mut lenses = on(
        top,
        [
            titled(other_form, navigate::to_counterpart(view, None)),
            titled("Incidents", navigate::to_incidents(view)),
            titled("Flow", navigate::to_flow(view)),
            commands::investigate::lens_on_guess(view),
            Some(navigate::to_cause(view, verdict)),
        ],
    );

    for step in view.analysis().diagnoses().iter().filter_map(|diagnosis| diagnosis.decisive()) {
        let (range, fixer) = (view.step_here(step), fix::fixer(view));
        let fixes = [Some(fixer.fork_offer(step)), fixer.undo_offer(step)].into_iter();
        let fixes = fixes
            .zip([format!("Fork before step {step}"), "Undo".to_owned()])
            .map(|(offer, title)| titled(&title, offer.map(|offer| fix::command(view, offer))));
        let others = commands::on_verdict(view, step).into_iter().map(Some);
        lenses.extend(on(
            range,
            fixes.chain([titled(other_form, navigate::to_counterpart(view, Some(range.start)))]).chain(others),
        ));
    }
    lenses
}

/// A lens has less room than a menu.
fn titled(title: &str, command: Option<Command>) -> Option<Command> {
    Some(Command { title: title.to_owned(), ..command? })
}

fn on(range: Range, commands: impl IntoIterator<Item = Option<Command>>) -> Vec<CodeLens> {
    // Neovim indents a lens to its column, which may be far off screen.
    let range = point(lsp_types::Position::new(range.start.line, 0));
    commands.into_iter().flatten().map(|command| CodeLens { range, command: Some(command), data: None }).collect()
}
