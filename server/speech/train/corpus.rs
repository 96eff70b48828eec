//! Reads the real messages that `data/places.txt` points to.
//!
//! It has sections as the written data has. Each line is a log's path in the corpus and then places in it:
//! `12` is the message on line 12, and `12:40-95` is those bytes of its text. The agent's other sentences in
//! these logs are used without labels.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::labels::Speaker;
use crate::written;

pub struct Passage {
    pub speaker: Speaker,
    pub labels: Vec<String>,
    pub log: String,
    pub line: usize,
    pub text: String,
}

impl Passage {
    /// The folder that holds the log.
    pub fn project(&self) -> &str {
        self.log.rsplit('/').nth(1).unwrap_or_default()
    }
}

struct Message {
    by_agent: bool,
    text: String,
}

pub struct Corpus {
    pub labelled: Vec<Passage>,
    /// Every message of the agent in the logs that the places name.
    pub agent_messages: Vec<Passage>,
}

impl Corpus {
    pub fn read(root: &Path) -> Result<Self> {
        let mut logs = BTreeMap::new();
        let mut labelled = Vec::new();
        let mut section = None;
        for line in written::text("places.txt")?.lines().filter(|line| !line.is_empty()) {
            if let Some(header) = Speaker::header(line) {
                section = Some(header?);
                continue;
            }
            let (log, places) = line.split_once(' ').unwrap_or((line, ""));
            if !logs.contains_key(log) {
                logs.insert(log.to_owned(), messages(&root.join(log)).with_context(|| log.to_owned())?);
            }
            for place in places.split_whitespace() {
                let (speaker, labels) = section.clone().context("no section is open")?;
                let (line, text) = find(&logs[log], place).with_context(|| format!("{log} has no {place}"))?;
                labelled.push(Passage { speaker, labels, log: log.to_owned(), line, text: text.to_owned() });
            }
        }
        let mut agent_messages = Vec::new();
        for (log, messages) in logs {
            for (line, Message { text, .. }) in messages.into_iter().filter(|(_, message)| message.by_agent) {
                let log = log.clone();
                agent_messages.push(Passage { speaker: Speaker::Agent, labels: Vec::new(), log, line, text });
            }
        }
        Ok(Self { labelled, agent_messages })
    }

    pub fn of(&self, speaker: Speaker) -> impl Iterator<Item = &Passage> {
        self.labelled.iter().filter(move |passage| passage.speaker == speaker)
    }
}

fn find<'a>(messages: &'a BTreeMap<usize, Message>, place: &str) -> Option<(usize, &'a str)> {
    let (line, bytes) = place.split_once(':').unwrap_or((place, ""));
    let line = line.parse().ok()?;
    let text = &messages.get(&line)?.text;
    let Some((start, end)) = bytes.split_once('-') else { return Some((line, text)) };
    Some((line, text.get(start.parse().ok()?..end.parse().ok()?)?))
}

/// By line. This does not use the product's readers, so that a change to them moves no place.
fn messages(path: &Path) -> Result<BTreeMap<usize, Message>> {
    let mut log = String::new();
    let mut file = std::fs::File::open(path)?;
    if path.extension().is_some_and(|extension| extension == "gz") {
        flate2::read::GzDecoder::new(file).read_to_string(&mut log)?;
    } else {
        file.read_to_string(&mut log)?;
    }
    Ok((1..).zip(log.lines()).filter_map(|(number, line)| Some((number, message(line)?))).collect())
}

fn message(line: &str) -> Option<Message> {
    let record: Value = serde_json::from_str(line).ok()?;
    let message = record.get("message").or(record.get("payload")).unwrap_or(&record);
    let text = match &message["content"] {
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n"),
        content => content.as_str()?.to_owned(),
    };
    Some(Message { by_agent: message["role"] == "assistant", text })
}
