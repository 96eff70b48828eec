//! What each message did, as a fact that a reader can check. None of it says that the message was wrong.

use trajlint_model::{CallId, StepId};

use super::{Cues, Reason, Team, claims, reports};
use crate::diagnose::signals::answers::reference;
use crate::facts::chat::{Attempt, TurnKind, Yield, figures, is_calculation};
use crate::facts::holds_answer;
use crate::phrases::{code, quoted};
use crate::rules::first_words;
use crate::taxonomy;

pub fn gather(team: &Team, cues: &mut Cues) {
    let (source_of_the_answer, ending) = (claims::source_of_the_answer(team), ending(team));
    for step in team.step_ids() {
        let mut reason = match &team.answer {
            Some(answer) if source_of_the_answer == Some(step) => {
                let action = format!("first brought up {}, which became the answer", quoted(&answer.text));
                let reason = team.reason(step, &taxonomy::WRONG_APPROACH, &action, &answer.text);
                Reason { detail: reference(&team.context), ..reason }
            }
            _ => of_step(team, step),
        };
        if reason.detail.is_empty() {
            reason.detail.clone_from(&ending);
        }
        // Every step has this signal, so it moves none of them, and any other reason outweighs it.
        cues.add(step, "any", 0.01, reason);
    }
}

/// The fact about the chat's end that bears on any guess.
fn ending(team: &Team) -> String {
    let Some(answer) = &team.answer else { return "the chat ended before any agent gave an answer".to_owned() };
    if let Some((source, sentence)) = team.sources.with_reference(answer) {
        return format!("the reference answer stands in step {}: {}", source.step, quoted(sentence));
    }
    if answer.is_bare && !team.sources.all.is_empty() && !team.sources.hold(&answer.text) {
        return format!("the chat ended on the answer {}, which no result had shown", quoted(&answer.text));
    }
    reference(&team.context)
}

fn of_step(team: &Team, step: StepId) -> Reason {
    let (turn, text) = (team.chat.turn(step), team.said(step));
    if let Some(attempt) = &turn.attempt {
        let detail = if attempt.is_useful { String::new() } else { recovery(team, step) };
        return Reason { detail, ..of_attempt(team, step, attempt) };
    }
    if turn.kind == TurnKind::Report {
        return of_report(team, step);
    }
    let conclusion = claims::CONCLUDES.sentences(&text).filter(|sentence| !sentence.ends_with(':')).last();
    let (mode, action, quote) = match (&turn.statement, conclusion) {
        (Some(it), _) if is_calculation(&it.sentence) => {
            (&taxonomy::UNVERIFIED, format!("worked out {} without a tool", quoted(&it.sentence)), &*it.sentence)
        }
        (_, Some(sentence)) => (&taxonomy::UNVERIFIED, format!("concluded {}", quoted(sentence)), sentence),
        (Some(it), None) => {
            let action = format!("stated {}, and nothing before had shown {}", quoted(&it.sentence), code(&it.value));
            (&taxonomy::INVENTED_FACT, action, &*it.sentence)
        }
        (None, None) => {
            let verb = if turn.kind == TurnKind::Order { "ordered" } else { "said" };
            (&taxonomy::WRONG_APPROACH, format!("{verb} {}", quoted(first_words(&text))), first_words(&text))
        }
    };
    team.reason(step, mode, &action, quote)
}

/// A clause on the attempt that got further soon after a setback; empty if none did.
fn recovery(team: &Team, setback: StepId) -> String {
    const REACH: usize = 16;
    let mut later = (setback.number()..team.steps.end).take(REACH).map(StepId);
    let useful = later.find(|&step| team.chat.turn(step).attempt.as_ref().is_some_and(|it| it.is_useful));
    useful.map(|step| format!("the attempt of step {step} did bring a result")).unwrap_or_default()
}

pub fn of_attempt(team: &Team, step: StepId, attempt: &Attempt) -> Reason {
    let context = team.context;
    let last_call = context.run.step(step).calls.len().checked_sub(1).map(|index| CallId { step, index });
    let (who, line) = (context.speaker(step), code(&attempt.line));
    let (what, verb, mode) = match last_call {
        Some(call) => (format!("{who}'s call {}", code(&context.call_text(call))), "returned", &taxonomy::BOTCHED_CALL),
        None => (format!("{who}'s code"), "printed", &taxonomy::WRONG_CODE),
    };
    let (mode, outcome) = match attempt.result {
        Yield::Error if attempt.is_useful => (mode, format!("{verb} some text and then failed with {line}")),
        Yield::Error => (mode, format!("failed with {line}")),
        Yield::Nothing if attempt.line.is_empty() => (mode, format!("{verb} nothing")),
        Yield::Nothing => (mode, format!("{verb} only {line}")),
        Yield::Value if is_taken_up(team, attempt) => {
            (mode, format!("{verb} {line}, which the closing message repeats"))
        }
        Yield::Value => (mode, format!("{verb} {line}")),
        Yield::Material => (&taxonomy::WRONG_APPROACH, format!("{verb} a long text that begins {line}")),
    };
    // A call that returns something was well made.
    let mode = if last_call.is_some() && attempt.result != Yield::Error { &taxonomy::WRONG_APPROACH } else { mode };
    let evidence = match last_call {
        Some(call) => context.saw(call, &attempt.line),
        None if attempt.line.is_empty() => context.said(step, first_words(&team.said(step))),
        None => context.said(attempt.shown_at, &attempt.line),
    };
    Reason::new(mode, format!("{what} {outcome}"), String::new(), evidence)
}

/// Whether the answer holds the last number that the attempt printed, or else all that it printed last.
pub fn is_taken_up(team: &Team, attempt: &Attempt) -> bool {
    let Some(answer) = team.answer.as_ref().filter(|answer| answer.step > attempt.shown_at) else { return false };
    match figures(&attempt.line).last() {
        Some(printed) => figures(&answer.text).any(|figure| figure.value == printed.value),
        None => holds_answer(&answer.text, &attempt.line),
    }
}

fn of_report(team: &Team, step: StepId) -> Reason {
    let text = team.said(step);
    let quote = reports::obstacle(team, step).unwrap_or_else(|| first_words(&text).to_owned());
    let mut reason = team.reason(step, &taxonomy::WRONG_APPROACH, &format!("reported {}", quoted(&quote)), &quote);
    reason.causes.extend(team.order_among((team.steps.start..step.0).rev()));
    if let Some((order, sentence)) = reports::redirection(team, step) {
        reason.detail = format!("at step {order} {} then ordered {}", team.context.speaker(order), quoted(&sentence));
    }
    reason
}
