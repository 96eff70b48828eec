//! OpenTelemetry spans under the GenAI or the OpenInference conventions, in any of their containers.

mod attributes;

use attributes::Attributes;
use trajlint_model::{Call, Run, Text, Usage};

use super::Format;
use crate::builder::{self, printed_or_failed};
use crate::chat::speakers::Role;
use crate::chat::{content, shapes};
use crate::json::{Document, Node};
use crate::log::Log;
use crate::spans::{self, Operation, Work, said};

pub const FORMAT: Format = Format { id: "opentelemetry", recognises, read };

/// The lists on the way down to a span in OTLP, Tempo, Jaeger and their relatives.
const CONTAINERS: &[&str] = &[
    "resourceSpans",
    "resource_spans",
    "batches",
    "scopeSpans",
    "scope_spans",
    "instrumentationLibrarySpans",
    "data",
    "spans",
    "child_spans",
];

fn recognises(record: Node) -> bool {
    is_span(record) || record.any(CONTAINERS).items().take(4).any(recognises)
}

fn is_span(node: Node) -> bool {
    ids(node).any(&["spanId", "spanID", "span_id"]).is_string()
        && node.any(&["name", "operationName", "span_name"]).is_string()
}

fn ids(span: Node) -> Node {
    span.get("context").or(span)
}

fn read(log: &Log) -> Vec<Run> {
    let mut operations = Vec::new();
    log.records().for_each(|document| collect(document.root(), &mut operations));
    spans::runs(operations)
}

fn collect(node: Node, operations: &mut Vec<Operation>) {
    operations.extend(is_span(node).then(|| operation(node)));
    node.any(CONTAINERS).items().for_each(|inner| collect(inner, operations));
}

fn operation(span: Node) -> Operation {
    let (attributes, id) = (Attributes::of(span), |node: Node| node.owned().unwrap_or_default());
    let start = span.any(&["startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time", "timestamp"]);
    let parent =
        span.any(&["parentSpanId", "parent_span_id", "parent_id"]).or(span.get("references").item(0).get("spanID"));
    let error = error(span, &attributes);
    Operation {
        trace: id(ids(span).any(&["traceId", "traceID", "trace_id"])),
        id: id(ids(span).any(&["spanId", "spanID", "span_id"])),
        parent: id(parent),
        record: span.span(),
        start: (start.time(), start.number().unwrap_or(0)),
        work: work(span, &attributes, &error),
        error,
    }
}

fn events(span: Node) -> impl Iterator<Item = Node> {
    span.any(&["events", "span_events", "logs"]).items()
}

/// An exception that was handled leaves an event too, so it counts only if the status is not `OK`.
fn error(span: Node, attributes: &Attributes) -> Text {
    let status = span.get("status");
    let code =
        status.any(&["code", "status_code"]).or(span.get("status_code")).or(attributes.any(&["otel.status_code"]));
    let code = code.string().unwrap_or_default().to_ascii_uppercase();
    let exception = events(span)
        .map(Attributes::of)
        .map(|it| it.any(&["exception.message", "exception.type"]))
        .find(|it| it.exists());
    let stated = status.any(&["message", "description"]).or(attributes.any(&["otel.status_description"]));
    let words = [Some(stated), exception, Some(attributes.any(&["error.type"]))]
        .into_iter()
        .flatten()
        .map(Node::text)
        .find(|it| !it.is_empty());
    match &*code {
        "2" | "ERROR" | "STATUS_CODE_ERROR" => words.unwrap_or_else(|| "error".into()),
        "1" | "OK" | "STATUS_CODE_OK" => Text::default(),
        _ => words.unwrap_or_default(),
    }
}

fn work(span: Node, attributes: &Attributes, error: &Text) -> Work {
    let name = span.any(&["name", "operationName", "span_name"]);
    match attributes
        .any(&["openinference.span.kind", "gen_ai.operation.name", "llm.request.type", "traceloop.span.kind"])
        .word()
    {
        "TOOL" | "execute_tool" | "tool" => Work::Tool(Box::new(tool_call(span, name, attributes, error))),
        "AGENT" | "invoke_agent" | "agent" => {
            Work::Agent(attributes.any(&["gen_ai.agent.name", "agent.name"]).or(name).owned().unwrap_or_default())
        }
        "LLM" | "chat" | "generate_content" | "text_completion" | "completion" => request(span, attributes),
        "" if attributes.any(&["gen_ai.request.model"]).exists() => request(span, attributes),
        _ => Work::Other,
    }
}

fn tool_call(span: Node, name: Node, attributes: &Attributes, error: &Text) -> Call {
    let id = attributes.any(&["gen_ai.tool.call.id", "tool_call.id", "tool.id"]);
    let tool = attributes.any(&["gen_ai.tool.name", "tool.name", "traceloop.entity.name"]).or(name);
    let input = attributes.any(&[
        "gen_ai.tool.call.arguments",
        "gcp.vertex.agent.tool_call_args",
        "tool_arguments",
        "input.value",
        "traceloop.entity.input",
    ]);
    let output = attributes.any(&[
        "gen_ai.tool.call.result",
        "gcp.vertex.agent.tool_response",
        "tool_response",
        "output.value",
        "traceloop.entity.output",
    ]);
    // Older instrumentation has both in events.
    let in_event = |name: &str, key| {
        events(span).find(|it| it.get("name").word() == name).map(|it| Attributes::of(it).any(&[key]))
    };
    let input = in_event("gen_ai.tool.message", "content").map_or(input, |it| input.or(it));
    let output = in_event("gen_ai.choice", "message").map_or(output, |it| output.or(it));
    // A wrapped Python function records how it was called, and an MCP tool its whole response.
    let (python, response) = (Document::embedded(&input.text()), Document::embedded(&output.text()));
    let keywords = python.as_ref().map(|it| it.root().get("kwargs")).filter(|it| it.members().next().is_some());
    let is_text =
        |block: Node| block.get("text").is_string() && block.members().all(|(key, _)| matches!(key, "text" | "type"));
    let blocks = response.as_ref().map(Document::root).filter(|it| it.item(0).exists() && it.items().all(is_text));
    let output = blocks.map_or(output.text(), content::text);
    let response = response
        .as_ref()
        .map(|it| shapes::unwrapped(it.root()))
        .filter(|it| it.has("content") && (it.has("isError") || it.has("tool_call_id")));
    let mut result = printed_or_failed(
        response.map_or(output, |it| content::result_text(it.get("content"))),
        error.clone(),
        span.span(),
    );
    result.is_error |= response.is_some_and(|it| it.get("isError").is_true() || it.get("status").word() == "error");
    Call { result: Some(result), ..builder::call(id, tool, keywords.unwrap_or(input), span.span()) }
}

fn request(span: Node, attributes: &Attributes) -> Work {
    let messages = |flattened: [&str; 2], whole: &[&str], role: Role| {
        let found = flattened.iter().map(|prefix| attributes.messages(prefix, role)).find(|all| !all.is_empty());
        found.unwrap_or_else(|| said::all_in(attributes.any(whole), role))
    };
    let mut input = said::all_in(attributes.any(&["gen_ai.system_instructions"]), Role::System);
    let whole = ["gen_ai.input.messages", "gcp.vertex.agent.llm_request", "gen_ai.prompt", "input.value"];
    input.extend(messages(["llm.input_messages.", "gen_ai.prompt."], &whole, Role::User));
    let whole = ["gen_ai.output.messages", "gcp.vertex.agent.llm_response", "gen_ai.completion", "output.value"];
    let mut reply = messages(["llm.output_messages.", "gen_ai.completion."], &whole, Role::Model);
    // Older instrumentation has an event for each message.
    for event in events(span) {
        let body = Attributes::of(event).any(&["gen_ai.event.content", "message", "content"]);
        match event.get("name").word() {
            "gen_ai.system.message" => input.extend(said::all_in(body, Role::System)),
            "gen_ai.user.message" => input.extend(said::all_in(body, Role::User)),
            "gen_ai.assistant.message" => input.push(said::Said::new(Role::Model, Text::default())),
            "gen_ai.choice" => reply.extend(said::all_in(body, Role::Model)),
            _ => {}
        }
    }
    let count = |keys| attributes.any(keys).number().unwrap_or(0);
    let usage = Usage {
        input_tokens: count(&["gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"]),
        output_tokens: count(&[
            "gen_ai.usage.output_tokens",
            "gen_ai.usage.completion_tokens",
            "llm.token_count.completion",
        ]),
        cached_tokens: count(&[
            "gen_ai.usage.cache_read.input_tokens",
            "gen_ai.usage.cache_read_input_tokens",
            "llm.token_count.prompt_details.cache_read",
        ]),
        cost_usd: attributes.any(&["llm.cost.total", "operation.cost", "gen_ai.usage.cost"]).number(),
    };
    Work::model(
        input,
        reply,
        attributes.any(&["gen_ai.response.model", "gen_ai.request.model", "llm.model_name"]).owned(),
        usage,
    )
}
