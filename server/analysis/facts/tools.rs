//! From a call of any tool to actions, by the shape of its arguments and the words in its name.

use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use trajlint_model::{Call, Run, Text};

use super::commands::CommandLine;
use super::files::join;
use super::tool_names::{action_by_name, name_words};
use super::{Action, CallFacts, Edit, EditKind, FileKey, Files, Shown, Status, hunks, script};

const COMMAND: &[&str] = &["command", "cmd", "keystrokes", "script"];
const PATH: &[&str] =
    &["file_path", "path", "filePath", "absolute_path", "notebook_path", "target_file", "filename", "file"];
const OLD: &[&str] = &["old_string", "old_str", "oldText", "oldString", "old_text", "search"];
const NEW: &[&str] = &["new_string", "new_str", "newText", "newString", "new_text", "replace", "new_source"];
const CONTENT: &[&str] = &["content", "file_text", "contents", "text"];

/// Reads calls in order, carrying what the earlier ones did to the workspace.
pub(super) struct Reader {
    pub files: Files,
    /// Where the shell is.
    pub folder: String,
    pub open_file: Option<FileKey>,
    /// The text of files that the agent wrote whole, so that running one can be understood.
    contents: FxHashMap<FileKey, Text>,
    /// The paths that each of those writes when it is run.
    writes: FxHashMap<FileKey, Vec<String>>,
    read: FxHashSet<FileKey>,
    latest_patch: Option<FileKey>,
}

impl Reader {
    pub fn new(run: &Run) -> Self {
        let files = Files::new(run.cwd.as_deref());
        Self {
            folder: files.root().to_owned(),
            files,
            open_file: None,
            contents: FxHashMap::default(),
            writes: FxHashMap::default(),
            read: FxHashSet::default(),
            latest_patch: None,
        }
    }

    pub fn read(&mut self, call: &Call) -> CallFacts {
        let mut facts = CallFacts { folder: self.folder.as_str().into(), ..CallFacts::default() };
        let name = name_words(&call.tool);
        let named = |words: &[&str]| name.iter().any(|word| words.contains(&word.as_str()));
        let path = first(call, PATH).filter(|path| path.size() < 4096);
        let patch = first(call, &["patch", "patchText", "input", "diff"]).unwrap_or(&call.input);
        if named(&["patch"]) && patch.stored().contains("*** ")
            || named(&["patch", "diff"]) && patch.stored().contains("+++ ")
        {
            self.apply_patch(&self.folder.clone(), patch, &mut facts.actions);
        } else if let Some(command) = shell_command(call, named(&["bash", "shell", "terminal", "exec"]))
            .or_else(|| python_cell(call, named(&["ipython", "python", "jupyter"])))
            .filter(|_| path.is_none() && !named(&["task", "skill", "slash", "workflow"]))
        {
            let folder =
                first(call, &["workdir", "cwd", "dir_path"]).map(|folder| join(&self.folder, &folder.decode()));
            let background = is_on(call, &["run_in_background", "is_background", "background"])
                || call.arg("mode").is_some_and(|mode| mode.stored() == "async");
            let folder = folder.unwrap_or_else(|| self.folder.clone());
            let mut line = CommandLine { reader: self, actions: &mut facts.actions, folder, background, depth: 0 };
            line.read(&command);
            facts.folder = line.folder.into();
            for action in &mut facts.actions {
                if let Action::Run(execution) = action {
                    execution.detached |= is_on(call, &["detach"]);
                }
            }
            facts.command = Some(command);
        } else {
            let file = path.map(|path| self.files.key(self.files.root().to_owned().as_str(), &path.decode()));
            let edits_open_file = named(&["edit", "insert"]);
            if let Some(file) = file.or(self.open_file.filter(|_| edits_open_file)) {
                self.use_file(call, file, &named, &mut facts.actions);
            }
            if facts.actions.is_empty() {
                facts.actions.push(action_by_shape(call, &named).unwrap_or_else(|| action_by_name(&named)));
            }
        }
        facts
    }

    fn use_file(&mut self, call: &Call, file: FileKey, named: &dyn Fn(&[&str]) -> bool, actions: &mut Vec<Action>) {
        let number = |names| number(call, names);
        let verb = call.arg("command").map(Text::decode).unwrap_or_default();
        let (old, new) = (first(call, OLD).cloned(), first(call, NEW).or(first(call, CONTENT)).cloned());
        if let Some(edits) = call.arg("edits") {
            let edits: Vec<Value> = serde_json::from_str(&edits.decode()).unwrap_or_default();
            let side = |edit: &Value, names: &[&str]| {
                Text::derived(names.iter().find_map(|name| edit[name].as_str()).unwrap_or_default(), call.input.span())
            };
            actions.extend(
                edits
                    .iter()
                    .map(|edit| Edit::action(file, EditKind::Replace { all: false }, side(edit, OLD), side(edit, NEW))),
            );
        } else if verb == "undo_edit" {
            actions.push(Action::Revert { files: vec![file], can_be_undone: false });
        } else if verb == "view" || named(&["read", "view", "open", "cat"]) {
            actions.push(Action::Read { file, lines: lines_read(call), shown: Shown::Numbered });
        } else if let Some(new) =
            new.or_else(|| (old.is_some() || named(&["write", "create", "edit", "change"])).then(Text::default))
        {
            let kind = match (
                &old,
                number(&["insert_line"]),
                number(&["start_line", "start"]).zip(number(&["end_line", "end"])),
            ) {
                // Replacing nothing is how an edit tool makes a file.
                (Some(old), None, None) if old.is_empty() && !new.is_empty() && verb.is_empty() => EditKind::Write,
                (Some(_), ..) => EditKind::Replace {
                    all: is_on(call, &["replace_all", "replaceAll", "allow_multiple"])
                        || number(&["expected_replacements"]) > Some(1),
                },
                (_, Some(after), _) => EditKind::Insert { after },
                (.., Some((start, end))) => EditKind::Lines(start..=end),
                _ if verb == "create" || named(&["write", "create"]) => EditKind::Write,
                _ => EditKind::Pattern,
            };
            self.draft(file, &kind, &new);
            actions.push(Edit::action(file, kind, old.unwrap_or_default(), new));
        } else if named(&["delete", "remove"]) {
            actions.push(Action::Delete { file });
        }
    }

    pub fn apply_patch(&mut self, folder: &str, patch: &Text, actions: &mut Vec<Action>) {
        for hunk in hunks(&patch.decode()) {
            let file = self.files.key(folder, &hunk.path);
            let kind = if hunk.creates_file { EditKind::Write } else { EditKind::Replace { all: false } };
            let (old, new) = (Text::derived(hunk.old, patch.span()), Text::derived(hunk.new, patch.span()));
            self.draft(file, &kind, &new);
            actions.push(if hunk.deletes_file { Action::Delete { file } } else { Edit::action(file, kind, old, new) });
        }
    }

    /// Notes a whole file's text at once, because the same call may go on to run it.
    pub fn draft(&mut self, file: FileKey, kind: &EditKind, text: &Text) {
        if *kind == EditKind::Write {
            self.contents.insert(file, text.clone());
            self.writes.remove(&file);
            if self.files[file].path.ends_with(".patch") || self.files[file].path.ends_with(".diff") {
                self.latest_patch = Some(file);
            }
        }
    }

    pub fn remember(&mut self, call: &CallFacts) {
        for action in call.actions.iter().filter(|_| call.status != Status::Rejected) {
            if let Action::Read { file, .. } = action {
                self.read.insert(*file);
            }
            if matches!(action, Action::Read { .. } | Action::Edit(_)) {
                self.open_file = action.file();
            }
        }
    }

    pub fn content(&self, file: FileKey) -> Option<Text> {
        self.contents.get(&file).cloned()
    }

    pub fn latest_patch(&self) -> Option<Text> {
        self.content(self.latest_patch?)
    }

    pub fn was_read(&self, file: FileKey) -> bool {
        self.read.contains(&file)
    }

    /// The paths that `program` writes, found once for each version of a script however often it is run.
    pub fn writes_of(&mut self, program: Option<&Text>, file: Option<FileKey>) -> Vec<String> {
        let Some(program) = program else { return Vec::new() };
        let found = || script::written_paths(&program.decode()).into_iter().map(str::to_owned).collect();
        match file {
            Some(file) => self.writes.entry(file).or_insert_with(found).clone(),
            None => found(),
        }
    }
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
fn python_cell(call: &Call, is_python_tool: bool) -> Option<Text> {
    let code = call.arg("code").filter(|_| is_python_tool)?;
    Some(Text::lines(["python - <<'END_OF_CELL'".into(), code.clone(), "END_OF_CELL".into()]))
}

fn shell_command(call: &Call, is_shell_tool: bool) -> Option<Text> {
    if let Some(list) = call.arg("commands")
        && let Ok(commands) = serde_json::from_str::<Vec<String>>(&list.decode())
    {
        return Some(Text::derived(commands.join("\n"), list.span()));
    }
    let Some(argument) = COMMAND.iter().find_map(|name| call.args.iter().find(|arg| arg.name == *name)) else {
        return (is_shell_tool && call.args.is_empty() && !call.input.stored().starts_with('{'))
            .then(|| call.input.clone());
    };
    if argument.is_string {
        return Some(argument.value.clone());
    }
    let words: Vec<String> = serde_json::from_str(&argument.value.decode()).ok()?;
    let line =
        match words.as_slice() {
            [_shell, flag, line] if flag.starts_with('-') && flag.ends_with('c') => line.clone(),
            _ => words
                .iter()
                .map(|word| {
                    if word.contains([' ', '\n']) { format!("'{}'", word.replace('\'', r"'\''")) } else { word.clone() }
                })
                .collect::<Vec<_>>()
                .join(" "),
        };
    Some(Text::derived(line, argument.value.span()))
}

/// Tools whose names mislead: a task can be an item of a to-do list, and reading a shell is waiting for it.
fn action_by_shape(call: &Call, named: &dyn Fn(&[&str]) -> bool) -> Option<Action> {
    if named(&["task"]) && first(call, &["subject", "taskId"]).is_some() {
        Some(Action::Plan)
    } else if named(&["read", "write"]) && named(&["bash", "powershell", "shell"]) {
        Some(Action::Wait)
    } else {
        (named(&["find"]) && call.arg("pattern").is_some()).then_some(Action::Explore)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Script;

    fn action(tool: &str, arguments: Value) -> Action {
        let run = Script::new("Fix it").call(tool, arguments, "ok").0;
        let mut actions = Reader::new(&run).read(&run.steps[0].calls[0]).actions;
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
