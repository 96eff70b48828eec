//! What stands between the steps: prompts and events, and what the harness's notes are about.

use trajlint_analysis::heading::gist;
use trajlint_model::{Event, Prompt, Run, one_line};

#[derive(Clone, Copy)]
pub enum Interlude<'a> {
    Event(&'a Event),
    /// With its index among the prompts.
    Prompt(usize, &'a Prompt),
}

impl Interlude<'_> {
    pub fn steps_before(&self) -> usize {
        match self {
            Self::Event(event) => event.steps_before,
            Self::Prompt(_, prompt) => prompt.steps_before,
        }
    }
}

/// In order of time.
pub fn of(run: &Run) -> Vec<Interlude<'_>> {
    let mut events = run.events.iter().peekable();
    let mut interludes = Vec::new();
    for (index, prompt) in run.prompts.iter().enumerate() {
        while let Some(event) = events.next_if(|event| comes_first(event, prompt)) {
            interludes.push(Interlude::Event(event));
        }
        interludes.push(Interlude::Prompt(index, prompt));
    }
    interludes.extend(events.map(Interlude::Event));
    interludes
}

fn comes_first(event: &Event, prompt: &Prompt) -> bool {
    if event.steps_before != prompt.steps_before {
        return event.steps_before < prompt.steps_before;
    }
    event.record.file != prompt.record.file || event.record.start <= prompt.record.start
}

const WIDTH: usize = 160;

/// The summary that a note gives of itself, as a subagent's report does, behind its tags and ids.
pub fn own_summary(note: &str) -> Option<String> {
    let head = head(note).trim_start();
    if !head.starts_with('<') {
        return None;
    }
    for (opening, closing) in [("<summary>", '<'), (" summary=\"", '"'), ("\"summary\":\"", '"')] {
        if let Some((_, rest)) = head.split_once(opening) {
            return Some(one_line(rest.split(closing).next()?, WIDTH));
        }
    }
    None
}

/// A note on one line.
pub fn preview(note: &str) -> String {
    own_summary(note).unwrap_or_else(|| one_line(gist(head(note)).replace("**", "").trim_start_matches('#'), WIDTH))
}

fn head(note: &str) -> &str {
    &note[..note.floor_char_boundary(2048)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_is_previewed_by_what_it_says() {
        for note in [
            "<task-notification>\n<task-id>a1</task-id>\n<summary>Audit done</summary>",
            "<teammate-message teammate_id=\"a\" summary=\"Audit done\">\nAll of it",
            "<teammate-message>\n{\"type\":\"idle\",\"summary\":\"Audit done\"}",
            "<system-reminder>Audit done</system-reminder>",
            "# Audit **done**",
        ] {
            assert_eq!(preview(note), "Audit done");
        }
    }
}
