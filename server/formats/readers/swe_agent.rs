//! SWE-agent's `.traj`, which holds the run twice: as steps, and as chat messages.

use trajlint_model::{Call, EndingKind, Run, Text, Usage};

use super::Format;
use crate::builder::{RunBuilder, printed};
use crate::chat::{self, actions, commands, content};
use crate::json::{Document, Node};
use crate::log::Log;
use crate::verdicts;

pub const FORMAT: Format = Format { id: "swe-agent", recognises, read };

fn recognises(record: Node) -> bool {
    let step = record.get("trajectory").item(0);
    let acts = |message: Node| message.has("role") && message.has("agent") && message.get("action").is_string();
    step.get("action").is_string() && step.has("observation") && step.has("response")
        || record.get("history").items().any(acts)
        || record.has("trajectory") && record.at("info.exit_status").exists()
}

fn read(log: &Log) -> Vec<Run> {
    log.records().filter(|document| recognises(document.root())).map(|document| read_run(document.root())).collect()
}

fn read_run(record: Node) -> Run {
    let mut builder = RunBuilder::default();
    builder.cover(record.span());
    let (steps, info) = (record.get("trajectory"), record.get("info"));
    // The messages come last, so a file that was cut short has them only inside its steps.
    let history = record.get("history").or(steps.item(0).any(&["query", "messages"]));
    let mut messages = history.items().filter(|message| !message.get("is_demo").is_true()).peekable();
    while let Some(message) = messages.next_if(|message| message.get("role").word() != "assistant") {
        match message.get("role").word() {
            "system" => builder.run.system_prompt.push_line(chat::words(message)),
            _ => builder.request(chat::words(message), message.span()),
        }
    }
    if steps.item(0).exists() {
        steps.items().filter(|step| !is_notice_of_exit(*step)).for_each(|step| add_step(&mut builder, step));
    } else {
        messages.for_each(|message| add_message(&mut builder, message));
    }
    end(&mut builder, info);
    let (run, totals, state) = (&mut builder.run, info.get("model_stats"), steps.item(0).get("state"));
    let embedded = |node: Node| Document::embedded(&node.text());
    run.producer = Some("SWE-agent".into());
    run.task_id = record.get("instance_id").owned();
    run.cwd = embedded(state).and_then(|state| state.root().get("working_dir").owned());
    run.model = embedded(record.get("replay_config")).and_then(|config| config.root().at("agent.model.name").owned());
    run.verdict = verdicts::inline(record);
    run.usage = Usage {
        input_tokens: totals.get("tokens_sent").number().unwrap_or(0),
        output_tokens: totals.get("tokens_received").number().unwrap_or(0),
        cost_usd: totals.get("instance_cost").number(),
        ..Usage::default()
    };
    builder.finish()
}

/// The harness writes its own giving up as if it were a step.
fn is_notice_of_exit(step: Node) -> bool {
    let action = step.get("action").word();
    (action.is_empty() || action.starts_with("exit")) && step.any(&["thought", "response"]).word().starts_with("Exit ")
}

fn add_step(builder: &mut RunBuilder, entry: Node) {
    let observation = entry.get("observation");
    let call = begin(builder, entry, entry.get("response"));
    let result = printed(content::text(observation), observation.or(entry).span());
    match call {
        Some(call) => _ = builder.act(Call { result: observation.is_set().then_some(result), ..call }),
        None if result.output.is_empty() => {}
        None => builder.refuse(result.output, result.record),
    }
}

fn add_message(builder: &mut RunBuilder, message: Node) {
    if message.get("role").word() == "assistant" {
        begin(builder, message, message.get("content")).into_iter().for_each(|call| _ = builder.act(call));
    } else {
        builder.answer_or_keep("", actions::result(&chat::words(message), message.span()));
    }
}

/// Starts the entry's step, and returns its call if it makes one.
fn begin(builder: &mut RunBuilder, entry: Node, reply: Node) -> Option<Call> {
    let id = builder.begin_step(entry.span());
    let (step, action) = (builder.step(id), entry.get("action").text());
    let blocks = entry.get("thinking_blocks").items().map(|block| block.get("thinking").text());
    step.thought = Text::lines(blocks);
    step.message = content::text(entry.get("thought").or(reply));
    (!action.decode().trim().is_empty()).then(|| commands::call(&action, entry.span()))
}

fn end(builder: &mut RunBuilder, info: Node) {
    let status = info.get("exit_status");
    match status.word() {
        "" => return,
        "submitted" | "exit_forfeit" | "exit_command" => {
            builder.end(EndingKind::Finished, status.text(), status.span())
        }
        _ => builder.fail(status.text(), status.span()),
    }
    builder.run.patch = Some(info.get("submission").text());
}
