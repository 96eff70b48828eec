//! What shows only when runs are set side by side.

use crate::document::{Block, Card, Citation, Figure, Line, Section, Tone};
use crate::record::Activity;
use crate::survey::{Contrast, Run, Survey};
use crate::words::{code, counted};

const MOST_SHOWN: usize = 8;

pub fn across_runs(survey: &Survey) -> Option<Section> {
    let (tests, contrasts, unsolved) = (survey.unreliable_tests(), survey.contrasts(), survey.unsolved_tasks());
    let tests = tests.iter().map(|test| cited(counted(test.runs.len(), "run"), code(test.name), &test.runs));
    let unsolved = unsolved.iter().map(|(task, runs)| {
        let causes = crate::survey::gathered(runs.iter().map(|run| (run.standing(), run))).into_iter();
        let causes: Vec<_> = causes.map(|(standing, runs)| format!("{} × {}", runs.len(), standing.phrase())).collect();
        cited((*task).to_owned(), causes.join("; ") + ".", &runs[..1])
    });
    let cards = [
        card(
            "test",
            Tone::Verifier,
            "Tests that break in unrelated tasks",
            "They passed before, and fail after changes that have no file in common. Suspect the verifier.",
            tests,
        ),
        card(
            "task",
            Tone::Bad,
            "Where failing and passing runs of a task part ways",
            "What all the runs on one side did, and none on the other. It is a lead, not a proof.",
            contrasts.iter().map(contrast),
        ),
        card(
            "task",
            Tone::Task,
            "Tasks that no run passed",
            "Each was tried three times or more. Check that the task can be solved as it is worded.",
            unsolved,
        ),
    ];
    let cards = Block::Cards(cards.into_iter().flatten().collect());
    Section::new("across", "Evidence across runs", "", [cards]).map(|section| section.in_menu("Across runs"))
}

fn card(noun: &str, tone: Tone, title: &str, text: &str, lines: impl ExactSizeIterator<Item = Line>) -> Option<Card> {
    let count = lines.len();
    let more = if count > MOST_SHOWN { format!(" The first {MOST_SHOWN} are shown.") } else { String::new() };
    (count > 0).then(|| Card {
        figure: Figure::new(count, format!("{noun}{}", if count == 1 { "" } else { "s" })),
        tone,
        title: title.to_owned(),
        text: format!("{text}{more}"),
        lines: lines.take(MOST_SHOWN).collect(),
        case: None,
    })
}

fn cited(label: String, text: String, runs: &[&Run]) -> Line {
    Line { citations: runs.iter().take(3).map(|run| Citation::from(*run)).collect(), ..Line::new(label, text) }
}

fn contrast(contrast: &Contrast) -> Line {
    let side = |activities: &[&Activity], runs: usize, word: &str, others: usize| {
        let activities: Vec<_> = activities.iter().take(2).map(|it| it.phrase()).collect();
        let all = if runs == 2 { "Both".to_owned() } else { format!("All {runs}") };
        let others = if others == 1 { "the other run".to_owned() } else { format!("the other {others}") };
        (!activities.is_empty()).then(|| format!("{all} {word} runs {}; {others} did not.", activities.join(" and ")))
    };
    let (failed, passed) = (contrast.failed.len(), contrast.passed.len());
    let sides = [
        side(&contrast.only_failed, failed, "failing", passed),
        side(&contrast.only_passed, passed, "passing", failed),
    ];
    let text = sides.into_iter().flatten().collect::<Vec<_>>().join(" ");
    cited(contrast.task.to_owned(), text, &[contrast.failed[0], contrast.passed[0]])
}
