use trajlint_model::{CallId, Severity};

use super::within;
use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Action, CallFacts, Episode, FailureKind, Purpose, Status};
use crate::incidents::Fate;
use crate::phrases::{code, counted};
use crate::speech::{Act, Speech};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "network-fault",
    severity: Severity::Warning,
    mode: &taxonomy::ENVIRONMENT_FAULT,
    prior: 3.5,
    preview: false,
    summary: "Something that the task needs could not be downloaded, and no later try got it.",
    details: "The environment failed the agent. What it did next, such as faking the data or giving up, is reported by other \
              rules.\n\nIt is a hint when the run shows no sign of having suffered. A refused connection to the agent's own \
              server does not count.",
    check,
};

struct NetworkFault {
    command: String,
    error: String,
    tries: usize,
}

impl Wording for NetworkFault {
    fn headline(&self) -> String {
        format!("a download failed for good with {}", code(&self.error))
    }

    fn detail(&self) -> Option<String> {
        (self.tries > 1).then(|| format!("{} failed in all", counted(self.tries, "attempt")))
    }

    fn advice(&self) -> String {
        let command = code(&self.command);
        format!("Get what {command} needs by another route, such as a mirror, or report that it cannot be reached")
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let found: Vec<_> =
        context.facts.episodes.iter().filter_map(|episode| fault_in(context, episode, findings)).collect();
    findings.extend(found);
}

fn fault_in(context: &Context, episode: &Episode, findings: &[Finding]) -> Option<Finding> {
    let facts = context.facts;
    let setbacks = context.incidents.setbacks_in(episode.steps.clone()).iter();
    let lasting = setbacks.filter(|setback| !matches!(setback.fate, Fate::Repaired { .. }));
    let faults: Vec<_> = lasting.filter(|setback| is_failed_download(context, facts.call(setback.first))).collect();
    let (first, last) = (faults.first()?, faults.iter().map(|fault| fault.last).max()?);
    let mut later_calls = facts.calls_in(last.step.0 + 1..episode.steps.end);
    if facts.call(last).command.is_none() || later_calls.any(|(call, _)| is_download(context, call)) {
        return None;
    }
    let tries: usize = faults.iter().map(|fault| fault.times).sum();
    let suffered = within(findings, first.first.step.0 + 1..episode.steps.end).iter().any(|it| it.shows_failure);
    let report = context.run.step(episode.last_step()).message.decode();
    let says = |act| Speech::read(&report).that(act).next().is_some();
    let is_reported = says(Act::GivesUp) || context.failed() && says(Act::AdmitsFailure);
    let tried_to_the_end = tries > 1 && (last.step.0 + 4 > episode.steps.end || context.failed());
    let mattered = is_reported || suffered || tried_to_the_end;
    let (command, error) = (context.call_text(first.first), &first.failure(facts).line);
    Some(
        Finding::new(&RULE, first.first.step, NetworkFault { command: command.clone(), error: error.clone(), tries })
            .about(Subject::Command(command))
            .with_evidence(context.saw(first.last, error))
            .hint_if(!mattered)
            .failing_if(mattered),
    )
}

fn is_failed_download(context: &Context, call: &CallFacts) -> bool {
    let Some(failure) = call.failure() else { return false };
    if failure.kind != FailureKind::Network || call.garbled.is_some() {
        return false;
    }
    let is_local = failure.line.contains("localhost") || failure.line.contains("127.0.0.1");
    let is_own_check = call.check().is_some_and(|check| matches!(check.purpose, Purpose::Probe | Purpose::Test));
    // Code under repair may reach for the network as part of the very fault.
    let runs_the_work =
        call.actions.iter().any(|it| matches!(it, Action::Run(_))) && context.facts.mends_existing_code();
    !is_local && !is_own_check && !runs_the_work
}

fn is_download(context: &Context, id: CallId) -> bool {
    let call = context.facts.call(id);
    if call.status != Status::Ok || call.command.is_none() {
        return false;
    }
    if call.actions.iter().any(|action| matches!(action, Action::Fetch)) {
        return true;
    }
    // A download from inside a script shows only by its progress bar.
    let runs_code = call.check().is_some_and(|check| check.purpose == Purpose::Program);
    runs_code && context.run.call(id).result.as_ref().is_some_and(|result| result.output.stored().contains("100%|"))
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
