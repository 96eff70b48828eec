//! A Claude Code session, cut short under a new id.

use serde_json::{Value, json};
use trajlint_model::{Step, Trace};

use crate::record::Record;
use crate::{Change, Plan};

pub fn fork(trace: &Trace, step: &Step, directive: &str) -> Option<Plan> {
    let source = trace.source(step.span().file);
    let dropped = Record::parse(&source.text()[step.span().range()])?;
    let id = Value::from(uuid::Uuid::new_v4().to_string());
    let mut prompt = json!({
        "parentUuid": dropped.get("parentUuid")?,
        "isSidechain": false,
        "userType": "external",
        "cwd": dropped.get("cwd"),
        "sessionId": id,
        "version": dropped.get("version"),
        "type": "user",
        "message": { "role": "user", "content": directive },
        "uuid": uuid::Uuid::new_v4().to_string(),
    });
    prompt["timestamp"] = dropped.get("timestamp")?;
    // Records without a uuid are bookkeeping, some of which names the original's last record as the one to resume from.
    let kept =
        source.text()[..step.span().start].lines().filter_map(Record::parse).filter(|it| it.get("uuid").is_some());
    let text =
        kept.map(|record| record.with("sessionId", &id)).chain([prompt.to_string()]).map(|line| line + "\n").collect();
    // Claude Code appends to the file that is named after the session.
    let path = source.path().with_file_name(format!("{}.jsonl", id.as_str()?));
    let note = format!("Resume it with: claude --resume {}", shlex::try_quote(&path.to_string_lossy()).ok()?);
    Some(Plan { changes: vec![Change::Create { path, text }], note })
}

#[cfg(test)]
mod tests {
    use trajlint_model::{FileId, Source};

    use super::*;

    #[test]
    fn the_directive_takes_the_place_of_the_step() {
        let text = include_str!("../../../fixtures/stale-edit.jsonl");
        let source = Source::new(FileId::MAIN, "logs/a.jsonl", text.to_owned());
        let line = text.lines().nth(4).unwrap();
        let start = text.find(line).unwrap();
        let step = Step { records: vec![source.span(start..start + line.len())], ..Step::default() };
        let trace = Trace { format: String::new(), sources: vec![source], runs: Vec::new(), damage: Vec::new() };
        let forked = fork(&trace, &step, "Stop").unwrap().changes[0].new_text();
        let records: Vec<Value> = forked.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!((records.len(), &records[4]["parentUuid"]), (5, &records[3]["uuid"]));
        assert!(records.iter().all(|record| record["sessionId"] == records[4]["sessionId"]));
    }
}
