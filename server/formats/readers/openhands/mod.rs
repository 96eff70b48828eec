//! OpenHands' events of both generations: in a list, one to a file, or inside an evaluation's `output.jsonl`.

mod skills;
mod v0;
mod v1;

use std::cell::LazyCell;
use std::path::Path;

use trajlint_model::{PromptKind, Run, Span, Text, Usage};
pub use v0::call_of;

use super::Format;
use crate::builder::RunBuilder;
use crate::chat::{content, harness};
use crate::json::{Document, Node};
use crate::log::Log;
use crate::verdicts;

pub const FORMAT: Format = Format { id: "openhands", recognises, read };

fn recognises(record: Node) -> bool {
    let is_event = |event: Node| v0::is_event(event) || v1::is_event(event);
    let is_flat = |event: Node| event.get("action").is_string() && record.has("instruction");
    events_in(record).take(4).any(is_event)
        || events_in(record.get("history")).take(4).any(|it| is_event(it) || is_flat(it))
}

/// The oldest files pair each action with its observation in a list of two.
fn events_in(node: Node) -> impl Iterator<Item = Node> {
    let with_items = |node| std::iter::once(node).chain(Node::items(node));
    with_items(node)
        .flat_map(move |item| with_items(item).take(if item.span() == node.span() { 1 } else { 3 }))
        .filter(|it| it.is_object())
}

/// The place of an event's file in its run, if `path` is one: `events/12.json` or `events/event-00012-<id>.json`.
pub fn event_number(path: &Path) -> Option<u64> {
    let stem = path.file_name()?.to_str()?.strip_suffix(".json")?;
    let number = stem.strip_prefix("event-").map_or(Some(stem), |rest| rest.split('-').next())?;
    number.parse().ok().filter(|_| path.parent().is_some_and(|folder| folder.ends_with("events")))
}

fn read(log: &Log) -> Vec<Run> {
    let own_path = log.folder().join(log.source().path().file_name().unwrap_or_default());
    if event_number(&own_path).is_some() {
        return vec![read_folder(log, &own_path)];
    }
    let (mut runs, mut reader, mut list) = (Vec::new(), Reader::default(), 0);
    let summary = LazyCell::new(|| verdicts::summary_of_evaluation(log));
    for document in log.records() {
        let record = document.root();
        if std::mem::replace(&mut list, document.list()) != list {
            runs.push(std::mem::take(&mut reader).builder.finish());
        }
        if record.has("history") {
            runs.push(read_evaluation(log, record, &summary));
        } else {
            reader.builder.cover(record.span());
            events_in(record).for_each(|event| reader.add(event));
        }
    }
    runs.push(reader.builder.finish());
    runs
}

/// Any of a run's event files opens the whole run.
fn read_folder(log: &Log, own_path: &Path) -> Run {
    let others = log.files.list(log.folder()).into_iter().filter(|path| path != own_path);
    let mut paths: Vec<_> =
        others.chain([own_path.to_owned()]).filter_map(|path| Some((event_number(&path)?, path))).collect();
    paths.sort();
    let mut reader = Reader::default();
    for (_, path) in paths {
        let documents: Vec<Document> = if path == own_path {
            log.records().collect()
        } else {
            log.open(&path).iter().flat_map(|it| log.records_of(it)).collect()
        };
        documents.iter().for_each(|document| reader.add(document.root()));
    }
    // A conversation that ran locally keeps its totals and its status beside its events.
    if let Some(state) = log.open_json(&log.folder().with_file_name("base_state.json")) {
        state.root().members().for_each(|(key, value)| reader.update_state(key, value));
    }
    reader.builder.run.id =
        log.folder().parent().and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned());
    reader.builder.finish()
}

/// `instance` holds the reference solution, so it is never read.
fn read_evaluation(log: &Log, record: Node, summary: &verdicts::Summary) -> Run {
    let mut reader = Reader::default();
    reader.builder.cover(record.span());
    events_in(record.get("history")).for_each(|event| reader.add(event));
    let (mut builder, error, result) = (reader.builder, record.get("error"), record.get("test_result"));
    if error.string().is_some() {
        builder.fail(error.text(), error.span());
    }
    let (run, task) = (&mut builder.run, record.get("instruction"));
    verdicts::add_task(run, || Some((task.text(), task.span())));
    run.task_id = record.get("instance_id").owned();
    run.id = run.task_id.clone();
    run.model = record.at("metadata.llm_config.model").or(record.at("metadata.llm.model")).owned().or(run.model.take());
    run.patch = Some(result.get("git_patch").or(record.get("git_patch"))).filter(|it| it.exists()).map(Node::text);
    run.usage = totals(record.get("metrics"));
    run.verdict = verdicts::of_evaluation(log, record, run.task_id.as_deref(), summary);
    builder.finish()
}

#[derive(Default)]
struct Reader {
    builder: RunBuilder,
    /// The id of the model's reply that the last step holds. Each of a reply's calls is an event of its own.
    reply: String,
    /// How many steps there were at each event that a later one may go back to.
    points: rustc_hash::FxHashMap<String, usize>,
}

impl Reader {
    fn add(&mut self, event: Node) {
        self.builder.time = event.get("timestamp").time();
        self.builder.run.producer.get_or_insert_with(|| "OpenHands".into());
        if event.has("kind") { self.add_v1(event) } else { self.add_v0(event) }
    }

    fn add_prompt(&mut self, text: Text, record: Span) {
        if harness::is_nudge(&text) {
            self.builder.prompt(PromptKind::Context, text, record);
        } else {
            self.builder.request(text, record);
        }
    }
}

fn totals(metrics: Node) -> Usage {
    let tokens = metrics.get("accumulated_token_usage");
    let cached_tokens = tokens.get("cache_read_tokens").number().unwrap_or(0);
    Usage { cached_tokens, cost_usd: metrics.get("accumulated_cost").number(), ..content::usage(tokens) }
}

/// An exit code of -1 stands for a command that has not ended, and then the note after its output says why.
fn command_result(output: Text, details: Node, record: Span) -> trajlint_model::CallResult {
    let metadata = details.get("metadata");
    let code = details.get("exit_code").or(metadata.get("exit_code")).number::<i32>();
    let note = if code == Some(-1) { metadata.get("suffix").text() } else { Text::default() };
    trajlint_model::CallResult {
        exit_code: code.filter(|&code| code != -1),
        ..crate::builder::printed(Text::lines([output, note]), record)
    }
}
