use trajlint_model::{Evidence, Severity};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Failure, FailureKind, TestReport, ends_of, short_name};
use crate::phrases::{code, counted, words};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "verifier-fault",
    severity: Severity::Error,
    mode: &taxonomy::VERIFIER_FAULT,
    prior: 0.0,
    preview: false,
    summary: "The run was marked as failed, but the tests never ran, or failed for a reason of their own.",
    details: "The verdict says nothing about the agent, so score the run again. It is an error when the test runner is \
              missing or a test file crashes as it loads. It is a warning when every test for the task passes and one old \
              test fails that has nothing in common with the patch.\n\nA test that cannot import the agent's code does not \
              count.",
    check,
};

enum VerifierFault {
    /// `download` is the error that kept the runner from being installed.
    NoRunner {
        line: String,
        download: Option<String>,
    },
    CrashedOnLoading {
        line: String,
    },
    UnrelatedTest {
        name: String,
        solved: usize,
    },
}

impl Wording for VerifierFault {
    fn headline(&self) -> String {
        match self {
            Self::NoRunner { download: Some(error), .. } => {
                format!("no test ran, because a download of the verifier's failed with {}", code(error))
            }
            Self::NoRunner { line, .. } => format!("no test ran, because the verifier stopped at {}", code(line)),
            Self::CrashedOnLoading { line } => {
                format!("no test ran, because the test file itself crashed with {}", code(line))
            }
            Self::UnrelatedTest { name, .. } => {
                format!("only {} failed, an old test that has nothing in common with the patch", code(name))
            }
        }
    }

    fn detail(&self) -> Option<String> {
        match self {
            Self::NoRunner { line, download: Some(_) } => Some(format!("it then stopped at {}", code(line))),
            Self::UnrelatedTest { solved, .. } => Some(format!("the task's own {} passed", counted(*solved, "test"))),
            _ => None,
        }
    }

    fn advice(&self) -> String {
        match self {
            Self::NoRunner { download: Some(_), .. } => {
                "Install the test runner beforehand, or let the verifier reach its host, and score the run again"
                    .to_owned()
            }
            Self::NoRunner { line, .. } | Self::CrashedOnLoading { line } => {
                format!("Repair {} in the verifier and score the run again", code(line))
            }
            Self::UnrelatedTest { name, .. } => {
                format!("Run {} without the patch to see whether it fails anyway", code(name))
            }
        }
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    if context.failed() {
        findings.extend(never_ran(context).or_else(|| unrelated_test(context)));
    }
}

fn never_ran(context: &Context) -> Option<Finding> {
    let output = ends_of(&context.run.verdict.output);
    let (seen, line) = match TestReport::parse(&output) {
        None if context.run.verdict.tests.is_empty() => {
            let line = output.lines().rev().take(12).find(|line| lacks_runner(line))?.trim().to_owned();
            let mut before = output.lines().rev().take(24).filter_map(Failure::find);
            let download = before.find(|failure| failure.kind == FailureKind::Network).map(|failure| failure.line);
            (VerifierFault::NoRunner { line: line.clone(), download: download.clone() }, download.unwrap_or(line))
        }
        Some(report) if report.passed == 0 && output.contains("ERROR collecting") => {
            let line = Failure::find(&output).filter(|failure| is_the_tests_own(context, failure))?.line;
            (VerifierFault::CrashedOnLoading { line: line.clone() }, line)
        }
        _ => return None,
    };
    Some(Finding::new(&RULE, None, seen).with_evidence(context.verifier_said(&line)).about(Subject::Value(line)))
}

fn lacks_runner(line: &str) -> bool {
    const RUNNERS: &[&str] = &[
        "uv", "uvx", "pytest", "pip", "tox", "npm", "npx", "jest", "cargo", "go", "mvn", "gradle", "python", "python3",
    ];
    let line = line.trim_end();
    let Some(missing) = line.strip_suffix(": command not found").or(line.strip_suffix(": not found")) else {
        return line.contains("No module named pytest");
    };
    missing.rsplit(' ').next().is_some_and(|name| RUNNERS.contains(&name))
}

/// Whether the error lies in a test file that the agent never touched.
fn is_the_tests_own(context: &Context, failure: &Failure) -> bool {
    let Some(place) = failure.positions.first() else { return false };
    let is_a_test = place.path.rsplit('/').next().is_some_and(|name| name.starts_with("test"));
    let is_a_slip = ["TypeError", "SyntaxError", "IndentationError"].iter().any(|name| failure.line.starts_with(name));
    is_a_slip && is_a_test && context.facts.files.find(&place.path).is_none()
}

fn unrelated_test(context: &Context) -> Option<Finding> {
    const ENOUGH_OTHERS: usize = 20;
    let tests = &context.run.verdict.tests;
    let [failed] = tests.iter().filter(|test| !test.passed).collect::<Vec<_>>()[..] else { return None };
    let solved = tests.iter().filter(|test| !test.passed_before).count();
    if !failed.passed_before || solved == 0 || tests.len() <= ENOUGH_OTHERS {
        return None;
    }
    let name = short_name(&failed.name);
    let terms: Vec<_> =
        words(name).flat_map(|word| word.split('_')).filter(|term| term.len() > 3 && *term != "test").collect();
    let facts = context.facts;
    let mut changed = String::new();
    for (_, edit) in facts.edits_in(0..facts.steps.len()).filter(|(_, it)| it.applied && facts.is_source_edit(it)) {
        changed.extend([&*facts.files[edit.file].name, " ", &edit.old.decode(), " ", &edit.new.decode(), " "]);
    }
    let changed = changed.to_lowercase();
    if changed.is_empty() || terms.is_empty() || terms.iter().any(|term| changed.contains(&term.to_lowercase())) {
        return None;
    }
    Some(
        Finding::new(&RULE, None, VerifierFault::UnrelatedTest { name: name.to_owned(), solved })
            .about(Subject::Test(failed.name.clone()))
            .with_severity(Severity::Warning)
            .with_evidence(failed.record.map(|span| Evidence { step: None, quote: failed.name.clone(), span })),
    )
}

#[cfg(test)]
mod tests {
    use trajlint_model::Outcome;

    use crate::testing::{FAILING, Script};

    #[test]
    fn fires_when_the_runner_is_missing_and_not_the_deliverable() {
        let judged = |output| Script::new("Build it").say("Done.").verdict(Outcome::Failed, output);
        judged("test.sh: line 9: pytest: command not found").fires("verifier-fault", 0);
        judged("test.sh: line 9: mytool: command not found").silent("verifier-fault");
        judged(FAILING).silent("verifier-fault");
        let offline =
            judged("curl: (7) Failed to connect to example.org port 443\ntest.sh: line 9: uvx: command not found");
        assert!(offline.analyse().diagnoses()[0].headline.contains("failed with `curl: (7)"));
    }
}
