//! Slicing back from the verifier's failure to the steps that wrote what it complains of.

use rustc_hash::{FxHashMap, FxHashSet};
use trajlint_model::StepId;

use super::{Cues, Work};
use crate::facts::{ends_of, paths_in};
use crate::phrases::{code, words};

pub fn gather(work: &Work, cues: &mut Cues) {
    let (context, verdict) = (work.case.context, &work.case.context.run.verdict);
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
                let story = work.edit_story(*call, edit, |file| {
                    format!(
                        "the agent wrote {file}, which the verifier rejects with {}",
                        code(line.trim_start_matches(['E', '>']))
                    )
                });
                cues.tell(call.step, "wrote-the-named-file", 0.7, story);
            }
        }
    }

    // Words of the complaint count for more the fewer steps have them.
    let wanted: FxHashSet<_> = failed.chain(complaints).flat_map(terms).collect();
    let mut holders: FxHashMap<String, Vec<StepId>> = FxHashMap::default();
    for id in work.case.step_ids().filter(|_| !wanted.is_empty()) {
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
        facts.edits().filter(|edit| context.facts.is_source_edit(edit)).for_each(|edit| note(&edit.new.decode()));
    }
    let mut overlaps = vec![0.0f32; work.case.steps.len()];
    let mut holders = Vec::from_iter(holders);
    holders.sort();
    for (_, steps) in holders {
        steps.iter().for_each(|step| overlaps[step.0 - work.case.steps.start] += 1.0 / steps.len() as f32);
    }
    let most = overlaps.iter().copied().fold(1.0, f32::max);
    work.case
        .step_ids()
        .zip(overlaps)
        .for_each(|(step, overlap)| cues.measure(step, "shares-its-words", 0.5, overlap / most));
}

fn terms(text: &str) -> impl Iterator<Item = String> {
    words(text).flat_map(|word| word.split('_')).filter(|term| term.len() > 3).map(str::to_ascii_lowercase)
}
