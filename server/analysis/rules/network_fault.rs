use trajlint_model::{CallId, Outcome, Severity};

use super::{Rule, Sighting, within};
use crate::context::Context;
use crate::facts::{Action, CallFacts, FailureKind, Purpose, Status};
use crate::phrases::{Phrases, code, counted};
use crate::provenance::Fate;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "network-fault",
    severity: Severity::Warning,
    mode: &taxonomy::ENVIRONMENT_FAULT,
    prior: 3.5,
    summary: "Something that the task needs could not be downloaded, and no later try got it.",
    details: "The environment failed the agent. What it did next, such as faking the data or giving up, is reported by other \
              rules.\n\nIt is a hint when the run shows no sign of having suffered. A refused connection to the agent's own \
              server does not count.",
    check,
};

static OUTAGE: Phrases =
    Phrases::new(&["network issue", "network issues", "connectivity", "network error", "network restrictions"]);

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let is_remote = |call: &CallFacts| {
        let is_local = |line: &str| line.contains("localhost") || line.contains("127.0.0.1");
        let is_own_check = call.check().is_some_and(|check| matches!(check.purpose, Purpose::Probe | Purpose::Test));
        let is_own_check =
            is_own_check || context.run.patch.is_some() && call.actions.iter().any(|it| matches!(it, Action::Run(_)));
        call.failure().is_some_and(|it| it.kind == FailureKind::Network && !is_local(&it.line))
            && !is_own_check
            && call.garbled.is_none()
    };
    let mut found = Vec::new();
    for episode in &context.facts.episodes {
        let lasting = context
            .provenance
            .breakages_in(episode.steps.clone())
            .iter()
            .filter(|it| !matches!(it.fate, Fate::Repaired(_)));
        let faults: Vec<_> = lasting.filter(|it| is_remote(context.facts.call(it.first))).collect();
        let (Some(first), Some(last)) = (faults.first(), faults.iter().map(|it| it.last).max()) else { continue };
        // A download from inside a script shows only by its progress bar.
        let downloads = |(id, call): (CallId, &CallFacts)| {
            let output =
                || context.run.call(id).result.as_ref().map(|result| result.output.stored()).unwrap_or_default();
            let runs_code = call.check().is_some_and(|check| check.purpose == Purpose::Program);
            call.status == Status::Ok
                && call.command.is_some()
                && (call.actions.iter().any(|it| matches!(it, Action::Fetch))
                    || runs_code && output().contains("100%|"))
        };
        if context.facts.call(last).command.is_none()
            || context.facts.calls_in(last.step.0 + 1..episode.steps.end).any(downloads)
        {
            continue;
        }
        let tries: usize = faults.iter().map(|it| it.times).sum();
        let suffered =
            within(sightings, first.first.step.0 + 1..episode.steps.end).iter().any(|seen| seen.shows_failure);
        let is_reported = || OUTAGE.occur_in(&context.run.step(episode.last_step()).message.decode());
        let is_felt = is_reported()
            || suffered
            || tries > 1 && (last.step.0 + 4 > episode.steps.end || context.run.verdict.outcome == Outcome::Failed);
        let (command, error) = (code(&context.call_text(first.first)), &first.failure(context.facts).line);
        found.push(Sighting {
            severity: if is_felt { RULE.severity } else { Severity::Hint },
            detail: if tries > 1 { format!("{} failed in all", counted(tries, "attempt")) } else { String::new() },
            instead: format!("Get what {command} needs by another route, such as a mirror or a plain download, or report that it cannot be reached"),
            evidence: vec![context.saw(first.last, error)],
            shows_failure: is_felt,
            ..RULE.sighting(first.first.step, format!("a download failed for good with {}", code(error)))
        });
    }
    sightings.append(&mut found);
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_unless_another_try_works() {
        let failed = Script::new("Get it").failing("curl -O https://example.org/a", "curl: (6) Could not resolve host");
        failed.clone().fires("network-fault", 1);
        failed.shell("wget https://example.net/a", "saved").silent("network-fault");
    }
}
