//! `search_runs`

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use trajlint_llm::as_notes;
use trajlint_project::Project;
use trajlint_project::sessions::{Filters, Found, Sessions};
use trajlint_report::sessions::headline;

use super::{Caller, Tool};

const PAGE: usize = 10;
const HITS: usize = 5;

/// Searches the prompts, thoughts, calls and output of all this project's sessions, newest first (the newest may be your own).
/// Use it to find where an error was met before, or what was decided about a file.
#[derive(Deserialize, JsonSchema)]
pub struct SearchRuns {
    /// Words that one line holds, in any order and case; "a phrase" in double quotes.
    #[serde(default)]
    text: String,
    /// Only the requests in which the agent read or changed this file.
    file: Option<String>,
    /// Only in these: prompts, thoughts, messages, calls, output, or errors, which is the output of failed calls.
    #[serde(default)]
    kinds: Vec<String>,
    /// From this day on, such as "2026-01-31", or from so long ago, such as "3d".
    since: Option<String>,
    /// Up to and including this day.
    until: Option<String>,
    /// How many runs to pass over, for the next page.
    #[serde(default)]
    skip: usize,
}

impl Tool for SearchRuns {
    const NAME: &str = "search_runs";

    fn call(self, Caller { reach, is_cancelled, .. }: &Caller) -> Result<String> {
        let Self { text, file, kinds, since, until, skip } = self;
        let query = Filters { text, file, kinds, since, until }.query()?;
        let project = Project::open(&reach.root)?;
        let sessions = Sessions::found(&project, reach.sessions()).redacted().until(is_cancelled);
        let (mut answer, mut unread) = (String::new(), 0);
        let found = sessions.search(&query).filter_map(|found| found.inspect_err(|_| unread += 1).ok());
        for (rank, Found { session, hits }) in found.skip(skip).enumerate() {
            if rank == PAGE {
                answer += &format!("There are more; set skip to {}.\n", skip + PAGE);
                break;
            }
            let (path, count) = (reach.shorten(&session.log), trajlint_model::counted(hits.len(), "hit"));
            let lines = hits.iter().take(HITS).map(|(_, hit)| format!("\n{}: {}", hit.place(), hit.text));
            answer += &format!("path {path:?}, run {}: {count}\n", session.run);
            answer += &as_notes(&(headline(&session.heading) + &lines.collect::<String>()));
        }
        if answer.is_empty() {
            answer += "Nothing was found.\n";
        }
        Ok(answer + &super::unread(unread))
    }
}
