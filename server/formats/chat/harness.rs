//! Whose words are whose: the agent's inside a call, and a harness's in the user's role.

use trajlint_model::{CallId, EndingKind, Text};

use crate::builder::RunBuilder;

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
        "Please continue working on the task on whatever approach",
        "The task appears incomplete (iteration ",
        "Please proceed to the next step using your best",
    ];
    let opening = message.head(64);
    NUDGES.iter().any(|nudge| opening.trim_start().starts_with(nudge))
}

/// The user's own words in a prompt that a harness has built around them.
pub fn without_wrapping(prompt: Text) -> Text {
    const TAGS: (&str, &str) = ("<user_query>", "</user_query>");
    if !prompt.tail(32).trim_end().ends_with(TAGS.1) {
        return without_example(prompt);
    }
    let text = prompt.decode();
    let start = text.rfind(TAGS.0).map(|start| start + TAGS.0.len());
    match start.zip(text.rfind(TAGS.1)) {
        Some((start, end)) if start < end => prompt.slice(super::actions::trimmed(&text, start..end)),
        _ => prompt.clone(),
    }
}

/// For a model that cannot call tools, OpenHands puts a worked example before the task.
fn without_example(prompt: Text) -> Text {
    const RULE: &str = "---------------------";
    if !prompt.tail(600).contains("END OF NEW TASK DESCRIPTION") {
        return prompt;
    }
    let (text, opener) = (prompt.decode(), format!("{RULE} NEW TASK DESCRIPTION {RULE}\n"));
    let start = text.find(&opener).filter(|&start| text[..start].contains("END OF EXAMPLE"));
    let bounds = start.zip(text.rfind(&format!("\n{RULE} END OF NEW TASK")));
    let task = bounds.map(|(start, end)| start + opener.len()..end).filter(|task| !task.is_empty());
    task.map_or_else(|| prompt.clone(), |task| prompt.slice(task))
}
