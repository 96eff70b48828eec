//! Recurring patterns, three ways: the few that matter most, what to do about them, and all of them.

use trajlint_model::{Blame, LinkRole};

use crate::document::{Block, Card, Citation, Figure, Line, Section};
use crate::record::Diagnosis;
use crate::survey::{Example, Pattern, Run, Standing, Survey, largest_first};
use crate::words::{capitalised, code, counted, percent, sentence, share};

const HIGHLIGHTS: usize = 3;
const PIECES_OF_ADVICE: usize = 5;
const OPEN_PATTERNS: usize = 6;
const VARIANTS: usize = 3;

pub fn highlights(survey: &Survey, patterns: &[Pattern]) -> Option<Section> {
    // A habit that caused no failure leads only where no run failed.
    let has_failures = survey.count(Run::failed) > 0;
    let leading = patterns.iter().filter(|pattern| pattern.caused() > 0 || !has_failures);
    let cards = leading.take(HIGHLIGHTS).map(|pattern| Card {
        figure: Figure::new(
            pattern.examples.len(),
            format!(
                "of {} ({})",
                counted(survey.runs.len(), "run"),
                percent(share(pattern.examples.len(), survey.runs.len()))
            ),
        ),
        lines: vec![variant(pattern, &typical(pattern))],
        ..card(survey, pattern)
    });
    Section::new("findings", "What matters most", "", [Block::Highlights(cards.collect())])
        .map(|it| it.in_menu("Findings"))
}

pub fn ranked(survey: &Survey, patterns: &[Pattern]) -> Option<Section> {
    let mut remedies = std::collections::HashSet::new();
    let worthwhile =
        patterns.iter().filter(|it| it.caused() > 0 && !it.remedy.is_empty() && remedies.insert(&it.remedy));
    let cards = worthwhile.take(PIECES_OF_ADVICE).zip(1..).map(|(pattern, rank): (_, usize)| {
        let instance = typical(pattern)[0];
        let instead =
            instance.diagnosis.map(|diagnosis| diagnosis.immediate_fix.as_str()).filter(|fix| !fix.is_empty());
        // A verifier's fault has one fix for all its runs, which says more than the mode's remedy.
        let sharing =
            pattern.examples.iter().filter_map(|it| it.diagnosis).filter(|it| Some(&*it.immediate_fix) == instead);
        let is_common = pattern.blame == Blame::Verifier && sharing.count() * 2 > pattern.caused();
        let (title, instead) = match instead {
            Some(fix) if is_common => (fix, None),
            _ => (pattern.remedy.as_str(), instead),
        };
        let lines = [example("For example", instance)]
            .into_iter()
            .chain(instance.diagnosis.and_then(symptom))
            .chain(instead.map(|fix| Line::new("The fix there", fix)));
        Card {
            figure: Figure::new(rank, ""),
            title: title.to_owned(),
            text: format!("{} {}", pattern.title, gain(survey, pattern)),
            lines: lines.collect(),
            ..card(survey, pattern)
        }
    });
    let note = "Ranked by the failures that each would address. No guess counts here.";
    Section::new("advice", "What to fix first", note, [Block::Cards(cards.collect())]).map(|it| it.in_menu("Advice"))
}

/// The failures with no shown cause, by what is known of them: how their tests came out.
pub fn guesses(survey: &Survey) -> Option<Section> {
    let is_unexplained = |run: &Run| run.standing() == Standing::Unexplained;
    let title = |run: &Run| run.shortfall().map_or("The verdict does not say how the tests came out.", |it| it.title);
    let groups = largest_first(survey.by(|run| is_unexplained(run).then(|| title(run))));
    let lines = groups.into_iter().map(|(title, runs)| Line {
        citations: runs.iter().take(VARIANTS).map(|&run| run.into()).collect(),
        ..Line::new(counted(runs.len(), "run"), title)
    });
    let note = format!(
        "{} of {}. Their pages give a best guess, which counts in no other figure. `trajlint investigate` asks a model why.",
        survey.count(is_unexplained),
        counted(survey.count(Run::failed), "failure")
    );
    Section::new("guesses", "Failures with no shown cause", note, [Block::Lines(lines.collect())])
}

pub fn patterns(survey: &Survey, patterns: &[Pattern]) -> [Option<Section>; 2] {
    let cards = patterns.iter().filter(|pattern| pattern.examples.len() > 1).map(|pattern| {
        let variants = pattern.variants().into_iter().take(VARIANTS).map(|alike| {
            let mut line = variant(pattern, &alike);
            line.citations.extend(alike[1..].iter().take(2).map(|other| Citation::from(other.run)));
            line
        });
        let card = card(survey, pattern);
        Card { text: format!("{} {}", card.text, code(pattern.id)), lines: variants.collect(), ..card }
    });
    let note = "What two or more runs have in common. A run can show several patterns, but only one is its cause.";
    let mut cards: Vec<_> = cards.collect();
    let rest = cards.split_off(cards.len().min(OPEN_PATTERNS));
    [
        Section::new("patterns", "Recurring patterns", note, [Block::Cards(cards)]).map(|it| it.in_menu("Patterns")),
        Section::new("more", &counted(rest.len(), "more pattern"), "", [Block::Cards(rest)]).map(Section::folded),
    ]
}

fn card(survey: &Survey, pattern: &Pattern) -> Card {
    let failures = counted(survey.count(Run::failed), "failure");
    let mut text = match pattern.caused() {
        0 => "Not shown to be the cause of any failure.".to_owned(),
        all if all == pattern.examples.len() => {
            format!("That is {} of the {failures}.", percent(share(all, survey.count(Run::failed))))
        }
        caused => format!("The cause of {caused} of the {failures}."),
    };
    if pattern.in_passed_runs() > 0 {
        text +=
            &format!(" Also in {} of {}.", pattern.in_passed_runs(), counted(survey.count(Run::passed), "passed run"));
    }
    let (figure, tone) = (Figure::new(pattern.examples.len(), "runs"), Standing::Blamed(pattern.blame).tone());
    Card { figure, tone, title: pattern.title.clone(), text, ..Card::default() }
}

/// What the remedy can bring at best. It is a bound, since a run may have failed in a second way too.
fn gain(survey: &Survey, pattern: &Pattern) -> String {
    let judged = pattern.examples.iter().filter(|it| it.diagnosis.is_some() && it.run.has_verdict()).count();
    let points = 100.0 * share(judged, survey.count(Run::has_verdict));
    let failures = counted(pattern.caused(), "failure");
    match pattern.blame {
        _ if judged == 0 => format!("That accounts for {failures}."),
        Blame::Agent => {
            format!("That accounts for {failures}, worth up to {points:.1} points of pass rate.")
        }
        _ => format!(
            "That accounts for {failures}, so the pass rate may understate the agent by up to {points:.1} points."
        ),
    }
}

/// The runs with the commonest wording, among those that it made fail if there are any.
fn typical<'a>(pattern: &Pattern<'a>) -> Vec<Example<'a>> {
    let variants = pattern.variants();
    variants.iter().find(|alike| alike[0].diagnosis.is_some()).unwrap_or(&variants[0]).clone()
}

/// The surest of runs that are worded alike, and how many they are.
fn variant(pattern: &Pattern, alike: &[Example]) -> Line {
    let label = match alike.len() {
        1 => "Once".to_owned(),
        all if all == pattern.examples.len() => format!("All {all} like this"),
        some => format!("{some} like this"),
    };
    example(&label, alike[0])
}

/// How the failure showed at last.
fn symptom(diagnosis: &Diagnosis) -> Option<Line> {
    let last =
        diagnosis.chain.last().filter(|link| link.role == LinkRole::Symptom && diagnosis.decisive().is_some())?;
    last.evidence.is_some().then(|| Line::new("It led to", sentence(&last.text)))
}

fn example(label: &str, example: Example) -> Line {
    let text = example.step.map_or_else(|| capitalised(example.text), |step| format!("Step {step}: {}", example.text));
    Line { citations: vec![Citation { step: example.step, ..example.run.into() }], ..Line::new(label, sentence(&text)) }
}
