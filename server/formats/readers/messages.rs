//! Plain OpenAI or Anthropic messages and multi-agent chats: a message to a record, or a whole run.

use trajlint_model::{PromptKind, Run};

use super::{Format, auto_code_rover, mini_swe_agent, tau_bench};
use crate::builder::RunBuilder;
use crate::chat::speakers::{Role, role};
use crate::chat::{Chat, content, shapes};
use crate::json::{Document, Node};
use crate::log::Log;
use crate::{notes, verdicts};

pub const FORMAT: Format = Format { id: "messages", recognises, read };

const MESSAGE_LISTS: &[&str] = &[
    "messages",
    "traj",
    "trajectory",
    "history",
    "conversations",
    "conversation",
    "chat_history",
    "contents",
    "input",
];
const RUN_LISTS: &[&str] = &["simulations", "runs", "trajectories"];

fn recognises(record: Node) -> bool {
    let mut runs = std::iter::once(record).chain(record.any(RUN_LISTS).items());
    is_message(record) || runs.any(|run| message_list(run).is_some())
}

/// Staff lists and web pages have roles too, so only a model's or a user's words count.
fn is_message(node: Node) -> bool {
    let node = shapes::unwrapped(node);
    let has_parts = node.get("parts").item(0).is_object();
    let speaks = matches!(role(node), Role::User | Role::Model)
        && (node.has("content")
            || node.has("role") && (node.has("text") || has_parts || node.at("message.content").is_array())
            || node.has("from") && node.has("value"));
    speaks || node.get("type").word() == "function_call" && node.has("call_id")
}

fn message_list(run: Node) -> Option<Node> {
    let is_turn = |node: Node| is_message(node) || role(node) == Role::Named && node.get("content").is_string();
    let lists = MESSAGE_LISTS.iter().flat_map(|key| [run.get(key), run.get("request").get(key)]);
    std::iter::once(run).chain(lists).find(|list| {
        list.items().any(is_turn) || list.is_array() && (run.has(notes::KEY) || tau_bench::crash(run).is_set())
    })
}

fn read(log: &Log) -> Vec<Run> {
    let (mut runs, mut loose) = (Vec::new(), Vec::new());
    for document in log.records() {
        let record = document.root();
        let held = std::iter::once(record).chain(record.any(RUN_LISTS).items());
        let before = runs.len();
        runs.extend(held.filter_map(|run| Some(read_run(run, message_list(run)?, record))));
        if runs.len() == before {
            loose.push(document);
        }
    }
    let lists = loose.chunk_by(|a, b| a.list() == b.list());
    for messages in lists.filter(|list| list.iter().any(|document| is_message(document.root()))) {
        let mut builder = RunBuilder::default();
        read_messages(&mut builder, &messages.iter().map(Document::root).collect::<Vec<_>>());
        runs.push(builder.finish());
    }
    runs.sort_by_key(|run| run.span.start);
    runs
}

/// `record` is the run, or holds it among others.
fn read_run(run: Node, list: Node, record: Node) -> Run {
    let mut builder = RunBuilder::default();
    builder.cover(run.span());
    let reply = run.at("response.choices").item(0).get("message");
    let output = run.at("response.output").or(run.get("output")).items().filter(|item| item.has("type"));
    let messages: Vec<_> = list.items().chain(reply.is_object().then_some(reply)).chain(output).collect();
    let opening = messages.iter().copied().map(shapes::unwrapped).find(|message| role(*message) != Role::System);
    let task = run.any(&["question", "task", "instruction", "query", "problem_statement"]);
    if task.is_string() && opening.is_none_or(|message| role(message) != Role::User || message.has("name")) {
        builder.prompt(PromptKind::Request, task.text(), task.span());
    }
    let system = run.any(&["system", "instructions"]);
    builder.run.system_prompt = content::text(system);
    let note = run.get(notes::KEY);
    if note.exists() {
        let mut chat = Chat::plain(&mut builder);
        messages.iter().for_each(|message| chat.add(*message));
    } else {
        read_messages(&mut builder, &messages);
    }
    let facts = &mut builder.run;
    facts.id = run.any(&["id", "run_id", "session_id", "trace_id"]).owned();
    facts.task_id = run.any(&["instance_id", "task_id", "question_ID", "oid"]).owned();
    facts.model = run.get("model").or(run.at("response.model")).owned().or(facts.model.take());
    facts.tools = content::tools(run.get("tools").or(run.at("request.tools")));
    // A plain `patch` is as often the reference solution.
    facts.patch = Some(run.any(&["model_patch", "generated_patch"])).filter(|patch| patch.is_string()).map(Node::text);
    facts.verdict = verdicts::inline(run);
    tau_bench::add(&mut builder, run, record);
    notes::restore(&mut builder.run, note, messages.iter().map(|message| (message.span(), message.get(notes::KEY))));
    builder.finish()
}

/// Some agents' messages are saved with no wrapping that names them.
fn read_messages(builder: &mut RunBuilder, messages: &[Node]) {
    if mini_swe_agent::wrote(messages) {
        mini_swe_agent::read_messages(builder, messages)
    } else if auto_code_rover::wrote(messages) {
        auto_code_rover::read_messages(builder, messages)
    } else {
        Chat::read(builder, messages)
    }
}
