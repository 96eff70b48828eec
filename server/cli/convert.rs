//! `trajlint convert`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use trajlint_analysis::secrets::Redactor;
use trajlint_formats::write;
use trajlint_project::write::{Access, create};

use crate::input::{self, ManyRuns};

/// Write runs in another format: one as a JSON document, several as one to a line
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    runs: ManyRuns,
    /// The format to write
    #[arg(long, value_name = "FORMAT")]
    to: Target,
    /// Write to this new file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Leave keys, tokens and passwords in the text
    #[arg(long)]
    keep_secrets: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// The Agent Trajectory Interchange Format, version 1.7
    Atif,
    /// OpenAI chat messages
    Messages,
    /// An AgentDebugX trajectory
    Agentdebugx,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let project = input::project()?;
    let overrides = args.runs.verdict.overrides(&project)?;
    let write = match args.to {
        Target::Atif => write::atif,
        Target::Messages => write::messages,
        Target::Agentdebugx => write::agentdebugx,
    };
    let (mut lines, mut ids) = (Vec::new(), std::collections::HashSet::new());
    for input in args.runs.inputs(&project)? {
        let trace = match input.read(&project, &overrides) {
            Err(error) if input.is_bystander(&error) => continue,
            trace => trace?,
        };
        crate::damage::warn_of_losses(&trace);
        let chosen = args.runs.run.as_ref().map(|name| input::choose_run(&trace, name)).transpose()?;
        for run in chosen.map_or(&trace.runs[..], |index| &trace.runs[index..=index]) {
            let mut converted = if args.keep_secrets { write(run) } else { write(&Redactor::of(run).run(run)) };
            // AgentDebugX keeps only the last run of each id.
            if converted.get("trace_id").is_some_and(|id| !ids.insert(id.to_string())) {
                rename(&mut converted, lines.len());
            }
            lines.push(converted.to_string());
        }
    }
    let text = match &lines[..] {
        [] => bail!("found no run to convert"),
        [line] => serde_json::from_str::<Value>(line).map_or_else(|_| line.clone(), |run| format!("{run:#}")),
        _ => lines.join("\n"),
    } + "\n";
    match args.output.filter(|path| path.as_os_str() != "-") {
        Some(path) => {
            ensure!(!path.exists(), "{} already exists; name a new file", path.display());
            create(&path, text.as_bytes(), if args.keep_secrets { Access::Private } else { Access::Shared })
                .with_context(|| format!("cannot write {}", path.display()))?
        }
        None => io::stdout().write_all(text.as_bytes())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn rename(trajectory: &mut Value, number: usize) {
    let id = Value::from(format!("{}-{number}", trajectory["trace_id"].as_str().unwrap_or_default()));
    trajectory["events"].as_array_mut().into_iter().flatten().for_each(|event| event["trace_id"] = id.clone());
    trajectory["trace_id"] = id;
}
