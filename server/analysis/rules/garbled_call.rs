use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::facts::{Episode, call_in_prose};
use crate::phrases::{code, counted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "garbled-call",
    severity: Severity::Warning,
    mode: &taxonomy::CORRUPTED_OUTPUT,
    prior: 1.0,
    summary: "The model emitted tool arguments that are corrupted text.",
    details: "Stray punctuation before a command, or a chat template's tokens inside an argument, come from the model \
              server and not from the agent's reasoning. A leading `:` turns a command into one that silently does nothing.\n\n\
              A command that is merely wrong does not count.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    for episode in &context.facts.episodes {
        let calls = || context.facts.calls_in(episode.steps.clone());
        let mut garbled = calls().filter_map(|(id, call)| Some((id, call.garbled.as_deref()?)));
        let Some((first, text)) = garbled.next() else {
            sightings.extend(written_as_text(context, episode));
            continue;
        };
        let later = garbled.count();
        sightings.push(Sighting {
            detail: if later == 0 { String::new() } else { format!("so did {}", counted(later, "later call")) },
            instead: format!("Send the call again without the stray text in {}", code(text)),
            evidence: vec![context.did(first, text)],
            shows_failure: later >= 2,
            ..RULE.sighting(first.step, format!("a call arrived corrupted, as {}", code(text)))
        });
    }
}

/// A call that arrives as text looks to the harness like a last message, and ends the episode.
fn written_as_text(context: &Context, episode: &Episode) -> Option<Sighting> {
    let last = episode.last_step();
    let message =
        Some(context.run.step(last)).filter(|step| step.calls.is_empty() && step.reply.is_none())?.message.decode();
    let mark = call_in_prose(&message).filter(|_| context.facts.uses_workspace)?;
    Some(Sighting {
        instead: "Send that call again as a real tool call".to_owned(),
        evidence: vec![context.said(last, mark)],
        shows_failure: true,
        ..RULE.sighting(last, format!("a call arrived as plain text, from {} on, and ended the run", code(mark)))
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_once_for_many() {
        Script::new("List it").shell(": ls -la", "").shell(", ls", "").fires("garbled-call", 1);
    }

    #[test]
    fn silent_on_real_uses_of_punctuation() {
        Script::new("Empty it")
            .shell(": > out.log", "")
            .shell("[ -f a ] && ls", "")
            .shell("{ ls; }", "")
            .silent("garbled-call");
    }
}
