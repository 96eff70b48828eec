use rustc_hash::FxHashMap;
use trajlint_model::{EventKind, Severity, StepId};

use super::{Finding, Rule, Subject, Wording};
use crate::context::Context;
use crate::phrases::code;
use crate::taxonomy;

pub static RULE: Rule = Rule {
    id: "lost-context",
    severity: Severity::Hint,
    mode: &taxonomy::LOST_CONTEXT,
    prior: 0.0,
    preview: true,
    summary: "After its history was compacted, the agent ran into an error that it had already solved.",
    details: "A summary drops small lessons, such as which command works here, and the agent pays for them again.\n\nA \
              failing check does not count, since new edits can bring its error back.",
    check,
};

struct LostContext {
    command: String,
    error: String,
    first_met: StepId,
}

impl Wording for LostContext {
    fn headline(&self) -> String {
        format!("{} failed again in a way that was known", code(&self.command))
    }

    fn detail(&self) -> Option<String> {
        Some(format!("step {} had met {} before the history was compacted", self.first_met, code(&self.error)))
    }

    fn advice(&self) -> String {
        format!("Note in a file that {} does not work here", code(&self.command))
    }
}

fn check(context: &Context, findings: &mut Vec<Finding>) {
    let compactions = context.run.events.iter().filter(|event| event.kind == EventKind::Compaction);
    let compactions: Vec<_> = compactions.map(|event| event.steps_before).collect();
    if compactions.is_empty() {
        return;
    }
    let compactions_before = |step: StepId| compactions.partition_point(|&before| before <= step.0);
    let mut known = FxHashMap::default();
    for (id, call) in context.facts.calls() {
        let (Some(command), Some(failure)) = (&call.command, call.failure()) else { continue };
        if failure.kind.is_in_the_code() || call.tests.is_some() {
            continue;
        }
        let Some(first_met) = known.insert((command.stored(), failure.signature()), id.step) else { continue };
        if compactions_before(first_met) == compactions_before(id.step) || failure.line.len() <= 20 {
            continue;
        }
        let command = context.call_text(id);
        let seen = LostContext { command: command.clone(), error: failure.line.clone(), first_met };
        findings.push(
            Finding::new(&RULE, id.step, seen)
                .about(Subject::Command(command))
                .with_evidence(context.saw(id, &failure.line))
                .caused_by(first_met),
        );
    }
}

#[cfg(test)]
mod tests {
    use trajlint_model::{Event, EventKind};

    use crate::testing::Script;

    #[test]
    fn fires_only_across_a_compaction() {
        let fails = |script: Script| script.failing("python a.py", "bash: python: command not found");
        let mut script = fails(fails(Script::new("Run it")));
        script.clone().silent("lost-context");
        script.0.events.push(Event {
            kind: EventKind::Compaction,
            text: "".into(),
            record: Default::default(),
            steps_before: 1,
        });
        script.fires("lost-context", 2);
    }
}
