//! The commands that run something: checks, scripts, formatters and other shells.

use trajlint_model::Text;

use super::invocation::Invocation;
use super::{DEEPEST_NESTING, Shell, Source, Stream};
use crate::facts::paths::{base_name, has_test_name};
use crate::facts::programs::{self, Use};
use crate::facts::task::looks_like_path;
use crate::facts::{Action, Edit, EditKind, Execution, FileKey, OperationKind, Purpose, formatters, operation};
use crate::shell::{self, Dialect};

impl Invocation<'_> {
    /// Whether it hands a command line to a shell.
    pub fn runs_line(&self) -> bool {
        Dialect::of(self.command.name).is_some()
    }
}

impl Shell<'_> {
    /// Any program that has no reader of its own.
    pub(super) fn program(&mut self, call: &mut Invocation) -> Stream {
        if let Some(output) = self.nested_line(call) {
            return output;
        }
        let command = call.command;
        let input = if let Stream::Text { text, .. } = &call.input { text.clone() } else { Text::default() };
        if operation::destroys_database(&command, &input) {
            self.add_operation(OperationKind::DestroyDatabase, call.written);
        }
        if operation::adds_dependency(&command) {
            self.add_operation(OperationKind::AddDependency, call.written);
        }
        if formatters::rewrites(&command) {
            let files = self.formatted_files(call);
            self.add(Action::Rewrite { files, by_formatter: true, script: Text::default() });
        }
        let is_of_workspace = command.path.contains(['/', '\\']) && !command.path.starts_with("/usr");
        match programs::use_of(&command) {
            Use::Nothing => return Stream::Nothing,
            Use::Does(Action::Change) if matches!(command.name, "mkdir" | "touch" | "chmod") => {
                self.add(Action::Change);
                return Stream::Nothing;
            }
            Use::Does(action) => self.add(action),
            Use::Interprets => self.interpret(call),
            Use::Runs(Purpose::Other) if is_of_workspace => self.run_file(call, command.path),
            Use::Runs(purpose) => self.run(call, purpose, None),
        }
        Stream::Unknown
    }

    /// Empty unless it is given just files.
    fn formatted_files(&mut self, call: &Invocation) -> Vec<FileKey> {
        let mut paths = call.command.operands(&["--config", "-c", "--ignore-path", "-local", "--line-length"]);
        paths.retain(|word| !matches!(&*word.text, "format" | "fmt" | "check" | "lint" | "run" | "fix"));
        let is_file = |path: &str| looks_like_path(path) && base_name(path).contains('.');
        if !paths.iter().all(|word| word.is_literal && is_file(&word.text)) {
            return Vec::new();
        }
        paths.iter().map(|word| self.file(&word.text)).collect()
    }

    /// `bash -c "…"`, `cmd /c …`, `powershell -Command …`, or a here-document given to a shell.
    fn nested_line(&mut self, call: &mut Invocation) -> Option<Stream> {
        let command = call.command;
        let dialect = Dialect::of(command.name).filter(|_| self.depth < DEEPEST_NESTING)?;
        let flag = command.texts().position(|word| shell::takes_line(command.name, word)).filter(|&at| {
            // What follows a script's name is for the script.
            dialect == Dialect::PowerShell || command.texts().take(at).all(|word| !word.contains('.'))
        });
        let words = match flag {
            Some(at) if dialect == Dialect::Bash => command.arguments.get(at + 1..at + 2)?,
            Some(at) => &command.arguments[at + 1..],
            None if command.name == "eval" => command.arguments,
            None => &[],
        };
        let (text, is_literal) = match (words, &call.input) {
            ([], Stream::Text { text, is_exact }) if call.operands.is_empty() => (text.clone(), *is_exact),
            ([], _) => return None,
            ([word], _) => (call.text_of(word), word.is_literal),
            ([first, .., last], _) => {
                let written = &call.source.line.text[first.range.start..last.range.end];
                (Text::derived(written, call.place_of(first)), true)
            }
        };

        let first = self.facts.actions.len();
        let functions = std::mem::take(&mut self.functions);
        self.depth += 1;
        let (exit, output) = self.in_subshell(|shell| {
            if command.is_contained {
                shell.scope.place.folder = "/(container)".into();
            }
            shell.line(&Source::parse(text, dialect), call.exit, Stream::Unknown)
        });
        self.depth -= 1;
        (self.functions, call.exit) = (functions, exit);
        for action in &mut self.facts.actions[first..] {
            match action {
                Action::Edit(edit) => edit.exact &= is_literal,
                Action::Run(execution) => execution.detached |= command.is_detached(),
                _ => {}
            }
        }
        Some(output)
    }

    fn interpret(&mut self, call: &Invocation) {
        let arguments = call.command.arguments;
        let mut options = arguments.iter().take_while(|word| word.text.starts_with('-'));
        let flag = options.position(|word| matches!(&*word.text, "-c" | "-e" | "--eval"));
        let inline = flag.and_then(|at| arguments.get(at + 1)).filter(|_| !call.runs_line());
        let reads_input = arguments.first().is_some_and(|word| word.text == "-");
        match (inline, call.operands.first(), &call.input) {
            (Some(word), ..) => self.run_program(call, Some(call.text_of(word)), None),
            (None, Some(script), _) if !reads_input => self.run_file(call, script),
            (.., Stream::Text { text, .. }) => self.run_program(call, Some(text.clone()), None),
            _ => self.run_program(call, None, None),
        }
    }

    fn run_file(&mut self, call: &Invocation, path: &str) {
        let file = self.file(path);
        let content = self.reader.content(file);
        if content.is_some() {
            return self.run_program(call, content, Some(file));
        }
        let name = self.reader.files[file].base_name();
        let is_runner = has_test_name(name) || name.contains("runtests") || call.operands.get(1) == Some(&"test");
        let purpose = match name.split(['.', '-', '_']).next() {
            _ if is_runner => Purpose::Test,
            Some("lint" | "typecheck") => Purpose::Build,
            _ => Purpose::Program,
        };
        self.run(call, purpose, Some(file));
    }

    /// A program that rewrites existing code is an edit, not a check.
    fn run_program(&mut self, call: &Invocation, program: Option<Text>, file: Option<FileKey>) {
        let first = self.facts.actions.len();
        let mut purpose = Purpose::Program;
        let program = program.unwrap_or_default();
        for written in self.reader.writes_of(&program, file, call.command.name).iter() {
            let target = self.file(&written.path);
            let edit = |kind, old, new| Action::Edit(Edit { exact: false, ..Edit::new(target, kind, old, new) });
            let is_code = self.reader.files[target].is_code();
            if is_code && (self.reader.was_read(target) || !written.replacements.is_empty()) {
                purpose = Purpose::Other;
            }
            for it in &written.replacements {
                let [old, new] = [&it.old, &it.new].map(|side| Text::derived(side.as_str(), program.span()));
                self.add(edit(EditKind::Replace { all: it.all }, old, new));
            }
            if !written.replacements.is_empty() {
                continue;
            }
            if is_code && self.reader.was_read(target) {
                self.add(edit(EditKind::Script, Text::default(), program.clone()));
            } else {
                self.add(edit(EditKind::Generated, Text::default(), Text::default()));
            }
        }
        let run = self.facts.actions.len();
        self.guards.of_actions[first..].iter_mut().for_each(|guard| guard.made_by = Some(run));
        self.run(call, purpose, file);
    }

    fn run(&mut self, call: &Invocation, purpose: Purpose, file: Option<FileKey>) {
        let operands = call.operands.iter().take(4).filter(|word| word.len() < 200 && !word.contains('\n'));
        let key = operands.fold(call.command.name.to_owned(), |key, operand| key + " " + operand);
        let folder = match programs::folder_option(&call.command) {
            Some(folder) => self.resolve(folder).into(),
            None => self.scope.place.folder.clone(),
        };
        let (background, detached) = (self.in_background, call.command.is_detached());
        self.add(Action::Run(Execution { purpose, key, file, folder, background, detached }));
    }
}
