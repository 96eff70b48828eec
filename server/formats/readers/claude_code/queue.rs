//! What the user types while the agent works waits in a queue, and may reach the agent in the middle of its turn.
//!
//! An entry that is dequeued starts a turn and gets a `user` record. One that is removed was handed to the agent at
//! work. Later releases also write an attachment for that, before or after the removal; earlier ones write nothing.

use std::collections::VecDeque;

use trajlint_model::{Span, Text};

use crate::chat::content;
use crate::json::Node;

/// More entries than this never wait at once, so older ones are left over from a session that was killed.
const MOST_WAITING: usize = 64;

#[derive(Clone, Default)]
pub struct Queue {
    waiting: VecDeque<Entry>,
    /// Removed since the agent's last turn, and in no attachment so far.
    handed_over: Vec<Entry>,
    /// The last that were taken from there. An attachment can be written after the agent's next turn.
    taken: Vec<Text>,
}

#[derive(Clone)]
pub struct Entry {
    pub text: Text,
    pub record: Span,
    has_attachment: bool,
}

impl Queue {
    pub fn add_operation(&mut self, record: Node) {
        let text = content::text(record.get("content"));
        match record.get("operation").word() {
            // This announces a task that has started. It never leaves the queue.
            "enqueue" if text.head(16).starts_with(r#"{"task_id""#) => {}
            "enqueue" => {
                if self.waiting.len() == MOST_WAITING {
                    self.waiting.pop_front();
                }
                self.waiting.push_back(Entry { text, record: record.span(), has_attachment: false });
            }
            "remove" => {
                let entry = self.take(&text).filter(|entry| !entry.has_attachment);
                self.handed_over.extend(entry);
            }
            // `popAll` takes an entry back into the input box.
            "dequeue" | "popAll" => _ = self.take(&text),
            _ => {}
        }
    }

    /// The entry with this text. Where the record names none, the user's words leave before notifications.
    fn take(&mut self, text: &Text) -> Option<Entry> {
        let place = if text.is_empty() {
            let rank = |entry: &Entry| (!entry.has_attachment, entry.text.head(1) == "<");
            (0..self.waiting.len()).min_by_key(|&place| rank(&self.waiting[place]))
        } else {
            self.waiting.iter().position(|entry| entry.text.stored() == text.stored())
        };
        self.waiting.remove(place?)
    }

    /// An attachment stands for the entry with this text. Returns `false` if that has been taken already.
    pub fn note_attachment(&mut self, text: &Text) -> bool {
        let is_same = |entry: &Entry| !entry.has_attachment && entry.text.stored() == text.stored();
        if let Some(place) = self.handed_over.iter().take(MOST_WAITING).position(is_same) {
            self.handed_over.remove(place);
        } else if let Some(entry) = self.waiting.iter_mut().find(|entry| is_same(entry)) {
            entry.has_attachment = true;
        } else if let Some(place) = self.taken.iter().position(|taken| taken.stored() == text.stored()) {
            self.taken.remove(place);
            return false;
        }
        true
    }

    pub fn take_handed_over(&mut self) -> Vec<Entry> {
        if !self.handed_over.is_empty() {
            self.taken = self.handed_over.iter().take(MOST_WAITING).map(|entry| entry.text.clone()).collect();
        }
        std::mem::take(&mut self.handed_over)
    }
}

/// Such as `/model`, which is meant for the program. A path has more slashes.
pub fn is_slash_command(text: &Text) -> bool {
    let opening = text.head(200);
    let word = opening.split_whitespace().next().unwrap_or_default();
    word.strip_prefix('/').is_some_and(|name| !name.contains('/'))
}
