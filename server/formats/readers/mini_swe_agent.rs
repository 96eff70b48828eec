//! mini-SWE-agent's `.traj.json`: chat messages with one shell command a turn.

use trajlint_model::{CallResult, EndingKind, PromptKind, Run, Text};

use super::Format;
use crate::builder::{RunBuilder, printed, shell_call};
use crate::chat::{self, Chat, actions, content};
use crate::json::Node;
use crate::log::Log;

pub const FORMAT: Format = Format { id: "mini-swe-agent", recognises, read };

/// What a command prints to end the run.
const SUBMIT_MARKS: [&str; 2] = ["COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT", "MINI_SWE_AGENT_FINAL_OUTPUT"];

fn recognises(record: Node) -> bool {
    // `trajectory_format` comes last, so a file that was cut short lacks it.
    record.get("trajectory_format").word().starts_with("mini-swe-agent") || record.at("info.mini_version").exists()
}

/// Whether a bare list of messages is this agent's.
pub fn wrote(messages: &[Node]) -> bool {
    let is_result = |message: &Node| chat::words(*message).head(16).starts_with("<returncode>");
    let submits = |message: &Node| SUBMIT_MARKS.iter().any(|mark| chat::words(*message).tail(400).contains(mark));
    messages.iter().any(|message| is_result(message) || message.at("extra.returncode").exists())
        || messages.iter().rev().take(2).any(submits)
}

fn read(log: &Log) -> Vec<Run> {
    log.records().filter(|document| recognises(document.root())).map(|document| read_run(document.root())).collect()
}

fn read_run(record: Node) -> Run {
    let mut builder = RunBuilder::default();
    builder.cover(record.span());
    read_messages(&mut builder, &record.get("messages").items().collect::<Vec<_>>());
    let info = record.get("info");
    end(&mut builder, info);
    let run = &mut builder.run;
    run.task_id = record.get("instance_id").owned();
    run.model = info.at("config.model.model_name").owned().or(run.model.take());
    run.cwd = info.at("config.environment.cwd").owned();
    run.usage.cost_usd = info.at("model_stats.instance_cost").number();
    builder.finish()
}

pub fn read_messages(builder: &mut RunBuilder, messages: &[Node]) {
    builder.run.producer = Some("mini-SWE-agent".into());
    let mut chat = Chat::new(builder, messages);
    chat.acts_in_text |= !messages.iter().any(|message| message.any(&["tool_calls", "output"]).is_array());
    for &message in messages {
        let (extra, record) = (message.get("extra"), message.span());
        if message.get("role").word() == "exit" {
            end(chat.builder, extra);
        } else if extra.get("interrupt_type").word() == "FormatError" {
            // The malformed reply survives only inside the complaint about it.
            let reply = extra.at("response.choices").item(0).get("message").or(extra.get("response"));
            let step = chat.add_step(reply, record);
            chat.builder.step(step).usage = content::usage(extra.at("response.usage"));
            chat.refuse(chat::words(message), record);
        } else if extra.has("interrupt_type") {
            add_interruption(chat.builder, message);
        } else if extra.get("exception_info").word() == "action was not executed" {
            // This stands in for the result of a command that the user refused, or that submitted.
        } else if extra.has("returncode") {
            let exception = extra.get("exception_info").text();
            let is_error = !exception.is_empty();
            let output = Text::lines([extra.get("raw_output").text(), exception]);
            let result = CallResult {
                output,
                record,
                is_error,
                exit_code: extra.get("returncode").number(),
                ..CallResult::default()
            };
            chat.answer(&content::answered_id(message), result);
        } else {
            add_message(&mut chat, message);
            if let Some(step) = chat.builder.run.steps.last_mut().filter(|step| step.span() == record) {
                step.time = step.time.or(extra.get("timestamp").time());
                step.usage.cost_usd = extra.get("cost").number().or(step.usage.cost_usd);
            }
        }
    }
    if let Some(&last) = messages.last().filter(|last| last.get("role").word() == "user") {
        take_submission(builder, last);
    }
}

/// The pattern that finds a command in a reply is a setting, so the commands that it found count.
fn add_message(chat: &mut Chat, message: Node) {
    let (found, record) = (message.at("extra.actions"), message.span());
    if !(chat.acts_in_text && found.is_array() && message.get("role").word() == "assistant") {
        return chat.add(message);
    }
    chat.acts_in_text = false;
    let id = chat.add_step(message, record);
    chat.acts_in_text = true;
    let step = chat.builder.step(id);
    step.message = actions::split(&step.message, record).0;
    found.items().for_each(|action| _ = chat.builder.add_call(id, shell_call(action.get("command").text(), record)));
}

fn add_interruption(builder: &mut RunBuilder, message: Node) {
    let (words, record) = (chat::words(message), message.span());
    match message.at("extra.interrupt_type").word() {
        "UserNewTask" => builder.request(words, record),
        "UserRejection" => {
            let refusal = CallResult { denied: true, ..printed(words, record) };
            while builder.answer_or_next("", refusal.clone()).is_some() {}
        }
        _ => builder.prompt(PromptKind::Interruption, words, record),
    }
}

/// Version 1 ends on a user's message that holds what the submitting command printed.
fn take_submission(builder: &mut RunBuilder, message: Node) {
    let Some(call) = builder.run.steps.last().and_then(|step| step.calls.first()) else { return };
    let (text, command) = (chat::words(message), call.input.stored());
    if SUBMIT_MARKS.iter().any(|mark| command.contains(mark)) && call.result.is_some() && !actions::is_result(&text) {
        builder.run.patch = patch(builder, text);
        builder.end(EndingKind::Finished, Text::default(), message.span());
    }
}

/// A submission is whatever the last command printed, so an empty one is an empty patch only if it asked for a diff.
fn patch(builder: &RunBuilder, submission: Text) -> Option<Text> {
    let command = builder.run.steps.last()?.calls.last()?.input.stored();
    let asks_for_diff = command.contains("git diff") || command.contains("patch");
    (submission.stored().contains("diff --git") || asks_for_diff).then_some(submission)
}

fn end(builder: &mut RunBuilder, info: Node) {
    let status = info.get("exit_status");
    let kind = match status.word() {
        "" => return,
        "Submitted" => EndingKind::Finished,
        "LimitsExceeded" | "RepeatedFormatError" => EndingKind::BudgetLimit,
        "TimeExceeded" => EndingKind::TimeLimit,
        "KeyboardInterrupt" | "UserInterruption" => EndingKind::Interrupted,
        error if error.contains("ContextWindow") => EndingKind::ContextLimit,
        error if ["API", "RateLimit", "Retry", "BadRequest"].iter().any(|word| error.contains(word)) => {
            EndingKind::ApiError
        }
        _ => EndingKind::Crashed,
    };
    builder.end(kind, status.text(), builder.run.ending.record.unwrap_or(status.span()));
    if kind == EndingKind::Finished {
        builder.run.patch = patch(builder, info.get("submission").text());
    }
}
