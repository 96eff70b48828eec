//! Recurring patterns, three ways: the few that matter most, what to do about them, and all of them.

use trajlint_model::Blame;

use crate::document::{Block, Card, Citation, Figure, Line, Section};
use crate::survey::{Example, Pattern, Run, Standing, Survey};
use crate::words::{capitalised, code, counted, percent, sentence, share};

const HIGHLIGHTS: usize = 3;
const PIECES_OF_ADVICE: usize = 5;
const VARIANTS: usize = 3;

pub fn highlights(survey: &Survey, patterns: &[Pattern]) -> Option<Section> {
    let cards = patterns.iter().take(HIGHLIGHTS).map(|pattern| Card {
        figure: Figure::new(
            pattern.examples.len(),
            format!(
                "of {} ({})",
                counted(survey.runs.len(), "run"),
                percent(share(pattern.examples.len(), survey.runs.len()))
            ),
        ),
        lines: vec![example("For example", typical(pattern))],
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
        let instance = typical(pattern);
        let instead =
            instance.diagnosis.map(|diagnosis| diagnosis.immediate_fix.as_str()).filter(|fix| !fix.is_empty());
        let lines =
            [example("For example", instance)].into_iter().chain(instead.map(|fix| Line::new("The fix there", fix)));
        Card {
            figure: Figure::new(rank, ""),
            title: pattern.remedy.clone(),
            text: format!("{} {}", pattern.title, gain(survey, pattern)),
            lines: lines.collect(),
            ..card(survey, pattern)
        }
    });
    let note = "Ranked by the failures that each would address, counting a surer diagnosis for more.";
    Section::new("advice", "What to fix first", note, [Block::Cards(cards.collect())]).map(|it| it.in_menu("Advice"))
}

pub fn patterns(survey: &Survey, patterns: &[Pattern]) -> Option<Section> {
    let cards = patterns.iter().filter(|pattern| pattern.examples.len() > 1).map(|pattern| {
        let variants = pattern.variants().into_iter().take(VARIANTS).map(|alike| {
            let mut line = example(
                &if alike.len() > 1 { format!("{} like this", alike.len()) } else { "Once".to_owned() },
                alike[0],
            );
            line.citations.extend(alike[1..].iter().take(2).map(|other| Citation::from(other.run)));
            line
        });
        let card = card(survey, pattern);
        Card { text: format!("{} {}", card.text, code(pattern.id)), lines: variants.collect(), ..card }
    });
    let note = "What two or more runs have in common. A run can show several patterns, but only one is its cause.";
    Section::new("patterns", "Recurring patterns", note, [Block::Cards(cards.collect())])
        .map(|it| it.in_menu("Patterns"))
}

fn card(survey: &Survey, pattern: &Pattern) -> Card {
    let failures = counted(survey.count(Run::failed), "failure");
    let mut text = match pattern.caused() {
        0 => "Never the likeliest cause of a failure.".to_owned(),
        caused => format!("The likeliest cause of {caused} of the {failures}."),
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
        _ if judged == 0 => format!("It is the likeliest cause of {failures}."),
        Blame::Agent => {
            format!("It is the likeliest cause of {failures}, worth up to {points:.1} points of pass rate.")
        }
        _ => format!(
            "It is the likeliest cause of {failures}, so the pass rate may understate the agent by up to {points:.1} points."
        ),
    }
}

/// The surest example of the commonest wording, among the runs that it made fail if there are any.
fn typical<'a>(pattern: &Pattern<'a>) -> Example<'a> {
    let mut heads = pattern.variants().into_iter().map(|alike| alike[0]);
    heads.find(|example| example.diagnosis.is_some()).unwrap_or(pattern.examples[0])
}

fn example(label: &str, example: Example) -> Line {
    let text = example.step.map_or_else(|| capitalised(example.text), |step| format!("Step {step}: {}", example.text));
    Line { citations: vec![example.run.into()], ..Line::new(label, sentence(&text)) }
}
