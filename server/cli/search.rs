//! `trajlint search`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;
use trajlint_project::sessions::{Filters, Found};
use trajlint_report::counted;
use trajlint_report::sessions::headline;

use crate::dialogue::{note, print};
use crate::sessions::{self, OutputFormat, Unread};

/// Text for people has this many runs unless `--limit` says otherwise, and this many hits of each.
const RUNS: usize = 20;
const HITS: usize = 5;

/// Search the prompts, thoughts, calls and output of many runs
#[derive(clap::Args)]
pub struct Args {
    /// Words that one line holds, in any order and case; "a phrase" in double quotes
    #[arg(required_unless_present_any = ["file", "errors", "kinds", "since", "until"])]
    text: Option<String>,
    /// Logs or folders of logs, in place of this project's agent logs
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Search the agent logs of all your projects
    #[arg(long, conflicts_with = "paths")]
    all_projects: bool,
    /// Only the requests in which the agent read or changed this file
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// Only the output of calls that failed; short for `--in errors`
    #[arg(long)]
    errors: bool,
    /// Only in these: prompts, thoughts, messages, calls, output, errors
    #[arg(long = "in", value_name = "KIND", value_delimiter = ',')]
    kinds: Vec<String>,
    /// From this day on, such as 2026-01-31, or from so long ago, such as 3d
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Up to and including this day, or up to so long ago
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Stop after this many runs, and show all their hits [default: 20 in text, none in jsonl]
    #[arg(long, value_name = "RUNS")]
    limit: Option<usize>,
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    output_format: OutputFormat,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let kinds = args.kinds.into_iter().chain(args.errors.then(|| "errors".to_owned())).collect();
    let text = args.text.unwrap_or_default();
    let query = Filters { text, file: args.file, kinds, since: args.since, until: args.until }.query()?;
    let project = crate::input::project()?;
    let sessions = sessions::open(&project, &args.paths, args.all_projects)?;
    let is_text = args.output_format == OutputFormat::Text;
    let limit = args.limit.unwrap_or(if is_text { RUNS } else { usize::MAX });
    let (mut unread, mut count) = (Unread::default(), 0);
    for found in sessions.search(&query).filter_map(|found| unread.report(found)) {
        if count == limit {
            note(&format!("there are more than these {}; raise --limit to see them", counted(limit, "run")));
            break;
        }
        count += 1;
        if is_text {
            print(&listing(&found, if args.limit.is_some() { usize::MAX } else { HITS }))?;
        } else {
            io::stdout().write_all(json_lines(&found).as_bytes())?;
        }
    }
    if count == 0 && is_text && !sessions.is_empty() {
        note("nothing was found");
    }
    Ok(unread.status())
}

fn json_lines(Found { session, hits }: &Found) -> String {
    let lines = hits.iter().map(|(spot, hit)| {
        let fields =
            json!({"step": hit.step, "location": sessions::location(spot), "text": hit.text, "in": hit.kind.name()});
        sessions::json_line(session, fields)
    });
    lines.collect()
}

fn listing(Found { session, hits }: &Found, most: usize) -> String {
    let mut text = format!("{}\n{}\n", headline(&session.heading), sessions::arguments(session));
    for (_, hit) in hits.iter().take(most) {
        text += &format!("  {:<17} {}\n", hit.place(), hit.text);
    }
    if hits.len() > most {
        text += &format!("  and {} more\n", hits.len() - most);
    }
    text + "\n"
}
