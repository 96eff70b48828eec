//! The ways in which attempts repeat, for the rule `loop`.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use trajlint_model::{Call, CallId};

use crate::context::Context;
use crate::facts::{Action, CallFacts, Edit, EditKind, Episode, Status};

/// What one call means for a streak.
enum Tick {
    /// One more attempt of this kind.
    Attempt(u64),
    Progress,
    Unrelated,
}

pub struct Pattern {
    pub repeated: Repeated,
    /// How many attempts make a loop.
    pub times: usize,
    /// How many steps may lie between two of them.
    gap: usize,
    tick: fn(&Context, &Call, &CallFacts) -> Tick,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeated {
    Rejection,
    Corruption,
    Result,
    Error,
    Failure,
    EmptySearch,
    Rewrite,
    Edit,
    Revert,
}

pub const PATTERNS: &[Pattern] = &[
    Pattern { repeated: Repeated::Rejection, times: 3, gap: 1, tick: rejected },
    Pattern { repeated: Repeated::Corruption, times: 4, gap: 3, tick: corrupted },
    Pattern { repeated: Repeated::Result, times: 3, gap: 12, tick: same_result },
    Pattern { repeated: Repeated::Error, times: 3, gap: 7, tick: same_error },
    Pattern { repeated: Repeated::Failure, times: 5, gap: 8, tick: any_failure },
    Pattern { repeated: Repeated::EmptySearch, times: 4, gap: 2, tick: empty_search },
    Pattern { repeated: Repeated::Rewrite, times: 3, gap: 10, tick: rewrite },
    Pattern { repeated: Repeated::Edit, times: 8, gap: 5, tick: tinker },
    Pattern { repeated: Repeated::Revert, times: 4, gap: 15, tick: revert },
];

fn attempt(key: impl std::hash::Hash) -> Tick {
    Tick::Attempt(FxBuildHasher.hash_one(key))
}

fn when(holds: bool, otherwise: Tick) -> Tick {
    if holds { Tick::Attempt(0) } else { otherwise }
}

fn rejected(_: &Context, call: &Call, facts: &CallFacts) -> Tick {
    when(facts.status == Status::Rejected && call.result.is_none(), Tick::Progress)
}

fn corrupted(_: &Context, _: &Call, facts: &CallFacts) -> Tick {
    when(facts.garbled.is_some(), Tick::Unrelated)
}

fn same_result(_: &Context, call: &Call, facts: &CallFacts) -> Tick {
    let is_routine = |action: &Action| {
        matches!(
            action,
            Action::Read { .. }
                | Action::Wait
                | Action::Plan
                | Action::Submit
                | Action::Kill
                | Action::Revert { .. }
                | Action::Delete { .. }
        )
    };
    match &call.result {
        // After a change, the same question is a new one.
        _ if facts.edits().any(|edit| edit.applied) => Tick::Progress,
        Some(result) if !facts.actions.iter().any(is_routine) => {
            let asked = facts.command.as_ref().unwrap_or(&call.input);
            let ends = [asked, &result.output].map(|text| {
                let stored = text.stored();
                (stored.len(), FxBuildHasher.hash_one(&stored.as_bytes()[stored.len().saturating_sub(200)..]))
            });
            attempt((&call.tool, ends))
        }
        _ => Tick::Unrelated,
    }
}

fn same_error(_: &Context, _: &Call, facts: &CallFacts) -> Tick {
    let is_waiting = facts.actions.iter().any(|action| matches!(action, Action::Wait));
    facts.failure().filter(|it| it.line.len() > 18 && !is_waiting).map_or(Tick::Unrelated, |it| attempt(it.signature()))
}

fn any_failure(_: &Context, _: &Call, facts: &CallFacts) -> Tick {
    let tries = facts.actions.iter().any(|action| matches!(action, Action::Run(_) | Action::Install | Action::Fetch));
    let is_waiting = facts.actions.iter().any(|action| matches!(action, Action::Wait));
    let only_edits = facts.check().is_none() && facts.edits().next().is_some();
    if tries && !is_waiting && !only_edits && facts.status != Status::Rejected {
        when(facts.status == Status::Failed, Tick::Progress)
    } else {
        Tick::Unrelated
    }
}

fn empty_search(_: &Context, call: &Call, facts: &CallFacts) -> Tick {
    let searches = !facts.actions.is_empty()
        && facts.actions.iter().all(|action| matches!(action, Action::Explore | Action::Read { .. }));
    match &call.result {
        _ if matches!(facts.actions[..], [Action::Plan]) => Tick::Unrelated,
        Some(result) if searches && result.output.size() < 40 => {
            let output = result.output.stored();
            when(
                output.is_empty() || output.starts_with("No ") || output.contains("no output") || output == "Error",
                Tick::Progress,
            )
        }
        _ => Tick::Progress,
    }
}

fn rewrite(context: &Context, _: &Call, facts: &CallFacts) -> Tick {
    facts
        .edits()
        .next()
        .filter(|edit| edit.applied && edit.kind == EditKind::Write && context.facts.is_source_edit(edit))
        .map_or(Tick::Unrelated, |edit| attempt(edit.file))
}

/// Edits by line number or pattern, which tend to mend the damage of the one before.
fn tinker(context: &Context, _: &Call, facts: &CallFacts) -> Tick {
    let by_hand = |edit: &&Edit| {
        matches!(
            edit.kind,
            EditKind::Lines(_) | EditKind::Insert { .. } | EditKind::Substitute { .. } | EditKind::Pattern
        ) && context.facts.is_source_edit(edit)
    };
    match facts.edits().find(by_hand) {
        Some(edit) => attempt(edit.file),
        None if facts.tests.as_ref().is_some_and(|tests| tests.failed == 0) => Tick::Progress,
        None => Tick::Unrelated,
    }
}

fn revert(_: &Context, _: &Call, facts: &CallFacts) -> Tick {
    when(
        facts.status == Status::Ok
            && facts.actions.iter().any(|it| matches!(it, Action::Revert { can_be_undone: false, .. })),
        Tick::Unrelated,
    )
}

#[derive(Clone, Copy)]
pub struct Streak {
    pub first: CallId,
    pub last: CallId,
    pub times: usize,
}

pub fn streaks(context: &Context, episode: &Episode, pattern: &Pattern) -> Vec<Streak> {
    let (mut open, mut ended) = (FxHashMap::<u64, Streak>::default(), Vec::new());
    for (id, facts) in context.facts.calls_in(episode.steps.clone()) {
        match (pattern.tick)(context, context.run.call(id), facts) {
            Tick::Attempt(key) => {
                let fresh = Streak { first: id, last: id, times: 1 };
                let streak = open.entry(key).or_insert(fresh);
                match id.step.0 - streak.last.step.0 {
                    0 => {}
                    gap if gap <= pattern.gap => *streak = Streak { last: id, times: streak.times + 1, ..*streak },
                    _ => ended.push(std::mem::replace(streak, fresh)),
                }
            }
            Tick::Progress if !open.is_empty() => ended.extend(std::mem::take(&mut open).into_values()),
            Tick::Progress | Tick::Unrelated => {}
        }
    }
    ended.extend(open.into_values());
    ended.retain(|streak| streak.times >= pattern.times);
    ended.sort_by_key(|streak| streak.first);
    ended
}
