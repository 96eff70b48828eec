//! Inspect AI's logs, in which each sample is a run: one document, or a header and then its samples.

use rustc_hash::FxHashMap;
use trajlint_model::{CallId, EndingKind, Outcome, PromptKind, Run, StepId, Text, Usage, Verdict};

use super::Format;
use crate::builder::{RunBuilder, printed_or_failed};
use crate::chat::{self, Chat, content};
use crate::json::{Document, Node};
use crate::log::Log;
use crate::verdicts;

pub const FORMAT: Format = Format { id: "inspect-ai", recognises, read };

fn recognises(record: Node) -> bool {
    record.at("eval.task").exists() && record.any(&["samples", "plan"]).exists() || is_sample(record)
}

fn is_sample(record: Node) -> bool {
    record.has("epoch") && record.has("target") && record.get("messages").is_array()
}

fn read(log: &Log) -> Vec<Run> {
    let (mut runs, mut header) = (Vec::new(), None::<Document>);
    for document in log.records() {
        let record = document.root();
        let about = if record.has("eval") { record } else { header.as_ref().map_or(record, Document::root) };
        let samples = record.get("samples").items().chain(is_sample(record).then_some(record));
        runs.extend(samples.map(|sample| read_sample(sample, about)));
        if record.has("eval") {
            header = Some(document);
        }
    }
    runs
}

fn read_sample(sample: Node, header: Node) -> Run {
    let eval = header.get("eval");
    let mut builder = RunBuilder::default();
    builder.cover(sample.span());
    add_messages(&mut builder, sample.get("messages"));
    add_subagents(&mut builder, sample.get("events"));
    // A sample that fails while it is set up has no messages.
    let input = sample.get("input");
    verdicts::add_task(&mut builder.run, || {
        Some((input.items().last().map_or(input.text(), chat::words), input.span()))
    });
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
    run.usage = sample.get("model_usage").members().map(|(_, counts)| usage(counts)).sum();
    run.duration_ms = sample.get("total_time").number::<f64>().map(|seconds| (seconds * 1e3) as u64);
    run.verdict = verdict(sample, header);
    resolve_attachments(run, sample.get("attachments"));
    builder.finish()
}

/// Turns that came answered with the sample's input are worked examples or an earlier talk, so they are context.
fn add_messages(builder: &mut RunBuilder, messages: Node) {
    let all: Vec<_> = messages.items().collect();
    let is_example =
        |it: &Node| it.get("source").word() == "input" && matches!(it.get("role").word(), "assistant" | "tool");
    let is_asked = |last: &usize| all.get(last + 1).is_some_and(|next| next.get("role").word() == "user");
    let (examples, rest) = all.split_at(all.iter().rposition(is_example).filter(is_asked).map_or(0, |last| last + 1));
    let (system, given): (Vec<Node>, Vec<Node>) = examples.iter().partition(|it| it.get("role").word() == "system");
    given.into_iter().for_each(|turn| builder.prompt(PromptKind::Context, chat::words(turn), turn.span()));
    Chat::read(builder, &[&system, rest].concat());
}

/// An agent that runs as a tool shows only in the events. One that is handed the conversation adds to the messages.
fn add_subagents(builder: &mut RunBuilder, events: Node) {
    let mut calls: FxHashMap<_, _> =
        (0..builder.run.steps.len()).flat_map(|step| calls_of(&builder.run, StepId(step))).collect();
    let mut callers = FxHashMap::<&str, CallId>::default();
    for event in events.items() {
        let (record, caller) = (event.span(), callers.get(event.get("span_id").word()).copied());
        let reply = event.at("output.choices").item(0).get("message");
        match (event.get("event").word(), caller) {
            ("model", Some(caller)) if reply.exists() => {
                (builder.parent, builder.agent) = (Some(caller), Some(builder.run.call(caller).tool.as_str().into()));
                let step = builder.begin_step(record);
                content::add_reply(builder, step, reply, record);
                calls.extend(calls_of(&builder.run, step));
            }
            ("tool", _) => {
                let (id, agent) = (event.get("id").string().unwrap_or_default(), event.get("agent_span_id").word());
                if caller.is_some() {
                    let output = content::result_text(event.get("result"));
                    builder.answer(&id, printed_or_failed(output, event.at("error.message").text(), record));
                }
                if !agent.is_empty() && !event.get("function").word().starts_with("transfer_to_") {
                    callers.extend(calls.get(&*id).map(|&call| (agent, call)));
                }
            }
            _ => {}
        }
    }
}

fn calls_of(run: &Run, step: StepId) -> impl Iterator<Item = (String, CallId)> {
    run.step(step)
        .calls
        .iter()
        .enumerate()
        .map(move |(index, call)| (call.id.decode().into_owned(), CallId { step, index }))
}

/// `input_tokens` leaves out cached tokens, except with some providers in older logs; the total tells which.
fn usage(counts: Node) -> Usage {
    let (mut usage, count) = (content::usage(counts), |key| counts.get(key).count());
    let input_tokens = usage.input_tokens + usage.cached_tokens + count("input_tokens_cache_write");
    if input_tokens + usage.output_tokens <= count("total_tokens") {
        usage.input_tokens = input_tokens;
    }
    usage
}

/// The log's headline names the scorer that decides and, where that gives a dictionary, the key. By default it is the first.
fn verdict(sample: Node, header: Node) -> Verdict {
    let (scores, results) = (sample.get("scores"), header.at("results.scores"));
    let Some((_, first)) = scores.members().next() else { return Verdict::default() };
    let declared = header.at("results.headline").or(header.at("eval.headline_metric"));
    let is_declared = |result: &Node| {
        let agrees = |asked: &str, key: &str| {
            !declared.get(asked).is_set() || declared.get(asked).word() == result.get(key).word()
        };
        let metric = declared.get("metric");
        agrees("scorer", "scorer")
            && agrees("score", "name")
            && (!metric.is_set() || result.get("metrics").has(metric.word()))
    };
    // A log that is still being written has no results.
    let headline = results.items().find(is_declared).unwrap_or(results.item(0)).or(declared);
    let score = scores.get(headline.get("scorer").word());
    if !score.exists() && results.item(0).has("scorer") {
        return Verdict::default();
    }
    let (score, key) = (score.or(first), headline.any(&["name", "score"]).word());
    let value = score.get("value").get(key).or(score.get("value"));
    let verdict = match reward(value) {
        Some(reward) => verdicts::rewarded(reward, value.span()),
        None => verdicts::of_named_scores(value, reward).unwrap_or_default(),
    };
    let output = if verdict.outcome == Outcome::Failed { score.get("explanation").text() } else { Text::default() };
    Verdict { output, expected_answer: content::text(sample.get("target")), ..verdict }
}

/// The letters stand for correct, partial, incorrect and no answer.
fn reward(value: Node) -> Option<f64> {
    match &*value.raw().trim_matches('"').to_ascii_lowercase() {
        "c" | "true" | "yes" => Some(1.0),
        "p" => Some(0.5),
        "i" | "n" | "false" | "no" => Some(0.0),
        _ => verdicts::share(value),
    }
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
