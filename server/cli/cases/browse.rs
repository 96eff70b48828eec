//! `trajlint cases list`, `show`, `similar` and `forget`

use std::io::Write;

use anyhow::{Context, Result};
use trajlint_model::one_line;
use trajlint_project::cases::Case;

use super::{Scope, Trouble, say};
use crate::dialogue::note;
use crate::input::{OneRun, Opened, project};

/// List this project's cases, the latest first
#[derive(clap::Args)]
pub struct List {
    #[command(flatten)]
    scope: Scope,
}

/// Print all that a case holds
#[derive(clap::Args)]
pub struct Show {
    /// The case's id, or its first digits
    id: String,
}

/// List the past cases that are most like a run's failure
#[derive(clap::Args)]
pub struct Similar {
    #[command(flatten)]
    run: OneRun,
    /// Show at most this many
    #[arg(long, value_name = "N", default_value_t = 3)]
    limit: usize,
    #[command(flatten)]
    scope: Scope,
}

/// Remove a case, so that its run is diagnosed afresh, or one of this project's modes
#[derive(clap::Args)]
pub struct Forget {
    /// The case's id or its first digits, or the mode's name
    id: String,
}

impl List {
    pub fn run(self, out: &mut impl Write, trouble: Trouble) -> Result<()> {
        let project = project()?;
        let mut cases: Vec<_> =
            self.scope.cases(&project).all()?.filter_map(|it| it.map_err(&mut *trouble).ok()).collect();
        cases.sort_by(|a, b| b.confirmed.cmp(&a.confirmed));
        if cases.is_empty() {
            note("No cases here yet; `trajlint cases confirm FILE` stores one.");
        }
        cases.iter().try_for_each(|case| {
            let day: String = case.confirmed.iter().flat_map(|time| time.chars().take(10)).collect();
            let (id, verdict, origin) =
                (case.id.short(), &case.verdict, if case.is_imported() { " (imported)" } else { "" });
            let (place, headline) = (verdict.place(), one_line(&verdict.headline, 100));
            say(out, format_args!("{id}  {day}  {place:8}  {:20}  {headline}{origin}", verdict.mode))
        })
    }
}

impl Show {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let case = project()?.cases().find(&self.id)?;
        let mut rows = rows(&case).into_iter().filter(|(_, text)| !text.is_empty());
        rows.try_for_each(|(name, text)| say(out, format_args!("{name:11}{text}")))
    }
}

fn rows(case: &Case) -> Vec<(&'static str, String)> {
    let (verdict, sketch, explanation) = (&case.verdict, case.sketch.clone(), case.verdict.explanation.clone());
    let origin = if case.is_imported() { ", imported" } else { "" };
    let kind = format!("{} ({}, blame: {})", verdict.mode, verdict.category.name(), verdict.blame.name());
    let rerun = case.rerun.as_ref();
    vec![
        ("case", format!("{}, revision {}{origin}", case.id.as_str(), case.revision)),
        ("confirmed", case.confirmed.clone().unwrap_or("not yet".to_owned())),
        ("log", case.log().map(|log| log.file.display().to_string()).unwrap_or_default()),
        ("verdict", format!("{}: {}", verdict.place(), verdict.headline)),
        ("mode", kind),
        ("cause", explanation.cause),
        ("mechanism", explanation.mechanism),
        ("instead", explanation.counterfactual),
        ("fix", explanation.immediate_fix),
        ("long term", explanation.long_term_fix),
        ("rerun", rerun.map(|it| format!("from step {}: {}", it.from, it.outcome.name())).unwrap_or_default()),
        ("directive", rerun.map(|it| it.directive.clone()).unwrap_or_default()),
        ("task", sketch.task),
        ("thought", sketch.thought),
        ("action", sketch.action),
        ("result", sketch.result),
        ("symptoms", sketch.symptoms.join("; ")),
        ("rules", sketch.rules.join(", ")),
    ]
}

impl Similar {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let Opened { project, analysis, .. } = self.run.open()?;
        let diagnosis = analysis.diagnoses().first();
        let diagnosis = diagnosis.context("this run shows no failure; if it failed, add --outcome failed")?;
        let similar = self.scope.cases(&project).similar(&analysis, diagnosis, self.limit);
        if similar.is_empty() {
            note("No confirmed case is like this failure.");
        }
        similar.iter().try_for_each(|similar| say(out, format_args!("{:.2}  {similar}", similar.score)))
    }
}

impl Forget {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        say(out, format_args!("Forgot {}.", project()?.cases().forget(&self.id)?))
    }
}
