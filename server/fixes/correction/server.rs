//! A server that was started so that it blocks the shell, or dies with the agent.

use trajlint_analysis::facts::{FailureKind, Purpose};
use trajlint_analysis::taxonomy;

use super::{Attempt, Correction, code};

pub fn correct(attempt: Attempt) -> Option<Correction> {
    let execution = attempt.facts.executions().last().filter(|execution| !execution.detached)?;
    let is_lost =
        attempt.analysis.diagnoses().iter().any(|diagnosis| {
            diagnosis.mode == taxonomy::LOST_PROCESS.id && diagnosis.decisive() == Some(attempt.id.step)
        });
    let hung = attempt.facts.failure().is_some_and(|failure| failure.kind == FailureKind::Timeout);
    let serves =
        ["serve", "uvicorn", "gunicorn", "flask run", "daemon"].iter().any(|word| execution.key.contains(word));
    let is_server = execution.purpose != Purpose::Test && (serves || (is_lost && execution.background));
    let command = attempt.facts.command.as_ref().filter(|_| is_server && (hung || execution.background))?.decode();
    let command = command.trim_end().trim_end_matches('&').trim_end();
    // Wrapped in a shell, a `pkill -f` would match that shell's own command line.
    if command.contains("kill") {
        return None;
    }
    let trouble = if hung { "never returns" } else { "stops when the agent's shell does" };
    Some(Correction {
        reason: format!("{} {trouble}; the command that starts it detached", code(&execution.key)),
        text: format!("setsid nohup bash -c {} >/tmp/server.log 2>&1 </dev/null &", shlex::try_quote(command).ok()?),
    })
}
