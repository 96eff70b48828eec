//! The tests found no server where they expected one.

use trajlint_model::CallId;

use super::ending::Lack;
use super::{Answer, ending};
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::{Action, Execution, Purpose, Status};
use crate::phrases::code;
use crate::taxonomy;
use crate::verdict::{Want, ports};

pub fn find(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    let refused = context.rejections().iter().find(|rejection| matches!(rejection.want, Want::Server { .. }));
    let asked = ports(context.task_text()).next();
    let port = match refused.map(|rejection| &rejection.want) {
        Some(Want::Server { port }) => port.or(asked),
        // With no word from the verifier, the task's own demand is held against the run.
        _ if context.rejections().is_empty() && !context.facts.mends_existing_code() => Some(asked?),
        _ => return asked.and_then(|port| on_another_port(context, port)),
    };
    if let Some(answer) = port.and_then(|port| on_another_port(context, port)) {
        return Some(answer.rejected_by(context, refused));
    }
    let job = context.actions().rev().find_map(|(call, action)| match action {
        Action::Run(run) if is_a_job(run) && context.facts.call(call).status != Status::Failed => Some((call, run)),
        _ => None,
    });
    let answered =
        context.actions().rfind(|(call, action)| is_probe(action) && context.facts.call(*call).status == Status::Ok);
    let started = job.map(|(call, _)| call).or(answered.map(|(call, _)| call));
    let answer = started.and_then(|call| stopped(context, call)).or_else(|| attached(context, job?));
    let Some(answer) = answer else { return never_started(problem, port, refused.filter(|_| started.is_none())?) };
    let answer = match answered.filter(|(call, _)| Some(*call) >= started) {
        Some((call, _)) => answer.seen(
            context,
            call,
            "",
            format!("step {} reached it with {}", call.step, code(&context.call_text(call))),
        ),
        None if refused.is_none() => return None,
        None => answer,
    };
    Some(answer.rejected_by(context, refused))
}

fn is_a_job(run: &Execution) -> bool {
    run.purpose != Purpose::Probe && (run.background || run.detached)
}

fn is_probe(action: &Action) -> bool {
    matches!(action, Action::Run(run) if run.purpose == Purpose::Probe)
}

/// The agent's last request that was answered went to another port than the task's.
fn on_another_port(context: &Context, wanted: u16) -> Option<Answer> {
    if !ports(context.task_text()).any(|port| port == wanted) {
        return None;
    }
    let ports_of = |call: CallId| {
        Vec::from_iter(ports(&context.facts.call(call).command.as_ref().map(|it| it.head(4096)).unwrap_or_default()))
    };
    let (probe, _) =
        context.actions().rfind(|(call, action)| is_probe(action) && context.facts.call(*call).status == Status::Ok)?;
    let used = ports_of(probe);
    let port = *used.first()?;
    if used.iter().any(|used| ports(context.task_text()).any(|port| port == *used)) {
        return None;
    }
    let number = port.to_string();
    let (call, _) = context
        .facts
        .edits_in(0..probe.step.0 + 1)
        .find(|(_, edit)| edit.applied && edit.new.stored().contains(&number))?;
    let headline = format!("the agent served on port {port}, where the task asks for port {wanted}");
    let advice = format!("Free port {wanted} if it is taken, and serve on it");
    let answer = Answer::shown(&taxonomy::UNMET_REQUIREMENT, headline, advice).at(context.did(call, &number));
    Some(answer.fact(format!("step {} reached it on port {port}", probe.step), Some(context.did(probe, &number))))
}

fn stopped(context: &Context, started: CallId) -> Option<Answer> {
    let starts_or_stops = |(call, action): &(CallId, &Action)| {
        let has_worked = context.facts.call(*call).status != Status::Failed;
        *call >= started
            && (matches!(action, Action::Kill)
                || (has_worked
                    && matches!(action, Action::Run(run) if !run.purpose.is_check() || is_a_job(run) || is_probe(action))))
    };
    let (call, Action::Kill) = context.actions().rfind(starts_or_stops)? else { return None };
    let command = code(&context.call_text(call));
    let headline = format!("the agent stopped its server with {command}, and did not start it again");
    let advice = format!("Leave the server running: drop {command}, or start it again detached, with `setsid nohup`");
    Some(Answer::shown(&taxonomy::LOST_PROCESS, headline, advice).at(context.did(call, "")))
}

fn attached(context: &Context, (call, job): (CallId, &Execution)) -> Option<Answer> {
    if job.detached {
        return None;
    }
    let command = context.call_text(call);
    let command = command.trim_end_matches([' ', '&']);
    let headline = format!(
        "the agent started {} as a background job of its own shell, so it stopped when the agent did",
        code(command)
    );
    let advice = format!("Start it detached: {}", code(&format!("setsid nohup {command} >server.log 2>&1 &")));
    Some(Answer::shown(&taxonomy::LOST_PROCESS, headline, advice).at(context.did(call, "")))
}

fn never_started(problem: &Problem, port: Option<u16>, refused: &crate::verdict::Rejection) -> Option<Answer> {
    let place = port.map(|port| format!(" on port {port}")).unwrap_or_default();
    let lack = Lack {
        fact: format!("no server answered the tests{place}, and none had answered the agent"),
        remedy: format!("start the server{place}, detached, and see it answer"),
        rejection: Some(refused),
    };
    ending::explain(problem, &lack).or_else(|| {
        Some(ending::plain(problem, &lack)?.with_mode(&taxonomy::LOST_PROCESS).shown_if(false, String::new()))
    })
}
