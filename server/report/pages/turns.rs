//! The transcript, a turn at a time.

use std::collections::HashMap;
use std::sync::Arc;

use trajlint_analysis::secrets::Redactor;
use trajlint_analysis::{Analysis, Settings};
use trajlint_model::{LinkRole, PromptKind, Severity, StepId, Trace, one_line};

use super::Log;
use super::plain::severity_tone;
use crate::document::{Tone, Turn};
use crate::transcript;

const TITLE_WIDTH: usize = 110;

pub fn turns(log: &Log, is_redacted: bool) -> Vec<Turn> {
    // A secret has to go before its text is wrapped or cut, since half of one is no longer recognised.
    let clean = is_redacted.then(|| {
        let run = log.analysis.run();
        let runs = vec![Arc::new(Redactor::of(run).run(run))];
        Analysis::new(&Trace { runs, damage: Vec::new(), ..log.trace.clone() }, 0, &Settings::default())
    });
    let (shown, mut roles) = (clean.as_ref().unwrap_or(log.analysis), roles(log.analysis));
    let (mut of_prompts, mut of_steps) = (transcript::Turns::new(shown), transcript::Turns::new(shown));
    let prompts = shown.run().prompts.iter().filter(|prompt| prompt.kind != PromptKind::Context).map(|prompt| {
        let title = match prompt.kind {
            PromptKind::Guard => format!("Guard: {}", crate::guard::aftermath(shown, prompt)),
            _ => format!("User: {}", one_line(&prompt.text.head(1024), TITLE_WIDTH)),
        };
        (prompt.steps_before, Turn { title, markdown: of_prompts.prompt(prompt), ..Turn::default() })
    });
    let steps = shown.run().numbered_steps().map(|(id, step)| {
        let (role, tone) = roles.remove(&id).unwrap_or_default();
        let title =
            format!("{}{}", if step.parent.is_some() { "↳ " } else { "" }, shown.summary(id).label(TITLE_WIDTH));
        (id.0, Turn { step: Some(id.number()), title, role: role.to_owned(), tone, markdown: of_steps.step(id) })
    });
    let mut turns: Vec<_> = prompts.chain(steps).collect();
    turns.sort_by_key(|(place, _)| *place);
    turns.into_iter().map(|(_, turn)| turn).collect()
}

fn roles(analysis: &Analysis) -> HashMap<StepId, (&'static str, Tone)> {
    let findings = analysis.findings().iter().filter(|finding| finding.severity > Severity::Hint);
    let findings =
        findings.filter_map(|finding| Some((finding.step?, (finding.rule.id, severity_tone(finding.severity)))));
    let links = analysis.diagnoses().iter().flat_map(|diagnosis| &diagnosis.chain);
    let symptoms = links
        .filter(|link| link.role == LinkRole::Symptom)
        .filter_map(|link| Some((link.step?, ("symptom", Tone::Bad))));
    let causes = analysis.diagnoses().iter().filter_map(|it| Some((it.decisive()?, (it.label(), Tone::Bad))));
    // The later entry for a step wins.
    findings.chain(symptoms).chain(causes).collect()
}
