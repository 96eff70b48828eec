use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::{Action, Purpose, Status, ends_of};
use crate::phrases::{Phrases, code};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "short-lived-server",
    severity: Severity::Warning,
    mode: &taxonomy::LOST_PROCESS,
    prior: 2.0,
    summary: "A server that the task needs running was started so that it dies with the agent.",
    details: "A tool's background job belongs to the agent's session. The agent's own requests succeed, and whoever comes \
              next finds the port closed.\n\nIt does not count when the process is detached with `nohup` or `setsid`, or when \
              nothing asks for a running server.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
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
    let Some(episode) = context.facts.episodes.last().filter(|episode| context.finished(episode)) else { return };
    let mut actions = context
        .facts
        .calls_in(episode.steps.clone())
        .filter(|(_, call)| call.status == Status::Ok)
        .flat_map(|(id, call)| call.actions.iter().map(move |it| (id, it)));
    let last_job = actions.rfind(|(_, action)| matches!(action, Action::Run(job) if (job.background || job.detached) && job.purpose != Purpose::Probe));
    let Some((call, _)) = last_job.filter(|(_, action)| matches!(action, Action::Run(job) if !job.detached)) else {
        return;
    };
    let verdict = ends_of(&context.run.verdict.output);
    let was_refused = verdict.contains("Connection refused")
        || verdict.contains("ConnectionError")
        || verdict.contains("ECONNREFUSED");
    let was_reached = context
        .facts
        .calls_in(call.step.0..episode.steps.end)
        .any(|(_, call)| call.status == Status::Ok && call.check().is_some_and(|it| it.purpose == Purpose::Probe));
    let is_serving = was_reached || context.run.step(episode.last_step()).message.stored().contains("running");
    let has_verdict = context.run.verdict.outcome != trajlint_model::Outcome::Unknown;
    if !(was_refused || !has_verdict && is_serving && ASKED.occur_in(&context.request(episode))) {
        return;
    }
    let command = context.call_text(call);
    sightings.push(Sighting {
        severity: if was_refused { Severity::Error } else { RULE.severity },
        detail: if was_refused { "the verifier's connection was refused".to_owned() } else { String::new() },
        instead: format!(
            "Start it detached, as {}",
            code(&format!("setsid nohup {} > server.log 2>&1 &", command.trim_end_matches([' ', '&'])))
        ),
        evidence: vec![context.did(call, "")],
        shows_failure: true,
        ..RULE.sighting(call.step, format!("{} was started as a job that ends with the agent", code(&command)))
    });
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
