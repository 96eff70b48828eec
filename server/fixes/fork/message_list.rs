//! The formats whose run is one list: ATIF, mini-SWE-agent and plain messages.

use serde_json::json;
use trajlint_formats::json::{Document, Node, Records};
use trajlint_model::{DamageKind, FileId, Span};

use super::{Cut, ForkedLog, ORIGIN, atif};
use crate::json::{self, object, string};

/// What is known before a run starts. All else around the list may hold its outcome or the right answer.
const SET_UP: &[&str] = &[
    "schema_version",
    "agent",
    "trajectory_format",
    "question",
    "task",
    "instruction",
    "query",
    "problem_statement",
    "system",
    "system_prompt",
    "instructions",
    "tools",
    "tool_choice",
    "model",
    "max_tokens",
    "temperature",
    "instance_id",
    "task_id",
    "question_ID",
    "oid",
];

const NO_RESUME: &str = "Send its messages to the model to go on, or set up your agent's command for `trajlint rerun`.";

pub fn fork(cut: &Cut) -> Option<ForkedLog> {
    let format = ["atif", "mini-swe-agent", "messages"].into_iter().find(|format| *format == cut.trace.format)?;
    let dropped = cut.dropped().span();
    let lacks_a_part = cut.trace.damage.iter().any(|it| it.kind == DamageKind::MissingFile && it.span < dropped);
    if dropped.file != FileId::MAIN || lacks_a_part {
        return None;
    }
    let documents: Vec<_> = Records::new(cut.trace.source(FileId::MAIN))
        .skip_while(|it| it.root().span().end <= cut.run.span.start)
        .take_while(|it| it.root().span().start <= dropped.start)
        .collect();
    let (last, earlier) = documents.split_last()?;
    let (text, extension) = if last.root().span() == dropped {
        let kept = earlier.iter().filter(|it| it.list() == last.list()).map(Document::root);
        let messages = with_directive(cut, kept, last.root());
        if last.list() == 0 { (json::lines(messages), "jsonl") } else { (array(&messages) + "\n", "json") }
    } else {
        (wrapped(cut, last.root(), dropped)? + "\n", if format == "mini-swe-agent" { "traj.json" } else { "json" })
    };
    let path = cut.path_beside(extension);
    let note = if format == "atif" { atif::note(&path) } else { NO_RESUME.to_owned() };
    Some(cut.log(format, path, text, note))
}

/// The run as an object that holds its list.
fn wrapped(cut: &Cut, root: Node, dropped: Span) -> Option<String> {
    let holds = |node: &Node| node.span().start <= dropped.start && dropped.end <= node.span().end;
    let inward =
        std::iter::successors(Some(root), |node| node.items().chain(node.members().map(|(_, it)| it)).find(holds));
    let path: Vec<_> = inward.collect();
    let [.., holder, list, item] = path[..] else { return None };
    let (key, _) = holder.members().find(|(_, value)| value.span() == list.span() && list.is_array())?;
    let list = array(&with_directive(cut, list.items().take_while(|it| it.span().start < dropped.start), item));

    let (id, origin) = (string(&cut.id), cut.origin());
    let (extra, info) = (object([(ORIGIN, &*origin)]), holder.get("info"));
    let info = object(["config", "mini_version"].map(|key| (key, info.get(key).raw())));
    let own = match cut.trace.format.as_str() {
        "atif" => [
            ("session_id", &*id),
            ("subagent_trajectories", holder.get("subagent_trajectories").raw()),
            ("extra", &extra),
        ],
        "mini-swe-agent" => [("id", &*id), ("info", &info), (ORIGIN, &origin)],
        _ => [("id", &*id), ("info", ""), (ORIGIN, &origin)],
    };
    let set_up = holder.members().filter(|(key, _)| SET_UP.contains(key)).map(|(key, value)| (key, value.raw()));
    Some(object(set_up.chain(own).chain([(key, &*list)])))
}

/// The directive takes the form of the message that it replaces.
fn with_directive<'a>(cut: &Cut, kept: impl Iterator<Item = Node<'a>>, dropped: Node) -> Vec<String> {
    let mut messages: Vec<_> = kept.map(|message| message.raw().to_owned()).collect();
    let directive = if cut.trace.format == "atif" {
        json!({ "step_id": messages.len() + 1, "source": "user", "message": cut.directive })
    } else if dropped.has("from") {
        json!({ "from": "human", "value": cut.directive })
    } else if dropped.get("type").word() == "ai" {
        json!({ "type": "human", "content": cut.directive })
    } else {
        json!({ "role": "user", "content": cut.directive })
    };
    messages.push(directive.to_string());
    messages
}

fn array(items: &[String]) -> String {
    format!("[\n{}\n]", items.join(",\n"))
}
