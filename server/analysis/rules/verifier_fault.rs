use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::taxonomy;
use trajlint_model::{Evidence, Outcome};

use crate::facts::{Failure, TestReport, ends_of};
use crate::phrases::{code, counted, words};

pub static RULE: Rule = Rule {
    id: "verifier-fault",
    severity: Severity::Error,
    mode: &taxonomy::VERIFIER_FAULT,
    prior: 0.0,
    summary: "The run was marked as failed, but the tests never ran, or failed for a reason of their own.",
    details: "The verdict says nothing about the agent, so score the run again. It is an error when the test runner is \
              missing or a test file crashes as it loads. It is a warning when every test for the task passes and one old \
              test fails that has nothing in common with the patch.\n\nA test that cannot import the agent's code does not \
              count.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    if context.run.verdict.outcome == Outcome::Failed {
        sightings.extend(never_ran(context).or_else(|| unrelated_test(context)));
    }
}

fn never_ran(context: &Context) -> Option<Sighting> {
    const RUNNERS: &[&str] = &[
        "uv", "uvx", "pytest", "pip", "tox", "npm", "npx", "jest", "cargo", "go", "mvn", "gradle", "python", "python3",
    ];
    let verdict = &context.run.verdict;
    let output = ends_of(&verdict.output);
    let report = TestReport::parse(&output);
    let lacks_runner = |line: &&str| {
        let missing =
            line.trim_end().strip_suffix(": command not found").or(line.trim_end().strip_suffix(": not found"));
        missing.is_some_and(|it| it.rsplit(' ').next().is_some_and(|name| RUNNERS.contains(&name)))
            || line.contains("No module named pytest")
    };
    let (line, what) = match report {
        None if verdict.tests.is_empty() => (
            output.lines().rev().take(12).find(lacks_runner)?.trim().to_owned(),
            "no test ran, because the verifier stopped at",
        ),
        Some(report) if report.passed == 0 && output.contains("ERROR collecting") => {
            let failure = Failure::find(&output)?;
            let is_own =
                ["TypeError", "SyntaxError", "IndentationError"].iter().any(|name| failure.line.starts_with(name));
            let place = &failure.positions.first()?.path;
            let is_in_a_test =
                place.rsplit('/').next()?.starts_with("test") && context.facts.files.find(place).is_none();
            (is_own && is_in_a_test)
                .then_some((failure.line, "no test ran, because the test file itself crashed with"))?
        }
        _ => return None,
    };
    let evidence = verdict.output.find(&line).map(|span| Evidence { step: None, quote: line.clone(), span });
    Some(Sighting {
        instead: format!("Repair {} in the verifier and score the run again", code(&line)),
        evidence: evidence.into_iter().collect(),
        ..RULE.sighting(None, format!("{what} {}", code(&line)))
    })
}

fn unrelated_test(context: &Context) -> Option<Sighting> {
    const ENOUGH_OTHERS: usize = 20;
    let (tests, patch) = (&context.run.verdict.tests, context.run.patch.as_ref()?.decode().to_lowercase());
    let [failed] = tests.iter().filter(|test| !test.passed).collect::<Vec<_>>()[..] else { return None };
    let name = crate::facts::short_name(&failed.name);
    let mut terms =
        words(name).flat_map(|word| word.split('_')).filter(|term| term.len() > 3 && *term != "test").peekable();
    let is_unrelated = terms.peek().is_some() && terms.all(|term| !patch.contains(&term.to_lowercase()));
    let solved = tests.iter().filter(|test| !test.passed_before).count();
    (failed.passed_before && solved > 0 && tests.len() > ENOUGH_OTHERS && is_unrelated).then(|| Sighting {
        severity: Severity::Warning,
        detail: format!("the task's own {} passed", counted(solved, "test")),
        instead: format!("Run {} without the patch to see whether it fails anyway", code(name)),
        evidence: failed
            .record
            .map(|span| Evidence { step: None, quote: failed.name.clone(), span })
            .into_iter()
            .collect(),
        ..RULE.sighting(
            None,
            format!("only {} failed, an old test that has nothing in common with the patch", code(name)),
        )
    })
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
    }
}
