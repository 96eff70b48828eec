//! People's own sessions in the corpus, against counts that are made straight from their JSON.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;
use trajlint_model::PromptKind;

use super::load;
use crate::support::corpus;

#[derive(Debug, Default, PartialEq)]
struct Counts {
    requests: usize,
    subagent_steps: usize,
    input_tokens: u64,
    output_tokens: u64,
}

#[test]
fn no_session_is_damaged_and_each_has_its_requests_subagent_steps_and_tokens() {
    let Some(corpus) = corpus() else { return };
    let mut logs = trajlint_project::discover::traces(&corpus.join("sessions"));
    logs.retain(|log| !log.ends_with("labels.jsonl"));
    assert!(logs.len() > 200);
    let mut wrong = Vec::new();
    for log in logs {
        let trace = load(&log);
        let [run] = &trace.runs[..] else { panic!("{log:?} is not one run") };
        let found = Counts {
            requests: run.prompts.iter().filter(|prompt| prompt.kind == PromptKind::Request).count(),
            subagent_steps: run.steps.iter().filter(|step| step.parent.is_some()).count(),
            input_tokens: run.usage.input_tokens,
            output_tokens: run.usage.output_tokens,
        };
        let records = serde_json::Deserializer::from_str(trace.sources[0].text()).into_iter().map(Result::unwrap);
        let records: Vec<Value> = records.collect();
        let counted = if records[0]["type"] == "session_meta" { codex(&records) } else { claude_code(&records) };
        if found != counted || !trace.damage.is_empty() {
            wrong.push(format!("{log:?}: {found:?}, not {counted:?}; {:?}", trace.damage));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn words(content: &Value) -> String {
    let Some(blocks) = content.as_array() else { return content.as_str().unwrap_or_default().to_owned() };
    let shown = |block: &Value| if block["type"] == "image" { "an image".into() } else { words(&block["text"]) };
    blocks.iter().map(shown).collect()
}

/// After the last note, a person's words are those that open with no tag of a program's.
fn is_a_persons(text: &str) -> bool {
    let notes = ["</system-reminder>", "</ide_opened_file>", "</ide_selection>"];
    let after_notes = notes.iter().filter_map(|end| Some(text.rsplit_once(end)?.1)).min_by_key(|rest| rest.len());
    let text = after_notes.filter(|_| text.starts_with('<')).unwrap_or(text).trim();
    let is_a_programs = text.starts_with('<') && !text.starts_with("<command-message>");
    !(text.is_empty() || is_a_programs || text.starts_with("[Request interrupted"))
}

/// The reader plays the queue through. This instead counts what was put in and then removed with no attachment.
fn claude_code(records: &[Value]) -> Counts {
    let mut seen = HashSet::new();
    let records: Vec<_> =
        records.iter().filter(|it| it["uuid"].as_str().is_none_or(|uuid| seen.insert(uuid))).collect();
    let (mut typed, mut attached, mut queued, mut replies) = (Vec::new(), Vec::new(), Vec::new(), BTreeMap::new());
    for (place, record) in records.iter().enumerate() {
        let is_inner = record["data"]["type"] == "agent_progress";
        let message = if is_inner { &record["data"]["message"]["message"] } else { &record["message"] };
        if message["role"] == "assistant" && message["model"] != "<synthetic>" {
            let count = |key: &str| message["usage"][key].as_u64().unwrap_or(0);
            let input = count("input_tokens") + count("cache_creation_input_tokens") + count("cache_read_input_tokens");
            let usage = replies.entry((is_inner, message["id"].as_str())).or_insert((0, 0));
            *usage = (count("output_tokens"), input).max(*usage);
        } else if record["type"] == "user" && record["isMeta"] != true && record["isCompactSummary"] != true {
            typed.push(words(&message["content"]));
        } else if record["attachment"]["type"] == "queued_command" {
            attached.push(words(&record["attachment"]["prompt"]));
        } else if record["operation"] == "enqueue" {
            let text = words(&record["content"]);
            let leaves = records[place..].iter().find(|it| it["operation"].is_string() && it["operation"] != "enqueue");
            if leaves.is_some_and(|it| it["operation"] == "remove") && !text.starts_with(['{', '/']) {
                queued.push(text);
            }
        }
    }
    queued.retain(|text| !attached.contains(text));
    Counts {
        requests: typed.iter().chain(&attached).chain(&queued).filter(|text| is_a_persons(text)).count(),
        subagent_steps: replies.keys().filter(|(is_inner, _)| *is_inner).count(),
        input_tokens: replies.values().map(|usage| usage.1).sum(),
        output_tokens: replies.values().map(|usage| usage.0).sum(),
    }
}

/// The reader takes requests from the model's input and adds up each request's tokens. This takes them from the
/// events for the screen, and from the running totals.
fn codex(records: &[Value]) -> Counts {
    let is_forked = records[0]["payload"]["forked_from_id"].is_string();
    let starts_own_turn = |record: &Value| {
        let payload = &record["payload"];
        payload["type"] == "task_started" && payload["turn_id"].as_str() >= records[0]["payload"]["id"].as_str()
    };
    let own = if is_forked { records.iter().position(starts_own_turn).unwrap() } else { 0 };
    let (mut counts, mut before) = (Counts::default(), (0, 0));
    for (place, record) in records.iter().enumerate() {
        let total = &record["payload"]["info"]["total_token_usage"];
        if let Some(now) = total["input_tokens"].as_u64().zip(total["output_tokens"].as_u64()) {
            // The total starts again in a new process.
            let base = if now < before { (0, 0) } else { before };
            if place >= own {
                counts.input_tokens += now.0 - base.0;
                counts.output_tokens += now.1 - base.1;
            }
            before = now;
        }
        counts.requests += usize::from(record["payload"]["type"] == "user_message");
    }
    counts
}
