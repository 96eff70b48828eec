//! `trajlint cases modes`, `propose` and `accept`

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use trajlint_analysis::secrets::Redactor;
use trajlint_analysis::taxonomy;
use trajlint_cases::{Case, Mode, ModeId, Status, UNCLASSIFIED, fits_no_mode};
use trajlint_model::{Blame, Category, Origin, Trace};
use trajlint_project::Project;
use trajlint_report::counted;

use super::{Trouble, say};
use crate::batch::Batch;
use crate::input::{ManyRuns, project};

/// Group the failures that fit no mode, and propose a new mode for each group
#[derive(clap::Args)]
pub struct Propose {
    /// Logs or folders whose failures to consider, besides this project's cases
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

/// Start using a proposed or imported mode, or change an accepted one
#[derive(clap::Args)]
pub struct Accept {
    /// The name under which it is listed
    id: String,
    /// A better name, such as `stale-lock-file`
    #[arg(long, value_parser = |name: &str| ModeId::try_from(name.to_owned()))]
    name: Option<ModeId>,
    /// What goes wrong, in a sentence
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// What to change in the prompt, tools or harness
    #[arg(long, value_name = "TEXT")]
    remedy: Option<String>,
    /// Who is at fault
    #[arg(long, value_parser = super::blame())]
    blame: Option<Blame>,
    /// The category that it falls under
    #[arg(long, value_parser = super::category())]
    category: Option<Category>,
}

pub fn list(out: &mut impl Write) -> Result<()> {
    for mode in taxonomy::MODES {
        say(out, format_args!("{:22}{:17}{}", mode.id, mode.category.name(), mode.description))?;
    }
    for mode in project()?.cases().modes()? {
        let status = match mode.status {
            Status::Proposed => "proposed, not in use",
            Status::Imported => "imported, not in use",
            Status::Accepted => "accepted",
        };
        writeln!(out)?;
        describe(out, &mode, status)?;
    }
    Ok(())
}

fn describe(out: &mut impl Write, mode: &Mode, note: &str) -> Result<()> {
    let (id, category, blame) = (mode.id.as_str(), mode.category.name(), mode.blame.name());
    say(out, format_args!("{id} ({category}, blame: {blame}): {note}"))?;
    let terms = mode.terms.join(", ");
    let rows = [("about", &mode.description), ("remedy", &mode.remedy), ("words", &terms)].into_iter();
    let mut rows = rows.chain(mode.examples.iter().map(|it| ("example", it))).filter(|(_, text)| !text.is_empty());
    rows.try_for_each(|(name, text)| say(out, format_args!("  {name:9}{text}")))
}

impl Propose {
    pub fn run(self, out: &mut impl Write, trouble: Trouble) -> Result<()> {
        const MOST_PLACES: usize = 5;
        let project = project()?;
        let (failures, places): (Vec<_>, Vec<_>) = self.failures(&project, trouble)?.into_iter().unzip();
        let unfit = failures.iter().filter(|case| case.verdict.mode == UNCLASSIFIED).count();
        say(out, format_args!("Fitting no mode: {unfit} of {}.", counted(failures.len(), "failure")))?;
        let proposals = project.cases().propose(&failures)?;
        for proposal in &proposals {
            let (members, tasks) = (counted(proposal.members.len(), "failure"), counted(proposal.tasks, "task"));
            writeln!(out)?;
            describe(out, &proposal.mode, &format!("{members} in {tasks}"))?;
            let mut shown = proposal.members.iter().take(MOST_PLACES);
            shown.try_for_each(|&member| say(out, format_args!("  seen in  {}", places[member])))?;
        }
        let next = match proposals.is_empty() {
            true => "No three of them are alike enough to propose a mode.",
            false => "\nNone is in use until you run: trajlint cases accept NAME [--name BETTER-NAME] [--remedy TEXT]",
        };
        Ok(writeln!(out, "{next}")?)
    }

    /// Each once, with where a person can find it.
    fn failures(self, project: &Project, trouble: Trouble) -> Result<Vec<(Case, String)>> {
        let mut failures = BTreeMap::new();
        for case in project.cases().all()?.filter_map(|case| case.map_err(&mut *trouble).ok()) {
            let place = format!("case {}", case.id.short());
            failures.insert(case.id.clone(), (case, place));
        }
        let runs = ManyRuns::at(self.paths);
        let batch = Batch::new(&runs, project)?;
        batch.each(
            |input| batch.runs_of(input, |trace, index| unconfirmed(project, trace, index)),
            |found| {
                for failure in found.map_err(&mut *trouble).unwrap_or_default() {
                    failures.entry(failure.0.id.clone()).or_insert(failure);
                }
                Ok(())
            },
        )?;
        Ok(failures.into_values().collect())
    }
}

fn unconfirmed(project: &Project, trace: &Trace, index: usize) -> Vec<(Case, String)> {
    let analysis = project.analyse(trace, index);
    let diagnoses = analysis.diagnoses().iter().filter(|diagnosis| diagnosis.origin != Origin::Confirmed);
    let redactor = Redactor::of(analysis.run());
    let failures = diagnoses.map(|diagnosis| {
        let mut case = Case::new(&analysis, diagnosis, &redactor);
        if fits_no_mode(diagnosis) {
            case.verdict.mode = UNCLASSIFIED.to_owned();
        }
        let run = if trace.runs.len() > 1 { format!(", run {index}") } else { String::new() };
        let place = format!("{}{run}, {}", trace.sources[0].path().display(), case.verdict.place());
        (case, place)
    });
    failures.collect()
}

impl Accept {
    pub fn run(self, out: &mut impl Write) -> Result<()> {
        let (mode, covered) = project()?.cases().accept(&self.id, |mode| {
            mode.id = self.name.unwrap_or(mode.id.clone());
            mode.description = self.description.unwrap_or(mode.description.clone());
            mode.remedy = self.remedy.unwrap_or(mode.remedy.clone());
            mode.blame = self.blame.unwrap_or(mode.blame);
            mode.category = self.category.unwrap_or(mode.category);
        })?;
        describe(out, &mode, &format!("accepted, with {}", counted(covered, "case")))
    }
}
