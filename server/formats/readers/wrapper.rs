//! A run in any format, inside an object that gives its verdict: `{"reward": 0, "trajectory": {…}}`.

use trajlint_model::{Outcome, Run, Verdict};

use super::{FORMATS, Format, messages};
use crate::json::{Document, Node};
use crate::log::Log;
use crate::verdicts;

const KEY: &str = "trajectory";

/// The format of what `record` wraps. A plain list of messages is left to their own reader.
pub fn inner_format(record: Node) -> Option<&'static Format> {
    let inner = record.get(KEY);
    if inner.is_object() {
        return FORMATS.iter().chain([&messages::FORMAT]).find(|format| (format.recognises)(inner));
    }
    inner.items().take(16).find_map(|item| FORMATS.iter().find(|format| (format.recognises)(item)))
}

pub fn read(log: &Log, format: &Format) -> Vec<Run> {
    let mut runs = Vec::new();
    for wrapper in Vec::from_iter(log.records()) {
        let (record, inner) = (wrapper.root(), wrapper.root().get(KEY));
        let held = inner.items().chain(inner.is_object().then_some(inner));
        log.put_back(held.filter_map(|node| Document::parse(log.source(), node.span().range())).collect());
        let verdict = verdicts::inline(record);
        for mut run in (format.read)(log) {
            if verdict.outcome != Outcome::Unknown {
                run.verdict = Verdict { tests: run.verdict.tests, ..verdict.clone() };
            }
            run.task_id = record.any(&["instance_id", "task_id", "task_name"]).owned().or(run.task_id);
            runs.push(Run { span: record.span(), ..run });
        }
    }
    runs
}
