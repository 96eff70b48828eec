//! Keeping the histories that a run's new steps leave as they were.

use rustc_hash::FxHashSet;
use trajlint_model::CallId;

use super::Workspace;
use crate::facts::{Action, Facts};

impl Workspace {
    /// `facts` continue `earlier_facts`, from which `earlier` was made.
    pub(crate) fn take_over(&mut self, facts: &Facts, earlier: &Self, earlier_facts: &Facts) {
        // Of a settled step the facts are the same, and so are its subagents' steps.
        let is_settled = |call: &CallId| call.step.0 < earlier_facts.settled_steps();
        // A move brings in the history of another file.
        let moves = |call: &CallId| facts.call(*call).actions.iter().any(|it| matches!(it, Action::Move { .. }));
        let are_kept = |now: &[CallId], before: &[CallId]| {
            now == before && now.iter().all(|call| is_settled(call) && !moves(call))
        };
        if facts.files.root() != earlier_facts.files.root() || !are_kept(&self.sweeping_calls, &earlier.sweeping_calls)
        {
            return;
        }
        let unsure = names_that_came_or_went(facts, earlier_facts);
        for (key, tracked) in &mut self.files {
            let Some(before) = earlier.files.get(key) else { continue };
            let file = &facts.files[*key];
            if are_kept(&tracked.calls, &before.calls)
                && file.created == earlier_facts.files[*key].created
                && !unsure.contains(&file.base_name().to_ascii_lowercase())
            {
                tracked.history = before.history.clone();
            }
        }
    }
}

/// A path that a harness recorded can mean another file once there is a namesake.
fn names_that_came_or_went(facts: &Facts, earlier: &Facts) -> FxHashSet<String> {
    let pairs = facts.files.iter().zip(earlier.files.iter());
    let shared = pairs.take_while(|((_, now), (_, before))| now.path == before.path).count();
    let others = facts.files.iter().skip(shared).chain(earlier.files.iter().skip(shared));
    others.map(|(_, file)| file.base_name().to_ascii_lowercase()).collect()
}
