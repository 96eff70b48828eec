//! An edit that did lasting damage to its file. `stale-line-edit` reports those whose reason it knows, and
//! `corrupting-edit` the rest.

use trajlint_model::CallId;

use crate::context::Context;
use crate::facts::{Edit, EditKind, Failure};
use crate::provenance::{Breakage, Excerpt, Fate};

pub struct BrokenEdit<'a> {
    pub call: CallId,
    pub edit: &'a Edit,
    pub breakage: &'a Breakage,
    pub drift: Option<Drift>,
}

/// How the lines that an edit named had moved since the agent saw them.
pub struct Drift {
    pub seen: CallId,
    pub moved_by: CallId,
    pub lines: isize,
}

/// How `failure` shows the file to be broken: a compiler also refuses text that parses.
pub fn state(failure: &Failure) -> &'static str {
    let is_syntax = ["Syntax", "syntax", "IndentationError", "TabError"].iter().any(|mark| failure.line.contains(mark));
    if is_syntax { "unparsable" } else { "unable to compile" }
}

pub fn all<'a>(context: &Context<'a>) -> Vec<BrokenEdit<'a>> {
    let (run, facts) = (context.run, context.facts);
    let lasting = context.provenance.breakages.iter().filter(|breakage| breakage.fate == Fate::Open);
    let broken = lasting.filter_map(|breakage| {
        let ((call, file), failure) = (breakage.cause?, breakage.failure(facts));
        let is_here = || failure.positions.first().is_some_and(|frame| facts.files.find(&frame.path) == Some(file));
        let is_damaged = breakage.removed.is_some() || failure.breaks_build() && is_here();
        let edit = facts.call(call).edits().find(|edit| edit.file == file && edit.kind != EditKind::Write)?;
        if !is_damaged || context.is_edited_after(file, breakage.last.step) {
            return None;
        }
        let drift = || {
            let EditKind::Lines(lines) = &edit.kind else { return None };
            let excerpt = Excerpt::before(run, facts, call, file)?;
            let &(moved_by, _, lines) = excerpt.shifts.iter().find(|(_, after, _)| after < lines.start())?;
            Some(Drift { seen: excerpt.seen, moved_by, lines })
        };
        Some(BrokenEdit { call, edit, breakage, drift: drift() })
    });
    let mut broken: Vec<_> = broken.collect();
    broken.dedup_by_key(|it| it.call);
    broken
}
