//! From a ranking to a diagnosis in words.

use trajlint_model::{Basis, Candidate, Diagnosis, Explanation, Link, LinkRole, Origin, Severity, StepId};

use super::problem::Problem;
use super::ranker::{Ranking, Signal, Weights};
use super::signals::{Cue, Reason};
use super::why::{self, Answer};
use super::{chain, waste};
use crate::facts::Role;
use crate::phrases::code;
use crate::taxonomy;

const CANDIDATES: usize = 5;
/// The most that a verdict with no evidence to show may claim.
const CONFIDENCE_WITHOUT_EVIDENCE: f64 = 0.24;
/// A fault outside every step is not ranked, so its confidence is set, not trained.
const CONFIDENCE_OF_A_SHOWN_FAULT: f64 = 0.9;
/// The evidence names the step, though a labeller may prefer the one before it.
const CONFIDENCE_OF_A_SHOWN_STEP: f64 = 0.7;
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
    let finding = problem.finding("verifier-fault");
    let by_rule = finding.map(|finding| Reason { is_shown: finding.severity == Severity::Error, ..finding.into() });
    by_rule.or_else(|| Some(why::verifier_fault(problem)?.reason))
}

fn unreliable_tests(problem: &Problem) -> Option<Reason> {
    let failed: Vec<_> = problem.context.run.verdict.tests.iter().filter(|test| !test.passed).collect();
    if !failed.iter().all(|test| problem.peers.unreliable_tests.contains(&test.name)) {
        return None;
    }
    let name = code(&failed.first()?.name);
    Some(Reason::bare(&taxonomy::VERIFIER_FAULT, format!("{name} also fails in runs of unrelated tasks")))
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
        None => Some(Reason::bare(&taxonomy::EMPTY_TURN, "the model never took a step".to_owned()).shown()),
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

/// The diagnosis at the first step of `ranking`. `answer` says what was wrong, where that is known apart from the step.
pub fn ranked(
    problem: &Problem,
    cues: &[Cue],
    weights: &Weights,
    ranking: &Ranking,
    answer: Option<Answer>,
) -> Option<Diagnosis> {
    let &(decisive, best_chance) = ranking.steps.first()?;
    let best_reason = reasons_for(problem, cues, weights, decisive).into_iter().next();
    let (own, confidence) = match best_reason.or_else(|| plain_edit(problem, decisive)) {
        Some(reason) => (reason, ranking.confidence),
        None if answer.is_some() => (plain_action(problem, decisive), ranking.confidence),
        None => {
            let action = chain::what_it_did(problem, decisive);
            let headline = format!("only its place in the run points to this step, which {action}");
            (Reason::bare(&taxonomy::WRONG_APPROACH, headline), ranking.confidence.min(CONFIDENCE_WITHOUT_EVIDENCE))
        }
    };
    let is_pinned = answer.as_ref().is_some_and(|answer| answer.is_about_step && answer.reason.is_shown);
    let confidence = if is_pinned { confidence.max(CONFIDENCE_OF_A_SHOWN_STEP) } else { confidence };
    // What the step did is one link, and what is wrong with the result may be another.
    let (mut reason, of_step) = match answer {
        Some(answer) if answer.is_about_step => (answer.reason.clone(), answer.reason),
        Some(answer) => (answer.reason, Reason { causes: Vec::new(), ..own }),
        None => (own.clone(), own),
    };
    if !reason.is_shown && problem.episode.is_none() {
        let quotes: Vec<_> = reason.links.iter().filter_map(|link| Some(link.evidence.as_ref()?.span)).collect();
        let is_new = |fact: &Link| fact.evidence.as_ref().is_none_or(|evidence| !quotes.contains(&evidence.span));
        reason.links.extend(why::bearing_facts(problem).into_iter().filter(is_new));
    }
    let candidates = ranking.steps.iter().take(CANDIDATES).map(|&(step, chance)| {
        // The others share what the first leaves, in their own proportions.
        let score = if step == decisive {
            confidence
        } else {
            (chance * (1.0 - confidence) / (1.0 - best_chance).max(1e-9)).min(chance).min(confidence)
        };
        let mut reasons: Vec<_> = reasons_for(problem, cues, weights, step).into_iter().map(|it| it.headline).collect();
        if step == decisive
            && reasons.first() != Some(&reason.headline)
            && (reason.is_shown || reason.headline != of_step.headline)
        {
            reasons.insert(0, reason.headline.clone());
        }
        reasons.dedup();
        Candidate { step, score: rounded(score), reasons }
    });
    let chain = chain::build(problem, decisive, &of_step, &reason.links);
    Some(diagnosis(problem, &reason, confidence, candidates.collect(), chain))
}

fn plain_action(problem: &Problem, step: StepId) -> Reason {
    let context = &problem.context;
    let evidence = match chain::main_call(context, step) {
        Some(call) => context.did(call, ""),
        None => context.said(step, &chain::gist(context, step)),
    };
    Reason::suspicion(format!("the agent {}", chain::what_it_did(problem, step)), evidence)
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
    Diagnosis {
        origin: Origin::Offline,
        basis: if reason.is_shown { Basis::Shown } else { Basis::Guess },
        rule: reason.rule.map(str::to_owned),
        episode: problem.episode,
        blame: reason.mode.blame,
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
    let own = chain.iter().find(|link| link.role == LinkRole::Cause).map_or("", |link| &link.text);
    let clauses = if own.ends_with(&reason.headline) {
        [own, &reason.detail, ""]
    } else {
        [&reason.headline, &*reason.detail, own]
    };
    let clauses: Vec<_> = clauses.into_iter().filter(|clause| !clause.is_empty()).collect();
    let after: Vec<_> = chain
        .iter()
        .filter(|link| matches!(link.role, LinkRole::Effect | LinkRole::Symptom))
        .map(|link| link.text.as_str())
        .collect();
    // Advice that rests on a guess would mislead.
    let advice = if reason.is_shown { reason.advice.as_str() } else { "" };
    let counterfactual = decisive.filter(|_| !advice.is_empty()).map(|step| {
        format!(
            "The run would most likely have gone differently with one change at step {step}: {}",
            with_first(advice, char::to_ascii_lowercase)
        )
    });
    Explanation {
        cause: sentence(&clauses.join("; ")),
        mechanism: sentence(&after.join("; then ")),
        counterfactual: sentence(&counterfactual.unwrap_or_default()),
        immediate_fix: sentence(advice),
        long_term_fix: String::new(),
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
