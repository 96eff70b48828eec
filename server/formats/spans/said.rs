//! The messages in a recorded request or reply, whichever provider's or framework's shape they have.

use trajlint_model::{Call, CallResult, Text};

use crate::builder::printed;
use crate::chat::speakers::{Role, role};
use crate::chat::{content, shapes};
use crate::json::{Document, Node};

pub struct Said {
    pub role: Role,
    pub text: Text,
    pub thought: Text,
    pub calls: Vec<Call>,
    /// Results, each with as much of its call as is known.
    pub answers: Vec<Call>,
}

impl Said {
    pub fn new(role: Role, text: Text) -> Self {
        Self { role, text, thought: Text::default(), calls: Vec::new(), answers: Vec::new() }
    }
}

/// What `value` holds, which may be JSON in a string. Words with no role of their own get `role`.
pub fn all_in(value: Node, role: Role) -> Vec<Said> {
    let mut all = Vec::new();
    let embedded = value.is_string().then(|| Document::embedded(&value.text())).flatten();
    collect(embedded.as_ref().map_or(value, Document::root), role, &mut all);
    if all.is_empty() && value.string().is_some() && embedded.is_none_or(|it| it.root().raw().len() > "{}".len()) {
        all.push(Said::new(role, value.text()));
    }
    all
}

fn collect(node: Node, unstated: Role, all: &mut Vec<Said>) {
    const WRAPPERS: &[&str] =
        &["messages", "contents", "generations", "choices", "candidates", "message", "kwargs", "prompts"];
    let node = shapes::unwrapped(node);
    let is_item = ["function_call", "function_call_output", "reasoning"].contains(&node.get("type").word())
        || node.has("toolUse");
    if node.is_array() {
        node.items().for_each(|item| collect(item, unstated, all));
    } else if node.string().is_some() {
        all.push(Said::new(unstated, node.text()));
    } else if is_item {
        all.push(Said::new(if node.has("output") { Role::Tool } else { Role::Model }, Text::default()));
        all.last_mut().into_iter().for_each(|said| add_part(said, node));
    } else if role(node) != Role::None && !node.get("output").is_array() || node.has("parts") {
        all.push(message(node, unstated));
    } else {
        let system = node.any(&["system", "instructions"]).or(node.at("config.system_instruction"));
        all.extend(
            system.is_set().then(|| Said::new(Role::System, content::text(system))).filter(|_| unstated != Role::Model),
        );
        let inner = node.any(WRAPPERS).or(node.any(&["output", "input", "content", "text", "prompt"]));
        if inner.is_set() {
            collect(inner, unstated, all);
        }
    }
}

fn message(node: Node, unstated: Role) -> Said {
    let stated = role(node);
    let mut said =
        Said::new(if matches!(stated, Role::None | Role::Named) { unstated } else { stated }, Text::default());
    let body = node.any(&["parts", "content"]);
    // Langfuse lists the tools on offer as if they were results.
    if said.role == Role::Tool && !node.has("parts") && !body.has("function") {
        said.answers.push(answer(node, content::result(node, node.span())));
        return said;
    }
    if body.is_array() {
        body.items().for_each(|part| add_part(&mut said, part));
    } else {
        said.text = body.text();
    }
    said.thought.push_line(node.get("reasoning_content").text());
    let listed = Some(node.get("tool_calls"))
        .filter(|it| it.item(0).exists())
        .unwrap_or(node.at("additional_kwargs.tool_calls"));
    if said.calls.is_empty() {
        said.calls.extend(listed.items().map(|call| content::call(call, node.span())));
    }
    said
}

fn add_part(said: &mut Said, part: Node) {
    if let Some(call) = shapes::call_in(part) {
        return said.calls.push(content::call(call, part.span()));
    }
    if let Some((node, result)) = shapes::result_in(part, part.span()) {
        return said.answers.push(answer(node, result));
    }
    if let Some(thought) = shapes::thought_in(part) {
        return said.thought.push_line(thought);
    }
    match part.get("type").word() {
        _ if part.is_string() => said.text.push_line(part.text()),
        "tool_call_response" => said
            .answers
            .push(answer(part, printed(content::result_text(part.any(&["response", "result"])), part.span()))),
        "blob" | "image" | "image_url" | "input_image" => said.text.push_line("[image]".into()),
        _ => said.text.push_line(content::text(part.any(&["text", "content"]).or(part.item(0)))),
    }
}

fn answer(node: Node, result: CallResult) -> Call {
    let id = node.any(&["tool_call_id", "tool_use_id", "call_id", "toolUseId", "id"]).text();
    Call { id, tool: node.get("name").owned().unwrap_or_default(), result: Some(result), ..Call::default() }
}
