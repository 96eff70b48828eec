//! `--dry-run`: the prompts, exactly as they would be sent.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;
use trajlint_analysis::Analysis;
use trajlint_llm::{Inspector, Method, ModelConfig, Scope, Stage, tokens};
use trajlint_model::{Trace, one_line};

use crate::batch::Batch;

const NOTHING_SENT: &str =
    "Nothing was sent. Later requests depend on the answers, and show more of the same redacted run.";

pub fn print(
    batch: &Batch,
    failed_run: impl Fn(&Trace, usize) -> Option<Analysis> + Sync,
    method: &Method,
    config: &ModelConfig,
    as_json: bool,
) -> Result<ExitCode> {
    let preview = |trace: &Trace, run: usize| {
        let analysis = failed_run(trace, run)?;
        let investigation = batch.project.investigation(&analysis, &Scope::of(&analysis), method);
        let file = trace.sources[0].path().to_string_lossy();
        Some(describe(&file, run, investigation.full_read_tokens(), investigation.preview(config), as_json))
    };
    let mut status = 0;
    batch.each(
        |input| batch.runs_of(input, preview),
        |preview| {
            match preview {
                Ok(text) => std::io::stdout().write_all(text.unwrap_or_default().as_bytes())?,
                Err(error) => {
                    status = crate::TROUBLE;
                    crate::report_error(&error);
                }
            }
            Ok(())
        },
    )?;
    crate::dialogue::note(NOTHING_SENT);
    Ok(ExitCode::from(status))
}

pub fn print_question(file: &str, run: usize, analysis: &Analysis, request: String, as_json: bool) -> Result<ExitCode> {
    let full_read = tokens::estimate(&Inspector::new(analysis).whole());
    std::io::stdout().write_all(describe(file, run, full_read, vec![(Stage::Reading, request)], as_json).as_bytes())?;
    crate::dialogue::note(NOTHING_SENT);
    Ok(ExitCode::SUCCESS)
}

fn describe(file: &str, run: usize, full_read: usize, prompts: Vec<(Stage, String)>, as_json: bool) -> String {
    let prompts = prompts.into_iter().map(|(stage, text)| (stage.name(), tokens::estimate(&text), text));
    if as_json {
        let prompts = prompts.map(|(stage, tokens, text)| json!({"stage": stage, "tokens": tokens, "text": text}));
        let prompts: Vec<_> = prompts.collect();
        return format!("{}\n", json!({"file": file, "run": run, "full_read_tokens": full_read, "prompts": prompts}));
    }
    let file = one_line(file, 200);
    let headed =
        |(stage, size, text)| format!("=== {file}: {stage}, about {size} tokens (the run has {full_read})\n{text}\n");
    prompts.map(headed).collect()
}
