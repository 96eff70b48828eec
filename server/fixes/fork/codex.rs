//! A Codex rollout, cut short under a new id. Codex's own forks can only cut between the user's turns.

use std::sync::Arc;

use serde_json::json;
use trajlint_formats::json::{Document, Node, Records};
use trajlint_model::{FileId, Source};

use super::{Cut, ForkedLog, ORIGIN};
use crate::json::{self, object, string};

pub fn fork(cut: &Cut) -> Option<ForkedLog> {
    let header = records(cut, cut.trace.source(FileId::MAIN)).next()?;
    let header = header.root();
    let dropped = cut.dropped().span();
    let mut kept = history(cut, cut.trace.source(dropped.file), dropped.start, cut.trace.sources.len())?;
    // Events announce a reply before its record is written.
    while kept.pop_if(|it| announces_reply(it.root())).is_some() {}

    let (id, now) = (string(&cut.id), jiff::Timestamp::now());
    let message =
        json!({ "type": "message", "role": "user", "content": [{ "type": "input_text", "text": cut.directive }] });
    let mut records = Vec::new();
    if header.has("payload") {
        let ids = [("session_id", id.as_str()), ("thread_id", &id)];
        let inherited = ["history_base", "forked_from_id", "forked_from_ordinal_exclusive"].map(|key| (key, ""));
        let meta = json::with(header.get("payload"), &[&ids[..], &[("id", &id)], &inherited].concat());
        records.push(json::with(header, &[("payload", &meta), ("ordinal", "0")]));
        for record in kept.iter().map(Document::root) {
            let payload = record.get("payload");
            let payload = if payload.is_object() { json::with(payload, &ids) } else { payload.raw().to_owned() };
            records.push(json::with(record, &[("payload", &payload), ("ordinal", &records.len().to_string())]));
        }
        let time = string(&format!("{now:.3}"));
        for (kind, payload) in [("\"response_item\"", message), ("\"event_msg\"", announcement(cut, &kept))] {
            let ordinal = if header.has("ordinal") { records.len().to_string() } else { String::new() };
            let members = [
                ("timestamp", &*time),
                ("ordinal", &ordinal),
                ("type", kind),
                ("payload", &payload.to_string()),
                (ORIGIN, &cut.origin()),
            ];
            records.push(object(members));
        }
    } else {
        records.push(json::with(header, &[("id", &id)]));
        records.extend(kept.iter().map(|it| it.root().raw().to_owned()).chain([message.to_string()]));
    }
    let path = cut.original().with_file_name(format!("rollout-{}-{}.jsonl", now.strftime("%Y-%m-%dT%H-%M-%S"), cut.id));
    let is_in_store = std::path::absolute(&path)
        .as_deref()
        .unwrap_or(&path)
        .ancestors()
        .nth(4)
        .is_some_and(|folder| folder.ends_with("sessions"));
    let opening = if is_in_store { "Resume" } else { "Copy it into ~/.codex/sessions, then resume" };
    let note = format!("{opening} it with: codex resume {} Continue", cut.id);
    let mut fork = cut.log("codex", path, json::lines(records), note);
    if is_in_store {
        fork.resume = ["codex", "resume", &cut.id, "Continue"].map(String::from).into();
    }
    Some(fork)
}

/// The records before `end`, without the header, and before them those of the rollout that this one continues.
fn history(cut: &Cut, source: &Arc<Source>, end: usize, most_files: usize) -> Option<Vec<Document>> {
    let mut records = records(cut, source).take_while(|it| it.root().span().start < end);
    let header = records.next()?;
    let base = header.root().at("payload.history_base");
    let mut earlier = Vec::new();
    if base.is_set() {
        let is_parent = |it: &&Arc<Source>| {
            it.path().file_name().is_some_and(|name| name.to_string_lossy().contains(base.get("thread_id").word()))
        };
        let parent = cut.trace.sources.iter().find(is_parent)?;
        earlier = history(cut, parent, base.get("end_byte_offset").number()?, most_files.checked_sub(1)?)?;
    }
    // The fork stands alone, so the copied headers of ancestors go.
    earlier.extend(records.filter(|it| it.root().get("type").word() != "session_meta"));
    Some(earlier)
}

/// Rollouts that were saved one after another are a run each.
fn records(cut: &Cut, source: &Arc<Source>) -> impl Iterator<Item = Document> + use<> {
    let start = if source.id() == FileId::MAIN { cut.run.span.start } else { 0 };
    Records::new(source).skip_while(move |it| it.root().span().start < start)
}

fn announces_reply(record: Node) -> bool {
    let kind = record.at("payload.item.type").or(record.at("payload.type")).word();
    record.get("type").word() == "event_msg"
        && ["Reasoning", "AgentMessage", "agent_reasoning", "agent_reasoning_raw_content", "agent_message"]
            .contains(&kind)
}

/// The event by which Codex tells the user's words from injected context, in the form that this rollout uses.
fn announcement(cut: &Cut, kept: &[Document]) -> serde_json::Value {
    let payloads = || kept.iter().map(|it| it.root().get("payload"));
    if !payloads().any(|payload| payload.at("item.type").word() == "UserMessage") {
        return json!({ "type": "user_message", "message": cut.directive });
    }
    json!({
        "type": "item_completed",
        "thread_id": cut.id,
        "turn_id": payloads().rev().find_map(|payload| payload.get("turn_id").owned()),
        "item": { "type": "UserMessage", "id": cut.id, "content": [{ "type": "text", "text": cut.directive, "text_elements": [] }] },
    })
}
