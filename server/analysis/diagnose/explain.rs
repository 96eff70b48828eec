//! From a ranking to a diagnosis in words.

use trajlint_model::{Basis, Blame, Candidate, Diagnosis, Explanation, Link, LinkRole, Origin, Severity, StepId};

use super::problem::Problem;
use super::ranker::{Ranking, Signal, Weights};
use super::signals::{Cue, Reason};
use super::{chain, waste};
use crate::facts::Role;
use crate::phrases::code;
use crate::taxonomy;

const CANDIDATES: usize = 5;
/// The most that a verdict with no evidence to show may claim.
const CONFIDENCE_WITHOUT_EVIDENCE: f64 = 0.24;
/// A fault outside every step is not ranked, so its confidence is set, not trained.
const CONFIDENCE_OF_A_SHOWN_FAULT: f64 = 0.9;
const CONFIDENCE_OF_A_SUSPECTED_FAULT: f64 = 0.6;

/// A failure that no step is to blame for: the tests did not judge the run, or the run never began.
pub fn external(problem: &Problem) -> Option<Diagnosis> {
    let reason = verifier_fault(problem).or_else(|| unreliable_tests(problem)).or_else(|| no_steps(problem))?;
    let confidence = if reason.is_shown { CONFIDENCE_OF_A_SHOWN_FAULT } else { CONFIDENCE_OF_A_SUSPECTED_FAULT };
    let cause =
        Link { role: LinkRole::Cause, step: None, text: reason.headline.clone(), evidence: reason.evidence.clone() };
    let symptoms = problem.symptoms.iter().filter(|link| link.step.is_none() && link.text != reason.headline).cloned();
    Some(diagnosis(problem, &reason, confidence, Vec::new(), [cause].into_iter().chain(symptoms).collect()))
}

fn verifier_fault(problem: &Problem) -> Option<Reason> {
    let finding =
        problem.findings.iter().find(|it| it.mode.blame == Blame::Verifier && it.severity > Severity::Hint)?;
    Some(Reason { is_shown: finding.severity == Severity::Error, ..finding.into() })
}

fn unreliable_tests(problem: &Problem) -> Option<Reason> {
    let failed: Vec<_> = problem.context.run.verdict.tests.iter().filter(|test| !test.passed).collect();
    if !failed.iter().all(|test| problem.peers.unreliable_tests.contains(&test.name)) {
        return None;
    }
    let name = code(&failed.first()?.name);
    Some(bare_reason(&taxonomy::VERIFIER_FAULT, format!("{name} also fails in runs of unrelated tasks")))
}

fn no_steps(problem: &Problem) -> Option<Reason> {
    if !problem.steps.is_empty() {
        return None;
    }
    match problem.findings.iter().find(|finding| finding.shows_failure) {
        Some(finding) => Some(finding.into()),
        None if problem.context.damage.iter().any(|it| it.kind == trajlint_model::DamageKind::LostLog) => None,
        // The steps may be in what could not be read.
        None if problem.findings.iter().any(|it| it.mode == &taxonomy::DAMAGED_LOG && it.severity > Severity::Hint) => {
            None
        }
        None => Some(bare_reason(&taxonomy::EMPTY_TURN, "the model never took a step".to_owned()).shown()),
    }
}

fn bare_reason(mode: &'static taxonomy::Mode, headline: String) -> Reason {
    Reason {
        mode,
        headline,
        detail: String::new(),
        advice: String::new(),
        evidence: None,
        causes: Vec::new(),
        rule: None,
        is_shown: false,
    }
}

/// The step's reasons: those that are shown first, and then the most telling.
fn reasons_for(problem: &Problem, cues: &[Cue], weights: &Weights, step: StepId) -> Vec<Reason> {
    let shape = problem.shape();
    let mut weighted = Vec::new();
    for cue in cues.iter().filter(|cue| cue.step == step) {
        let Some(reason) = cue.reason.as_deref() else { continue };
        let (weight, is_shown) = (weights.get(shape, cue.signal), reason.is_shown);
        if is_shown || weight > 0.0 {
            weighted.push((weight + explanatory_value(cue.signal), reason.clone()));
        }
    }
    weighted.sort_by(|a, b| b.1.is_shown.cmp(&a.1.is_shown).then(b.0.total_cmp(&a.0)));
    weighted.into_iter().map(|(_, reason)| reason).collect()
}

pub fn ranked(problem: &Problem, cues: &[Cue], weights: &Weights, ranking: &Ranking) -> Option<Diagnosis> {
    let &(decisive, best_chance) = ranking.steps.first()?;
    let best_reason = reasons_for(problem, cues, weights, decisive).into_iter().next();
    let (reason, confidence) = match best_reason.or_else(|| plain_edit(problem, decisive)) {
        Some(reason) => (reason, ranking.confidence),
        None => {
            let action = chain::what_it_did(problem, decisive);
            let headline = format!("only its place in the run points to this step, which {action}");
            (bare_reason(&taxonomy::WRONG_APPROACH, headline), ranking.confidence.min(CONFIDENCE_WITHOUT_EVIDENCE))
        }
    };
    let candidates = ranking.steps.iter().take(CANDIDATES).map(|&(step, chance)| {
        // The others share what the first leaves, in their own proportions.
        let score = if step == decisive {
            confidence
        } else {
            (chance * (1.0 - confidence) / (1.0 - best_chance).max(1e-9)).min(chance).min(confidence)
        };
        let mut reasons: Vec<_> = reasons_for(problem, cues, weights, step).into_iter().map(|it| it.headline).collect();
        reasons.dedup();
        Candidate { step, score: rounded(score), reasons }
    });
    Some(diagnosis(problem, &reason, confidence, candidates.collect(), chain::build(problem, decisive, &reason)))
}

fn plain_edit(problem: &Problem, step: StepId) -> Option<Reason> {
    let context = &problem.context;
    let (call, edit) = context
        .facts
        .edits_in(step.0..step.0 + 1)
        .find(|(_, edit)| context.facts.files[edit.file].role != Role::Scratch)?;
    Some(Reason::of_edit(context, call, edit, |_| format!("the agent {}", context.change(edit))))
}

/// What ranks a step well need not explain it well: that it is the first edit says less than the error that it caused.
fn explanatory_value(signal: Signal) -> f32 {
    match signal.family {
        "finding" if signal.prior < 1.0 => -1.0,
        "finding" | "corruption" => 3.0,
        "error" => 2.5,
        "lineage" | "verifier" => 1.0,
        "action" => -1.0,
        _ => 0.0,
    }
}

fn diagnosis(
    problem: &Problem,
    reason: &Reason,
    confidence: f64,
    candidates: Vec<Candidate>,
    chain: Vec<Link>,
) -> Diagnosis {
    let decisive = candidates.first().map(|candidate| candidate.step);
    let is_unfair = reason.mode.blame == Blame::Agent && problem.findings.iter().any(|it| it.mode.blame == Blame::Task);
    Diagnosis {
        origin: Origin::Offline,
        basis: if reason.is_shown { Basis::Shown } else { Basis::Guess },
        rule: reason.rule.map(str::to_owned),
        episode: problem.episode,
        blame: if is_unfair { Blame::Task } else { reason.mode.blame },
        category: reason.mode.category,
        mode: reason.mode.id.to_owned(),
        confidence: rounded(confidence),
        headline: reason.headline.clone(),
        explanation: explanation(reason, decisive, &chain),
        incorrect: waste::incorrect(problem, &chain),
        unuseful: waste::unuseful(problem),
        candidates,
        chain,
    }
}

fn explanation(reason: &Reason, decisive: Option<StepId>, chain: &[Link]) -> Explanation {
    let what = if reason.detail.is_empty() {
        reason.headline.clone()
    } else {
        format!("{}; {}", reason.headline, reason.detail)
    };
    let after: Vec<_> = chain
        .iter()
        .filter(|link| matches!(link.role, LinkRole::Effect | LinkRole::Symptom))
        .map(|link| link.text.as_str())
        .collect();
    let counterfactual = decisive.filter(|_| reason.is_shown && !reason.advice.is_empty()).map(|step| {
        format!(
            "The run would most likely have gone differently with one change at step {step}: {}",
            with_first(&reason.advice, char::to_ascii_lowercase)
        )
    });
    Explanation {
        cause: sentence(&decisive.map_or_else(|| what.clone(), |step| format!("at step {step} {what}"))),
        mechanism: sentence(&after.join("; then ")),
        counterfactual: sentence(&counterfactual.unwrap_or_default()),
        immediate_fix: sentence(&reason.advice),
        long_term_fix: sentence(reason.mode.remedy),
    }
}

fn sentence(clause: &str) -> String {
    with_first(clause, char::to_ascii_uppercase) + if clause.is_empty() { "" } else { "." }
}

fn with_first(text: &str, change: fn(&char) -> char) -> String {
    let mut characters = text.chars();
    characters.next().iter().map(change).chain(characters).collect()
}

fn rounded(chance: f64) -> f64 {
    (chance * 100.0).floor() / 100.0
}
