//! The names that logs give things, without case or separators, the most telling first.

pub const TAG: &[&str] =
    &["type", "kind", "role", "event", "eventtype", "steptype", "source", "from", "actor", "op", "ev"];
pub const TOOL: &[&str] = &[
    "toolname",
    "tool",
    "functionname",
    "funcname",
    "fn",
    "func",
    "function",
    "name",
    "action",
    "actionname",
    "method",
];
pub const ARGUMENTS: &[&str] =
    &["arguments", "args", "toolinput", "actioninput", "toolargs", "input", "parameters", "params", "kwargs", "inputs"];
pub const COMMAND: &[&str] = &["command", "cmd", "shell", "action"];
pub const RESULT: &[&str] = &[
    "observation",
    "toolresult",
    "tooloutput",
    "output",
    "aggregatedoutput",
    "result",
    "stdout",
    "obs",
    "outputs",
    "returned",
    "out",
];
pub const TEXT: &[&str] =
    &["text", "content", "message", "body", "response", "reply", "answer", "value", "msg", "prompt"];
pub const THOUGHT: &[&str] =
    &["thought", "thinking", "reasoning", "reasoningtext", "reasoningcontent", "rationale", "thoughts", "analysis"];
pub const ERROR: &[&str] = &["iserror", "error", "err", "failed"];
pub const STATUS: &[&str] = &["success", "ok", "status"];
pub const EXIT_CODE: &[&str] = &["exitcode", "returncode", "exitstatus", "exit", "rc"];
pub const TASK: &[&str] =
    &["task", "goal", "instruction", "problemstatement", "objective", "question", "query", "prompt"];
pub const OUTCOME: &[&str] = &["resolved", "passed", "iscorrect", "solved", "reward", "verdict", "outcome", "score"];
pub const AGENT: &[&str] = &["agent", "speaker"];
pub const TIME: &[&str] = &["timestamp", "time", "ts", "createdat", "at"];

/// Words in a tag's value.
pub const OF_USER: &[&str] = &["user", "human", "prompt", "task"];
pub const OF_MODEL: &[&str] =
    &["assistant", "agent", "model", "ai", "llm", "gpt", "gemini", "bot", "answer", "reply", "final"];
pub const OF_THOUGHT: &[&str] = &["thinking", "think", "reasoning", "thought", "plan"];
pub const OF_RESULT: &[&str] = &["result", "observation", "output", "tool", "environment", "env", "return"];
/// What marks a record as a piece of one that also comes whole.
pub const OF_FRAGMENT: &[&str] = &["delta", "update", "partial", "progress", "chunk"];

/// How well the last key of `path` fits `names`; less is better. Nearer fields come first.
pub fn rank(path: &str, names: &[&str]) -> Option<(usize, usize)> {
    Some((path.matches('.').count(), names.iter().position(|name| is(last_key(path), name))?))
}

pub fn last_key(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

fn is(key: &str, name: &str) -> bool {
    key.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase()).eq(name.bytes())
}

/// Whether `key` names what goes into a tool or comes out of it.
pub fn is_data(key: &str) -> bool {
    ARGUMENTS.iter().chain(RESULT).any(|name| is(key, name))
}

/// Names inside a tool's arguments or result are the tool's, and say nothing of the layout.
pub fn is_inside_data(path: &str) -> bool {
    path.rsplit('.').skip(1).any(is_data)
}

/// Whether a value such as `tool_result`, `user.message` or `toolResult` holds one of `words`.
pub fn holds(value: &str, words: &[&str]) -> bool {
    let spaced = value.chars().flat_map(|c| [c.is_uppercase().then_some(' '), Some(c.to_ascii_lowercase())]).flatten();
    let has = |text: String| text.split(|c: char| !c.is_alphanumeric()).any(|word| words.contains(&word));
    has(spaced.collect()) || has(value.to_ascii_lowercase())
}
