//! One simple command: its words, its redirections, how it ended, and who knows its program.

use std::ops::Range;

use trajlint_model::Text;

use super::invocation::Invocation;
use super::{DEEPEST_NESTING, Exit, Shell, Source, Stream, sed};
use crate::facts::paths::join;
use crate::facts::{Action, OperationKind};
use crate::shell::{self, Command, Dialect, Redirect, RedirectKind, Simple, Word, print};

/// Finding a word's place in the log scans the line up to it, so after this many commands the whole line stands for it.
const MOST_LOCATED: usize = 100;

impl Shell<'_> {
    pub(super) fn simple(&mut self, source: &Source, simple: &Simple, known: Exit, input: Stream) -> (Exit, Stream) {
        self.commands_read += 1;
        let mut substituted = Stream::Unknown;
        for inner in &simple.substitutions {
            substituted = self.in_subshell(|shell| shell.statement(source, inner, Exit::Unknown, Stream::Unknown)).1;
        }
        let words = self.words(source, &simple.words);
        let size: usize = words.iter().map(|word| word.text.len() + 1).sum();
        self.bytes_left = self.bytes_left.saturating_sub(size);
        let is_powershell = source.line.dialect == Dialect::PowerShell;
        let (variable, words) = match &words[..] {
            [name, equals, value @ ..] if is_powershell && equals.written == "=" => (Some(name.written), value),
            words => (None, words),
        };
        let command = Command::new(words);
        let range = words.first().zip(words.last()).map_or(0..0, |(first, last)| first.range.start..last.range.end);
        let mut call = Invocation {
            source,
            command,
            operands: command.texts().filter(|word| !word.starts_with('-')).collect(),
            written: &source.line.text[range],
            input: self.redirected_input(source, &simple.redirects).unwrap_or(input),
            output_path: self.output_target(source, &simple.redirects).map(|(word, _)| word.text.into_owned()),
            exit: known,
            is_located: self.commands_read <= MOST_LOCATED,
        };
        // Some logs record no exit status, so a success can hide a complaint. Then there is little else in the output.
        let is_in_success = only_looks(&call) && self.complaints.exit_of_call() == Exit::Success
            || known == Exit::Success && matches!(command.name, "cd" | "git");
        // Programs also put their name before news, as in `go: upgraded …`.
        let is_proven = known == Exit::Success && self.complaints.has_exit_code();
        let complaint =
            if is_proven || is_in_success && !self.complaints.is_brief() { None } else { self.complaints.about(&call) };
        match complaint {
            Some(Exit::Failure) => call.exit = Exit::Failure,
            Some(_) if known == Exit::Failure => call.exit = Exit::Unknown,
            _ => {}
        }

        let (first_action, first_operation) = (self.facts.actions.len(), self.facts.operations.len());
        let cmdlet = if is_powershell { self.cmdlet(&call, words, substituted) } else { None };
        let output = cmdlet.unwrap_or_else(|| self.invoke(&mut call));
        let mut output = self.redirect_output(source, &simple.redirects, output);
        if let Some(variable) = variable {
            self.assign_stream(variable, std::mem::replace(&mut output, Stream::Nothing));
        }

        let is_silenced = simple.redirects.iter().any(|redirect| redirect.kind == RedirectKind::Errors);
        let is_in_doubt = complaint == Some(Exit::Unknown) && known != Exit::Success;
        let last_run = (first_action..self.facts.actions.len()).rfind(|&at| self.facts.actions[at].is_run());
        let exit = match last_run {
            _ if call.exit != Exit::Unknown => call.exit,
            Some(run) => Exit::LikeRun(run),
            None if is_in_doubt || is_silenced || may_fail_quietly(&call, self.facts.actions.get(first_action)) => {
                Exit::Unknown
            }
            None => Exit::Success,
        };
        if complaint == Some(Exit::Unknown) {
            self.facts.actions[first_action..]
                .iter_mut()
                .filter_map(Action::as_edit_mut)
                .for_each(|it| it.exact = false);
        }
        if exit == Exit::Failure && !call.runs_line() {
            self.take_back(first_action, first_operation, complaint.is_some() || last_run.is_none());
            output = output.perhaps();
        }
        (exit, output)
    }

    /// The command that added the actions and operations from these on has failed.
    fn take_back(&mut self, first_action: usize, first_operation: usize, did_nothing: bool) {
        for action in &mut self.facts.actions[first_action..] {
            match action {
                Action::Edit(edit) => edit.applied = false,
                Action::Move { .. } | Action::Revert { .. } if did_nothing => *action = Action::Change,
                _ => {}
            }
        }
        let is_attempt =
            |kind: &OperationKind| matches!(kind, OperationKind::Commit { .. } | OperationKind::Push { .. });
        if !self.facts.operations[first_operation..].iter().any(|operation| is_attempt(&operation.kind)) {
            self.facts.operations.truncate(first_operation);
            self.guards.of_operations.truncate(first_operation);
        }
    }

    fn invoke(&mut self, call: &mut Invocation) -> Stream {
        let name = call.command.name;
        if let Some(output) = self.call_function(call).or_else(|| self.built_in(call)) {
            return output;
        }
        self.facts.folder = self.scope.place.folder.clone();
        match name {
            _ if call.command.is_contained => self.program(call),
            _ if call.command.has(&["--version", "--help"]) => self.explore(),
            "cat" | "nl" | "head" | "tail" | "less" | "more" | "bat" | "open" => self.pager(call),
            "sed" | "gsed" => self.sed(call),
            "perl" if sed::is_in_place(&call.command) => self.sed(call),
            "tee" => self.tee(call),
            "cp" | "mv" => self.copy_all(call, &call.command.operands(&[]), name == "mv"),
            "rm" | "unlink" | "shred" => {
                let is_recursive = ['r', 'R'].into_iter().any(|letter| call.command.has_letter(letter));
                self.remove(call, &call.command.operands(&[]), is_recursive || call.command.has(&["--recursive"]))
            }
            "find" | "fd" | "xargs" => self.over_many_files(call),
            "git" => self.git(call),
            "patch" | "apply_patch" => self.patch(call),
            "str_replace_editor" | "edit" | "insert" | "create" => self.editor(call),
            _ => self.program(call),
        }
    }

    pub(super) fn explore(&mut self) -> Stream {
        self.add(Action::Explore);
        Stream::Unknown
    }

    fn built_in(&mut self, call: &mut Invocation) -> Option<Stream> {
        let command = call.command;
        match command.name {
            "" => self.assign_all(command.setup),
            "export" | "local" | "declare" | "readonly" => self.assign_all(command.arguments),
            "unset" | "read" => call.operands.iter().for_each(|name| self.assign(name, None)),
            "true" | ":" => call.exit = Exit::Success,
            "false" => call.exit = Exit::Failure,
            "exit" => self.scope.has_exited = !self.guard.is_doubtful && self.guard.after.is_none(),
            "set" => {
                self.scope.stops_on_error |= command.has_letter('e');
                self.scope.stops_on_error &= !call.operands.contains(&"+e");
                self.scope.fails_with_pipe |= call.operands.contains(&"pipefail");
            }
            "cd" | "pushd" | "popd" => {
                self.change_folder(call, command.name, command.texts().rfind(|word| *word != "--"));
                return Some(if command.name == "cd" { Stream::Nothing } else { Stream::Unknown });
            }
            "echo" | "printf" => return Some(self.print(call)),
            _ => return None,
        }
        Some(Stream::Nothing)
    }

    fn assign_all(&mut self, words: &[Word]) {
        for word in words {
            if let Some((name, value)) = shell::assignment(&word.text) {
                self.assign(name, Some(value).filter(|_| word.is_literal));
            }
        }
    }

    pub(super) fn change_folder(&mut self, call: &Invocation, verb: &str, target: Option<&str>) {
        let place = &mut self.scope.place;
        // In `cd a 2>/dev/null || cd b` the first is taken to have worked.
        let is_alternative = self.guard.is_doubtful && place.has_moved;
        if call.exit == Exit::Failure || is_alternative && target.is_some_and(|target| !target.starts_with(['/', '.']))
        {
            return;
        }
        let folder = match (verb, target) {
            ("popd", _) => place.stack.pop(),
            (_, Some("-")) => place.previous.clone(),
            (_, Some(target)) if target.contains("--show-toplevel") => Some(self.reader.files.root().into()),
            (_, target) => Some(self.reader.files.resolve(&place.folder, target.unwrap_or("~")).into()),
        };
        let Some(folder) = folder else { return };
        if verb == "pushd" {
            place.push();
        }
        self.reader.files.note_folder(&folder);
        place.move_to(folder);
    }

    fn print(&mut self, call: &Invocation) -> Stream {
        // Some harnesses end a run when a command prints an agreed word.
        if matches!(call.operands[..], [signal] if signal.contains("SUBMIT") && !signal.contains(' ')) {
            self.add(Action::Submit);
        }
        let arguments = call.command.arguments;
        if arguments.iter().any(|word| !word.is_literal && word.text.contains("$(")) {
            return Stream::Unknown;
        }
        let texts: Vec<_> = call.command.texts().collect();
        let (text, is_certain) = if call.command.name == "echo" { print::echo(&texts) } else { print::printf(&texts) };
        let origin = arguments.last().and_then(|word| call.place_of(word));
        let is_exact = is_certain && arguments.iter().all(|word| word.is_literal);
        Stream::Text { text: Text::derived(text, origin), is_exact }
    }

    fn call_function(&mut self, call: &mut Invocation) -> Option<Stream> {
        let body = self.functions.get(call.command.path).filter(|_| self.depth < DEEPEST_NESTING)?.clone();
        for position in 0..9 {
            let argument = call.command.arguments.get(position).filter(|word| word.is_literal);
            self.assign(&(position + 1).to_string(), argument.map(|word| &*word.text));
        }
        // It may return at any point.
        self.depth += 1;
        let output = self.perhaps(call.source, &body);
        self.depth -= 1;
        Some(output)
    }

    pub(super) fn word<'s>(&self, source: &'s Source, range: &Range<usize>) -> Word<'s> {
        source.line.word(range, &|name| match self.scope.variables.get(name) {
            Some(value) => Some(value.to_string()),
            None if name == "HOME" => Some("~".to_owned()),
            None if name == "PWD" && self.scope.place.folder.starts_with('/') => {
                Some(join(&self.scope.place.folder, ""))
            }
            None => None,
        })
    }

    pub(super) fn words<'s>(&self, source: &'s Source, ranges: &[Range<usize>]) -> Vec<Word<'s>> {
        const MOST_PARTS: usize = 64;
        let mut words = Vec::with_capacity(ranges.len());
        for word in ranges.iter().map(|range| self.word(source, range)) {
            let is_bare_variable =
                word.is_literal && word.written.starts_with('$') && !word.written.contains(['"', '\'']);
            if is_bare_variable && source.line.dialect == Dialect::Bash {
                words.extend(word.text.split_whitespace().take(MOST_PARTS).map(|part| Word {
                    text: part.to_owned().into(),
                    written: word.written,
                    range: word.range.clone(),
                    is_literal: !part.contains(['*', '?']),
                }));
            } else {
                words.push(word);
            }
        }
        words
    }

    pub(super) fn redirected_input(&mut self, source: &Source, redirects: &[Redirect]) -> Option<Stream> {
        let redirect =
            redirects.iter().rfind(|it| matches!(it.kind, RedirectKind::Input | RedirectKind::HereString))?;
        let Some(document) = source.line.document(redirect) else {
            let word = self.word(source, &redirect.target);
            if redirect.kind == RedirectKind::Input {
                return Some(self.read_file(&word));
            }
            let text = Text::derived(format!("{}\n", word.text), source.text.span());
            return Some(Stream::Text { text, is_exact: word.is_literal });
        };
        let mut text = source.text.slice(document.body.clone());
        let mut is_exact = document.is_closed;
        self.bytes_left = self.bytes_left.saturating_sub(text.size());
        if document.strips_tabs {
            let lines: String = text.decode().split_inclusive('\n').map(|line| line.trim_start_matches('\t')).collect();
            text = Text::derived(lines, text.span());
        }
        if !document.is_quoted && text.decode().contains(['$', '`', '\\']) {
            let variables = |name: &str| self.scope.variables.get(name).map(|value| value.to_string());
            let (expanded, is_literal) = shell::expand_document(&text.decode(), &variables);
            (text, is_exact) = (Text::derived(expanded, text.span()), is_exact && is_literal);
        }
        Some(Stream::Text { text, is_exact })
    }

    /// The file that standard output goes to, and whether it is appended to.
    fn output_target<'s>(&self, source: &'s Source, redirects: &[Redirect]) -> Option<(Word<'s>, bool)> {
        let redirect = redirects.iter().rfind(|it| matches!(it.kind, RedirectKind::Output | RedirectKind::Append))?;
        Some((self.word(source, &redirect.target), redirect.kind == RedirectKind::Append))
    }

    /// What is left of `output` for the pipe or the terminal.
    pub(super) fn redirect_output(&mut self, source: &Source, redirects: &[Redirect], output: Stream) -> Stream {
        let Some((target, appends)) = self.output_target(source, redirects) else {
            let is_diverted = redirects.iter().any(|redirect| redirect.kind == RedirectKind::Diverted);
            return if is_diverted { output.perhaps() } else { output };
        };
        if matches!(&*target.text, "/dev/stdout" | "/dev/stderr" | "/dev/tty") {
            return output;
        }
        self.write(source, &target, output, appends);
        Stream::Nothing
    }
}

/// Whether nothing would be recorded wrongly if it had failed unnoticed.
fn only_looks(call: &Invocation) -> bool {
    let may_change = matches!(call.command.name, "cd" | "git" | "patch" | "apply_patch" | "tee" | "cp" | "mv")
        || matches!(call.command.name, "sed" | "perl") && sed::is_in_place(&call.command);
    !may_change && call.output_path.is_none()
}

/// Whether its exit status is an answer, or comes without a message in its name.
fn may_fail_quietly(call: &Invocation, action: Option<&Action>) -> bool {
    match (call.command.name, action) {
        ("ls" | "pwd" | "find" | "wc" | "sort" | "uniq" | "cut" | "tr" | "awk", _) => false,
        ("git", Some(Action::Explore)) => call.command.has(&["--quiet", "--exit-code", "-q"]),
        ("read", _) | (_, Some(Action::Explore | Action::Install | Action::Fetch | Action::Kill)) => true,
        _ => false,
    }
}
