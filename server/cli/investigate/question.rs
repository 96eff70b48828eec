//! `--step` and `--question`: asking about one step of one run.

use std::process::ExitCode;

use anyhow::{Context, Error, Result, bail, ensure};
use serde_json::json;
use trajlint_analysis::Analysis;
use trajlint_analysis::secrets::Redactor;
use trajlint_llm::{Model, Question, Reply};
use trajlint_model::StepId;

use super::session::{mention_proposal, report, watching};
use super::{Args, dry_run};
use crate::batch::Batch;
use crate::check::OutputFormat;
use crate::dialogue::print;
use crate::input::choose_run;

pub fn run(args: &Args, batch: &Batch) -> Result<ExitCode> {
    let (project, format) = (batch.project, args.printing.output_format);
    ensure!(matches!(format, OutputFormat::Text | OutputFormat::Jsonl), "a reply is printed as `text` or `jsonl`");
    let [input] = &batch.inputs[..] else { bail!("--step and --question are about one run; name one log") };
    let trace = batch.read(input)?;
    let index = match &args.runs.run {
        Some(name) => choose_run(&trace, name)?,
        None if trace.runs.len() == 1 => 0,
        None => bail!("the log has {} runs; choose one with --run", trace.runs.len()),
    };
    let offline = project.analyse_offline(&trace, index);
    let step = match args.step {
        Some(number) => StepId(number.get() - 1),
        None => main_step(&project.with_stored_verdicts(offline.clone())).context("the run has no steps")?,
    };
    let question = Question::new(step, args.question.as_deref());
    question.check(offline.run()).map_err(Error::msg)?;
    let file = trace.sources[0].path().to_string_lossy();

    if args.forget {
        trajlint_project::answers::forget_at(&project.with_stored_verdicts(offline), step)?;
        return Ok(ExitCode::SUCCESS);
    }
    if args.dry_run {
        let request = question.preview(&offline, &args.model.over(&project.config.model)?);
        return dry_run::print_question(&file, index, &offline, request, format == OutputFormat::Jsonl);
    }
    let model = Model::new(&args.settled_model(project, "this run")?, None)?;
    let runtime = tokio::runtime::Runtime::new()?;
    let reply =
        watching(&file, true, |progress| runtime.block_on(project.ask_about(&offline, &question, &model, progress)));
    report(model.name(), model.spent(), usize::from(reply.is_ok() && model.spent().requests == 0));
    let reply = reply?;

    let redactor = (!args.printing.no_redact).then(|| Redactor::of(offline.run()));
    if format == OutputFormat::Jsonl {
        let mut reply = as_json(&reply, &offline)?;
        redactor.iter().for_each(|redactor| redactor.json(&mut reply));
        print(&format!("{}\n", json!({"file": file, "run": index, "reply": reply})))?;
    } else {
        let text = as_text(&reply, &offline)?;
        print(&redactor.map_or(text.clone(), |redactor| redactor.redact(&text).into_owned()))?;
        mention_proposal(project, &trace, index, step);
    }
    Ok(ExitCode::SUCCESS)
}

/// What a question with no step is about: the decisive one, or else the last.
fn main_step(analysis: &Analysis) -> Option<StepId> {
    let decisive = analysis.diagnoses().iter().find_map(|diagnosis| diagnosis.decisive());
    decisive.or(analysis.run().steps.len().checked_sub(1).map(StepId))
}

fn as_text(reply: &Reply, analysis: &Analysis) -> Result<String> {
    let comment = reply.comment(analysis).map_err(Error::msg)?;
    let steps = analysis.run().steps.len();
    let mut text = format!("step {} of {steps}, says {}: {}\n", comment.step, comment.model, comment.answer);
    for evidence in &comment.evidence {
        text.extend(evidence.step.map(|step| format!("   = step {step}: {}\n", evidence.quote)));
    }
    Ok(text)
}

fn as_json(reply: &Reply, analysis: &Analysis) -> Result<serde_json::Value> {
    let comment = reply.comment(analysis).map_err(Error::msg)?;
    let quotes: Vec<_> = comment.evidence.iter().map(|it| json!({"step": it.step, "quote": it.quote})).collect();
    let edits = reply.proposal().map(|proposal| proposal.edits).unwrap_or_default();
    Ok(json!({
        "step": comment.step, "question": reply.question.text, "model": comment.model, "answer": comment.answer,
        "quotes": quotes, "edits": edits,
    }))
}
