//! From a shell command line to actions.

use trajlint_model::Text;

use super::files::{base_name, has_test_name, join};
use super::programs::{Use, use_of};
use super::task::looks_like_path;
use super::tools::Reader;
use super::{Action, Edit, EditKind, Execution, FileKey, Purpose, Shown, hunks};
use crate::shell::{self, Command, Joint, Word, program_name, sed};

/// How far `bash -c "…"` and the agent's own shell scripts are followed into each other.
const DEEPEST_NESTING: usize = 2;
const MOST_LOCATED: usize = 100;

pub(super) struct CommandLine<'a> {
    pub reader: &'a mut Reader,
    pub actions: &'a mut Vec<Action>,
    pub folder: String,
    pub background: bool,
    pub depth: usize,
}

/// A simple command taken apart.
struct Invocation<'a> {
    line: &'a Text,
    command: &'a Command<'a>,
    /// As written, with its folder.
    path: &'a str,
    arguments: &'a [Word<'a>],
    operands: Vec<&'a str>,
    /// A here-document, or text piped in from `echo` or `cat`.
    input: Option<Text>,
}

impl CommandLine<'_> {
    pub fn read(&mut self, line: &Text) {
        let text = line.decode();
        let (commands, mut piped) = (shell::parse(&text), None);
        // Finding a word's place in the file scans the line up to it, so in a very long script the whole line stands for it.
        let line = &if commands.len() > MOST_LOCATED { Text::derived(&*text, line.span()) } else { line.clone() };
        for command in &commands {
            let input = command.heredoc.clone().map(|body| line.slice(body)).or(piped.take());
            let (path, arguments) = command.program();
            let operands = arguments.iter().map(|word| &*word.text).filter(|word| !word.starts_with('-')).collect();
            let invocation = Invocation { line, command, path, arguments, operands, input };
            self.invoke(&invocation);
            if let Some(redirect) = &command.output {
                self.write(&redirect.target.text, invocation.printed(), redirect.append);
            } else if command.next == Joint::Pipe {
                piped = invocation.printed();
            }
        }
    }

    fn file(&mut self, path: &str) -> FileKey {
        self.reader.files.key(&self.folder, path)
    }

    fn edit(&mut self, path: &str, kind: EditKind, old: Text, new: Text) {
        if !path.contains(['$', '{', '*']) {
            let file = self.file(path);
            self.reader.draft(file, &kind, &new);
            self.actions.push(Action::Edit(Edit { exact: false, ..Edit::new(file, kind, old, new) }));
        }
    }

    fn write(&mut self, path: &str, content: Option<Text>, append: bool) {
        let kind = match (&content, append) {
            (_, true) => EditKind::Append,
            (Some(_), false) => EditKind::Write,
            (None, false) => EditKind::Generated,
        };
        self.edit(path, kind, Text::default(), content.unwrap_or_default());
    }

    fn invoke(&mut self, call: &Invocation) {
        match (program_name(call.path), call.operands.as_slice()) {
            ("", _) => {}
            ("cd" | "pushd", [folder, ..]) => self.change_folder(folder),
            ("cat" | "nl" | "head" | "tail" | "less" | "more" | "bat" | "open" | "Get-Content", operands) => {
                for path in
                    operands.iter().filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'+'))
                {
                    let file = self.file(path);
                    self.actions.push(Action::Read { file, lines: None, shown: Shown::No });
                }
            }
            ("echo", [signal]) if signal.contains("SUBMIT") || signal.ends_with("FINAL_OUTPUT") => {
                self.actions.push(Action::Submit)
            }
            ("sed", _) => self.sed(call),
            ("perl", _) if call.options().any(|option| option.contains('i') && option.len() <= 6) => self.sed(call),
            ("tee", [path, ..]) => self.write(path, call.input.clone(), call.has("-a")),
            ("cp" | "mv", [.., from, to]) => self.copy(from, to, call.path.ends_with("mv")),
            ("rm" | "unlink" | "shred", paths) => paths.iter().for_each(|path| self.delete(path)),
            ("patch" | "git", _) if call.has("--dry-run") || call.has("--check") => self.actions.push(Action::Explore),
            ("find", _) if call.has("-delete") || call.has("-exec") && call.runs_in_place_sed() => {
                self.actions.push(Action::Change)
            }
            ("xargs", _) if call.runs_in_place_sed() => self.actions.push(Action::Change),
            ("node", _) if call.has("--test") => self.run(call, Purpose::Test, None),
            ("git", [verb, operands @ ..]) => self.git(call, verb, operands),
            ("patch" | "apply_patch", _) => self.patch(call),
            ("str_replace_editor" | "edit" | "insert" | "create", _) => self.editor(call),
            (program, operands) => match use_of(program, operands) {
                _ if call.has("--version") || call.has("--help") => self.actions.push(Action::Explore),
                Use::Does(action) => self.actions.push(action),
                Use::Interprets => self.interpret(call),
                Use::Runs(Purpose::Other) if call.path.contains('/') && !call.path.starts_with("/usr") => {
                    self.run_file(call, call.path)
                }
                Use::Runs(purpose) => self.run(call, purpose, None),
                Use::Nothing => {}
            },
        }
    }

    fn change_folder(&mut self, folder: &str) {
        self.folder = join(&self.folder, folder);
        // Some agents keep their shell between calls and some do not; only an absolute move is right for both.
        if folder.starts_with('/') && !self.reader.folder.is_empty() {
            self.reader.folder = self.folder.clone();
        }
    }

    fn delete(&mut self, path: &str) {
        let file = self.file(path);
        self.actions.push(Action::Delete { file });
    }

    fn copy(&mut self, from: &str, to: &str, moves: bool) {
        let source = self.file(from);
        let into_folder =
            to.ends_with('/') || to == "." || (base_name(from).contains('.') && !base_name(to).contains('.'));
        let target = if into_folder { format!("{to}/{}", base_name(from)) } else { to.to_owned() };
        if [".bak", ".backup", ".orig"].iter().any(|suffix| from.strip_suffix(suffix) == Some(to)) {
            let files = vec![self.file(to)];
            return self.actions.push(Action::Revert { files, can_be_undone: false });
        }
        self.actions.push(Action::Read { file: source, lines: None, shown: Shown::No });
        self.write(&target, self.reader.content(source), false);
        if moves {
            self.delete(from);
        }
    }

    fn sed(&mut self, call: &Invocation) {
        let scripts = call.options().filter(|option| *option == "-e").count().max(1);
        let mut operands = call.arguments.iter().filter(|word| !word.text.starts_with('-') && !word.text.is_empty());
        let scripts: Vec<_> =
            operands.by_ref().take(scripts).filter_map(|script| Some((script, sed::parse(&script.text)?))).collect();
        let in_place = call
            .options()
            .any(|option| option.starts_with("--in") || (!option.starts_with("--") && option.contains('i')));
        // Where quoting went wrong, the rest of the script turns up among the operands.
        let last = call.arguments.last().map(|word| word.range.clone());
        for path in operands.filter(|word| {
            Some(&word.range) == last.as_ref() || looks_like_path(&word.text) && !word.text.contains('(')
        }) {
            if !in_place {
                let file = self.file(&path.text);
                self.actions.push(Action::Read {
                    file,
                    lines: scripts.first().and_then(|(_, it)| it.lines.clone()),
                    shown: Shown::No,
                });
                continue;
            }
            for (script, instruction) in &scripts {
                let kind = match (instruction.verb, instruction.lines.clone()) {
                    ('c' | 'd', Some(lines)) => EditKind::Lines(lines),
                    ('a' | 'r', Some(lines)) => EditKind::Insert { after: *lines.end() },
                    ('i', Some(lines)) => EditKind::Insert { after: lines.start().saturating_sub(1) },
                    _ => EditKind::Pattern,
                };
                let origin = call.line.locate(script.range.clone());
                self.edit(
                    &path.text,
                    kind,
                    Text::derived(&*instruction.old, origin),
                    Text::derived(&*instruction.new, origin),
                );
            }
        }
    }

    fn git(&mut self, call: &Invocation, verb: &str, operands: &[&str]) {
        let paths: Vec<_> = operands.iter().filter(|path| looks_like_path(path) || path.ends_with('/')).collect();
        let reverts = match verb {
            "checkout" => !call.has("-b") && (call.has("--") || operands.contains(&".") || !paths.is_empty()),
            "restore" => !call.has("--staged"),
            "reset" => call.has("--hard"),
            "stash" => matches!(operands.first(), None | Some(&("push" | "save"))),
            _ => false,
        };
        let action = match verb {
            _ if reverts => Action::Revert {
                files: paths.iter().map(|path| self.file(path)).collect(),
                can_be_undone: verb == "stash",
            },
            "apply" => return self.patch(call),
            "clone" | "fetch" | "pull" => Action::Fetch,
            "status" | "diff" | "log" | "show" | "grep" | "blame" | "branch" | "reflog" | "ls-files" | "rev-parse"
            | "remote" => Action::Explore,
            _ => Action::Change,
        };
        self.actions.push(action);
    }

    fn patch(&mut self, call: &Invocation) {
        let last = call.operands.last().copied().unwrap_or_default();
        let patch = match &call.input {
            Some(input) => Some(input.clone()),
            None if last.contains('\n') => call.arguments.last().map(|word| call.text_of(word)),
            None => self
                .reader
                .files
                .find(last)
                .and_then(|file| self.reader.content(file))
                .or_else(|| self.reader.latest_patch()),
        };
        match patch {
            Some(patch) if call.has("-R") || call.has("--reverse") => {
                let files: Vec<_> = hunks(&patch.decode()).into_iter().map(|hunk| self.file(&hunk.path)).collect();
                self.actions.extend((!files.is_empty()).then_some(Action::Revert { files, can_be_undone: false }));
            }
            Some(patch) => self.reader.apply_patch(&self.folder, &patch, self.actions),
            None => self.actions.push(Action::Change),
        }
    }

    /// Editors that are called like shell commands, and work on the file that was opened last.
    fn editor(&mut self, call: &Invocation) {
        let value = |option: &str| {
            let at = call.arguments.iter().position(|word| word.text == option)?;
            call.arguments.get(at + 1).map(|word| call.text_of(word))
        };
        let (file, kind, old, new) = match (call.path, call.operands.as_slice()) {
            ("str_replace_editor", ["view", path, ..]) => {
                let file = self.file(path);
                return self.actions.push(Action::Read { file, lines: None, shown: Shown::No });
            }
            ("str_replace_editor", ["create", path, ..]) | ("create", [path, ..]) => {
                (self.file(path), EditKind::Write, None, value("--file_text"))
            }
            ("str_replace_editor", [_, path, ..]) => {
                (self.file(path), EditKind::Replace { all: false }, value("--old_str"), value("--new_str"))
            }
            (_, operands) => {
                let Some(file) = self.reader.open_file else { return };
                let mut texts = call.arguments.iter().map(|word| call.text_of(word));
                match operands {
                    [_, _, ..] if call.path == "edit" => {
                        (file, EditKind::Replace { all: false }, texts.next(), texts.next())
                    }
                    _ => (file, EditKind::Pattern, None, texts.next()),
                }
            }
        };
        self.actions.push(Edit::action(file, kind, old.unwrap_or_default(), new.unwrap_or_default()));
    }

    fn interpret(&mut self, call: &Invocation) {
        let is_shell = matches!(program_name(call.path), "bash" | "sh" | "zsh");
        let flag = call
            .arguments
            .iter()
            .take_while(|word| word.text.starts_with('-'))
            .position(|word| matches!(&*word.text, "-c" | "-lc" | "-e"));
        let inline = flag.and_then(|at| call.arguments.get(at + 1)).map(|word| call.text_of(word));
        match (inline, call.operands.first()) {
            (None, Some(script)) => self.run_file(call, script),
            (inline, _) => match inline.or_else(|| call.input.clone()) {
                Some(code) if is_shell && self.depth < DEEPEST_NESTING => {
                    self.depth += 1;
                    self.read(&code);
                    self.depth -= 1;
                }
                code => self.run_program(call, code, None),
            },
        }
    }

    fn run_file(&mut self, call: &Invocation, path: &str) {
        let file = self.file(path);
        let content = self.reader.content(file);
        let is_runner = has_test_name(base_name(path))
            || base_name(path).contains("runtests")
            || call.operands.get(1) == Some(&"test");
        if content.is_none() && is_runner {
            return self.run(call, Purpose::Test, Some(file));
        }
        self.run_program(call, content, Some(file));
    }

    /// A program that rewrites existing code is an edit, not a check.
    fn run_program(&mut self, call: &Invocation, program: Option<Text>, file: Option<FileKey>) {
        let mut purpose = Purpose::Program;
        for path in self.reader.writes_of(program.as_ref(), file) {
            let target = self.file(&path);
            if self.reader.files[target].is_code() && self.reader.was_read(target) {
                purpose = Purpose::Other;
                self.edit(&path, EditKind::Script, Text::default(), program.clone().unwrap_or_default());
            } else {
                self.write(&path, None, false);
            }
        }
        self.run(call, purpose, file);
    }

    fn run(&mut self, call: &Invocation, purpose: Purpose, file: Option<FileKey>) {
        let operands = call.operands.iter().take(4).filter(|word| word.len() < 200 && !word.contains('\n'));
        let key = operands.fold(program_name(call.path).to_owned(), |key, operand| key + " " + operand);
        let background = self.background || call.command.next == Joint::Background;
        self.actions.push(Action::Run(Execution {
            purpose,
            key,
            file,
            folder: self.folder.as_str().into(),
            background,
            detached: call.command.is_detached(),
        }));
    }
}

impl Invocation<'_> {
    fn options(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().map(|word| &*word.text).filter(|word| word.starts_with('-'))
    }

    fn has(&self, option: &str) -> bool {
        self.options().any(|given| given == option)
    }

    fn runs_in_place_sed(&self) -> bool {
        self.arguments.windows(2).any(|pair| pair[0].text == "sed" && pair[1].text.starts_with("-i"))
    }

    fn text_of(&self, word: &Word) -> Text {
        Text::derived(&*word.text, self.line.locate(word.range.clone()))
    }

    /// What it prints, where the command line itself shows that.
    fn printed(&self) -> Option<Text> {
        match program_name(self.path) {
            "cat" if self.operands.is_empty() => self.input.clone(),
            "echo" | "printf" if self.operands.iter().all(|word| !word.contains("$(")) => {
                let origin = self.arguments.last().and_then(|word| self.line.locate(word.range.clone()));
                Some(Text::derived(self.operands.join(" "), origin))
            }
            _ => None,
        }
    }
}
