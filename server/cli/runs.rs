//! `trajlint runs`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;
use trajlint_analysis::Analysis;
use trajlint_project::sessions::Session;
use trajlint_report::cost::Spending;
use trajlint_report::counted;
use trajlint_report::sessions::details;

use crate::dialogue::print;
use crate::sessions::{self, OutputFormat, Unread};

/// List this project's runs, newest first
#[derive(clap::Args)]
pub struct Args {
    /// Logs or folders of logs, in place of this project's agent logs
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List the agent logs of all your projects
    #[arg(long, conflicts_with = "paths")]
    all_projects: bool,
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    output_format: OutputFormat,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let project = crate::input::project()?;
    let sessions = sessions::open(&project, &args.paths, args.all_projects)?;
    let is_text = args.output_format == OutputFormat::Text;
    let describe = if is_text { entry } else { json_line };
    let mut unread = Unread::default();
    let entries =
        sessions.map(|trace, index| describe(&Session::new(trace, index), &project.analyse_offline(trace, index)));
    for entry in entries.filter_map(|entry| unread.report(entry)) {
        if is_text { print(&entry)? } else { io::stdout().write_all(entry.as_bytes())? }
    }
    Ok(unread.status())
}

fn entry(session: &Session, analysis: &Analysis) -> String {
    let mut details = details(&session.heading);
    details.push(counted(analysis.run().steps.len(), "step"));
    details.push(counted(analysis.incidents().len(), "incident"));
    details.extend(Spending::of_run(analysis.run()).price());
    format!("{}\n  {}\n  {}\n", session.heading.title, details.join(", "), sessions::arguments(session))
}

fn json_line(session: &Session, analysis: &Analysis) -> String {
    let Spending { usage, is_estimate } = Spending::of_run(analysis.run());
    let (steps, incidents) = (analysis.run().steps.len(), analysis.incidents().len());
    sessions::json_line(
        session,
        json!({"steps": steps, "incidents": incidents, "usage": usage, "cost_is_estimate": is_estimate}),
    )
}
