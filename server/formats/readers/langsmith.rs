//! LangSmith's runs, which are spans: exported whole, or uploaded as a `post` and a later `patch`.

use rustc_hash::FxHashMap;
use trajlint_model::{Call, Run};

use super::Format;
use crate::builder::{self, printed_or_failed};
use crate::chat::content;
use crate::chat::speakers::Role;
use crate::json::{Document, Node};
use crate::log::Log;
use crate::spans::{self, Operation, Work, said};

pub const FORMAT: Format = Format { id: "langsmith", recognises, read };

fn recognises(record: Node) -> bool {
    record.has("run_type") && record.any(&["dotted_order", "trace_id"]).is_string()
}

fn read(log: &Log) -> Vec<Run> {
    let documents: Vec<_> = log.records().collect();
    let mut records: Vec<_> = documents.iter().map(Document::root).collect();
    let mut at = 0;
    while let Some(&record) = records.get(at) {
        records.extend(record.get("child_runs").items());
        at += 1;
    }
    let ends = records.iter().filter(|it| it.any(&["outputs", "error"]).is_set());
    let ends: FxHashMap<_, _> = ends.map(|&end| (end.get("id").word(), end)).collect();
    let starts = records.iter().filter(|record| record.get("run_type").is_set());
    spans::runs(starts.map(|&start| operation(start, ends.get(start.get("id").word()).copied().unwrap_or(start))))
}

fn operation(start: Node, end: Node) -> Operation {
    let (inputs, outputs, error) =
        (start.get("inputs").or(end.get("inputs")), end.get("outputs"), end.get("error").text());
    let work = match start.get("run_type").word() {
        "llm" => {
            let message = outputs.get("generations").item(0).item(0).at("message.kwargs");
            let usage = message
                .get("usage_metadata")
                .or(outputs.any(&["usage_metadata", "usage"]))
                .or(outputs.at("llm_output.token_usage"));
            let model = start.at("extra.metadata.ls_model_name").or(outputs.at("llm_output.model_name")).owned();
            Work::model(
                said::all_in(inputs, Role::User),
                said::all_in(outputs, Role::Model),
                model,
                content::usage(usage.or(end)),
            )
        }
        "tool" => {
            let output = outputs.get("output").or(outputs);
            let message = output.get("kwargs").or(output);
            let mut result =
                printed_or_failed(content::result_text(message.get("content").or(output)), error.clone(), end.span());
            result.is_error |= message.get("status").word() == "error";
            let call = builder::call(
                message.get("tool_call_id"),
                start.get("name"),
                inputs.get("input").or(inputs),
                start.span(),
            );
            Work::Tool(Box::new(Call { result: Some(result), ..call }))
        }
        _ => Work::Other,
    };
    let [trace, id, parent] = ["trace_id", "id", "parent_run_id"].map(|key| start.get(key).owned().unwrap_or_default());
    // A step's own record is the one that holds what the model said.
    let record = if matches!(work, Work::Model(_)) { end } else { start }.span();
    Operation { trace, id, parent, record, start: (start.get("start_time").time(), 0), error, work }
}
