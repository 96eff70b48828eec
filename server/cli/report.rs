//! `trajlint report`: a page on one run or on many, from logs or from saved results.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use trajlint_llm::Model;
use trajlint_llm::narrative::narrate;
use trajlint_model::Trace;
use trajlint_project::write::{self, Access};
use trajlint_report::document::Document;
use trajlint_report::pages::{self, Narrative};
use trajlint_report::survey::Survey;

use crate::batch::Batch;
use crate::input::ManyRuns;
use crate::model_choice::ModelChoice;
use crate::records;
use crate::report_parts::{Analysed, is_free};
use crate::rule_choice::RuleChoice;
use crate::run_pages::PageFolder;

/// Write a report on one run or on many, from logs or from the saved output of `check --output-format jsonl`
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    runs: ManyRuns,
    /// A file that ends in .html or .md; without it, Markdown goes to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Overwrite the file even if it is no earlier report
    #[arg(long, requires = "output")]
    force: bool,
    /// Leave keys, tokens and passwords in the report
    #[arg(long)]
    no_redact: bool,
    /// Send the report to a language model, and add what it writes about it
    #[arg(long, conflicts_with = "no_redact")]
    narrative: bool,
    #[command(flatten)]
    rules: RuleChoice,
    #[command(flatten)]
    model: ModelChoice,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let form = args.output.as_deref().map_or(Ok(Form::Markdown), |path| form_of(path, args.force))?;
    let project = args.rules.project()?;
    let model =
        args.narrative.then(|| anyhow::Ok(Model::new(&args.model.over(&project.config.model)?, None)?)).transpose()?;
    let batch = Batch::new(&args.runs, &project)?.with_lost_trials();
    if let Some(output) = args.output.as_ref().and_then(|path| path.canonicalize().ok()) {
        let same = batch.inputs.iter().find(|input| input.path.canonicalize().is_ok_and(|path| path == output));
        same.map_or(Ok(()), |input| {
            Err(anyhow!("the report would overwrite {}, its own input", input.path.display()))
        })?;
    }
    let access = if args.no_redact { Access::Private } else { Access::Shared };
    let html = args.output.as_deref().filter(|_| form == Form::Html);
    let folder = html.map(|report| PageFolder::beside(report, access, args.force));
    // The first run's pages wait, since a report on a single run is its whole page and needs no folder.
    let first = OnceLock::new();
    let from_log = |trace: &Trace, index| {
        let (analysis, redactor) = batch.analyse_for_export(trace, index);
        let record = batch.record(trace, index, &analysis).with_details(&analysis);
        let run = Analysed::new(analysis, record, (!args.no_redact).then_some(redactor));
        let record = run.record.clone();
        if record.waiting_fork {
            return record;
        }
        let later = match first.get() {
            Some(_) => Some(run),
            None => first.set((trace.clone(), run)).err().map(|(_, run)| run),
        };
        if let (Some(folder), Some(run)) = (&folder, later) {
            folder.add(trace, &run, &project);
        }
        record
    };
    let takes_saved = !args.runs.changes_results() && !args.rules.changes_results();
    let (records, mut status) = records::gather(&batch, takes_saved, !args.no_redact, from_log)?;

    let survey = Survey::new(records);
    ensure!(!survey.runs.is_empty(), "there is no run to report on");
    if let (Some(folder), Some((trace, run)), 2..) = (&folder, first.get(), survey.runs.len()) {
        folder.add(trace, run, &project);
    }
    let excerpts = folder.map(PageFolder::finish).transpose()?.unwrap_or_default();
    let mut document = match &survey.runs[..] {
        [only] => {
            let log = first.get().map(|(trace, run)| run.log(trace, &project));
            pages::one(&only.record, log.as_ref(), !args.no_redact)
        }
        _ => pages::many(&survey, excerpts, !args.no_redact),
    };
    match model.map(|model| narrative(&model, &document)) {
        Some(Ok(narrative)) => document.add_narrative(narrative),
        Some(Err(error)) => {
            status = crate::TROUBLE;
            crate::report_error(&error.context("the report has no narrative"));
        }
        None => {}
    }
    match &args.output {
        Some(path) => save(&document, path, form, access)?,
        None => std::io::stdout().write_all(document.markdown().as_bytes())?,
    }
    Ok(ExitCode::from(status))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Html,
    Markdown,
}

/// Checked before any work is done.
fn form_of(path: &Path, force: bool) -> Result<Form> {
    ensure!(force || is_free(path), "{} exists and is no report of trajlint; --force overwrites it", path.display());
    match path.extension().and_then(|extension| extension.to_str()).map(str::to_lowercase).as_deref() {
        Some("html" | "htm") => Ok(Form::Html),
        Some("md" | "markdown") => Ok(Form::Markdown),
        _ => bail!("cannot tell what to write to {}; name a file that ends in .html or .md", path.display()),
    }
}

pub fn save(document: &Document, path: &Path, form: Form, access: Access) -> Result<()> {
    let text = if form == Form::Html { document.html() } else { document.markdown() };
    write::replace(path, text.as_bytes(), access).with_context(|| format!("cannot write {}", path.display()))?;
    crate::dialogue::note(&format!("Wrote {}", path.display()));
    Ok(())
}

fn narrative(model: &Model, document: &Document) -> Result<Narrative> {
    let paragraphs = tokio::runtime::Runtime::new()?.block_on(narrate(model, &document.digest()))?;
    Ok(Narrative { model: model.name().to_owned(), paragraphs })
}
