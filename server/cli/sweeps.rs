//! `trajlint diff` on two folders: what regressed and what was fixed between two sweeps.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use trajlint_analysis::Peers;
use trajlint_analysis::secrets::Redactor;
use trajlint_model::{ReferenceKind, Text, Trace};
use trajlint_project::Project;
use trajlint_project::write::Access;
use trajlint_report::pages;
use trajlint_report::record::Record;
use trajlint_report::survey::Survey;
use trajlint_report::sweeps::{Comparison, Sweep, Task};

use crate::batch::Batch;
use crate::dialogue::print;
use crate::input::{self, Input, ManyRuns};
use crate::records;
use crate::report::{Form, save};
use crate::report_parts::{Analysed, is_free};
use crate::run_pages::PageFolder;

pub fn run(folders: [&Path; 2], as_json: bool, page: Option<&Path>) -> Result<ExitCode> {
    for folder in folders {
        ensure!(folder.is_dir(), "{} is no folder; compare two logs, or two folders", folder.display());
    }
    if let Some(page) = page {
        ensure!(
            page.extension().is_some_and(|it| it == "html"),
            "name a file that ends in .html, not {}",
            page.display()
        );
        ensure!(is_free(page), "{} exists and is no report of trajlint", page.display());
    }
    let project = input::project()?;
    let (before, before_status) = read(&project, folders[0])?;
    let (after, after_status) = read(&project, folders[1])?;
    let sweeps = [before, after];
    let mut comparison = Comparison::new(&sweeps);
    let [before, after] = folders.map(Path::display);
    ensure!(!comparison.tasks.is_empty(), "no task has a verdict both in {before} and in {after}");

    let folder = page.map(|page| PageFolder::beside(page, Access::Shared, false));
    comparison.tasks.par_iter_mut().for_each(|task| study(&project, task, folder.as_ref()));
    if let (Some(page), Some(folder)) = (page, folder) {
        save(&pages::sweeps(&comparison, folder.finish()?), page, Form::Html, Access::Shared)?;
    }
    print(&if as_json { format!("{}\n", comparison.json()) } else { comparison.to_string() })?;
    Ok(ExitCode::from(before_status.max(after_status)))
}

fn read(project: &Project, folder: &Path) -> Result<(Sweep, u8)> {
    let runs = ManyRuns::at(vec![folder.to_owned()]);
    let batch = Batch::new(&runs, project)?.with_lost_trials();
    let from_log = |trace: &Trace, index| {
        let (analysis, redactor) = batch.analyse_for_export(trace, index);
        batch.record(trace, index, &analysis).with_details(&analysis).redacted(&redactor)
    };
    let (records, status) = records::gather(&batch, true, true, from_log)?;
    Ok((Sweep { name: folder.display().to_string(), survey: Survey::new(records) }, status))
}

/// Reads the pair of a task that changed again: to explain a regression, and for their pages.
fn study(project: &Project, task: &mut Task, folder: Option<&PageFolder>) {
    let needs_pages = folder.is_some() && task.is_fixed();
    if !task.has_regressed() && !needs_pages {
        return;
    }
    let [before, after] = task.pair().map(|run| &run.record);
    let earlier = analyse(project, before, None);
    let passing = if task.has_regressed() { earlier.as_ref().map(|(_, run)| run) } else { None };
    let later = analyse(project, after, passing);
    if let Some(folder) = folder {
        earlier.iter().chain(&later).for_each(|(trace, run)| folder.add(trace, run, project));
    }
    if task.has_regressed() {
        task.explained = later.map(|(_, run)| run.record);
    }
}

/// `None` where the log is not at hand, as with saved results; its record then speaks for it.
fn analyse(project: &Project, record: &Record, passing: Option<&Analysed>) -> Option<(Trace, Analysed)> {
    let input = Input { path: PathBuf::from(&record.file), folder: None };
    let mut trace = input.read(project, &Default::default()).ok()?;
    let run = trace.runs.get_mut(record.run).filter(|run| run.steps.len() == record.steps)?;
    let peers = Vec::from_iter(passing.map(|run| run.analysis.clone()));
    if let Some(passing) = passing {
        let mut reference = passing.analysis.as_reference(ReferenceKind::PassingRun, None);
        // The failing run's redactor does not know the other run's secrets.
        let fix = Redactor::of(passing.analysis.run()).redact(&reference.fix.decode()).into_owned();
        reference.fix = Text::derived(fix, None);
        Arc::make_mut(run).verdict.reference = Some(Arc::new(reference));
    }
    let mut analysis = project.analyse(&trace, record.run);
    if !peers.is_empty() {
        analysis = project.cases().classify(analysis.with_peers(&Peers { passing: &peers, unreliable_tests: &[] }));
    }
    let record = Record::new(&trace, record.run, &analysis).with_details(&analysis);
    let redactor = Redactor::of(analysis.run());
    Some((trace, Analysed::new(analysis, record, Some(redactor))))
}
