//! `trajlint blame`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use trajlint_project::sessions::{Blamed, Session};
use trajlint_report::blame::Card;
use trajlint_report::counted;
use trajlint_report::sessions::headline;

use crate::dialogue::{note, print};
use crate::sessions::{self, OutputFormat, Unread};

/// Show the agent's step that wrote each line of a file
#[derive(clap::Args)]
pub struct Args {
    /// A file of your project
    file: PathBuf,
    /// Only this line, with the session, request, reasoning and edit behind it
    #[arg(long, short = 'L', value_name = "NUMBER")]
    line: Option<usize>,
    /// A log or a folder of logs to look in, in place of this project's agent logs; can be repeated
    #[arg(long, value_name = "LOG")]
    log: Vec<PathBuf>,
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    output_format: OutputFormat,
}

/// A line's number, its text and its author.
type Line<'a> = (usize, &'a str, Option<&'a Blamed>);

pub fn run(args: Args) -> Result<ExitCode> {
    let bytes = std::fs::read(&args.file).with_context(|| format!("cannot read {}", args.file.display()))?;
    let text = String::from_utf8_lossy(&bytes);
    if let Some(line) = args.line {
        let count = text.lines().count();
        ensure!((1..=count).contains(&line), "there is no line {line}; the file has {}", counted(count, "line"));
    }
    let project = crate::input::project()?;
    let blames = sessions::open(&project, &args.log, false)?.blame(&args.file, &text);
    let mut unread = Unread::default();
    for error in blames.errors {
        unread.report::<()>(Err(error));
    }
    let lines =
        text.lines().zip(&blames.lines).zip(1..).map(|((text, blamed), number)| (number, text, blamed.as_deref()));
    let lines: Vec<Line> = lines.filter(|(number, ..)| args.line.is_none_or(|line| line == *number)).collect();
    match (args.output_format, &lines[..]) {
        (OutputFormat::Jsonl, _) => io::stdout().write_all(json_lines(&lines).as_bytes())?,
        _ if lines.iter().all(|(.., blamed)| blamed.is_none()) => {
            note(&format!(
                "no log shows an agent writing {}",
                if args.line.is_some() { "this line" } else { "these lines" }
            ));
        }
        (_, [(_, text, Some(Blamed { session, author, .. }))]) if args.line.is_some() => {
            let card = Card::new(&session.heading, author, text).text();
            print(&format!(
                "{card}To read the step: trajlint show {} --step {}\n",
                sessions::arguments(session),
                author.step
            ))?;
        }
        _ => print(&annotated(&lines))?,
    }
    Ok(unread.status())
}

fn json_lines(lines: &[Line]) -> String {
    let blamed = lines.iter().filter_map(|&(number, _, blamed)| Some((number, blamed?)));
    let json = blamed.map(|(line, Blamed { session, author, spot })| {
        let request = author.request.as_ref().map(|(number, _)| number);
        let fields =
            json!({"line": line, "step": author.step, "location": sessions::location(spot), "request": request});
        sessions::json_line(session, fields)
    });
    json.collect()
}

/// The file with a session's number and a step before each line, and then those sessions.
fn annotated(lines: &[Line]) -> String {
    let mut listed: Vec<&Session> = Vec::new();
    let mut margins = Vec::new();
    for (.., blamed) in lines {
        let Some(Blamed { session, author, .. }) = blamed else {
            margins.push(String::new());
            continue;
        };
        let index = listed.iter().position(|it| it.log == session.log && it.run == session.run).unwrap_or(listed.len());
        if index == listed.len() {
            listed.push(session);
        }
        margins.push(format!("[{}] step {}", index + 1, author.step));
    }
    let (width, digits) = (margins.iter().map(String::len).max().unwrap_or_default(), lines.len().to_string().len());
    let mut text = String::new();
    for ((number, line, _), margin) in lines.iter().zip(margins) {
        text += format!("{margin:width$} {number:digits$} │ {line}").trim_end();
        text += "\n";
    }
    for (session, number) in listed.iter().zip(1..) {
        text += &format!("\n[{number}] {}\n    {}\n", headline(&session.heading), sessions::arguments(session));
    }
    text
}
