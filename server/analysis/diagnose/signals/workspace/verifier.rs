//! Slicing back from the verifier's failure to the steps that wrote what it complains of.

use rustc_hash::{FxHashMap, FxHashSet};
use trajlint_model::StepId;

use super::{Cues, Work};
use crate::facts::{Action, Role, ends_of, paths_in};
use crate::phrases::words;

pub fn gather(work: &Work, cues: &mut Cues) {
    let (context, verdict) = (work.problem.context, &work.problem.context.run.verdict);
    let output = if verdict.output.size() < 256 * 1024 { verdict.output.decode() } else { ends_of(&verdict.output) };
    let failed = verdict
        .tests
        .iter()
        .filter(|test| !test.passed)
        .map(|test| test.name.rsplit("::").next().unwrap_or(&test.name));
    let complaints: Vec<_> =
        output.lines().filter(|line| line.starts_with(['E', '>']) || line.contains("Error")).take(200).collect();

    let mut named = FxHashSet::default();
    for line in &complaints {
        for file in paths_in(line).filter_map(|path| context.facts.files.find(path)).filter(|file| named.insert(*file))
        {
            if let Some((call, edit)) = work.edits.iter().find(|(_, edit)| edit.file == file) {
                let reason = work.edit_reason(*call, edit, |file| {
                    format!("the agent first wrote {file}, which the verifier's failure names")
                });
                cues.add(call.step, "wrote-the-named-file", 0.7, reason);
            }
        }
    }

    // Words of the complaint count for more the fewer steps have them.
    let wanted: FxHashSet<_> = failed.chain(complaints).flat_map(terms).collect();
    let mut holders: FxHashMap<String, Vec<StepId>> = FxHashMap::default();
    for id in work.problem.step_ids().filter(|_| !wanted.is_empty()) {
        let mut note = |text: &str| {
            for term in terms(text).filter(|term| wanted.contains(term)) {
                let steps = holders.entry(term).or_default();
                if steps.last() != Some(&id) {
                    steps.push(id);
                }
            }
        };
        note(work.prose(id));
        let facts = context.facts.step(id);
        facts
            .edits()
            .filter(|edit| context.facts.files[edit.file].role != Role::Scratch)
            .for_each(|edit| note(&edit.new.decode()));
        let acting = facts.calls.iter().filter(|call| {
            call.edits().next().is_none()
                && call.actions.iter().any(|it| it.changes_state() || matches!(it, Action::Run(_)))
        });
        acting
            .filter_map(|call| call.command.as_ref().filter(|_| !work.mends))
            .for_each(|command| note(&command.decode()));
    }
    let mut overlaps = vec![0.0f32; work.problem.steps.len()];
    let mut firsts = overlaps.clone();
    let mut holders = Vec::from_iter(holders);
    holders.sort();
    for (_, steps) in holders {
        firsts[steps[0].0 - work.problem.steps.start] += 1.0;
        steps.iter().for_each(|step| overlaps[step.0 - work.problem.steps.start] += 1.0 / steps.len() as f32);
    }
    for (name, counts) in [("shares-its-words", overlaps), ("first-with-its-words", firsts)] {
        let most = counts.iter().copied().fold(1.0, f32::max);
        work.problem.step_ids().zip(counts).for_each(|(step, count)| cues.measure(step, name, 0.4, count / most));
    }
}

fn terms(text: &str) -> impl Iterator<Item = String> {
    words(text).flat_map(|word| word.split('_')).filter(|term| term.len() > 3).map(str::to_ascii_lowercase)
}
