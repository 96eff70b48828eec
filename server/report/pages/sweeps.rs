//! The page that compares two sweeps.

use trajlint_model::LinkRole;

use super::RunPages;
use super::many::page_of;
use super::plain::severity_tone;
use super::tables::whole;
use crate::document::{Bar, Block, Card, Cell, Citation, Document, Figure, Line, Section, Tone};
use crate::sweeps::{Comparison, Task};
use crate::words::{code, percent, sentence};

const SIDES: [&str; 2] = ["before", "after"];

pub fn sweeps(comparison: &Comparison, mut pages: RunPages) -> Document {
    let (regressed, fixed): (Vec<_>, Vec<_>) = (comparison.regressed().collect(), comparison.fixed().collect());
    let cards =
        |tasks: &[&Task], card: fn(&Task) -> Card| [Block::Cards(tasks.iter().map(|task| card(task)).collect())];
    let note = "Each failing run is explained against the run that passed.";
    let sections = [
        Section::new("regressed", "Regressed", note, cards(&regressed, regression)).map(|it| it.in_menu("Regressed")),
        Section::new("fixed", "Fixed", "", cards(&fixed, repair)).map(|it| it.in_menu("Fixed")),
        modes(comparison),
        unpaired(comparison),
    ];
    let mut runs = Vec::new();
    for task in regressed.iter().chain(&fixed) {
        runs.extend([0, 1].map(|side| (citation(task, side).address, page_of(task.pair()[side], &mut pages).1)));
    }
    let bar = |label: &str, count, tone| Bar { label: label.to_owned(), count, tone };
    let unchanged = comparison.tasks.len() - regressed.len() - fixed.len();
    let split = [
        bar("regressed", regressed.len(), Tone::Bad),
        bar("fixed", fixed.len(), Tone::Good),
        bar("alike", unchanged, Tone::Faint),
    ];
    let rate = |side: usize| Figure::new(percent(comparison.pass_rate(side)), format!("pass rate {}", SIDES[side]));
    Document {
        kicker: format!("{} → {}", comparison.sweeps[0].name, comparison.sweeps[1].name),
        title: comparison.headline(),
        subtitle: comparison.conclusion(),
        stats: vec![rate(0), rate(1)],
        split: split.into_iter().filter(|bar| bar.count > 0).collect(),
        sections: sections.into_iter().flatten().collect(),
        runs,
        footer: super::footer(true),
        ..Document::default()
    }
}

fn citation(task: &Task, side: usize) -> Citation {
    let run = task.pair()[side];
    let name = if run.passed() { "the passing run" } else { "the failing run" };
    Citation { name: name.to_owned(), address: format!("{}/{}", SIDES[side], run.address), ..run.into() }
}

fn card(task: &Task, tone: Tone, mut lines: Vec<Line>) -> Card {
    lines.retain(|line| !line.text.is_empty() || !line.verbatim.is_empty());
    lines.push(Line { citations: vec![citation(task, 0), citation(task, 1)], ..Line::new("Read", "") });
    let outcomes = if task.has_regressed() { "✓ → ✗" } else { "✗ → ✓" };
    Card {
        figure: Figure::new(outcomes, ""),
        tone,
        title: task.name.clone(),
        text: sentence(&task.tally()),
        lines,
        case: None,
    }
}

fn regression(task: &Task) -> Card {
    let mut lines = Vec::new();
    if let Some(diagnosis) = task.diagnosis() {
        let step = diagnosis.decisive().map(|step| Citation {
            name: format!("step {step}"),
            step: Some(step),
            ..citation(task, 1)
        });
        let why = Line::new("Why it fails", sentence(&diagnosis.title));
        lines.push(Line { tone: severity_tone(diagnosis.severity), citations: Vec::from_iter(step), ..why });
        let links = diagnosis.chain.iter().filter(|link| link.role != LinkRole::Cause);
        lines.push(Line::new("Evidence", links.map(|link| sentence(&link.text)).collect::<Vec<_>>().join(" ")));
    }
    lines.push(Line::new("Only before", sentence(&task.difference(0))));
    lines.push(Line::new("Only after", sentence(&task.difference(1))));
    lines.push(Line { verbatim: task.command(), ..Line::new("Step by step", "") });
    card(task, Tone::Bad, lines)
}

fn repair(task: &Task) -> Card {
    let before = task.diagnosis().map(|diagnosis| Line::new("Before", sentence(&diagnosis.title)));
    card(task, Tone::Good, Vec::from_iter(before))
}

fn modes(comparison: &Comparison) -> Option<Section> {
    let rows = comparison.modes().into_iter().map(|mode| {
        let [before, after] = mode.runs.map(|count| Cell::number(count as f64, whole));
        vec![Cell::text(mode.name), before, after, Cell::number(100.0 * mode.growth, |it| format!("{it:+.1} points"))]
    });
    let table = Block::table(&["Mode", "Before", "After", "Share of runs"], rows);
    let note = "Failed runs of the shared tasks, each diagnosed by itself. What grew most comes first.";
    Section::new("modes", "The modes that grew", note, [table]).map(|it| it.in_menu("Modes"))
}

fn unpaired(comparison: &Comparison) -> Option<Section> {
    let sides = comparison.unpaired.iter().zip(["Before", "After"]).filter(|(tasks, _)| !tasks.is_empty());
    let lines =
        sides.map(|(tasks, side)| Line::new(side, tasks.iter().map(|it| code(it)).collect::<Vec<_>>().join(" ")));
    let note = "They have no verdict in one of the sweeps, or in both.";
    Section::new("unpaired", "Tasks that are left out", note, [Block::Lines(lines.collect())]).map(Section::folded)
}
