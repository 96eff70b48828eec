//! `blame`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use trajlint_fixes::Workspace;
use trajlint_llm::as_notes;
use trajlint_project::Project;
use trajlint_project::sessions::{Blamed, Sessions};
use trajlint_report::blame::Card;

use super::{Caller, Tool, indices};

/// So many of the steps are shown with their reasoning and edit, and so many more by their place alone.
const MOST_CARDS: usize = 6;
const MOST_STEPS: usize = 60;

/// Finds the agent's step that wrote lines of one of the project's files, with the request, the reasoning and the edit behind
/// them. Use it to learn why code is as it is. Lines that no logged agent wrote get no answer.
#[derive(Deserialize, JsonSchema)]
pub struct Blame {
    /// A file of the project, as it is now.
    file: PathBuf,
    /// Only these lines, such as "12" or "12-30".
    lines: Option<String>,
}

impl Tool for Blame {
    const NAME: &str = "blame";

    fn call(self, Caller { reach, is_cancelled, .. }: &Caller) -> Result<String> {
        let (project, path) = (Project::open(&reach.root)?, reach.root.join(&self.file));
        let text = Workspace::read(&project, &path);
        let text = text.with_context(|| format!("{} is no text file in this project", self.file.display()))?;
        let lines: Vec<_> = text.lines().collect();
        let wanted = self.lines.map_or(Ok(0..lines.len()), |numbers| indices(&numbers, lines.len(), "line"))?;
        let blames = Sessions::found(&project, reach.sessions()).redacted().until(is_cancelled).blame(&path, &text);

        let mut calls: Vec<(&Arc<Blamed>, Vec<usize>)> = Vec::new();
        for index in wanted {
            let Some(Some(blamed)) = blames.lines.get(index) else { continue };
            match calls.iter_mut().find(|(known, _)| Arc::ptr_eq(known, blamed)) {
                Some((_, written)) => written.push(index),
                None => calls.push((blamed, vec![index])),
            }
        }
        let mut answer = String::new();
        for (rank, (blamed, written)) in calls.iter().enumerate().take(MOST_STEPS) {
            let Blamed { session, author, .. } = &***blamed;
            let path = reach.shorten(&session.log);
            answer +=
                &format!("lines {}: path {path:?}, run {}, step {}\n", numbers(written), session.run, author.step);
            if rank < MOST_CARDS {
                answer += &as_notes(&Card::new(&session.heading, author, lines[written[0]]).text());
            }
        }
        if calls.is_empty() {
            answer += "No log shows an agent writing these lines.\n";
        } else if calls.len() > MOST_CARDS {
            answer += "Ask for fewer lines to see more of them.\n";
        }
        Ok(answer + &super::unread(blames.errors.len()))
    }
}

/// Such as `3-7, 12`.
fn numbers(indices: &[usize]) -> String {
    let ranges = indices.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{}-{}", first + 1, last + 1),
        _ => (run[0] + 1).to_string(),
    });
    ranges.collect::<Vec<_>>().join(", ")
}
