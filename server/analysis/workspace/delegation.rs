//! Work that a subagent did outside the log.

use trajlint_model::{Call, CallId, Run};

/// Whether the subagent that `call` started may have changed files, while the log has none of its steps.
pub fn works_unseen(run: &Run, call: CallId) -> bool {
    !shows_subagent(run, call) && !only_looks(run.call(call))
}

/// Whether the kind of subagent, or the title of its job, says that it changes nothing.
fn only_looks(call: &Call) -> bool {
    const LONGEST_TITLE: usize = 80;
    const LOOKING: &[&str] =
        &["explore", "explorer", "plan", "review", "reviewer", "research", "find", "search", "investigate"];
    let mut titles = call.args.iter().filter(|arg| arg.is_string && arg.value.size() <= LONGEST_TITLE);
    titles.any(|arg| {
        let title = arg.value.decode().to_lowercase();
        let is_a_name = !title.contains(' ');
        crate::phrases::words(&title).take(if is_a_name { 8 } else { 1 }).any(|word| LOOKING.contains(&word))
    })
}

/// A subagent's steps follow the step that started it.
fn shows_subagent(run: &Run, call: CallId) -> bool {
    const MOST_STEPS: usize = 1000;
    let following = run.steps[call.step.0 + 1..].iter().take(MOST_STEPS).map_while(|step| step.parent);
    following.into_iter().any(|parent| parent == call)
}
