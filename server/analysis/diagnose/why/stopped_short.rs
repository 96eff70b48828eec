//! The agent ended its turn with a refusal, a question or a description in place of the work.

use serde_json::Value;
use trajlint_model::{CallId, StepId};

use super::Answer;
use crate::context::Context;
use crate::diagnose::problem::Problem;
use crate::facts::Action;
use crate::incidents::Fate;
use crate::phrases::quoted;
use crate::speech::{Act, Speech};
use crate::taxonomy;

#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Refused,
    Described,
    Asked,
    Announced,
    Admitted,
    /// It says none of these in a way that is understood, and its own plan is not done.
    LeftPlan,
}

/// For a run that is known to lack something. `remedy` is the order that would supply it.
pub fn leaving(problem: &Problem, remedy: &str) -> Option<Answer> {
    let last = problem.step_ids().next_back().filter(|_| problem.context.has_finished())?;
    let (stop, words) = stop_at(&problem.context, last)?;
    Some(answer(problem, last, stop, &words, remedy))
}

/// For any run. Agents also close finished work with a question, so something else must show that it is not finished.
pub fn find(problem: &Problem) -> Option<Answer> {
    let context = &problem.context;
    let last = problem.step_ids().next_back().filter(|_| context.has_finished())?;
    let (stop, words) = stop_at(context, last)?;
    let open = open_item(context);
    let last_try = context.facts.calls().rev().find(|(_, call)| call.command.is_some());
    let is_stuck =
        last_try.and_then(|(call, _)| context.incidents.setback_of(call)).is_some_and(|it| it.fate == Fate::Open);
    let is_unfinished = match stop {
        Stop::Announced => true,
        Stop::Refused => open.is_some() || is_stuck || context.own_changes().next().is_none(),
        Stop::Asked | Stop::Described => open.is_some() || is_stuck,
        Stop::Admitted | Stop::LeftPlan => false,
    };
    // One who has mended the code and could not run its tests has not given up.
    if !is_unfinished || (stop != Stop::Announced && context.facts.mends_existing_code()) {
        return None;
    }
    let remedy = open.map_or_else(|| "finish the task".to_owned(), |(_, item)| format!("go on with {}", quoted(&item)));
    Some(answer(problem, last, stop, &words, &remedy))
}

fn stop_at(context: &Context, last: StepId) -> Option<(Stop, String)> {
    let message = context.run.step(last).message.decode();
    let speech = Speech::read(&message);
    let fullest = |act| speech.that(act).max_by_key(|sentence| sentence.len().min(60));
    let lines = || message.lines().map(str::trim).filter(|line| !line.is_empty());
    let has_edited = context.last_source_edit(0..context.run.steps.len()).is_some();
    let claims_done = fullest(Act::ClaimsDone).is_some();
    let with = |stop, words: &str| Some((stop, words.to_owned()));

    if let Some(refusal) = speech.that(Act::GivesUp).next() {
        return with(Stop::Refused, refusal);
    }
    if claims_done && has_edited {
        return None;
    }
    if !has_edited && (message.contains("```") || speech.that(Act::Explains).next().is_some()) {
        return with(Stop::Described, fullest(Act::Decides).or(fullest(Act::Explains)).or(lines().next())?);
    }
    if let Some(question) = fullest(Act::Asks) {
        // One that opens a list says nothing without it.
        let rest = &message[question.as_ptr().addr() - message.as_ptr().addr()..];
        return with(
            Stop::Asked,
            if question.ends_with(':') { &rest[..rest.floor_char_boundary(200)] } else { question },
        );
    }
    if context.facts.step(last).actions().any(|action| matches!(action, Action::AskUser)) {
        return with(Stop::Asked, &context.call_text(context.first_call(last)?));
    }
    let closing = lines().next_back()?;
    let is_announcement =
        closing.ends_with(':') || speech.that(Act::Decides).any(|sentence| closing.ends_with(sentence));
    if is_announcement && !claims_done && context.run.step(last).calls.is_empty() {
        return with(Stop::Announced, closing);
    }
    match fullest(Act::AdmitsFailure).filter(|_| !claims_done) {
        Some(admission) => with(Stop::Admitted, admission),
        None => Some((Stop::LeftPlan, open_item(context).filter(|_| !claims_done)?.1)),
    }
}

fn answer(problem: &Problem, last: StepId, stop: Stop, words: &str, remedy: &str) -> Answer {
    let (context, quote) = (&problem.context, quoted(words));
    let (headline, advice) = match stop {
        Stop::Refused => (
            format!("the agent gave up, saying {quote}"),
            format!("Do not stop at {quote}: remove that obstacle or go round it, and {remedy}"),
        ),
        Stop::Described => (
            format!("the agent only described the work, and did not do it: {quote}"),
            format!("Do what you described: {remedy}"),
        ),
        Stop::Asked => (
            format!("the agent stopped to ask, where nobody could answer: {quote}"),
            format!("Nobody will answer, so decide for yourself, and {remedy}"),
        ),
        Stop::Announced => (
            format!("the agent announced {quote}, and ended its turn without doing it"),
            format!("Make the call that you announced, and {remedy}"),
        ),
        Stop::Admitted => (format!("the agent stopped, saying {quote}"), format!("Do not stop at {quote}: {remedy}")),
        Stop::LeftPlan => (
            format!("the agent ended its turn with {quote} still open on its own to-do list"),
            format!("Nobody will answer, so go on with {quote}, and {remedy}"),
        ),
    };
    // The rule knows the earlier step at which the agent made up its mind.
    let mut answer = match problem.finding("gave-up").filter(|finding| finding.step < Some(last)) {
        Some(finding) => Answer::of_finding(finding).shown_if(true, advice),
        None => Answer::shown(&taxonomy::GAVE_UP, headline, advice).at(context.said(last, words)),
    };
    if let Some((call, item)) = open_item(context).filter(|_| stop != Stop::LeftPlan) {
        answer = answer.fact(
            format!("its to-do list of step {} has {} open", call.step, quoted(&item)),
            Some(context.did(call, &item)),
        );
    }
    answer
}

/// The first item of the agent's latest plan that is not done.
fn open_item(context: &Context) -> Option<(CallId, String)> {
    let is_a_list = |call: CallId| context.run.call(call).input.stored().contains("status");
    let is_own = |call: CallId| context.run.step(call.step).parent.is_none();
    let (call, _) = context
        .actions()
        .rfind(|(call, action)| matches!(action, Action::Plan) && is_own(*call) && is_a_list(*call))?;
    let lists = context
        .run
        .call(call)
        .args
        .iter()
        .filter_map(|arg| serde_json::from_str::<Vec<Value>>(&arg.value.decode()).ok());
    let item =
        lists.flatten().find(|item| matches!(item["status"].as_str(), Some("pending" | "in_progress" | "todo")))?;
    let text = ["content", "step", "title", "description"].into_iter().find_map(|key| item[key].as_str())?;
    Some((call, text.to_owned()))
}
