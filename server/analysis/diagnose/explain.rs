//! From a ranking to a diagnosis in words.

use trajlint_model::{Blame, Candidate, Diagnosis, Explanation, Link, LinkRole, Origin, Severity, StepId};

use super::case::Case;
use super::ranker::{Ranking, Signal, Weights};
use super::signals::{Cue, Story};
use super::{chain, waste};
use crate::facts::Role;
use crate::phrases::code;
use crate::taxonomy;

const CANDIDATES: usize = 5;
/// The most that a verdict with no evidence to show may claim.
const CONFIDENCE_WITHOUT_EVIDENCE: f64 = 0.24;
/// A fault that a rule finds in the verifier's own output is not ranked, so its confidence is set, not trained.
const CONFIDENCE_OF_A_BROKEN_VERIFIER: f64 = 0.9;
const CONFIDENCE_OF_OTHER_OUTSIDE_FAULTS: f64 = 0.6;

/// A failure that no step is to blame for: the tests did not judge the run, or the run never began.
pub fn external(case: &Case) -> Option<Diagnosis> {
    let by_verifier = case
        .sightings
        .iter()
        .find(|sighting| sighting.mode.blame == Blame::Verifier && sighting.severity > Severity::Hint);
    let (story, confidence) = match by_verifier {
        Some(sighting) if sighting.severity == Severity::Error => (sighting.into(), CONFIDENCE_OF_A_BROKEN_VERIFIER),
        Some(sighting) => (sighting.into(), CONFIDENCE_OF_OTHER_OUTSIDE_FAULTS),
        None => (unreliable_tests(case).or_else(|| no_steps(case))?, CONFIDENCE_OF_OTHER_OUTSIDE_FAULTS),
    };
    let cause =
        Link { role: LinkRole::Cause, step: None, text: story.headline.clone(), evidence: story.evidence.clone() };
    let symptoms = case.symptoms.iter().filter(|link| link.step.is_none() && link.text != story.headline).cloned();
    Some(diagnosis(case, &story, confidence, Vec::new(), [cause].into_iter().chain(symptoms).collect()))
}

fn unreliable_tests(case: &Case) -> Option<Story> {
    let failed: Vec<_> = case.context.run.verdict.tests.iter().filter(|test| !test.passed).collect();
    let name = code(
        &failed.first().filter(|_| failed.iter().all(|test| case.peers.unreliable_tests.contains(&test.name)))?.name,
    );
    Some(bare_story(&taxonomy::VERIFIER_FAULT, format!("{name} also fails in runs of unrelated tasks")))
}

fn no_steps(case: &Case) -> Option<Story> {
    let by_rule = || case.sightings.iter().find(|sighting| sighting.shows_failure).map(Story::from);
    case.steps.is_empty().then(|| {
        by_rule().unwrap_or_else(|| bare_story(&taxonomy::EMPTY_TURN, "the model never took a step".to_owned()))
    })
}

fn bare_story(mode: &'static taxonomy::Mode, headline: String) -> Story {
    Story { mode, headline, detail: String::new(), instead: String::new(), evidence: None, causes: Vec::new() }
}

pub fn ranked(case: &Case, cues: &[Cue], weights: &Weights, ranking: &Ranking) -> Option<Diagnosis> {
    let shape = case.shape();
    let stories_of = |step: StepId| {
        let told = cues.iter().filter(|cue| cue.step == step).filter_map(|cue| {
            let weight = weights.get(shape, cue.signal);
            (weight > 0.0).then_some((weight + telling(cue.signal), cue.story.as_deref()?))
        });
        let mut told: Vec<_> = told.collect();
        told.sort_by(|a, b| b.0.total_cmp(&a.0));
        told.into_iter().map(|(_, story)| story)
    };
    let &(decisive, best_chance) = ranking.steps.first()?;
    let (story, confidence) = match stories_of(decisive).next().cloned().or_else(|| plain_edit(case, decisive)) {
        Some(story) => (story, ranking.confidence),
        None => {
            let headline =
                format!("only its place in the run points to this step, which {}", chain::deed(case, decisive));
            (bare_story(&taxonomy::WRONG_APPROACH, headline), ranking.confidence.min(CONFIDENCE_WITHOUT_EVIDENCE))
        }
    };
    let candidates = ranking.steps.iter().take(CANDIDATES).map(|&(step, chance)| {
        // The others share what the first leaves, in their own proportions.
        let score = if step == decisive {
            confidence
        } else {
            (chance * (1.0 - confidence) / (1.0 - best_chance).max(1e-9)).min(chance).min(confidence)
        };
        let mut reasons: Vec<_> = stories_of(step).map(|story| story.headline.clone()).collect();
        reasons.dedup();
        Candidate { step, score: rounded(score), reasons }
    });
    Some(diagnosis(case, &story, confidence, candidates.collect(), chain::build(case, decisive, &story)))
}

fn plain_edit(case: &Case, step: StepId) -> Option<Story> {
    let context = &case.context;
    let (call, edit) = context
        .facts
        .edits_in(step.0..step.0 + 1)
        .find(|(_, edit)| context.facts.files[edit.file].role != Role::Scratch)?;
    Some(Story::of_edit(context, call, edit, |_| format!("the agent {}", context.change(edit))))
}

/// What ranks a step well need not explain it well: that it is the first edit says less than the error that it caused.
fn telling(signal: Signal) -> f32 {
    match signal.family {
        "finding" if signal.prior < 1.0 => -1.0,
        "finding" | "corruption" => 3.0,
        "error" => 2.5,
        "lineage" | "verifier" => 1.0,
        "action" => -1.0,
        _ => 0.0,
    }
}

fn diagnosis(case: &Case, story: &Story, confidence: f64, candidates: Vec<Candidate>, chain: Vec<Link>) -> Diagnosis {
    let decisive = candidates.first().map(|candidate| candidate.step);
    let is_unfair = story.mode.blame == Blame::Agent && case.sightings.iter().any(|it| it.mode.blame == Blame::Task);
    Diagnosis {
        origin: Origin::Offline,
        episode: case.episode,
        blame: if is_unfair { Blame::Task } else { story.mode.blame },
        category: story.mode.category,
        mode: story.mode.id.to_owned(),
        confidence: rounded(confidence),
        headline: story.headline.clone(),
        explanation: explanation(story, decisive, &chain),
        incorrect: waste::incorrect(case, &chain),
        unuseful: waste::unuseful(case),
        candidates,
        chain,
    }
}

fn explanation(story: &Story, decisive: Option<StepId>, chain: &[Link]) -> Explanation {
    let what =
        if story.detail.is_empty() { story.headline.clone() } else { format!("{}; {}", story.headline, story.detail) };
    let after: Vec<_> = chain
        .iter()
        .filter(|link| matches!(link.role, LinkRole::Effect | LinkRole::Symptom))
        .map(|link| link.text.as_str())
        .collect();
    let counterfactual = decisive.filter(|_| !story.instead.is_empty()).map(|step| {
        format!(
            "The run would most likely have gone differently with one change at step {step}: {}",
            with_first(&story.instead, char::to_ascii_lowercase)
        )
    });
    Explanation {
        cause: sentence(&decisive.map_or_else(|| what.clone(), |step| format!("at step {step} {what}"))),
        mechanism: sentence(&after.join("; then ")),
        counterfactual: sentence(&counterfactual.unwrap_or_default()),
        immediate_fix: sentence(&story.instead),
        long_term_fix: sentence(story.mode.remedy),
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
