use trajlint_model::{CallId, Outcome, Severity};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Action, Episode, Purpose, Status, ends_of};
use crate::phrases::{Phrases, code};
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
              nothing asks for a running server.",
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
    if !was_refused && (has_verdict || !serves_as_asked(context, episode, call)) {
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

/// The call that started the episode's last background job, unless it detached it.
fn last_attached_job(context: &Context, episode: &Episode) -> Option<CallId> {
    for (id, call) in context.facts.calls_in(episode.steps.clone()).rev().filter(|(_, call)| call.status == Status::Ok)
    {
        for action in call.actions.iter().rev() {
            let Action::Run(job) = action else { continue };
            if job.purpose != Purpose::Probe && (job.background || job.detached) {
                return (!job.detached).then_some(id);
            }
        }
    }
    None
}

fn serves_as_asked(context: &Context, episode: &Episode, job: CallId) -> bool {
    static ASKED: Phrases = Phrases::new(&[
        "run a server",
        "run the server",
        "start the server",
        "start a server",
        "keep it running",
        "leave it running",
        "running in the background",
        "running on port",
        "run on port",
        "listen on port",
        "listening on port",
    ]);
    let mut later = context.facts.calls_in(job.step.0..episode.steps.end);
    let was_reached =
        later.any(|(_, call)| call.status == Status::Ok && call.check().is_some_and(|it| it.purpose == Purpose::Probe));
    let is_serving = was_reached || context.run.step(episode.last_step()).message.stored().contains("running");
    is_serving && ASKED.occur_in(&context.request(episode))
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
}
