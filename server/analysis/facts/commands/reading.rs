//! What flows through a pipe, and the commands that show a file.

use std::ops::RangeInclusive;

use trajlint_model::Text;

use super::Shell;
use super::invocation::Invocation;
use crate::facts::{Action, Edit, FileKey, Shown};
use crate::shell::Word;
use crate::shell::sed::LAST;

/// What a statement prints, as far as the command line shows.
#[derive(Clone)]
pub(super) enum Stream {
    Nothing,
    Text {
        text: Text,
        is_exact: bool,
    },
    /// The lines that the [`Action::Read`] at index `read` asks for.
    File {
        file: FileKey,
        read: usize,
        is_numbered: bool,
    },
    /// A file's text after edits that have not been saved.
    Changed(Vec<Edit>),
    Unknown,
}

impl Stream {
    pub fn followed_by(self, next: Self) -> Self {
        /// Joining copies, so a long text is not joined to.
        const LONGEST_JOINED: usize = 16 * 1024;
        match (self, next) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            (Self::Text { text, is_exact }, Self::Text { text: more, is_exact: is_more_exact })
                if text.size() < LONGEST_JOINED =>
            {
                let joined = Text::derived(text.decode() + more.decode(), text.span());
                Self::Text { text: joined, is_exact: is_exact && is_more_exact }
            }
            _ => Self::Unknown,
        }
    }

    /// What is printed if it is not known whether the statement ran.
    pub fn perhaps(self) -> Self {
        if matches!(self, Self::Nothing) { self } else { Self::Unknown }
    }
}

impl Shell<'_> {
    pub(super) fn read_file(&mut self, path: &Word) -> Stream {
        if !path.is_literal || path.text.starts_with("/dev/") {
            return self.explore();
        }
        let (file, read) = (self.file(&path.text), self.facts.actions.len());
        self.add(Action::Read { file, lines: None, shown: Shown::No });
        Stream::File { file, read, is_numbered: false }
    }

    /// The files that a command is given, or its input if there are none.
    pub(super) fn read_files(&mut self, call: &Invocation, paths: &[&Word]) -> Stream {
        if paths.is_empty() {
            return call.input.clone();
        }
        paths.iter().fold(Stream::Nothing, |output, path| output.followed_by(self.read_file(path)))
    }

    /// `cat`, `head` and the like.
    pub(super) fn pager(&mut self, call: &Invocation) -> Stream {
        let command = call.command;
        let valued: &[&str] = if matches!(command.name, "head" | "tail") { &["-n", "-c"] } else { &[] };
        let mut paths = command.operands(valued);
        paths.retain(|word| !word.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'+'));
        let input = self.read_files(call, &paths);
        let options: Vec<_> = command.options().collect();
        let count = match options[..] {
            [] => "10",
            ["-n"] => command.value(&["-n"]).unwrap_or_default(),
            [option] => option.trim_start_matches(['-', 'n']),
            _ => "",
        };
        match (command.name, &options[..], input) {
            ("cat", [], input) if !command.texts().any(|word| word == "-") => input,
            ("cat", ["-n"], Stream::File { file, read, .. }) | ("nl", ["-ba"], Stream::File { file, read, .. }) => {
                // The numbers would count from the first line that the pipe lets through.
                let is_from_top = self.lines_read(read).is_none_or(|lines| *lines.start() == 1);
                if is_from_top { Stream::File { file, read, is_numbered: true } } else { Stream::Unknown }
            }
            ("head", _, input) => count.parse().map_or(Stream::Unknown, |count| self.narrow(input, 1..=count)),
            ("tail", _, input) if count.starts_with('+') => {
                count.parse().map_or(Stream::Unknown, |first| self.narrow(input, first..=LAST))
            }
            _ => Stream::Unknown,
        }
    }

    /// Lets through only `kept` of the lines of `input`.
    pub(super) fn narrow(&mut self, input: Stream, kept: RangeInclusive<usize>) -> Stream {
        let Stream::File { read, .. } = input else { return Stream::Unknown };
        let Action::Read { lines, .. } = &mut self.facts.actions[read] else { return Stream::Unknown };
        let (first, last) = lines.clone().unwrap_or(1..=LAST).into_inner();
        let shifted = |line: usize| (first - 1).saturating_add(line);
        let narrowed = shifted(*kept.start())..=shifted(*kept.end()).min(last);
        if narrowed.is_empty() || *kept.start() == 0 || *kept.start() >= LAST {
            return Stream::Unknown;
        }
        *lines = Some(narrowed);
        input
    }

    pub(super) fn lines_read(&self, read: usize) -> Option<&RangeInclusive<usize>> {
        match &self.facts.actions[read] {
            Action::Read { lines, .. } => lines.as_ref(),
            _ => None,
        }
    }

    /// `output` is all that the call printed.
    pub(super) fn show(&mut self, output: &Stream) {
        if let Stream::File { read, is_numbered, .. } = *output
            && let Action::Read { shown, .. } = &mut self.facts.actions[read]
        {
            *shown = if is_numbered { Shown::Numbered } else { Shown::Plain };
        }
    }
}
