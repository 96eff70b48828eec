//! What a run was asked, and what its verifier found wanting.

use askama::Template;
use trajlint_analysis::FailedTest;
use trajlint_model::one_line;

use super::prose::prose;
use super::{Html, Reading, listing};

const OPEN_TESTS: usize = 3;

#[derive(Template)]
#[template(path = "tests.html", whitespace = "minimize")]
struct Tests {
    tests: Vec<Test>,
}

struct Test {
    name: String,
    is_open: bool,
    source: Html,
    message: Html,
}

impl Reading {
    /// The request of that episode, or else the run's first. Empty if none is recorded.
    pub fn task(&self, episode: Option<usize>) -> String {
        let run = self.analysis.run();
        let own = episode.and_then(|episode| self.analysis.facts().episodes.get(episode)?.request);
        let request = own.map(|index| &run.prompts[index]).or(run.task());
        request.map(|request| prose(&request.text.decode()).0).unwrap_or_default()
    }

    /// Each failed test with its source; where none is named, what the verifier expected or said.
    pub fn failed_tests(&self) -> String {
        let verdict = &self.analysis.run().verdict;
        let mut tests: Vec<_> = self.analysis.all_failed_tests().iter().enumerate().map(test).collect();
        let words = |name: &str, text: &str| Test {
            name: name.to_owned(),
            is_open: true,
            source: super::html(""),
            message: listing::output(text, "", &[]),
        };
        if !verdict.expected_answer.is_empty() {
            tests.push(words("The expected answer", &verdict.expected_answer.decode()));
        }
        if tests.iter().all(|test| test.name.is_empty()) && !verdict.output.is_empty() {
            tests = vec![words("The verifier's log", &verdict.output.decode())];
        }
        if tests.is_empty() { String::new() } else { Tests { tests }.to_string() }
    }
}

fn test((index, test): (usize, &FailedTest)) -> Test {
    let statement = test.statement.trim();
    let source = &tidied(test.source, statement);
    let language = if source.trim_start().starts_with("def ") { "py" } else { "code" };
    Test {
        name: one_line(test.name.unwrap_or_default(), usize::MAX),
        is_open: index < OPEN_TESTS,
        source: listing::output(source, language, &[statement]),
        message: listing::output(test.message, "", &[]),
    }
}

/// Without the runner's carets, which wrap badly. The failed line gets back the column that the runner's mark took.
fn tidied(source: &str, statement: &str) -> String {
    let is_carets = |line: &&str| line.contains('^') && line.chars().all(|character| " ^~".contains(character));
    let mut lines: Vec<_> = source.lines().filter(|line| !is_carets(line)).map(str::to_owned).collect();
    if let Some(failed) = lines.iter_mut().rfind(|line| line.trim() == statement)
        && (failed.len() - failed.trim_start().len()) % 2 == 1
    {
        failed.insert(0, ' ');
    }
    lines.join("\n")
}
