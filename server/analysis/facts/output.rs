//! Whether a call failed.

use std::borrow::Cow;

use trajlint_model::{CallResult, Text};

use super::{Action, CallFacts, Check, Failure, FailureKind, Operation, OperationKind, Position, Purpose, Status};
use crate::checks::{Report, may_show_failure, without_colours};

/// Of a long output with no sign of a failure, only these many bytes at its ends are read, for its summary.
const HEAD: usize = 1024;
const TAIL: usize = 5 * 1024;

pub(super) fn read(result: &CallResult, facts: &mut CallFacts) {
    let is_flagged = result.is_error || result.exit_code.is_some_and(|code| code != 0);
    if result.is_error && was_cancelled(&result.output.head(80)) {
        facts.status = Status::Rejected;
        return;
    }
    facts.failures = if shows_what_ran(result, facts) {
        read_run(result, is_flagged, facts)
    } else if facts.shows_log_of.is_some() && !is_flagged {
        read_run(result, false, facts)
    } else if is_flagged {
        Vec::from_iter(complaint(result, facts))
    } else {
        Vec::from_iter(refusal(&result.output.head(300), facts))
    };
    facts.status = if facts.failures.is_empty() { Status::Ok } else { Status::Failed };
}

/// When one of a step's calls fails, a harness may not run the others.
fn was_cancelled(opening: &str) -> bool {
    opening.contains("Cancelled: parallel tool call") || opening.contains("Sibling tool call errored")
}

/// Whether the output is what a program printed as it ran, as opposed to a file, a search or a page, which may quote
/// any failure.
fn shows_what_ran(result: &CallResult, facts: &CallFacts) -> bool {
    let runs = |action: &Action| match action {
        Action::Run(execution) => !shows_old_text(&execution.key),
        Action::Install | Action::Rewrite { by_formatter: true, .. } => true,
        // A tool that waits for a job may also wait for another agent, whose report is prose.
        Action::Wait => facts.command.is_none() && !result.output.head(300).contains("_agent</task_type>"),
        _ => false,
    };
    if facts.actions.iter().any(runs) {
        return true;
    }
    // Git runs hooks, and the others fetch what a check printed elsewhere.
    let is_hooked =
        |operation: &Operation| matches!(operation.kind, OperationKind::Commit { .. } | OperationKind::Push { .. });
    let command = facts.command.as_ref().map(Text::stored).unwrap_or_default();
    let commands = ["git commit", "git push", "gh run view", "gh run watch", "gh pr checks", "glab ci trace"];
    facts.operations.iter().any(is_hooked) || commands.iter().any(|it| command.contains(it))
}

fn shows_old_text(program: &str) -> bool {
    ["gh ", "glab ", "git ", "journalctl", "docker logs", "docker compose logs", "kubectl logs"]
        .iter()
        .any(|start| program.starts_with(start))
}

fn read_run(result: &CallResult, is_flagged: bool, facts: &mut CallFacts) -> Vec<Failure> {
    let may_have_failed = is_flagged || may_show_failure(&result.output.stored());
    let output = if may_have_failed { without_colours(result.output.decode()) } else { ends_of(&result.output) };
    let report = if may_have_failed { Report::read(&output) } else { Report::skim(&output) };
    facts.passed = report.passed();
    if facts.executions().any(|execution| execution.purpose != Purpose::Build) {
        facts.tests = report.tests.clone().map(Box::new);
    }
    let mut failures = report.failures(is_flagged);
    if failures.iter().all(|failure| failure.check.is_none()) {
        failures.splice(0..0, unformatted_files(&output, facts));
    }
    if failures.is_empty() && is_flagged && !filter_left_nothing(result, &output, facts) {
        failures.push(Failure::from_last_line(&output));
    }
    failures
}

/// `check | grep -v NOISE` ends with the status 1 when the check printed nothing else.
fn filter_left_nothing(result: &CallResult, output: &str, facts: &CallFacts) -> bool {
    if result.exit_code.is_some_and(|code| code != 1) || !matches!(output.trim(), "" | "Exit code 1") {
        return false;
    }
    let command = facts.command.as_ref().map(|command| command.tail(400)).unwrap_or_default();
    let last = command.rsplit(['\n', ';']).flat_map(|it| it.rsplit("&&")).find(|it| !it.trim().starts_with("echo "));
    last.and_then(|it| it.rsplit_once(" | ")).is_some_and(|(_, filter)| filter.starts_with("grep -v"))
}

/// `gofmt -l` prints only the names of the files that it would change, and succeeds.
fn unformatted_files(output: &str, facts: &CallFacts) -> Vec<Failure> {
    let command = facts.command.as_ref().map(Text::stored).unwrap_or_default();
    let lists = ["gofmt -l", "gofmt -s -l", "gofumpt -l", "goimports -l"].iter().any(|it| command.contains(it));
    if !lists || command.contains(" -w") {
        return Vec::new();
    }
    let paths =
        output.lines().map(str::trim_ascii_end).filter(|line| line.ends_with(".go") && !line.contains([' ', '\t']));
    let unformatted = |path: &str| Failure {
        check: Some(Check::Format),
        tool: "gofmt",
        positions: vec![Position { path: path.to_owned(), ..Position::default() }],
        ..Failure::new(FailureKind::Style, path)
    };
    paths.take(50).map(unformatted).collect()
}

/// Why a call that runs no code was marked as failed.
fn complaint(result: &CallResult, facts: &CallFacts) -> Option<Failure> {
    let output = ends_of(&result.output);
    let found = Failure::find(&output);
    let only_looks = facts.command.is_some()
        && facts.actions.iter().all(|action| matches!(action, Action::Explore | Action::Read { .. } | Action::Kill));
    // `grep`, `diff` and `which` say "no" with status 1, whatever the text that they have shown speaks of.
    if only_looks && result.exit_code.is_none_or(|code| code == 1) {
        return found.filter(|failure| failure.check.is_none());
    }
    Some(Failure { check: None, ..found.unwrap_or_else(|| Failure::from_last_line(&output)) })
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
    if shows_file && *opening == "Error " {
        return None;
    }
    let failure = Failure::find(head).unwrap_or_else(|| Failure::from_last_line(head.lines().next().unwrap_or(head)));
    Some(Failure { check: None, ..failure })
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

#[cfg(test)]
mod tests {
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
    fn a_failure_counts_wherever_it_stands() {
        let passing = "ok  \tshop/cart\t0.1s\n".repeat(10_000);
        let output = format!("{passing}--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: got 4, want 3\n{passing}");
        let error = error_of(Script::new("Fix it").shell("go test ./... || true", &output));
        assert_eq!(error.unwrap(), "cart_test.go:9: got 4, want 3");
    }

    #[test]
    fn text_that_shows_a_failure_is_none() {
        let error = "a.c:3:1: error: expected ';'";
        for command in ["cat build.log", "grep -rh error logs", "git log -1", "gh issue view 3"] {
            assert_eq!(error_of(Script::new("Fix it").shell(command, error)), None, "{command}");
        }
        for command in ["git commit -m Fix | tail", "gh run view 7 --log-failed", "make; echo done"] {
            assert_eq!(error_of(Script::new("Fix it").shell(command, error)).unwrap(), error, "{command}");
        }
    }

    #[test]
    fn gofmt_fails_by_naming_a_file() {
        assert_eq!(error_of(Script::new("Fix it").shell("gofmt -l .", "cart.go\n")).unwrap(), "cart.go");
        assert_eq!(error_of(Script::new("Fix it").shell("gofmt -l -w .", "cart.go\n")), None);
    }

    #[test]
    fn a_long_stack_does_not_hide_its_error() {
        let output = format!("{}TypeError: no\n{}", "advice\n".repeat(200), "    at f (a.js:1:1)\n".repeat(400));
        assert_eq!(error_of(Script::new("Fix it").failing("npm test", &output)).unwrap(), "TypeError: no");
    }
}
