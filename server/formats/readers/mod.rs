//! One module per format, and the choice between them.

mod agentdebugx;
mod atif;
mod auto_code_rover;
mod claude_code;
mod codex;
mod copilot;
mod gemini;
mod inspect;
mod joined;
mod langfuse;
mod langsmith;
mod messages;
mod mini_swe_agent;
mod opencode;
mod openhands;
mod otel;
mod pi;
mod pydantic_ai;
mod rootse;
mod swe_agent;
mod tau_bench;
mod wrapper;

pub(crate) use claude_code::SESSION as CLAUDE_CODE_SESSION;
pub(crate) use codex::ROLLOUT as CODEX_ROLLOUT;
pub use codex::rollout_thread;
pub use openhands::event_number;
use trajlint_model::Run;

use crate::json::Node;
use crate::log::Log;

pub struct Format {
    pub id: &'static str,
    /// Whether one record shows the format. Other records of the same file need not.
    pub recognises: fn(Node) -> bool,
    pub read: fn(&Log) -> Vec<Run>,
}

/// Specific before generic.
const FORMATS: &[Format] = &[
    atif::FORMAT,
    mini_swe_agent::FORMAT,
    rootse::FORMAT,
    swe_agent::FORMAT,
    openhands::FORMAT,
    claude_code::SESSION,
    claude_code::STREAM,
    codex::ROLLOUT,
    codex::EXEC,
    gemini::SESSION,
    gemini::STREAM,
    copilot::FORMAT,
    pi::FORMAT,
    opencode::FORMAT,
    agentdebugx::FORMAT,
    pydantic_ai::FORMAT,
    inspect::FORMAT,
    langsmith::FORMAT,
    langfuse::FORMAT,
    otel::FORMAT,
];

pub const PLAIN_MESSAGES: &str = messages::FORMAT.id;

/// A log can open with this many records of bookkeeping.
const SAMPLE_SIZE: usize = 2000;

/// The ids of the formats that have a reader of their own.
pub fn built_in() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().chain([&messages::FORMAT]).map(|format| format.id)
}

/// The format's id and the runs. Mappings are tried before plain messages, which many layouts partly resemble.
pub fn read(log: &Log) -> Option<(String, Vec<Run>)> {
    let read_as = |format: &Format| (format.id.to_owned(), (format.read)(log));
    let specific = std::iter::from_fn(|| {
        let record = log.grow_sample()?;
        Some(FORMATS.iter().find(|format| (format.recognises)(record.root())))
    });
    if let Some(format) = specific.take(SAMPLE_SIZE).flatten().next() {
        return Some(read_as(format));
    }
    let wrapped = log.sample().iter().find_map(|record| wrapper::inner_format(record.root()));
    if let Some(format) = wrapped {
        return Some((format.id.to_owned(), wrapper::read(log, format)));
    }
    let mut mappings = log.files.mappings().into_iter().flatten();
    if let Some(mapping) = mappings.find(|mapping| log.sample().iter().any(|record| mapping.recognises(record))) {
        return Some((mapping.name.clone(), mapping.read(log.records()).runs));
    }
    let is_chat = log.sample().iter().any(|record| (messages::FORMAT.recognises)(record.root()));
    is_chat.then(|| read_as(&messages::FORMAT))
}

/// Reads a log of events with a new `Reader` for each run, where one record `opens` each.
fn runs_of<Reader: Default>(
    log: &Log,
    opens: fn(Node) -> bool,
    add: fn(&mut Reader, Node),
    finish: fn(Reader) -> Run,
) -> Vec<Run> {
    let (mut runs, mut reader) = (Vec::new(), Reader::default());
    for document in log.records() {
        if opens(document.root()) {
            runs.push(finish(std::mem::take(&mut reader)));
        }
        add(&mut reader, document.root());
    }
    runs.push(finish(reader));
    runs
}

/// Whether a record's keys speak of both an agent's acts and what came of them.
pub fn looks_like_a_trace(record: Node) -> bool {
    const ACTS: &[&str] = &["tool", "action", "thought", "reasoning", "function_call"];
    const EFFECTS: &[&str] = &["observation", "result", "output", "response", "args", "arguments", "input"];
    let (mut acts, mut effects) = (false, false);
    let mut open = vec![record];
    while let Some(node) = open.pop() {
        open.extend(node.items().take(8));
        for (key, value) in node.members() {
            let key = key.to_ascii_lowercase();
            acts |= ACTS.iter().any(|word| key.starts_with(word));
            effects |= EFFECTS.iter().any(|word| key.contains(word));
            open.push(value);
        }
    }
    acts && effects
}
