//! Tells the user's words from what Claude Code says in the user's role.

use trajlint_model::{PromptKind, Text};

use crate::json::Node;

/// Notes that are put in front of the user's words, or that come alone.
const NOTES: &[&str] = &["system-reminder", "ide_opened_file", "ide_selection"];
const MOST_NOTES: usize = 8;
const INJECTED: &[&str] =
    &["<command-name>", "<local-command-", "<bash-", "<task-notification>", "<user-prompt-submit-hook>", "Caveat:"];

/// What a hook said to keep the agent working, if `text` is that.
pub fn stop_hook_feedback(text: &Text) -> Option<Text> {
    const LEAD: &str = "Stop hook feedback:\n";
    text.head(32).starts_with(LEAD).then(|| text.strip(LEAD.len(), ""))
}

pub fn is_flagged_as_context(record: Node) -> bool {
    ["isMeta", "isCompactSummary", "isSynthetic", "attachment.isMeta"].iter().any(|flag| record.at(flag).is_true())
}

/// The notes that open `text`, and the rest of it.
pub fn split_notes(text: Text) -> (Text, Text) {
    if note_opening(&text.head(32)).is_none() {
        return (Text::default(), text);
    }
    let whole = text.decode();
    let mut rest = &*whole;
    for _ in 0..MOST_NOTES {
        let Some(tag) = note_opening(rest) else { break };
        rest = rest.split_once(&format!("</{tag}>")).map_or("", |(_, after)| after.trim_start());
    }
    let start = whole.len() - rest.len();
    (text.slice(0..start), text.slice(start..whole.len()))
}

fn note_opening(text: &str) -> Option<&'static str> {
    let (name, _) = text.strip_prefix('<')?.split_once('>')?;
    NOTES.iter().copied().find(|note| *note == name)
}

pub fn kind_of(text: &Text, has_task: bool) -> PromptKind {
    let opening = text.head(64);
    if opening.starts_with("[Request interrupted") {
        return PromptKind::Interruption;
    }
    // A command that expands to a prompt opens so; one that the program handles opens with its name.
    if opening.starts_with("<command-message>") {
        return PromptKind::Request;
    }
    if INJECTED.iter().any(|tag| opening.starts_with(tag)) {
        return PromptKind::Context;
    }
    // A teammate's message is the task in a session that the teammate started.
    if has_task && is_from_a_program(&opening, &text.tail(64)) { PromptKind::Context } else { PromptKind::Request }
}

/// Programs wrap all they say in a tag such as `<teammate-message …>` or `<ci-monitor-event>`.
fn is_from_a_program(opening: &str, ending: &str) -> bool {
    let Some((name, _)) = opening.strip_prefix('<').and_then(|rest| rest.split_once([' ', '>'])) else { return false };
    let is_a_report = ["-message", "-event", "-notification"].iter().any(|kind| name.ends_with(kind));
    is_a_report && ending.trim_end().ends_with(&format!("</{name}>"))
}
