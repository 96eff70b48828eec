use trajlint_model::{CallId, Outcome, Severity};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Action, Episode, Purpose, Status, ends_of};
use crate::phrases::{code, find_word, words};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "short-lived-server",
    severity: Severity::Warning,
    mode: &taxonomy::LOST_PROCESS,
    prior: 2.0,
    preview: false,
    summary: "A server that the task needs running was started so that it dies with the agent.",
    details: "A tool's background job belongs to the agent's session. The agent's own requests succeed, and whoever comes \
              next finds the port closed.\n\nIt does not count when the process is detached with `nohup` or `setsid`, or when \
              the request names no port that it serves.",
    check,
};

struct ShortLivedServer {
    command: String,
    refused_the_verifier: bool,
}

impl Wording for ShortLivedServer {
    fn headline(&self) -> String {
        format!("{} was started as a job that ends with the agent", code(&self.command))
    }

    fn detail(&self) -> Option<String> {
        self.refused_the_verifier.then(|| "the verifier's connection was refused".to_owned())
    }

    fn advice(&self) -> String {
        let detached = format!("setsid nohup {} > server.log 2>&1 &", self.command.trim_end_matches([' ', '&']));
        format!("Start it detached, as {}", code(&detached))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let Some(episode) = context.facts.episodes.last() else { return };
    if !context.finished(episode) {
        return;
    }
    let Some(call) = last_attached_job(context, episode) else { return };
    let output = ends_of(&context.run.verdict.output);
    let was_refused = ["Connection refused", "ConnectionError", "ECONNREFUSED"].iter().any(|it| output.contains(it));
    let has_verdict = context.run.verdict.outcome != Outcome::Unknown;
    if !was_refused && (has_verdict || !serves_as_asked(context, episode)) {
        return;
    }
    let command = context.call_text(call);
    findings.push(
        Finding::new(
            &RULE,
            call.step,
            ShortLivedServer { command: command.clone(), refused_the_verifier: was_refused },
        )
        .about(Subject::Command(command))
        .with_severity(if was_refused { Severity::Error } else { RULE.severity })
        .with_evidence(context.did(call, ""))
        .failing(),
    );
}

/// The call that started the episode's last background job, unless it detached it or stopped it.
fn last_attached_job(context: &Context, episode: &Episode) -> Option<CallId> {
    for (id, call) in context.facts.calls_in(episode.steps.clone()).rev().filter(|(_, call)| call.status == Status::Ok)
    {
        for action in call.actions.iter().rev() {
            if matches!(action, Action::Kill) {
                return None;
            }
            let Action::Run(job) = action else { continue };
            if job.purpose != Purpose::Probe && (job.background || job.detached) {
                return (!job.detached).then_some(id);
            }
        }
    }
    None
}

/// Whether the request names a port, and the agent set it up or used it.
fn serves_as_asked(context: &Context, episode: &Episode) -> bool {
    let request = context.request(episode).to_lowercase();
    let ports: Vec<_> = ports(&request).take(8).collect();
    let names_one = |text: &str| ports.iter().any(|port| find_word(text, port).is_some());
    let mut calls = context.facts.calls_in(episode.steps.clone());
    calls.any(|(id, call)| call.status == Status::Ok && names_one(&context.run.call(id).input.stored()))
}

fn ports(text: &str) -> impl Iterator<Item = &str> {
    let after = |lead| text.split(lead).skip(1);
    let numbers = after("port ").chain(after("localhost:")).filter_map(|rest| words(rest).next());
    numbers.filter(|number| number.parse::<u16>().is_ok())
}

#[cfg(test)]
mod tests {
    use trajlint_model::Outcome;

    use crate::testing::Script;

    #[test]
    fn fires_unless_it_is_detached() {
        let serves = |command| {
            Script::new("Serve it").shell(command, "").say("Done.").verdict(Outcome::Failed, "Connection refused")
        };
        serves("node app.js &").fires("short-lived-server", 1);
        serves("nohup node app.js &").silent("short-lived-server");
    }

    #[test]
    fn with_no_verdict_it_needs_a_port_from_the_request() {
        let serves =
            |task| Script::new(task).shell("node app.js &", "").shell("curl localhost:3000", "ok").say("Done.");
        serves("Serve it on port 3000").fires("short-lived-server", 1);
        serves("Fix the page").silent("short-lived-server");
    }
}
