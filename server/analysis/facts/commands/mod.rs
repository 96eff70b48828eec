//! From a command line to actions: goes through its statements as the shell did, as far as the result shows.

mod complaints;
mod editors;
mod git;
mod invocation;
mod powershell;
mod reading;
mod running;
mod sed;
mod simple;
#[cfg(test)]
mod tests;
mod writing;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use trajlint_model::{CallResult, Text};

use self::complaints::Complaints;
use self::reading::Stream;
use super::folder::Place;
use super::outcome::{Guard, Guards};
use super::reader::Reader;
use super::{Action, CallFacts, Operation, OperationKind};
use crate::shell::{Dialect, Joint, Line, Statement};

/// Loops and functions can make a short line run any number of commands. No more than this many are followed, and
/// they may hold only so many times the text of the line.
const MOST_COMMANDS: usize = 2000;
const MOST_GROWTH: usize = 32;
const MOST_ROUNDS: usize = 32;
/// How far `bash -c "…"` and functions are followed into each other.
const DEEPEST_NESTING: usize = 4;

/// A command line, with its place in the log.
pub(super) struct Source {
    pub text: Text,
    pub line: Line,
}

impl Source {
    pub fn parse(text: Text, dialect: Dialect) -> Self {
        let line = Line::parse(&text.decode(), dialect);
        Self { text, line }
    }
}

/// How a statement ended.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Exit {
    Success,
    Failure,
    /// As the execution at this index of the actions did, which is known only once the output has been read.
    LikeRun(usize),
    Unknown,
}

/// What a subshell has a copy of.
#[derive(Clone, Default)]
struct Scope {
    place: Place,
    variables: FxHashMap<String, Arc<str>>,
    /// PowerShell's variables can hold a file's text.
    streams: FxHashMap<String, Stream>,
    stops_on_error: bool,
    fails_with_pipe: bool,
    has_exited: bool,
}

impl Scope {
    /// Forgets each variable that a statement which may not have run has changed from `earlier`.
    fn keep_only(&mut self, earlier: &FxHashMap<String, Arc<str>>) {
        self.variables.retain(|name, value| earlier.get(name) == Some(value));
    }
}

/// Reads one call's command line.
pub(super) struct Shell<'a> {
    reader: &'a mut Reader,
    facts: &'a mut CallFacts,
    complaints: Complaints<'a>,
    scope: Scope,
    /// Of the statement that is being read.
    guard: Guard,
    guards: Guards,
    /// The bodies of the functions that the line has defined.
    functions: FxHashMap<String, Arc<Statement>>,
    in_background: bool,
    commands_read: usize,
    /// How much more text the commands may hold.
    bytes_left: usize,
    /// Some of the line was not followed.
    is_cut_short: bool,
    depth: usize,
}

impl<'a> Shell<'a> {
    pub fn new(reader: &'a mut Reader, facts: &'a mut CallFacts, result: Option<&'a CallResult>, place: Place) -> Self {
        facts.folder = place.folder.clone();
        Self {
            reader,
            facts,
            complaints: Complaints::new(result),
            scope: Scope { place, ..Scope::default() },
            guard: Guard::default(),
            guards: Guards::default(),
            functions: FxHashMap::default(),
            in_background: false,
            commands_read: 0,
            bytes_left: 0,
            is_cut_short: false,
            depth: 0,
        }
    }

    /// Fills in the call's facts. Gives the place where the shell ends up, and what each action depends on.
    pub fn read(mut self, source: &Source) -> (Place, Guards) {
        self.bytes_left = MOST_GROWTH * (source.text.size() + 100);
        let (_, output) = self.line(source, self.complaints.exit_of_call(), Stream::Unknown);
        if self.is_cut_short {
            self.rewrite(Vec::new());
        } else {
            self.show(&output);
        }
        let of_last_run = self.facts.executions().last().map(|execution| execution.folder.clone());
        if let Some(folder) = of_last_run {
            self.facts.folder = folder;
        }
        (self.scope.place, self.guards)
    }

    fn line(&mut self, source: &Source, known: Exit, input: Stream) -> (Exit, Stream) {
        let first = self.facts.actions.len();
        let is_refused = self.complaints.has_syntax_error(source);
        if is_refused {
            self.guard.is_doubtful = true;
        }
        let ending = self.statement(source, &source.line.root, known, input);
        for edit in self.facts.actions[first..].iter_mut().filter_map(Action::as_edit_mut) {
            edit.exact &= !source.line.is_broken;
            edit.applied &= !is_refused;
        }
        ending
    }

    /// `known` is how the statement ended, where the exit status of the whole call tells.
    fn statement(&mut self, source: &Source, statement: &Statement, known: Exit, input: Stream) -> (Exit, Stream) {
        self.is_cut_short |= self.commands_read >= MOST_COMMANDS || self.bytes_left == 0;
        if self.scope.has_exited || self.is_cut_short {
            return (Exit::Unknown, Stream::Nothing);
        }
        match statement {
            Statement::Simple(simple) => self.simple(source, simple, known, input),
            Statement::Sequence(parts) => self.sequence(source, parts, known),
            Statement::Chain(links) => self.chain(source, links, known),
            Statement::Pipeline(parts) => self.pipeline(source, parts, known, input),
            Statement::Subshell(body) => self.in_subshell(|shell| shell.statement(source, body, known, input)),
            Statement::Background(body) => {
                let outer = std::mem::replace(&mut self.in_background, true);
                self.in_subshell(|shell| shell.statement(source, body, Exit::Unknown, input));
                self.in_background = outer;
                (Exit::Success, Stream::Unknown)
            }
            Statement::Not(body) => match self.statement(source, body, Exit::Unknown, input) {
                (Exit::Success, output) => (Exit::Failure, output),
                (Exit::Failure, output) => (Exit::Success, output),
                (_, output) => (Exit::Unknown, output),
            },
            Statement::Redirected(body, redirects) => {
                let input = self.redirected_input(source, redirects).unwrap_or(input);
                let (exit, output) = self.statement(source, body, known, input);
                (exit, self.redirect_output(source, redirects, output))
            }
            Statement::If { condition, then, otherwise } => {
                let (exit, said) = self.statement(source, condition, Exit::Unknown, input);
                let (exit, output) = match exit {
                    Exit::Success => self.statement(source, then, known, Stream::Unknown),
                    Exit::Failure => self.statement(source, otherwise, known, Stream::Unknown),
                    _ => (Exit::Unknown, self.perhaps(source, then).followed_by(self.perhaps(source, otherwise))),
                };
                (exit, said.followed_by(output))
            }
            Statement::For { variable, values, body } => {
                (Exit::Unknown, self.each(source, &source.line.text[variable.clone()], values, body))
            }
            Statement::Perhaps(body) => (Exit::Unknown, self.perhaps(source, body)),
            Statement::Function { name, body } => {
                // A body's ranges are of its own line, so only the outermost line's functions are followed.
                if self.depth == 0 {
                    let name = source.line.text[name.clone()].to_owned();
                    self.functions.entry(name).or_insert_with(|| Arc::new((**body).clone()));
                }
                (Exit::Success, Stream::Nothing)
            }
        }
    }

    fn sequence(&mut self, source: &Source, parts: &[Statement], known: Exit) -> (Exit, Stream) {
        let outer = self.guard;
        let (mut exit, mut output) = (Exit::Success, Stream::Nothing);
        for (index, part) in parts.iter().enumerate() {
            let is_told = index + 1 == parts.len() && !self.scope.stops_on_error;
            let has_passed =
                self.scope.stops_on_error && known == Exit::Success && !matches!(part, Statement::Chain(_));
            let known = if is_told || has_passed { known } else { Exit::Unknown };
            let (own, printed) = self.statement(source, part, known, Stream::Unknown);
            (exit, output) = (own, output.followed_by(printed));
            if self.scope.stops_on_error && !matches!(part, Statement::Chain(_)) {
                match exit {
                    Exit::Failure => break,
                    Exit::LikeRun(run) => self.guard.after = Some(run),
                    Exit::Success | Exit::Unknown => {}
                }
            }
        }
        self.guard.after = outer.after;
        (exit, output)
    }

    fn chain(&mut self, source: &Source, links: &[(Joint, Statement)], known: Exit) -> (Exit, Stream) {
        let outer = self.guard;
        // When a chain succeeds, so has each link that follows the last alternative.
        let after_alternatives = links.iter().rposition(|(joint, _)| *joint == Joint::Or).map_or(0, |last| last + 1);
        let (mut exit, mut output) = (Exit::Success, Stream::Nothing);
        for (index, (joint, link)) in links.iter().enumerate() {
            let has_passed = known == Exit::Success && index >= after_alternatives;
            if has_passed && exit != Exit::Failure {
                exit = Exit::Success;
            }
            self.guard = outer;
            match (joint, exit) {
                (Joint::And, Exit::Failure) | (Joint::Or, Exit::Success) => continue,
                (Joint::And, Exit::Success) | (Joint::Or, Exit::Failure) => {}
                (Joint::And, Exit::LikeRun(run)) => self.guard.after = Some(run),
                _ => self.guard.is_doubtful = true,
            }
            let is_only_suspect = index + 1 == links.len() && self.guard == outer;
            let known = if has_passed || is_only_suspect { known } else { Exit::Unknown };
            let is_sure = self.guard.is_doubtful == outer.is_doubtful;
            let variables = if is_sure { None } else { Some(self.scope.variables.clone()) };
            let (own, printed) = self.statement(source, link, known, Stream::Unknown);
            if let Some(variables) = variables {
                self.scope.keep_only(&variables);
            }
            output = output.followed_by(if is_sure { printed } else { printed.perhaps() });
            exit = match (joint, own) {
                (Joint::And, Exit::Success) => exit,
                (Joint::And, Exit::Failure) | (Joint::Or, Exit::Success) => own,
                _ if is_sure => own,
                _ => Exit::Unknown,
            };
        }
        self.guard = outer;
        (exit, output)
    }

    fn pipeline(&mut self, source: &Source, parts: &[Statement], known: Exit, input: Stream) -> (Exit, Stream) {
        let (mut exit, mut stream) = (Exit::Success, input);
        // PowerShell gives the status of the last real program, which is seldom at the end of the pipe.
        let counts_all = self.scope.fails_with_pipe || source.line.dialect == Dialect::PowerShell;
        for (index, part) in parts.iter().enumerate() {
            let is_told = if counts_all { known == Exit::Success } else { index + 1 == parts.len() };
            let known = if is_told { known } else { Exit::Unknown };
            let (own, output) = self.in_subshell(|shell| shell.statement(source, part, known, stream));
            stream = output;
            if !counts_all || own != Exit::Success {
                exit = own;
            }
        }
        (exit, stream)
    }

    /// A `for` loop. Over plain words it is followed round by round.
    fn each(&mut self, source: &Source, variable: &str, values: &[Range<usize>], body: &Statement) -> Stream {
        let values = self.words(source, values);
        let mut leaves_early = false;
        body.each_simple(&mut |simple| {
            let program = simple.words.first().map(|word| &source.line.text[word.clone()]);
            leaves_early |= matches!(program, Some("break" | "continue" | "exit" | "return"));
        });
        if !(1..=MOST_ROUNDS).contains(&values.len()) || values.iter().any(|value| !value.is_literal) {
            self.scope.variables.remove(variable);
            return self.perhaps(source, body);
        }
        let mut output = Stream::Nothing;
        for value in values {
            self.commands_read += 1;
            self.assign(variable, Some(&value.text));
            output = output.followed_by(if leaves_early {
                self.perhaps(source, body)
            } else {
                self.statement(source, body, Exit::Unknown, Stream::Unknown).1
            });
        }
        output
    }

    /// A statement that may not have run.
    fn perhaps(&mut self, source: &Source, body: &Statement) -> Stream {
        let (outer, place) = (self.guard, self.scope.place.clone());
        let variables = self.scope.variables.clone();
        self.guard.is_doubtful = true;
        let (_, output) = self.statement(source, body, Exit::Unknown, Stream::Unknown);
        (self.guard, self.scope.place) = (outer, place);
        self.scope.keep_only(&variables);
        output.perhaps()
    }

    fn in_subshell<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = work(self);
        self.scope = outer;
        result
    }

    /// `None` for a value that is not known.
    fn assign(&mut self, name: &str, value: Option<&str>) {
        /// Each subshell copies the variables.
        const MOST_VARIABLES: usize = 64;
        self.scope.variables.remove(name);
        if let Some(value) = value.filter(|_| self.scope.variables.len() < MOST_VARIABLES) {
            self.scope.variables.insert(name.to_owned(), value.into());
        }
    }

    fn add(&mut self, mut action: Action) {
        if let Action::Edit(edit) = &mut action {
            edit.exact &= !self.guard.is_doubtful;
            self.reader.draft(edit);
        }
        self.facts.actions.push(action);
        self.guards.of_actions.push(self.guard);
    }

    fn add_operation(&mut self, kind: OperationKind, command: &str) {
        if !self.guard.is_doubtful {
            self.facts.operations.push(Operation { kind, command: command.to_owned() });
            self.guards.of_operations.push(self.guard);
        }
    }
}
