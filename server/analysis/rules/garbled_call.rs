use trajlint_model::Severity;

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::facts::{Episode, call_in_prose};
use crate::phrases::{code, counted};
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "garbled-call",
    severity: Severity::Warning,
    mode: &taxonomy::CORRUPTED_OUTPUT,
    prior: 1.0,
    preview: false,
    summary: "The model emitted tool arguments that are corrupted text.",
    details: "Stray punctuation before a command, or a chat template's tokens inside an argument, come from the model \
              server and not from the agent's reasoning. A leading `:` turns a command into one that silently does nothing.\n\n\
              A command that is merely wrong does not count.",
    check,
};

pub const CORRUPTION_ADVICE: &str = "Send the call again whole. If calls keep arriving corrupted, the model server's chat \
                                     template or tool-call parser needs mending";

enum GarbledCall {
    Corrupted { text: String, later: usize },
    WrittenAsText { from: String },
}

impl Wording for GarbledCall {
    fn headline(&self) -> String {
        match self {
            Self::Corrupted { text, .. } => format!("a call arrived corrupted, as {}", code(text)),
            Self::WrittenAsText { from } => {
                format!("a call arrived as plain text, from {} on, and ended the run", code(from))
            }
        }
    }

    fn detail(&self) -> Option<String> {
        match *self {
            Self::Corrupted { later: later @ 1.., .. } => Some(format!("so did {}", counted(later, "later call"))),
            _ => None,
        }
    }

    fn advice(&self) -> String {
        match self {
            Self::Corrupted { .. } => CORRUPTION_ADVICE.to_owned(),
            Self::WrittenAsText { .. } => "Send that call again as a real tool call".to_owned(),
        }
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    for episode in &context.facts.episodes {
        findings.extend(corrupted(context, episode).or_else(|| written_as_text(context, episode)));
    }
}

fn corrupted(context: &Context, episode: &Episode) -> Option<Finding> {
    let calls = context.facts.calls_in(episode.steps.clone());
    let mut garbled = calls.filter_map(|(id, call)| Some((id, call.garbled.as_deref()?)));
    let (first, text) = garbled.next()?;
    let later = garbled.count();
    // An agent gets past the odd corrupted call among many sound ones.
    let is_frequent = 3 * later >= context.facts.calls_in(first.step.0..episode.steps.end).count();
    Some(
        Finding::new(&RULE, first.step, GarbledCall::Corrupted { text: text.to_owned(), later })
            .about(Subject::Value(text.to_owned()))
            .with_evidence(context.did(first, text))
            .failing_if(later >= 2 && (is_frequent || context.failed())),
    )
}

/// A call that arrives as text looks to the harness like a last message, and ends the episode.
fn written_as_text(context: &Context, episode: &Episode) -> Option<Finding> {
    let last = episode.last_step();
    let step = context.run.step(last);
    if !context.facts.uses_workspace || !step.calls.is_empty() || step.reply.is_some() {
        return None;
    }
    let message = step.message.decode();
    let mark = call_in_prose(&message)?;
    Some(
        Finding::new(&RULE, last, GarbledCall::WrittenAsText { from: mark.to_owned() })
            .about(Subject::Value(mark.to_owned()))
            .with_evidence(context.said(last, mark))
            .failing(),
    )
}

#[cfg(test)]
mod tests {
    use crate::testing::Script;

    #[test]
    fn fires_once_for_many() {
        Script::new("List it").shell(": ls -la", "").shell(", ls", "").fires("garbled-call", 1);
    }

    #[test]
    fn a_few_among_many_sound_calls_fail_nothing() {
        let garbled = Script::new("List it").shell(": ls -la", "").shell(", ls", "").shell(": ls", "");
        let went_on = (0..8).fold(garbled, |script, n| script.shell(&format!("cat {n}.txt"), "text"));
        assert_eq!(went_on.say("Listed.").analyse().diagnoses(), []);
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
