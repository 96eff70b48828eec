//! PowerShell's own commands, and the few of `cmd.exe` that touch files.

use trajlint_model::Text;

use super::invocation::Invocation;
use super::{Shell, Source, Stream};
use crate::facts::{Action, Edit, EditKind};
use crate::shell::sed::{self, LAST, Syntax};
use crate::shell::{Dialect, Statement, Word};

/// The parameters that take no value.
const SWITCHES: [&str; 9] =
    ["-raw", "-force", "-recurse", "-append", "-nonewline", "-passthru", "-wait", "-r", "-confirm:$false"];

/// A command's arguments, whose names are in any case.
struct Parameters<'a> {
    named: Vec<(String, Option<&'a Word<'a>>)>,
    positional: Vec<&'a Word<'a>>,
}

impl<'a> Parameters<'a> {
    fn new(arguments: &'a [Word<'a>]) -> Self {
        let (mut named, mut positional) = (Vec::new(), Vec::new());
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            let is_switch_of_cmd = word.written.len() == 2 && word.written.starts_with('/');
            if word.written.starts_with('-') || is_switch_of_cmd {
                let name = word.written.to_ascii_lowercase();
                let is_switch = is_switch_of_cmd || SWITCHES.contains(&&*name);
                named.push((name, if is_switch { None } else { words.next() }));
            } else {
                positional.push(word);
            }
        }
        Self { named, positional }
    }

    fn has(&self, names: &[&str]) -> bool {
        self.named.iter().any(|(name, _)| names.contains(&&**name))
    }

    fn value(&self, names: &[&str]) -> Option<&'a Word<'a>> {
        self.named.iter().find(|(name, _)| names.contains(&&**name))?.1
    }

    fn number(&self, names: &[&str]) -> Option<usize> {
        self.value(names)?.text.parse().ok()
    }

    /// The path, then the second argument, whether each is given by name or by position.
    fn in_order(&self) -> Vec<&'a Word<'a>> {
        let path = self.value(&["-path", "-literalpath", "-filepath"]);
        let second = self.value(&["-value", "-inputobject", "-destination", "-newname"]);
        path.into_iter().chain(self.positional.iter().copied()).chain(second).collect()
    }
}

impl Shell<'_> {
    /// `None` for a program that any shell could run. `substituted` is what its last bracket gave.
    pub(super) fn cmdlet(&mut self, call: &Invocation, words: &[Word], substituted: Stream) -> Option<Stream> {
        let first = words.first()?;
        if first.written.starts_with(['(', '$', '\'', '"', '@']) && !first.text.ends_with(".exe") {
            return Some(self.expression(call, words, substituted));
        }
        let parameters = Parameters::new(call.command.arguments);
        let arguments = parameters.in_order();
        let name = call.command.name.to_ascii_lowercase();
        match &*name {
            "cd" | "set-location" | "sl" | "chdir" | "push-location" | "pop-location" => {
                let verb = match &*name {
                    "push-location" => "pushd",
                    "pop-location" => "popd",
                    _ => "cd",
                };
                self.change_folder(call, verb, arguments.first().map(|word| &*word.text));
            }
            "get-content" | "gc" | "cat" | "type" => {
                let text = self.read_files(call, &arguments);
                return Some(self.select(text, &parameters));
            }
            "select-object" | "select" => return Some(self.select(call.input.clone(), &parameters)),
            "set-content" | "add-content" | "out-file" | "tee-object" | "new-item" => {
                let kind = parameters.value(&["-itemtype", "-type"]);
                if kind.is_some_and(|kind| !kind.text.eq_ignore_ascii_case("file")) {
                    self.add(Action::Change);
                    return Some(Stream::Unknown);
                }
                let content =
                    arguments.get(1).map_or(call.input.clone(), |word| self.value_of(call, word, substituted));
                let appends = name == "add-content" || parameters.has(&["-append"]);
                self.write(call.source, arguments.first()?, content, appends);
                return Some(if name == "tee-object" { Stream::Unknown } else { Stream::Nothing });
            }
            "remove-item" | "ri" | "rm" | "del" | "erase" | "rd" | "rmdir" => {
                self.remove(call, &arguments, parameters.has(&["-recurse", "-r", "/s"]));
            }
            "copy-item" | "copy" | "cp" => _ = self.copy_all(call, &arguments, false),
            "move-item" | "move" | "mv" => _ = self.copy_all(call, &arguments, true),
            "write-output" | "echo" if arguments.len() == 1 => {
                return Some(self.value_of(call, arguments[0], substituted));
            }
            "out-null" => {}
            "out-string" => return Some(call.input.clone()),
            "start-sleep" => self.add(Action::Wait),
            "stop-process" | "taskkill" => self.add(Action::Kill),
            "if" | "else" | "elseif" | "foreach" | "foreach-object" | "try" | "catch" | "write-host" => {
                return Some(Stream::Unknown);
            }
            "dir" | "gci" | "findstr" | "where" => return Some(self.explore()),
            _ => {
                let (verb, _) = name.split_once('-')?;
                let looks = ["get", "select", "where", "sort", "measure", "format", "test", "resolve"].contains(&verb);
                return looks.then(|| self.explore());
            }
        }
        Some(Stream::Nothing)
    }

    fn select(&mut self, input: Stream, parameters: &Parameters) -> Stream {
        if parameters.has(&["-last", "-tail", "-index", "-unique"]) {
            return Stream::Unknown;
        }
        match (parameters.number(&["-skip"]), parameters.number(&["-first", "-totalcount", "-head"])) {
            (None, None) => input,
            (skipped, count) => {
                let skipped = skipped.unwrap_or(0).min(LAST - 1);
                self.narrow(input, skipped + 1..=count.map_or(LAST, |count| skipped.saturating_add(count)))
            }
        }
    }

    /// A value, with any number of `-replace old, new` after it.
    fn expression(&mut self, call: &Invocation, words: &[Word], substituted: Stream) -> Stream {
        let mut value = self.value_of(call, &words[0], substituted);
        for operation in words[1..].chunks(3) {
            let [operator, old, new] = operation else { return Stream::Unknown };
            if !operator.written.to_ascii_lowercase().ends_with("replace") {
                return Stream::Unknown;
            }
            let (text, is_literal) = sed::literal_pattern(&old.text, '/', Syntax::Extended);
            let kind = if is_literal { EditKind::Substitute { all: true, lines: None } } else { EditKind::Pattern };
            value = replaced(value, kind, Text::derived(text, call.place_of(old)), call.text_of(new));
        }
        value
    }

    fn value_of(&self, call: &Invocation, word: &Word, substituted: Stream) -> Stream {
        if let Some((receiver, arguments)) = word.written.split_once(".Replace(") {
            return self.replace_method(call, receiver, arguments).unwrap_or(Stream::Unknown);
        }
        match self.scope.streams.get(word.written) {
            Some(held) => held.clone(),
            None if word.written.starts_with('(') && word.written.ends_with(')') => substituted,
            None if word.written.starts_with(['(', '$']) && !word.is_literal => Stream::Unknown,
            None => {
                Stream::Text { text: Text::derived(format!("{}\n", word.text), call.place_of(word)), is_exact: false }
            }
        }
    }

    /// `$text.Replace(old, new)`.
    fn replace_method(&self, call: &Invocation, receiver: &str, arguments: &str) -> Option<Stream> {
        let source = Source::parse(arguments.strip_suffix(')')?.into(), Dialect::PowerShell);
        let Statement::Simple(simple) = &source.line.root else { return None };
        let [old, new] = &self.words(&source, &simple.words)[..] else { return None };
        let [old, new] = [old, new].map(|word| Text::derived(&*word.text, call.source.text.span()));
        Some(replaced(self.scope.streams.get(receiver)?.clone(), EditKind::Replace { all: true }, old, new))
    }

    /// `variable` is as written, such as `$text` or `$env:HUSKY`.
    pub(super) fn assign_stream(&mut self, variable: &str, value: Stream) {
        const MOST_STREAMS: usize = 16;
        let name = variable.trim_start_matches('$').trim_start_matches("env:");
        self.scope.streams.remove(variable);
        if let Stream::Text { text, .. } = &value {
            return self.assign(name, text.decode().strip_suffix('\n'));
        }
        self.assign(name, None);
        if self.scope.streams.len() < MOST_STREAMS {
            self.scope.streams.insert(variable.to_owned(), value);
        }
    }
}

/// It is never exact: `-replace` is blind to case, and saving chooses the line ends.
fn replaced(value: Stream, kind: EditKind, old: Text, new: Text) -> Stream {
    const MOST_REPLACEMENTS: usize = 32;
    let (file, mut edits) = match value {
        Stream::File { file, .. } => (file, Vec::new()),
        Stream::Changed(edits) if (1..MOST_REPLACEMENTS).contains(&edits.len()) => (edits[0].file, edits),
        _ => return Stream::Unknown,
    };
    edits.push(Edit { exact: false, ..Edit::new(file, kind, old, new) });
    Stream::Changed(edits)
}
