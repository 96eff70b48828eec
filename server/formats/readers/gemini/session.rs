//! A saved session, which is a log of changes to a list of messages.

use std::path::Path;

use rustc_hash::FxHashMap;
use trajlint_model::{Call, CallId, EndingKind, EventKind, PromptKind, Run, Text, Usage};

use super::output;
use crate::NESTING_LIMIT;
use crate::builder::RunBuilder;
use crate::chat::content;
use crate::json::{Document, Node};
use crate::log::Log;

pub fn is_header(record: Node) -> bool {
    record.has("sessionId") && record.has("projectHash")
}

pub fn read(log: &Log) -> Vec<Run> {
    let documents: Vec<_> = log.records().collect();
    let is_same = |_: &Document, next: &Document| !is_header(next.root());
    documents.chunk_by(is_same).map(|session| read_session(log, session, 0)).collect()
}

/// A reply that the program put in the model's mouth.
fn is_made_up(entry: Node) -> bool {
    entry.get("type").word() == "gemini"
        && entry.get("content").is_array()
        && !entry.any(&["model", "tokens", "toolCalls"]).exists()
}

/// A compacted history opens with the summary in the user's role, and this answer.
fn acknowledges_summary(entry: Node) -> bool {
    is_made_up(entry) && entry.get("content").item(0).get("text").word().starts_with("Got it. Thanks for the")
}

/// A message is written again under the same id each time it grows, and under a new one if a compaction keeps it.
fn latest_versions(documents: &[Document]) -> Vec<Node<'_>> {
    let (mut entries, mut places, mut is_copy) = (Vec::new(), FxHashMap::default(), false);
    for record in documents.iter().map(Document::root) {
        let listed = record.get("$set").or(record).get("messages");
        for entry in listed.items().chain([record]).filter(|it| it.has("type") || it.has("$rewindTo")) {
            let id = entry.get("id").word();
            match places.get(id).filter(|_| !id.is_empty()) {
                Some(&Some(place)) => entries[place] = entry,
                Some(None) => {}
                None => {
                    is_copy &= !entry.has("model");
                    places.insert(id, (!is_copy).then_some(entries.len()));
                    entries.extend((!is_copy).then_some(entry));
                    is_copy |= acknowledges_summary(entry);
                }
            }
        }
        is_copy &= !listed.exists() && !record.has("$patch");
    }
    entries
}

fn read_session(log: &Log, documents: &[Document], depth: usize) -> Run {
    let mut builder = RunBuilder::default();
    documents.iter().for_each(|document| builder.cover(document.root().span()));
    builder.run.id = documents.first().and_then(|header| header.root().get("sessionId").owned());
    builder.run.producer = Some("Gemini CLI".into());
    let mut entries = latest_versions(documents).into_iter().peekable();
    while let Some(entry) = entries.next() {
        let (record, words) = (entry.span(), content::text(entry.get("content")));
        builder.time = entry.get("timestamp").time();
        match entry.get("type").word() {
            "user" if entries.peek().is_some_and(|next| acknowledges_summary(*next)) => {
                builder.event(EventKind::Compaction, words, record);
            }
            "user" => add_prompt(&mut builder, entry, words),
            "gemini" if !is_made_up(entry) => add_step(log, &mut builder, entry, depth),
            "error" if words.head(10) == "[API Error" => builder.stop_on_api_error(words, record),
            "error" => builder.event(EventKind::ApiError, words, record),
            "info" if matches!(&*words.head(32), "Request cancelled." | "User cancelled the request.") => {
                builder.prompt(PromptKind::Interruption, words.clone(), record);
                builder.end(EndingKind::Interrupted, words, record);
            }
            "" => builder.event(EventKind::Rewind, Text::default(), record),
            _ => {}
        }
    }
    builder.finish()
}

fn add_prompt(builder: &mut RunBuilder, message: Node, words: Text) {
    const INJECTED: &[&str] =
        &["<session_context>", "<hook_context>", "System: Please continue", "System: Potential loop", "[System: "];
    let opening = words.head(1024).into_owned();
    let carries_results = message.get("content").items().any(|part| part.has("functionResponse"));
    if carries_results || opening == "Please continue." || INJECTED.iter().any(|mark| opening.starts_with(mark)) {
        let folders = opening.split_once("Workspace Directories:**\n").and_then(|(_, list)| list.split_once('\n'));
        let cwd = folders.map(|(first, _)| first.trim_start_matches([' ', '-']).to_owned());
        builder.run.cwd = builder.run.cwd.take().or(cwd);
        builder.prompt(PromptKind::Context, words, message.span());
    } else {
        builder.request(words, message.span());
    }
}

fn add_step(log: &Log, builder: &mut RunBuilder, message: Node, depth: usize) {
    let (record, id) = (message.span(), builder.begin_step(message.span()));
    let count = |key| message.get("tokens").get(key).count();
    let thoughts =
        message.get("thoughts").items().flat_map(|it| ["subject", "description"].map(|key| it.get(key).text()));
    let step = builder.step(id);
    (step.thought, step.message) = (Text::lines(thoughts), content::text(message.get("content")));
    let output_tokens = count("output") + count("thoughts");
    step.usage = Usage { input_tokens: count("input"), cached_tokens: count("cached"), output_tokens, cost_usd: None };
    builder.run.model = builder.run.model.take().or_else(|| message.get("model").owned());
    builder.run.ending = Default::default();
    for node in message.get("toolCalls").items() {
        // Once the history has been saved again, each call holds the results of its whole turn.
        let results = node.get("result");
        let own = results.items().find(|part| part.at("functionResponse.id").word() == node.get("id").word());
        let response = own.unwrap_or(results.item(0)).at("functionResponse.response");
        let result = matches!(node.get("status").word(), "success" | "error" | "cancelled")
            .then(|| output::result(node, response.get("output"), response.get("error"), results.or(node).span()));
        let call = builder.add_call(id, Call { result, ..content::call(node, record) });
        if depth < NESTING_LIMIT {
            add_subagent(log, builder, call, node, depth);
        }
    }
}

fn add_subagent(log: &Log, builder: &mut RunBuilder, call: CallId, node: Node, depth: usize) -> Option<()> {
    let (agent, session) = node.get("agentId").string().zip(builder.run.id.as_deref())?;
    let open = |ending| log.open_named(Path::new(session).join(format!("{agent}.{ending}")));
    let source = open("jsonl").or_else(|| open("json"))?;
    let subagent = read_session(log, &log.records_of(&source).collect::<Vec<_>>(), depth + 1);
    builder.adopt(call, node.at("args.agent_name").or(node.get("name")).string()?.into(), subagent);
    Some(())
}
