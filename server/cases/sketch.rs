//! Enough of a failure to recognise it, and to compare it with others, once its log is gone.

use serde::{Deserialize, Serialize};
use trajlint_analysis::Analysis;
use trajlint_analysis::secrets::Redactor;
use trajlint_model::{Call, Diagnosis, LinkRole, Severity, Text, one_line};

use crate::scrub::LONGEST_TEXT;

const MOST_ITEMS: usize = 16;

/// It holds no task id, model or log name, so likeness cannot rest on those.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sketch {
    /// The start of the request. Where a log lacks it, the agent's first words, which tend to restate it.
    pub task: String,
    /// What the decisive step thought and said.
    pub thought: String,
    /// What it called.
    pub action: String,
    /// What came back.
    pub result: String,
    /// Where the failure showed.
    pub symptoms: Vec<String>,
    /// The ids of the rules that warned.
    pub rules: Vec<String>,
}

impl Sketch {
    pub fn new(analysis: &Analysis, diagnosis: &Diagnosis, redactor: &Redactor) -> Self {
        let run = analysis.run();
        let redacted = |text: &Text| Text::from(&*redactor.redact(&text.decode()));
        let episode = diagnosis.episode.and_then(|index| analysis.facts().episodes.get(index));
        let request = episode.and_then(|episode| Some(&run.prompts[episode.request?])).or(run.task());
        let symptoms = diagnosis.chain.iter().filter(|link| link.role == LinkRole::Symptom);
        let warnings = analysis.findings().iter().filter(|finding| {
            let is_inside = episode.zip(finding.step).is_none_or(|(episode, step)| episode.steps.contains(&step.0));
            finding.severity > Severity::Hint && is_inside
        });
        let mut sketch = Self {
            task: match request {
                Some(request) => excerpt([&redacted(&request.text)], LONGEST_TEXT),
                None => {
                    let words = run.steps.iter().take(2).flat_map(|step| [&step.thought, &step.message]);
                    excerpt(&words.map(redacted).collect::<Vec<_>>(), LONGEST_TEXT)
                }
            },
            symptoms: symptoms.map(|link| link.text.clone()).collect(),
            rules: warnings.map(|finding| finding.rule.id.to_owned()).collect(),
            ..Self::default()
        };
        sketch.rules.sort();
        sketch.rules.dedup();
        if let Some(id) = diagnosis.decisive() {
            let step = redactor.step(run.step(id));
            let calls = || step.calls.iter().zip(analysis.facts().step(id).calls.iter());
            // An edit tool answers every success in the same words.
            let answered =
                calls().filter(|(_, facts)| facts.command.is_some() || !facts.edits().any(|edit| edit.applied));
            let results = answered.filter_map(|(call, _)| Some(&call.result.as_ref()?.output));
            let actions: Vec<_> =
                calls().map(|(call, facts)| facts.command.as_ref().map_or_else(|| spelled(call), redacted)).collect();
            sketch.thought = excerpt([&step.message, &step.thought], 800);
            sketch.action = excerpt(&actions, 800);
            sketch.result = excerpt(results.chain(step.reply.as_ref().map(|reply| &reply.text)), 400);
        }
        sketch
    }

    /// What the step did and what came of it. In a chat, all that a step does is speak.
    pub(crate) fn happenings(&self) -> impl Iterator<Item = &String> {
        [if self.action.is_empty() { &self.thought } else { &self.action }, &self.result]
            .into_iter()
            .chain(&self.symptoms)
    }

    /// Also drops the excess of its lists.
    pub(crate) fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let Self { task, thought, action, result, symptoms, rules } = self;
        symptoms.drain(..symptoms.len().saturating_sub(MOST_ITEMS));
        rules.truncate(MOST_ITEMS);
        [task, thought, action, result].into_iter().chain(symptoms).chain(rules)
    }
}

/// The tool and the values of its arguments.
fn spelled(call: &Call) -> Text {
    let values = call.args.iter().map(|arg| &arg.value).chain(call.args.is_empty().then_some(&call.input));
    Text::lines(std::iter::once(call.tool.as_str().into()).chain(values.cloned()))
}

fn excerpt<'a>(texts: impl IntoIterator<Item = &'a Text>, limit: usize) -> String {
    one_line(&Text::lines(texts.into_iter().take(MOST_ITEMS).cloned()).decode(), limit)
}
