//! The report on many runs: what matters most first, then the figures behind it.

use std::collections::{BTreeSet, HashMap};

use super::{Narrative, advice, comparison, evidence, one, tables};
use crate::document::{Bar, Block, Card, Document, Figure, Line, Packed, Section};
use crate::record::Effort;
use crate::survey::{Run, Survey};
use crate::words::{compact, counted, dollars, percent, sentence, share};

/// The pages that were made from the logs, by each run's file and index.
pub type RunPages = HashMap<(String, usize), Packed>;

/// A run's address and page. One that has none in `pages` gets what its record can tell.
pub(super) fn page_of(run: &Run, pages: &mut RunPages) -> (String, Packed) {
    let made = pages.remove(&(run.record.file.clone(), run.record.run));
    (run.address.clone(), made.unwrap_or_else(|| one(&run.record, None, true).packed()))
}

pub fn many(survey: &Survey, mut pages: RunPages, is_redacted: bool) -> Document {
    let patterns = survey.patterns();
    let (fair, unfair): (Vec<_>, Vec<_>) =
        comparison::comparisons(survey).into_iter().partition(|(_, is_fair)| *is_fair);
    let mut sections = vec![advice::highlights(survey, &patterns)];
    sections.extend(fair.into_iter().map(|(section, _)| Some(section)));
    sections.extend([advice::ranked(survey, &patterns), advice::guesses(survey)]);
    sections.extend(
        [tables::blame, tables::categories, tables::scores, tables::rewards, tables::waste].map(|it| it(survey)),
    );
    sections.extend(advice::patterns(survey, &patterns));
    sections.extend([tables::rules(survey), evidence::across_runs(survey)]);
    sections.extend(unfair.into_iter().map(|(section, _)| Some(section)).chain([tables::runs(survey)]));
    let mut sections: Vec<_> = sections.into_iter().flatten().collect();
    sections.extend(appendix(survey, &sections));
    let standings = survey.by(|run| Some(run.standing())).into_iter();
    let split = standings.map(|(it, runs)| Bar { label: it.phrase().to_owned(), count: runs.len(), tone: it.tone() });
    Document {
        kicker: kicker(survey),
        title: title(survey),
        subtitle: subtitle(survey),
        stats: stats(survey),
        split: split.collect(),
        sections,
        runs: survey.runs.iter().map(|run| page_of(run, &mut pages)).collect(),
        footer: super::footer(is_redacted),
        ..Document::default()
    }
}

impl Document {
    /// Puts it after the first section, so that what code has counted still comes first.
    pub fn add_narrative(&mut self, narrative: Narrative) {
        let note = format!("Written by {} from this report. Every other part is counted by code.", narrative.model);
        let section =
            Section::new("narrative", "In a model's words", note, narrative.paragraphs.into_iter().map(Block::Text));
        let at = self.sections.len().min(1);
        self.sections.splice(at..at, section.map(|section| section.in_menu("Narrative")));
    }
}

/// The end of the folder's path; its last name alone is often just `runs` or `logs`.
fn kicker(survey: &Survey) -> String {
    let names = survey.folder.components().filter(|part| matches!(part, std::path::Component::Normal(_)));
    let names: Vec<_> = names.map(|name| name.as_os_str().to_string_lossy()).collect();
    if names.is_empty() { "Agent runs".to_owned() } else { names[names.len().saturating_sub(2)..].join("/") }
}

fn title(survey: &Survey) -> String {
    let (runs, failed) = (counted(survey.runs.len(), "run"), survey.count(Run::failed));
    let outside = survey.count(|run| run.cause().is_some_and(|cause| cause.blame != trajlint_model::Blame::Agent));
    match (failed, outside) {
        (0, _) => format!("No failure found in {runs}"),
        (_, 0) => format!("{failed} of {runs} failed"),
        _ => format!("{failed} of {runs} failed, {outside} of them probably through no fault of the agent"),
    }
}

fn subtitle(survey: &Survey) -> String {
    let named = |noun: &str, key: fn(&Run) -> Option<&String>| {
        let names: Vec<_> = survey.by(key).into_keys().collect();
        match names[..] {
            [] => None,
            [name] => Some(name.clone()),
            _ => Some(counted(names.len(), noun)),
        }
    };
    let forks =
        (survey.waiting_forks > 0).then(|| format!("{} left out, not yet run", counted(survey.waiting_forks, "fork")));
    let parts = [
        named("task", |run| run.record.task.as_ref()),
        named("model", |run| run.record.model.as_ref()),
        named("agent", |run| run.record.agent.as_ref()),
        forks,
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn stats(survey: &Survey) -> Vec<Figure> {
    let effort: Effort = survey.runs.iter().map(|run| run.record.own_effort()).sum();
    let (passed, judged) = (survey.count(Run::passed), survey.count(Run::has_verdict));
    let recorded = |noun: &str, has_it: fn(Effort) -> bool| match survey.count(|run| has_it(run.record.effort())) {
        all if all == survey.runs.len() => noun.to_owned(),
        some => format!("{noun}, recorded for {some}"),
    };
    let stats = [
        (judged > 0).then(|| Figure::new(percent(share(passed, judged)), format!("pass rate, {passed} of {judged}"))),
        Some(Figure::new(survey.runs.len(), "runs")),
        Some(Figure::new(compact(effort.steps as u64), "steps")),
        (effort.tokens > 0)
            .then(|| Figure::new(compact(effort.tokens), recorded("tokens", |effort| effort.tokens > 0))),
        effort.cost_usd.map(|cost| Figure::new(dollars(cost), recorded("cost", |effort| effort.cost_usd.is_some()))),
    ];
    stats.into_iter().flatten().collect()
}

fn appendix(survey: &Survey, sections: &[Section]) -> Option<Section> {
    let lines = sections.iter().flat_map(|section| &section.blocks).flat_map(|block| match block {
        Block::Lines(lines) => lines.iter().collect(),
        Block::Highlights(cards) | Block::Cards(cards) => cards.iter().flat_map(|card| &card.lines).collect(),
        _ => Vec::new(),
    });
    let cited: BTreeSet<_> = lines.flat_map(|line| &line.citations).map(|citation| citation.run).collect();
    let cards = cited.into_iter().map(|number| {
        let run = &survey.runs[number - 1];
        let diagnosis = run.record.diagnoses.first();
        let line = diagnosis.map_or(1, |diagnosis| diagnosis.location.line);
        let lines = diagnosis.map(|it| Line::new("Verdict", sentence(&it.title)));
        let place = Line::new("Log", crate::words::code(&format!("{}:{line}", run.record.file)));
        Card {
            figure: Figure::new("", run.record.outcome.name()),
            lines: lines.into_iter().chain([place]).collect(),
            case: Some(run.into()),
            ..Card::default()
        }
    });
    Section::new("cases", "Appendix: the cited cases", "", [Block::Cards(cards.collect())]).map(Section::folded)
}
