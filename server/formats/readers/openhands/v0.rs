//! The first generation's events, which name their kind under `action` or `observation`.

use trajlint_model::{Call, EventKind, PromptKind, Span, Text};

use super::{Reader, command_result, skills, totals};
use crate::builder;
use crate::chat::{content, harness, status};
use crate::json::Node;

pub fn is_event(event: Node) -> bool {
    let is_action = event.get("action").is_string() && event.get("args").is_object();
    let is_observation = event.get("observation").is_string() && event.get("extras").is_object();
    (is_action || is_observation) && event.has("message")
}

impl Reader {
    pub(super) fn add_v0(&mut self, event: Node) {
        // The resolver's old files have no `args`, `extras` or `source`.
        let (record, args) = (event.span(), event.get("args").or(event));
        let is_agents =
            event.get("source").word() == "agent" || args.get("wait_for_response").is_true() && !event.has("source");
        match event.get("action").word() {
            "" => self.add_observation(event),
            "null" | "recall" | "change_agent_state" | "condensation_request" => {}
            "system" => {
                self.builder.run.system_prompt = args.get("content").text();
                self.builder.run.tools = content::tools(args.get("tools"));
            }
            "condensation" => self.builder.event(EventKind::Compaction, args.get("summary").text(), record),
            "message" if is_agents => {
                let step = self.builder.begin_step(record);
                self.builder.step(step).message = args.get("content").text();
            }
            "message" => self.add_prompt(args.get("content").text(), record),
            _ if event.get("source").word() == "user" => {
                self.builder.prompt(PromptKind::Context, event.get("message").text(), record)
            }
            _ => self.add_action(event, args),
        }
        if event.get("llm_metrics").is_object() {
            self.builder.run.usage = totals(event.get("llm_metrics"));
        }
    }

    fn add_action(&mut self, event: Node, args: Node) {
        let (record, metadata) = (event.span(), event.get("tool_call_metadata"));
        let (response, expected) = (metadata.get("model_response"), metadata.get("total_calls_in_response").number());
        let reply = response.get("choices").item(0).get("message");
        let is_same = std::mem::replace(&mut self.reply, response.get("id").word().to_owned()) == self.reply;
        let id = self.builder.step_for(record, |step| is_same && Some(step.calls.len()) < expected);
        let step = self.builder.step(id);
        if step.calls.is_empty() {
            let is_its_argument = event.get("action").word() == "think";
            step.thought = reply.get("reasoning_content").text();
            step.message = if reply.exists() || is_its_argument {
                content::text(reply.get("content"))
            } else {
                args.get("thought").text()
            };
            step.usage = content::usage(response.get("usage"));
        }
        self.builder.run.model = self.builder.run.model.take().or_else(|| response.get("model").owned());
        let call = self.builder.add_call(id, call_of(event, record));
        harness::add_words_of_call(&mut self.builder, call);
    }

    fn add_observation(&mut self, event: Node) {
        let (record, kind, extras) = (event.span(), event.get("observation").word(), event.get("extras").or(event));
        let run = &mut self.builder.run;
        match kind {
            "agent_state_changed" if extras.get("agent_state").word() == "error" => {
                self.builder.fail(extras.get("reason").text(), record)
            }
            "" | "null" | "recall" | "agent_state_changed" | "condense" => {}
            _ => {
                run.cwd = run.cwd.take().or_else(|| extras.at("metadata.working_dir").owned());
                let mut result = command_result(event.get("content").text(), extras, record);
                result.denied = kind == "user_rejected";
                result.is_error = kind == "error" || extras.get("error").is_true() || result.output.head(6) == "ERROR:";
                let cause = event.get("cause").string().unwrap_or_default();
                match self.builder.answer_or_next(&cause, result.clone()) {
                    Some(call) => status::read(self.builder.call(call)),
                    // A reply that could not be parsed leaves only the complaint about it.
                    None => self.builder.prompt(PromptKind::Context, result.output, record),
                }
            }
        }
    }
}

/// The call behind an action, under the action's id: as the model wrote it if that is recorded, otherwise as it ran.
pub fn call_of(event: Node, record: Span) -> Call {
    let metadata = event.get("tool_call_metadata");
    let mut written = metadata.at("model_response.choices").item(0).at("message.tool_calls").items();
    let written = written.find(|call| call.get("id").raw() == metadata.get("tool_call_id").raw());
    let mut call = written.map_or_else(|| call_as_run(event, record), |call| content::call(call, record));
    call.args.retain(|arg| arg.is_string || arg.value.stored() != "null");
    let skill = call.arg("code").and_then(|cell| skills::call(cell, record));
    Call { id: event.get("id").text(), ..skill.unwrap_or(call) }
}

fn call_as_run(event: Node, record: Span) -> Call {
    let (kind, args) = (event.get("action"), event.get("args").or(event));
    let (tool, names): (&str, &[&str]) = match kind.word() {
        "run" => ("execute_bash", &["command"]),
        "run_ipython" => ("execute_ipython_cell", &["code"]),
        "read" => ("read", &["path", "view_range"]),
        "write" => ("write", &["path", "content"]),
        "edit" if args.get("command").string().is_some() => {
            ("str_replace_editor", &["command", "path", "file_text", "old_str", "new_str", "insert_line"])
        }
        "edit" => ("edit_file", &["path", "content"]),
        "think" => ("think", &["thought"]),
        "finish" => ("finish", &["final_thought"]),
        "browse" | "browse_interactive" => ("browser", &["url", "browser_actions"]),
        _ => return builder::call(event.get("id"), kind, args, record),
    };
    let mut call = builder::call(event.get("id"), kind, args, record);
    call.args.retain(|arg| names.contains(&&*arg.name));
    let input = if call.args.is_empty() { Text::default() } else { call.input };
    Call { tool: tool.into(), input, ..call }
}
