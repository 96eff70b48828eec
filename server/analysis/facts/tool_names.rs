//! What a tool does, as far as the words in its name say.

use super::Action;

/// `["web", "fetch"]` for `WebFetch`, `web_fetch` and `mcp__tools__web-fetch`.
pub(super) fn name_words(tool: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower = false;
    for character in tool.rsplit("__").next().unwrap_or(tool).chars().take(80) {
        if !character.is_alphanumeric() || (after_lower && character.is_uppercase()) {
            words.push(String::new());
        }
        after_lower = character.is_lowercase();
        if let (true, Some(word)) = (character.is_alphanumeric(), words.last_mut()) {
            word.push(character.to_ascii_lowercase());
        }
    }
    words
}

pub(super) fn action_of_tool(tool: &str) -> Action {
    let name = name_words(tool);
    action_by_name(&|words| name.iter().any(|word| words.contains(&word.as_str())))
}

pub(super) fn action_by_name(named: &dyn Fn(&[&str]) -> bool) -> Action {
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
                "return", "pay", "refund", "enable", "disable", "toggle", "reset", "resume", "suspend", "refuel",
                "post", "write", "edit", "apply", "make", "place", "transfer",
            ],
            Action::Change,
        ),
    ];
    table.into_iter().find(|(words, _)| named(words)).map_or(Action::Lookup, |(_, action)| action)
}
