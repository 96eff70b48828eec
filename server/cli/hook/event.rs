//! The event with which an agent ends its turn, and the answers that it understands.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum Name {
    /// Of Claude Code and Codex.
    Stop,
    /// Of Gemini CLI.
    AfterAgent,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Event {
    hook_event_name: Name,
    session_id: Option<String>,
    transcript_path: Option<PathBuf>,
    cwd: Option<PathBuf>,
    stop_hook_active: Option<bool>,
    #[serde(alias = "prompt_response")]
    last_assistant_message: Option<String>,
}

pub struct Stop {
    pub name: Name,
    pub session_id: String,
    pub log: PathBuf,
    pub cwd: Option<PathBuf>,
    /// Some hook has already kept this turn going.
    pub was_sent_back: bool,
    /// The agent's last message; for [`Name::AfterAgent`], all that it said in the turn.
    pub words: String,
}

impl Stop {
    /// `None` for any other event.
    pub fn read(input: impl Read) -> Result<Option<Self>> {
        let event: Event = serde_json::from_reader(input).context("standard input holds no hook event")?;
        if event.hook_event_name == Name::Other {
            return Ok(None);
        }
        Ok(Some(Self {
            name: event.hook_event_name,
            session_id: event.session_id.unwrap_or_default(),
            log: event.transcript_path.context("the agent keeps no log of this session")?,
            cwd: event.cwd,
            was_sent_back: event.stop_hook_active.unwrap_or(false),
            words: event.last_assistant_message.unwrap_or_default(),
        }))
    }

    /// Codex refuses an answer with a key that it does not know.
    pub fn send_back(&self, reason: &str) -> Value {
        let decision = if self.name == Name::AfterAgent { "deny" } else { "block" };
        json!({ "decision": decision, "reason": reason })
    }

    pub fn tell_user(&self, message: &str) -> Value {
        json!({ "systemMessage": message })
    }
}
