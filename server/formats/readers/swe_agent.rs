//! SWE-agent's `.traj`, which holds the run twice: as steps, and as chat messages.

use trajlint_model::{Call, EndingKind, Run, Text, Usage};

use super::Format;
use crate::builder::{RunBuilder, printed};
use crate::chat::{self, actions, commands, content, status};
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
        let following = steps.items().skip(1).chain([steps.any(&[])]);
        for (step, next) in steps.items().zip(following).filter(|(step, _)| !is_notice_of_exit(*step)) {
            add_step(&mut builder, step, next);
        }
    } else {
        messages.for_each(|message| add_message(&mut builder, message));
    }
    end(&mut builder, info);
    let (run, totals) = (&mut builder.run, info.get("model_stats"));
    run.producer = Some("SWE-agent".into());
    run.task_id = record.get("instance_id").owned();
    run.cwd = working_folder(steps);
    run.model = Document::embedded(&record.get("replay_config").text())
        .and_then(|config| config.root().at("agent.model.name").owned());
    run.verdict = verdicts::inline(record);
    run.usage = Usage {
        input_tokens: totals.get("tokens_sent").number().unwrap_or(0),
        output_tokens: totals.get("tokens_received").number().unwrap_or(0),
        cost_usd: totals.get("instance_cost").number(),
        ..Usage::default()
    };
    builder.finish()
}

pub fn working_folder(steps: Node) -> Option<String> {
    steps.items().find_map(|step| Document::embedded(&step.get("state").text())?.root().get("working_dir").owned())
}

/// The harness writes its own giving up as if it were a step.
pub fn is_notice_of_exit(step: Node) -> bool {
    let (action, words) = (step.get("action").word(), step.any(&["thought", "response"]).word());
    (action.is_empty() || action.starts_with("exit"))
        && (words.starts_with("Exit ") || words.starts_with("Exiting due to "))
}

/// What the harness said to a reply that was malformed, blocked or no valid shell, none of which it runs.
/// Such a step has no time, state or observation, and the complaint survives only in the `next` step's query.
pub fn complaint(step: Node, next: Node) -> Option<Text> {
    let has_no_state = step.get("state").is_object() && step.get("state").members().next().is_none();
    let never_ran =
        has_no_state && step.get("execution_time").number() == Some(0.0) && step.get("observation").text().is_empty();
    never_ran.then(|| next.get("query").items().last().map_or("[not run]".into(), chat::words))
}

fn add_step(builder: &mut RunBuilder, entry: Node, next: Node) {
    let observation = entry.get("observation");
    let call = begin(builder, entry, entry.get("response"));
    let result = printed(content::text(observation), observation.or(entry).span());
    match (call, complaint(entry, next)) {
        (call, Some(complaint)) => {
            call.into_iter().for_each(|call| _ = builder.act(call));
            builder.refuse(complaint, result.record);
        }
        (Some(mut call), _) => {
            call.result = observation.is_set().then_some(result);
            status::read(&mut call);
            builder.act(call);
        }
        (None, _) if result.output.is_empty() => {}
        (None, _) => builder.refuse(result.output, result.record),
    }
}

fn add_message(builder: &mut RunBuilder, message: Node) {
    if message.get("role").word() == "assistant" {
        begin(builder, message, message.get("content")).into_iter().for_each(|call| _ = builder.act(call));
    } else if let Some(call) = builder.answer_or_keep("", actions::result(&chat::words(message), message.span())) {
        status::read(builder.call(call));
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
        "submitted" | "exit_forfeit" | "submitted (exit_forfeit)" | "exit_command" => {
            builder.end(EndingKind::Finished, status.text(), status.span())
        }
        _ => builder.fail(status.text(), status.span()),
    }
    builder.run.patch = Some(info.get("submission").text());
}
