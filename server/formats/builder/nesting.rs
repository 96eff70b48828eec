//! Where subagents' steps stand among the main agent's.

use trajlint_model::{CallId, Run, Step, StepId};

/// Reorders the steps so that each subagent's follow the step that started it, one subagent after another.
pub fn nest_subagents(run: &mut Run) {
    let count = run.steps.len();
    let mut children = vec![Vec::new(); count];
    let mut main = Vec::new();
    for (id, step) in run.numbered_steps() {
        match step.parent.filter(|parent| parent.step < id) {
            Some(parent) => children[parent.step.0].push((parent.index, id.0)),
            None => main.push(id.0),
        }
    }
    let (mut places, mut placed) = (vec![0; count], 0);
    let mut stack: Vec<usize> = main.iter().rev().copied().collect();
    while let Some(index) = stack.pop() {
        (places[index], placed) = (placed, placed + 1);
        children[index].sort_unstable();
        stack.extend(children[index].iter().rev().map(|&(_, child)| child));
    }
    let counts = run.prompts.iter_mut().map(|prompt| &mut prompt.steps_before);
    let counts = counts.chain(run.events.iter_mut().map(|event| &mut event.steps_before));
    for before in counts.chain([&mut run.inherited_steps]) {
        *before = main.get(main.partition_point(|&index| index < *before)).map_or(count, |&next| places[next]);
    }
    let mut steps: Vec<_> = places.iter().zip(std::mem::take(&mut run.steps)).collect();
    steps.sort_by_key(|(place, _)| **place);
    let moved = |call: CallId| CallId { step: StepId(places[call.step.0]), ..call };
    run.steps = steps.into_iter().map(|(_, step)| Step { parent: step.parent.map(moved), ..step }).collect();
}
