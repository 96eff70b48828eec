//! From a call of any tool to actions, by the shape of its arguments and the words in its name.

use std::ops::RangeInclusive;

use serde_json::Value;
use trajlint_model::{Call, Step, Text};

use super::commands::{Shell, Source};
use super::outcome::Guards;
use super::reader::Reader;
use super::tool_names::{ToolName, action_by_name};
use super::{Action, CallFacts, Edit, EditKind, FileKey, Shown};
use crate::shell::{self, Dialect, program_name};

const COMMAND: &[&str] = &["command", "cmd", "keystrokes", "script"];
const PATH: &[&str] =
    &["file_path", "path", "filePath", "absolute_path", "notebook_path", "target_file", "filename", "file"];
const OLD: &[&str] = &["old_string", "old_str", "oldText", "oldString", "old_text", "search"];
const NEW: &[&str] = &["new_string", "new_str", "newText", "newString", "new_text", "replace", "new_source"];
const REPLACES_ALL: &[&str] = &["replace_all", "replaceAll", "allow_multiple"];
const CONTENT: &[&str] = &["content", "file_text", "contents", "text"];

/// What can be told of a call without the calls before it.
pub(super) struct Parsed {
    name: ToolName,
    shape: Shape,
}

enum Shape {
    Patch(Text),
    CommandLine(Source),
    Other,
}

pub(super) fn parse(call: &Call, is_on_windows: bool) -> Parsed {
    let name = ToolName::new(&call.tool);
    let patch = first(call, &["patch", "patchText", "input", "diff"]).unwrap_or(&call.input);
    let is_patch = name.has(&["patch"]) && patch.stored().contains("*** ")
        || name.has(&["patch", "diff"]) && patch.stored().contains("+++ ");
    if is_patch {
        return Parsed { name, shape: Shape::Patch(patch.clone()) };
    }
    if path_of(call).is_some() || name.has(&["task", "skill", "slash", "workflow"]) {
        return Parsed { name, shape: Shape::Other };
    }
    let source = match shell_command(call, &name) {
        Some((text, program)) => {
            let dialect = dialect(&name, program.as_deref(), &text, is_on_windows);
            Some(Source::parse(text, dialect))
        }
        None => python_cell(call, &name).map(|text| Source::parse(text, Dialect::Bash)),
    };
    Parsed { name, shape: source.map_or(Shape::Other, Shape::CommandLine) }
}

/// `program` is the shell, where the call names one.
fn dialect(name: &ToolName, program: Option<&str>, line: &Text, is_on_windows: bool) -> Dialect {
    let is_powershell = match program.map(program_name) {
        Some(program) => Dialect::of(program) == Some(Dialect::PowerShell),
        None if name.has(&["powershell", "power", "pwsh"]) => true,
        None => is_on_windows && !name.has(&["bash"]) || shell::has_cmdlet(&line.head(200)),
    };
    if is_powershell { Dialect::PowerShell } else { Dialect::Bash }
}

impl Reader {
    pub fn read(&mut self, step: &Step, call: &Call, parsed: Parsed) -> (CallFacts, Guards) {
        let mut actions = match parsed.shape {
            Shape::CommandLine(source) => return self.read_command_line(step, call, source),
            Shape::Patch(patch) => self.patch_actions("", &patch, None),
            Shape::Other => self.tool_actions(call, &parsed.name),
        };
        let is_altered = call.result.iter().flat_map(|result| &result.changes).any(|change| change.user_modified);
        for edit in actions.iter_mut().filter_map(Action::as_edit_mut) {
            edit.exact &= !is_altered;
            self.draft(edit);
        }
        let folder = self.folders.current(step, &self.files);
        (CallFacts { actions, folder, ..CallFacts::default() }, Guards::default())
    }

    fn read_command_line(&mut self, step: &Step, call: &Call, source: Source) -> (CallFacts, Guards) {
        let mut facts = CallFacts::default();
        let result = call.result.as_ref().filter(|result| !result.denied);
        let place = self.folders.start(step, call, &source.line, &self.files);
        if let Some(result) = result
            && place.folder.is_empty()
            && source.line.text.starts_with("pwd")
        {
            self.files.learn_root(result.output.head(400).lines().next().unwrap_or_default());
        }
        facts.start_folder = Some(place.folder.clone());
        let (place, guards) = Shell::new(self, &mut facts, result, place).read(&source);
        let in_background = is_on(call, &["run_in_background", "is_background", "background"])
            || call.arg("mode").is_some_and(|mode| mode.stored() == "async");
        let has_note = result.is_some() && !in_background && self.folders.end(step, call, place, &self.files);
        for action in &mut facts.actions {
            match action {
                Action::Run(execution) => {
                    execution.background |= in_background;
                    execution.detached |= is_on(call, &["detach"]);
                }
                Action::Read { shown, .. } if has_note || in_background => *shown = Shown::No,
                _ => {}
            }
        }
        facts.command = Some(source.text);
        (facts, guards)
    }

    fn tool_actions(&mut self, call: &Call, name: &ToolName) -> Vec<Action> {
        let file = match path_of(call) {
            Some(path) => Some(self.files.key("", &path.decode())),
            None if name.has(&["edit", "insert"]) => self.open_file,
            None => None,
        };
        let actions = file.map(|file| file_actions(call, name, file)).unwrap_or_default();
        if !actions.is_empty() {
            return actions;
        }
        vec![action_by_shape(call, name).unwrap_or_else(|| action_by_name(name))]
    }
}

/// Empty if the call does nothing to the file that it names.
fn file_actions(call: &Call, name: &ToolName, file: FileKey) -> Vec<Action> {
    let verb = call.arg("command").map(Text::decode).unwrap_or_default();
    if let Some(edits) = call.arg("edits") {
        let edits: Vec<Value> = serde_json::from_str(&edits.decode()).unwrap_or_default();
        let side = |edit: &Value, names: &[&str]| {
            Text::derived(names.iter().find_map(|name| edit[name].as_str()).unwrap_or_default(), call.input.span())
        };
        let kind = |edit: &Value| EditKind::Replace { all: REPLACES_ALL.iter().any(|name| edit[name] == true) };
        return edits.iter().map(|it| Action::Edit(Edit::new(file, kind(it), side(it, OLD), side(it, NEW)))).collect();
    }
    let (old, new) = (first(call, OLD).cloned(), first(call, NEW).or(first(call, CONTENT)).cloned());
    let has_text = old.is_some() || new.is_some();
    let action = if verb == "undo_edit" {
        Action::Revert { files: vec![file], can_be_undone: false }
    } else if verb == "view" || name.has(&["read", "view", "open", "cat"]) {
        Action::Read { file, lines: lines_read(call), shown: shown_by(call) }
    } else if has_text || name.has(&["write", "create", "edit", "change"]) {
        let kind = edit_kind(call, name, &verb, old.as_ref(), new.as_ref());
        let edit = Edit::new(file, kind, old.unwrap_or_default(), new.unwrap_or_default());
        Action::Edit(Edit { exact: edit.exact && has_text, ..edit })
    } else if name.has(&["delete", "remove"]) {
        Action::Delete { file }
    } else {
        return Vec::new();
    };
    vec![action]
}

/// Read tools number their lines, but Gemini CLI's and its forks' give the text itself, or a notice and a part of it.
fn shown_by(call: &Call) -> Shown {
    let takes_only_a_path = matches!(&call.args[..], [only] if ["file_path", "absolute_path"].contains(&&*only.name));
    let Some(result) = call.result.as_ref().filter(|_| call.tool == "read_file" && takes_only_a_path) else {
        return Shown::Numbered;
    };
    let head = result.output.head(200);
    if head.contains("truncated") || head.starts_with("Showing lines") || !head.contains('\n') {
        return Shown::No;
    }
    if head.trim_start().starts_with('1') { Shown::Numbered } else { Shown::Plain }
}

fn edit_kind(call: &Call, name: &ToolName, verb: &str, old: Option<&Text>, new: Option<&Text>) -> EditKind {
    let lines = number(call, &["start_line", "start"]).zip(number(call, &["end_line", "end"]));
    let has_new = new.is_some_and(|new| !new.is_empty());
    match (old, number(call, &["insert_line"]), lines) {
        // Replacing nothing is how an edit tool makes a file.
        (Some(old), None, None) if old.is_empty() && has_new && verb.is_empty() => EditKind::Write,
        (Some(_), ..) => {
            EditKind::Replace { all: is_on(call, REPLACES_ALL) || number(call, &["expected_replacements"]) > Some(1) }
        }
        (_, Some(after), _) => EditKind::Insert { after },
        (.., Some((start, end))) => EditKind::Lines(start..=end),
        _ if verb == "create" || name.has(&["write", "create"]) => EditKind::Write,
        _ => EditKind::Pattern,
    }
}

fn path_of(call: &Call) -> Option<&Text> {
    first(call, PATH).filter(|path| path.size() < 4096)
}

fn first<'a>(call: &'a Call, names: &[&str]) -> Option<&'a Text> {
    names.iter().find_map(|name| call.arg(name))
}

fn number(call: &Call, names: &[&str]) -> Option<usize> {
    first(call, names)?.stored().parse().ok()
}

fn is_on(call: &Call, names: &[&str]) -> bool {
    first(call, names).is_some_and(|flag| flag.stored() == "true")
}

/// The lines that a read asks for, unless it asks for all. A range with no end runs as far as a file can.
fn lines_read(call: &Call) -> Option<RangeInclusive<usize>> {
    let range = call.arg("view_range").and_then(|range| serde_json::from_str::<(usize, isize)>(&range.decode()).ok());
    let start = range.map(|(start, _)| start).or(number(call, &["offset", "start_line"]));
    let counted = number(call, &["limit"]).map(|count| start.unwrap_or(1).saturating_add(count).saturating_sub(1));
    let end = range.and_then(|(_, end)| end.try_into().ok()).or(number(call, &["end_line"])).or(counted);
    (start.is_some() || end.is_some()).then(|| start.unwrap_or(1)..=end.unwrap_or(u32::MAX as usize))
}

/// A notebook cell does what the same code would do as a script.
fn python_cell(call: &Call, name: &ToolName) -> Option<Text> {
    if !name.has(&["ipython", "python", "jupyter"]) {
        return None;
    }
    Some(Text::lines(["python - <<'END_OF_CELL'".into(), call.arg("code")?.clone(), "END_OF_CELL".into()]))
}

/// The command line, and the shell that is to run it where the call names one.
fn shell_command(call: &Call, name: &ToolName) -> Option<(Text, Option<String>)> {
    if let Some(list) = call.arg("commands")
        && let Ok(commands) = serde_json::from_str::<Vec<String>>(&list.decode())
    {
        return Some((Text::derived(commands.join("\n"), list.span()), None));
    }
    let Some(argument) = COMMAND.iter().find_map(|name| call.args.iter().find(|arg| arg.name == *name)) else {
        let is_shell = name.has(&["bash", "shell", "terminal", "exec", "powershell"]);
        let is_free_text = is_shell && call.args.is_empty() && !call.input.stored().starts_with('{');
        return is_free_text.then(|| (call.input.clone(), None));
    };
    if argument.is_string {
        return Some((argument.value.clone(), call.arg("shell").map(|shell| shell.decode().into_owned())));
    }
    let words: Vec<String> = serde_json::from_str(&argument.value.decode()).ok()?;
    let (line, shell) = match words.as_slice() {
        [shell, .., flag, line] if shell::takes_line(program_name(shell), flag) => (line.clone(), shell.clone()),
        _ => (shlex::try_join(words.iter().map(String::as_str)).ok()?, "sh".to_owned()),
    };
    Some((Text::derived(line, argument.value.span()), Some(shell)))
}

/// Tools whose names mislead: a task can be an item of a to-do list, and reading a shell is waiting for it.
fn action_by_shape(call: &Call, name: &ToolName) -> Option<Action> {
    if name.has(&["task"]) && first(call, &["subject", "taskId"]).is_some() {
        Some(Action::Plan)
    } else if name.has(&["read", "write"]) && name.has(&["bash", "powershell", "shell"]) {
        Some(Action::Wait)
    } else if name.has(&["find"]) && call.arg("pattern").is_some() {
        Some(Action::Explore)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Script;

    fn action(tool: &str, arguments: Value) -> Action {
        let analysis = Script::new("Fix it").call(tool, arguments, "ok").analyse();
        let mut actions = analysis.facts().steps[0].calls[0].actions.clone();
        assert_eq!(actions.len(), 1, "{tool}");
        actions.remove(0)
    }

    fn edit(tool: &str, arguments: Value) -> (EditKind, String, String) {
        let Action::Edit(edit) = action(tool, arguments) else { panic!("{tool} is no edit") };
        (edit.kind, edit.old.decode().trim().to_owned(), edit.new.decode().trim().to_owned())
    }

    #[test]
    fn every_shape_of_an_edit_is_the_same_replacement() {
        let patch = "*** Begin Patch\n*** Update File: a.py\n@@\n-a\n+b\n*** End Patch";
        for (tool, arguments) in [
            ("Edit", json!({"file_path": "a.py", "old_string": "a", "new_string": "b"})),
            ("edit", json!({"path": "a.py", "old_str": "a", "new_str": "b"})),
            ("edit", json!({"filePath": "a.py", "oldString": "a", "newString": "b"})),
            ("edit", json!({"path": "a.py", "edits": [{"oldText": "a", "newText": "b"}]})),
            ("apply_patch", json!({"input": patch})),
            ("apply_patch", json!({"patchText": patch})),
            ("shell", json!({"command": ["apply_patch", patch]})),
        ] {
            assert_eq!(edit(tool, arguments), (EditKind::Replace { all: false }, "a".into(), "b".into()), "{tool}");
        }
    }

    #[test]
    fn an_edit_can_replace_every_match_or_make_a_file() {
        for (name, value) in
            [("replaceAll", json!(true)), ("allow_multiple", json!(true)), ("expected_replacements", json!(2))]
        {
            let arguments = json!({"file_path": "a.py", "old_string": "a", "new_string": "b", name: value});
            assert_eq!(edit("replace", arguments).0, EditKind::Replace { all: true }, "{name}");
        }
        assert_eq!(edit("Edit", json!({"file_path": "a.py", "old_string": "", "new_string": "b"})).0, EditKind::Write);
    }

    #[test]
    fn every_shape_of_a_range_starts_at_its_first_line() {
        for (arguments, end) in [
            (json!({"path": "a.py", "offset": 4, "limit": 2}), 5),
            (json!({"path": "a.py", "start_line": 4, "end_line": 5}), 5),
            (json!({"path": "a.py", "view_range": [4, 5]}), 5),
            (json!({"path": "a.py", "view_range": [4, -1]}), u32::MAX as usize),
            (json!({"path": "a.py", "offset": 4}), u32::MAX as usize),
        ] {
            assert!(matches!(action("view", arguments), Action::Read { lines, .. } if lines == Some(4..=end)));
        }
    }

    #[test]
    fn a_shell_can_go_on_in_the_background_and_be_waited_for() {
        let started = action("bash", json!({"command": "python serve.py", "mode": "async", "detach": true}));
        assert!(matches!(started, Action::Run(run) if run.background && run.detached));
        assert!(matches!(action("read_bash", json!({"shellId": "7"})), Action::Wait));
    }

    #[test]
    fn tools_that_only_look_like_others_are_told_apart() {
        assert!(matches!(action("task", json!({"prompt": "Review", "command": "/review"})), Action::Delegate));
        assert!(matches!(action("Workflow", json!({"script": "a => b"})), Action::Lookup));
        assert!(matches!(action("TaskCreate", json!({"subject": "Test"})), Action::Plan));
        assert!(matches!(action("find", json!({"pattern": "*.py"})), Action::Explore));
    }
}
