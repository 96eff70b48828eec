//! Whether a call failed.

use std::borrow::Cow;

use trajlint_model::{CallResult, Text};

use super::{Action, CallFacts, Failure, FailureKind, Purpose, Status, TestReport};

/// Errors and summaries stand at the ends of an output, so only these many bytes of a long one are read.
const HEAD: usize = 1024;
const TAIL: usize = 5 * 1024;
/// How much of its start is searched when a run has failed and the ends do not show where.
const LONG_HEAD: usize = 8 * 1024;

pub(super) fn read(result: &CallResult, facts: &mut CallFacts) {
    let flagged = result.is_error || result.exit_code.is_some_and(|code| code != 0);
    let executes = facts.actions.iter().any(|action| matches!(action, Action::Run(_) | Action::Install));
    let failure = if executes || flagged {
        let output = ends_of(&result.output);
        let flagged = flagged || ends_in_failure(&output);
        let runs_code = facts.executions().any(|execution| execution.purpose != Purpose::Build);
        facts.tests = runs_code.then(|| TestReport::parse(&output)).flatten().map(Box::new);
        let only_looks = facts.command.is_some()
            && facts
                .actions
                .iter()
                .all(|action| matches!(action, Action::Explore | Action::Read { .. } | Action::Kill));
        let mut found = Failure::find(&output);
        // The stack traces of Node and the JVM are long enough to push their error out of the tail.
        if flagged
            && result.output.size() > HEAD + TAIL
            && found.as_ref().is_none_or(|it| it.positions.is_empty())
            && output.lines().any(|line| line.trim_ascii_start().starts_with("at "))
        {
            let head = without_colours(result.output.head(LONG_HEAD));
            found = Failure::find(&head).filter(|it| !it.positions.is_empty()).or(found);
        }
        match (found, &facts.tests) {
            (_, Some(tests)) if tests.failed == 0 && !flagged => None,
            (Some(failure), _) if flagged || facts.tests.is_some() || is_unmistakable(&failure) => Some(failure),
            (None, Some(tests)) if tests.failed > 0 => Some(Failure::new(FailureKind::Assertion, &tests.summary)),
            // `grep`, `diff` and `which` say "no" with status 1.
            _ if !flagged || (only_looks && result.exit_code.is_none_or(|code| code == 1)) => None,
            _ => Some(Failure::from_last_line(&output)),
        }
    } else {
        refusal(&result.output.head(300), facts)
    };
    facts.status = if failure.is_some() { Status::Failed } else { Status::Ok };
    facts.failures = Vec::from_iter(failure);
}

/// Tools without an error flag say so in their first words.
fn refusal(head: &str, facts: &CallFacts) -> Option<Failure> {
    const OPENINGS: [&str; 9] = [
        "Error:",
        "ERROR:",
        "Error ",
        "<tool_use_error>",
        "No replacement was performed",
        "Your proposed edit has introduced",
        "apply_patch verification failed",
        "sed: ",
        "cat: ",
    ];
    let shows_file = facts.actions.iter().any(|action| matches!(action, Action::Read { .. } | Action::Explore));
    let head = head.trim_start();
    let opening = OPENINGS.iter().find(|opening| head.starts_with(*opening))?;
    (!shows_file || *opening != "Error ")
        .then(|| Failure::find(head).unwrap_or_else(|| Failure::from_last_line(head.lines().next().unwrap_or(head))))
}

/// The last words of a build tool, which tell its exit status where a pipe has hidden it.
fn ends_in_failure(output: &str) -> bool {
    let last = output.trim_ascii_end().lines().next_back().unwrap_or_default();
    ["make: *** ", "error: could not compile", "error: test failed"].iter().any(|start| last.starts_with(start))
}

/// A pipe or a `try` block can hide the exit status, but not these.
fn is_unmistakable(failure: &Failure) -> bool {
    !failure.positions.is_empty()
        || failure.kind == FailureKind::Assertion
        || failure.line.ends_with("command not found")
        || failure.line.contains("Segmentation fault")
}

/// The start and the end of an output, without terminal colours.
pub(crate) fn ends_of(output: &Text) -> Cow<'_, str> {
    let text = if output.size() <= HEAD + TAIL {
        output.decode()
    } else {
        format!("{}\n{}", output.head(HEAD), output.tail(TAIL)).into()
    };
    without_colours(text)
}

pub fn without_colours(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.contains('\u{1b}') {
        return text;
    }
    let mut pieces = text.split("\u{1b}[");
    let first = pieces.next().unwrap_or_default();
    let plain = pieces.map(|piece| piece.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |(_, rest)| rest));
    plain.fold(first.to_owned(), |text, piece| text + piece).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Script;

    fn error_of(script: Script) -> Option<String> {
        script.analyse().facts().steps[0].calls[0].failure().map(|failure| failure.line.clone())
    }

    #[test]
    fn a_pipe_does_not_hide_a_failed_build() {
        let piped = |output| error_of(Script::new("Fix it").shell("make | tail", output));
        assert_eq!(piped("cc a.c\nmake: *** [all] Error 1\n").unwrap(), "make: *** [all] Error 1");
        assert_eq!(piped("cc error.c\n"), None);
    }

    #[test]
    fn a_long_stack_does_not_hide_its_error() {
        let output = format!("{}TypeError: no\n{}", "advice\n".repeat(200), "    at f (a.js:1:1)\n".repeat(400));
        assert_eq!(error_of(Script::new("Fix it").failing("npm test", &output)).unwrap(), "TypeError: no");
    }

    #[test]
    fn colours_are_dropped() {
        assert_eq!(without_colours("\u{1b}[31;1mFAILED\u{1b}[0m x".into()), "FAILED x");
    }
}
