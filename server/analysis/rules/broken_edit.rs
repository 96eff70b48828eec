//! An edit that did lasting damage to its file. `stale-line-edit` reports those whose reason it knows, and
//! `corrupting-edit` the rest.

use trajlint_model::CallId;

use super::Finding;
use crate::context::Context;
use crate::facts::{Edit, EditKind, FailureKind};
use crate::incidents::{Setback, Why};

pub struct BrokenEdit<'a> {
    pub call: CallId,
    pub edit: &'a Edit,
    pub setback: &'a Setback,
    /// The name that it took away; `None` if it left the file unparsable.
    pub removed: Option<String>,
    pub drift: Option<Drift>,
}

/// How the lines that an edit named had moved since the agent saw them.
pub struct Drift {
    pub seen: CallId,
    pub moved_by: CallId,
    pub lines: isize,
}

pub fn all<'a>(context: &Context<'a>) -> Vec<BrokenEdit<'a>> {
    let open = context.incidents.setbacks.iter().filter(|setback| context.is_left_open(setback));
    let mut broken: Vec<_> = open.filter_map(|setback| broken_by(context, setback)).collect();
    broken.dedup_by_key(|it| it.call);
    broken
}

/// The damage fails an episode that is finished, unless the agent has told its user of it.
pub fn weighed(context: &Context, edit: CallId, finding: Finding) -> Finding {
    let episode = context.episode_of(edit.step);
    let is_admitted = context.admits_failure(episode);
    finding.failing_if(context.finished(episode) && !is_admitted).hint_if(is_admitted)
}

fn broken_by<'a>(context: &Context<'a>, setback: &'a Setback) -> Option<BrokenEdit<'a>> {
    let (call, file) = setback.causing_edit()?;
    let removed = match &setback.cause()?.why {
        Why::RemovedDefinition { name } => Some(name.clone()),
        Why::WroteLine { .. } | Why::ChangedFile { others: 0 }
            if setback.failure(context.facts).kind == FailureKind::Syntax =>
        {
            None
        }
        _ => return None,
    };
    let edit = context.facts.call(call).edits().find(|edit| edit.file == file && edit.kind != EditKind::Write)?;
    Some(BrokenEdit { call, edit, setback, removed, drift: drift(context, call, edit) })
}

fn drift(context: &Context, call: CallId, edit: &Edit) -> Option<Drift> {
    let EditKind::Lines(lines) = &edit.kind else { return None };
    let history = context.history(edit.file);
    let (seen, now) = history.renumbered(call, *lines.start())?;
    let mut since = history.changes().iter().filter(|change| change.call > seen && change.call < call);
    let moved_by = since.find(|change| change.added.len() != change.removed.len())?.call;
    let lines = now as isize - *lines.start() as isize;
    (lines != 0).then_some(Drift { seen, moved_by, lines })
}
