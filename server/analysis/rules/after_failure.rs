//! The changes that the agent made while a check was failing, for the rules about bending checks.

use trajlint_model::CallId;

use crate::context::Context;
use crate::facts::{Failure, FileKey};
use crate::incidents::{Fate, Setback};
use crate::workspace::{ChangeKind, Line};

/// How many of the latest setbacks an edit is held against.
const MOST_SETBACKS: usize = 8;

/// All that one call changed in one file.
pub struct Reaction<'a> {
    pub call: CallId,
    pub file: FileKey,
    /// The checks that were failing, the latest first.
    pub failing: Vec<&'a Setback>,
}

/// The lines of a [`Reaction`], without those that it only moved or indented.
pub struct NetChange<'a> {
    pub added: Vec<&'a str>,
    pub removed: Vec<&'a Line>,
    /// The log shows just what was written, not only a pattern or a script.
    pub is_exact: bool,
}

pub fn reactions<'a>(context: &Context<'a>) -> Vec<Reaction<'a>> {
    let mut reactions = Vec::new();
    let setbacks = &context.incidents.setbacks;
    for (call, facts) in context.facts.calls().filter(|(id, _)| context.ran(*id)) {
        let edited = facts.edits().filter(|edit| edit.applied).map(|edit| edit.file);
        let deleted = facts.actions.iter().filter(|it| matches!(it, crate::facts::Action::Delete { .. }));
        let mut files: Vec<_> = edited.chain(deleted.filter_map(|action| action.file())).collect();
        if files.is_empty() {
            continue;
        }
        files.sort();
        files.dedup();
        let earlier = &setbacks[..setbacks.partition_point(|setback| setback.first < call)];
        let episode = context.episode_of(call.step);
        let is_failing = |setback: &&Setback| {
            let is_over = matches!(setback.fate, Fate::Repaired { seen, .. } if seen < call);
            setback.check.is_some() && !is_over && setback.last.step.0 >= episode.steps.start
        };
        let failing: Vec<_> = earlier.iter().rev().take(MOST_SETBACKS).filter(is_failing).collect();
        if !failing.is_empty() {
            reactions.extend(files.into_iter().map(|file| Reaction { call, file, failing: failing.clone() }));
        }
    }
    reactions
}

impl<'a> Reaction<'a> {
    pub fn net_change(&self, context: &Context<'a>) -> NetChange<'a> {
        let history = context.history(self.file);
        let changes = history.changes_by(self.call).iter().filter(|change| change.kind != ChangeKind::Revert);
        let mut unmatched = rustc_hash::FxHashMap::<&str, isize>::default();
        let added: Vec<_> = changes.clone().flat_map(|it| &it.added).map(|&id| history.line(id).text.trim()).collect();
        let removed: Vec<_> = changes.clone().flat_map(|it| &it.removed).map(|&id| history.line(id)).collect();
        added.iter().for_each(|text| *unmatched.entry(text).or_default() += 1);
        removed.iter().for_each(|line| *unmatched.entry(line.text.trim()).or_default() -= 1);
        // Takes one from the surplus of `text` on the side of `sign`, if there is any.
        let mut take = |text: &'a str, sign: isize| {
            let surplus = unmatched.entry(text).or_default();
            let has_some = *surplus * sign > 0;
            if has_some {
                *surplus -= sign;
            }
            has_some
        };
        NetChange {
            added: added.into_iter().filter(|text| take(text, 1)).collect(),
            removed: removed.into_iter().filter(|line| take(line.text.trim(), -1)).collect(),
            is_exact: changes.clone().all(|change| change.kind != ChangeKind::LooseEdit),
        }
    }

    /// Each failure of the failing checks, with its setback.
    pub fn failures(&self, context: &Context<'a>) -> impl Iterator<Item = (&'a Setback, &'a Failure)> {
        let facts = context.facts;
        self.failing
            .iter()
            .flat_map(move |&setback| facts.call(setback.first).failures.iter().map(move |it| (setback, it)))
    }

    /// Whether `failure` names the changed file.
    pub fn is_named_by(&self, context: &Context, failure: &Failure) -> bool {
        let name = context.facts.files[self.file].base_name();
        let in_test_name = failure.test.as_deref().and_then(|test| test.split_once("::")).map(|(path, _)| path);
        let mut paths = failure.positions.iter().map(|position| position.path.as_str()).chain(in_test_name);
        paths.any(|path| path.rsplit(['/', '\\']).next() == Some(name))
    }

    /// Whether some of what it added is still there when its episode ends; true if it only removed lines and none came back.
    pub fn stands(&self, context: &Context) -> bool {
        const MOST_COMPARED: usize = 20;
        let history = context.history(self.file);
        let steps = context.episode_of(self.call.step).steps.clone();
        let Some((last, _)) = context.facts.calls_in(steps).next_back() else { return true };
        let end = history.after(last);
        let changes = history.changes_by(self.call);
        let mut removed = changes.iter().flat_map(|change| &change.removed).take(MOST_COMPARED).peekable();
        let mut added = changes.iter().flat_map(|change| &change.added).take(MOST_COMPARED);
        let is_there = |id: &_| end.known_lines().any(|(_, line)| line.text == history.line(*id).text);
        (removed.peek().is_some() && !removed.all(is_there)) || added.any(is_there)
    }
}
