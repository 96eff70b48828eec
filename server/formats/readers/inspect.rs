//! Inspect AI's JSON logs, in which each sample is a run.

use rustc_hash::FxHashMap;
use trajlint_model::{EndingKind, Outcome, Run, Text, Verdict};

use super::Format;
use crate::builder::RunBuilder;
use crate::chat::{Chat, content};
use crate::json::Node;
use crate::log::Log;
use crate::verdicts;

pub const FORMAT: Format = Format { id: "inspect-ai", recognises, read };

fn recognises(record: Node) -> bool {
    record.at("eval.task").exists() && record.get("samples").is_array()
}

fn read(log: &Log) -> Vec<Run> {
    let mut runs = Vec::new();
    for document in log.records() {
        let record = document.root();
        runs.extend(record.get("samples").items().map(|sample| read_sample(sample, record.get("eval"))));
    }
    runs
}

fn read_sample(sample: Node, eval: Node) -> Run {
    let mut builder = RunBuilder::default();
    builder.cover(sample.span());
    Chat::read(&mut builder, &sample.get("messages").items().collect::<Vec<_>>());
    let (error, limit) = (sample.at("error.message"), sample.at("limit.type"));
    match limit.word() {
        _ if error.is_set() => builder.fail(error.text(), error.span()),
        "" => builder.end(EndingKind::Finished, Text::default(), sample.get("output").or(sample).span()),
        "time" | "working" => builder.end(EndingKind::TimeLimit, limit.text(), limit.span()),
        "context" => builder.end(EndingKind::ContextLimit, limit.text(), limit.span()),
        "operator" => builder.end(EndingKind::Interrupted, limit.text(), limit.span()),
        _ => builder.end(EndingKind::BudgetLimit, limit.text(), limit.span()),
    }
    let (run, id) = (&mut builder.run, sample.get("id").owned().unwrap_or_default());
    run.id = Some(format!("{id}_epoch_{}", sample.get("epoch").raw()));
    run.task_id = eval.get("task").owned().map(|task| format!("{task}/{id}"));
    (run.producer, run.model) = (Some("Inspect AI".into()), eval.get("model").owned());
    run.usage = sample.get("model_usage").members().map(|(_, usage)| content::usage(usage)).sum();
    run.duration_ms = sample.get("total_time").number::<f64>().map(|seconds| (seconds * 1e3) as u64);
    run.verdict = verdict(sample);
    resolve_attachments(run, sample.get("attachments"));
    builder.finish()
}

/// The first scorer decides. Its letters stand for correct, partial, incorrect and no answer.
fn verdict(sample: Node) -> Verdict {
    let Some((_, score)) = sample.get("scores").members().next() else { return Verdict::default() };
    let value = score.get("value");
    let reward = match value.raw().trim_matches('"') {
        "C" | "true" => Some(1.0),
        "P" => Some(0.5),
        "I" | "N" | "false" => Some(0.0),
        _ => value.number().filter(|reward| (0.0..=1.0).contains(reward)),
    };
    let verdict = reward.map(|reward| verdicts::rewarded(reward, value.span())).unwrap_or_default();
    let output = if verdict.outcome == Outcome::Failed { score.get("explanation").text() } else { Text::default() };
    Verdict { output, expected_answer: content::text(sample.get("target")), ..verdict }
}

/// Long text is stored once, and stands elsewhere as `attachment://<hash>`.
fn resolve_attachments(run: &mut Run, attachments: Node) {
    let attachments: FxHashMap<_, _> = attachments.members().collect();
    let resolve = |text: &mut Text| {
        let stored = text.head(80).strip_prefix("attachment://").and_then(|hash| attachments.get(hash)).copied();
        stored.into_iter().for_each(|stored| *text = stored.text());
    };
    resolve(&mut run.system_prompt);
    run.prompts.iter_mut().for_each(|prompt| resolve(&mut prompt.text));
    for step in &mut run.steps {
        [&mut step.thought, &mut step.message].into_iter().for_each(resolve);
        for call in &mut step.calls {
            call.args
                .iter_mut()
                .map(|arg| &mut arg.value)
                .chain(call.result.as_mut().map(|it| &mut it.output))
                .for_each(resolve);
        }
    }
}
