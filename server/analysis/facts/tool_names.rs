//! What a tool does, as far as the words in its name say.

use super::Action;

/// The words in a tool's name: `web` and `fetch` for `WebFetch`, `web_fetch` and `mcp__tools__web-fetch`.
pub(super) struct ToolName(String);

impl ToolName {
    pub fn new(tool: &str) -> Self {
        let mut words = String::with_capacity(tool.len().min(80) + 4);
        let mut after_lower = false;
        for character in tool.rsplit("__").next().unwrap_or(tool).chars().take(80) {
            if after_lower && character.is_uppercase() {
                words.push(' ');
            }
            after_lower = character.is_lowercase();
            words.push(if character.is_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
        }
        Self(words)
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.0.split_ascii_whitespace().any(|word| words.contains(&word))
    }
}

pub(super) fn action_of_tool(tool: &str) -> Action {
    action_by_name(&ToolName::new(tool))
}

pub(super) fn action_by_name(name: &ToolName) -> Action {
    #[rustfmt::skip]
    let table: [(&[&str], Action); 10] = [
        (&["todo", "todos", "todowrite", "todoread", "plan", "think", "intent", "tracker", "topic"], Action::Plan),
        (&["kill", "stop"], Action::Kill),
        (&["submit", "finish", "complete"], Action::Submit),
        (&["output", "wait", "stdin", "poll", "sleep"], Action::Wait),
        (&["ask", "question"], Action::AskUser),
        (&["web", "fetch", "webfetch", "websearch", "browse", "browser", "url"], Action::Fetch),
        (
            &[
                "grep", "glob", "ls", "dir", "directory", "file", "files", "codebase", "scroll", "goto", "code",
                "class", "method",
            ],
            Action::Explore,
        ),
        (
            &[
                "get", "list", "search", "find", "read", "check", "lookup", "query", "calculate", "view", "show",
                "describe", "can",
            ],
            Action::Lookup,
        ),
        (&["task", "agent", "subagent", "delegate", "handoff", "transfer", "spawn"], Action::Delegate),
        (
            &[
                "book", "cancel", "update", "modify", "create", "delete", "remove", "send", "set", "add", "exchange",
                "return", "pay", "refund", "enable", "disable", "toggle", "reset", "resume", "suspend",
                "post", "write", "edit", "apply", "make", "place", "transfer",
            ],
            Action::Change,
        ),
    ];
    table.into_iter().find(|(words, _)| name.has(words)).map_or(Action::Lookup, |(_, action)| action)
}
