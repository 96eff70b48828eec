//! Langfuse's traces with their observations, which are spans.

use trajlint_model::{Call, CallResult, Run, Text, Usage};

use super::Format;
use crate::builder::{self, printed_or_failed};
use crate::chat::content;
use crate::chat::speakers::Role;
use crate::json::{Document, Node};
use crate::log::Log;
use crate::spans::{self, Operation, Work, said};

pub const FORMAT: Format = Format { id: "langfuse", recognises, read };

fn recognises(record: Node) -> bool {
    observations(record).next().is_some()
}

/// They stand beside the trace, inside it, in a page of the API's answer, or alone.
fn observations(record: Node) -> impl Iterator<Item = Node> {
    let listed = record.any(&["observations", "data"]).or(record.at("trace.observations")).items();
    listed.chain([record]).filter(|it| ["traceId", "startTime", "type", "level"].iter().all(|key| it.has(key)))
}

fn read(log: &Log) -> Vec<Run> {
    let mut operations = Vec::new();
    log.records().for_each(|document| operations.extend(observations(document.root()).map(operation)));
    spans::runs(operations)
}

fn operation(observation: Node) -> Operation {
    let (record, input, output) = (observation.span(), observation.get("input"), observation.get("output"));
    let stated = Some(observation.get("statusMessage").text()).filter(|it| !it.is_empty());
    let error =
        if observation.get("level").word() == "ERROR" { stated.unwrap_or("error".into()) } else { Text::default() };
    let work = match observation.get("type").word() {
        "GENERATION" => {
            let usage = usage(observation);
            Work::model(
                said::all_in(input, Role::User),
                said::all_in(output, Role::Model),
                observation.get("model").owned(),
                usage,
            )
        }
        "TOOL" => {
            // The second version of the API gives inputs and outputs as JSON inside a string.
            let embedded = output.is_string().then(|| Document::embedded(&output.text())).flatten();
            let output = embedded.as_ref().map(Document::root).filter(|it| it.has("content")).unwrap_or(output);
            let attributes = observation.at("metadata.attributes");
            let tool = attributes.get("gen_ai.tool.name").or(observation.get("name"));
            let call = builder::call(
                attributes.get("gen_ai.tool.call.id").or(output.get("tool_call_id")),
                tool,
                input,
                record,
            );
            let result =
                printed_or_failed(content::result_text(output.get("content").or(output)), error.clone(), record);
            let result = CallResult { is_error: result.is_error || output.get("status").word() == "error", ..result };
            Work::Tool(Box::new(Call { result: Some(result), ..call }))
        }
        "AGENT" => Work::Agent(observation.get("name").owned().unwrap_or_default()),
        _ => Work::Other,
    };
    let [trace, id, parent] =
        ["traceId", "id", "parentObservationId"].map(|key| observation.get(key).owned().unwrap_or_default());
    Operation { trace, id, parent, record, start: (observation.get("startTime").time(), 0), error, work }
}

/// Each kind of token has a key of its own, such as `input_cache_read` or `output_reasoning`, and no token is counted twice.
fn usage(observation: Node) -> Usage {
    let counts = observation.any(&["usageDetails", "usage"]).members().filter(|(key, _)| !key.ends_with("Cost"));
    let sum = |is_wanted: fn(&str) -> bool| {
        counts.clone().filter(|(key, _)| is_wanted(key)).map(|(_, tokens)| tokens.count()).sum()
    };
    Usage {
        input_tokens: sum(|key| key.contains("input")),
        cached_tokens: sum(|key| key.contains("input") && (key.contains("cache_read") || key.contains("cached"))),
        output_tokens: sum(|key| key.contains("output")),
        cost_usd: observation.at("costDetails.total").number(),
    }
}
