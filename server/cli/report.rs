//! `trajlint report`: a page on one run or on many, from logs or from saved results.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use trajlint_analysis::Analysis;
use trajlint_analysis::secrets::Redactor;
use trajlint_fixes::Fixer;
use trajlint_llm::Model;
use trajlint_llm::narrative::narrate;
use trajlint_model::Trace;
use trajlint_project::write::{self, Access};
use trajlint_project::{Project, read_all, read_file};
use trajlint_report::document::Document;
use trajlint_report::pages::{self, Log, Narrative};
use trajlint_report::record::{Record, is_saved, read_saved};
use trajlint_report::survey::Survey;

use crate::batch::Batch;
use crate::input::{self, Input, ManyRuns};
use crate::model_choice::ModelChoice;
use crate::rule_choice::RuleChoice;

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
    let render = args.output.as_deref().map_or(Ok(Document::markdown as _), |path| renderer(path, args.force))?;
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
    // Only a report on a single run shows its transcript, so only one log is kept.
    let first_log = OnceLock::new();
    let clean = |record: Record, redactor: &Redactor| if args.no_redact { record } else { record.redacted(redactor) };
    let from_log = |trace: &Trace, index| {
        let (analysis, redactor) = batch.analyse_for_export(trace, index);
        let record = batch.record(trace, index, &analysis).with_details(&analysis);
        let record = clean(record, &redactor);
        if !record.waiting_fork {
            first_log.get_or_init(|| (trace.clone(), analysis));
        }
        record
    };
    let (mut records, mut status) = (Vec::new(), 0);
    batch.each(
        |input| match saved(input) {
            Some(_) if args.runs.changes_results() || args.rules.changes_results() => {
                vec![Err(anyhow!("{} holds saved results; pass these flags to `check`", input.name().display()))]
            }
            Some(text) => {
                let named = |problem| anyhow!("{}: {problem}", input.name().display());
                read_saved(&text)
                    .map(|record| record.map(|it| clean(it, &Redactor::default())).map_err(named))
                    .collect()
            }
            None => batch.runs_of(input, from_log),
        },
        |result| {
            match result {
                Ok(record) => records.push(record),
                Err(error) => {
                    status = crate::TROUBLE;
                    crate::report_error(&error);
                }
            }
            Ok(())
        },
    )?;

    let survey = Survey::new(records);
    let mut document = match &survey.runs[..] {
        [] => bail!("there is no run to report on"),
        [run] => {
            pages::one(run, first_log.get().map(|it| log(&project, it, !args.no_redact)).as_ref(), !args.no_redact)
        }
        _ => pages::many(&survey, !args.no_redact),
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
        Some(path) => {
            let access = if args.no_redact { Access::Private } else { Access::Shared };
            write::replace(path, render(&document).as_bytes(), access)
                .with_context(|| format!("cannot write {}", path.display()))?;
            crate::dialogue::note(&format!("Wrote {}", path.display()));
        }
        None => std::io::stdout().write_all(render(&document).as_bytes())?,
    }
    Ok(ExitCode::from(status))
}

/// Checked before any work is done.
fn renderer(path: &Path, force: bool) -> Result<fn(&Document) -> String> {
    let is_free = !path.is_file() || std::fs::read_to_string(path).is_ok_and(|old| Document::is_report(&old));
    ensure!(is_free || force, "{} exists and is no report of trajlint; --force overwrites it", path.display());
    match path.extension().and_then(|extension| extension.to_str()).map(str::to_lowercase).as_deref() {
        Some("html" | "htm") => Ok(Document::html),
        Some("md" | "markdown") => Ok(Document::markdown),
        _ => bail!("cannot tell what to write to {}; name a file that ends in .html or .md", path.display()),
    }
}

/// The text of a file of saved results. `None` for anything else, which the reader of logs then has its say on.
fn saved(input: &Input) -> Option<String> {
    if input.is_stdin() {
        return input::stdin().ok().filter(|text| is_saved(text)).map(str::to_owned);
    }
    // A look into a pipe would take the start of its log away.
    let mut head = Vec::new();
    input.path.is_file().then(|| std::fs::File::open(&input.path)?.take(256).read_to_end(&mut head))?.ok()?;
    // The start of a compressed file cannot be unpacked by itself.
    let may_be_saved = read_all(&head[..], 0).map_or(true, |head| is_saved(&head));
    may_be_saved.then(|| read_file(&input.path).ok())?.filter(|text| is_saved(text))
}

fn narrative(model: &Model, document: &Document) -> Result<Narrative> {
    let paragraphs = tokio::runtime::Runtime::new()?.block_on(narrate(model, &document.digest()))?;
    Ok(Narrative { model: model.name().to_owned(), paragraphs })
}

fn log<'a>(project: &Project, (trace, analysis): &'a (Trace, Analysis), is_redacted: bool) -> Log<'a> {
    let offers = Fixer { trace, analysis, workspace: project }.offers().into_iter();
    let redactor = Redactor::of(analysis.run());
    let title = |title: String| if is_redacted { redactor.redact(&title).into_owned() } else { title };
    Log { trace, analysis, fixes: offers.map(|fix| (fix.kind.name(), title(fix.title))).collect() }
}
