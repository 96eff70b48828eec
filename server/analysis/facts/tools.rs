//! From a call of any tool to actions, by the shape of its arguments and the words in its name.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use trajlint_model::{Call, Run, Text};

use super::commands::CommandLine;
use super::files::join;
use super::{Action, CallFacts, Edit, EditKind, FileKey, Files, Status, hunks, script};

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
        let mut facts = CallFacts::default();
        let name = name_words(&call.tool);
        let named = |words: &[&str]| name.iter().any(|word| words.contains(&word.as_str()));
        let path = first(call, PATH).filter(|path| path.size() < 4096);
        let patch = first(call, &["patch", "input", "diff"]).unwrap_or(&call.input);
        if named(&["patch"]) && patch.stored().contains("*** ")
            || named(&["patch", "diff"]) && patch.stored().contains("+++ ")
        {
            self.apply_patch(&self.folder.clone(), patch, &mut facts.actions);
        } else if let Some(command) = shell_command(call, named(&["bash", "shell", "terminal", "exec"]))
            .or_else(|| python_cell(call, named(&["ipython", "python", "jupyter"])))
            .filter(|_| path.is_none())
        {
            let folder =
                first(call, &["workdir", "cwd", "dir_path"]).map(|folder| join(&self.folder, &folder.decode()));
            let background = first(call, &["run_in_background", "is_background", "background"])
                .is_some_and(|flag| flag.stored() == "true");
            let folder = folder.unwrap_or_else(|| self.folder.clone());
            CommandLine { reader: self, actions: &mut facts.actions, folder, background, depth: 0 }.read(&command);
            facts.command = Some(command);
        } else {
            let file = path.map(|path| self.files.key(self.files.root().to_owned().as_str(), &path.decode()));
            let edits_open_file = named(&["edit", "insert"]);
            if let Some(file) = file.or(self.open_file.filter(|_| edits_open_file)) {
                self.use_file(call, file, &named, &mut facts.actions);
            }
            if facts.actions.is_empty() {
                facts.actions.push(action_by_name(&named));
            }
        }
        facts
    }

    fn use_file(&mut self, call: &Call, file: FileKey, named: &dyn Fn(&[&str]) -> bool, actions: &mut Vec<Action>) {
        let number = |names| first(call, names).and_then(|value| value.stored().parse::<usize>().ok());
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
            let start = number(&["offset", "start_line"]).unwrap_or(1);
            let lines = number(&["limit"]).map(|count| start..=start.saturating_add(count).saturating_sub(1));
            actions.push(Action::Read { file, lines });
        } else if let Some(new) =
            new.or_else(|| (old.is_some() || named(&["write", "create", "edit", "change"])).then(Text::default))
        {
            let kind = match (
                &old,
                number(&["insert_line"]),
                number(&["start_line", "start"]).zip(number(&["end_line", "end"])),
            ) {
                (Some(_), ..) => {
                    EditKind::Replace { all: call.arg("replace_all").is_some_and(|all| all.stored() == "true") }
                }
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

/// A notebook cell does what the same code would do as a script.
fn python_cell(call: &Call, is_python_tool: bool) -> Option<Text> {
    let code = call.arg("code").filter(|_| is_python_tool)?;
    Some(Text::lines(["python - <<'END_OF_CELL'".into(), code.clone(), "END_OF_CELL".into()]))
}

fn shell_command(call: &Call, is_shell_tool: bool) -> Option<Text> {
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

/// `["web", "fetch"]` for `WebFetch`, `web_fetch` and `mcp__tools__web-fetch`.
fn name_words(tool: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower = false;
    for character in tool.rsplit("__").next().unwrap_or(tool).chars().take(80) {
        if !character.is_alphanumeric() || (after_lower && character.is_uppercase()) {
            words.push(String::new());
        }
        after_lower = character.is_lowercase();
        if let (true, Some(word)) = (character.is_alphanumeric(), words.last_mut()) {
            word.push(character.to_ascii_lowercase());
        }
    }
    words
}

/// What a tool does, as far as its name says.
pub(super) fn action_of_tool(tool: &str) -> Action {
    let name = name_words(tool);
    action_by_name(&|words| name.iter().any(|word| words.contains(&word.as_str())))
}

fn action_by_name(named: &dyn Fn(&[&str]) -> bool) -> Action {
    let table: [(&[&str], Action); 10] = [
        (&["todo", "todos", "todowrite", "plan", "think", "intent", "tracker", "topic"], Action::Plan),
        (&["kill", "stop"], Action::Kill),
        (&["submit", "finish", "complete"], Action::Submit),
        (&["output", "wait", "stdin", "poll", "sleep"], Action::Wait),
        (&["ask", "question"], Action::AskUser),
        (&["web", "fetch", "webfetch", "browse", "browser", "url"], Action::Fetch),
        (
            &[
                "grep",
                "glob",
                "ls",
                "dir",
                "directory",
                "file",
                "files",
                "codebase",
                "scroll",
                "goto",
                "code",
                "class",
                "method",
            ],
            Action::Explore,
        ),
        (
            &[
                "get",
                "list",
                "search",
                "find",
                "read",
                "check",
                "lookup",
                "query",
                "calculate",
                "view",
                "show",
                "describe",
                "can",
            ],
            Action::Lookup,
        ),
        (&["task", "agent", "subagent", "delegate", "handoff", "transfer", "spawn"], Action::Delegate),
        (
            &[
                "book", "cancel", "update", "modify", "create", "delete", "remove", "send", "set", "add", "exchange",
                "return", "pay", "refund", "enable", "disable", "toggle", "reset", "resume", "suspend", "refuel",
                "post", "write", "edit", "apply", "make", "place", "transfer",
            ],
            Action::Change,
        ),
    ];
    table.into_iter().find(|(words, _)| named(words)).map_or(Action::Lookup, |(_, action)| action)
}
