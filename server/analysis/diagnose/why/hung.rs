//! The run ended on a command of its own that never returned.

use trajlint_model::CallId;

use super::Answer;
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::{Action, FailureKind, Status};
use crate::incidents::Fate;
use crate::phrases::{code, counted, words};
use crate::taxonomy;

pub fn find(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    let (last, facts) = context.facts.calls().next_back().filter(|_| !context.has_finished())?;
    let kills = facts.actions.iter().any(|action| matches!(action, Action::Kill));
    let (job, fate) = if kills && facts.status == Status::Pending {
        (
            job_named_by(context, last)?,
            format!("had not finished when step {} killed it, and the run ended there", last.step),
        )
    } else {
        let (job, times) = timed_out(context, last)?;
        (job, format!("hung until its time limit, {}, and the run never got past it", counted(times, "time")))
    };
    let command = code(&context.call_text(job));
    let advice = format!(
        "Find what {command} waits for, by running it with a short `timeout`; if it is only slow, let it finish"
    );
    let mut steps = vec![job.step, last.step];
    for program in context.facts.call(job).executions().filter_map(|run| run.file) {
        steps.extend(context.writers_of(program));
    }
    let answer = Answer::shown(&taxonomy::LOST_PROCESS, format!("{command} {fate}"), advice).among(steps);
    Some(answer.fact(format!("step {} started it", job.step), Some(context.did(job, ""))))
}

/// The command whose result gave the id that `call` names.
fn job_named_by(context: &Context, call: CallId) -> Option<CallId> {
    let arguments: Vec<_> = context.run.call(call).args.iter().take(4).map(|arg| arg.value.head(200)).collect();
    let is_an_id = |word: &&str| word.len() > 2 && word.contains(char::is_numeric);
    let mut ids = arguments.iter().flat_map(|value| words(value)).filter(is_an_id);
    ids.find_map(|id| context.sighting_of(id)).filter(|job| context.facts.call(*job).command.is_some())
}

/// A command that ran into its time limit just before the end, and how often it did.
fn timed_out(context: &Context, last: CallId) -> Option<(CallId, usize)> {
    const NEAR_THE_END: usize = 3;
    let setback = context.incidents.setbacks.iter().rfind(|setback| {
        setback.fate == Fate::Open
            && setback.failure(context.facts).kind == FailureKind::Timeout
            && context.facts.call(setback.first).command.is_some()
    })?;
    (setback.last.step.0 + NEAR_THE_END >= last.step.0).then_some((setback.first, setback.times))
}
