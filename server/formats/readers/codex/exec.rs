//! What `codex exec --json` prints. An item is both a call and its result, and is printed again as it changes.

use rustc_hash::FxHashMap;
use trajlint_model::{Call, CallId, EndingKind, EventKind, Run, Span, Text};

use super::output;
use crate::builder::{self, RunBuilder};
use crate::chat::content;
use crate::json::Node;
use crate::log::Log;

pub fn recognises(record: Node) -> bool {
    match record.get("type").word() {
        "thread.started" => record.has("thread_id"),
        "item.started" | "item.completed" => record.at("item.type").exists(),
        _ => record.has("id") && matches!(record.at("msg.type").word(), "task_started" | "exec_command_begin"),
    }
}

pub fn read(log: &Log) -> Vec<Run> {
    let (mut runs, mut reader) = (Vec::new(), Reader::default());
    for document in log.records() {
        let record = document.root();
        let thread = record.get("thread_id").owned().filter(|_| record.get("type").word() == "thread.started");
        if thread.is_some() && reader.builder.run.id.is_some() && thread != reader.builder.run.id {
            runs.push(std::mem::take(&mut reader).builder.finish());
        }
        reader.add(record);
    }
    runs.push(reader.builder.finish());
    runs
}

#[derive(Default)]
struct Reader {
    builder: RunBuilder,
    /// The items that have started and not yet completed.
    started: FxHashMap<String, CallId>,
}

impl Reader {
    fn add(&mut self, record: Node) {
        let (span, builder) = (record.span(), &mut self.builder);
        builder.cover(span);
        match record.get("type").word() {
            "thread.started" => {
                (builder.run.id, builder.run.producer) = (record.get("thread_id").owned(), Some("Codex".into()));
                self.started.clear();
            }
            "turn.started" => builder.run.ending = Default::default(),
            "turn.completed" => {
                builder.run.usage = content::usage(record.get("usage"));
                builder.end(EndingKind::Finished, Text::default(), span);
            }
            "turn.failed" => builder.fail_in_api(record.at("error.message").text(), span),
            "error" => builder.event(EventKind::ApiError, record.get("message").text(), span),
            "item.started" | "item.updated" => self.add_item(record.get("item"), span, false),
            "item.completed" => self.add_item(record.get("item"), span, true),
            _ if record.has("workdir") => {
                (builder.run.cwd, builder.run.model) = (record.get("workdir").owned(), record.get("model").owned());
                builder.run.producer = Some("Codex".into());
            }
            _ if record.has("prompt") => builder.request(record.get("prompt").text(), span),
            _ => self.add_old_event(record.get("msg"), span),
        }
    }

    fn add_item(&mut self, item: Node, record: Span, is_complete: bool) {
        let (id, kind) = (item.get("id"), item.any(&["type", "item_type"]).word());
        match kind {
            "reasoning" if is_complete => _ = self.builder.think(item.get("text").text(), record),
            "todo_list" if !is_complete => {
                let tasks = item.get("items").items().map(|task| task.get("text").text());
                self.builder.think(Text::lines(tasks), record);
            }
            "agent_message" | "assistant_message" if is_complete => {
                _ = self.builder.say(item.get("text").text(), record)
            }
            _ => {}
        }
        let call = match kind {
            "command_execution" => builder::shell_call(without_shell(item.get("command").text()), record),
            "file_change" => patch_call(
                item.get("changes").items().map(|it| (it.get("path").text(), it.get("kind").word(), it)),
                record,
            ),
            "mcp_tool_call" | "collab_tool_call" => {
                builder::call(id, item.get("tool"), item.any(&["arguments", "prompt"]), record)
            }
            "web_search" => builder::call(id, item.get("type"), item.get("query"), record),
            _ => return,
        };
        let known = self.started.remove(id.word());
        let call = known.unwrap_or_else(|| self.builder.act(Call { id: id.text(), ..call }));
        if is_complete {
            let mut result = output::execution(item, record);
            result.output.push_line(content::text(item.at("result.content").or(item.get("agents_states"))));
            result.output.push_line(item.at("error.message").text());
            self.builder.call(call).result = Some(result);
        } else {
            self.started.insert(id.word().to_owned(), call);
        }
    }

    /// Early releases print the events of Codex's inner protocol.
    fn add_old_event(&mut self, event: Node, record: Span) {
        let (builder, id) = (&mut self.builder, event.get("call_id"));
        let mut act = |call: Call| _ = builder.act(Call { id: id.text(), ..call });
        match event.get("type").word() {
            "exec_command_begin" => {
                let mut call =
                    Call { tool: "shell".into(), ..builder::shell_call(event.get("command").text(), record) };
                call.args[0].is_string = event.get("command").is_string();
                act(call);
            }
            "patch_apply_begin" => {
                let changes = event.get("changes").members().filter_map(|(path, change)| {
                    let (kind, details) = change.members().next()?;
                    Some((Text::from(&*trajlint_model::unescape(path)), kind, details))
                });
                act(patch_call(changes, record));
            }
            "mcp_tool_call_begin" => {
                act(builder::call(id, event.at("invocation.tool"), event.at("invocation.arguments"), record));
            }
            "exec_command_end" | "patch_apply_end" => _ = builder.answer(id.word(), output::execution(event, record)),
            "mcp_tool_call_end" => {
                let (output, error) = (content::text(event.at("result.Ok.content")), event.at("result.Err").text());
                builder.answer(id.word(), builder::printed_or_failed(output, error, record));
            }
            "agent_reasoning" => _ = builder.think(event.get("text").text(), record),
            "agent_message" => _ = builder.say(event.get("message").text(), record),
            "token_count" => {
                let usage = content::usage(event.at("info.last_token_usage").or(event));
                builder.run.usage = [builder.run.usage, usage].into_iter().sum();
            }
            "turn_diff" => builder.run.patch = Some(event.get("unified_diff").text()),
            "error" => builder.fail_in_api(event.get("message").text(), record),
            _ => {}
        }
    }
}

/// The model wrote only what is quoted in `bash -lc '…'`.
fn without_shell(command: Text) -> Text {
    match shlex::split(&command.decode()).as_deref() {
        Some([shell, flag, line]) if matches!(&**flag, "-lc" | "-c") && shell.ends_with("sh") => {
            Text::derived(line, command.span())
        }
        _ => command,
    }
}

/// As much of the patch as the stream tells, which is often only the files that it touched.
fn patch_call<'a>(changes: impl Iterator<Item = (Text, &'a str, Node<'a>)>, record: Span) -> Call {
    let mut patch = String::from("*** Begin Patch\n");
    for (path, kind, details) in changes {
        let verb = match kind {
            "add" => "Add",
            "delete" => "Delete",
            _ => "Update",
        };
        patch += &format!("*** {verb} File: {}\n{}", path.decode(), details.get("unified_diff").text().decode());
        details.get("content").text().decode().lines().for_each(|line| patch += &format!("+{line}\n"));
    }
    builder::spelled_call("apply_patch", [], Text::derived(patch + "*** End Patch", Some(record)), record)
}
