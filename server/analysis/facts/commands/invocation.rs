//! A simple command taken apart.

use super::{Exit, Source, Stream};
use crate::shell::{Command, Word};
use trajlint_model::{Span, Text};

pub(super) struct Invocation<'a> {
    pub source: &'a Source,
    pub command: Command<'a>,
    /// The arguments that are no options.
    pub operands: Vec<&'a str>,
    /// All of its words, as written.
    pub written: &'a str,
    pub input: Stream,
    pub output_path: Option<String>,
    /// As far as is known before reading the command itself.
    pub exit: Exit,
    pub(super) is_located: bool,
}

impl Invocation<'_> {
    pub fn place_of(&self, word: &Word) -> Option<Span> {
        let Source { text, line } = self.source;
        if self.is_located { text.locate(line.in_source(&word.range)) } else { text.span() }
    }

    pub fn text_of(&self, word: &Word) -> Text {
        Text::derived(&*word.text, self.place_of(word))
    }

    /// Whether no other command of the line could have complained in its name.
    pub fn is_alone_of_its_kind(&self) -> bool {
        const LONGEST_SEARCHED: usize = 8 * 1024;
        let (line, mut namesakes) = (&self.source.line, 0);
        if line.text.len() > LONGEST_SEARCHED {
            return false;
        }
        line.root.each_simple(&mut |simple| {
            let program = simple.words.first().map_or("", |word| &line.text[word.clone()]);
            // Compilers open their messages as Git does.
            let is_git = self.command.name == "git" && !matches!(program, "cd" | "echo" | "head" | "tail");
            namesakes += usize::from(is_git || program == self.command.path);
        });
        namesakes <= 1
    }
}
