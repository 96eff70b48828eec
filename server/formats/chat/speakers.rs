//! Who says a message.

use rustc_hash::FxHashSet;

use crate::json::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    System,
    User,
    Model,
    Tool,
    /// An agent's name stands in the place of a role.
    Named,
    /// The record is no message.
    None,
}

/// Plain `role`, ShareGPT's `from` or LangChain's `type`. A whole response of the Responses API is the model's.
pub fn role(message: Node) -> Role {
    let stated = message.any(&["role", "from"]).word();
    match role_named(if stated.is_empty() { message.get("type").word() } else { stated }) {
        Role::Named if stated.is_empty() && message.get("object").word() == "response" => Role::Model,
        Role::Named if stated.is_empty() => Role::None,
        role => role,
    }
}

pub fn role_named(name: &str) -> Role {
    match name {
        "system" | "developer" | "SYSTEM" => Role::System,
        "user" | "human" | "User" | "Human" | "USER" => Role::User,
        "assistant" | "ai" | "gpt" | "model" | "ASSISTANT" | "MODEL" => Role::Model,
        "tool" | "function" | "toolResult" | "observation" | "tool-response" | "TOOL" => Role::Tool,
        // smolagents repeats there what the reply before it has called.
        "tool-call" => Role::None,
        _ => Role::Named,
    }
}

/// Whether the named messages in the user's role come from agents. Group chats store other agents' words that way.
pub fn users_are_agents(messages: &[Node], has_task: bool) -> bool {
    let names = |wanted: Role| -> FxHashSet<&str> {
        let of_role = messages.iter().filter(|message| role(**message) == wanted);
        of_role.map(|message| message.get("name").word()).filter(|name| !name.is_empty()).collect()
    };
    let users = names(Role::User);
    users.len() > 1 || !users.is_empty() && (has_task || !users.is_disjoint(&names(Role::Model)))
}

pub struct Speaker<'a> {
    pub name: &'a str,
    pub addressee: Option<&'a str>,
    pub is_thinking: bool,
}

/// Reads a label such as `Planner (thought)` or `Planner (-> Coder)`.
pub fn speaker(label: &str) -> Speaker<'_> {
    let (name, note) = label.strip_suffix(')').and_then(|rest| rest.split_once(" (")).unwrap_or((label, ""));
    Speaker { name, addressee: note.strip_prefix("-> "), is_thinking: note == "thought" }
}
