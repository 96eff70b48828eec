//! `--dry-run`: the prompts, exactly as they would be sent.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;
use trajlint_analysis::Analysis;
use trajlint_llm::{Method, ModelConfig, tokens};
use trajlint_model::{Trace, one_line};

use crate::batch::Batch;

pub fn print(
    batch: &Batch,
    failed_run: impl Fn(&Trace, usize) -> Option<Analysis> + Sync,
    method: &Method,
    config: &ModelConfig,
    as_json: bool,
) -> Result<ExitCode> {
    let preview = |trace: &Trace, run: usize| {
        let analysis = failed_run(trace, run)?;
        let investigation = batch.project.investigation(&analysis, method);
        let (file, full_read) = (trace.sources[0].path().to_string_lossy(), investigation.full_read_tokens());
        let prompts = investigation
            .preview(config)
            .into_iter()
            .map(|(stage, text)| (stage.name(), tokens::estimate(&text), text));
        Some(if as_json {
            let prompts = prompts.map(|(stage, tokens, text)| json!({"stage": stage, "tokens": tokens, "text": text}));
            format!(
                "{}\n",
                json!({"file": file, "run": run, "full_read_tokens": full_read, "prompts": Vec::from_iter(prompts)})
            )
        } else {
            let file = one_line(&file, 200);
            let headed = |(stage, size, text)| {
                format!("=== {file}: {stage}, about {size} tokens (the run has {full_read})\n{text}\n")
            };
            prompts.map(headed).collect()
        })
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
    crate::dialogue::note(
        "Nothing was sent. Later requests depend on the answers, and show more of the same redacted run.",
    );
    Ok(ExitCode::from(status))
}
