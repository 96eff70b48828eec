//! Command lines as syntax trees. Parsing never fails: agents write broken commands too.

mod command;
mod documents;
mod grammar;
mod plain;
mod powershell;
pub mod print;
pub mod sed;
mod syntax;
#[cfg(test)]
mod tests;
mod word;

use std::ops::Range;

pub use command::{Command, program_name};
pub use documents::Document;
pub use powershell::has_cmdlet;
pub use syntax::{Joint, Redirect, RedirectKind, Simple, Statement};
pub use word::{Variables, Word, assignment, expand_document};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Bash,
    /// Also stands for `cmd.exe`, whose lines of plain commands read the same.
    PowerShell,
}

impl Dialect {
    /// That of a program which is a shell.
    pub fn of(program: &str) -> Option<Self> {
        match program {
            "bash" | "sh" | "zsh" | "dash" | "eval" => Some(Self::Bash),
            "powershell" | "pwsh" | "cmd" => Some(Self::PowerShell),
            _ => None,
        }
    }
}

/// Whether `program` is a shell, and a command line follows `flag`.
pub fn takes_line(program: &str, flag: &str) -> bool {
    match Dialect::of(program) {
        Some(Dialect::Bash) => flag.starts_with('-') && !flag.starts_with("--") && flag.contains('c'),
        Some(Dialect::PowerShell) => ["-command", "-c", "/c", "//c"].contains(&&*flag.to_ascii_lowercase()),
        None => false,
    }
}

/// A parsed command line, which may span many lines of text.
#[derive(Debug)]
pub struct Line {
    pub dialect: Dialect,
    /// The line without the bodies of its here-documents. The ranges in `root` are of this.
    pub text: String,
    pub root: Statement,
    /// The grammar does not accept all of it, so `root` is a best effort.
    pub is_broken: bool,
    documents: Vec<Document>,
}

impl Line {
    pub fn parse(source: &str, dialect: Dialect) -> Self {
        if dialect == Dialect::PowerShell {
            let (root, is_broken) = powershell::parse(source);
            return Self { dialect, text: source.to_owned(), root, is_broken, documents: Vec::new() };
        }
        let (text, documents) = documents::cut_out(source);
        let (root, is_broken) = match plain::parse(&text) {
            Some(root) => (root, false),
            None => grammar::parse(&text),
        };
        Self { dialect, text, root, is_broken, documents }
    }

    /// The word at `range`, as the program would get it.
    pub fn word(&self, range: &Range<usize>, variables: Variables) -> Word<'_> {
        let written = &self.text[range.clone()];
        let (text, is_literal) = match self.dialect {
            Dialect::Bash => word::expand(written, variables),
            Dialect::PowerShell => powershell::expand(written, variables),
        };
        Word { text, written, range: range.clone(), is_literal }
    }

    /// The here-document that `redirect` stands for.
    pub fn document(&self, redirect: &Redirect) -> Option<&Document> {
        let index = self.documents.binary_search_by_key(&redirect.target.start, |document| document.mark).ok()?;
        Some(&self.documents[index])
    }

    /// Where `range` of [`Self::text`] stands in the source.
    pub fn in_source(&self, range: &Range<usize>) -> Range<usize> {
        let place = |offset: usize| {
            let earlier = self.documents.partition_point(|document| document.cut_at <= offset);
            offset + earlier.checked_sub(1).map_or(0, |last| self.documents[last].shift)
        };
        place(range.start)..place(range.end)
    }
}
