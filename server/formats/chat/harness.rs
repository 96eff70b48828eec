//! What harnesses say only in words: that a call failed, that a message is theirs, where the task begins.

use trajlint_model::{Call, CallId, EndingKind, Text};

use crate::builder::RunBuilder;

/// Words in the names of the editors of SWE-agent, OpenHands and AutoCodeRover.
const EDITORS: &[&str] = &["edit", "insert", "create", "open", "append", "goto"];

/// How those open their output when they have done nothing.
const REFUSALS: &[&str] = &[
    "ERROR:",
    "File already exists",
    "Invalid `",
    "No edit history",
    "No exact match",
    "No file open",
    "No replacement was performed",
    "Parameter `",
    "Ran into ",
    "Search text must not be empty",
    "The `view_range`",
    "The parent directory ",
    "The path ",
    "Traceback (most recent call last)",
    "Unrecognized command",
    "Usage: ",
    "usage: ",
    "Warning: File '",
    "Your edit could not be applied",
    "Your edit was not applied",
    "Your proposed edit has introduced",
    "Your search and replace strings are the same",
];

/// Fills in how a call went, where its log has no field for that.
pub fn read_status(call: &mut Call) {
    let Some(result) = call.result.as_mut().filter(|result| result.exit_code.is_none()) else { return };
    let (opening, ending) = (result.output.head(120), result.output.tail(600));
    let opening = opening.trim_start().trim_start_matches('[');
    let is_refused =
        EDITORS.iter().any(|word| call.tool.contains(word)) && REFUSALS.iter().any(|words| opening.starts_with(words));
    let is_unknown =
        opening.starts_with("bash: ") && opening.lines().next().is_some_and(|line| line.ends_with("command not found"));
    let is_cancelled = opening.starts_with("The command '") && ending.contains("' was cancelled because it took");
    let note = ending.trim_end().lines().next_back().filter(|line| line.starts_with('['));
    let code = note.and_then(|note| note.split_once(" with exit code ")?.1.split([']', '.']).next()?.parse().ok());
    result.exit_code = code.filter(|&code| code >= 0);
    result.is_error |= is_refused || is_cancelled || is_unknown && code.is_none();
}

/// Thinking aloud and finishing can be tools, but what they hold is the agent's own words.
pub fn add_words_of_call(builder: &mut RunBuilder, id: CallId) {
    let step = &mut builder.run.steps[id.step.0];
    let call = &step.calls[id.index];
    let words =
        ["thought", "message", "final_thought"].iter().find_map(|name| call.arg(name)).cloned().unwrap_or_default();
    match &*call.tool {
        "think" => step.thought.push_line(words),
        "finish" => {
            let record = call.record;
            step.message.push_line(words);
            builder.end(EndingKind::Finished, Text::default(), record);
        }
        // The agent was told to go on.
        _ if builder.run.ending.kind == EndingKind::Finished => builder.run.ending = Default::default(),
        _ => {}
    }
}

/// An evaluation answers for the user whenever the agent stops to talk.
pub fn is_nudge(message: &Text) -> bool {
    const NUDGES: &[&str] = &[
        "Please continue working on the task",
        "The task appears incomplete",
        "Please proceed to the next step using your best",
    ];
    let opening = message.head(64);
    NUDGES.iter().any(|nudge| opening.trim_start().starts_with(nudge))
}

/// For a model that cannot call tools, OpenHands puts a worked example before the task.
pub fn without_example(prompt: Text) -> Text {
    const RULE: &str = "---------------------";
    if !prompt.tail(600).contains("END OF NEW TASK DESCRIPTION") {
        return prompt;
    }
    let (text, opener) = (prompt.decode(), format!("{RULE} NEW TASK DESCRIPTION {RULE}\n"));
    let bounds = text.find(&opener).zip(text.rfind(&format!("\n{RULE} END OF NEW TASK")));
    let task = bounds.map(|(start, end)| start + opener.len()..end).filter(|task| !task.is_empty());
    task.map_or_else(|| prompt.clone(), |task| prompt.slice(task))
}
