//! The links between the records of a Claude Code session.

use std::collections::HashMap;

use serde_json::json;
use trajlint_model::Span;

use super::{Damaged, framing, replacement};
use crate::Replacement;
use crate::json::{object, string};

/// Gives each record whose parent is missing the one that its agent wrote before it.
pub fn relink(log: &Damaged) -> Vec<Replacement> {
    let (mut replacements, mut latest) = (Vec::new(), HashMap::new());
    for record in log.records.iter().map(|record| record.root()) {
        let (parent, agent) =
            (record.get("parentUuid"), (record.get("isSidechain").is_true(), record.get("agentId").word()));
        if log.spans.binary_search(&parent.span()).is_ok() {
            replacements.push(replacement(parent.span(), latest.get(&agent).copied().unwrap_or("null")));
        }
        if record.get("uuid").is_string() && record.get("type").word() != "progress" {
            latest.insert(agent, record.get("uuid").raw());
        }
    }
    replacements
}

/// Adds a record with an error for each open call after the turn that made it.
pub fn answer_calls(log: &Damaged) -> Vec<Replacement> {
    let (mut replacements, mut answers) = (Vec::new(), Vec::new());
    for step in log.trace.runs.iter().flat_map(|run| &run.steps).filter(|step| step.parent.is_none()) {
        let blocks =
            step.records.iter().filter_map(|&span| log.record_at(span)).flat_map(|it| it.at("message.content").items());
        let results: Vec<_> = blocks.filter(|block| log.spans.binary_search(&block.span()).is_ok()).map(|call| {
            let text = "No result was recorded for this call. It may not have run.";
            json!({ "type": "tool_result", "tool_use_id": call.get("id").owned(), "content": text, "is_error": true })
        }).collect();
        let Some(last) = step.records.last().and_then(|&span| log.record_at(span)).filter(|_| !results.is_empty())
        else {
            continue;
        };
        let (uuid, message) =
            (string(&uuid::Uuid::new_v4().to_string()), json!({ "role": "user", "content": results }).to_string());
        let own =
            [("parentUuid", last.get("uuid").raw()), ("type", "\"user\""), ("message", &message), ("uuid", &uuid)];
        let shared = ["isSidechain", "userType", "cwd", "sessionId", "version", "timestamp"]
            .map(|key| (key, last.get(key).raw()));
        let record = format!("{}{}", framing::line_end(log.text), object(own.into_iter().chain(shared)));
        replacements.push(replacement(Span { start: last.span().end, ..last.span() }, record));
        answers.push((last.get("uuid").raw(), uuid));
    }
    replacements.extend(redirect(log, &answers.iter().map(|(call, answer)| (*call, answer.as_str())).collect()));
    replacements
}

/// Points each link to a key of `heirs` at its value. Both are JSON.
pub fn redirect(log: &Damaged, heirs: &HashMap<&str, &str>) -> Vec<Replacement> {
    let links = log
        .records
        .iter()
        .flat_map(|record| ["parentUuid", "logicalParentUuid", "leafUuid"].map(|key| record.root().get(key)));
    links
        .filter(|link| link.is_string())
        .filter_map(|link| Some(replacement(link.span(), *heirs.get(link.raw()).filter(|it| !it.is_empty())?)))
        .collect()
}
