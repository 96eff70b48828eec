//! What `blame`, `search` and `runs` share: which logs they read, and how they name a run and a place.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use trajlint_project::sessions::{Session, Sessions, Spot};
use trajlint_project::{Project, discover};
use trajlint_report::sessions::utc_time;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum OutputFormat {
    /// For people
    Text,
    /// One JSON object a line
    Jsonl,
}

/// The logs at `paths`, or else all of the user's, or else the project's.
pub fn open<'a>(project: &'a Project, paths: &[PathBuf], all_projects: bool) -> Result<Sessions<'a>> {
    let sessions = if all_projects {
        Sessions::found(project, discover::of_every_project())
    } else {
        Sessions::at(project, paths)
    };
    ensure!(!sessions.is_empty() || paths.is_empty(), "found no log in {}", paths[0].display());
    if sessions.is_empty() {
        let place =
            if all_projects { "any project".to_owned() } else { format!("the project in {}", project.root.display()) };
        crate::dialogue::note(&format!("found no agent log for {place}"));
    }
    Ok(sessions)
}

/// A log that cannot be read is reported, and the others still count.
#[derive(Default)]
pub struct Unread(bool);

impl Unread {
    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        self.0 |= result.is_err();
        result.inspect_err(crate::report_error).ok()
    }

    pub fn status(&self) -> ExitCode {
        if self.0 { ExitCode::from(crate::TROUBLE) } else { ExitCode::SUCCESS }
    }
}

/// `fields`, and those that say which run they are about.
pub fn json_line(session: &Session, mut fields: Value) -> String {
    let heading = &session.heading;
    fields["log"] = json!(session.log.to_string_lossy());
    fields["run"] = json!(session.run);
    fields["title"] = json!(heading.title);
    fields["time"] = json!(utc_time(heading.time));
    fields["branch"] = json!(heading.branch);
    fields["fork"] = json!(heading.is_fork);
    format!("{fields}\n")
}

pub fn location(spot: &Spot) -> Value {
    let mut location = json!(spot.location);
    if let Some(path) = &spot.path {
        location["file"] = json!(path.to_string_lossy());
    }
    location
}

/// The words that name the run to another command.
pub fn arguments(session: &Session) -> String {
    trajlint_report::arguments(&session.log.to_string_lossy(), (session.run > 0).then_some(session.run), &[])
}
