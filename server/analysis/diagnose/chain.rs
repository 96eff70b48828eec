//! The causal chain: what led to the decisive step, and how it reached the symptoms.

use trajlint_model::{CallId, Link, LinkRole, Severity, StepId};

use super::problem::Problem;
use super::signals::Reason;
use crate::context::Context;
use crate::facts::{Action, Edit};
use crate::incidents::Fate;
use crate::phrases::{code, quoted};
use crate::rules::first_words;
use crate::speech::{Act, Speech};

const MOST_EFFECTS: usize = 4;
/// Of many symptoms, this many of the first and of the last are told. The rest stay findings.
const SYMPTOMS_AT_EACH_END: usize = 4;

/// `facts` bear the diagnosis out.
pub fn build(problem: &Problem, decisive: StepId, reason: &Reason, facts: &[Link]) -> Vec<Link> {
    let context = problem.context;
    let lead_up = reason.causes.iter().filter(|&&step| step < decisive).map(|&step| {
        let evidence = (!context.run.step(step).calls.is_empty()).then(|| context.did(CallId { step, index: 0 }, ""));
        Link {
            role: LinkRole::Context,
            step: Some(step),
            text: format!("step {step} {}", what_it_did(problem, step)),
            evidence,
        }
    });
    let cause = Link {
        role: LinkRole::Cause,
        step: Some(decisive),
        text: format!("at step {decisive} {}", reason.headline),
        evidence: reason.evidence.clone(),
    };
    let (own_symptoms, facts): (Vec<_>, Vec<_>) = facts.iter().partition(|link| link.role == LinkRole::Symptom);
    let is_told = |link: &Link| link.step.map_or(!own_symptoms.is_empty(), |step| step <= decisive);
    let mut symptoms: Vec<_> = problem.symptoms.iter().filter(|link| !is_told(link)).collect();
    symptoms.extend(&own_symptoms);
    if symptoms.len() > 2 * SYMPTOMS_AT_EACH_END {
        symptoms.drain(SYMPTOMS_AT_EACH_END..symptoms.len() - SYMPTOMS_AT_EACH_END);
    }
    let mut later = effects(problem, decisive);
    later.retain(|effect| symptoms.iter().all(|symptom| symptom.step != effect.step));
    later.truncate(MOST_EFFECTS);
    later.extend(symptoms.into_iter().cloned());
    let mut earlier: Vec<_> = lead_up.collect();
    for fact in facts.into_iter().cloned() {
        match fact.step {
            Some(step) if step > decisive => {
                later.retain(|link| link.step != Some(step));
                later.push(Link { role: LinkRole::Effect, ..fact });
            }
            _ => earlier.push(fact),
        }
    }
    later.sort_by_key(|link| link.step.map_or(usize::MAX, |step| step.0));
    earlier.into_iter().chain([cause]).chain(later).collect()
}

/// The step that carried the decision out, and the lasting errors and findings that go back to either.
fn effects(problem: &Problem, decisive: StepId) -> Vec<Link> {
    let context = problem.context;
    let effect = |step, text, evidence| Link { role: LinkRole::Effect, step: Some(step), text, evidence };
    let mut effects = Vec::from_iter(
        carried_out(problem, decisive).map(|(call, text)| effect(call.step, text, Some(context.did(call, "")))),
    );
    let roots = [Some(decisive), effects.first().and_then(|link| link.step)];
    for finding in problem.findings.iter().filter(|finding| finding.severity > Severity::Hint) {
        if let Some(step) = finding.step.filter(|_| finding.causes.iter().any(|&cause| roots.contains(&Some(cause)))) {
            effects.push(effect(
                step,
                format!("at step {step} {}", finding.headline()),
                finding.evidence.first().cloned(),
            ));
        }
    }
    for setback in context.incidents.setbacks_in(decisive.0..problem.steps.end) {
        if setback.fate == Fate::Open
            && setback.causing_edit().is_some_and(|(edit, _)| roots.contains(&Some(edit.step)))
        {
            let (call, error) = (setback.first, setback.failure(context.facts));
            let text = format!(
                "at step {} {} failed with {}",
                call.step,
                code(&context.call_text(call)),
                code(&error.message)
            );
            effects.push(effect(call.step, text, Some(context.saw(setback.last, &error.line))));
        }
    }
    effects.retain(|link| link.step > Some(decisive));
    effects.sort_by_key(|link| link.step);
    effects.dedup_by_key(|link| link.step);
    effects
}

/// The first later edit that writes surviving code which the decisive step proposed but did not write.
fn carried_out(problem: &Problem, decisive: StepId) -> Option<(CallId, String)> {
    let (context, lineage) = (problem.context, problem.lineage());
    let share = |step: StepId| &lineage.shares[step.0 - problem.steps.start];
    let wrote_it = context.last_source_edit(decisive.0..decisive.0 + 1).is_some();
    let (file, _) = lineage.lines[share(decisive).line.filter(|_| !wrote_it)?];
    let mut edits = context.facts.edits_in(decisive.0 + 1..problem.steps.end);
    let (call, edit) =
        edits.find(|(call, edit)| edit.applied && edit.file == file && share(call.step).in_edits > 0.0)?;
    Some((call, format!("step {} wrote that into {}", call.step, context.file_name(edit.file))))
}

/// What a step did, as a verb with its object.
pub fn what_it_did(problem: &Problem, step: StepId) -> String {
    let context = problem.context;
    let Some(call) = main_call(&context, step) else { return format!("said {}", quoted(&gist(&context, step))) };
    match context.facts.call(call).actions[..] {
        [Action::Read { file, .. }] => format!("read {}", context.file_name(file)),
        [Action::Edit(Edit { file, .. })] => format!("edited {}", context.file_name(file)),
        _ if context.facts.call(call).command.is_some() => format!("ran {}", code(&context.call_text(call))),
        _ => format!("called {}", code(&context.call_text(call))),
    }
}

/// The step's first call, unless that only updates a plan and the step's own words say more.
pub fn main_call(context: &Context, step: StepId) -> Option<CallId> {
    let only_plans = context.facts.step(step).actions().all(|action| matches!(action, Action::Plan));
    context.first_call(step).filter(|_| !only_plans || context.prose(step).trim().is_empty())
}

/// The sentence in which a step decides or explains something, or else its first.
pub fn gist(context: &Context, step: StepId) -> String {
    let prose = context.prose(step);
    let speech = Speech::read(&prose);
    let sentence = speech.that(Act::Explains).next().or(speech.that(Act::Decides).next());
    sentence.unwrap_or(first_words(&prose)).to_owned()
}
