//! One call and its result: a command as a script, an edit as a diff, anything else by its arguments.

use askama::Template;
use trajlint_analysis::facts::{Action, CallFacts, Edit, EditKind, Status};
use trajlint_model::{Arg, Call, CallId, CallResult, counted, one_line};

use super::listing::{self, language_of, printable};
use super::prose::prose;
use super::todos::Todos;
use super::{Html, Reading, html};
use crate::{line_diff, shapes};

/// An output's first errors are enough to lead the eye.
const MOST_ERRORS: usize = 12;
/// Longer words to or from a subagent start closed.
const LONGEST_OPEN_PROSE: usize = 1200;

#[derive(Template)]
#[template(path = "call.html", whitespace = "minimize")]
struct CallView {
    /// Empty for a step's only call, which its summary names.
    tool: String,
    inputs: Vec<Input>,
    /// How many steps its subagent took, and those.
    subagent: Option<(String, Html)>,
    result: Option<ResultView>,
}

struct Input {
    caption: String,
    /// A short value, which stands beside the caption.
    value: String,
    body: Html,
    is_folded: bool,
}

struct ResultView {
    caption: String,
    has_failed: bool,
    is_open: bool,
    body: Html,
}

impl Reading {
    pub(super) fn call(&self, id: CallId, with_subagents: bool) -> Html {
        let (call, facts) = (self.analysis.run().call(id), self.analysis.facts().call(id));
        let is_one_of_many = self.analysis.run().step(id.step).calls.len() > 1;
        let subagent = self.nested.get(&Some(id)).filter(|_| with_subagents).map(|steps| {
            (counted(steps.len(), "step"), html(steps.iter().map(|&step| self.step(step, true)).collect::<String>()))
        });
        html(CallView {
            tool: if is_one_of_many { one_line(&call.tool, 60) } else { String::new() },
            inputs: self.inputs(id, call, facts),
            subagent,
            result: call.result.as_ref().map(|result| self.result(result, facts, is_one_of_many)),
        })
    }

    fn inputs(&self, id: CallId, call: &Call, facts: &CallFacts) -> Vec<Input> {
        if let Some(command) = &facts.command {
            let command = command.decode();
            let is_option = |arg: &&Arg| !["command", "cmd"].contains(&&*arg.name) && arg.value.decode() != command;
            let options = call.args.iter().filter(is_option).map(|arg| format!("{}: {}", arg.name, arg.value.decode()));
            let options = one_line(&options.collect::<Vec<_>>().join(" · "), usize::MAX);
            return vec![Input::block("", listing::code(&command, "sh")), Input::short(&options, "")];
        }
        let edits = facts.edits().filter(|edit| !edit.old.is_empty() || !edit.new.is_empty());
        let mut inputs: Vec<_> = edits.map(|edit| self.edit(id, edit)).collect();
        if inputs.is_empty() && call.args.is_empty() && !shapes::is_empty_input(call) {
            return vec![Input::block("", listing::code(&call.input.decode(), ""))];
        }
        if inputs.is_empty() {
            let input = |(index, arg): (usize, &Arg)| match shapes::repetition(call, index) {
                Some(words) => Input::short(&format!("{}: {words}", one_line(&arg.name, 60)), ""),
                None => argument(arg, facts),
            };
            return call.args.iter().enumerate().map(input).collect();
        }
        for action in &facts.actions {
            let name = |file| printable(&self.analysis.facts().files[file].name);
            match *action {
                Action::Delete { file } => inputs.push(Input::short("deletes", &name(file))),
                Action::Move { from, to } => {
                    inputs.push(Input::short("moves", &format!("{} → {}", name(from), name(to))))
                }
                _ => {}
            }
        }
        inputs
    }

    fn edit(&self, id: CallId, edit: &Edit) -> Input {
        let name = printable(&self.analysis.facts().files[edit.file].name);
        let caption = match &edit.kind {
            EditKind::Write => format!("{name}, written whole"),
            EditKind::Append => format!("{name}, at its end"),
            EditKind::Replace { all: true } => format!("{name}, wherever it matches"),
            EditKind::Lines(lines) => format!("{name}, in place of lines {} to {}", lines.start(), lines.end()),
            EditKind::Insert { after } => format!("{name}, after line {after}"),
            _ => name.to_string(),
        };
        let (old, new) = (edit.old.decode(), edit.new.decode());
        let quotes: Vec<_> =
            self.quotes.get(&id.step).into_iter().flatten().take(MOST_ERRORS).map(String::as_str).collect();
        Input::block(&caption, listing::diff(&line_diff::rows(old.lines(), new.lines()), language_of(&name), &quotes))
    }

    fn result(&self, result: &CallResult, facts: &CallFacts, is_one_of_many: bool) -> ResultView {
        let output = result.output.decode();
        let has_failed = matches!(facts.status, Status::Failed | Status::Rejected);
        let mut caption = match facts.status {
            Status::Failed => "Failed",
            Status::Rejected => "Refused",
            Status::Ok | Status::Pending => "Result",
        }
        .to_owned();
        if let Some(code) = result.exit_code.filter(|&code| code != 0) {
            caption += &format!(", exit code {code}");
        }
        let errors: Vec<_> = facts.failures.iter().take(MOST_ERRORS).map(|failure| failure.line.trim()).collect();
        let body = match &facts.actions[..] {
            [Action::Delegate] if !has_failed => prose(&output),
            [Action::Read { file, .. }] if !has_failed => {
                listing::code(&output, language_of(&self.analysis.facts().files[*file].name))
            }
            _ if shapes::is_diff(&output) => listing::patch(&output, ""),
            _ if has_failed => listing::output(&output, "", &errors),
            _ => listing::json(&output).unwrap_or_else(|| listing::output(&output, "", &errors)),
        };
        // A tool that edits or plans only confirms what it was given.
        let only_confirms =
            facts.command.is_none() && facts.actions.iter().any(|it| matches!(it, Action::Edit(_) | Action::Plan));
        let is_long_report = matches!(facts.actions[..], [Action::Delegate]) && output.len() > LONGEST_OPEN_PROSE;
        let is_one_read_of_many = is_one_of_many && matches!(facts.actions[..], [Action::Read { .. }]);
        let is_open = has_failed || !(only_confirms || is_long_report || is_one_read_of_many);
        ResultView { caption, has_failed, is_open, body }
    }
}

fn argument(arg: &Arg, facts: &CallFacts) -> Input {
    const LONGEST_SHORT_VALUE: usize = 200;
    let (name, value) = (one_line(&arg.name, 60), arg.value.decode());
    if let Some(todos) = Todos::parse(&value) {
        return Input::block("", html(todos));
    }
    if value.len() <= LONGEST_SHORT_VALUE && !value.contains('\n') {
        return Input::short(&name, &printable(&value));
    }
    if !arg.is_string {
        let indented = serde_json::from_str::<serde_json::Value>(&value).map(|json| format!("{json:#}"));
        return Input::block(&name, listing::code(indented.as_deref().unwrap_or(&value), "json"));
    }
    let is_prose =
        facts.actions.iter().any(|action| matches!(action, Action::Plan | Action::Delegate | Action::AskUser));
    if !is_prose {
        return Input::block(&name, listing::code(&value, ""));
    }
    let is_to_subagent = matches!(facts.actions[..], [Action::Delegate]);
    Input { is_folded: is_to_subagent && value.len() > LONGEST_OPEN_PROSE, ..Input::block(&name, prose(&value)) }
}

impl Input {
    fn block(caption: &str, body: Html) -> Self {
        Self { caption: caption.to_owned(), value: String::new(), body, is_folded: false }
    }

    fn short(caption: &str, value: &str) -> Self {
        Self { caption: caption.to_owned(), value: value.to_owned(), body: html(""), is_folded: false }
    }
}
