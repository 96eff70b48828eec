use trajlint_model::Severity;

use super::{Rule, Sighting};
use crate::context::Context;
use crate::taxonomy;
use trajlint_model::EventKind;

use crate::phrases::code;

pub static RULE: Rule = Rule {
    id: "lost-context",
    severity: Severity::Hint,
    mode: &taxonomy::LOST_CONTEXT,
    prior: 0.0,
    summary: "After its history was compacted, the agent ran into an error that it had already solved.",
    details: "A summary drops small lessons, such as which command works here, and the agent pays for them again.\n\nA \
              failing check does not count, since new edits can bring its error back.",
    check,
};

fn check(context: &Context, sightings: &mut Vec<Sighting>) {
    let compactions: Vec<_> = context
        .run
        .events
        .iter()
        .filter(|event| event.kind == EventKind::Compaction)
        .map(|it| it.steps_before)
        .collect();
    let mut known = rustc_hash::FxHashMap::default();
    for (id, call) in context.facts.calls().take_while(|_| !compactions.is_empty()) {
        let Some((command, failure)) = call
            .command
            .as_ref()
            .zip(call.failure())
            .filter(|(_, it)| !it.kind.is_in_the_code() && call.tests.is_none())
        else {
            continue;
        };
        let era = compactions.partition_point(|&before| before <= id.step.0);
        let Some((earlier, then)) = known.insert((command.stored(), failure.signature()), (id.step, era)) else {
            continue;
        };
        if then < era && failure.line.len() > 20 {
            let command = code(&context.call_text(id));
            sightings.push(Sighting {
                detail: format!("step {earlier} had met {} before the history was compacted", code(&failure.line)),
                instead: format!("Note in a file that {command} does not work here"),
                evidence: vec![context.saw(id, &failure.line)],
                causes: vec![earlier],
                ..RULE.sighting(id.step, format!("{command} failed again in a way that was known"))
            });
        }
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
