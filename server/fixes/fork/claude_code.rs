//! A Claude Code session, cut short under a new id.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde_json::json;
use trajlint_formats::json::{Document, Records};
use trajlint_model::FileId;

use super::{Cut, ForkedLog, ORIGIN, absolute, quoted};
use crate::json::{self, object, string};
use crate::repair;

pub fn from_session(cut: &Cut) -> Option<ForkedLog> {
    let (source, dropped) = (cut.trace.source(FileId::MAIN), cut.dropped().span());
    let record = Document::parse(source, dropped.range()).filter(|_| dropped.file == FileId::MAIN)?;
    let id = string(&cut.id);
    // Records without a uuid are bookkeeping, some of which names the original's last record as the one to resume from.
    // A result can be written before its call.
    let end = cut.dropped().result_records().fold(dropped, Ord::min).start;
    let kept = Records::new(source).take_while(|it| it.root().span().start < end).filter(|it| it.root().has("uuid"));
    let records = kept.map(|it| json::with(it.root(), &[("sessionId", &id)])).collect();
    let mut fork = finish(cut, records, record.root().get("parentUuid").raw(), record.root().get("timestamp").raw());
    fork.companions = companions(cut);
    Some(fork)
}

/// Claude Code cannot resume the stream that it prints, so the fork is a session made of the same messages.
pub fn from_stream(cut: &Cut) -> ForkedLog {
    let (mut records, now) = (Vec::new(), now());
    // The latest record of the main agent and of each subagent, by the call that started it.
    let mut latest = HashMap::new();
    let mut add = |thread: &str, members: &[(&str, &str)]| {
        let uuid = string(&uuid::Uuid::new_v4().to_string());
        let parent = latest.insert(thread.to_owned(), uuid.clone()).unwrap_or("null".to_owned());
        records.push(record(cut, &parent, &uuid, !thread.is_empty(), members));
    };
    // The API wants the user to speak first, but a stream does not hold the prompt.
    let task = cut.run.task().filter(|task| task.steps_before == 0);
    if task.is_none_or(|task| task.record.file != FileId::MAIN) {
        let message = user_message(&task.map_or("The request was not recorded.".into(), |task| task.text.decode()));
        add(
            "",
            &[
                ("type", "\"user\""),
                ("message", &message),
                ("isMeta", &task.is_none().to_string()),
                ("timestamp", &now),
            ],
        );
    }
    let stream =
        Records::new(cut.trace.source(FileId::MAIN)).skip_while(|it| it.root().span().start < cut.run.span.start);
    for document in stream.take_while(|it| it.root().span().start < cut.dropped().span().start) {
        let event = document.root();
        if matches!(event.get("type").word(), "user" | "assistant") {
            let [kind, message, thread, is_meta] =
                ["type", "message", "parent_tool_use_id", "isSynthetic"].map(|key| event.get(key));
            let members = [("type", kind), ("message", message), ("parent_tool_use_id", thread), ("isMeta", is_meta)];
            let members: Vec<_> =
                members.iter().map(|(key, value)| (*key, value.raw())).chain([("timestamp", &*now)]).collect();
            add(thread.word(), &members);
        }
    }
    let mut fork = finish(cut, records, latest.get("").map_or("", String::as_str), "");
    if task.is_none() {
        fork.note += "\nThe stream does not hold the request, so repeat it when you resume.";
    }
    fork
}

fn finish(cut: &Cut, mut records: Vec<String>, parent: &str, time: &str) -> ForkedLog {
    let (parent, time) = (if parent.is_empty() { "null" } else { parent }, if time.is_empty() { &now() } else { time });
    let members =
        [("type", "\"user\""), ("message", &user_message(cut.directive)), ("timestamp", time), (ORIGIN, &cut.origin())];
    records.push(record(cut, parent, &string(&uuid::Uuid::new_v4().to_string()), false, &members));
    // Claude Code appends to the file that is named after the session.
    let path = cut.original().with_file_name(format!("{}.jsonl", cut.id));
    let note = format!("Resume it with: claude --resume {} Continue", quoted(&path));
    let resume = ["claude", "--resume", &absolute(&path), "Continue"].map(String::from).into();
    ForkedLog { resume, ..cut.log("claude-code", path, repair::mended(json::lines(records)), note) }
}

fn record(cut: &Cut, parent: &str, uuid: &str, is_subagents: bool, members: &[(&str, &str)]) -> String {
    let (cwd, id) = (cut.run.cwd.as_deref().map(string).unwrap_or_default(), string(&cut.id));
    let is_sidechain = is_subagents.to_string();
    let links =
        [("parentUuid", parent), ("isSidechain", &is_sidechain), ("cwd", &cwd), ("sessionId", &id), ("uuid", uuid)];
    object(links.into_iter().chain(members.iter().copied()))
}

fn user_message(text: &str) -> String {
    json!({ "role": "user", "content": text }).to_string()
}

fn now() -> String {
    string(&format!("{:.3}", jiff::Timestamp::now()))
}

/// The files of the kept steps that lie in the folder named after the session, moved to one named after the fork.
fn companions(cut: &Cut) -> Vec<(PathBuf, String)> {
    let steps = cut.run.steps[..cut.step.0].iter();
    let outputs = steps.clone().flat_map(|step| &step.calls).filter_map(|call| call.result.as_ref()?.output.span());
    let files: BTreeSet<_> = steps.map(|step| step.span()).chain(outputs).map(|span| span.file).collect();
    let moved = files.into_iter().filter_map(|file| {
        let source = cut.trace.source(file);
        let mut folders = source.path().ancestors().skip(1).take(2);
        let folder =
            folders.find(|folder| folder.file_name() == cut.original().file_stem()).filter(|_| file != FileId::MAIN)?;
        Some((Path::new(&cut.id).join(source.path().strip_prefix(folder).ok()?), source.text().to_owned()))
    });
    moved.collect()
}
